"""Saves frames as a data set: person/finger/visit-N/001.png, lossless and not encrypted."""

import re
from pathlib import Path
from urllib.parse import unquote

from fvgui.capture.images import write_image
from fvgui.domain.image import Image
from fvgui.domain.person import Label, name_key
from fvgui.files import check_outside_vaults, file_errors

_UNSAFE = re.compile(r'[<>:"/\\|?*%]|^\.|\.$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.IGNORECASE)
"""What some file system refuses, reads as a path, or hides."""


def collect(folder: Path, label: Label, visit: int, image: Image, is_simulated: bool = False) -> Path:
    """Never writes over an image that is there."""
    check_outside_vaults(folder)
    with file_errors("save in", folder):
        place = _person_folder(folder, label.person) / label.finger / f"visit-{visit}"
        place.mkdir(parents=True, exist_ok=True)
        numbers = [int(found[0]) for path in place.iterdir() if (found := re.match(r"[0-9]+", path.name))]
    path = place / f"{max(numbers, default=0) + 1:03}{'-simulated' if is_simulated else ''}.png"
    write_image(path, image)
    return path


def _person_folder(folder: Path, person: str) -> Path:
    """Another spelling of a name must not make a second person, whose fingers would count as impostors."""
    name = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", person)
    existing = sorted(folder.iterdir()) if folder.is_dir() else []
    same = (path for path in existing if name_key(unquote(path.name)) == name_key(person))
    return next(same, folder / name)
