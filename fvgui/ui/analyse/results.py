"""One result's figures, curves, errors, breakdown and mean heatmaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLayout, QTabWidget, QVBoxLayout, QWidget

from fvgui.domain.wording import percent
from fvgui.evaluation.report import summary
from fvgui.evaluation.report.charts import Chart, charts_of
from fvgui.evaluation.report.measures import measures_of, result_rows, setting_rows
from fvgui.evaluation.result import Evaluation, Result
from fvgui.ui.analyse.chart_view import ChartGrid
from fvgui.ui.analyse.gallery import ErrorGallery
from fvgui.ui.analyse.mean_heatmaps import MeanHeatmaps
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Panel, Text, boxed, button, column, row, set_tip
from fvgui.ui.widgets.table import Table
from fvgui.ui.worker import Worker

ERRORS, _BREAKDOWN, _HEATMAPS = range(1, 4)


@dataclass(frozen=True, eq=False)
class PreparedResult:
    """A result with all that takes time to derive from it, so that the window only has to draw."""

    result: Result
    charts: dict[str, Chart]
    rows: summary.Rows
    kept: Path | None = None
    """Its file in the history."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: Result) -> "PreparedResult":
        rows = result_rows(result) + setting_rows(result)
        if isinstance(result, Evaluation):
            for heading, reasons in summary.named_files(result).items():
                rows += [(heading, line) for line in summary.by_reason(reasons)]
        return cls(result, charts_of([result]), rows)


class _Figure(QVBoxLayout):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        title = ElidedText(name, "section")
        self.value = Text(role="title")
        self.note = ElidedText(role="small")
        set_tip(title, tip)
        self.value.setAccessibleName(name)
        self.setSpacing(0)
        for label in (title, self.value, self.note):
            self.addWidget(label)

    def show_value(self, value: str, note: str) -> None:
        self.value.setText(value)
        self.note.setText(note)


class ResultView(QWidget):
    """Shows one result: its headline figures at a threshold that can be moved, and tabs of details."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.result: Result | None = None
        self.eer = _Figure(
            "Equal error rate", "The rate at the threshold where both errors are equally common"
        )
        self.d_prime = _Figure(
            "Separation (d′)", "How many standard deviations lie between the two mean scores"
        )
        self.fmr = _Figure("False matches (FMR)", "Impostor pairs accepted at the threshold")
        self.fnmr = _Figure("False non-matches (FNMR)", "Genuine pairs not accepted at the threshold")
        self.threshold = QDoubleSpinBox(decimals=3, singleStep=0.005, maximum=1)
        self.threshold.setKeyboardTracking(False)
        self.threshold.setAccessibleName("Threshold")
        set_tip(self.threshold, "Moves the rates shown here. It does not change how Verify decides.")
        self.reset = button("", self._reset_threshold, "undo", "flat", "Return to the first threshold")
        self.charts = ChartGrid()
        self.gallery = ErrorGallery(worker)
        self.grouping = QComboBox()
        self.grouping.setAccessibleName("Break the errors down")
        self.parts = Table(
            "Breakdown",
            dict(zip(summary.PART_HEADER, (0, 150, 170, 70, 0), strict=True)),
            summary.part_cells,
        )
        self.heatmaps = MeanHeatmaps()
        self.table = Table("All figures", {"Measure": 190, "Value": 0}, lambda cells: cells)
        self.tabs = QTabWidget()
        self._lay_out()
        self.threshold.valueChanged.connect(self._show_rates)
        self.charts.rule_moved.connect(self.threshold.setValue)
        self.grouping.currentIndexChanged.connect(self._show_parts)

    def show_findings(self, findings: PreparedResult, others: Sequence[Result]) -> None:
        self.result = None  # Until the threshold's box has its new range.
        result, axis = findings.result, findings.charts["scores"].x
        self.threshold.setDecimals(max(0, 3 - int(np.floor(np.log10(axis.high - axis.low)))))
        self.threshold.setRange(axis.low, axis.high)
        self.threshold.setSingleStep((axis.high - axis.low) / 200)
        self.result = result
        evaluation = result if isinstance(result, Evaluation) else None
        self.tabs.setTabVisible(ERRORS, result.table is not None)
        self.tabs.setTabVisible(_BREAKDOWN, evaluation is not None)
        self.tabs.setTabVisible(_HEATMAPS, bool(evaluation and evaluation.heatmaps))
        self.gallery.show_result(result, others)
        if evaluation:
            self._show_folder(evaluation)
        measures, span = measures_of(result), summary.eer_range(result)
        beside = (measures[key] for key in ("hter", "eer_before") if key in measures)
        notes = [f"{each.label}: {each.cell}" for each in beside if each.value is not None]
        self.eer.show_value(measures["eer"].cell, notes[0] if notes else span and f"95%: {span}")
        self.d_prime.show_value(measures["d_prime"].cell, f"Margin {measures['margin'].cell}")
        self.charts.show_charts(findings.charts)
        self.table.show_rows(findings.rows)
        self._reset_threshold()

    def _show_folder(self, evaluation: Evaluation) -> None:
        self.heatmaps.show_means(evaluation.heatmaps)
        self.grouping.clear()
        for kind in evaluation.breakdown:
            self.grouping.addItem(summary.BREAKDOWNS[kind], kind)

    def _show_parts(self) -> None:
        if isinstance(self.result, Evaluation):
            self.parts.show_rows(self.result.breakdown.get(self.grouping.currentData(), ()))

    def _lay_out(self) -> None:
        control = column(
            Text("Threshold", "section"), row(self.threshold, self.reset, spacing=2), STRETCH, spacing=4
        )
        headline, body = Panel(), Panel()
        figures = row(self.eer, self.d_prime, control, self.fmr, self.fnmr, spacing=16)
        for place, stretch in enumerate((5, 4, 4, 5, 6)):
            figures.setStretch(place, stretch)
        headline.body.setContentsMargins(14, 8, 14, 8)
        headline.body.addLayout(figures)
        pages: dict[str, QLayout] = {
            "Curves": column(self.charts),
            "Errors": column(self.gallery),
            "Breakdown": column(row(self.grouping, STRETCH), self.parts),
            "Mean heatmaps": column(self.heatmaps),
            "All figures": column(self.table),
        }
        for name, page in pages.items():
            self.tabs.addTab(boxed(page), name)
        body.body.setContentsMargins(14, 4, 14, 8)
        body.body.addWidget(self.tabs)
        layout = column(headline, body, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _reset_threshold(self) -> None:
        assert self.result
        self.threshold.setValue(self.result.usual_threshold)
        self._show_rates()

    def _show_rates(self) -> None:
        if self.result is None:
            return
        scores = self.result.scores
        usual = self.result.usual_threshold
        shown = self.threshold.value()
        # The box rounds, and the rates at the product's threshold must be the exact ones.
        threshold = usual if abs(shown - usual) < 0.51 / 10 ** self.threshold.decimals() else shown
        self.reset.setEnabled(threshold != usual)
        self.gallery.show_threshold(threshold)
        fmr, fnmr = float(scores.fmr(threshold)), float(scores.fnmr(threshold))
        self.fmr.show_value(
            percent(fmr), f"{scores.false_matches(threshold):,} of {len(scores.impostor):,} pairs"
        )
        self.fnmr.show_value(
            percent(fnmr), f"{scores.false_non_matches(threshold):,} of {len(scores.genuine):,} pairs"
        )
        for name, view in self.charts.views.items():
            if name in ("scores", "rates"):
                view.show_rule(threshold)
            elif name in ("det", "roc"):
                view.show_point(fmr, fnmr if name == "det" else 1 - fnmr)
