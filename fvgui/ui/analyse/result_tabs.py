"""The results so far, each under its own tab, and a button that sets them side by side."""

from dataclasses import replace
from functools import cached_property, partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from fvgui.datasets.progress import Progress
from fvgui.evaluation.comparison import Comparison, side_by_side, unused_name
from fvgui.evaluation.history import forget
from fvgui.evaluation.report.charts import Chart, Look
from fvgui.ui.analyse.chart_view import SWATCH, swatch
from fvgui.ui.analyse.results import PreparedResult, ResultView
from fvgui.ui.analyse.side_by_side import Overview, SideBySide
from fvgui.ui.widgets.basics import button, column, plain_tip, row
from fvgui.ui.widgets.dialogs import ask_text
from fvgui.ui.widgets.messages import EmptyState
from fvgui.ui.worker import Worker

_NO_TAB_CHOSEN = "QTabBar::tab:selected { border-bottom-color: transparent; }"


class ResultTabs(QWidget):
    """Shows one result at a time under a row of tabs, or all of them side by side."""

    pair_chosen = Signal(object, int)
    images_asked = Signal()
    save_asked = Signal(object, str)
    changed = Signal()
    renamed = Signal(object)
    failed = Signal(object)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.viewer = Worker(self)
        """For the gallery, which must not wait for an evaluation."""
        self.findings: list[PreparedResult] = []
        self._overview: Overview | None = None
        self.bar = QTabBar(expanding=False, drawBase=False)
        self.bar.setAccessibleName("Results")
        self.bar.setElideMode(Qt.TextElideMode.ElideNone)
        self.bar.setIconSize(QSize(*SWATCH))
        self.rename = button("", self._ask_name, "edit", "flat", "Rename this result")
        self.remove = button("", self._remove, "delete", "flat", "Delete this result")
        self._stack = QStackedWidget()
        self._waiting = EmptyState("analyse", "Comparing the results…")
        self._stack.addWidget(self._waiting)
        self.compare = button("Side by side", self._toggle_overview, role="choice")
        self.compare.setCheckable(True)
        self.compare.setMinimumWidth(self.compare.sizeHint().width() + 24)
        self.compare.toggled.connect(lambda is_on: self.bar.setStyleSheet(_NO_TAB_CHOSEN if is_on else ""))
        top = row(self.bar, self.compare, self.rename, self.remove)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._stack, spacing=6))
        self.bar.currentChanged.connect(self._show_single)
        self.bar.tabBarClicked.connect(
            lambda index: self._show_single(index) if self.compare.isChecked() and index >= 0 else None
        )

    # These two are built when first needed, so that opening the page does not hold up the window.
    @cached_property
    def single(self) -> ResultView:
        results = ResultView(self.viewer)
        results.gallery.pair_chosen.connect(self.pair_chosen)
        results.gallery.images_asked.connect(self.images_asked)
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
    def shown(self) -> tuple[Comparison, dict[str, Chart]] | None:
        """The results and charts on show, which an export writes. None while there are none."""
        if self.compare.isChecked():
            return (self._overview.comparison, self._overview.charts) if self._overview else None
        if not self.findings:
            return None
        findings = self._as_drawn(self.bar.currentIndex())
        return Comparison((findings.result,), ()), findings.charts

    def add(self, findings: PreparedResult) -> None:
        """Adds a result under a name that no other has, and shows it."""
        name = unused_name(findings.result.name, [each.result for each in self.findings])
        self.findings.append(replace(findings, result=replace(findings.result, name=name)))
        self._fill_tabs(len(self.findings) - 1)

    def exchange(self, old: PreparedResult, new: PreparedResult) -> None:
        """Replaces a result, unless it has been deleted meanwhile."""
        if old in self.findings:
            index = self.findings.index(old)
            self.findings[index] = new
            self._fill_tabs(index)

    def forget_thumbnails(self) -> None:
        """Has the thumbnails read again, so that an erased capture leaves the screen too."""
        if self.findings:
            self.single.gallery.cards.forget_thumbnails()

    def _ask_name(self) -> None:
        old = self.findings[self.bar.currentIndex()]

        def rename(name: str) -> None:
            others = [each.result for each in self.findings if each is not old]
            if name.strip():
                new = replace(old, result=replace(old.result, name=unused_name(name.strip(), others)))
                self.exchange(old, new)
                self.renamed.emit(new)

        ask_text(
            self, "Name this result", "Tables and plots use its name.", "Rename", rename, old.result.name
        )

    def _remove(self) -> None:
        index = self.bar.currentIndex()
        if kept := self.findings.pop(index).kept:
            self._worker.submit(partial(forget, kept), failed=self.failed.emit)
        self._fill_tabs(min(index, len(self.findings) - 1))

    def _as_drawn(self, index: int) -> PreparedResult:
        """Returns a result with its curves in the colour of its tab."""
        findings, colour = self.findings[index], Look.of(index).colour
        return replace(
            findings, charts={name: each.recoloured(colour) for name, each in findings.charts.items()}
        )

    def _fill_tabs(self, current: int) -> None:
        self._overview = None
        self._worker.drop("overview")
        self.bar.blockSignals(True)
        while self.bar.count():
            self.bar.removeTab(0)
        for number, findings in enumerate(self.findings):
            self.bar.addTab(swatch(number), findings.result.name.replace("&", "&&"))
            self.bar.setTabToolTip(number, plain_tip(findings.result.name))
        self.bar.setCurrentIndex(current)
        self.bar.blockSignals(False)
        self.compare.setVisible(len(self.findings) > 1)
        self._show_single(current)

    def _show_single(self, index: int) -> None:
        self.compare.setChecked(False)
        self.rename.setEnabled(True)
        self.remove.setEnabled(True)
        if self.findings:
            others = [each.result for number, each in enumerate(self.findings) if number != index]
            self.single.show_findings(self._as_drawn(index), others)
            self._stack.setCurrentWidget(self.single)
        self.changed.emit()

    def _toggle_overview(self) -> None:
        if not self.compare.isChecked():
            self._show_single(self.bar.currentIndex())
            return
        self.rename.setEnabled(False)
        self.remove.setEnabled(False)
        self._stack.setCurrentWidget(self.together if self._overview else self._waiting)
        self.changed.emit()
        if self._overview is None:
            results = [each.result for each in self.findings]
            progress = Progress(is_cancelled=self._worker.closing.is_set)
            self._worker.submit(
                lambda: Overview.of(side_by_side(results, progress=progress)),
                self._compared,
                self.failed.emit,
                "overview",
            )

    def _compared(self, overview: Overview) -> None:
        self._overview = overview
        self.together.show_overview(overview)
        if self.compare.isChecked():
            self._toggle_overview()
