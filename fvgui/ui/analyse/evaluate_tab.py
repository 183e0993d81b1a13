"""Evaluate: error rates of folders of labelled images, and of score files."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget

from fvgui.baselines.own import MethodError, method_names_in
from fvgui.datasets.lists import survey_lists, survey_training_list
from fvgui.datasets.progress import Cancelled, Progress
from fvgui.datasets.study_survey import survey_study
from fvgui.datasets.survey import Survey, survey_folder, survey_training
from fvgui.domain.errors import FvguiError
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.comparison import Comparison, check_result_count
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.failures import with_images
from fvgui.evaluation.history import keep, kept_runs
from fvgui.evaluation.methods import check_any_can_fit
from fvgui.evaluation.report.charts import Chart
from fvgui.evaluation.report.evaluation_page import write_report
from fvgui.evaluation.report.plots import FORMATS, write_plot, write_plots
from fvgui.evaluation.report.summary import result_notes
from fvgui.evaluation.report.tables import error_table, write_tables
from fvgui.evaluation.result import Evaluation, Result
from fvgui.evaluation.run_file import RUN_SUFFIX, open_result, open_run, save_run
from fvgui.evaluation.score_file import write_scores
from fvgui.ui.analyse.exports import export_button, when_permitted
from fvgui.ui.analyse.result_tabs import ResultTabs
from fvgui.ui.analyse.results import PreparedResult
from fvgui.ui.analyse.setup_panel import SetupPanel
from fvgui.ui.context import Context
from fvgui.ui.widgets.basics import ElidedText, boxed, button, row, set_tip
from fvgui.ui.widgets.dialogs import Dialog
from fvgui.ui.widgets.file_dialogs import choose_files, choose_folder, choose_new_file
from fvgui.ui.widgets.messages import BOTTOM_RIGHT, Banner, EmptyState
from fvgui.ui.wording import short_path
from fvgui.ui.worker import Worker

_JOB = "evaluate"
_FILES = f"Score files and runs (*.csv *.tsv *.xlsx *.txt scores* *{RUN_SUFFIX});;All files (*)"
_START = (
    "Choose a folder of labelled finger images, a score file or a saved run, or drop one here.\n"
    "The common research layouts, fvgui's own collections and one folder per finger are recognised."
)


class EvaluateTab(QWidget):
    """Surveys a folder, evaluates it on a worker of its own, and shows and exports the results."""

    pair_chosen = Signal(object, int)
    _progressed = Signal(str, int, int)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.worker = Worker(self)
        self.survey: Survey | None = None
        self._folder: Path | None = None
        self._pattern = ""
        self._is_running = False
        self._stop, self._closing = threading.Event(), threading.Event()
        exports = {"report.html": self.export_report, "scores.csv": self.export_scores}
        exports |= {f"plots.{kind}": self.export_plots for kind in FORMATS}
        exports |= dict.fromkeys(("tables.csv", "tables.tex"), self.export_tables)
        exports |= {"errors.csv": self.export_errors, f"run{RUN_SUFFIX}": self.export_run}
        self.export, self._path = export_button(self, exports), ElidedText(role="muted")
        self._export_entries = dict(zip(exports, self.export.menu().actions(), strict=True))
        self._choose = button("Choose folder…", self._ask_folder, "folder")
        study = button("The study", self.open_study, "study", tip="The captures in this vault")
        scores = button(
            "Open…", self._ask_scores, "import", tip="Add a saved run, or a score file such as bob.bio's"
        )
        bar = row(self._choose, study, scores, self._path, self.export)
        bar.setStretch(3, 1)
        self.bar = boxed(bar)
        self.notice = Banner(self, BOTTOM_RIGHT)
        self.setup = SetupPanel()
        self._first_choice = button("Choose folder…", self._ask_folder, "folder", "primary")
        self.empty = EmptyState("analyse", "Measure a sensor", _START, self._first_choice)
        self._stack = QStackedWidget()
        self.results = ResultTabs(self.worker)
        for page in (self.empty, self.results):
            self._stack.addWidget(page)
        self.results.pair_chosen.connect(self.pair_chosen)
        self.results.save_asked.connect(self._save_plot)
        self.results.changed.connect(self._show_results)
        self.results.renamed.connect(self._keep_again)
        self.results.failed.connect(self.notice.show_error)
        self.setLayout(row(self.setup, self._stack, spacing=10))
        self.setup.hide()
        self.setup.pattern.editingFinished.connect(self._apply_pattern)
        self.setup.start.clicked.connect(self.start)
        self.setup.cancel.clicked.connect(self.cancel)
        self._progressed.connect(self.setup.show_progress)
        self.results.images_asked.connect(self._ask_images)
        self.setup.method_file_chosen.connect(self.open_method)
        self.setup.lists_changed.connect(self._follow_lists)
        self._has_history = False

    def showEvent(self, event: QShowEvent) -> None:
        self._open_history()

    def open_method(self, file: Path) -> None:
        """Offers the classes in an analyst's Python file as methods."""
        self.worker.submit(
            partial(method_names_in, file), partial(self.setup.offer_methods, file), self._show_error
        )

    def open_scores(self, paths: list[Path]) -> None:
        """Adds a result for each score file or saved run."""
        progress = Progress(is_cancelled=self._closing.is_set)
        for path in paths:
            self.notice.say(f"Reading {path.name}…")
            self.worker.submit(
                partial(self._find, partial(open_result, path, 0, progress)),
                self._add,
                self.notice.show_error,
            )

    def open_folder(self, folder: Path) -> None:
        """Finds the labelled images in a folder, ready for `start`."""
        if self._is_running:
            self.notice.say(
                "An evaluation is running. Cancel it, or wait, before choosing another folder.", "warning"
            )
            return
        if folder != self._folder:
            self.setup.forget_lists()
        self._folder = folder
        self._pattern = self.setup.pattern.text()
        self.survey = None
        self._path.setText(short_path(folder))
        set_tip(self._path, str(folder))
        self.setup.show()
        self._first_choice.hide()
        self.setup.show_survey(None)
        self._say("Looking through the folder…")
        lists, progress = self.setup.lists, self._new_progress()
        look = (
            partial(survey_lists, folder, lists) if lists else partial(survey_folder, folder, self._pattern)
        )
        self.worker.submit(partial(look, progress), self._surveyed, self._no_set, _JOB)

    def open_study(self) -> None:
        """Takes the vault's captures as the data set, ready for `start`."""
        if not self._is_running:
            self._folder, self.survey, people = None, None, self._context.people
            self.setup.forget_lists()
            self._path.setText("The study's captures")
            self.setup.show()
            self._first_choice.hide()
            self.setup.show_survey(None)
            self.worker.submit(lambda: survey_study(people), self._surveyed, self._no_set, _JOB)

    def start(self) -> None:
        """Evaluates the data set with the options that are chosen."""
        self._apply_pattern()
        survey, options, people = self.survey, self.setup.options, self._context.people
        if survey is None:
            return
        progress = self._new_progress()
        self._show_running(True)
        self.results.single.ensurePolished()
        self.setup.show_progress("Starting", 0, 0)
        self._say("Evaluating…", "The other pages can be used meanwhile.")
        model: Path | None = self.setup.model.currentData()
        name = [survey.folder.name if self._folder else "The study", *options.departures]
        name += [self.setup.model.currentText()] if model else []
        training_folder, lists, pattern = self.setup.training_folder, self.setup.lists, self._pattern
        name += [f"trained on {training_folder.name}"] if training_folder else []

        def measure() -> Result:
            engine = Engine(model) if model else people.engine
            if training_folder:
                check_any_can_fit([options.variant], engine)
                training: Survey | None = survey_training(training_folder, pattern, progress)
            else:
                training = survey_training_list(survey.folder, lists, progress) if lists else None
            return replace(
                evaluate(engine, survey, options, progress, training=training), name=", ".join(name)
            )

        self.worker.submit(lambda: _kept(self._find(measure)), self._done, self._failed, _JOB)

    def cancel(self) -> None:
        self._stop.set()

    def shut_down(self) -> None:
        self.cancel()
        self._closing.set()
        self.worker.close()
        self.results.viewer.close()

    def export_report(self, path: Path) -> None:
        self._export(path, partial(write_report, self._shown))

    def export_scores(self, path: Path) -> None:
        self._export(path, partial(write_scores, self._shown.results[0]))

    def export_plots(self, path: Path) -> None:
        assert self.results.shown
        self._export(path, partial(write_plots, self.results.shown[1]), names_people=False)

    def export_tables(self, path: Path) -> None:
        self._export(path, partial(write_tables, self._shown), names_people=False)

    def export_errors(self, path: Path) -> None:
        results = self._shown.results
        self._export(path, lambda path: error_table(results).save(path))

    def export_run(self, path: Path) -> None:
        self._export(path, partial(save_run, self._shown.results[0]))

    @property
    def _shown(self) -> Comparison:
        assert self.results.shown
        return self.results.shown[0]

    def _open_history(self) -> None:
        """Opens the results of earlier sessions, when this tab is first seen."""
        if not self._has_history:
            self._has_history = True
            for path in kept_runs():
                self.worker.submit(
                    partial(_reopened, path), self.results.add, self.notice.show_error, str(path)
                )

    def _find(self, measure: Callable[[], Result]) -> PreparedResult:
        check_result_count(len(self.results.findings) + 1)
        return PreparedResult.of(measure())

    def _new_progress(self) -> Progress:
        """Cancels the running job, and returns the progress reporter for the next."""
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
        self._say("This folder cannot be evaluated", str(error), "warning")

    def _done(self, findings: PreparedResult) -> None:
        self._show_running(False)
        self._add(findings)

    def _add(self, findings: PreparedResult) -> None:
        if self.notice.property("tone") != "bad":  # Another file's error, of several that were dropped.
            self.notice.clear()
        self.results.add(findings)
        if notes := [*result_notes(findings.result), *findings.notes]:
            self.notice.say(" ".join(notes), "warning")

    def _show_results(self) -> None:
        has_results = bool(self.results.findings)
        self._stack.setCurrentWidget(self.results if has_results else self.empty)
        shown = self.results.shown
        self.export.setEnabled(shown is not None)
        if shown:
            first, *others = shown[0].results
            entries = self._export_entries
            entries["scores.csv"].setEnabled(isinstance(first, Evaluation) and not others)
            entries["errors.csv"].setEnabled(any(each.table for each in shown[0].results))
            entries[f"run{RUN_SUFFIX}"].setEnabled(not others)
        if not has_results:
            self.empty.say("Measure a sensor", _START)

    def _failed(self, error: Exception) -> None:
        self._show_running(False)
        if isinstance(error, Cancelled):
            self._say("Cancelled", "Press Evaluate to start again.")
        else:
            self._say("The evaluation stopped", _first_line(error), "warning")
            self._show_traceback(error)

    def _show_error(self, error: Exception) -> None:
        self.notice.say(_first_line(error), "bad")
        self._show_traceback(error)

    def _show_traceback(self, error: Exception) -> None:
        if isinstance(error, MethodError) and (lines := str(error).partition("\n")[2]):
            text = QPlainTextEdit(lines, readOnly=True, tabChangesFocus=True)
            text.setAccessibleName("Traceback")
            text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
            text.setFixedHeight(240)
            dialog = Dialog(
                self, _first_line(error), "Each run reads your file anew.", "Close", text, cancel=""
            )
            dialog.setFixedWidth(760)
            dialog.open()

    def _follow_lists(self) -> None:
        if self._folder:
            self.open_folder(self._folder)
        else:
            self.setup.forget_lists()
            self.notice.say("Lists name files, so choose a folder first.", "warning")

    def _ask_images(self) -> None:
        old = self.results.findings[self.results.bar.currentIndex()]

        def find(folder: Path) -> PreparedResult:
            new = replace(old, result=with_images(old.result, folder))
            return _kept(new) if new.kept else new

        if folder := choose_folder(self, "Choose the folder that holds the images"):
            self.worker.submit(
                partial(find, folder), partial(self.results.exchange, old), self.notice.show_error
            )

    def _keep_again(self, findings: PreparedResult) -> None:
        if findings.kept:
            self.worker.submit(partial(keep, findings.result, findings.kept), failed=self.notice.show_error)

    def _show_running(self, is_running: bool) -> None:
        self._is_running = is_running
        self.setup.show_running(is_running)
        self._choose.setEnabled(not is_running)

    def _say(self, title: str, text: str = "", tone: str = "info") -> None:
        """Shows a message in place of the results or, if there are some, above them."""
        self.notice.clear()
        self.empty.say(title, text)
        if self.results.findings:
            sentence = title if title.endswith("…") else f"{title}."
            self.notice.say(f"{sentence} {text}", tone)

    def _ask_scores(self) -> None:
        self.open_scores(choose_files(self, "Choose score files or saved runs", _FILES))

    def _save_plot(self, chart: Chart, name: str) -> None:
        if path := choose_new_file(self, "Save the plot", name, f"Plots (*{Path(name).suffix})"):
            self._export(path, partial(write_plot, chart), names_people=False)

    def _ask_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder of labelled images"):
            self.open_folder(folder)

    def _export(
        self, path: Path, write: Callable[[Path], list[Path] | None], names_people: bool = True
    ) -> None:
        def tell(paths: list[Path] | None) -> None:
            self.notice.say(
                f"Saved {', '.join(each.name for each in paths or [path])} in {path.parent}", "good"
            )

        def save() -> None:
            self.notice.say(f"Writing {path}…")
            self.worker.submit(partial(copies.export_file, path, owners, write), tell, self.notice.show_error)

        owners = {key for each in self._shown.results for key in each.owners} if names_people else set()
        copies = self._context.people.copies
        when_permitted(self._context, self, owners, save)


def _kept(findings: PreparedResult) -> PreparedResult:
    """Saves a result in the history. If that fails, the result is still shown, with a note."""
    try:
        return replace(findings, kept=keep(findings.result, findings.kept))
    except FvguiError as error:
        return replace(findings, notes=(f"This result will be lost on quitting. {error}",))


def _reopened(path: Path) -> PreparedResult:
    return replace(PreparedResult.of(open_run(path)), kept=path)


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
