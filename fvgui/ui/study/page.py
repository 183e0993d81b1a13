"""A study's participants against its plan, their captures, and what is to be reviewed."""

import time
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget, QTabBar

from fvgui.domain.person import name_key
from fvgui.domain.study import Participation
from fvgui.domain.wording import counted
from fvgui.people.review import ReviewItem
from fvgui.ui.context import Context
from fvgui.ui.page import Page
from fvgui.ui.study.capture_actions import CaptureActions
from fvgui.ui.study.data_actions import DataActions
from fvgui.ui.study.people_actions import PeopleActions
from fvgui.ui.study.person_panel import PersonPanel
from fvgui.ui.study.snapshot import ParticipantRow, StudySnapshot, name_width, read_snapshot
from fvgui.ui.study.visit_panel import VisitPanel
from fvgui.ui.widgets.basics import (
    STRETCH,
    ElidedText,
    Panel,
    Text,
    boxed,
    button,
    column,
    menu_button,
    row,
    split_row,
)
from fvgui.ui.widgets.messages import Banner, EmptyState
from fvgui.ui.widgets.table import Table
from fvgui.ui.worker import Worker

TO_REVIEW = 1
"""The index of that tab."""
_SECONDS_BETWEEN_READINGS = 5
"""While captures are compared in the background."""


def _review_cells(item: ReviewItem) -> tuple[str, ...]:
    fingers = {each.finger for each in item.captures}
    which = fingers.pop().words.capitalize() if len(fingers) == 1 else "All"
    count = f" ({len(item.captures)})" if len(item.captures) > 1 else ""
    return item.person.name, f"{which}, visit {item.captures[0].visit}{count}", item.flag.words


class StudyPage(Page):
    """Lists the participants or the captures to review, beside the chosen person's panel."""

    evaluation_requested = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.snapshot = StudySnapshot()
        self._chosen_id, self._chosen_item = "", 0
        self._by_id: dict[str, Participation] = {}
        self._read_at = 0.0
        self.reader, self.comparer = Worker(self), Worker(self)
        self.notice = Banner(self)
        self.people_actions = PeopleActions(context, self, self.notice)
        self.capture_actions = CaptureActions(context, self, self.notice)
        self.data_actions = DataActions(context, self, self.notice)
        self.panel = PersonPanel(context, self.people_actions, self.capture_actions)
        self.visit_panel = VisitPanel(context)
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Parts of the study")
        self.tabs.addTab("Participants")
        self.tabs.addTab("To review")
        self.search = QLineEdit(placeholderText="Search names and notes", clearButtonEnabled=True)
        self.search.setAccessibleName("Search participants")
        self.only_due = QCheckBox("Due only")
        self.plan_words, self.comparing = ElidedText(role="small"), Text(role="small")
        self.grid = Table("Participants", {"Person": 0}, lambda each: each.cells)
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.review = Table("To review", {"Person": 76, "Captures": 160, "Why": 0}, _review_cells)
        self.review.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.change_plan = button(
            "Plan…", lambda: self.people_actions.change_plan(self.snapshot.plan), "edit"
        )
        adding = {
            "Type a name…": self.people_actions.type_participant,
            "From CSV or XLSX…": self.people_actions.choose_list,
        }
        data = {
            "Import a folder…": self.data_actions.choose_import,
            "Export a data set…": self.data_actions.export,
            "Evaluate the captures": self.evaluation_requested.emit,
        }
        self.add, self.data = menu_button("Add people", "enrol", adding), menu_button("Data", "folder", data)
        self._lay_out()
        self._connect()

    def entered(self) -> None:
        self.context.live.set_task(None)
        self._focus_list()
        self._read()

    def left(self) -> None:
        self.visit_panel.end()
        self.comparer.drop("compare")

    def open_paths(self, paths: list[Path]) -> None:
        """Previews the import of a dropped folder, or of a dropped participant list."""
        if paths[0].is_dir():
            self.data_actions.preview_import(paths[0])
        else:
            self.people_actions.preview_list(paths[0])

    def shut_down(self) -> None:
        for actions in (self.people_actions, self.capture_actions, self.data_actions):
            actions.shut_down()
        for worker in (self.reader, self.comparer, self.panel.gallery.worker):
            worker.close()

    def _lay_out(self) -> None:
        participants = column(row(self.search, self.only_due, spacing=12), self.grid, self.plan_words)
        self._reviewing = QStackedWidget()
        nothing = "Captures that are doubted, poor or seemingly misfiled are listed here."
        self._nothing_to_review = EmptyState("check", "Nothing to review", nothing)
        self._reviewing.addWidget(self._nothing_to_review)
        self._reviewing.addWidget(self.review)
        self._lists, listing = QStackedWidget(), Panel()
        self._lists.addWidget(boxed(participants))
        self._lists.addWidget(boxed(column(self._reviewing, self.comparing)))
        listing.body.addWidget(self._lists)
        advice = "Set the plan, then add participants by name or from a spreadsheet."
        self._empty = EmptyState("study", "No participants yet", advice)
        self._both = boxed(split_row({listing: 9, self.panel: 11}, needs_height=True))
        self._stack = QStackedWidget()
        for part in (self._empty, self._both, self.visit_panel):
            self._stack.addWidget(part)
        self._tools = boxed(row(self.tabs, STRETCH, self.change_plan, self.add, self.data))
        layout = column(self._tools, self._stack)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _connect(self) -> None:
        self.tabs.currentChanged.connect(self._lists.setCurrentIndex)
        self.tabs.currentChanged.connect(self._show_chosen)
        self.search.textChanged.connect(self._filter)
        self.only_due.toggled.connect(self._filter)
        self.grid.chosen.connect(self._show_chosen)
        self.review.chosen.connect(self._show_chosen)
        self.grid.activated.connect(self.panel.start.click)
        self.review.activated.connect(self.panel.gallery.setFocus)
        self.panel.visit_requested.connect(self.visit_panel.begin)
        self.visit_panel.began.connect(self._show_visit)
        self.visit_panel.ended.connect(self._leave_visit)
        self.context.contents_changed.connect(self._read)
        self.context.source_changed.connect(self.notice.clear)

    # Reading

    def _read(self) -> None:
        if self.is_in_front and not self.visit_panel.state:
            people = self.context.people
            self.reader.submit(lambda: read_snapshot(people), self._show, self._show_problem, "study")
            self.comparer.submit(people.captures.review.outdated, self._compare, lambda _: None, "compare")

    def _compare(self, person_ids: list[str]) -> None:
        """Compares outdated captures with their templates: a person at a time, and the one in view first."""
        people = self.context.people
        self.comparing.setText(
            f"Still comparing the captures of {counted(len(person_ids), 'person', 'people')}…"
        )
        self.comparing.setVisible(bool(person_ids))
        if not person_ids or self.visit_panel.state:
            return
        first = self._chosen_id if self._chosen_id in person_ids else person_ids[0]
        rest = [each for each in person_ids if each != first]

        def go_on(_result: object) -> None:
            if (
                first == self._chosen_id
                or not rest
                or time.monotonic() - self._read_at > _SECONDS_BETWEEN_READINGS
            ):
                self.reader.submit(lambda: read_snapshot(people), self._show, self._show_problem, "study")
                self._read_at = time.monotonic()
            self._compare(rest)

        self.comparer.submit(lambda: people.captures.review.compare(first), go_on, go_on, "compare")

    # Showing

    def _show(self, snapshot: StudySnapshot) -> None:
        has_other_columns = snapshot.columns != self.snapshot.columns or self.grid.model().columnCount() == 1
        self.snapshot, self._read_at = snapshot, time.monotonic()
        self._by_id = {each.participation.person.id: each.participation for each in snapshot.rows}
        if has_other_columns:
            self.grid.set_columns(snapshot.columns)
        self.plan_words.setText(snapshot.summary)
        self.tabs.setTabText(
            TO_REVIEW, f"To review ({len(snapshot.to_review):,})" if snapshot.to_review else "To review"
        )
        self._reviewing.setCurrentWidget(self.review if snapshot.to_review else self._nothing_to_review)
        if snapshot.damage:
            self.notice.say(snapshot.damage[0], "bad")
        self.review.setColumnWidth(0, name_width(item.person.name for item in snapshot.to_review))
        # The same place in the list, so that the next item follows one that was mended.
        self.review.show_rows(snapshot.to_review, max(0, min(self._chosen_item, len(snapshot.to_review) - 1)))
        self._filter()
        if not self.visit_panel.state:
            had_nobody = self._stack.currentWidget() is self._empty
            self._stack.setCurrentWidget(self._both if snapshot.rows else self._empty)
            if had_nobody and snapshot.rows:
                self._focus_list()

    def _show_problem(self, error: Exception) -> None:
        self._show(StudySnapshot())
        if not self.context.contents.problem:  # That one stands above the page already.
            self.notice.show_error(error)

    def _filter(self) -> None:
        words = name_key(self.search.text())
        only_due = self.only_due.isChecked()
        newcomer = name_key(self.people_actions.newcomer)
        rows = [
            each for each in self.snapshot.rows if words in each.search_text and (each.is_due or not only_due)
        ]
        # The row to select: a person who was just added, or else the one selected before.
        numbers = [number for number, each in enumerate(rows) if name_key(each.cells[0]) == newcomer]
        if numbers:
            self.people_actions.newcomer = ""
        numbers += (
            number for number, each in enumerate(rows) if each.participation.person.id == self._chosen_id
        )
        self.grid.show_rows(rows, next(iter(numbers), 0))

    def _show_chosen(self) -> None:
        item: ReviewItem | None = self.review.selected if self.tabs.currentIndex() == TO_REVIEW else None
        chosen: ParticipantRow | None = self.grid.selected
        participation = chosen.participation if chosen else None
        if item:
            participation = self._by_id.get(item.person.id)
            self._chosen_item = self.snapshot.to_review.index(item)
        if participation:
            self._chosen_id = participation.person.id
        own = [
            each
            for each in self.snapshot.to_review
            if participation and each.person.id == participation.person.id
        ]
        flags = {capture.id: each.flag for each in own for capture in each.captures}
        self.panel.show_person(participation, self.snapshot.plan, flags)
        if item:
            self.panel.select(item.captures)

    def _show_visit(self) -> None:
        self.comparer.drop("compare")
        self.notice.clear()
        self._tools.hide()
        self._stack.setCurrentWidget(self.visit_panel)
        self.visit_panel.setFocus()

    def _leave_visit(self, message: str, tone: str) -> None:
        self._tools.show()
        self._stack.setCurrentWidget(self._both)
        self.notice.say(message, tone)
        self.panel.setEnabled(False)  # Until it has been read again, it would start the same visit.
        if self.is_in_front:
            self._focus_list()
        self.context.vault_changed.emit()

    def _focus_list(self) -> None:
        table = self.review if self.tabs.currentIndex() == TO_REVIEW else self.grid
        table.setFocus()
