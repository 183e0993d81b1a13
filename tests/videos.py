"""Videos of synthetic fingers, as a sensor would record them."""

import cv2
import numpy as np

from fvgui.synthetic.camera import Camera, RunningCamera
from fvgui.synthetic.pulses import beat
from tests.fingers import image

RATE = 15
UNCOMPRESSED = "Y800"
"""For 8-bit frames. It is written and read thirty times as fast as FFV1."""
CLEAN = Camera(noise=1.5)
DIM = Camera(gain=0.2, noise=4, pixel_noise=0.01, column_noise=0.4)


def write_video(path, frames, codec="FFV1", rate=30):
    depth = cv2.CV_16U if frames[0].dtype == np.uint16 else cv2.CV_8U
    options = [cv2.VIDEOWRITER_PROP_DEPTH, depth, cv2.VIDEOWRITER_PROP_IS_COLOR, 0]
    size = frames[0].shape[::-1]
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), rate, size, options)
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def noisy(pictures, camera=CLEAN):
    recording = RunningCamera(camera, np.random.default_rng(0))
    return [recording.frame(each, index / RATE) for index, each in enumerate(pictures)]


def lifted(seconds=0.5):
    return [np.full((240, 320), 6.0)] * round(seconds * RATE)


def with_pulse(picture, seconds, size=0.008):
    """The beat darkens the middle rows, where every test's finger lies."""
    beating, rows = picture.astype(np.float32), len(picture)
    beating[rows * 3 // 10 : rows * 7 // 10] *= 1 + size * beat(1.2 * seconds + 0.05 * np.sin(seconds))
    return beating


def resting(finger, placement=3, seconds=2.6, size=0.008):
    return [
        with_pulse(image(finger, placement), index / RATE, size) for index in range(round(seconds * RATE))
    ]


def on_paper(finger, placement=3, seconds=1.0):
    return resting(finger, placement, seconds, size=0)


def video(path, *stays):
    """Each stay, with an empty sensor before and after it."""
    pictures = lifted() + [picture for stay in stays for picture in stay + lifted()]
    return write_video(path, noisy(pictures), UNCOMPRESSED, RATE)
