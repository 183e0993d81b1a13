"""A camera that the operating system drives, read through OpenCV."""

import contextlib
import importlib
import math
import os
import sys
import time
import zlib
from pathlib import Path

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras
from cv2_enumerate_cameras.camera_info import CameraInfo

from fvgui.capture.images import has_lost_data, to_grey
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
    best_mode,
)
from fvgui.capture.v4l2 import Node, describe
from fvgui.capture.video import decode_jpeg_frame
from fvgui.domain.image import Image

# By default a read waits ten seconds for a dead camera, and closing the window would wait with it.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "2")

_BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_EXPOSURE_MODES = {cv2.CAP_V4L2: (1, None), cv2.CAP_DSHOW: (0, 1)}
"""For each backend: the value for manual exposure, and the one to restore on closing.

With None, that one is read from the camera first. DirectShow does not allow reading it.
"""
_FOURCCS = {
    "GREY": Encoding.GREY,
    "Y10 ": Encoding.GREY_10,
    "Y12 ": Encoding.GREY_12,
    "Y16 ": Encoding.GREY_16,
    "YUYV": Encoding.YUY2,
    "MJPG": Encoding.MJPEG,
}
_DIRECTSHOW_FOURCCS = {
    "Y800": Encoding.GREY,
    "Y16 ": Encoding.GREY_16,
    "YUY2": Encoding.YUY2,
    "MJPG": Encoding.MJPEG,
}
_DEEP = Encoding.GREY_10, Encoding.GREY_12, Encoding.GREY_16
_PROPERTIES = {Control.EXPOSURE: cv2.CAP_PROP_EXPOSURE, Control.GAIN: cv2.CAP_PROP_GAIN}
_UNITS_PER_SECOND = 10_000
# For a camera that cannot be asked. Its answer to a choice among these is what is shown.
_RANGES = {Control.EXPOSURE: (1, 1000), Control.GAIN: (0, 255)}
_MODES = tuple(
    Mode(width, height, encoding)
    for encoding in _DIRECTSHOW_FOURCCS.values()
    for width, height in ((320, 240), (640, 480), (800, 600), (1280, 720), (1280, 960), (1920, 1080))
)
_PI_RECEIVERS = "unicam", "rp1-cfe"
_PI_PROCESSORS = "bcm2835-isp", "bcm2835-codec", "pispbe", "rpivid", "rpi-hevc-dec"
"""The drivers of a Raspberry Pi's video nodes that are not cameras at all."""
_SLOW_SECONDS = 0.5
"""A read that fails after longer has only given up waiting, as DirectShow and AVFoundation do after 1 s."""


class Camera(Source):
    """A camera under V4L2, DirectShow or AVFoundation. `listed` is what the system says of it."""

    kind = SourceKind.CAMERA

    def __init__(self, index: int, listed: CameraInfo | None = None) -> None:
        self.index, self.listed = index, listed
        self.node = (
            describe(Path(listed.path), _FOURCCS)
            if listed and listed.path and _BACKEND == cv2.CAP_V4L2
            else Node()
        )
        self.id = self.model
        self.name = listed.name if listed else f"Camera {index}"
        self.usb_ids = (listed.vid, listed.pid) if listed else None
        self.place = self.node.serial or self.node.port or (listed and listed.path) or ""
        """Identifies the physical device, which may have several cameras."""
        self._undo = contextlib.ExitStack()

    @property
    def model(self) -> str:
        if listed := self.listed:
            return f"camera:{listed.vid or 0:04x}:{listed.pid or 0:04x}:{listed.name}"
        return f"camera:{self.index}"

    @property
    def is_pi_connector(self) -> bool:
        """Whether this is the node of a Raspberry Pi's camera connector, which only `PiCamera` can read."""
        return self.node.driver.startswith(_PI_RECEIVERS)

    @property
    def problem(self) -> str | None:
        """Why the camera cannot be opened, if that is known without trying."""
        path = self.listed.path if self.listed and _BACKEND == cv2.CAP_V4L2 else None
        if path and Path(path).exists() and not os.access(path, os.R_OK | os.W_OK):
            return f"No permission to open {path}. Add your user to the group `video`, and log in again."
        return None

    def open(self, mode: Mode | None = None) -> Capabilities:
        self._find_again()
        self._capture = cv2.VideoCapture(self._opencv_index(), _BACKEND)
        self._undo.callback(self._capture.release)
        if not self._capture.isOpened():
            cause = "busy in another program" if self.listed else "unplugged, or busy in another program"
            if _BACKEND == cv2.CAP_AVFOUNDATION:
                cause = f"not yet allowed under System Settings > Privacy & Security > Camera, or {cause}"
            raise SourceError(self.problem or f"{self.name} cannot be opened. It is {cause}.")
        modes = self.node.modes
        self._mode = self._set_mode(
            best_mode(modes, mode) if modes else mode or Mode(640, 480, Encoding.GREY)
        )
        self._has_streamed = False
        return Capabilities(
            self._mode, tuple(dict.fromkeys([*(modes or _MODES), self._mode])), self._take_over_controls()
        )

    def read(self) -> Image | None:
        started, mode = time.monotonic(), self._mode
        is_read, frame = self._capture.read()
        if not is_read:
            if time.monotonic() - started > _SLOW_SECONDS:
                return None
            if not self._has_streamed:
                raise SourceError(f"{self.name} gives no frames. It may be busy in another program.")
            raise SourceError(f"{self.name} has stopped, or is unplugged. Check its cable.")
        self._has_streamed = True
        if self._is_raw and mode.encoding is Encoding.MJPEG:
            return decode_jpeg_frame(frame.tobytes())
        if self._is_raw and frame.dtype == np.uint8:  # Some backends give bytes.
            if frame.size != 2 * mode.width * mode.height:
                raise BrokenFrameError(f"a {mode.encoding} frame has the wrong length.")
            return frame.reshape(mode.height, -1).view("<u2")
        grey = to_grey(frame)
        if mode.encoding is Encoding.MJPEG and has_lost_data(grey):
            raise BrokenFrameError("a JPEG frame is damaged.")
        return grey

    def set_level(self, control: Control, value: float) -> Level:
        raw = round(value)
        if control is Control.EXPOSURE and _BACKEND == cv2.CAP_DSHOW:
            # It takes whole doublings, so a clear wish must not be rounded to none.
            now = self._capture.get(cv2.CAP_PROP_EXPOSURE)
            steps = math.log2(max(value, 1) / _UNITS_PER_SECOND) - now
            if 0.2 < abs(steps) < 1:
                steps = math.copysign(1, steps)
            raw = round(now + round(steps))
        self._capture.set(_PROPERTIES[control], raw)
        return self._level(control)

    def close(self) -> None:
        self._undo.close()

    def _find_again(self) -> None:
        """Looks the camera up again. After an unplug, its number may belong to another camera."""
        if self.listed:
            alike = [each for each in list_cameras() if each.model == self.model]
            same = [each for each in alike if each.id == self.id]
            same = same or [
                each for each in alike if each.place == self.place and "#" not in each.id + self.id
            ]
            if not same:
                raise SourceError(f"{self.name} is unplugged. Plug it in again.")
            found = same[0]
            self.index, self.listed = found.index, found.listed
            self.node, self.place = found.node, found.place

    def _opencv_index(self) -> int:
        """OpenCV's number for the camera. On macOS it differs from the number in the list of names."""
        if _BACKEND != cv2.CAP_AVFOUNDATION or not self.listed:
            return self.index
        av_foundation = importlib.import_module("AVFoundation")
        unique_ids = sorted(
            str(device.uniqueID())
            for kind in (av_foundation.AVMediaTypeVideo, av_foundation.AVMediaTypeMuxed)
            for device in av_foundation.AVCaptureDevice.devicesWithMediaType_(kind)
        )
        if self.listed.path not in unique_ids:
            raise SourceError(
                f"{self.name} cannot be opened through OpenCV. Pipe it in through FFmpeg instead."
            )
        return unique_ids.index(self.listed.path)

    def _set_mode(self, mode: Mode) -> Mode:
        capture, fourccs = self._capture, _DIRECTSHOW_FOURCCS if _BACKEND == cv2.CAP_DSHOW else _FOURCCS
        encodings = {cv2.VideoWriter.fourcc(*name): encoding for name, encoding in fourccs.items()}
        fourcc = next((code for code, encoding in encodings.items() if encoding is mode.encoding), 0)
        # V4L2 fits the size to the encoding, and DirectShow forgets the encoding with a new size.
        size = (cv2.CAP_PROP_FRAME_WIDTH, mode.width), (cv2.CAP_PROP_FRAME_HEIGHT, mode.height)
        for key, value in ((cv2.CAP_PROP_FOURCC, fourcc), *size, (cv2.CAP_PROP_FOURCC, fourcc)):
            capture.set(key, value)
        encoding = encodings.get(int(capture.get(cv2.CAP_PROP_FOURCC)), Encoding.GREY)
        self._is_raw = encoding in _DEEP or (encoding is Encoding.MJPEG and _BACKEND == cv2.CAP_V4L2)
        capture.set(cv2.CAP_PROP_CONVERT_RGB, int(not self._is_raw))
        width, height = (int(capture.get(key)) for key, _ in size)
        return Mode(width, height, encoding)

    def _take_over_controls(self) -> dict[Control, Level]:
        """Turns off the camera's automatic exposure, and returns the controls that it has.

        A control counts as present if the camera accepts the value that it reports.
        """
        capture, key = self._capture, cv2.CAP_PROP_AUTO_EXPOSURE
        if _BACKEND not in _EXPOSURE_MODES:
            return {}
        manual, before = _EXPOSURE_MODES[_BACKEND]
        self._undo.callback(capture.set, key, before or capture.get(key))
        capture.set(key, manual)
        present = [control for control, key in _PROPERTIES.items() if capture.set(key, capture.get(key))]
        return {control: self._level(control) for control in present}

    def _level(self, control: Control) -> Level:
        value = self._capture.get(_PROPERTIES[control])
        if control is Control.EXPOSURE and _BACKEND == cv2.CAP_DSHOW:  # It counts in log2 of seconds.
            value = 2**value * _UNITS_PER_SECOND
        minimum, maximum = self.node.ranges.get(control, _RANGES[control])
        if control is Control.EXPOSURE:  # A longer one leaves too few frames for a pulse.
            maximum = min(maximum, _RANGES[control][1])
        return Level(value, min(minimum, value), max(maximum, value))


def list_cameras() -> list[Camera]:
    """Lists the system's cameras.

    Those of one model and name get a suffix that tells them apart: their device, and their order within it.
    """
    cameras = [
        Camera(each.index, each) for each in sorted(enumerate_cameras(_BACKEND), key=lambda each: each.index)
    ]
    cameras = [each for each in cameras if not each.node.driver.startswith(_PI_PROCESSORS)]
    for camera in cameras:
        alike = [each for each in cameras if each.model == camera.model]
        siblings = [each for each in alike if each.place == camera.place]
        marks = []
        if len(siblings) < len(alike):
            marks.append(_short(camera.place))
        if len(siblings) > 1:
            marks.append(f"#{siblings.index(camera) + 1}")
        if marks:
            camera.id += f"@{''.join(marks)}"
            camera.name += f" ({' '.join(marks)})"
    return cameras


def _short(place: str) -> str:
    """Shortens a device's path to a checksum.

    Windows and macOS give long ones, which mean nothing to a reader.
    """
    return place if len(place) <= 24 and "#" not in place else f"{zlib.crc32(place.encode()):08x}"
