import cv2
import numpy as np
import pytest

import fvgui
from fvgui.domain.sample import Loss
from fvgui.domain.verdict import Cause, Claim, Origin
from fvgui.people.compare import compare
from tests.fingers import image


def jpeg(frame, quality):
    return cv2.imdecode(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)


def blurred(frame, sigma):
    return cv2.GaussianBlur(frame, (0, 0), sigma)


def striped(frame):
    return (frame * np.where(np.arange(frame.shape[1]) % 8, 1, 0.96)).astype(np.uint8)


CHANGES = {
    "none": (lambda frame: frame, None),
    "a good JPEG": (lambda frame: jpeg(frame, 80), None),
    "stripes as wide as blocks": (striped, None),
    "a poor JPEG": (lambda frame: jpeg(frame, 10), Loss.COMPRESSION),
    "a poor JPEG, cut and turned": (lambda frame: np.rot90(jpeg(frame, 10)[3:, 5:]).copy(), Loss.COMPRESSION),
    "a poor JPEG in 16 bits": (lambda frame: jpeg(frame, 10).astype(np.uint16) * 257, Loss.COMPRESSION),
    "blur": (lambda frame: blurred(frame, 10), Loss.BLUR),
}


@pytest.mark.parametrize(("change", "loss"), CHANGES.values(), ids=CHANGES)
def test_blur_and_compression_make_an_image_poor(engine, change, loss):
    before, after = (engine.extract(frame).quality for frame in (image(1), change(image(1))))
    assert (after.loss, after.is_good) == (loss, loss is None)
    assert loss is None or after.value < before.value


def test_such_an_image_is_accepted_or_tried_again_but_not_rejected(engine):
    reference, stranger = engine.extract(image(1)), engine.extract(jpeg(image(2), 10))
    assert compare(engine, reference, engine.extract(jpeg(image(1, 1), 10))).accepted
    for verdict in compare(engine, reference, stranger), compare(engine, stranger, reference):
        assert (verdict.cause, "too compressed" in verdict.reason) == (Cause.POOR_IMAGE, True)


@pytest.mark.parametrize(("is_live", "cause"), [(False, Cause.POOR_IMAGE), (True, Cause.NO_MATCH)])
def test_on_a_sensor_it_still_counts_towards_the_lockout(people, is_live, cause):
    probe = people.extract(jpeg(image(3), 10))
    assert people.recognition.judge(probe, Claim("Ana"), Origin(is_live=is_live)).cause is cause


def test_no_owner_of_fv_usm_is_rejected_at_jpeg_quality_20(engine, real_data):
    pairs = [sorted(folder.iterdir())[:2] for folder in sorted(real_data.glob("fvusm/1st_session/*/*"))[:10]]
    verdicts = [compare(engine, *(engine.extract(jpeg(fvgui.load(p), 20)) for p in pair)) for pair in pairs]
    assert {verdict.cause for verdict in verdicts} <= {Cause.MATCH, Cause.POOR_IMAGE}
