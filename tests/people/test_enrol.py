from dataclasses import replace

import numpy as np
import pytest

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim, Origin
from fvgui.people.people import People
from fvgui.people.policy.enrolment import AlreadyEnrolled, DuplicateFinger, EnrolmentRefused
from fvgui.vault.codec import from_png
from tests.fingers import ANA, BEN, BLACK, contents, enrol, image, present, samples

CY = Label("Cy", Finger.LEFT_RING)
GUEST = Label("Cy", Finger.LEFT_RING, is_guest=True)


def test_images_are_kept_bit_for_bit_with_their_sensor(people, engine):
    deep = image(3, 0).astype(np.uint16) * 16 + 7
    people.enrol(CY, [people.extract(deep)], Origin("usb:1234:5678"))
    [stored] = People(people.path, engine).register.record(CY).enrolled_images
    assert np.array_equal(from_png(stored.png), deep)
    assert stored.sensor == "usb:1234:5678"


def test_a_refused_enrolment_creates_no_vault(tmp_path, engine):
    people = People(tmp_path / "vault", engine)
    with pytest.raises(EnrolmentRefused):
        people.enrol(ANA, [people.extract(BLACK)])
    assert not people.path.exists()


def test_enrolling_over_a_finger_is_an_explicit_choice(people):
    with pytest.raises(AlreadyEnrolled):
        enrol(people, Label(" ANA ", ANA.finger), 3)
    assert present(people, "Ana", 1).accepted
    enrol(people, Label(" ANA ", ANA.finger), 3, replace=True)
    assert people.listing().labels == [ANA, BEN]
    assert not present(people, "Ana", 1).accepted
    assert present(people, "Ana", 3).accepted


@pytest.mark.parametrize("label", [CY, Label("Ana", Finger.RIGHT_THUMB)])
def test_a_finger_on_file_under_another_label_is_an_explicit_choice(people, label):
    again = samples(people, 1, [5, 6])
    with pytest.raises(DuplicateFinger) as refusal:
        people.enrol(label, again)
    assert refusal.value.label == ANA
    people.enrol(label, again, allow_duplicate=True)
    assert label in people.listing().labels


def test_a_finger_is_no_duplicate_of_the_record_that_it_replaces(people):
    assert people.enrol(ANA, samples(people, 1, [5, 6]), replace=True).summary.samples == 2


def test_a_guest_is_recognised_and_learns_and_never_touches_the_disk(people):
    before, claim = contents(people.path), Claim("cy", is_guest=True)
    enrol(people, GUEST, 3)
    assert people.decide(people.extract(image(3, 3)), claim).improved
    assert present(people, None, 3, 4).label == GUEST
    assert not people.decide(people.extract(image(1, 3)), claim).accepted
    people.register.of(GUEST).rename("Cy", "Cyd")
    people.upkeep.undo(replace(GUEST, person="Cyd"))
    assert contents(people.path) == before
    people.register.forget_guests()
    assert people.listing().labels == [ANA, BEN]
    assert people.logs.recent() == []


def test_guests_need_no_vault(tmp_path, engine):
    people = People(tmp_path / "vault", engine)
    enrol(people, GUEST, 3)
    assert [present(people, None, finger).accepted for finger in (3, 4)] == [True, False]
    assert not people.path.exists()


def test_a_guest_is_never_the_person_of_the_same_name(people, engine):
    enrol(people, GUEST, 3)
    enrol(People(people.path, engine), CY, 4)
    assert [present(people, "Cy", finger).accepted for finger in (3, 4)] == [False, True]
    assert [attempt.decision for attempt in people.logs.attempts()] == ["accept", "reject"]
    people.delete(Claim("Cy"))
    assert people.listing().labels == [ANA, BEN, GUEST]
