"""Shortens paths for a label: to as much of their end as tells them apart."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from fvgui.capture.images import has_image_name
from fvgui.datasets.layouts import KNOWN_LAYOUTS

_USUAL_DEPTH = 3
"""A person's folder, a finger's folder and a file."""


def short_names(paths: Sequence[Path]) -> list[str]:
    """Gives each path's end, with just enough folders to differ from the others.

    An image on its own has to differ from other fingers' images, so it keeps what says whose finger it shows.
    """
    parts = [(path.resolve() if path.name in ("", "..") else path.absolute()).parts for path in paths]
    if len(paths) == 1 and has_image_name(paths[0]):
        depth = _naming_depth(paths[0])
    else:
        depth = next(d for d in count(1) if len({each[-d:] for each in parts}) == len(set(parts)))
    return [Path(*each[-depth:]).as_posix() for each in parts]


def short_name(path: Path) -> str:
    return short_names([path])[0]


def _naming_depth(image: Path) -> int:
    endings = (found[0].strip("/") for layout in KNOWN_LAYOUTS if (found := layout.search(image)))
    return max((ending.count("/") + 1 for ending in endings), default=min(_USUAL_DEPTH, len(image.parts)))
