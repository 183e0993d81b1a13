"""A Raspberry Pi's camera module, read through Picamera2.

Its /dev/video nodes give raw sensor data that only libcamera can set up, so OpenCV cannot read them.
"""

import contextlib
import importlib.util
import os
import sys
from typing import Any

import numpy as np

from fvgui.capture.hold import Hold, Knob, Knobs, Limits
from fvgui.capture.source import (
    COMMON_SIZES,
    Automatic,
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

PIPE_COMMAND = (
    "rpicam-vid -t 0 -n --flush --codec mjpeg -q 95 --framerate 30 --shutter 10000 --gain 1 --awbgains 1,1 "
    "--autofocus-mode manual --lens-position 10 --denoise off -o -"
)
"""It holds what `PiCamera` holds."""
NEEDS_PICAMERA2 = (
    "A Raspberry Pi camera needs Picamera2. Run `sudo apt install python3-picamera2`, and install fvgui in "
    "an environment made with `python3 -m venv --system-site-packages`. Or pipe the camera in: "
    f"`{PIPE_COMMAND} | fvgui --source -`."
)
_MODES = tuple(Mode(width, height, Encoding.GREY) for width, height in COMMON_SIZES if width <= 1280)
_SWITCHES: dict[Knob, tuple[str, type]] = {
    Automatic.EXPOSURE: ("AeEnable", bool),
    Automatic.GAIN: ("AeEnable", bool),
    Automatic.WHITE_BALANCE: ("AwbEnable", bool),
    Automatic.FOCUS: ("AfMode", int),
}
"""libcamera's name and type for each."""
_CONTROLS: dict[Knob, tuple[str, type, int]] = {
    Control.EXPOSURE: ("ExposureTime", int, 100),
    Control.GAIN: ("AnalogueGain", float, 1),
    Control.FOCUS: ("LensPosition", float, 1),
}
"""The same, and how many of its units make one of ours."""
_FIRST_LEVELS = {Control.EXPOSURE: 100, Control.GAIN: 1, Control.FOCUS: 10}
"""10 ms, no gain, and a focus at 10 cm."""
_FRAME_MICROSECONDS = 33_333, 100_000
"""30 frames a second. Only an exposure that was set to be longer slows them, down to the 10 of a pulse."""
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
        camera = self._camera = self._acquire(picamera2.Picamera2)
        self._undo.callback(camera.close)
        self._undo.callback(camera.cancel_all_and_flush)  # Closing would wait behind a capture that hangs.
        self._capture: Any = None
        wanted = best_mode(_MODES, mode)
        # Noise reduction would smooth a pulse away.
        controls = {"NoiseReductionMode": 0, "FrameDurationLimits": _FRAME_MICROSECONDS}
        camera.configure(
            # Unlike the configuration for video, this one keeps the full range from black to white.
            camera.create_preview_configuration(
                main={"size": (wanted.width, wanted.height), "format": "YUV420"},
                sensor=_whole_view(camera.sensor_modes),
                controls={name: value for name, value in controls.items() if name in camera.camera_controls},
            )
        )
        self._size = camera.camera_configuration()["main"]["size"]
        self._hold = Hold(
            _PiKnobs(camera)
        )  # Nothing is given back, since libcamera starts each program anew.
        for control, value in _FIRST_LEVELS.items():
            self._hold.set_level(control, value)
        camera.start()
        return self._hold.capabilities(Mode(self._size[0], self._size[1], Encoding.GREY), _MODES)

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
        return self._hold.set_level(control, value) or super().set_level(control, value)

    def close(self) -> None:
        self._undo.close()

    def _acquire(self, camera_class: Any) -> Any:
        """Makes a Picamera2 in two steps. One that fails leaves a pipe open, which is closed here."""
        camera = camera_class.__new__(camera_class)
        try:
            camera.__init__(self.number)
        except RuntimeError:
            if hasattr(camera, "notifymeread") and not camera.is_open:
                camera.notifymeread.close()
                os.close(camera.notifyme_w)
            raise SourceError(f"{self.name} cannot be opened. It may be busy in another program.") from None
        return camera


class _PiKnobs(Knobs):
    """libcamera reports no control's value, so this remembers what was set. Before that, a switch is on."""

    is_gain_a_factor = True

    def __init__(self, camera: Any) -> None:
        self._camera = camera
        self._values: dict[Knob, float] = {
            knob: 1 for knob, (name, _) in _SWITCHES.items() if name in camera.camera_controls
        }

    def get(self, knob: Knob) -> float | None:
        return self._values.get(knob)

    def set(self, knob: Knob, value: float) -> None:
        name, kind, scale = _CONTROLS.get(knob) or (*_SWITCHES[knob], 1)
        self._camera.set_controls({name: kind(value * scale)})
        self._values[knob] = value

    def limits(self, control: Control) -> Limits | None:
        """Only a module with a motor has a focus."""
        name, _, scale = _CONTROLS[control]
        if name not in self._camera.camera_controls:
            return None
        minimum, maximum = self._camera.camera_controls[name][:2]
        if control is Control.EXPOSURE:  # Some sensors report no upper limit, as 0.
            maximum = maximum or _FRAME_MICROSECONDS[1]
        return Limits(minimum / scale, maximum / scale)


def _whole_view(sensor_modes: list[dict[str, Any]]) -> dict[str, Any]:
    """The smallest of the sensor's modes that show the most of it, and if possible at 30 frames a second.

    Left to itself, libcamera takes the one nearest to the picture's size, which may be a cut from the middle.
    """

    def area(mode: dict[str, Any]) -> int:
        return mode["crop_limits"][2] * mode["crop_limits"][3]

    raw = [each for each in sensor_modes if "crop_limits" in each]
    if not raw:
        return {}
    widest = [each for each in raw if area(each) >= 0.98 * max(map(area, raw))]
    best = min(widest, key=lambda each: (-min(each["fps"], 30), each["size"], -each["bit_depth"]))
    return {"output_size": best["size"], "bit_depth": best["bit_depth"]}


def list_pi_cameras() -> list[PiCamera]:
    """Lists the camera modules, or none without Picamera2. It raises SourceError if that is broken."""
    picamera2 = _picamera2()
    listed = picamera2.Picamera2.global_camera_info() if picamera2 else []
    cameras = [
        PiCamera(number, each["Model"], each["Id"])
        for number, each in enumerate(listed)
        if "/usb" not in each["Id"]  # Those are left to the kernel's driver.
    ]
    if len(cameras) > 1:
        for camera in cameras:
            camera.name += f" {camera.number}"
    return cameras


def _picamera2() -> Any:
    """Imports Picamera2, or returns None if it is not installed."""
    if "picamera2" not in sys.modules and importlib.util.find_spec("picamera2"):
        os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "ERROR")  # It would report each start at length.
        try:
            importlib.import_module("picamera2")
        except Exception as error:  # Beside another NumPy than its own, it may fail in any way.
            raise SourceError(f"Picamera2 is installed, but fails to load: {error!r}") from None
    return sys.modules.get("picamera2")
