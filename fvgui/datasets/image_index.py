"""Finds the image that a list or a score file names."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from fvgui.capture.images import IMAGE_SUFFIXES
from fvgui.datasets.layouts import DataSetError, known_identity
from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import ImageFile, list_image_files


class PathEndings:
    """Finds paths by how they end: in any letter case, and with or without the image's suffix."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._places = defaultdict(list)
        for place, parts in enumerate(map(_parts, paths)):
            for start in range(len(parts)):
                self._places[parts[start:]].append(place)

    def places_of(self, ending: str) -> list[int]:
        """The indices of the paths that end so."""
        return self._places.get(_parts(ending), [])


class ImageIndex:
    """Looks up a folder's images by name. A name may start from that folder, above it or inside it."""

    def __init__(self, folder: Path, progress: Progress = SILENT) -> None:
        self.root, self._paths, _ = list_image_files(folder, progress)
        self._endings = PathEndings(path.as_posix() for path in self._paths)

    def find(self, name: str) -> ImageFile | None:
        """The image of that name, or None. It raises `DataSetError` if several fit."""
        places = self._endings.places_of(f"{self.root.as_posix()}/{name}") or self._endings.places_of(name)
        paths = [self._paths[place] for place in places]
        if len(paths) > 1 and self.root / name not in paths:
            raise DataSetError(f"{name} could be {paths[0]} or {paths[1]}.")
        if not paths:
            return None
        path = paths[0] if len(paths) == 1 else self.root / name
        identity = known_identity(path)
        visit, sensor = (identity.visit, identity.sensor) if identity else ("1", "")
        return ImageFile(path, path.relative_to(self.root).as_posix(), visit, sensor)


def _parts(name: str) -> tuple[str, ...]:
    path = PurePosixPath(unicodedata.normalize("NFC", name).strip().replace("\\", "/").casefold())
    return (path.with_suffix("") if path.suffix in IMAGE_SUFFIXES else path).parts
