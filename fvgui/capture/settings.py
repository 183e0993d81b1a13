"""What is remembered about each device."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import platformdirs

from fvgui.capture.source import Control, Mode, Source
from fvgui.domain.image import Image
from fvgui.files import file_errors, to_json, write_atomically


@dataclass(frozen=True)
class Crop:
    """A rectangle, in shares of the frame's width and height, so that it outlives a change of mode."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    def __post_init__(self) -> None:
        if not (0 <= self.left < self.right <= 1 and 0 <= self.top < self.bottom <= 1):
            raise ValueError("a crop must be a rectangle inside the frame")

    @staticmethod
    def from_margins(left: float, top: float, right: float, bottom: float) -> "Crop":
        """Makes a crop from the percentages that are cut off at each side, or raises `ValueError`."""
        return Crop(left / 100, top / 100, 1 - right / 100, 1 - bottom / 100)

    @property
    def margins(self) -> tuple[float, float, float, float]:
        """The percentages that are cut off at the left, top, right and bottom."""
        return 100 * self.left, 100 * self.top, 100 * (1 - self.right), 100 * (1 - self.bottom)

    def cut(self, frame: Image) -> Image:
        """Cuts the rectangle out of a frame. At least one pixel is left."""
        height, width = frame.shape
        top, left = min(round(self.top * height), height - 1), min(round(self.left * width), width - 1)
        return frame[
            top : max(top + 1, round(self.bottom * height)), left : max(left + 1, round(self.right * width))
        ]

    def turned(self, quarter_turns: int) -> "Crop":
        """Where it lies once the frame has been turned clockwise."""
        crop = self
        for _ in range(quarter_turns % 4):
            crop = Crop(1 - crop.bottom, crop.left, 1 - crop.top, crop.right)
        return crop

    def mirrored(self) -> "Crop":
        """Where it lies once the frame has been mirrored left to right."""
        return Crop(1 - self.right, self.top, 1 - self.left, self.bottom)


@dataclass(frozen=True)
class DeviceSettings:
    """How one device is set. Field names are stored."""

    mode: Mode | None = None
    levels: dict[Control, float] = field(default_factory=dict)
    auto_exposure: bool = True
    quarter_turns: int = 0
    """Clockwise."""
    flip: bool = False
    mark_saturation: bool = False
    check_pulse: bool = True
    crop: Crop = Crop()
    """In the frame as the sensor gives it, before it is turned."""
    mains_hertz: int | None = None
    """The frequency of the mains whose flicker this device has seen."""

    def changes_since(self, earlier: "DeviceSettings") -> dict[str, object]:
        """The fields that differ from `earlier`, with their values here."""
        return {name: value for name, value in vars(self).items() if value != getattr(earlier, name)}

    def as_shown(self, crop: Crop) -> Crop:
        """Where a crop of the sensor's frame lies once that has been turned and mirrored."""
        turned = crop.turned(self.quarter_turns)
        return turned.mirrored() if self.flip else turned

    def as_sensed(self, shown: Crop) -> Crop:
        """The reverse of `as_shown`."""
        return (shown.mirrored() if self.flip else shown).turned(-self.quarter_turns)

    def orient(self, frame: Image) -> Image:
        """Crops, turns and mirrors a frame."""
        turned = np.rot90(self.crop.cut(frame), -self.quarter_turns)
        return np.ascontiguousarray(turned[:, ::-1] if self.flip else turned)


def load_settings(source: Source) -> DeviceSettings:
    """Reads a device's settings. A new device, or one whose file is unreadable, gets the defaults."""
    for device_id in source.settings_ids:
        try:
            return msgspec.json.decode(_path(device_id).read_bytes(), type=DeviceSettings)
        except FileNotFoundError:
            continue
        except (OSError, ValueError, msgspec.DecodeError):
            break
    return DeviceSettings()


def save_settings(source: Source, settings: DeviceSettings) -> None:
    """Saves them where `load_settings` looks first, but never where other devices look too."""
    path = _path(next(each for each in source.settings_ids if each == source.id or _path(each).exists()))
    with file_errors("save the sensor's settings in", path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, to_json(settings, indent=2).encode())


def file_name_for(device_id: str) -> str:
    return f"{hashlib.sha256(device_id.encode(errors='backslashreplace')).hexdigest()[:16]}.json"


def _path(device_id: str) -> Path:
    return platformdirs.user_config_path("fvgui", appauthor=False) / "devices" / file_name_for(device_id)
