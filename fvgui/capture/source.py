"""The one interface behind which every source of frames stands."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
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
    GREY = "8-bit"
    GREY_10 = "10-bit"
    GREY_12 = "12-bit"
    GREY_16 = "16-bit"
    YUY2 = "YUY2"
    MJPEG = "MJPEG"


class Control(StrEnum):
    EXPOSURE = "exposure"
    GAIN = "gain"
    FOCUS = "focus"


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


def best_mode(modes: Iterable[Mode], wanted: Mode | None) -> Mode:
    """Chooses the `wanted` mode if it is offered.

    Otherwise it prefers an uncompressed one, then the size nearest to the wanted one or to 640×480, and then
    the greatest depth.
    """
    by_depth = (
        Encoding.GREY_16,
        Encoding.GREY_12,
        Encoding.GREY_10,
        Encoding.GREY,
        Encoding.YUY2,
        Encoding.MJPEG,
    )
    pixels = wanted.width * wanted.height if wanted else 640 * 480

    def rank(mode: Mode) -> tuple[bool, bool, int, int]:
        distance = abs(mode.width * mode.height - pixels)
        return mode != wanted, mode.encoding is Encoding.MJPEG, distance, by_depth.index(mode.encoding)

    return min(modes, key=rank)


@dataclass(frozen=True)
class Capabilities:
    """What an open source offers, and how it is set now."""

    mode: Mode | None = None
    modes: tuple[Mode, ...] = ()
    levels: dict[Control, Level] = field(default_factory=dict)


class Source(ABC):
    """Anything that gives frames: a camera, a USB sensor, a stream, a recording or the demo.

    Creating one touches no device. All its methods are called from one thread.
    """

    kind = SourceKind.CAMERA
    id: str
    """Identifies the device, and is the same each time that it is plugged in. Settings are kept under it."""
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
    def is_device(self) -> bool:
        """Whether it is a physical sensor."""
        return self.kind in (SourceKind.CAMERA, SourceKind.USB)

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
