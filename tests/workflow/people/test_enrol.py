import numpy as np
import pytest

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Origin
from fvgui.workflow.people.enrol import AlreadyEnrolled, DuplicateFinger
from fvgui.workflow.people.images import pixels_of
from fvgui.workflow.people.registry import Registry
from fvgui.workflow.policy.enrolment import EnrolmentRefused
from tests.fingers import ANA, BEN, BLACK, contents, enrol, image, present, samples

CY = Label("Cy", Finger.LEFT_RING)


def test_images_are_kept_bit_for_bit_with_their_sensor(registry, engine):
    deep = image(3, 0).astype(np.uint16) * 16 + 7
    registry.enrol(CY, [registry.extract(deep)], Origin("usb:1234:5678"))
    [stored] = Registry(registry.path, engine).record(CY).enrolled_images
    assert np.array_equal(pixels_of(stored), deep)
    assert stored.sensor == "usb:1234:5678"


def test_a_refused_enrolment_creates_no_vault(tmp_path, engine):
    registry = Registry(tmp_path / "vault", engine)
    with pytest.raises(EnrolmentRefused):
        registry.enrol(ANA, [registry.extract(BLACK)])
    assert not registry.path.exists()


def test_enrolling_over_a_finger_is_an_explicit_choice(registry):
    with pytest.raises(AlreadyEnrolled):
        enrol(registry, Label(" ANA ", ANA.finger), 3)
    assert present(registry, "Ana", 1).accepted
    enrol(registry, Label(" ANA ", ANA.finger), 3, replace=True)
    assert registry.listing().labels == [ANA, BEN]
    assert not present(registry, "Ana", 1).accepted
    assert present(registry, "Ana", 3).accepted


@pytest.mark.parametrize("label", [CY, Label("Ana", Finger.RIGHT_THUMB)])
def test_a_finger_on_file_under_another_label_is_an_explicit_choice(registry, label):
    again = samples(registry, 1, [5, 6])
    with pytest.raises(DuplicateFinger) as refusal:
        registry.enrol(label, again)
    assert refusal.value.label == registry.find_duplicate(label, again) == ANA
    registry.enrol(label, again, allow_duplicate=True)
    assert label in registry.listing().labels


def test_a_finger_is_no_duplicate_of_the_record_that_it_replaces(registry):
    assert registry.enrol(ANA, samples(registry, 1, [5, 6]), replace=True).card.samples == 2


def test_a_guest_is_recognised_and_learns_and_never_touches_the_disk(registry):
    before = contents(registry.path)
    assert enrol(registry, CY, 3, guest=True).card.is_guest
    assert present(registry, "cy", 3).improved
    assert present(registry, None, 3, 4).label == CY
    assert not present(registry, "Cy", 1).accepted
    registry.rename("Cy", "Cyd")
    registry.undo(Label("Cyd", CY.finger))
    assert contents(registry.path) == before
    registry.forget_guests()
    assert registry.listing().labels == [ANA, BEN]
    assert registry.recent() == []


def test_guests_need_no_vault(tmp_path, engine):
    registry = Registry(tmp_path / "vault", engine)
    enrol(registry, CY, 3, guest=True)
    assert [present(registry, None, finger).accepted for finger in (3, 4)] == [True, False]
    assert not registry.path.exists()


def test_a_guest_cannot_take_an_enrolled_persons_name(registry):
    with pytest.raises(EnrolmentRefused, match="belongs to someone"):
        enrol(registry, Label("ana", Finger.LEFT_RING), 3, guest=True)
