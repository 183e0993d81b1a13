"""Score files in which a column says which pairs are genuine, and no subject ids do."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fvgui.tables import Rows, TableError, heading_key

LABELS = {
    **dict.fromkeys(("1", "+1", "1.0", "target", "genuine", "true", "mated", "match", "same"), True),
    **dict.fromkeys(("0", "-1", "0.0", "-1.0", "nontarget", "impostor", "imposter", "false"), False),
    **dict.fromkeys(("non-target", "nonmated", "non-mated", "nonmatch", "non-match", "different"), False),
}
_HEADINGS = (
    "label",
    "target",
    "genuine",
    "is_genuine",
    "mated",
    "is_mated",
    "match",
    "is_match",
    "same",
    "y_true",
)
NO_FINGER = "\0"
"""The subject of a row that has only a label."""
_NUMBER = re.compile(r"[-+\d.,e]+|nan", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """Where a row has what."""

    label: int
    score: int
    names: tuple[int, ...]
    """The reference's and the probe's, or none."""

    @classmethod
    def of(cls, places: Iterable[int], label: int, score: int) -> "Columns":
        others = tuple(place for place in places if place not in (label, score))
        return cls(label, score, others if len(others) == 2 else ())

    def is_genuine(self, path: Path, line: int, cells: list[str]) -> bool:
        if len(cells) <= max(self.label, self.score, *self.names):
            raise TableError(f"Line {line:,} of {path} has only {len(cells)} cells.")
        if (label := cells[self.label].strip().lower()) not in LABELS:
            raise TableError(
                f"Line {line:,} of {path} has {label[:40]!r} for a label. "
                "A label is 1 or 0, or target or nontarget."
            )
        return LABELS[label]


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def headed_columns(headings: Sequence[str]) -> Columns | None:
    """The columns under these headings, if they have a label and a score."""
    keys = [heading_key(heading) for heading in headings]
    label = next((keys.index(name) for name in _HEADINGS if name in keys), None)
    if label is None or "score" not in keys:
        return None
    # A column with no heading, such as the row numbers that pandas writes, names nothing.
    return Columns.of((place for place, key in enumerate(keys) if key), label, keys.index("score"))


def headless_columns(first: list[str], all_rows: Callable[[], Rows]) -> Columns | None:
    """The columns of rows that end in a label and a score, in either order. None for any other rows."""
    width = len(first)
    if width not in (2, 4):
        return None
    for label, score in ((width - 2, width - 1), (width - 1, width - 2)):
        columns = Columns.of(range(width), label, score)
        if is_number(first[score]) and _are_labels(columns, all_rows()):
            return columns
    return None


def _are_labels(columns: Columns, rows: Rows) -> bool:
    """bob's third column names the probe, and could count 0 and 1. It would then deny a subject is itself."""
    seen = set()
    for _, cells in rows:
        label = LABELS.get(cells[columns.label].lower()) if len(cells) > columns.label else None
        if label is None or (not label and columns.names and cells[0] == cells[1]):
            return False
        seen.add(label)
    return len(seen) == 2


def fingers_of(pairs: Callable[[], Iterable[tuple[str, str, bool]]], most: int) -> dict[str, str] | None:
    """Gives each name its finger: the first name that genuine pairs lead to from it.

    None if the labels cannot be those of fingers, or the names are more than `most`.
    """
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := parents.setdefault(name, name)) != name:
            parents[name] = parents[parent]
            name = parent
        return name

    for first, second, is_genuine in pairs():
        roots = root(first), root(second)
        if is_genuine:
            parents[max(roots)] = min(roots)
        if len(parents) > most:
            return None
    fingers = {name: root(name) for name in parents}
    is_sound = all(is_genuine or fingers[first] != fingers[second] for first, second, is_genuine in pairs())
    return fingers if is_sound and "" not in fingers else None


def as_bobs(
    path: Path, columns: Columns, all_rows: Callable[[], Rows], most_names: int
) -> tuple[list[str], Rows]:
    """The same rows under bob's headings. Where fingers cannot be told, the subjects only carry the label."""

    def pairs() -> Iterator[tuple[str, str, bool]]:
        for line, cells in all_rows():
            is_genuine = columns.is_genuine(path, line, cells)
            yield cells[columns.names[0]].strip(), cells[columns.names[1]].strip(), is_genuine

    fingers = fingers_of(pairs, most_names) if columns.names else None

    def rows() -> Rows:
        for line, cells in all_rows():
            is_genuine = columns.is_genuine(path, line, cells)
            if fingers:
                names = [cells[place].strip() for place in columns.names]
                yield line, [*(fingers[name] for name in names), cells[columns.score], *names]
            else:
                yield line, [NO_FINGER, NO_FINGER if is_genuine else "other", cells[columns.score]]

    naming = ["bio_ref_key", "probe_key"] if fingers else []
    return ["bio_ref_subject_id", "probe_subject_id", "score", *naming], rows()
