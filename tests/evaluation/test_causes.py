import re
from dataclasses import replace

import numpy as np
import pytest

from fvgui.engine.pictures import close_up, frame_picture
from fvgui.evaluation.inspection import inspect_verdict, write_patches
from fvgui.evaluation.report.causes import causes, score_sum
from fvgui.evaluation.report.figure import draw_figure
from fvgui.evaluation.report.stages import Stage, draw
from fvgui.people.compare import compare
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Pose, render
from tests.fingers import image, marked


def inspected(engine, first, second):
    reference = engine.extract(first)
    return inspect_verdict(compare(engine, reference, engine.extract(second)), "a", "b", reference)


def test_each_cause_is_named_where_it_holds(engine):
    assert "other veins" in causes(inspected(engine, image(1), image(3)))
    assert "end for end" in causes(inspected(engine, image(1), np.rot90(image(1, 1), 2).copy()))
    assert "end for end" not in causes(inspected(engine, image(1), image(1, 1)))
    burnt = (image(2) * 3.3).clip(0, 255).astype(np.uint8)
    assert "The probe is burnt out" in causes(inspected(engine, image(1), burnt))


def test_a_strangers_fit_end_for_end_is_told_in_the_words_the_figure_and_the_csv(engine, tmp_path):
    strangers = (np.rot90(image(finger), turns).copy() for finger in range(2, 20) for turns in (0, 2))
    pairs = (inspected(engine, image(1), stranger) for stranger in strangers)
    turned = next(each for each in pairs if each.match.alignment.transform[0, 0] < 0)
    write_patches(turned.match, tmp_path / "patches.csv")
    assert (turned.verdict.accepted, "end for end" in causes(turned)) == (False, True)
    figure = draw_figure(draw(turned), "svg")
    assert b"end for end" in figure
    assert b"Threshold" in figure
    assert np.genfromtxt(tmp_path / "patches.csv", delimiter=",", names=True)["turned"].all()


def test_the_sum_leads_from_the_patches_to_the_score(engine):
    inspection = inspected(engine, marked(1), marked(34))
    match = inspection.match
    first, *penalties, last = (float(value.replace("−", "-")) for _, value in score_sum(inspection))
    assert first == pytest.approx(np.average(match.patches.scores, weights=match.patches.weights), abs=6e-4)
    assert first + sum(penalties) == pytest.approx(last) == pytest.approx(match.score, abs=6e-4)
    assert min(penalties) < -0.05


def test_a_patch_shows_as_much_as_it_weighs(engine):
    inspection = inspected(engine, image(1), image(1, 1))
    patches = inspection.match.patches
    light = replace(patches, weights=np.where(patches.probe_boxes[:, 0] < 48, 0.07, 1).astype(np.float32))
    steps = replace(inspection.match.steps(), patches=light)
    pictures = draw(replace(inspection, match=replace(inspection.match, steps=lambda: steps))).pictures
    for stage in (Stage.HEAT, Stage.PATCHES):
        left, _, right = np.array_split(np.ptp(pictures[stage].pixels, axis=2), 3, axis=1)
        assert left.mean() < right.mean() / 4


def test_a_retry_for_marks_is_drawn_as_a_retry(engine):
    inspection = inspected(engine, marked(1), marked(34))
    assert "Marks on the sensor's glass" in causes(inspection)
    assert b"RETRY" in draw_figure(draw(inspection), "svg")


def test_an_upright_finger_lies_down_with_its_outline(engine):
    sample = engine.extract(np.pad(np.rot90(image(1)), ((0, 0), (200, 200)), "edge"))
    picture = close_up(frame_picture(sample.image, sample.outline), sample)
    height, width = picture.pixels.shape[:2]
    top, bottom = sorted(edge[:, 1].mean() for edge in picture.edges)
    assert width > height
    assert 0 < top < height / 4 < 3 * height / 4 < bottom < height


@pytest.mark.parametrize("roll", [15, 30])
def test_the_roll_that_is_told_is_the_true_one(engine, roll):
    first, second = (render(grow_finger(1), Pose(roll=each)) for each in (-roll / 2, roll / 2))
    told = re.search(r"rolled by about (\d+)°", causes(inspected(engine, first, second)))
    assert int(told[1]) == pytest.approx(roll, abs=5)


@pytest.mark.parametrize(("part", "sign"), [("left", -1), ("right", 1)])
def test_a_reject_of_which_one_half_agrees_says_which(engine, part, sign):
    inspection = inspected(engine, image(1), image(3))
    patches = inspection.match.patches
    middles = patches.probe_boxes[:, 0] + patches.probe_boxes[:, 2] / 2
    half = replace(patches, scores=np.where(sign * (middles - 64) > 0, 0.5, 0.02))
    steps = replace(inspection.match.steps(), patches=half)
    told = causes(replace(inspection, match=replace(inspection.match, steps=lambda: steps)))
    assert told.startswith(f"The veins agree in the {part} half")
