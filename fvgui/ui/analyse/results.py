"""An evaluation's figures, curves, worst pairs and mean heatmaps."""

from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QLayout, QTabWidget, QVBoxLayout, QWidget

from fvgui.domain.wording import percent
from fvgui.evaluation.report import charts
from fvgui.evaluation.report.summary import Rows, by_reason, result_rows, setting_rows
from fvgui.evaluation.result import Evaluation, ScoredPair
from fvgui.ui.analyse.chart_view import ChartView
from fvgui.ui.analyse.mean_heatmaps import MeanHeatmaps
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Panel, Text, boxed, button, column, row, set_tip
from fvgui.ui.widgets.table import Table


@dataclass(frozen=True, eq=False)
class Findings:
    """An evaluation with all that takes time to derive from it, so that the window only has to draw."""

    evaluation: Evaluation
    charts: tuple[charts.Chart | None, ...]
    rows: Rows
    auc: float

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Findings":
        plots = tuple(make(evaluation) for make in charts.EVALUATION_CHARTS)
        rows = result_rows(evaluation) + setting_rows(evaluation)
        rows += [("Unusable", line) for line in by_reason(evaluation.sides.unusable)]
        rows += [("Not enrolled", line) for line in by_reason(evaluation.sides.refused)]
        return cls(evaluation, plots, rows, evaluation.scores.auc())


class _Figure(QVBoxLayout):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        title, self.value, self.note = (
            ElidedText(name, "section"),
            Text(role="title"),
            ElidedText(role="small"),
        )
        set_tip(title, tip)
        self.value.setAccessibleName(name)
        self.setSpacing(0)
        for label in (title, self.value, self.note):
            self.addWidget(label)

    def show_value(self, value: str, note: str) -> None:
        self.value.setText(value)
        self.note.setText(note)


class Results(QWidget):
    pair_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        self.eer = _Figure(
            "Equal error rate", "The rate at the threshold where both errors are equally common"
        )
        self.auc = _Figure("Area under the ROC", "The chance that a genuine pair outscores an impostor pair")
        self.fmr = _Figure("False matches (FMR)", "Impostor pairs accepted at the threshold")
        self.fnmr = _Figure("False non-matches (FNMR)", "Genuine pairs not accepted at the threshold")
        self.threshold = QDoubleSpinBox(decimals=3, singleStep=0.005, maximum=1)
        self.threshold.setKeyboardTracking(False)
        self.threshold.setAccessibleName("Threshold")
        set_tip(self.threshold, "Moves the rates shown here. It does not change how Verify decides.")
        self.reset = button(
            "", self._reset_threshold, "undo", "flat", "Return to the threshold that Verify uses"
        )
        self.charts = [ChartView(), ChartView(), ChartView(), ChartView("Too few pairs for a rank curve")]
        self.worst = [self._pair_table("Worst genuine pairs"), self._pair_table("Worst impostor pairs")]
        self.heatmaps = MeanHeatmaps()
        self.table = Table("All figures", {"Measure": 190, "Value": 0}, lambda cells: cells)
        self.tabs = QTabWidget()
        self._lay_out()
        self.threshold.valueChanged.connect(self._show_rates)
        self.charts[0].rule_moved.connect(self.threshold.setValue)

    def show_findings(self, findings: Findings) -> None:
        evaluation = self.evaluation = findings.evaluation
        interval = evaluation.eer_interval
        note = f"95%: {percent(interval[0])} to {percent(interval[1])}" if interval else ""
        if evaluation.eer_before is not None:
            note = f"Before learning: {percent(evaluation.eer_before)}"
        self.eer.show_value(percent(evaluation.eer), note)
        rank = "" if evaluation.ranks is None else f"Rank 1: {percent(evaluation.ranks[0])}"
        self.auc.show_value(f"{findings.auc:.5f}", rank)
        scores, *others = findings.charts
        for view, chart in zip(
            self.charts, [scores and replace(scores, rule=self._usual()), *others], strict=True
        ):
            view.show_chart(chart)
        for table, pairs in zip(
            self.worst, (evaluation.worst_genuine, evaluation.worst_impostor), strict=True
        ):
            table.show_rows(pairs)
        self.heatmaps.show_means(evaluation.heatmaps)
        self.table.show_rows(findings.rows)
        self._reset_threshold()

    def _lay_out(self) -> None:
        control = column(
            Text("Threshold", "section"), row(self.threshold, self.reset, spacing=2), STRETCH, spacing=4
        )
        headline, body = Panel(), Panel()
        figures = row(self.eer, self.auc, control, self.fmr, self.fnmr, spacing=16)
        for place, stretch in enumerate((5, 4, 4, 5, 5)):
            figures.setStretch(place, stretch)
        headline.body.setContentsMargins(14, 8, 14, 8)
        headline.body.addLayout(figures)
        curves = QGridLayout()
        curves.setContentsMargins(0, 0, 0, 0)
        curves.setHorizontalSpacing(18)
        for place, view in enumerate(self.charts):
            curves.addWidget(view, *divmod(place, 2))
            curves.setColumnStretch(place % 2, 1)
            curves.setRowStretch(place // 2, 1)
        hint = Text("Click a pair, or press Enter on it, to open it in Inspect.", "small")
        pages: dict[str, QLayout] = {
            "Curves": curves,
            "Worst pairs": column(_titled(*self.worst), hint),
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

    def _pair_table(self, name: str) -> Table:
        def cells(pair: ScoredPair) -> tuple[str, str, str]:
            return f"{pair.score:.3f}", pair.reference_name, pair.probe.name

        table = Table(name, {"Score": 62, "Reference": 0, "Probe": 0}, cells)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (table.clicked, table.activated):
            signal.connect(lambda index: self.pair_chosen.emit(table.rows[index.row()]))
        return table

    def _usual(self) -> float:
        """Vein maps have no threshold of their own, so theirs starts just above the best impostor."""
        assert self.evaluation
        threshold = self.evaluation.threshold
        return float(self.evaluation.scores.impostor[-1]) + 0.001 if threshold is None else threshold

    def _reset_threshold(self) -> None:
        self.threshold.setValue(self._usual())
        self._show_rates()

    def _show_rates(self) -> None:
        if self.evaluation is None:
            return
        scores, usual, shown = self.evaluation.scores, self._usual(), self.threshold.value()
        # The box rounds, and the rates at the product's threshold must be the exact ones.
        threshold = usual if abs(shown - usual) < 5.1e-4 else shown
        self.reset.setEnabled(threshold != usual)
        fmr, fnmr = float(scores.fmr(threshold)), float(scores.fnmr(threshold))
        self.fmr.show_value(
            percent(fmr), f"{scores.false_matches(threshold):,} of {len(scores.impostor):,} pairs"
        )
        self.fnmr.show_value(
            percent(fnmr), f"{scores.false_non_matches(threshold):,} of {len(scores.genuine):,} pairs"
        )
        histograms, det, roc, _ = self.charts
        histograms.show_rule(threshold)
        det.show_point(fmr, fnmr)
        roc.show_point(fmr, 1 - fnmr)


def _titled(*views: QWidget) -> QLayout:
    layout = row(spacing=16)
    for view in views:
        panel = column(ElidedText(view.accessibleName(), "section"), view, spacing=4)
        panel.setStretch(1, 1)
        layout.addLayout(panel, 1)
    return layout
