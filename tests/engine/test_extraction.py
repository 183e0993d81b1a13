from functools import partial

import cv2
import numpy as np
import pytest

from fvgui.capture.images import has_image_name, read_image
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Pose, Rig, render
from tests.fingers import image

RIGS = {
    "lying, with housing": Rig(),
    "upright, tip in view": Rig(640, 480, upright=True, tip_in_view=True),
    "bright ground": Rig(512, 256, bright_ground=True, tip_in_view=True),
    "wide, no housing": Rig(672, 380, housing=False),
}
SHAPES = [(240, 320), (380, 672), (300, 100)]


def noise(shape, spread, level=128):
    return np.clip(np.random.default_rng(0).normal(level, spread, shape), 0, 255).astype(np.uint8)


def page_of_text(shape):
    page = np.full(shape, 240, np.uint8)
    for row in range(20, shape[0], 22):
        cv2.putText(
            page, f"Line {row} of a page that lay on the sensor by mistake " * 2, (5, row), 0, 0.5, 20
        )
    return page


def desk(shape):
    rows, columns = np.indices(shape)
    wood = noise(shape, 4) + 18 * np.sin(rows / 3 + 2 * np.sin(columns / 60))
    wood[shape[0] // 3 : 2 * shape[0] // 3, shape[1] // 8 :] *= 0.4
    return cv2.GaussianBlur(wood, (0, 0), 1).astype(np.uint8)


def lit_bar(shape):
    frame = noise(shape, 2, level=15)
    frame[shape[0] // 4 : 3 * shape[0] // 4] += 110
    return frame


NO_FINGER = {
    "black": lambda shape: np.zeros(shape, np.uint8),
    "white": lambda shape: np.full(shape, 255, np.uint8),
    "noise": lambda shape: noise(shape, 60),
    "faint noise": lambda shape: noise(shape, 2, level=10),
    "gradient": lambda shape: (np.indices(shape).sum(axis=0) * 200 // sum(shape)).astype(np.uint8),
    "text": page_of_text,
    "desk": desk,
    "a finger-shaped bar": lit_bar,
}


@pytest.mark.parametrize("rig", RIGS.values(), ids=RIGS)
def test_a_finger_is_found_and_recognised_on_any_rig(engine, rig):
    first, again, other = (engine.extract(image(*which, rig)) for which in ((1, 0), (1, 1), (2, 0)))
    assert first.outline.has_edges
    assert first.quality.is_good
    genuine, impostor = engine.scores([again.features, other.features], first.features)
    assert impostor < engine.calibration.threshold < genuine


def turned(frame, degrees):
    large = np.pad(frame, ((80, 80), (40, 40)))
    return cv2.warpAffine(large, cv2.getRotationMatrix2D((200, 200), degrees, 1), (400, 400))


WAYS = {
    **{f"at {degrees} degrees": partial(turned, degrees=degrees) for degrees in range(15, 360, 30)},
    "a tenth of the frame wide": lambda frame: np.pad(frame, ((100, 700), (900, 160)), constant_values=9),
    "cropped close": lambda frame: frame[42:198],
    "upper edge out of view": lambda frame: frame[72:],
    "lower edge out of view": lambda frame: frame[:168],
    "wider than the frame": lambda frame: frame[66:174, 40:280],
    "five times the pixels": lambda frame: cv2.resize(frame, None, fx=5, fy=5),
    "a third of the pixels": lambda frame: cv2.resize(
        frame, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA
    ),
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_a_finger_is_recognised_however_it_lies(engine, way):
    references = [engine.extract(image(finger)).features for finger in (1, 2)]
    genuine, impostor = engine.scores(references, engine.extract(way(image(1, 1))).features)
    assert impostor < engine.calibration.threshold < genuine


def test_the_gap_beside_a_finger_is_not_the_finger(engine):
    frame = np.pad(image(1, 1, Rig(housing=False)), ((110, 110), (0, 0)), constant_values=12)
    frame[:50] = frame[-50:] = 170
    found = engine.extract(frame)
    assert (
        engine.match(engine.extract(image(1)).features, found.features).score > engine.calibration.threshold
    )


def test_of_two_fingers_only_one_that_is_clearly_presented_is_used(engine):
    first, second = (image(finger, 1, Rig(housing=False))[30:210] for finger in (1, 2))
    assert engine.extract(np.vstack([first, second])).hint is Hint.ONE_FINGER
    found = engine.extract(np.vstack([second[-60:], first, second[:60]]))
    assert (
        engine.match(engine.extract(image(1)).features, found.features).score > engine.calibration.threshold
    )


@pytest.mark.parametrize("exposure", [0.02, 4, 7, 12])
def test_a_badly_lit_finger_is_never_called_no_finger(engine, exposure):
    found = engine.extract(render(grow_finger(1), rig=Rig(640, 480), exposure=exposure))
    hint = found.quality.hint if isinstance(found, Sample) else found.hint
    assert hint is (Hint.TOO_DARK if exposure < 1 else Hint.TOO_BRIGHT)


@pytest.mark.parametrize("turns", [0, 1])
def test_a_cut_region_is_taken_whole(engine, turns):
    first, again = (engine.extract(np.rot90(image(1, n)[70:170], turns)) for n in (0, 1))
    assert not first.outline.has_edges
    assert engine.match(first.features, again.features).score > engine.calibration.threshold


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize("size", [(224, 224), (96, 64), (64, 96), (400, 60)], ids=str)
def test_a_cut_region_is_recognised_in_whatever_shape_it_was_saved(engine, size, turns):
    references = [engine.extract(image(finger)[70:170]).features for finger in (1, 2)]
    region = cv2.resize(image(1, 1)[70:170], size, interpolation=cv2.INTER_AREA)
    genuine, impostor = engine.scores(references, engine.extract(np.rot90(region, turns)).features)
    assert impostor < engine.calibration.threshold < genuine


def test_the_outline_lies_on_the_edges(engine):
    frame = render(grow_finger(1), Pose(angle=6, offset=0.04), Rig(640, 480, housing=False))
    outline = engine.extract(frame).outline
    for edge, inward in ((outline.first_edge, 6), (outline.second_edge, -6)):
        x, y = edge[1:-1].round().astype(int).T
        assert np.all(frame[y + inward, x] > 2 * frame[y - inward, x])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("draw", NO_FINGER.values(), ids=NO_FINGER)
def test_a_frame_with_no_finger_is_unusable(engine, draw, shape):
    assert isinstance(engine.extract(draw(shape)), Unusable)


@pytest.mark.parametrize("rig", RIGS.values(), ids=RIGS)
def test_an_empty_sensor_asks_for_a_finger(engine, rig):
    found = engine.extract(render(None, rig=rig))
    assert isinstance(found, Unusable)
    assert found.hint is Hint.NO_FINGER


@pytest.mark.parametrize("shape", [(1, 1), (8, 600), (40, 4000)])
def test_a_sliver_is_refused_by_its_size(engine, shape):
    assert f"{shape[1]}×{shape[0]}" in engine.extract(noise(shape, 30)).reason


@pytest.mark.parametrize("gain", [4, 16, 257])
def test_bit_depth_changes_nothing(engine, gain):
    plain, deep = engine.extract(image(1)), engine.extract(image(1).astype(np.uint16) * gain)
    assert engine.match(plain.features, deep.features).score > 0.98
    assert deep.quality.value == pytest.approx(plain.quality.value, abs=0.01)


@pytest.mark.parametrize(
    ("pose", "exposure", "hint"),
    [
        (Pose(), 3.2, Hint.TOO_BRIGHT),
        (Pose(), 0.15, Hint.TOO_DARK),
        (Pose(slide=-0.42), 1, Hint.MOVE_IN),
        (Pose(slide=-0.5), 1, Hint.MOVE_IN),
        (Pose(offset=0.48), 1, Hint.CENTRE),
    ],
)
def test_each_fault_gets_its_hint(engine, pose, exposure, hint):
    found = engine.extract(render(grow_finger(1), pose, Rig(640, 480), exposure))
    assert (found.quality.hint if isinstance(found, Sample) else found.hint) is hint


def test_quality_falls_with_noise(engine):
    noisy = np.clip(image(1) + np.random.default_rng(0).normal(0, 5, (240, 320)), 0, 255).astype(np.uint8)
    assert engine.extract(noisy).quality.value < engine.extract(image(1)).quality.value - 0.1


@pytest.mark.parametrize(
    "folder",
    [
        "sdumla",
        "utfvp",
        "mmcbnu",
        "fvusm-raw",
        "hkpu-unlabelled",
        "webcam-unlabelled",
        "home-made",
        "vera",
        "fvusm",
    ],
)
def test_real_fingers_are_found_on_every_sensor(engine, real_data, folder):
    paths = sorted(filter(has_image_name, (real_data / folder).rglob("*")))
    for path in paths[:: 1 + len(paths) // 40]:
        found = engine.extract(read_image(path))
        assert isinstance(found, Sample), path
        assert found.outline.has_edges or folder in ("fvusm", "vera"), path
