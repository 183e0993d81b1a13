"""The one interface behind which every source of frames stands."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image


class SourceError(FvguiError):
    """The source gives no frames now. It may again after `close` and `open`."""

    code = "source"


class BrokenFrameError(SourceError):
    """One frame arrived short or damaged. The next may be whole."""


class SourceKind(StrEnum):
    IMAGES = "images"
    VIDEO = "video"
    CAMERA = "camera"
    USB = "usb"
    STREAM = "stream"
    DEMO = "demo"


class Encoding(StrEnum):
    """How a camera sends its pixels, the best first."""

    GREY_16 = "16-bit"
    GREY_12 = "12-bit"
    GREY_10 = "10-bit"
    GREY = "8-bit"
    YUY2 = "YUY2"
    YUV = "YUV"
    RGB = "RGB"
    BAYER_16 = "16-bit Bayer"
    BAYER_12 = "12-bit Bayer"
    BAYER_10 = "10-bit Bayer"
    BAYER = "8-bit Bayer"
    MJPEG = "MJPEG"


class Control(StrEnum):
    EXPOSURE = "exposure"
    GAIN = "gain"
    FOCUS = "focus"


class Automatic(StrEnum):
    """What a camera may change by itself. Each can imitate a pulse, or hide one."""

    EXPOSURE = "automatic exposure"
    GAIN = "automatic gain"
    WHITE_BALANCE = "automatic white balance"
    FOCUS = "autofocus"
    BACKLIGHT = "backlight compensation"
    FRAME_RATE = "a frame rate that follows the light"
    HUE = "automatic hue"
    TONE = "automatic brightness or contrast"


class Grip(StrEnum):
    """What came of the attempt to switch one of those off."""

    HELD = "held"
    REFUSED = "refused"
    OUT_OF_REACH = "out of reach"
    """The system offers no switch, and does not say whether the camera has one."""


@dataclass(frozen=True)
class Level:
    """A control's value and range, as the device reports them.

    Exposure is in units of 100 µs. Other controls are in the device's own units.
    """

    value: float
    minimum: float
    maximum: float


@dataclass(frozen=True)
class Mode:
    """A frame size with its encoding."""

    width: int
    height: int
    encoding: Encoding

    def __str__(self) -> str:
        return f"{self.width} × {self.height}, {self.encoding}"

    @staticmethod
    def of(frame: Image) -> "Mode":
        """The mode that a frame shows, for a source that does not report its own."""
        height, width = frame.shape
        return Mode(width, height, Encoding.GREY if frame.itemsize == 1 else Encoding.GREY_16)


COMMON_SIZES = (320, 240), (640, 480), (800, 600), (1280, 720), (1280, 960), (1920, 1080)
"""What is offered for a camera that lists no sizes of its own."""
LEAST_FRAME_RATE = 9.5
"""A pulse needs ten frames a second."""
_AMPLE_FRAME_RATE = 29.0


def best_mode(modes: Iterable[Mode], wanted: Mode | None, too_slow: Collection[Mode] = ()) -> Mode:
    """Chooses the `wanted` mode if it is offered.

    Otherwise it prefers one that is fast enough, then an uncompressed one, then the size nearest to the
    wanted one or to 640×480, and then the best encoding.
    """
    pixels = wanted.width * wanted.height if wanted else 640 * 480

    def rank(mode: Mode) -> tuple[bool, bool, bool, int, int]:
        distance = abs(mode.width * mode.height - pixels)
        is_compressed = mode.encoding is Encoding.MJPEG
        return mode != wanted, mode in too_slow, is_compressed, distance, list(Encoding).index(mode.encoding)

    return min(modes, key=rank)


def best_frame_rate(rates: Collection[float]) -> float:
    """The slowest of 30 a second or more, since a faster one only shortens the exposure. Else the fastest."""
    return min((rate for rate in rates if rate >= _AMPLE_FRAME_RATE), default=max(rates))


@dataclass(frozen=True)
class Capabilities:
    """What an open source offers, and how it is set now."""

    mode: Mode | None = None
    modes: tuple[Mode, ...] = ()
    levels: dict[Control, Level] = field(default_factory=dict)
    automatics: dict[Automatic, Grip] = field(default_factory=dict)
    is_gain_a_factor: bool = False
    """Whether a gain of 2 doubles the light. Most cameras do not name their gain's unit."""


class Source(ABC):
    """Anything that gives frames: a camera, a USB sensor, a stream, a recording or the demo.

    Creating one touches no device. All its methods are called from one thread.
    """

    kind = SourceKind.CAMERA
    id: str
    """Identifies the device, and is the same each time that it is plugged in."""
    name: str
    seconds: float | None = None
    """When the frame last read was taken, on any steady clock. With None, it is timed as it arrives."""
    exposure: float | None = None
    """The exposure times the gain of the frame last read, if the device reports them with each frame."""
    has_interframe_compression = False
    """True for H.264 and the like, which drop changes as faint as a pulse. Known once a frame was read."""

    @property
    def model(self) -> str:
        """Identifies devices whose pictures are alike. Enrolments remember it."""
        return self.id

    @property
    def is_identified(self) -> bool:
        """False for such as `camera:0` until a camera is there. Until then its `id` is only that address."""
        return True

    @property
    def settings_ids(self) -> tuple[str, ...]:
        """The ids under which its settings may be kept, the best first."""
        return (self.id,)

    @property
    def is_device(self) -> bool:
        """Whether it is a physical sensor."""
        return self.kind in (SourceKind.CAMERA, SourceKind.USB)

    def locate(self) -> None:  # noqa: B027
        """Finds the device without opening it, so that `id` and `name` are its own. Raises SourceError."""

    @abstractmethod
    def open(self, mode: Mode | None = None) -> Capabilities:
        """Starts streaming, in `mode` if the device has it. Raises SourceError."""

    @abstractmethod
    def read(self) -> Image | None:
        """Waits about a second at most for the next frame, and returns None if none came.

        A frame is rows × columns of uint8 or uint16. A fault raises `SourceError`.
        """

    @abstractmethod
    def close(self) -> None:
        """Lets go of the device. It is safe at any time, also twice and after a failed `open`."""

    def set_level(self, control: Control, value: float) -> Level:
        """Sets one of the controls in its capabilities, and returns what the device then reports."""
        raise SourceError(f"{self.name} has no {control} control.")


class Recording(Source):
    """A source that has its own time, and an end. `read` never waits, and gives None at the end."""

    path: Path
    frame_rate: float | None = None
    """Given by the user, in place of the recording's own times."""
    seconds: float = 0.0
    """The time of the frame last read, counted from the start."""


def file_name_for(device_id: str) -> str:
    return f"{hashlib.sha256(device_id.encode(errors='backslashreplace')).hexdigest()[:16]}.json"
