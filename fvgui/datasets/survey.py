"""What a folder holds, found from the names alone."""

import io
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from fvgui.capture.images import decode_image, is_image_file, natural_order, read_image
from fvgui.datasets.layouts import (
    FOLDER_PER_FINGER,
    KNOWN_LAYOUTS,
    DataSetError,
    Identity,
    Layout,
    guess_pattern,
    part_of,
    pattern_layout,
)
from fvgui.datasets.progress import SILENT, Progress
from fvgui.domain.doubt import doubt_code
from fvgui.domain.image import Image
from fvgui.domain.person import Finger
from fvgui.domain.study import CaptureKind
from fvgui.tables import TableError, heading_key, open_table
from fvgui.vault.sealed_values import SealedBytes

MAX_FILES = 200_000
DATA_SET_MANIFEST, DATA_SET_PEOPLE, DATA_SET_README = "manifest.csv", "people.csv", "README.txt"
CUT_NAME = re.compile("~[0-9a-f]{8}$")
"""The ending that an export gives a person's folder when their name is too long for one."""
_VISIT = re.compile(
    r"(?:session|visit)[ _-]?(\d+)|(\d+)(?:st|nd|rd|th)[ _-]?(?:session|visit)", re.IGNORECASE
)
_MASK = re.compile(r"(?:^|[\W_])(?:masks?|ground[ _-]?truths?|segmentations?)$|^masks[\W_]", re.IGNORECASE)
_REGION = re.compile(r"(?:^|[\W_])(?:rois?|cropped)(?:$|[\W_])", re.IGNORECASE)
_NAMED_PART = re.compile(r"(.+?)[ _-](?:train(?:ing)?|(test(?:ing)?))", re.IGNORECASE)
_ANOTHER_FORM = "another form of a capture that the set already has"
_SYSTEM_FOLDERS = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")


@dataclass(frozen=True)
class ImageFile:
    """One image of a data set, not yet read."""

    path: Path
    name: str
    """The path from the set's folder, with `/`."""
    visit: str
    sensor: str = ""
    time: datetime | None = None
    sealed: SealedBytes | None = field(default=None, compare=False)
    """For a capture in a vault, which has no plain file."""
    kind: CaptureKind = CaptureKind.CAPTURED
    doubt: str = ""
    """As `kind`, it is known only from an export's manifest."""
    owners: frozenset[str] = field(default=frozenset(), compare=False)
    """For a capture in a vault: the id of its person, and of anyone else whose finger it shows."""

    def read(self) -> Image:
        return decode_image(io.BytesIO(self.sealed.read())) if self.sealed else read_image(self.path)


@dataclass(frozen=True)
class FingerImages:
    """All images of one finger in a data set."""

    name: str
    person: str | None
    entries: tuple[ImageFile, ...]
    """Its images, sorted by visit and then by number."""
    spelling: str = ""
    """The person's name as a vault would have it."""
    finger: Finger | None = None
    """Which of the ten fingers it is, if the layout says."""
    attacks: tuple[ImageFile, ...] = ()
    """Forgeries of it, which take no part in the error rates."""


@dataclass(frozen=True)
class Survey:
    """The fingers and images that a data set holds, and the files that are not part of it."""

    folder: Path
    layout: str
    fingers: tuple[FingerImages, ...]
    skipped: dict[str, str]
    """The reason for each file that is not part of the set."""

    @property
    def entries(self) -> list[ImageFile]:
        return [entry for finger in self.fingers for entry in finger.entries]

    @property
    def owners(self) -> frozenset[str]:
        """The ids of a vault's people whose images it has. A file that shows them must pass `Copies`."""
        return frozenset().union(*(entry.owners for entry in self.entries))

    @property
    def people(self) -> int | None:
        """How many people it has. None if the layout does not say."""
        return len({finger.person for finger in self.fingers} - {None}) or None

    @property
    def visits(self) -> int:
        """How many visits it has."""
        return len({entry.visit for entry in self.entries})


def survey_folder(
    folder: Path, pattern: str = "", progress: Progress = SILENT, *, may_be_one: bool = False
) -> Survey:
    """Groups a folder's images by finger, from their paths alone."""
    layout = pattern_layout(pattern) if pattern.strip() else None
    root, images, skipped = list_image_files(folder, progress)
    if not layout:
        skipped |= _masks(root, images)
        images = [path for path in images if path not in skipped]
    layout = layout or _recognise(root, images)
    if not layout:
        skipped |= _regions_beside_frames(root, images)
        images = [path for path in images if path not in skipped]
    found = _identify(layout, images) if layout else _by_folder(root, images)
    if not found:
        cause = f"fits the {layout.name}" if layout else "lies in a finger's folder or has a known name"
        example = _name(root, images[0])
        raise DataSetError(f"No image in {folder} {cause}; the first is {example}. {_advice(root, images)}")
    misfit = f"its path does not fit {layout.name}" if layout else "not in a finger's folder"
    skipped |= {path: misfit for path in images if path not in found}
    attacks = _remove_attacks(root, layout, found) if layout else {}
    for group in (found, attacks):
        if layout and group:
            skipped |= _remove_copies(root, layout, group)

    fingers = _group(root, found, layout or Layout(FOLDER_PER_FINGER, ""), _manifest(root, skipped))
    fingers = _with_attacks(root, fingers, attacks, skipped)
    if len(fingers) < 2 and not may_be_one:
        raise DataSetError(
            f"{folder} holds only one finger ({fingers[0].name}). Error rates need two or more. "
            + _advice(root, images)
        )
    reasons = {_name(root, path): skipped[path] for path in sorted(skipped)}
    return Survey(root, layout.name if layout else FOLDER_PER_FINGER, fingers, reasons)


def survey_training(folder: Path, pattern: str, progress: Progress = SILENT) -> Survey:
    """Surveys fingers to train on: by the tested set's pattern if that fits them, and else by their own."""
    with suppress(DataSetError):
        return survey_folder(folder, pattern, progress)
    return survey_folder(folder, "", progress)


def list_image_files(folder: Path, progress: Progress = SILENT) -> tuple[Path, list[Path], dict[Path, str]]:
    """The folder's real path, its images at any depth, and the reason for each file that is skipped."""
    if not folder.is_dir():
        raise DataSetError(
            f"{folder} " + ("is a file, not a folder." if folder.exists() else "does not exist.")
        )
    root = folder.resolve()
    skipped: dict[Path, str] = {}
    images = sorted(_image_files(root, skipped, progress), key=natural_order)
    if not images:
        raise DataSetError(f"{folder} holds no image (BMP, PNG, JPEG, TIFF or PGM).")
    return root, images, skipped


def _advice(root: Path, images: Collection[Path]) -> str:
    """Says what to try. It suggests a pattern only if that gives several fingers and no capture twice."""
    with suppress(DataSetError):
        if pattern := guess_pattern([_name(root, path) for path in images]):
            found = list(_identify(pattern_layout(pattern), images).values())
            if len(set(found)) == len(found) and 1 < len({each.finger for each in found}) < len(found):
                return f"Choose one set's folder, or give a pattern. This one fits: {pattern}"
    return "Choose one set's folder, or give a pattern of the paths, with {person}, {finger} and {image}."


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
            if path.match("template/veins.png"):
                skipped[path] = "an exported template"
            elif is_image_file(path):
                yield path
            else:
                skipped[path] = "a hidden file" if path.name.startswith(".") else "not an image"


def _identify(layout: Layout, images: Iterable[Path]) -> dict[Path, Identity]:
    return {path: identity for path in images if (identity := layout.identify(path))}


def _masks(root: Path, images: list[Path]) -> dict[Path, str]:
    """The images whose name or folder says that they are masks, unless all do."""
    found = [path for path in images if any(map(_MASK.search, path.relative_to(root).with_suffix("").parts))]
    return dict.fromkeys(found if len(found) < len(images) else (), "a mask, by its name or its folder's")


def _regions_beside_frames(root: Path, images: list[Path]) -> dict[Path, str]:
    """The images under a folder such as `roi_images`, where the folder beside it has the same paths."""
    split = {path: path.relative_to(root).with_suffix("").parts for path in images}
    frames = {parts[1:] for parts in split.values() if not _REGION.search(parts[0])}
    copies = (path for path, parts in split.items() if _REGION.search(parts[0]) and parts[1:] in frames)
    return dict.fromkeys((path for path in copies if len(split[path]) > 2), _ANOTHER_FORM)


def _by_folder(root: Path, images: Sequence[Path]) -> dict[Path, Identity]:
    """Takes each folder for a finger. A folder that is named like a visit, above it or below, is one.

    `X_Train` and `X_Test` are two visits of the fingers under `X`. Plain `train` and `test` are parts of one.
    """
    folders = {path.parent: path.parent.relative_to(root).parts for path in images}
    all_names = {name for names in folders.values() for name in names}
    splits = {name: split for name in all_names if (split := _NAMED_PART.fullmatch(name))}
    # With no training folder beside it, `Val` or `ana-test` is somebody's finger.
    trained = {split[1] for split in splits.values() if not split[2]}
    tested = {split[1] for split in splits.values() if split[2]}
    has_parts = any(part_of(name) == 0 for name in all_names)
    found = {}
    for path in images:
        names, visits, part = [], [], 0
        for name in folders[path.parent]:
            if visit := _VISIT.fullmatch(name):
                visits.append(str(int(visit[1] or visit[2])))
            elif (split := splits.get(name)) and split[1] in trained and split[1] in tested:
                names.append(split[1])
                visits.append("2" if split[2] else "1")
            elif has_parts and (place := part_of(name)) is not None:
                part = place
            else:
                names.append(name)
        if names:
            found[path] = Identity(None, "/".join(names), visits[0] if visits else "1", path.name, part=part)
    return found


def _recognise(root: Path, images: list[Path]) -> Layout | None:
    """The known layout that the images have, or None for one folder per finger."""
    fitting = {layout: found for layout in KNOWN_LAYOUTS if (found := _identify(layout, images))}
    if len(fitting) > 1:
        sets = ", ".join(f"{layout.name} ({len(found):,} images)" for layout, found in fitting.items())
        raise DataSetError(f"{root} mixes layouts: {sets}. Choose one set's folder.")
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
                + _advice(root, images)
            )
    return None


def _remove_attacks(root: Path, layout: Layout, found: dict[Path, Identity]) -> dict[Path, Identity]:
    """Takes the forgeries out of `found`, and returns them. If all are forgeries, they stay."""
    paths = [path for path in found if layout.is_attack(Path("/", _name(root, path)))]
    return {path: found.pop(path) for path in paths} if len(paths) < len(found) else {}


def _with_attacks(
    root: Path, fingers: Iterable[FingerImages], attacks: dict[Path, Identity], skipped: dict[Path, str]
) -> tuple[FingerImages, ...]:
    by_name = {finger.name: finger for finger in fingers}
    for path, identity in attacks.items():
        if finger := by_name.get(identity.finger):
            attack = ImageFile(path, _name(root, path), identity.visit)
            by_name[finger.name] = replace(finger, attacks=(*finger.attacks, attack))
        else:
            skipped[path] = "an attack on a finger that the set has no live image of"
    return tuple(by_name.values())


def _remove_copies(root: Path, layout: Layout, found: dict[Path, Identity]) -> dict[Path, str]:
    """Takes out of `found` the other forms of a capture, which would be genuine pairs that cannot fail."""
    cut = {path for path in found if layout.is_copy(Path("/", _name(root, path)))}
    originals = {identity for path, identity in found.items() if path not in cut}
    copies = [path for path in cut if found[path] in originals]
    for path in copies:
        del found[path]
    identity, count = Counter(found.values()).most_common(1)[0]
    if count > 1:
        first, second, *_ = (_name(root, path) for path in found if found[path] == identity)
        raise DataSetError(f"{first} and {second} name the same capture. {_advice(root, found)}")
    return dict.fromkeys(copies, _ANOTHER_FORM)


def _group(
    root: Path, found: dict[Path, Identity], layout: Layout, manifest: dict[str, dict[str, str]]
) -> tuple[FingerImages, ...]:
    def order(path: Path) -> list[tuple[str, str]]:
        identity = found[path]
        return [
            natural_order(Path(part))
            for part in (identity.finger, identity.visit, identity.sensor, str(identity.part), identity.image)
        ]

    fingers = []
    for name, group in groupby(sorted(found, key=order), lambda path: found[path].finger):
        paths = list(group)
        first, entries = found[paths[0]], []
        for path in paths:
            row = manifest.get(_name(root, path), {})
            sensor, time = row.get("sensor", found[path].sensor), None
            with suppress(ValueError):
                time = datetime.fromisoformat(row.get("time", "")).astimezone(UTC)
            kind = next((each for each in CaptureKind if each == row.get("kind")), CaptureKind.CAPTURED)
            visit, doubt = found[path].visit, doubt_code(row.get("doubt", ""))
            entries.append(ImageFile(path, _name(root, path), visit, sensor, time, kind=kind, doubt=doubt))
        # A spreadsheet may have turned 007 into 7, so the manifest names only whom the path cannot.
        spelling = row.get("person", first.spelling) if CUT_NAME.search(first.spelling) else first.spelling
        fingers.append(
            FingerImages(name, first.person, tuple(entries), spelling or name, layout.finger_of(name))
        )
    return tuple(fingers)


def _manifest(root: Path, skipped: dict[Path, str]) -> dict[str, dict[str, str]]:
    """What an export says of each file, beyond its path."""
    if not (root / DATA_SET_MANIFEST).is_file():
        return {}
    with suppress(TableError), open_table(root / DATA_SET_MANIFEST, ["file", "sensor"]) as (headings, rows):
        entries = [dict(zip(map(heading_key, headings), cells, strict=False)) for _, cells in rows]
        for name in (DATA_SET_MANIFEST, DATA_SET_PEOPLE, DATA_SET_README):
            skipped.pop(root / name, None)
        return {row["file"]: row for row in entries if "file" in row}
    return {}
