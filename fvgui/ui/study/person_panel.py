"""One person: their consent and notes, their captures, and the start of their next visit."""

from collections.abc import Collection, Mapping
from datetime import date

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSpinBox, QStackedWidget

from fvgui.domain.person import Person
from fvgui.domain.study import Capture, Participation, Plan
from fvgui.domain.wording import counted
from fvgui.people.review import Flag
from fvgui.ui.context import Context
from fvgui.ui.study.capture_actions import CaptureActions
from fvgui.ui.study.gallery import CaptureGallery, capture_words
from fvgui.ui.study.people_actions import PeopleActions
from fvgui.ui.study.snapshot import consent_words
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
    set_style,
)
from fvgui.ui.widgets.dialogs import confirm
from fvgui.ui.widgets.messages import EmptyState


class PersonPanel(Panel):
    """Shows one participant's consent, notes and captures, with the buttons that act on them."""

    visit_requested = Signal(str, int, object)
    """With the person's name, the visit, and any capture that is to be replaced."""

    def __init__(
        self, context: Context, people_actions: PeopleActions, capture_actions: CaptureActions
    ) -> None:
        super().__init__()
        self._context, self._plan = context, Plan()
        self.shown: Participation | None = None
        self._flags: Mapping[str, Flag] = {}
        self.name, self.consent = Text(role="title", wrap=True), ElidedText(role="small")
        self.notes, self.detail = Text(role="small", wrap=True), Text(role="small", wrap=True)
        for text in (self.name, self.notes, self.detail):
            text.setMinimumWidth(80)
        self.gallery = CaptureGallery()
        self.visit = QSpinBox(prefix="Visit ", minimum=1)
        self.visit.setAccessibleName("Visit")
        self.start = button("Start", self._start, "play", "primary", "Enter")
        entries = {
            "Consent…": lambda: people_actions.change_consent(self._participation.person),
            "Rename…": lambda: people_actions.rename(self._participation.person),
            "Notes…": lambda: people_actions.edit_notes(self._participation.person),
            "Renumber a visit…": lambda: capture_actions.renumber(self._participation),
            "Ask for excused fingers again": lambda: people_actions.end_excuses(self._participation.person),
            "Withdraw…": lambda: people_actions.withdraw(self._participation.person),
        }
        self.edit = menu_button("Edit", "", entries, "Name, consent, notes, visits and withdrawal")
        self.record_consent = button("Record consent…", entries["Consent…"], role="primary")
        self.inspect = button(
            "Inspect",
            lambda: capture_actions.inspect(self._participation, self._first),
            tip="See it against the enrolment",
        )
        self.retake = button("Retake", self._retake, tip="Replace it by a new placement")
        self.refile = button(
            "Move…",
            lambda: capture_actions.move(
                self._participation, self.gallery.selected, self._flags.get(self._first.id)
            ),
            tip="File it under another finger, visit or person",
        )
        self.approve = button(
            "Approve",
            lambda: capture_actions.approve(self.gallery.selected),
            tip="It is right as it is, and leaves To review",
        )
        self.delete = button(
            "Delete…", lambda: capture_actions.delete(self.gallery.selected), role="danger", tip="Delete"
        )
        self._lay_out()
        self.gallery.chosen.connect(self._show_selection)
        self.gallery.activated.connect(self.inspect.click)
        QShortcut(
            QKeySequence.StandardKey.Delete, self.gallery, context=Qt.ShortcutContext.WidgetShortcut
        ).activated.connect(self.delete.click)
        self.show_person(None, self._plan, {})

    @property
    def _participation(self) -> Participation:
        assert self.shown, "the panel is disabled while it shows nobody"
        return self.shown

    @property
    def _first(self) -> Capture:
        return self.gallery.selected[0]

    def show_person(self, participation: Participation | None, plan: Plan, flags: Mapping[str, Flag]) -> None:
        is_as_before = participation == self.shown and plan == self._plan
        self.shown, self._plan, self._flags = participation, plan, flags
        person = participation and participation.person
        self.setEnabled(person is not None)
        self.name.setText(person.name if person else "")
        self.consent.setText(consent_words(person) if person else "")
        set_style(
            self.consent,
            "tone",
            "warning" if person and person.is_participant and not person.consent_day else "",
        )
        self.notes.setText("   ·   ".join(_notes_on(person)) if person else "")
        self.notes.setVisible(bool(self.notes.text()))
        if participation and not is_as_before:
            self.visit.setMaximum(plan.visits)
            self.visit.setValue(participation.next_visit(plan, date.today()) or plan.visits)
        may_start = bool(person and person.consent_day)
        self.record_consent.setVisible(person is not None and not may_start)
        lacks_something = may_start and bool(participation and participation.missing(plan))
        self.visit.setVisible(lacks_something)
        self.start.setVisible(lacks_something)
        self.start.setEnabled(lacks_something and self._context.source is not None)
        captures = participation.captures if participation else ()
        self._empty.say("No captures yet" if person else "", self._advice(may_start) if person else "")
        self._stack.setCurrentWidget(self._pictures if captures else self._empty)
        self.gallery.show_captures(self._context.people, captures, flags)

    def select(self, captures: Collection[Capture]) -> None:
        self.gallery.select({each.id for each in captures})

    def _advice(self, may_start: bool) -> str:
        if not may_start:
            return "Nothing is captured without consent."
        return (
            "Press Enter to start the visit."
            if self._context.source
            else "Choose a sensor at the top, then start."
        )

    def _lay_out(self) -> None:
        self._stack, self._empty = QStackedWidget(), EmptyState("image", "")
        buttons = row(self.inspect, self.retake, self.refile, self.approve, STRETCH, self.delete, spacing=6)
        pictures = column(self.gallery, self.detail, buttons)
        pictures.setStretch(0, 1)
        self._stack.addWidget(self._empty)
        self._pictures = boxed(pictures)
        self._stack.addWidget(self._pictures)
        top = row(
            column(self.name, self.consent, spacing=0),
            self.edit,
            self.visit,
            self.start,
            self.record_consent,
            spacing=6,
        )
        top.setStretch(0, 1)
        self.body.addLayout(column(top, self.notes, spacing=2))
        self.body.addWidget(self._stack, 1)
        self.setMinimumWidth(450)

    def _show_selection(self) -> None:
        selected = self.gallery.selected
        flags = list(dict.fromkeys(flag.words for each in selected if (flag := self._flags.get(each.id))))
        if len(selected) == 1:
            self.detail.setText(capture_words(selected[0], self._flags.get(selected[0].id)))
        elif selected:
            self.detail.setText(" ".join([f"{counted(len(selected), 'capture')} selected.", *flags[:1]]))
        else:
            self.detail.setText("Select a capture, or a whole row by its name.")
        set_style(self.detail, "tone", "warning" if flags else "")
        self.inspect.setEnabled(len(selected) == 1)
        self.retake.setEnabled(len(selected) == 1 and self._context.source is not None)
        self.approve.setEnabled(bool(flags))
        for action in (self.refile, self.delete):
            action.setEnabled(bool(selected))

    def _start(self) -> None:
        participation = self._participation
        visit = self.visit.value()
        today = date.today()
        name, due_on = participation.person.name, participation.due_on(self._plan, visit)
        days = participation.visit_days()
        if due_on and due_on > today:
            reason = f"By the plan, it is due from {due_on}."
        elif visit not in days and today in days.values():
            reason = f"{name} has had a visit today."
        else:
            self.visit_requested.emit(name, visit, None)
            return
        confirm(
            self,
            f"Start visit {visit} already?",
            reason,
            "Start",
            lambda: self.visit_requested.emit(name, visit, None),
        )

    def _retake(self) -> None:
        self.visit_requested.emit(self._participation.person.name, self._first.visit, self._first)


def _notes_on(person: Person) -> list[str]:
    excused = [f"Excused: {finger.words}, visit {visit}" for finger, visit in person.excused]
    return [f"{heading}: {note}" for heading, note in person.notes.items()] + excused
