"""The Analyse page: its two tabs, each with its own controls beside the tab bar."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar

from fvgui.domain.verdict import Verdict
from fvgui.evaluation.failures import PairSeries
from fvgui.evaluation.inspection import Choice
from fvgui.evaluation.run_file import RUN_SUFFIX
from fvgui.ui.analyse.evaluate_tab import EvaluateTab
from fvgui.ui.analyse.inspect_tab import InspectTab
from fvgui.ui.context import Context
from fvgui.ui.page import Page
from fvgui.ui.widgets.basics import column, row

INSPECT, EVALUATE = range(2)
_TABLES = (".csv", ".tsv", ".xlsx", ".txt", "", RUN_SUFFIX)
"""bob's score files often have no suffix."""


class AnalysePage(Page):
    """Holds the Inspect and Evaluate tabs, and sends dropped files to the one that reads them."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.inspect_tab, self.evaluate_tab = InspectTab(context), EvaluateTab(context)
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Inspect or evaluate")
        self.tabs.setUsesScrollButtons(False)
        bars, pages = QStackedWidget(), QStackedWidget()
        for name, tab in (("Inspect", self.inspect_tab), ("Evaluate", self.evaluate_tab)):
            self.tabs.addTab(name)
            bars.addWidget(tab.bar)
            pages.addWidget(tab)
        top = row(self.tabs, bars, spacing=16)
        top.setStretch(1, 1)
        top.setAlignment(bars, Qt.AlignmentFlag.AlignTop)
        layout = column(top, pages, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for stack in (bars, pages):
            self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self.evaluate_tab.pair_chosen.connect(self._inspect_scored)
        context.vault_changed.connect(self.inspect_tab.follow_vault)
        context.contents_changed.connect(self.inspect_tab.drop_erased_attempt)
        for change in (context.vault_changed, context.contents_changed):
            change.connect(self.evaluate_tab.results.forget_thumbnails)

    def inspect(self, verdict: Verdict) -> None:
        self.tabs.setCurrentIndex(INSPECT)
        self.inspect_tab.show_attempt(verdict)

    def inspect_pair(self, reference: Choice | None, probe: Choice) -> None:
        self.tabs.setCurrentIndex(INSPECT)
        self.inspect_tab.show_pair(reference, probe)

    def evaluate_study(self) -> None:
        self.tabs.setCurrentIndex(EVALUATE)
        self.evaluate_tab.open_study()

    def open_paths(self, paths: list[Path]) -> None:
        self.context.worker.submit(
            lambda: next((path for path in paths if path.is_dir()), None),
            lambda folder: self._open(paths, folder),
            self.inspect_tab.notice.show_error,
            key="paths to analyse",
        )

    def shut_down(self) -> None:
        self.evaluate_tab.shut_down()

    def _open(self, paths: list[Path], folder: Path | None) -> None:
        scores = [path for path in paths if path.suffix.lower() in _TABLES and not path.is_dir()]
        self.tabs.setCurrentIndex(EVALUATE if folder or scores else INSPECT)
        self.evaluate_tab.open_scores(scores)
        if folder:
            self.evaluate_tab.open_folder(folder)
        elif not scores:
            self.inspect_tab.open_images(paths)

    def _inspect_scored(self, pairs: PairSeries, place: int) -> None:
        self.tabs.setCurrentIndex(INSPECT)
        self.inspect_tab.trial.show_variant(pairs.failures.result.inspected_as)
        self.inspect_tab.show_scored(pairs, place)
