"""Image files as a source. All of this runs on a worker."""

from pathlib import Path

from fvgui.capture.images import list_images
from fvgui.domain.errors import FvguiError


def image_paths(paths: list[Path]) -> list[Path]:
    """The files themselves, and the images in each folder."""
    found = []
    for path in paths:
        images = list_images(path) if path.is_dir() else [path]
        if not images:
            raise FvguiError(f"There is no image directly in the folder {path}.")
        found += images
    return list(dict.fromkeys(found))
