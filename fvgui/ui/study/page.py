"""A study's participants against its plan, and the walk through one person's fingers."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from fvgui.domain.person import name_key
from fvgui.domain.study import Participant, Plan
from fvgui.domain.wording import counted
from fvgui.ui.context import Context
from fvgui.ui.page import Page
from fvgui.ui.study.actions import StudyActions
from fvgui.ui.study.walk_panel import WalkPanel
from fvgui.ui.widgets.basics import ElidedText, Panel, boxed, button, column, menu_button, row, split_row
from fvgui.ui.widgets.messages import EmptyState, Notice
from fvgui.ui.widgets.table import Table


class StudyPage(Page):
    evaluation_requested = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.plan = Plan()
        self._everyone: list[Participant] = []
        self._chosen = ""
        self._is_in_front = False
        self.notice = Notice()
        self.commands = commands = StudyActions(context, self, self.notice)
        self.plan_words = ElidedText(role="muted")
        self.search = QLineEdit(placeholderText="Search participants", clearButtonEnabled=True)
        self.search.setAccessibleName("Search participants")
        self.grid = Table("Participants", {"Person": 0}, self._cells)
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.panel = WalkPanel(context, commands)
        adding = {
            "Type a name…": commands.type_participant,
            "From CSV or XLSX…": commands.choose_participants,
        }
        data = {
            "Import a folder…": commands.choose_import,
            "Export everything…": commands.export_all,
            "Evaluate the captures": self.evaluation_requested.emit,
        }
        self.change_plan = button("Plan…", lambda: commands.change_plan(self.plan), "edit")
        self.add, self.data = menu_button("Add people", "enrol", adding), menu_button("Data", "folder", data)
        listing = Panel()
        listing.body.addWidget(self.search)
        listing.body.addWidget(self.grid)
        self._stack = QStackedWidget()
        advice = "Set the plan, then add participants by name or from a spreadsheet with a column called id."
        self._stack.addWidget(EmptyState("study", "No participants yet", advice))
        self._stack.addWidget(boxed(split_row({listing: 3, self.panel: 2}, needs_height=True)))
        self._tools = boxed(tools := row(self.change_plan, self.plan_words, self.add, self.data))
        tools.setStretch(1, 1)
        layout = column(self._tools, self.notice, self._stack)
        layout.setStretch(2, 1)
        self.setLayout(layout)

        self.search.textChanged.connect(self._filter)
        self.grid.chosen.connect(self._show_chosen)
        self.grid.activated.connect(self.panel.start.click)
        self.panel.changed.connect(self._read)
        self.panel.walking.connect(self._lock)
        commands.added.connect(self._choose)
        context.contents_changed.connect(self._read)
        context.source_changed.connect(self.notice.clear)

    def entered(self) -> None:
        self._is_in_front = True
        self.panel.set_in_front(True)
        self.grid.setFocus()
        self._read()

    def left(self) -> None:
        self._is_in_front = False
        self.panel.set_in_front(False)

    def open_paths(self, paths: list[Path]) -> None:
        (self.commands.preview_import if paths[0].is_dir() else self.commands.add_from)(paths[0])

    def shut_down(self) -> None:
        self.commands.shut_down()

    def _read(self) -> None:
        if self._is_in_front:
            study = self.context.people.study
            self.context.worker.submit(
                lambda: (study.plan(), study.participants(), study.damage()),
                self._show,
                lambda _: self._show((Plan(), [], [])),
                "study",
            )

    def _show(self, found: tuple[Plan, list[Participant], list[str]]) -> None:
        plan, self._everyone, damage = found
        if plan != self.plan or self.grid.model().columnCount() == 1:
            self.plan, wide = plan, max(100, 30 + 30 * plan.visits)
            self.grid.set_columns(
                {"Person": 130, "Consent": 100, "Missing": 76}
                | {each.words.capitalize(): wide for each in plan.fingers}
            )
        short = sum(bool(each.missing(plan)) for each in self._everyone)
        sizes = [(len(plan.fingers), "finger"), (plan.visits, "visit"), (plan.placements, "placement")]
        people = counted(len(self._everyone), "person", "people")
        done = f" {len(self._everyone) - short:,} of {people} complete." if self._everyone else ""
        self.plan_words.setText(f"{' × '.join(counted(*size) for size in sizes)}.{done}")
        self._stack.setCurrentIndex(bool(self._everyone))
        if damage:
            self.notice.say(damage[0], "bad")
        self._filter()

    def _cells(self, person: Participant) -> list[str]:
        """A finger's cell has one sign for each visit: complete, untouched, or the placements so far."""
        counts, plan = person.counts(), self.plan

        def sign(count: int) -> str:
            return "✓" if count >= plan.placements else f"{count}/{plan.placements}" if count else "○"

        fingers = (
            "   ".join(sign(counts[each, visit + 1]) for visit in range(plan.visits)) for each in plan.fingers
        )
        return [
            person.person,
            str(person.consent or "None"),
            str(sum(person.missing(plan).values())),
            *fingers,
        ]

    def _filter(self) -> None:
        words = name_key(self.search.text())
        rows = [each for each in self._everyone if not words or words in name_key(each.person)]
        self.grid.show_rows(
            rows, next((number for number, each in enumerate(rows) if each.person == self._chosen), 0)
        )

    def _choose(self, person: str) -> None:
        self._chosen = person

    def _show_chosen(self) -> None:
        if chosen := self.grid.selected:
            self._chosen = chosen.person
        self.panel.show_participant(chosen, self.plan)

    def _lock(self, is_walking: bool) -> None:
        """One label is on the screen while fingers are captured, and nothing can change it."""
        for part in (self._tools, self.search, self.grid):
            part.setDisabled(is_walking)
        if not is_walking:
            self.grid.setFocus()
