"""What is remembered about each device."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import platformdirs

from fvgui.capture.source import Control, Encoding, Mode, Source, SourceKind
from fvgui.domain.image import Image
from fvgui.files import file_errors, write_atomically


@dataclass(frozen=True)
class DeviceSettings:
    mode: Mode | None = None
    levels: dict[Control, float] = field(default_factory=dict)
    auto_exposure: bool = True
    quarter_turns: int = 0
    """Clockwise."""
    flip: bool = False
    cut_regions: bool = False
    """The device delivers the inside of a finger only, so a frame needs no finger edges."""
    mark_saturation: bool = False

    def orient(self, frame: Image) -> Image:
        turned = np.rot90(frame, -self.quarter_turns)
        return np.ascontiguousarray(turned[:, ::-1] if self.flip else turned)


def load_settings(source: Source) -> DeviceSettings:
    """The defaults for a new device, and for one whose file cannot be understood."""
    try:
        saved = json.loads(_path(source).read_bytes())
        mode = saved["mode"]
        return DeviceSettings(
            mode=Mode(int(mode["width"]), int(mode["height"]), Encoding(mode["encoding"])) if mode else None,
            levels={Control(name): float(value) for name, value in dict(saved["levels"]).items()},
            auto_exposure=saved["auto_exposure"] is True,
            quarter_turns=int(saved["quarter_turns"]) % 4,
            flip=saved["flip"] is True,
            cut_regions=saved["cut_regions"] is True,
            mark_saturation=saved["mark_saturation"] is True,
        )
    except (OSError, ValueError, KeyError, TypeError):
        # Image files are taken as the commands take them, with or without edges.
        return DeviceSettings(cut_regions=source.kind is SourceKind.IMAGES)


def save_settings(source: Source, settings: DeviceSettings) -> None:
    path = _path(source)
    with file_errors("save the sensor's settings in", path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(asdict(settings), indent=2).encode())


def _path(source: Source) -> Path:
    name = hashlib.sha256(source.id.encode(errors="backslashreplace")).hexdigest()[:16]
    return platformdirs.user_config_path("fvgui", appauthor=False) / "devices" / f"{name}.json"
