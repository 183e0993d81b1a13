"""Results, their differences and their errors as tables: to read, as CSV, and as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from fvgui.domain.errors import FvguiError
from fvgui.evaluation.common_pairs import is_right_in
from fvgui.evaluation.comparison import Comparison, Difference
from fvgui.evaluation.failures import Failures, PairCause, ScoredPair
from fvgui.evaluation.report import markup
from fvgui.evaluation.report.measures import Measure, measures_of
from fvgui.evaluation.report.summary import NONE, basis_words, eer_range
from fvgui.evaluation.resampling import Interval
from fvgui.evaluation.result import Result
from fvgui.files import check_outside_vaults, write_atomically, write_csv

TABLE_SUFFIXES = (".csv", ".tex")
CAUSE_WORDS = {
    PairCause.NO_FINGER: "Unusable, or not enrolled",
    PairCause.MARKS: "Marks on the glass",
    PairCause.PRINT: "Taken for a print",
    PairCause.MISFILED: "Perhaps misfiled",
    PairCause.POOR_IMAGE: "A poor image",
    PairCause.END_FOR_END: "Fits end for end",
    PairCause.LITTLE_OVERLAP: "Little overlap",
    PairCause.OTHER_SENSOR: "Across sensors",
    PairCause.OTHER_VISIT: "Across visits",
    PairCause.SAME_PERSON: "One person's fingers",
    PairCause.MATCH: "Scored as alike",
    PairCause.NO_MATCH: "Scored as unlike",
}
DIFFERENCE_KEY = (
    "Each figure is the second result's less the first's, with its 95% interval. A star is more than chance. "
    "Fails alone counts the common pairs that only the first, or only the second, gets wrong."
)
STRICT_FNMR = "fnmr_at_fmr/0.001"
"""The key of the figure that the patch paper quotes."""
_ROWS_SHOWN = 60
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "′": "$'$",
    "×": r"$\times$",
    NONE: "--",
}


@dataclass(frozen=True, repr=False)
class Table:
    """The same rows twice: in words for a reader, and as plain values for a program."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    columns: Sequence[str]
    values: Sequence[Sequence[Any]]

    @property
    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.values]

    def latex(self) -> str:
        """A `tabular`, which needs no package."""
        header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in (self.header, *self.rows))
        start = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        return "\n".join([start, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the table as CSV or LaTeX, by the name's suffix."""
        check_table_file(path := Path(path).expanduser())
        if path.suffix.lower() == ".csv":
            write_csv(path, self.columns, self.values)
        else:
            write_atomically(path, self.latex().encode(errors="backslashreplace"))

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        rows = self.header, *self.rows[:_ROWS_SHOWN]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] + self._more())

    def _repr_html_(self) -> str:
        return markup.table(self.rows[:_ROWS_SHOWN], self.header) + "".join(
            map(markup.paragraph, self._more())
        )

    def _more(self) -> list[str]:
        return [f"and {len(self) - _ROWS_SHOWN:,} more rows"] if len(self) > _ROWS_SHOWN else []


def check_table_file(path: Path) -> None:
    check_outside_vaults(path)
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise FvguiError(f"Cannot write {path}: a table's name must end in .csv or .tex.")


def table_paths(path: Path) -> list[Path]:
    return [path, path.with_stem(f"{path.stem}-differences")]


def write_tables(comparison: Comparison, path: Path) -> list[Path]:
    """Writes the results, and their differences if there are any, and lists the files."""
    tables = [result_table(comparison), *filter(None, [difference_table(comparison)])]
    for table, each in zip(tables, table_paths(path), strict=False):
        table.save(each)
    return table_paths(path)[: len(tables)]


def result_table(comparison: Comparison) -> Table:
    return figure_table(comparison.results, ("eer", "hter", STRICT_FNMR, "d_prime", "fnmr", "fmr"))


def figure_table(results: Sequence[Result], keys: Sequence[str], names: Sequence[str] = ()) -> Table:
    """Makes a row for each result, with those figures. Empty columns are not shown.

    The first is the EER, which its interval follows. Rates are fractions among the values.
    """
    found = list(map(measures_of, results))
    labels = {key: each[key].label for each in found for key in keys if key in each}
    header = ["Result", "EER", "95%", *(labels.get(key, "") for key in keys[1:]), "Pairs"]
    columns = ["result", "eer", "eer_low", "eer_high", *keys[1:], "genuine", "impostors"]
    rows, values = [], []
    for result, name, measures in zip(results, names or [each.name for each in results], found, strict=True):
        eer, *others = (measures.get(key, Measure(key, None)) for key in keys)
        span = (0.0, result.eer_bound) if result.eer_bound else result.eer_interval or (None, None)
        counts = measures["genuine"].value, measures["impostors"].value
        values.append((name, eer.value, *span, *(each.value for each in others), *counts))
        cells = (each.cell for each in others)
        rows.append((name, eer.cell, eer_range(result) or NONE, *cells, "{:,} + {:,}".format(*counts)))
    shown = [place for place, cells in enumerate(zip(*rows, strict=True)) if set(cells) != {NONE}]
    return Table(
        [header[i] for i in shown],
        [[row[i] for i in shown] for row in rows],
        [column.replace("/", "_") for column in columns],
        values,
    )


def pair_table(result: Result) -> Table:
    """Every pair that counts, and every attack, with its names and its score."""
    if result.table is None:
        raise FvguiError(f"{result.name} does not name its pairs.")
    columns = "reference", "probe", "reference_finger", "probe_finger", "kind", "score"
    values = []
    for table in filter(None, (result.table, result.attacks)):
        kinds = "impostor", "genuine" if table is result.table else "attack"
        rows = table.is_counted.nonzero()[0]
        parts = (each[rows].tolist() for each in (*table.sides, table.is_genuine, table.scores))
        for first, second, is_genuine, score in zip(*parts, strict=True):
            reference, probe = table.references[first], table.probes[second]
            values.append(
                (reference.name, probe.name, reference.finger, probe.finger, kinds[is_genuine], score)
            )
    header = [column.replace("_", " ").capitalize() for column in columns]
    return Table(header, [(*row[:-1], score_text(row[-1])) for row in values], columns, values)


def difference_table(comparison: Comparison) -> Table:
    header = "From", "To", "Measured on", "EER in points", "d′", "Fails alone"
    columns = (
        *("first", "second", "basis", "genuine", "impostors", "eer", "eer_low", "eer_high", "lower_eer"),
        *(
            "d_prime",
            "d_prime_low",
            "d_prime_high",
            "higher_d_prime",
            "only_first_fails",
            "only_second_fails",
        ),
    )
    values = [
        (
            *(each.first, each.second, each.basis.value, each.genuine, each.impostors),
            *(each.eer, *(each.eer_interval or (None, None)), each.lower_eer),
            *(each.d_prime, *(each.d_prime_interval or (None, None)), each.higher_d_prime),
            *(each.only_first_fails, each.only_second_fails),
        )
        for each in comparison.differences
    ]
    return Table(header, list(map(_difference_cells, comparison.differences)), columns, values)


def error_table(results: Sequence[Result]) -> Table:
    """Every failed pair of each result that names its pairs, and the other results that get it right."""
    header = "Result", "Error", "Score", "Cause", "Reference", "Probe", "Right in"
    columns = "result", "error", "score", "cause", "reference", "probe", "right_in"
    rows, values = [], []
    for name, pair, right in _errors(results):
        error, names = error_words(pair), (pair.reference.name, pair.probe.name, "; ".join(right))
        rows.append((name, error, score_text(pair.score), cause_words(pair), *names))
        values.append((name, error.lower().replace(" ", "-"), pair.score, pair.cause.value, *names))
    return Table(header, rows, columns, values)


def error_words(pair: ScoredPair) -> str:
    if pair.is_error:
        return "False non-match" if pair.is_genuine else "False match"
    return "Genuine, accepted" if pair.is_genuine else "Impostor, refused"


def cause_words(pair: ScoredPair) -> str:
    words = CAUSE_WORDS[pair.cause]
    return f"{words}, end for end" if pair.is_turned and pair.cause is not PairCause.END_FOR_END else words


def score_text(score: float) -> str:
    return f"{score:.3f}" if 0.01 <= abs(score) < 1000 or not score else f"{score:.3g}"


def _errors(results: Sequence[Result]) -> Iterator[tuple[str, ScoredPair, list[str]]]:
    for result in (each for each in results if each.table):
        failures = Failures(result)
        rights = {other.name: is_right_in(result, other)[1] for other in results if other is not result}
        for row in failures.worst_first(failures.is_error).tolist():
            yield result.name, failures.pair(row), [name for name, right in rights.items() if right[row]]


def _difference_cells(each: Difference) -> tuple[str, ...]:
    def change(value: float, span: Interval | None, better: str | None, scale: int = 1) -> str:
        ends = " to ".join(f"{scale * end:+.2f}" for end in span or ())
        return f"{scale * value:+.2f}" + (f" ({ends})" if span else "") + (" *" if better else "")

    return (
        each.first,
        each.second,
        basis_words(each),
        change(each.eer, each.eer_interval, each.lower_eer, 100),
        NONE if each.d_prime is None else change(each.d_prime, each.d_prime_interval, each.higher_d_prime),
        NONE if each.only_first_fails is None else f"{each.only_first_fails:,} / {each.only_second_fails:,}",
    )


def _escaped(text: str) -> str:
    plain = "".join(_LATEX.get(each, each if each.isprintable() else " ") for each in text)
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", plain)
