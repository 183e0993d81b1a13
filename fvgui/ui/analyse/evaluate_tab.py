"""Evaluate: error rates on a folder of labelled images."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from fvgui.evaluation.data_sets import survey_study
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.progress import Cancelled, Progress
from fvgui.evaluation.report.evaluation_page import write_report
from fvgui.evaluation.result import Evaluation
from fvgui.evaluation.score_file import write_scores
from fvgui.evaluation.survey import Survey, survey_folder
from fvgui.ui.analyse.exports import export_button
from fvgui.ui.analyse.results import Findings, Results
from fvgui.ui.analyse.setup_panel import SetupPanel
from fvgui.ui.context import Context
from fvgui.ui.widgets.basics import ElidedText, boxed, button, column, row, set_tip
from fvgui.ui.widgets.file_dialogs import choose_folder
from fvgui.ui.widgets.messages import EmptyState, Notice
from fvgui.ui.wording import short_path
from fvgui.ui.worker import Worker

_JOB = "evaluate"
_START = (
    "Choose a folder of labelled finger images, or drop one here.\n"
    "The common research layouts, fvgui's own collections and one folder per finger are recognised."
)


class EvaluateTab(QWidget):
    pair_chosen = Signal(object)
    _progressed = Signal(str, int, int)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.worker = Worker(self)
        self.survey: Survey | None = None
        self._folder: Path | None = None
        self._pattern = ""
        self._stop = threading.Event()
        exports = {"report.html": self.export_report, "scores.csv": self.export_scores}
        self.export, self._path = export_button(self, context.settings, exports), ElidedText(role="muted")
        self._choose = button("Choose folder…", self._ask_folder, "folder")
        self.bar = boxed(
            bar := row(
                self._choose,
                button("The study", self.open_study, "study", tip="The captures in this vault"),
                self._path,
                self.export,
            )
        )
        bar.setStretch(2, 1)
        self.notice, self.setup = Notice(), SetupPanel()
        self._first_choice = button("Choose folder…", self._ask_folder, "folder", "primary")
        self.empty = EmptyState("analyse", "Measure a sensor", _START, self._first_choice)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self.setLayout(column(self.notice, row(self.setup, self._stack, spacing=10)))
        self.setup.hide()
        self.setup.pattern.editingFinished.connect(self._apply_pattern)
        self.setup.start.clicked.connect(self.start)
        self.setup.cancel.clicked.connect(self.cancel)
        self._progressed.connect(self.setup.show_progress)

    @cached_property
    def results(self) -> Results:
        """Built when first needed, so that opening the page does not hold up the window."""
        results = Results()
        results.pair_chosen.connect(self.pair_chosen)
        self._stack.addWidget(results)
        return results

    def open_folder(self, folder: Path) -> None:
        if self.setup.cancel.isVisibleTo(self):
            self.notice.say(
                "An evaluation is running. Cancel it, or wait, before choosing another folder.", "warning"
            )
            return
        self._folder, self._pattern, self.survey = folder, self.setup.pattern.text(), None
        self._path.setText(short_path(folder))
        set_tip(self._path, str(folder))
        self.setup.show()
        self._first_choice.hide()
        self.setup.show_survey(None)
        self._say("Looking through the folder…")
        pattern, progress = self._pattern, self._new_progress()
        self.worker.submit(
            lambda: survey_folder(folder, pattern, progress), self._surveyed, self._no_set, _JOB
        )

    def open_study(self) -> None:
        if not self.setup.cancel.isVisibleTo(self):
            self._folder, self.survey, people = None, None, self._context.people
            self._path.setText("The study's captures")
            self.setup.show()
            self._first_choice.hide()
            self.setup.show_survey(None)
            self.worker.submit(lambda: survey_study(people), self._surveyed, self._no_set, _JOB)

    def start(self) -> None:
        self._apply_pattern()
        survey, options, people = self.survey, self.setup.options, self._context.people
        if survey is None:
            return
        progress = self._new_progress()
        self._show_running(True)
        self.results.ensurePolished()
        self.setup.show_progress("Starting", 0, 0)
        self._say("Evaluating…", "The other pages can be used meanwhile.")
        self.worker.submit(
            lambda: Findings.of(evaluate(people.engine, survey, options, progress)),
            self._done,
            self._failed,
            _JOB,
        )

    def cancel(self) -> None:
        self._stop.set()

    def shut_down(self) -> None:
        self.cancel()
        self.worker.close()

    def export_report(self, path: Path) -> None:
        self._export(path, write_report)

    def export_scores(self, path: Path) -> None:
        self._export(path, write_scores)

    def _new_progress(self) -> Progress:
        """For a new job, which ends the one before."""
        self.cancel()
        self._stop = threading.Event()
        return Progress(self._progressed.emit, self._stop.is_set)

    def _apply_pattern(self) -> None:
        if self._folder and self.setup.pattern.text() != self._pattern:
            self.open_folder(self._folder)

    def _surveyed(self, survey: Survey) -> None:
        self.survey = survey
        self.setup.show_survey(survey)
        self._say("Ready to evaluate", "Check what was found, choose a protocol, and press Evaluate.")

    def _no_set(self, error: Exception) -> None:
        self._say("This folder cannot be evaluated", str(error))

    def _done(self, findings: Findings) -> None:
        self._show_running(False)
        self.results.show_findings(findings)
        self._stack.setCurrentWidget(self.results)
        self.export.setEnabled(True)

    def _failed(self, error: Exception) -> None:
        self._show_running(False)
        if isinstance(error, Cancelled):
            self._say("Cancelled", "Press Evaluate to start again.")
        else:
            self._say("The evaluation stopped", str(error))

    def _show_running(self, is_running: bool) -> None:
        self.setup.show_running(is_running)
        self._choose.setEnabled(not is_running)

    def _say(self, title: str, text: str = "") -> None:
        self.notice.clear()
        self.empty.say(title, text)
        self._stack.setCurrentWidget(self.empty)
        self.export.setEnabled(False)

    def _ask_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder of labelled images"):
            self.open_folder(folder)

    def _export(self, path: Path, write: Callable[[Evaluation, Path], None]) -> None:
        if evaluation := self.results.evaluation:
            self.notice.say(f"Writing {path}…")
            saved = f"Saved {path}"
            self.worker.submit(
                lambda: write(evaluation, path),
                lambda _: self.notice.say(saved, "good"),
                self.notice.show_error,
            )
