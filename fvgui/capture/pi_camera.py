"""A Raspberry Pi's camera module, read through Picamera2.

Its /dev/video nodes give raw sensor data that only libcamera can set up, so OpenCV cannot read them.
"""

import contextlib
import importlib.util
import os
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from fvgui.capture.source import (
    Capabilities,
    Control,
    Encoding,
    Level,
    Mode,
    Source,
    SourceError,
    best_mode,
)
from fvgui.domain.image import Image

NEEDS_PICAMERA2 = (
    "A Raspberry Pi camera needs Picamera2. Run `sudo apt install python3-picamera2`, and install fvgui in "
    "an environment made with `python3 -m venv --system-site-packages`. Or pipe the camera in: "
    "`rpicam-vid -t 0 -n --flush --codec mjpeg -q 95 -o - | fvgui --source -`."
)
_SIZES = (320, 240), (640, 480), (800, 600), (1280, 720), (1280, 960)
_CONTROLS = {
    Control.EXPOSURE: ("ExposureTime", 100),
    Control.GAIN: ("AnalogueGain", 1),
    Control.FOCUS: ("LensPosition", 1),
}
"""libcamera's name for each, and how many of its units make one of ours."""
_FIRST_LEVELS = {Control.EXPOSURE: 100, Control.GAIN: 1, Control.FOCUS: 10}
"""10 ms, no gain, and a focus at 10 cm."""
_FRAME_MICROSECONDS = 33_333, 100_000
"""From 30 frames a second down to the 10 that a pulse needs, as the exposure demands."""
_STEADY_PICTURE = {"AeEnable": False, "AwbEnable": False, "NoiseReductionMode": 0}
"""The camera's own corrections would imitate a pulse, or smooth it away."""
_READ_SECONDS = 1.0


class PiCamera(Source):
    """One camera module on a Raspberry Pi's connector."""

    def __init__(self, number: int, chip: str = "", port: str = "") -> None:
        """`number` is its place in Picamera2's list. `chip` is such as imx708_noir."""
        self.number, self._chip = number, chip
        self.id = f"pi:{chip}:{port}" if chip else f"pi:{number}"
        self.name = f"Raspberry Pi camera ({chip})" if chip else "Raspberry Pi camera"
        self._undo = contextlib.ExitStack()

    @property
    def model(self) -> str:
        return f"pi:{self._chip}"

    def open(self, mode: Mode | None = None) -> Capabilities:
        if (picamera2 := _picamera2()) is None:
            raise SourceError(NEEDS_PICAMERA2)
        if self.number not in (each.number for each in list_pi_cameras()):
            raise SourceError(f"{self.name} was not found. Switch the Pi off, and check the camera's cable.")
        try:
            camera = self._camera = picamera2.Picamera2(self.number)
        except RuntimeError:
            raise SourceError(f"{self.name} cannot be opened. It may be busy in another program.") from None
        self._undo.callback(camera.close)
        self._undo.callback(camera.cancel_all_and_flush)  # Closing would wait behind a capture that hangs.
        self._capture: Any = None
        modes = tuple(Mode(width, height, Encoding.GREY) for width, height in _SIZES)
        wanted = best_mode(modes, mode)
        controls = {**_STEADY_PICTURE, "FrameDurationLimits": _FRAME_MICROSECONDS}
        camera.configure(
            # Unlike the configuration for video, this one keeps the full range from black to white.
            camera.create_preview_configuration(
                main={"size": (wanted.width, wanted.height), "format": "YUV420"},
                controls={name: value for name, value in controls.items() if name in camera.camera_controls},
            )
        )
        self._size = camera.camera_configuration()["main"]["size"]
        self._levels = self._limits()
        for control in self._levels:
            self.set_level(control, _FIRST_LEVELS[control])
        camera.start()
        return Capabilities(Mode(self._size[0], self._size[1], Encoding.GREY), modes, dict(self._levels))

    def read(self) -> Image | None:
        # A capture that is not awaited to its end stays queued, and would swallow the next frame.
        self._capture = self._capture or self._camera.capture_request(wait=False)
        try:
            request = self._camera.wait(self._capture, timeout=_READ_SECONDS)
        except TimeoutError:
            return None
        self._capture = None
        try:
            planes, facts = request.make_array("main"), request.get_metadata()
        finally:
            request.release()
        self.seconds = facts["SensorTimestamp"] / 1e9
        self.exposure = facts["ExposureTime"] * facts["AnalogueGain"] * facts.get("DigitalGain", 1.0)
        width, height = self._size
        return np.ascontiguousarray(planes[:height, :width])  # The brightness plane, less its padding.

    def set_level(self, control: Control, value: float) -> Level:
        level, (name, scale) = self._levels[control], _CONTROLS[control]
        value = min(max(value, level.minimum), level.maximum)
        self._camera.set_controls(
            {name: round(value * scale) if control is Control.EXPOSURE else float(value)}
        )
        self._levels[control] = replace(level, value=value)
        return self._levels[control]

    def close(self) -> None:
        self._undo.close()

    def _limits(self) -> dict[Control, Level]:
        """The range of each control in the present configuration. Only a module with a motor has a focus."""
        levels = {}
        for control, (name, scale) in _CONTROLS.items():
            if limits := self._camera.camera_controls.get(name):
                minimum, maximum = limits[:2]
                if control is Control.EXPOSURE:  # Some sensors report no upper limit, as 0.
                    maximum = min(maximum or _FRAME_MICROSECONDS[1], _FRAME_MICROSECONDS[1])
                levels[control] = Level(minimum / scale, minimum / scale, maximum / scale)
        return levels


def list_pi_cameras() -> list[PiCamera]:
    """Lists the camera modules, or none without Picamera2. USB cameras are left to OpenCV."""
    picamera2 = _picamera2()
    listed = picamera2.Picamera2.global_camera_info() if picamera2 else []
    cameras = [
        PiCamera(number, each["Model"], each["Id"])
        for number, each in enumerate(listed)
        if "/usb" not in each["Id"]
    ]
    if len(cameras) > 1:
        for camera in cameras:
            camera.name += f" {camera.number}"
    return cameras


def _picamera2() -> Any:
    """Imports Picamera2, or returns None. Beside another NumPy than its own, it may fail in any way."""
    if "picamera2" not in sys.modules and importlib.util.find_spec("picamera2"):
        os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "ERROR")  # It would report each start at length.
        with contextlib.suppress(Exception):
            importlib.import_module("picamera2")
    return sys.modules.get("picamera2")
