"""The scores as CSV, in the columns that bob.bio reads."""

from collections.abc import Iterator
from pathlib import Path

from fvgui.domain.verdict import Decision
from fvgui.evaluation.progress import SILENT, Progress
from fvgui.evaluation.result import Evaluation
from fvgui.files import check_output, write_csv

COLUMNS = (
    "probe_template_id",
    "probe_subject_id",
    "bio_ref_template_id",
    "bio_ref_subject_id",
    "score",
    "decision",
)
_ROWS_AT_ONCE = 10_000


def check_score_file(path: Path) -> None:
    check_output(path, ".csv", COLUMNS[0])


def write_scores(evaluation: Evaluation, path: Path, progress: Progress = SILENT) -> None:
    write_csv(path, COLUMNS, _rows(evaluation, progress))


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
