"""The Study page's commands: the plan, participants, and data in and out."""

import threading
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QProgressBar, QSpinBox, QWidget

from fvgui.datasets.data_sets import Imported, export_set, import_set
from fvgui.datasets.progress import Progress
from fvgui.datasets.survey import FingerImages, Survey, survey_folder
from fvgui.domain.person import Finger, clean_name
from fvgui.domain.study import MOST_PLACEMENTS, MOST_VISITS, Participant, Plan
from fvgui.evaluation.report.summary import describe_survey
from fvgui.people.participant_file import read_participants
from fvgui.ui.context import Context
from fvgui.ui.vault.actions import Actions
from fvgui.ui.widgets.basics import boxed, button
from fvgui.ui.widgets.dialogs import Dialog, ask_text, confirm
from fvgui.ui.widgets.file_dialogs import choose_file, choose_folder, choose_new_file
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.widgets.table import Table
from fvgui.ui.worker import Worker


class _Signals(QObject):
    added = Signal(str)
    progressed = Signal(str, int, int)


class StudyActions(Actions):
    def __init__(self, context: Context, page: QWidget, notice: Notice) -> None:
        super().__init__(context, page, notice)
        self._signals, self.worker = _Signals(page), Worker(page)
        self.added, self._progressed = self._signals.added, self._signals.progressed
        self._stop = threading.Event()

    def shut_down(self) -> None:
        self._stop.set()
        self.worker.close()

    def change_plan(self, plan: Plan) -> None:
        study, grid = self._context.people.study, QGridLayout()
        boxes = {finger: QCheckBox(finger.words.capitalize()) for finger in Finger}
        for number, (finger, box) in enumerate(boxes.items()):
            box.setChecked(finger in plan.fingers)
            grid.addWidget(box, number % 5, number // 5)
        visits = QSpinBox(prefix="Visits: ", minimum=1, maximum=MOST_VISITS, value=plan.visits)
        placements = QSpinBox(
            prefix="Placements at each: ", minimum=1, maximum=MOST_PLACEMENTS, value=plan.placements
        )
        for column, field in enumerate((visits, placements)):
            field.setAccessibleName(field.prefix())
            grid.addWidget(field, 5, column)
        grid.setContentsMargins(0, 0, 0, 0)

        def save() -> None:
            chosen = (
                tuple(each for each, box in boxes.items() if box.isChecked()),
                visits.value(),
                placements.value(),
            )
            self._run(lambda: study.set_plan(Plan(*chosen)), "The plan is saved.")

        dialog = Dialog(
            self._page, "The study's plan", "A change erases nothing that is captured.", "Save", boxed(grid)
        )
        dialog.accepted.connect(save)
        dialog.open()

    def type_participant(self) -> None:
        study = self._context.people.study
        name = QLineEdit(placeholderText="Name or ID")
        consent = QCheckBox("They have given consent today")
        name.setAccessibleName("Name or ID")

        def add() -> None:
            text, given = name.text(), date.today() if consent.isChecked() else None
            self._run(
                lambda: study.add([Participant(clean_name(text), given)]),
                f"{text.strip()} is a participant.",
                lambda: self.added.emit(clean_name(text)),
            )

        dialog = Dialog(
            self._page, "Add a participant", "Nothing is captured without consent.", "Add", name, consent
        )
        dialog.accepted.connect(add)
        dialog.open()

    def choose_participants(self) -> None:
        if path := choose_file(
            self._page, "Add participants", "Spreadsheets (*.csv *.xlsx *.txt *.tsv);;All files (*)"
        ):
            self.add_from(path)

    def add_from(self, path: Path) -> None:
        study = self._context.people.study
        self._run(lambda: study.add(read_participants(path)), f"Everyone in {path.name} is a participant.")

    def set_consent(self, person: str, given: date | None) -> None:
        study = self._context.people.study
        taken_back = f"Nothing more is captured of {person}. Withdraw erases what is kept."
        self._run(
            lambda: study.set_consent(person, given),
            f"Recorded the consent of {person}." if given else taken_back,
        )

    def withdraw(self, person: str) -> None:
        people = self._context.people
        confirm(
            self._page,
            f"Withdraw {person}?",
            "Their captures, templates, consent, notes and log entries are erased. This cannot be undone.",
            "Withdraw",
            lambda: self._guarded(
                "erase", lambda: self._run(lambda: people.delete(person), f"{person} is erased.")
            ),
        )

    def choose_import(self) -> None:
        if folder := choose_folder(self._page, "Import a folder of labelled images"):
            self.preview_import(folder)

    def preview_import(self, folder: Path, pattern: str = "") -> None:
        people = self._context.people

        def ask_pattern(error: object = "Fields are person, hand, finger, visit and image.") -> None:
            ask_text(
                self._page,
                "Say how the folder is laid out",
                str(error),
                "Preview",
                lambda text: self.preview_import(folder, text),
                pattern or "{person}/{finger}_{image}",
            )

        def cells(finger: FingerImages) -> tuple[str, str, str]:
            which = finger.finger.words.capitalize() if finger.finger else "First free label"
            return finger.spelling, which, str(len(finger.entries))

        def preview(survey: Survey) -> None:
            table = Table("Fingers to import", {"Person": 0, "Finger": 150, "Images": 80}, cells)
            table.setFixedHeight(240)
            table.show_rows(survey.fingers)
            text = f"{describe_survey(survey)} ({survey.layout}). Only what the vault lacks is added."
            dialog = Dialog(self._page, f"Import {folder.name}?", text, "Import", table)
            other = button("Another layout…", dialog.reject)
            other.clicked.connect(lambda: ask_pattern())
            dialog.buttons.insertWidget(0, other)
            dialog.accepted.connect(
                lambda: self._long(
                    "Importing", lambda progress: import_set(people, survey, progress), self._imported
                )
            )
            dialog.open()

        self.worker.submit(
            lambda: survey_folder(folder, pattern, may_be_one=True), preview, ask_pattern, "survey"
        )

    def export_all(self) -> None:
        people = self._context.people
        pseudonyms = QCheckBox("Use pseudonyms, so that no name or path is in it")
        pseudonyms.setChecked(True)

        def export(hides_names: bool) -> None:
            if folder := choose_new_file(self._page, "Name the new folder", "data-set", ""):
                self._long(
                    "Exporting",
                    lambda progress: export_set(people, folder, hides_names, progress),
                    lambda count: self._notice.say(
                        f"Wrote {count:,} images to {folder}. They are not encrypted.", "good"
                    ),
                )

        text = "Every image in the vault goes into a new folder, where anyone can read it."
        confirm(
            self._page,
            "Export without encryption?",
            text,
            "Export",
            lambda: self._guarded("export", partial(export, pseudonyms.isChecked())),
            pseudonyms,
        )

    def _imported(self, done: Imported) -> None:
        self._notice.say(str(done), "good" if done.is_complete else "warning")
        if done.left_out:
            table = Table("Left out", {"File or finger": 230, "Why": 0}, lambda cells: cells)
            table.setFixedHeight(260)
            table.show_rows(list(done.left_out.items()))
            dialog = Dialog(
                self._page, f"Left out: {len(done.left_out):,}", str(done), "Done", table, cancel=""
            )
            dialog.setFixedWidth(820)
            dialog.open()

    def _long(self, title: str, work: Callable[[Progress], object], then: Callable[[Any], object]) -> None:
        bar, stop = QProgressBar(maximum=0), threading.Event()
        self._stop, dialog = stop, Dialog(self._page, title, "Starting…", "Cancel", bar, cancel="")
        bar.setAccessibleName("Progress")

        def show(stage: str, done: int, total: int) -> None:
            if not stop.is_set():
                dialog.text.setText(f"{stage}: {done:,} of {total:,}")
                bar.setRange(0, total)
                bar.setValue(done)

        def end(tell: Callable[[Any], object], result: object) -> None:
            self._progressed.disconnect(show)
            if not stop.is_set():
                dialog.reject()
            self._context.vault_changed.emit()
            tell(result)

        self._progressed.connect(show)
        dialog.finished.connect(stop.set)
        dialog.open()
        progress = Progress(self._progressed.emit, stop.is_set)
        self.worker.submit(lambda: work(progress), partial(end, then), partial(end, self._notice.show_error))
