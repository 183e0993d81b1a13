"""Score files: a row for each pair, in the columns that bob.bio reads and writes."""

import math
import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fvgui.baselines.method import outcomes
from fvgui.datasets.lists import SampleSet
from fvgui.datasets.progress import SILENT, Progress
from fvgui.domain.image import Array
from fvgui.domain.verdict import Decision
from fvgui.evaluation.failures import CAUSES, Failures
from fvgui.evaluation.labelled_scores import NO_FINGER, as_bobs, headed_columns, headless_columns, is_number
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.pairs import PairTable, seeded_choice
from fvgui.evaluation.prints import PrintCounts
from fvgui.evaluation.resampling import PAIRS_RESAMPLED, OwnedPairs, OwnedScores, eer_interval
from fvgui.evaluation.result import Evaluation, Result
from fvgui.files import check_output, file_errors, write_csv
from fvgui.people.policy.scoring import cause_of
from fvgui.tables import NoHeadings, Rows, TableError, heading_key, read_table, text_lines

MAX_SCORES, MAX_FINGERS = 100_000_000, 1_000_000
MAX_NAMED = 2_500_000
"""The rows up to which a file's pairs keep their names."""
_NEEDED = ("bio_ref_subject_id", "probe_subject_id", "score")
_NAMING = ("path", "key", "template_id")
"""The columns that can name a side's image, the most telling first."""
_HEADLESS = {
    4: ["bio_ref_subject_id", "probe_subject_id", "probe_key", "score"],
    5: ["bio_ref_subject_id", "bio_ref_key", "probe_subject_id", "probe_key", "score"],
}
"""bob's older files, which have spaces between their columns."""
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
COLUMNS = (
    *("probe_template_id", "probe_subject_id", "bio_ref_template_id", "bio_ref_subject_id"),
    *("score", "decision", "quality", "roll", "overlap", "cause", "turned"),
)
ATTACK = "probe_attack_type"
"""bob's column for the kind of attack. It is empty for a live probe."""
_ROWS_AT_ONCE = 50_000


class _Kind:
    """All scores of one kind of pair, at 8 bytes each, and the fingers of a random sample of them."""

    def __init__(self, seed: int) -> None:
        self.scores = array("d")
        self._sample, self._random = np.empty((0, 4)), np.random.default_rng(seed)

    def add(self, rows: Array) -> None:
        self.scores.frombytes(rows[:, 0].tobytes())
        # Reservoir sampling: the rows with the lowest random keys stay.
        sample = np.concatenate([self._sample, np.column_stack([rows, self._random.random(len(rows))])])
        if len(sample) > PAIRS_RESAMPLED:
            sample = sample[sample[:, 3].argpartition(PAIRS_RESAMPLED)[:PAIRS_RESAMPLED]]
        self._sample = sample

    @property
    def owned(self) -> OwnedScores:
        return OwnedScores(self._sample[:, 0], *self._sample[:, 1:3].T.astype(int))


class _Names:
    """Notes which reference and which probe each scored row has, while the rows are few enough."""

    def __init__(self, headings: list[str], *, needs_images: bool = True) -> None:
        self._columns = [
            next((headings.index(f"{side}_{end}") for end in _NAMING if f"{side}_{end}" in headings), None)
            for side in ("bio_ref", "probe")
        ]
        self.is_on = self._columns[1] is not None or not needs_images
        self._numbers: tuple[dict[tuple[str, str], int], ...] = {}, {}
        self._sides, self._scores = array("i"), array("d")

    def add(self, cells: list[str], subjects: tuple[str, str], score: float) -> None:
        for numbers, column, subject in zip(self._numbers, self._columns, subjects, strict=True):
            name = cells[column].strip() if column is not None and column < len(cells) else ""
            self._sides.append(numbers.setdefault((name or subject, subject), len(numbers)))
        self._scores.append(score)
        if len(self._scores) > MAX_NAMED or len(self._numbers[1]) > MAX_FINGERS:
            self.is_on, self._numbers, self._sides, self._scores = False, (), array("i"), array("d")

    def table(self) -> PairTable | None:
        if not (self.is_on and self._scores):
            return None
        references, probes = ([SampleSet(*each) for each in numbers] for numbers in self._numbers)
        sides, scores = np.array(self._sides, np.int32).reshape(-1, 2).T, np.frombuffer(self._scores)
        return PairTable(references, probes, sides, outcomes(scores), np.ones(len(scores), bool))


def check_score_headings(path: Path) -> None:
    with _open_scores(path):
        pass


def result_of_scores(genuine: ArrayLike, impostor: ArrayLike, seed: int = 0) -> Result:
    """Makes a result from bare scores. NaN counts as no score."""
    kinds, unscored = [], 0
    for name, given in (("genuine", genuine), ("impostor", impostor)):
        try:
            scores = np.asarray(given, float).ravel()
        except (TypeError, ValueError):
            raise TableError(f"The {name} scores are not an array of numbers.") from None
        kinds.append(scores[~np.isnan(scores)])
        unscored += len(scores) - len(kinds[-1])
        if not len(kinds[-1]) or np.isinf(scores).any():
            raise TableError(f"The {name} scores " + ("must be finite." if len(kinds[-1]) else "are empty."))
    owned = OwnedPairs.of_scores(*(seeded_choice(kind, PAIRS_RESAMPLED, seed) for kind in kinds))
    rates = Scores(*kinds)
    return Result(
        name="scores",
        scores=rates,
        owned=owned,
        eer_interval=eer_interval(rates, owned, seed),
        unscored=unscored,
    )


def read_scores(path: Path, seed: int = 0, progress: Progress = SILENT) -> Result:
    """Reads a score file. A pair is genuine where its two subject ids are equal, and higher is more alike."""
    fingers: dict[str, int] = {}
    genuine, impostor, count, unscored = _Kind(seed), _Kind(seed), 0, 0
    with _open_scores(path) as (headings, rows):
        names = _Names(headings)
        attacks = _Names(headings, needs_images=False)
        pairs = _pairs(path, headings, rows, fingers, names, attacks)
        while len(part := np.array(list(islice(pairs, _ROWS_AT_ONCE)))):
            progress.check()
            count += len(part)
            if count > MAX_SCORES or len(fingers) > MAX_FINGERS:
                raise TableError(f"{path} has more than {MAX_SCORES:,} rows or {MAX_FINGERS:,} subjects.")
            has_score, is_genuine = ~np.isnan(part[:, 0]), part[:, 1] == part[:, 2]
            unscored += int((~has_score).sum())
            genuine.add(part[has_score & is_genuine])
            impostor.add(part[has_score & ~is_genuine])
    for kind, name in ((genuine, "genuine"), (impostor, "impostor")):
        if not kind.scores:
            lack = f"scored {name} pair. A pair is genuine by its label, or where its subject ids are equal"
            raise TableError(f"{path} has no {lack if count else 'scores'}.")
    if NO_FINGER in fingers:
        bare = result_of_scores(np.frombuffer(genuine.scores), np.frombuffer(impostor.scores), seed)
        return replace(bare, name=path.name, unscored=unscored)
    attack_table = attacks.table()
    owned = OwnedPairs(genuine.owned, impostor.owned, list(fingers), [None] * len(fingers))
    scores = Scores(np.frombuffer(genuine.scores), np.frombuffer(impostor.scores))
    return Result(
        name=path.name,
        scores=scores,
        owned=owned,
        eer_interval=eer_interval(scores, owned, seed),
        unscored=unscored,
        table=names.table(),
        prints=PrintCounts.of(attack_table, scores.eer_threshold) if attack_table else None,
    )


@contextmanager
def _open_scores(path: Path) -> Iterator[tuple[list[str], Rows]]:
    """Yields the headings and the rows of any kind of score file, as bob would have them."""
    with file_errors("read", path):
        try:
            with read_table(path, _heading_fit) as table:
                headings, all_rows = table.headings, partial(_rows_under_headings, path)
        except NoHeadings:
            headings, all_rows = [], partial(_plain_rows, path, 0)
        _, first = next(all_rows(), (0, []))
        if not headings and headed_columns(first):
            headings, all_rows = first, partial(_plain_rows, path, 1)
        keys = [heading_key(heading) for heading in headings]
        if set(_NEEDED) <= set(keys):
            rows = all_rows()
        elif labelled := headed_columns(headings) if headings else headless_columns(first, all_rows):
            keys, rows = as_bobs(path, labelled, all_rows, MAX_FINGERS)
        elif len(first) in _HEADLESS and is_number(first[-1]):
            keys, rows = _HEADLESS[len(first)], all_rows()
        else:
            raise TableError(
                f"{path} needs a row of headings with {', '.join(_NEEDED)}, or with label and score. "
                "Rows that end in a label and a score need none, nor do bob's files of four or five columns."
            )
        yield keys, rows


def _heading_fit(keys: list[str]) -> int:
    return 2 if set(_NEEDED) <= set(keys) else int(headed_columns(keys) is not None)


def _rows_under_headings(path: Path) -> Rows:
    with read_table(path, _heading_fit) as table:
        yield from table.rows


def _plain_rows(path: Path, skipped: int) -> Rows:
    """Rows whose cells stand between spaces. Only a line with no space is cut at its commas."""
    with text_lines(path) as lines:
        filled = ((n, line.strip()) for n, line in enumerate(lines, 1) if line.strip() and line[0] != "#")
        for number, line in islice(filled, skipped, None):
            cells = [cell.rstrip(",;") for cell in line.split()]
            yield number, cells if len(cells) > 1 else line.split(";" if ";" in line else ",")


def _pairs(
    path: Path, headings: list[str], rows: Rows, fingers: dict[str, int], names: _Names, attacks: _Names
) -> Iterator[tuple[float, int, int]]:
    if repeated := [name for name in _NEEDED if headings.count(name) > 1]:
        raise TableError(f"{path} has two columns named {repeated[0]}.")
    first, second, third = places = [headings.index(name) for name in _NEEDED]
    width = max(place for place, heading in enumerate(headings) if heading) + 1
    has_point, has_comma, has_decimal_comma, last = False, False, False, max(places)
    attack = headings.index(ATTACK) if ATTACK in headings else None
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
        is_attack = attack is not None and attack < len(cells) and cells[attack].strip() not in ("", "None")
        notes = attacks if is_attack else names
        if notes.is_on and not math.isnan(score):
            notes.add(cells, (reference, probe), score)
        if not is_attack:
            yield score, fingers.setdefault(reference, len(fingers)), fingers.setdefault(probe, len(fingers))
    if has_comma and (has_point or not has_decimal_comma):
        raise TableError(
            f"The commas in the scores of {path} may mark decimals or thousands. Save plain numbers."
        )


def check_score_file(path: Path) -> None:
    check_output(path, ".csv", COLUMNS[0])


def write_scores(result: Result, path: Path, progress: Progress = SILENT) -> list[Path]:
    """Writes a row for each pair, and lists the files. A protocol's `dev` goes to a second one."""
    if not isinstance(result, Evaluation):
        raise TableError(f"{result.name} is a score file already.")
    if attacks := result.attacks:
        live = ((*row, None) for row in _rows(result, progress))
        write_csv(path, (*COLUMNS, ATTACK), chain(live, _attack_rows(attacks, result.threshold)))
    else:
        write_csv(path, COLUMNS, _rows(result, progress))
    if not result.development:
        return [path]
    return [path, *write_scores(result.development, path.with_stem(f"{path.stem}-dev"), progress)]


def _rows(evaluation: Evaluation, progress: Progress) -> Iterator[tuple[object, ...]]:
    failures = Failures(evaluation)
    table, counted = failures.table, np.flatnonzero(failures.table.is_counted)
    qualities = np.minimum(*table.values(evaluation.intake.quality_of)).round(3)
    for start in range(0, len(counted), _ROWS_AT_ONCE):
        progress.check()
        rows = counted[start : start + _ROWS_AT_ONCE]
        columns = *table.sides[:, rows], table.outcomes[rows], qualities[rows], failures.causes[rows]
        for first, second, outcome, quality, cause in zip(*(each.tolist() for each in columns), strict=True):
            sides = table.references[first], table.probes[second]
            yield _row(*sides, outcome, evaluation.threshold, quality, CAUSES[cause])


def _attack_rows(table: PairTable, threshold: float | None) -> Iterator[tuple[object, ...]]:
    for (first, second), outcome in zip(table.sides.T.tolist(), table.outcomes.tolist(), strict=True):
        yield *_row(table.references[first], table.probes[second], outcome, threshold), "print"


def _row(
    reference: SampleSet,
    probe: SampleSet,
    outcome: tuple[float, int, float, float, bool],
    threshold: float | None,
    quality: float | None = None,
    cause: str | None = None,
) -> tuple[object, ...]:
    score, retry, roll, overlap, is_turned = outcome
    alignment = (None, None) if math.isnan(roll) else (round(roll, 1), round(overlap, 2))
    names = probe.name, probe.finger, reference.name, reference.finger
    return *names, score, _decision(score, bool(retry), threshold), quality, *alignment, cause, int(is_turned)


def _decision(score: float, is_retry: bool, threshold: float | None) -> Decision | None:
    if is_retry:
        return Decision.RETRY
    if threshold is None:
        return None
    return cause_of(score, threshold).decision
