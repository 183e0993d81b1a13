import numpy as np
import pytest

from fvgui.domain.sample import Sample
from fvgui.engine.glass.pattern import Glass
from fvgui.station.arrival import SlideInGlass
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Pose, render
from tests.fingers import image, streaks


def arrived(engine, finger, passed):
    """The last sample of a finger that slides in and settles, as the live flow would see it."""
    arrival, anatomy = SlideInGlass(), grow_finger(finger)
    for step, left in enumerate(np.linspace(1, 0, 14)):
        pose = Pose(roll=14 * left, slide=-0.3 * left**1.5, offset=0.04 * left)
        frame = (render(anatomy, pose, seed=step) * passed).astype(np.uint8)
        if isinstance(sample := engine.extract(frame, arrival.glass(Glass())), Sample):
            arrival.see(engine, sample)
    return sample


def test_most_fingers_that_slide_in_show_the_marks(engine):
    samples = {finger: arrived(engine, finger, streaks()) for finger in range(1, 7)}
    cleared = {finger: sample for finger, sample in samples.items() if sample.pattern}
    assert len(cleared) >= 4
    for finger, sample in cleared.items():
        references = [engine.extract(image(each)).features for each in (finger, 9)]
        genuine, impostor = engine.scores(references, sample.features)
        assert impostor < engine.calibration.threshold < genuine


@pytest.mark.parametrize("finger", [1, 2, 3])
def test_on_clean_glass_its_own_veins_are_not_taken_for_marks(engine, finger):
    assert arrived(engine, finger, 1).pattern is None
