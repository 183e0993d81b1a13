import numpy as np
import pytest

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Origin
from fvgui.people.people import People
from fvgui.people.policy.enrolment import AlreadyEnrolled, DuplicateFinger, EnrolmentRefused
from fvgui.people.templates import pixels_of
from tests.fingers import ANA, BEN, BLACK, contents, enrol, image, present, samples

CY = Label("Cy", Finger.LEFT_RING)


def test_images_are_kept_bit_for_bit_with_their_sensor(people, engine):
    deep = image(3, 0).astype(np.uint16) * 16 + 7
    people.enrol(CY, [people.extract(deep)], Origin("usb:1234:5678"))
    [stored] = People(people.path, engine).record(CY).enrolled_images
    assert np.array_equal(pixels_of(stored), deep)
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
    assert refusal.value.label == people.find_duplicate(label, again) == ANA
    people.enrol(label, again, allow_duplicate=True)
    assert label in people.listing().labels


def test_a_finger_is_no_duplicate_of_the_record_that_it_replaces(people):
    assert people.enrol(ANA, samples(people, 1, [5, 6]), replace=True).card.samples == 2


def test_a_guest_is_recognised_and_learns_and_never_touches_the_disk(people):
    before = contents(people.path)
    assert enrol(people, CY, 3, guest=True).card.is_guest
    assert present(people, "cy", 3).improved
    assert present(people, None, 3, 4).label == CY
    assert not present(people, "Cy", 1).accepted
    people.rename("Cy", "Cyd")
    people.undo(Label("Cyd", CY.finger))
    assert contents(people.path) == before
    people.forget_guests()
    assert people.listing().labels == [ANA, BEN]
    assert people.recent() == []


def test_guests_need_no_vault(tmp_path, engine):
    people = People(tmp_path / "vault", engine)
    enrol(people, CY, 3, guest=True)
    assert [present(people, None, finger).accepted for finger in (3, 4)] == [True, False]
    assert not people.path.exists()


def test_a_guest_cannot_take_an_enrolled_persons_name(people):
    with pytest.raises(EnrolmentRefused, match="belongs to someone"):
        enrol(people, Label("ana", Finger.LEFT_RING), 3, guest=True)
