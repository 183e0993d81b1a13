import re

import numpy as np
import pytest

from fvgui.engine.pictures import close_up, frame_picture
from fvgui.evaluation.inspection import inspect_verdict
from fvgui.evaluation.report.causes import causes
from fvgui.evaluation.report.figure import draw_figure
from fvgui.evaluation.report.stages import draw
from fvgui.people.compare import compare
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Pose, render
from tests.fingers import image, marked


def inspected(engine, first, second):
    reference = engine.extract(first)
    return inspect_verdict(compare(engine, reference, engine.extract(second)), "a", "b", reference)


def test_each_cause_is_named_where_it_holds(engine):
    assert "other veins" in causes(inspected(engine, image(1), image(2)))
    assert "end for end" in causes(inspected(engine, image(1), np.rot90(image(1, 1), 2).copy()))
    assert "end for end" not in causes(inspected(engine, image(1), image(1, 1)))
    burnt = (image(2) * 3.3).clip(0, 255).astype(np.uint8)
    assert "The probe is burnt out" in causes(inspected(engine, image(1), burnt))


def test_a_retry_for_marks_is_drawn_as_a_retry(engine):
    inspection = inspected(engine, marked(1), marked(2))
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
