"""What the API returns: values that draw themselves in Jupyter."""

import logging
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Verdict
from fvgui.domain.wording import percent
from fvgui.evaluation import result
from fvgui.evaluation.comparison import Comparison, Difference, side_by_side
from fvgui.evaluation.inspection import Inspection, inspect_verdict
from fvgui.evaluation.report import summary
from fvgui.evaluation.report.charts import charts_of
from fvgui.evaluation.report.evaluation_page import overview, write_report
from fvgui.evaluation.report.figure import draw_figure
from fvgui.evaluation.report.measures import json_fields
from fvgui.evaluation.report.plots import figure_of, write_plots
from fvgui.evaluation.report.stages import draw
from fvgui.evaluation.report.tables import (
    Table,
    difference_table,
    error_table,
    pair_table,
    result_table,
    write_tables,
)
from fvgui.evaluation.run_file import save_run
from fvgui.evaluation.score_file import write_scores

if TYPE_CHECKING:
    from fvgui.evaluation.report.plots import Figure
    from fvgui.people.copies import Copies


class VaultDrawings:
    """Draws a vault's fingers. A notebook keeps what it shows, so each drawing counts as an export."""

    def __init__(self, copies: "Copies") -> None:
        self._copies = copies

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """Becomes None in a pickled or copied verdict, since an open vault can be neither."""
        return type(None), ()

    def draw(self, inspection: Inspection) -> bytes | None:
        """Gives nothing without consent. The receipt lists the working folder, where the notebook lies."""
        try:
            return self._copies.export_file(Path.cwd(), inspection.owners, lambda _: _png_of(inspection))
        except FvguiError as refusal:
            logging.getLogger("fvgui").warning("The verdict is not drawn. %s", refusal)
            return None


def _png_of(inspection: Inspection) -> bytes:
    return draw_figure(draw(inspection), "png", 90)


@dataclass(frozen=True, eq=False, repr=False)
class Answer(Verdict):
    """A verdict that draws its match in Jupyter, and cannot be mistaken for true."""

    inspection: Inspection | None = None
    """For a `compare`, which has both pictures to draw."""
    drawings: VaultDrawings | None = None
    """For a vault's verdict, which shows an enrolled finger."""

    def __bool__(self) -> bool:
        """Refuses to be true or false. Otherwise `if vault.verify(...):` would let everyone in."""
        raise TypeError("A verdict has no truth value. Test its `accepted`.")

    def _repr_png_(self) -> bytes | None:
        if self.match is None:
            return None
        name = str(self.label or "Closest enrolled finger")
        plain = Verdict(**{each.name: getattr(self, each.name) for each in fields(Verdict)})
        inspection = self.inspection or inspect_verdict(plain, name, "Probe")
        if not inspection.owners:
            return _png_of(inspection)
        return self.drawings.draw(inspection) if self.drawings else None


class Refusal(Unusable):
    """An `Unusable` that is false, so that `if fvgui.extract(...):` means that a finger was found."""

    @classmethod
    def if_unusable(cls, found: Sample | Unusable) -> Sample | Unusable:
        return cls(found.hint, found.reason) if isinstance(found, Unusable) else found

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"<Unusable: {self.reason}>"


class Results:
    """Several results side by side, with the differences between them."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison

    def __repr__(self) -> str:
        rates = (f"{each.name}, EER {percent(each.eer)}" for each in self._comparison.results)
        return f"<Results: {'; '.join(rates)}>"

    def _repr_html_(self) -> str:
        sections = "".join(overview(self._comparison))
        return f'<div style="display: flex; flex-wrap: wrap; gap: 0 2em">{sections}</div>'

    @property
    def differences(self) -> tuple[Difference, ...]:
        """For pairs of results, how far their rates differ and how sure that is."""
        return self._comparison.differences

    @property
    def table(self) -> Table:
        """One row of figures for each result."""
        return result_table(self._comparison)

    @property
    def difference_table(self) -> Table:
        """One row for each of the `differences`."""
        return difference_table(self._comparison)

    @property
    def errors(self) -> Table:
        """Every failed pair with its cause, and the other results that get it right."""
        return error_table(self._comparison.results)

    def plots(self) -> dict[str, "Figure"]:
        """Draws the plots as matplotlib figures, by the names that `save_plots` gives its files."""
        return {name: figure_of(chart) for name, chart in charts_of(self._comparison.results).items()}

    def save_tables(self, path: str | PathLike[str]) -> list[Path]:
        """Writes the table as CSV or LaTeX, and the differences to a second file. Lists the files."""
        return write_tables(self._comparison, Path(path).expanduser())

    def save_report(self, path: str | PathLike[str]) -> None:
        """Writes one HTML page with the figures and the curves."""
        write_report(self._comparison, Path(path).expanduser())

    def save_plots(self, path: str | PathLike[str]) -> list[Path]:
        """Writes the plots, and lists the files. `plots.pdf` stands for `plots-det.pdf` and so on."""
        return write_plots(charts_of(self._comparison.results), Path(path).expanduser())


class Result(Results):
    """The error rates of one evaluation.

    Each key of `fvgui evaluate --json` is an attribute, except that `genuine` and `impostor` are arrays with
    one score for each pair.
    """

    name: str
    eer: float
    auc: float
    d_prime: float | None
    threshold: float | None
    fmr: float | None
    fnmr: float | None

    def __init__(self, found: result.Result) -> None:
        super().__init__(Comparison((found,), ()))
        self.figures = json_fields(found)
        self.genuine: Array = found.scores.genuine.copy()
        self.impostor: Array = found.scores.impostor.copy()

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["figures"][name]
        except KeyError:
            raise AttributeError(f"A result has no figure {name!r}.") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.figures]

    def __repr__(self) -> str:
        pairs = f"{len(self.genuine):,} genuine and {len(self.impostor):,} impostor pairs"
        return f"<Result {self.name}: EER {percent(self.eer)}, d′ {summary.decimal(self.d_prime)}, {pairs}>"

    @property
    def pairs(self) -> Table:
        """Every pair with its names, its kind and its score."""
        return pair_table(self._comparison.results[0])

    def beside(self, *others: "Result", seed: int = 0) -> Results:
        """Compares this result with others."""
        return Results(side_by_side([each._comparison.results[0] for each in (self, *others)], seed))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the whole run, for `evaluate` or the window to open again."""
        save_run(self._comparison.results[0], Path(path).expanduser())

    def save_scores(self, path: str | PathLike[str]) -> None:
        """Writes every pair's score to a CSV file."""
        write_scores(self._comparison.results[0], Path(path).expanduser())
