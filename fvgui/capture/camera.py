"""A camera that the operating system drives, read through OpenCV."""

import contextlib
import math
import os
import sys
from pathlib import Path

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras
from cv2_enumerate_cameras.camera_info import CameraInfo

from fvgui.capture.images import to_grey
from fvgui.capture.source import (
    BrokenFrameError,
    Capabilities,
    Control,
    Encoding,
    Level,
    Mode,
    Source,
    SourceError,
    SourceKind,
)
from fvgui.domain.image import Image

# By default a read waits ten seconds for a dead camera, and closing the window would wait with it.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "2")

_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_MANUAL_EXPOSURE = {cv2.CAP_V4L2: 1, cv2.CAP_DSHOW: 0}
_Y16 = cv2.VideoWriter.fourcc(*"Y16 ")
_PROPERTIES = {Control.EXPOSURE: cv2.CAP_PROP_EXPOSURE, Control.GAIN: cv2.CAP_PROP_GAIN}
_UNITS_PER_SECOND = 10_000
# OpenCV cannot ask a camera for its ranges or sizes. These are offered, and the camera's answer is shown.
_RANGES = {Control.EXPOSURE: (1, 1000), Control.GAIN: (0, 255)}
_MODES = tuple(
    Mode(width, height, encoding)
    for encoding in (Encoding.GREY, Encoding.GREY_16)
    for width, height in ((320, 240), (640, 480), (800, 600), (1280, 720), (1280, 960), (1920, 1080))
)


class Camera(Source):
    kind = SourceKind.CAMERA

    def __init__(self, index: int, listed: CameraInfo | None = None) -> None:
        self.index = index
        self.id = _identity(listed) if listed else f"camera:{index}"
        self.name = listed.name if listed else f"Camera {index}"
        self.usb_ids = (listed.vid, listed.pid) if listed else None
        self._listed = listed
        self._undo = contextlib.ExitStack()

    @property
    def problem(self) -> str | None:
        path = self._listed.path if self._listed and _BACKEND == cv2.CAP_V4L2 else None
        if path and Path(path).exists() and not os.access(path, os.R_OK | os.W_OK):
            return f"No permission to open {path}. Add your user to the group `video`, and log in again."
        return None

    def open(self, mode: Mode | None = None) -> Capabilities:
        self._find_again()
        self._capture = cv2.VideoCapture(self.index, _BACKEND)
        self._undo.callback(self._capture.release)
        if not self._capture.isOpened():
            cause = "busy in another program" if self._listed else "unplugged, or busy in another program"
            raise SourceError(self.problem or f"{self.name} cannot be opened. It is {cause}.")
        self._mode = self._set_mode(mode or Mode(640, 480, Encoding.GREY))
        self._has_streamed = False
        modes = _MODES if self._mode in _MODES else (self._mode, *_MODES)
        return Capabilities(self._mode, modes, self._take_over_controls())

    def read(self) -> Image | None:
        is_read, frame = self._capture.read()
        if not is_read:
            if self._has_streamed:
                raise SourceError(f"{self.name} has stopped, or is unplugged. Check its cable.")
            raise SourceError(f"{self.name} gives no frames. It may be busy in another program.")
        self._has_streamed = True
        if self._mode.encoding is Encoding.GREY_16 and frame.dtype == np.uint8:  # Some backends give bytes.
            if frame.size != 2 * self._mode.width * self._mode.height:
                raise BrokenFrameError("a 16-bit frame has the wrong length.")
            return frame.reshape(self._mode.height, -1).view("<u2")
        return to_grey(frame)

    def set_level(self, control: Control, value: float) -> Level:
        is_logarithmic = control is Control.EXPOSURE and _BACKEND == cv2.CAP_DSHOW
        raw = math.log2(max(value, 1) / _UNITS_PER_SECOND) if is_logarithmic else value
        self._capture.set(_PROPERTIES[control], round(raw))
        return self._level(control)

    def close(self) -> None:
        self._undo.close()

    def _find_again(self) -> None:
        """After an unplug its number may belong to another camera, such as the one above the screen."""
        if self._listed:
            same = [each for each in enumerate_cameras(_BACKEND) if _identity(each) == self.id]
            if not same:
                raise SourceError(f"{self.name} is unplugged. Plug it in again.")
            self._listed = min(same, key=lambda each: each.index != self.index)
            self.index = self._listed.index

    def _set_mode(self, mode: Mode) -> Mode:
        capture = self._capture
        if mode.encoding is Encoding.GREY_16:
            capture.set(cv2.CAP_PROP_FOURCC, _Y16)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, mode.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, mode.height)
        is_deep = capture.get(cv2.CAP_PROP_FOURCC) == _Y16
        capture.set(cv2.CAP_PROP_CONVERT_RGB, int(not is_deep))
        width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        return Mode(int(width), int(height), Encoding.GREY_16 if is_deep else Encoding.GREY)

    def _take_over_controls(self) -> dict[Control, Level]:
        """A control counts as present if the camera takes back the value that it reports."""
        capture = self._capture
        if _BACKEND not in _MANUAL_EXPOSURE:
            return {}
        self._undo.callback(capture.set, cv2.CAP_PROP_AUTO_EXPOSURE, capture.get(cv2.CAP_PROP_AUTO_EXPOSURE))
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE[_BACKEND])
        present = [control for control, key in _PROPERTIES.items() if capture.set(key, capture.get(key))]
        return {control: self._level(control) for control in present}

    def _level(self, control: Control) -> Level:
        value = self._capture.get(_PROPERTIES[control])
        if control is Control.EXPOSURE and _BACKEND == cv2.CAP_DSHOW:  # It counts in log2 of seconds.
            value = 2**value * _UNITS_PER_SECOND
        minimum, maximum = _RANGES[control]
        return Level(value, min(minimum, value), max(maximum, value))


def list_cameras() -> list[Camera]:
    listed = sorted(enumerate_cameras(_BACKEND), key=lambda each: each.index)
    return [Camera(each.index, each) for each in listed]


def _identity(listed: CameraInfo) -> str:
    return f"camera:{listed.vid or 0:04x}:{listed.pid or 0:04x}:{listed.name}"
