"""The one-frame check for prints, wherever two pictures of a finger meet."""

import json
from functools import cache

import numpy as np
import pytest

import fvgui
from fvgui.capture.images import write_image
from fvgui.cli import main
from fvgui.domain.doubt import Doubt
from fvgui.domain.verdict import ANYONE, Claim
from fvgui.people.compare import compare
from fvgui.people.policy.enrolment import TryAgain, select_samples
from fvgui.station.draft import EnrolmentDraft, Remark
from fvgui.synthetic.fields import smooth_noise
from tests.fingers import ANA, BEN, BLACK, contents, image, marked, samples


@cache
def paper(finger, placement=3):
    """Harsher and mottled, and lit from behind its middle."""
    across, picture = (np.indices(BLACK.shape)[0] - 120) / 68, image(finger, placement) / 60
    mottle = 0.04 * smooth_noise(np.random.default_rng(placement), BLACK.shape, (14, 18))
    light = np.exp(mottle - 0.9 * np.minimum(across**2, 1))
    return (110 * picture**1.3 * light).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("claim", [Claim("Ana"), ANYONE])
def test_a_print_gets_a_retry_and_leaves_nothing_behind(people, claim):
    before = contents(people.path / "fingers") | contents(people.path / "imprints")
    verdict = people.decide(people.extract(paper(1)), claim)
    assert (verdict.decision, verdict.cause, verdict.score) == ("retry", "print", None)
    assert contents(people.path / "fingers") | contents(people.path / "imprints") == before


def test_a_comparison_says_which_image_is_the_print(engine):
    finger, copy = engine.extract(image(1)), engine.extract(paper(1))
    assert compare(engine, finger, copy).reason.startswith("Second image")
    assert compare(engine, copy, finger).reason.startswith("First image")


def test_prints_cannot_outvote_the_finger_in_an_enrolment(engine):
    prints = [engine.extract(paper(1, placement)) for placement in (3, 4, 5)]
    selection = select_samples(engine, [*prints, *samples(engine, 1, (0, 1))])
    assert (selection.kept, selection.left_out) == ((3, 4), dict.fromkeys((0, 1, 2), Doubt.PRINT.words))


def test_a_print_of_an_enrolled_finger_is_not_enrolled_as_another(people):
    with pytest.raises(TryAgain, match="printed"):
        people.enrol(BEN, [people.extract(paper(1))], replace=True)


def test_a_live_enrolment_drops_prints_whichever_comes_first(engine):
    draft, finger, copy = EnrolmentDraft(ANA), engine.extract(image(1)), engine.extract(paper(1))
    remarks = [draft.add(engine, each) for each in (copy, finger, copy)]
    assert (remarks, draft.samples) == ([Remark.KEPT, Remark.PRINTS_LEFT_OUT, Remark.PRINT], (finger,))


@pytest.mark.parametrize(
    ("cause", "pair"),
    [
        ("match", lambda: (image(1), image(1, 1))),
        ("no-match", lambda: (image(1), image(2))),
        ("no-finger", lambda: (image(1), BLACK)),
        ("poor-image", lambda: (image(1), np.vstack([image(1), image(2)]))),
        ("marks", lambda: (marked(1), marked(34))),
    ],
)
def test_each_other_verdict_has_its_cause(cause, pair):
    verdict = fvgui.compare(*pair())
    assert (verdict.cause, verdict.retry_after) == (cause, None)
    assert (verdict.quality is None) == (cause in ("no-finger", "poor-image"))


def test_real_prints_are_refused(real_data):
    for path in sorted((real_data / "vera-prints").iterdir()):
        for live in (real_data / "vera").rglob(f"{path.stem[:-1]}?.png"):
            assert fvgui.compare(live, path).cause == "print", (live, path)


def test_evaluate_counts_the_attacks_that_get_through(tmp_path, capsys):
    files = {f"full/bf/00{n}_L_{k}": image(n, k) for n in (1, 2) for k in (1, 2)}
    files |= {"full/pa/001_L_1": paper(1), "full/pa/002_L_1": image(2, 3), "full/pa/003_L_1": paper(1)}
    for name, picture in (files | {"cropped/pa/001_L_1": paper(1)}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write_image(tmp_path / f"{name}.png", picture)
    assert main(["evaluate", str(tmp_path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["images"], found["skipped"], found["attacks"], found["iapmr"]) == (4, 2, 2, 0.5)
    assert found["attacks_accepted"] == ["full/pa/002_L_1.png"]
