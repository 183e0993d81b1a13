import pytest

from fvgui.station.draft import EnrolmentDraft, Remark
from fvgui.synthetic.frames import synthetic_image
from tests.fingers import ANA


@pytest.fixture
def enrol(engine):
    def enrol(*fingers):
        draft = EnrolmentDraft(ANA)
        samples = [engine.extract(synthetic_image(finger, index)) for index, finger in enumerate(fingers)]
        outcomes = [draft.add(engine, sample) for sample in samples]
        return outcomes, [samples.index(sample) for sample in draft.samples]

    return enrol


def test_takes_five_placements_and_asks_again_for_another_finger(enrol):
    outcomes, kept = enrol(1, 1, 2, 1, 1, 1)
    assert (outcomes[2], outcomes[4], outcomes[5]) == (Remark.MISMATCH, Remark.KEPT, Remark.COMPLETE)
    assert kept == [0, 1, 3, 4, 5]


def test_an_odd_first_placement_does_not_block_the_rest(enrol):
    assert enrol(2, 1, 1) == ([Remark.KEPT, Remark.MISMATCH, Remark.STARTED_OVER], [1, 2])


def test_the_next_person_cannot_take_over_an_enrolment(enrol):
    assert enrol(1, 1, 2, 2, 2, 2)[1] == [0, 1]


def test_the_same_picture_counts_once(engine):
    draft, sample = EnrolmentDraft(ANA), engine.extract(synthetic_image(1))
    assert [draft.add(engine, sample), draft.add(engine, sample)] == [Remark.KEPT, Remark.REPEATED]
