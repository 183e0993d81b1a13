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
class DeviceSettings:
    mode: Mode | None = None
    levels: dict[Control, float] = field(default_factory=dict)
    auto_exposure: bool = True
    quarter_turns: int = 0
    """Clockwise."""
    flip: bool = False
    mark_saturation: bool = False
    check_pulse: bool = True

    def changes_since(self, earlier: "DeviceSettings") -> dict[str, object]:
        """The fields that differ from `earlier`, with their values here."""
        return {name: value for name, value in vars(self).items() if value != getattr(earlier, name)}

    def orient(self, frame: Image) -> Image:
        turned = np.rot90(frame, -self.quarter_turns)
        return np.ascontiguousarray(turned[:, ::-1] if self.flip else turned)


def load_settings(source: Source) -> DeviceSettings:
    """The defaults for a new device, and for one whose file cannot be understood."""
    try:
        return msgspec.json.decode(_path(source).read_bytes(), type=DeviceSettings)
    except (OSError, ValueError, msgspec.DecodeError):
        return DeviceSettings()


def save_settings(source: Source, settings: DeviceSettings) -> None:
    path = _path(source)
    with file_errors("save the sensor's settings in", path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, to_json(settings, indent=2).encode())


def _path(source: Source) -> Path:
    name = hashlib.sha256(source.id.encode(errors="backslashreplace")).hexdigest()[:16]
    return platformdirs.user_config_path("fvgui", appauthor=False) / "devices" / f"{name}.json"
