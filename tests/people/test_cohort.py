"""What the fingers of one sensor share is no evidence, even if no network notices it."""

from dataclasses import replace

import pytest

from fvgui.domain.person import Finger, Label, Person, new_id
from fvgui.domain.verdict import Claim, Origin
from fvgui.engine.glass.check import MarkChecker
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.people.people import People
from fvgui.people.policy.cohort import SIZE, shared_score
from fvgui.vault import sketch_index
from fvgui.vault.sensor_index import LOOKED_AT
from tests.fingers import image, marked, store_of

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


def add_copies(people, sensor, count):
    """Files the first finger again under new names, which is far quicker than enrolling."""
    store, record = store_of(people), people.register.record(Label("P10", Finger.LEFT_INDEX))
    record, writes = replace(record, summary=replace(record.summary, sensors=(sensor,))), []
    for number in range(count):
        person = Person(new_id(), f"{sensor} {number}")
        copy = record.relabelled(Label(person.name, Finger.LEFT_INDEX), person.id)
        writes += [*store.files.people.sealed(person), store.files.fingers.sealed(copy)]
    store.files.changes.commit(writes)


def cohort_size(people, name):
    """As another program finds it."""
    recognition = People(people.path, people.engine).recognition
    return len(recognition.cohort(recognition.candidates(Claim(name)).cards[0], people.engine))


def test_a_rare_sensor_has_its_cohort_without_a_listing_after_each_change(tmp_path, engine, monkeypatch):
    people = vault_of(tmp_path / "vault", engine, [10], image)
    add_copies(people, "common", 3 * LOOKED_AT)
    add_copies(people, "rare", 5)
    assert cohort_size(people, "common 0") == SIZE
    assert not (people.path / "index").exists()
    assert cohort_size(people, "rare 0") == 4
    people.enrol(Label("New", Finger.LEFT_INDEX), [people.extract(image(11))], Origin("rare"))
    people.register.move(Label("rare 1", Finger.LEFT_INDEX), Finger.LEFT_RING)
    with monkeypatch.context() as patched:
        patched.setattr(sketch_index.SketchIndex, "listing", None)
        assert cohort_size(people, "rare 0") == 5
    people.delete(Claim("P10", Finger.LEFT_INDEX))
    assert store_of(people).files.sensors._read().keys() == {"common", "rare"}
    (people.path / "index/sensors").write_bytes(b"rot")
    assert cohort_size(people, "rare 0") == 5


def test_listing_a_large_vault_spares_the_first_verify_that_work(tmp_path, engine, monkeypatch):
    people = vault_of(tmp_path / "vault", engine, [10], image)
    add_copies(people, "common", sketch_index.FEWEST_FINGERS)
    add_copies(people, "rare", 4)
    people.listing()
    monkeypatch.setattr(sketch_index.SketchIndex, "listing", None)
    assert cohort_size(people, "rare 0") == 3
