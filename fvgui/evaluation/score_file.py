"""Score files: a row for each pair, in the columns that bob.bio reads and writes."""

import math
import re
from array import array
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from fvgui.datasets.progress import SILENT, Progress
from fvgui.domain.image import Array
from fvgui.domain.verdict import Decision
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.resampling import PAIRS_RESAMPLED, OwnedPairs, OwnedScores, interval, resampled
from fvgui.evaluation.result import Evaluation, Result
from fvgui.files import check_output, write_csv
from fvgui.tables import Rows, TableError, heading_key, open_table

MAX_SCORES, MAX_FINGERS = 100_000_000, 1_000_000
_NEEDED = ("bio_ref_subject_id", "probe_subject_id", "score")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
COLUMNS = (
    "probe_template_id",
    "probe_subject_id",
    "bio_ref_template_id",
    "bio_ref_subject_id",
    "score",
    "decision",
)
_ROWS_AT_ONCE = 50_000


class _Kind:
    """All scores of one kind of pair, at 8 bytes each, and the fingers of a random sample of them."""

    def __init__(self, seed: int) -> None:
        self.scores = array("d")
        self._sample, self._random = np.empty((0, 4)), np.random.default_rng(seed)

    def add(self, rows: Array) -> None:
        self.scores.frombytes(rows[:, 0].tobytes())
        # Each row draws a lot, and the lowest lots stay.
        sample = np.concatenate([self._sample, np.column_stack([rows, self._random.random(len(rows))])])
        if len(sample) > PAIRS_RESAMPLED:
            sample = sample[sample[:, 3].argpartition(PAIRS_RESAMPLED)[:PAIRS_RESAMPLED]]
        self._sample = sample

    @property
    def owned(self) -> OwnedScores:
        return OwnedScores(self._sample[:, 0], *self._sample[:, 1:3].T.astype(int))


def check_score_headings(path: Path) -> None:
    with open_table(path, _NEEDED):
        pass


def read_scores(path: Path, seed: int = 0, progress: Progress = SILENT) -> Result:
    """A pair is genuine where its two subject ids are equal. A higher score is a better match."""
    fingers: dict[str, int] = {}
    genuine, impostor, count, unscored = _Kind(seed), _Kind(seed), 0, 0
    with open_table(path, _NEEDED) as (headings, rows):
        pairs = _pairs(path, [heading_key(heading) for heading in headings], rows, fingers)
        while len(part := np.array(list(islice(pairs, _ROWS_AT_ONCE)))):
            progress.check()
            count += len(part)
            if count > MAX_SCORES or len(fingers) > MAX_FINGERS:
                raise TableError(f"{path} has more than {MAX_SCORES:,} rows or {MAX_FINGERS:,} subjects.")
            has_score, is_genuine = ~np.isnan(part[:, 0]), part[:, 1] == part[:, 2]
            unscored += int((~has_score).sum())
            genuine.add(part[has_score & is_genuine])
            impostor.add(part[has_score & ~is_genuine])
    for kind, lack in (
        (genuine, "genuine pair: its two subject ids are never"),
        (impostor, "impostor pair: its two subject ids are always"),
    ):
        if not kind.scores:
            raise TableError(f"{path} has no scored {lack} equal." if count else f"{path} has no scores.")
    owned = OwnedPairs(genuine.owned, impostor.owned, list(fingers), [None] * len(fingers))
    return Result(
        name=path.name,
        scores=Scores(np.frombuffer(genuine.scores), np.frombuffer(impostor.scores)),
        owned=owned,
        eer_interval=interval(resampled([owned], seed)[0, 0]),
        unscored=unscored,
    )


def _pairs(
    path: Path, headings: list[str], rows: Rows, fingers: dict[str, int]
) -> Iterator[tuple[float, int, int]]:
    if repeated := [name for name in _NEEDED if headings.count(name) > 1]:
        raise TableError(f"{path} has two columns named {repeated[0]}.")
    first, second, third = places = [headings.index(name) for name in _NEEDED]
    width = max(place for place, heading in enumerate(headings) if heading) + 1
    has_point, has_comma, has_decimal_comma, last = False, False, False, max(places)
    for line, cells in rows:
        if len(cells) <= last or (len(cells) > width and "".join(cells[width:]).strip()):
            raise TableError(f"Line {line:,} of {path} has {len(cells)} cells under {width} headings.")
        reference, probe, text = cells[first].strip(), cells[second].strip(), cells[third].strip()
        try:
            score = float(text.replace(",", ".") or "nan")
        except ValueError:
            if heading_key(text) == "score":  # Files that were joined end to end.
                continue
            score = math.nan if heading_key(text) in ("na", "n_a") else math.inf
        if math.isinf(score) or not (reference and probe):
            fault = f"{text[:40]!r} for a score" if math.isinf(score) else "no subject id"
            raise TableError(f"Line {line:,} of {path} has {fault}.")
        has_point |= "." in text
        if "," in text:
            has_comma, has_decimal_comma = True, has_decimal_comma or not _GROUPED.fullmatch(text)
        yield score, fingers.setdefault(reference, len(fingers)), fingers.setdefault(probe, len(fingers))
    if has_comma and (has_point or not has_decimal_comma):
        raise TableError(
            f"The commas in the scores of {path} may mark decimals or thousands. Save plain numbers."
        )


def check_score_file(path: Path) -> None:
    check_output(path, ".csv", COLUMNS[0])


def write_scores(result: Result, path: Path, progress: Progress = SILENT) -> None:
    if not isinstance(result, Evaluation):
        raise TableError(f"{result.name} is a score file already.")
    write_csv(path, COLUMNS, _rows(result, progress))


def _rows(evaluation: Evaluation, progress: Progress) -> Iterator[tuple[object, ...]]:
    table, sides, fingers = evaluation.table, evaluation.sides, evaluation.survey.fingers
    space = table.space
    probe_ids = [
        (e.name, fingers[f].name) for e, f in zip(sides.probe_entries, space.probe_fingers, strict=True)
    ]
    reference_ids = [
        (n, fingers[f].name) for n, f in zip(sides.reference_names, space.reference_fingers, strict=True)
    ]
    for start in range(0, len(table.keys), _ROWS_AT_ONCE):
        progress.check()
        part = slice(start, start + _ROWS_AT_ONCE)
        columns = (*space.sides(table.keys[part]), table.scores[part], table.retries[part])
        for reference, probe, score, is_retry in zip(*(column.tolist() for column in columns), strict=True):
            decision = _decision(score, is_retry, evaluation.threshold)
            yield *probe_ids[probe], *reference_ids[reference], score, decision


def _decision(score: float, is_retry: bool, threshold: float | None) -> Decision | None:
    if is_retry:
        return Decision.RETRY
    if threshold is None:
        return None
    return Decision.ACCEPT if score >= threshold else Decision.REJECT
