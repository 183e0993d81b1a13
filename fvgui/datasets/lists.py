"""Protocols that list their references and probes, and bob's files for them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fvgui.datasets.image_index import ImageIndex
from fvgui.datasets.layouts import DataSetError, known_identity
from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import FingerImages, ImageFile, Survey
from fvgui.files import file_errors
from fvgui.tables import heading_key, open_table

_MAX_ROWS = 20_000_000
_TRAINING_LISTS = ("train", "for_background_model.csv"), ("norm", "train_world.csv")


@dataclass(frozen=True)
class SampleSet:
    """One side of a pair: an image, or several of one finger that are used together."""

    name: str
    finger: str
    images: tuple[ImageFile, ...] = ()
    """Empty for a score file, until its images are found."""
    learning: tuple[ImageFile, ...] = ()
    """Later images that improve a template."""

    @property
    def owners(self) -> frozenset[str]:
        """The ids of a vault's people whose images it has."""
        return frozenset().union(*(image.owners for image in self.images + self.learning))

    @classmethod
    def of_image(cls, image: ImageFile, finger: str) -> "SampleSet":
        return cls(image.name, finger, (image,))


@dataclass(frozen=True)
class Group:
    """One part of a protocol, `dev` or `eval`: its references, its probes and their pairs."""

    references: Sequence[SampleSet]
    probes: Sequence[SampleSet]
    pairs: Sequence[tuple[int, int]] | None = None
    """Indices of a reference and a probe. None sets every reference against every probe."""
    skips_same_image: bool = False


@dataclass(frozen=True)
class ListedSurvey(Survey):
    """A survey of the images that bob's lists name, with those lists."""

    groups: tuple[Group, ...] = ()
    """`dev`, and then `eval` if there is one."""


def survey_training_list(folder: Path, lists: Path, progress: Progress = SILENT) -> Survey | None:
    """The fingers that bob's lists keep for training, if they keep any."""
    for home, name in _TRAINING_LISTS:
        if (parent := _child(lists, home)) and parent.is_dir() and (path := _child(parent, name)):
            reader = _ListReader(ImageIndex(folder, progress))
            reader.note_all(path)
            return Survey(reader.index.root, _layout_of(lists), reader.fingers(), {})
    return None


def survey_lists(folder: Path, lists: Path, progress: Progress = SILENT) -> ListedSurvey:
    """Reads bob's lists and finds their images. The lists give the labels, so any layout will do."""
    homes = [home for name in ("dev", "eval") if (home := _child(lists, name))]
    if not _child(lists, "dev"):
        raise DataSetError(f"{lists} has no folder dev, with for_enrolling.csv and for_probing.csv.")
    reader = _ListReader(ImageIndex(folder, progress))
    groups = tuple(reader.group(home) for home in homes)
    return ListedSurvey(reader.index.root, _layout_of(lists), reader.fingers(), {}, groups)


def _layout_of(lists: Path) -> str:
    return f"lists in {lists.resolve().name}"


class _ListReader:
    def __init__(self, index: ImageIndex) -> None:
        self.index = index
        self._images: defaultdict[str, dict[ImageFile, None]] = defaultdict(dict)

    def group(self, home: Path) -> Group:
        references, probes = (self._side(home, name) for name in ("for_enrolling.csv", "for_probing.csv"))
        matching = _child(home, "for_matching.csv")
        pairs = list(_pairs(matching, references, probes)) if matching else None
        return Group(list(references.values()), list(probes.values()), pairs)

    def note_all(self, path: Path) -> None:
        """Reads a list that has no templates."""
        for line, row in _rows(path, ("subject_id",)):
            self._noted(row, f"Line {line:,} of {path}")

    def fingers(self) -> tuple[FingerImages, ...]:
        fingers = []
        for subject, images in self._images.items():
            identity = known_identity(next(iter(images)).path)
            fingers.append(FingerImages(subject, identity.person if identity else None, tuple(images)))
        return tuple(fingers)

    def _side(self, home: Path, name: str) -> dict[str, SampleSet]:
        """Reads one list, by template id.

        A set of one image takes that image's name, as in other protocols.
        """
        path = _child(home, name) or home / name
        templates: dict[str, tuple[str, list[ImageFile]]] = {}
        for line, row in _rows(path, ("subject_id", "template_id")):
            subject, template = row["subject_id"], row["template_id"]
            owner, images = templates.setdefault(template, (subject, []))
            if owner != subject:
                raise DataSetError(f"Line {line:,} of {path} gives template {template} a second subject.")
            images.append(self._noted(row, f"Line {line:,} of {path}"))
        if not templates:
            raise DataSetError(f"{path} lists no image.")
        return {
            template: SampleSet(template if len(images) > 1 else images[0].name, subject, tuple(images))
            for template, (subject, images) in templates.items()
        }

    def _noted(self, row: dict[str, str], where: str) -> ImageFile:
        """Finds a row's image, and files it under its subject."""
        if not (name := row.get("path") or row.get("key")):
            raise DataSetError(f"{where} has no path or key.")
        if not (image := self.index.find(name)):
            raise DataSetError(f"{where} names {name}, which is not in {self.index.root}.")
        self._images[row["subject_id"]][image] = None
        return image


def _pairs(
    path: Path, references: dict[str, SampleSet], probes: dict[str, SampleSet]
) -> Iterator[tuple[int, int]]:
    columns = "enroll_template_id", "probe_template_id"
    numbers = [{template: number for number, template in enumerate(side)} for side in (references, probes)]
    for line, row in _rows(path, columns):
        for column, known in zip(columns, numbers, strict=True):
            if row[column] not in known:
                raise DataSetError(f"Line {line:,} of {path} has {column} {row[column]}, which no list has.")
        yield numbers[0][row[columns[0]]], numbers[1][row[columns[1]]]


def _rows(path: Path, needed: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    with open_table(path, needed) as (headings, rows):
        keys = [heading_key(heading) for heading in headings]
        for line, cells in rows:
            row = {key: cell.strip() for key, cell in zip(keys, cells, strict=False)}
            if line > _MAX_ROWS:
                raise DataSetError(f"{path} has more than {_MAX_ROWS:,} rows.")
            if lacking := [name for name in needed if not row.get(name)]:
                raise DataSetError(f"Line {line:,} of {path} has no {lacking[0]}.")
            if heading_key(row[needed[0]]) != needed[0]:  # Else the headings again, of joined files.
                yield line, row


def _child(folder: Path, name: str) -> Path | None:
    """Finds a file or folder of this name in any letter case."""
    with file_errors("read", folder):
        return next((path for path in sorted(folder.iterdir()) if path.name.lower() == name), None)
