"""The results so far, each under its own tab, and one more tab that sets them side by side."""

from dataclasses import replace
from functools import cached_property

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from fvgui.evaluation.comparison import Comparison, side_by_side, unused_name
from fvgui.evaluation.report.charts import Chart
from fvgui.ui.analyse.results import Findings, Results
from fvgui.ui.analyse.side_by_side import Overview, SideBySide, swatch
from fvgui.ui.widgets.basics import button, column, plain_tip, row
from fvgui.ui.worker import Worker


class ResultTabs(QWidget):
    pair_chosen = Signal(object)
    save_asked = Signal(object, str)
    changed = Signal()
    failed = Signal(object)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.findings: list[Findings] = []
        self._overview: Overview | None = None
        self.bar = QTabBar(expanding=False, drawBase=False)
        self.bar.setAccessibleName("Results")
        self.bar.setElideMode(Qt.TextElideMode.ElideMiddle)
        self.bar.setIconSize(QSize(10, 10))
        self.remove = button("", self._remove, "delete", "flat", "Remove this result")
        self._stack = QStackedWidget()
        top = row(self.bar, self.remove)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._stack, spacing=6))
        self.bar.currentChanged.connect(self._show)

    # These two are built when first needed, so that opening the page does not hold up the window.
    @cached_property
    def single(self) -> Results:
        results = Results()
        results.pair_chosen.connect(self.pair_chosen)
        results.charts.save_asked.connect(self.save_asked)
        self._stack.addWidget(results)
        return results

    @cached_property
    def together(self) -> SideBySide:
        together = SideBySide()
        together.charts.save_asked.connect(self.save_asked)
        self._stack.addWidget(together)
        return together

    @property
    def shown(self) -> tuple[Comparison, dict[str, Chart]]:
        """What an export writes."""
        if self._overview and self.bar.currentIndex() == len(self.findings):
            return self._overview.comparison, self._overview.charts
        findings = self.findings[self.bar.currentIndex()]
        return Comparison((findings.result,), ()), findings.charts

    def add(self, findings: Findings) -> None:
        name = unused_name(findings.result.name, [each.result for each in self.findings])
        self.findings.append(replace(findings, result=replace(findings.result, name=name)))
        self._list(len(self.findings) - 1)

    def _remove(self) -> None:
        del self.findings[index := self.bar.currentIndex()]
        self._list(min(index, len(self.findings) - 1))

    def _list(self, current: int) -> None:
        self._overview, results = None, [each.result for each in self.findings]
        self._worker.drop("overview")
        self.bar.blockSignals(True)
        while self.bar.count():
            self.bar.removeTab(0)
        for number, result in enumerate(results):
            self.bar.addTab(swatch(number), result.name.replace("&", "&&"))
            self.bar.setTabToolTip(number, plain_tip(result.name))
        self.bar.setCurrentIndex(current)
        self.bar.blockSignals(False)
        self._show(current)
        if len(results) > 1:
            self._worker.submit(
                lambda: Overview.of(side_by_side(results)), self._compared, self.failed.emit, "overview"
            )

    def _compared(self, overview: Overview) -> None:
        self._overview = overview
        self.together.show_overview(overview)
        self.bar.addTab("Side by side")

    def _show(self, index: int) -> None:
        is_single = 0 <= index < len(self.findings)
        self.remove.setEnabled(is_single)
        if is_single:
            self.single.show_findings(self.findings[index])
        if self.findings:
            self._stack.setCurrentWidget(self.single if is_single else self.together)
        self.changed.emit()
