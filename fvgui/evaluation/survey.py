"""What a folder holds, found from the names alone."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from fvgui.capture.images import is_image_file, natural_order
from fvgui.evaluation.layouts import (
    FOLDER_PER_FINGER,
    KNOWN_LAYOUTS,
    DataSetError,
    Identity,
    Layout,
    pattern_layout,
)
from fvgui.evaluation.progress import SILENT, Progress

MAX_FILES = 200_000
_SYSTEM_FOLDERS = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")
_PATTERN_ADVICE = "Choose one set's folder, or give a pattern such as {person}/{finger}_{image}."


@dataclass(frozen=True)
class ImageFile:
    path: Path
    name: str
    """The path from the set's folder, with `/`."""
    visit: str


@dataclass(frozen=True)
class FingerImages:
    name: str
    person: str | None
    entries: tuple[ImageFile, ...]
    """By visit, then by number."""


@dataclass(frozen=True)
class Survey:
    folder: Path
    layout: str
    fingers: tuple[FingerImages, ...]
    skipped: dict[str, str]
    """The reason for each file that is not part of the set."""

    @property
    def entries(self) -> list[ImageFile]:
        return [entry for finger in self.fingers for entry in finger.entries]

    @property
    def people(self) -> int | None:
        return len({finger.person for finger in self.fingers} - {None}) or None

    @property
    def visits(self) -> int:
        return len({entry.visit for entry in self.entries})


def survey_folder(folder: Path, pattern: str = "", progress: Progress = SILENT) -> Survey:
    layout = pattern_layout(pattern) if pattern.strip() else None
    if not folder.is_dir():
        raise DataSetError(
            f"{folder} " + ("is a file, not a folder." if folder.exists() else "does not exist.")
        )
    root = folder.resolve()
    skipped: dict[Path, str] = {}
    images = sorted(_image_files(root, skipped, progress), key=natural_order)
    if not images:
        raise DataSetError(f"{folder} holds no image (BMP, PNG, JPEG, TIFF or PGM).")

    layout = layout or _recognise(root, images)
    found = _identify(layout, images) if layout else _by_folder(root, images)
    if not found:
        cause = f"fits the {layout.name}" if layout else "lies in a finger's folder or has a known name"
        example = _name(root, images[0])
        raise DataSetError(f"No image in {folder} {cause}; the first is {example}. {_PATTERN_ADVICE}")
    misfit = f"its path does not fit {layout.name}" if layout else "not in a finger's folder"
    skipped |= {path: misfit for path in images if path not in found}
    if layout:
        skipped |= _remove_copies(root, layout, found)

    fingers = _group(root, found)
    if len(fingers) < 2:
        raise DataSetError(
            f"{folder} holds only one finger ({fingers[0].name}). Error rates need two or more."
        )
    reasons = {_name(root, path): skipped[path] for path in sorted(skipped)}
    return Survey(root, layout.name if layout else FOLDER_PER_FINGER, fingers, reasons)


def _name(root: Path, path: Path) -> str:
    return path.relative_to(root).as_posix()


def _image_files(root: Path, skipped: dict[Path, str], progress: Progress) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        # Skipping it would drop images without anyone knowing how many.
        raise DataSetError(f"Cannot read {error.filename}: {error.strerror}.")

    seen, count = {root, *root.parents}, 0
    for parent, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        progress.check()
        count += len(files) + len(folders)
        if count > MAX_FILES:
            raise DataSetError(f"{root} holds more than {MAX_FILES:,} files. Choose the set's own folder.")
        # Real folders before links, so that a link to one of them is what gets skipped.
        folders.sort(key=lambda name: (Path(parent, name).is_symlink(), name))
        for path in [Path(parent, name) for name in folders]:
            if path.name.startswith(_SYSTEM_FOLDERS):
                skipped[path] = "a hidden or system folder"
            elif path.resolve() in seen:
                skipped[path] = "a second way into a folder already read"
            else:
                seen.add(path.resolve())
                continue
            folders.remove(path.name)
        for path in (Path(parent, name) for name in files):
            if is_image_file(path):
                yield path
            else:
                skipped[path] = "a hidden file" if path.name.startswith(".") else "not an image"


def _identify(layout: Layout, images: Iterable[Path]) -> dict[Path, Identity]:
    return {path: identity for path in images if (identity := layout.identify(path))}


def _by_folder(root: Path, images: Iterable[Path]) -> dict[Path, Identity]:
    return {p: Identity(None, _name(root, p.parent), "1", p.name) for p in images if p.parent != root}


def _recognise(root: Path, images: list[Path]) -> Layout | None:
    """None stands for one folder per finger."""
    fitting = {layout: found for layout in KNOWN_LAYOUTS if (found := _identify(layout, images))}
    if len(fitting) > 1:
        sets = ", ".join(f"{layout.name} ({len(found):,} images)" for layout, found in fitting.items())
        raise DataSetError(f"{root} mixes layouts: {sets}. {_PATTERN_ADVICE}")
    for layout, found in fitting.items():
        homes = {(path.parent, identity.finger) for path, identity in found.items()}
        folders = dict(homes)
        is_folder_per_finger = len(homes) == len(folders) == len(set(folders.values()))
        # One odd image is a stray. A folder of several, beside the fingers' folders, is a finger too.
        beside = {folder.parent for folder in folders}
        others = Counter(p.parent for p in images if p.parent not in folders and p.parent.parent in beside)
        has_more_fingers = max(others.values(), default=0) > 1
        is_most = 2 * len(found) > len(images)
        if is_most and not (is_folder_per_finger and has_more_fingers):
            return layout
        if not is_folder_per_finger:
            raise DataSetError(
                f"Only {len(found):,} of the {len(images):,} images in {root} fit {layout.name}. "
                + _PATTERN_ADVICE
            )
    return None


def _remove_copies(root: Path, layout: Layout, found: dict[Path, Identity]) -> dict[Path, str]:
    """One capture in two forms would be a genuine pair that cannot fail."""
    cut = {path for path in found if layout.is_copy(Path("/", _name(root, path)))}
    originals = {identity for path, identity in found.items() if path not in cut}
    copies = [path for path in cut if found[path] in originals]
    for path in copies:
        del found[path]
    identity, count = Counter(found.values()).most_common(1)[0]
    if count > 1:
        first, second, *_ = (_name(root, path) for path in found if found[path] == identity)
        raise DataSetError(f"{first} and {second} name the same capture. {_PATTERN_ADVICE}")
    return dict.fromkeys(copies, "another form of a capture that the set already has")


def _group(root: Path, found: dict[Path, Identity]) -> tuple[FingerImages, ...]:
    def order(path: Path) -> list[tuple[str, str]]:
        identity = found[path]
        return [natural_order(Path(part)) for part in (identity.finger, identity.visit, identity.image)]

    fingers = []
    for name, group in groupby(sorted(found, key=order), lambda path: found[path].finger):
        paths = list(group)
        entries = tuple(ImageFile(path, _name(root, path), found[path].visit) for path in paths)
        fingers.append(FingerImages(name, found[paths[0]].person, entries))
    return tuple(fingers)
