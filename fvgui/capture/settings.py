"""What is remembered about each device."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import platformdirs

from fvgui.capture.identity import Plugged, PluggedSource
from fvgui.capture.source import Control, Mode, Source, file_name_for
from fvgui.domain.image import Image
from fvgui.files import FileError, file_errors, to_json, write_atomically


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
    """Reads a device's settings. A new device, or one whose file is unreadable, gets the defaults.

    A camera that is known only by its port, and is new on that one, may have been moved there.
    """
    if (camera := _known_by_port(source)) and (brought := _from_other_ports(camera)):
        with suppress(FileError):  # From now on they are this port's, whatever else is plugged in.
            save_settings(source, brought)
        return brought
    return _first_saved(source.settings_ids) or DeviceSettings()


def save_settings(source: Source, settings: DeviceSettings) -> None:
    """Saves them where `load_settings` looks first, but never where other devices look too."""
    device_id = next(each for each in source.settings_ids if each == source.id or _path(each).exists())
    path = _path(device_id)
    with file_errors("save the sensor's settings in", path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, to_json(settings, indent=2).encode())
    if (camera := _known_by_port(source)) and (ids := _ids_on_ports(camera))[:1] != [device_id]:
        write_atomically(_ports_path(camera), to_json(list(dict.fromkeys([device_id, *ids]))).encode())


def _first_saved(device_ids: Iterable[str]) -> DeviceSettings | None:
    for device_id in device_ids:
        try:
            return msgspec.json.decode(_path(device_id).read_bytes(), type=DeviceSettings)
        except FileNotFoundError:
            continue
        except (OSError, ValueError, msgspec.DecodeError):
            break
    return None


def _known_by_port(source: Source) -> Plugged | None:
    camera = source.plugged if isinstance(source, PluggedSource) else None
    return camera if camera and not camera.serial else None


def _from_other_ports(camera: Plugged) -> DeviceSettings | None:
    """The newest settings of its model, if this port has none and it cannot matter whose they are."""
    own_ids = camera.id, *camera.former_ids[:-1]
    if camera.has_twin or any(_path(each).exists() for each in own_ids):
        return None
    saved = [settings for each in _ids_on_ports(camera) if (settings := _first_saved([each]))]
    # With the wrong one of these, every owner is rejected, or a print is let in.
    ways = {(each.quarter_turns, each.flip, each.check_pulse) for each in saved}
    return saved[0] if len(ways) == 1 else None


def _ids_on_ports(camera: Plugged) -> list[str]:
    """The ids under which cameras of its model have saved settings, newest first."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode(_ports_path(camera).read_bytes(), type=list[str])
    return []


def _ports_path(camera: Plugged) -> Path:
    return _path(camera.model + camera.part).with_suffix(".ports")


def _path(device_id: str) -> Path:
    return platformdirs.user_config_path("fvgui", appauthor=False) / "devices" / file_name_for(device_id)
