"""A camera on Windows or macOS, read through OpenCV."""

import importlib
import math
import sys
import time
from dataclasses import dataclass

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from fvgui.capture.hold import LONGEST_EXPOSURE, OFF, Knob, Knobs, Limits
from fvgui.capture.identity import Plugged, PluggedSource, told_apart, with_former_ids
from fvgui.capture.images import has_lost_data, to_grey
from fvgui.capture.source import (
    COMMON_SIZES,
    Automatic,
    BrokenFrameError,
    Capabilities,
    Control,
    Encoding,
    Mode,
    SourceError,
)
from fvgui.domain.image import Image

_BACKEND = cv2.CAP_AVFOUNDATION if sys.platform == "darwin" else cv2.CAP_DSHOW
_FOURCCS = {"Y800": Encoding.GREY, "Y16 ": Encoding.GREY_16, "YUY2": Encoding.YUY2, "MJPG": Encoding.MJPEG}
_MODES = tuple(Mode(*size, encoding) for encoding in _FOURCCS.values() for size in COMMON_SIZES)
"""OpenCV cannot list a camera's own. Its answer to a choice among these is what is shown."""
_SLOW_SECONDS = 0.5
"""A read that fails after longer has only given up waiting, as DirectShow and AVFoundation do after 1 s."""
_PROPERTIES: dict[Knob, int] = {
    Automatic.EXPOSURE: cv2.CAP_PROP_AUTO_EXPOSURE,
    Automatic.WHITE_BALANCE: cv2.CAP_PROP_AUTO_WB,
    Automatic.FOCUS: cv2.CAP_PROP_AUTOFOCUS,
    Automatic.BACKLIGHT: cv2.CAP_PROP_BACKLIGHT,
    Control.EXPOSURE: cv2.CAP_PROP_EXPOSURE,
    Control.GAIN: cv2.CAP_PROP_GAIN,
    Control.FOCUS: cv2.CAP_PROP_FOCUS,
}
_ABSENT = -1
_AUTOMATIC_FLAG = 1
_UNITS_PER_SECOND = 10_000


@dataclass(frozen=True, kw_only=True)
class ListedCamera(Plugged):
    """Its `port` is the system's path for it. Windows makes that from the serial number, or else the port."""

    usb_ids: tuple[int | None, int | None]


class Camera(PluggedSource[ListedCamera]):
    """A camera under DirectShow or AVFoundation."""

    _has_streamed = False

    @staticmethod
    def list_plugged() -> list[ListedCamera]:
        cameras = [
            ListedCamera(
                model=f"camera:{each.vid or 0:04x}:{each.pid or 0:04x}:{each.name}",
                name=each.name,
                port=each.path or "virtual",
                number=each.index,
                usb_ids=(each.vid, each.pid),
            )
            for each in sorted(enumerate_cameras(_BACKEND), key=lambda each: each.index)
        ]
        return told_apart(with_former_ids(cameras))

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
        if mode.encoding is Encoding.GREY_16 and frame.dtype == np.uint8:  # Some backends give bytes.
            if frame.size != 2 * mode.width * mode.height:
                raise BrokenFrameError(f"a {mode.encoding} frame has the wrong length.")
            return frame.reshape(mode.height, -1).view("<u2")
        grey = to_grey(frame)
        if mode.encoding is Encoding.MJPEG and has_lost_data(grey):
            raise BrokenFrameError("a JPEG frame is damaged.")
        return grey

    def _start(self, plugged: ListedCamera, mode: Mode | None) -> Capabilities:
        self._capture = cv2.VideoCapture(self._opencv_index(plugged), _BACKEND)
        self._undo.callback(self._capture.release)
        if not self._capture.isOpened():
            cause = "busy in another program"
            if _BACKEND == cv2.CAP_AVFOUNDATION:
                cause = f"not yet allowed under System Settings > Privacy & Security > Camera, or {cause}"
            raise SourceError(f"{self.name} cannot be opened. It is {cause}.")
        self._mode = self._set_mode(mode or Mode(640, 480, Encoding.GREY))
        # OpenCV opens a camera by its number, and again for each new size.
        if self._find().number != plugged.number:
            raise SourceError(f"The cameras' numbers changed while {self.name} was being opened.")
        self._has_streamed = False
        knobs = _DirectShowKnobs(self._capture) if _BACKEND == cv2.CAP_DSHOW else _AvFoundationKnobs()
        hold = self._hold_still(knobs, self.id)
        return hold.capabilities(self._mode, tuple(dict.fromkeys([*_MODES, self._mode])))

    def _opencv_index(self, plugged: ListedCamera) -> int:
        """OpenCV's number for the camera. On macOS it differs from the number in the list of names."""
        if _BACKEND != cv2.CAP_AVFOUNDATION:
            return plugged.number or 0
        av_foundation = importlib.import_module("AVFoundation")
        unique_ids = sorted(
            str(device.uniqueID())
            for kind in (av_foundation.AVMediaTypeVideo, av_foundation.AVMediaTypeMuxed)
            for device in av_foundation.AVCaptureDevice.devicesWithMediaType_(kind)
        )
        if plugged.port not in unique_ids:
            raise SourceError(
                f"{self.name} cannot be opened through OpenCV. Pipe it in through FFmpeg instead."
            )
        return unique_ids.index(plugged.port)

    def _set_mode(self, mode: Mode) -> Mode:
        capture = self._capture
        encodings = {cv2.VideoWriter.fourcc(*name): encoding for name, encoding in _FOURCCS.items()}
        fourcc = next((code for code, encoding in encodings.items() if encoding is mode.encoding), 0)
        size = (cv2.CAP_PROP_FRAME_WIDTH, mode.width), (cv2.CAP_PROP_FRAME_HEIGHT, mode.height)
        # A size may exist in one encoding only, and DirectShow forgets the encoding with a new size.
        for key, value in ((cv2.CAP_PROP_FOURCC, fourcc), *size, (cv2.CAP_PROP_FOURCC, fourcc)):
            capture.set(key, value)
        encoding = encodings.get(int(capture.get(cv2.CAP_PROP_FOURCC)), Encoding.GREY)
        capture.set(cv2.CAP_PROP_CONVERT_RGB, int(encoding is not Encoding.GREY_16))
        width, height = (int(capture.get(key)) for key, _ in size)
        return Mode(width, height, encoding)


class _DirectShowKnobs(Knobs):
    """As much as OpenCV passes on. It tells no ranges, and not whether the exposure is automatic."""

    out_of_reach = (Automatic.FRAME_RATE,)

    def __init__(self, capture: cv2.VideoCapture) -> None:
        self._capture = capture
        self._exposure_mode: float = 1
        """Taken to be automatic, until the camera has agreed to another."""

    def get(self, knob: Knob) -> float | None:
        if knob is Automatic.EXPOSURE:
            return self._exposure_mode
        value = self._capture.get(_PROPERTIES[knob]) if knob in _PROPERTIES else _ABSENT
        if knob is Control.EXPOSURE:  # It counts in log2 of seconds, so −1 is a value too.
            return 2**value * _UNITS_PER_SECOND
        if value == _ABSENT:
            return None
        return int(value) & _AUTOMATIC_FLAG if knob is Automatic.FOCUS else value

    def set(self, knob: Knob, value: float) -> None:
        if knob is Automatic.EXPOSURE:
            if self._capture.set(_PROPERTIES[knob], int(value != OFF)):
                self._exposure_mode = int(value != OFF)
        elif knob is Control.EXPOSURE:
            self._capture.set(_PROPERTIES[knob], self._in_doublings(value))
        else:
            self._capture.set(_PROPERTIES[knob], round(value))

    def limits(self, control: Control) -> Limits | None:
        """A control counts as present if the camera accepts the value that it reports."""
        key = _PROPERTIES[control]
        if not self._capture.set(key, self._capture.get(key)):
            return None
        return Limits(1, LONGEST_EXPOSURE) if control is Control.EXPOSURE else Limits(0, 255)

    def _in_doublings(self, exposure: float) -> int:
        """A clear wish must not be rounded to no change."""
        now = self._capture.get(cv2.CAP_PROP_EXPOSURE)
        steps = math.log2(max(exposure, 1) / _UNITS_PER_SECOND) - now
        if 0.2 < abs(steps) < 1:
            steps = math.copysign(1, steps)
        return round(now + round(steps))


class _AvFoundationKnobs(Knobs):
    """OpenCV passes on none."""

    out_of_reach = Automatic.EXPOSURE, Automatic.WHITE_BALANCE, Automatic.FOCUS, Automatic.FRAME_RATE

    def get(self, knob: Knob) -> None:
        return None

    def set(self, knob: Knob, value: float) -> None:
        return None

    def limits(self, control: Control) -> None:
        return None
