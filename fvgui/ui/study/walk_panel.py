"""One participant: their consent, and the live walk through their fingers."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QSpinBox

from fvgui.domain.study import Participant, Plan
from fvgui.station.events import Event, Failed, LiveView, Walked
from fvgui.station.walk import Walk
from fvgui.station.watcher import PLACE_AGAIN
from fvgui.ui.context import Context
from fvgui.ui.study.actions import StudyActions
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Panel, button, column, row
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.wording import RECORDING_ENDED


class WalkPanel(Panel):
    changed = Signal()
    walking = Signal(bool)

    def __init__(self, context: Context, commands: StudyActions) -> None:
        super().__init__()
        self._context = context
        self.walk: Walk | None = None
        self._person: Participant | None = None
        self._is_in_front = False
        self.name, self.notes = ElidedText(role="title"), ElidedText(role="small")
        self.consent = QCheckBox("Consent given")
        self.visit = QSpinBox(prefix="Visit ", minimum=1)
        self.visit.setAccessibleName("Visit")
        self.instruction, self.notice = ElidedText(role="title"), Notice(closable=False)
        self.view = FingerView("Finger to capture", "Choose a sensor at the top")
        self.start = button("Start", self._start, "play", "primary", "Enter")
        self.withdraw = button(
            "Withdraw…",
            lambda: commands.withdraw(self.name.text()),
            role="danger",
            tip="Erase all that is kept of them",
        )
        self.keep = button("Keep anyway", lambda: self._ask(Walk.keep_anyway), role="primary", tip="K")
        self.retake = button(
            "Retake", lambda: self._ask(Walk.retake), "undo", tip="Discard the last placement (Backspace)"
        )
        self.skip = button("Skip finger", lambda: self._ask(Walk.skip), tip="S")
        self.stop = button("Stop", self._stop, tip="What is captured stays (Q)")
        self.setMinimumWidth(440)
        self.body.addLayout(column(self.name, self.notes, spacing=0))
        self.body.addLayout(row(self.consent, STRETCH, self.visit))
        for part in (self.instruction, self.notice, self.view):
            self.body.addWidget(part, part is self.view)
        self.body.addLayout(
            row(self.start, self.keep, self.retake, self.skip, STRETCH, self.withdraw, self.stop, spacing=6)
        )
        for key, action in (("K", self.keep), ("Backspace", self.retake), ("S", self.skip), ("Q", self.stop)):
            QShortcut(QKeySequence(key), action).activated.connect(action.click)
        self.consent.clicked.connect(
            lambda is_given: commands.set_consent(self.name.text(), date.today() if is_given else None)
        )
        context.live.happened.connect(self._handle)
        context.live.viewed.connect(self._show_view)
        context.source_changed.connect(self._stop)
        self._show()

    def set_in_front(self, is_in_front: bool) -> None:
        self._is_in_front = is_in_front
        self._stop()
        self._context.live.ask(None, is_paused=not is_in_front)

    def show_participant(self, person: Participant | None, plan: Plan) -> None:
        if self.walk is None:
            is_other = not (person and self._person and person.person == self._person.person)
            self._person = person
            self.visit.setMaximum(plan.visits)
            if person and (is_other or all(visit != self.visit.value() for _, visit in person.missing(plan))):
                self.visit.setValue(next((visit for _, visit in person.missing(plan)), plan.visits))
            if is_other:
                self.notice.clear()
            self._show()

    def _start(self) -> None:
        def begin(walk: Walk) -> None:
            if self._is_in_front and walk.person == self.name.text():
                self.walk = walk
                self._context.replay()
                self._context.live.ask(walk)
                self.walking.emit(True)
                self._walked()

        people, person, visit = self._context.people, self.name.text(), self.visit.value()
        self._context.worker.submit(
            lambda: Walk(people, person, visit), begin, self.notice.show_error, "walk"
        )

    def _stop(self) -> None:
        self._context.worker.drop("walk")
        if self.walk:
            self.walk = None
            self._context.live.ask(None, is_paused=not self._is_in_front)
            self.walking.emit(False)
        self.notice.clear()
        self.view.show_picture(None)
        self._show()

    def _ask(self, step: Callable[[Walk], None]) -> None:
        if walk := self.walk:
            self._context.worker.submit(lambda: step(walk), lambda _: self._walked(), self.notice.show_error)

    def _handle(self, event: Event) -> None:
        if isinstance(event, Walked) and event.walk is self.walk:
            self._walked()
        elif isinstance(event, Failed) and self.walk and event.task is self.walk:
            self.notice.say(f"Not captured. {event.error}", "bad")

    def _walked(self) -> None:
        if walk := self.walk:
            standing = walk.standing
            if standing.finger is None:
                self._stop()
                self.notice.say(
                    f"Visit {walk.visit} is over. {standing.remark}".strip(),
                    "warning" if standing.remark else "good",
                )
            else:
                self.notice.say(
                    standing.remark + " Place the one named above, or keep it anyway." * standing.is_held,
                    "warning",
                )
            self._show()
        self.changed.emit()

    def _show(self) -> None:
        person, walk = self._person, self.walk
        self.setEnabled(person is not None)
        self.name.setText(person.person if person else "")
        self.notes.setText(
            "; ".join(f"{name}: {note}" for name, note in person.notes.items()) if person else ""
        )
        self.consent.setChecked(bool(person and person.consent))
        self.consent.setText(
            f"Consent given on {person.consent}" if person and person.consent else "Consent given"
        )
        finger = walk.standing.finger if walk else None
        if walk and finger:
            self.instruction.setText(
                f"{finger.words.capitalize()}: {walk.standing.taken} of {walk.plan.placements}"
            )
        self.instruction.setVisible(finger is not None)
        for part in (self.retake, self.skip, self.stop):
            part.setVisible(walk is not None)
        for part in (self.start, self.withdraw):
            part.setHidden(walk is not None)
        self.keep.setVisible(bool(walk and walk.standing.is_held))
        self.consent.setDisabled(walk is not None)
        self.visit.setDisabled(walk is not None)
        self.start.setEnabled(self._context.source is not None)

    def _show_view(self, view: LiveView) -> None:
        if self._is_in_front:
            self.view.show_picture(view.drawing.frame if view.drawing else None)
            hint = RECORDING_ENDED if view.has_ended else view.hint or PLACE_AGAIN
            self.view.show_hint(view.fault or (hint if self.walk else ""))
