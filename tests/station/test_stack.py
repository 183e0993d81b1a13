import cv2
import numpy as np
import pytest

from fvgui.capture.images import read_image
from fvgui.station.stack import MOST_FRAMES, Stack
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.camera import Camera, Mains
from fvgui.synthetic.frames import Pose, picture
from tests.videos import CLEAN, DIM, noisy

FINGER = grow_finger(1)
AT_REST = picture(FINGER)


@pytest.fixture
def stacked(engine):
    def stacked(pictures, camera=CLEAN):
        """The stack, which knows where the first picture's finger lies."""
        stack, sample = Stack(), engine.extract(pictures[0].astype(np.uint8))
        for index, frame in enumerate(noisy(pictures, camera)):
            stack.add(frame, index / 30)
            stack.follow(sample)
        return stack

    return stacked


def error(stack, truth):
    return (stack.picture / 256 - truth)[80:160, 40:280].std()


def test_noise_falls_with_the_root_of_the_frames(stacked):
    assert error(stacked([AT_REST] * 36, Camera(noise=6)), AT_REST) == pytest.approx(1, rel=0.1)


def test_a_tremble_is_aligned_away(stacked):
    shifts = [(0, 0), (2, 0), (0, -2), (-2, 1), (1, 2), (3, 1)]
    frames = [np.roll(AT_REST, shift, (0, 1)) for shift in shifts]
    stack, plain = stacked(frames, Camera()), (np.mean(frames, axis=0) - AT_REST)[80:160, 40:280].std()
    assert (stack.depth, error(stack, AT_REST) < plain / 2) == (6, True)


def test_the_rolling_bands_of_a_dimmed_lamp_are_no_movement(stacked):
    gains = Mains(depth=0.2, hertz=731, cycles=11, sharpness=4).gains(np.arange(8) / 30, len(AT_REST))
    assert stacked([0.8 * AT_REST * each[:, None] for each in gains]).depth == 8


def test_a_clean_camera_needs_no_more_frames_and_a_dim_one_only_so_many(stacked):
    assert stacked([AT_REST] * 2).is_deep_enough
    assert [stacked([AT_REST] * count, DIM).is_deep_enough for count in (4, MOST_FRAMES)] == [False, True]


def test_the_stripes_of_a_sensors_columns_are_removed(stacked):
    assert error(stacked([AT_REST], Camera(column_noise=2)), AT_REST) < 1
    assert error(stacked([AT_REST.round()], Camera()), AT_REST.round()) == 0


def test_a_deep_sensor_fills_the_16_bits():
    stack = Stack()
    stack.add(np.tile(np.arange(1024, dtype=np.uint16), (64, 1)), 0)
    assert stack.picture.max() == 1023 * 64


@pytest.mark.parametrize(("light", "depth"), [(0.9, 4), (1.1, 4), (0.6, 1)])
def test_only_a_jump_of_the_exposure_starts_again(stacked, light, depth):
    assert stacked([AT_REST] * 3 + [AT_REST * light]).depth == depth


@pytest.mark.parametrize("pose", [Pose(roll=7), Pose(slide=0.03), Pose(offset=0.03), Pose(slide=-0.1)])
def test_a_roll_or_a_slide_starts_again(stacked, pose):
    assert stacked([AT_REST, AT_REST, picture(FINGER, pose)]).depth == 1


def test_a_slow_drift_adds_up(stacked):
    assert stacked([picture(FINGER, Pose(slide=-0.003 * step)) for step in range(10)]).depth < 10


def test_a_fingertip_that_arrives_beside_the_finger_starts_again(stacked):
    beside = AT_REST.copy()
    beside[:30, :30] = 120
    assert stacked([AT_REST, AT_REST, beside]).depth == 1


def test_a_swap_starts_again_in_the_dark_too(stacked):
    assert stacked([AT_REST] * 20 + [picture(grow_finger(2))] * 8, DIM).depth <= 8


def test_real_fingers_are_still_in_the_dark_and_not_when_shifted(stacked, real_data):
    for path in sorted(real_data.glob("sdumla/*/left/index_1.*"))[:20]:
        image = read_image(path).astype(np.float32)
        shifted = cv2.warpAffine(image, np.float32([[1, 0, 9], [0, 1, 0]]), image.shape[::-1], borderMode=1)
        assert stacked([image] * 12, DIM).depth == 12, path
        assert stacked([image, image, shifted]).depth == 1, path
