"""What the fingers of one sensor share is no evidence, even if no network notices it."""

from dataclasses import replace

import pytest

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim, Origin
from fvgui.engine.glass.check import MarkChecker
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.people.people import People
from fvgui.people.policy.cohort import shared_score
from tests.fingers import image, marked

ENROLLED, STRANGERS = range(10, 19), range(34, 50)


@pytest.fixture
def blind_to_marks(monkeypatch):
    monkeypatch.setattr(MarkChecker, "__call__", lambda *_: 0.0)
    monkeypatch.setattr(Glass, "pattern_in", lambda *_: None)


def vault_of(folder, engine, fingers, frames):
    people = People(folder, engine)
    for finger in fingers:
        people.enrol(
            Label(f"P{finger}", Finger.LEFT_INDEX), [people.extract(frames(finger))], allow_duplicate=True
        )
    return people


def causes(people):
    verdicts = [
        people.recognition.judge(people.extract(marked(each)), Claim("P10"), Origin()) for each in STRANGERS
    ]
    return {verdict.cause for verdict in verdicts}


def test_strangers_who_pass_alone_get_a_retry_among_other_fingers(tmp_path, engine, blind_to_marks):
    assert "match" in causes(vault_of(tmp_path / "alone", engine, [10], marked))
    assert causes(vault_of(tmp_path / "many", engine, ENROLLED, marked)) - {"no-match", "poor-image"} == {
        "marks"
    }


def test_a_cohort_that_an_earlier_engine_stored_is_rebuilt_and_still_guards(tmp_path, engine, blind_to_marks):
    earlier = Engine(parameters=replace(engine.parameters, feature_revision=0))
    people = People(vault_of(tmp_path / "vault", earlier, ENROLLED, marked).path, engine)
    assert "match" not in causes(people)
    people.decide(people.extract(image(10, 1)), Claim("P10"))
    assert all(each.fingerprint == engine.fingerprints.features for each in people.listing().cards)


def test_on_clean_glass_it_takes_nothing_even_if_the_finger_is_on_file_twice(engine):
    reference, probe, twin = (engine.extract(image(1, placement)).features for placement in range(3))
    cohort = [twin, *(engine.extract(image(finger)).features for finger in range(10, 17))]
    assert shared_score(engine, reference, probe, cohort) < 0.02
