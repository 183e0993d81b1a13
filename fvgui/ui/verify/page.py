"""Shows a presented finger against the vault: overlay, heatmap and verdict, or a presentation."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QStackedWidget

from fvgui.capture.images import image_paths
from fvgui.capture.source import Recording, SourceKind
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import ANYONE, Verdict
from fvgui.engine.pictures import Drawing
from fvgui.station.events import Decided, Enrolled, Event, Failed, VerifyRequest
from fvgui.station.guide.guidance import Guidance
from fvgui.station.guide.presenting import PresentState
from fvgui.station.guide.verifying import VerifyState
from fvgui.station.hints import LiveHint
from fvgui.station.placements import Placement, State
from fvgui.ui.context import Context
from fvgui.ui.page import Page
from fvgui.ui.verify.claim_picker import ClaimPicker
from fvgui.ui.verify.presentation import Presentation
from fvgui.ui.verify.stills import StillCheck, StillStepper, check_still
from fvgui.ui.verify.tour import Tour
from fvgui.ui.verify.verdict_card import VerdictCard
from fvgui.ui.widgets.basics import STRETCH, Panel, boxed, button, column, row, set_tip
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.legends import ColourBar, OverlayLegend
from fvgui.ui.widgets.messages import Banner
from fvgui.ui.widgets.pulse_view import PulseView
from fvgui.ui.wording import RECORDING_ENDED

_PULSE_HEIGHT = 64
_ROOMY_HEIGHT = 520
"""On a lower page, the verdict and the pulse shrink to leave the pictures some room."""
_HEADINGS = {
    LiveHint.NO_FINGER: "Ready",
    LiveHint.BLANK: "Ready",
    LiveHint.PLACE_AGAIN: "Ready",
    LiveHint.HOLD_STILL: "Reading…",
}


class VerifyPage(Page):
    """Decides each placement or opened image, and draws a `VerifyState` for the operator or an audience."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = VerifyState()
        self._request: VerifyRequest | None = None
        self._still_drawing = Drawing()
        self.claims = ClaimPicker()
        self.stills = StillStepper()
        self.learns = QCheckBox("Keep learning")
        self.learns.setChecked(True)
        set_tip(
            self.learns,
            "A clear, strong match with a named person improves the template. The Vault page can undo it.",
        )
        self.inspect = button("Inspect", self._inspect, "analyse", tip="See the last attempt stage by stage")
        self.replay = button("Play again", context.replay, "play", tip="Play the recording from its start")
        self.overlay = FingerView("Finger with the vein overlay")
        self.heatmap = FingerView(
            "Heatmap of patch scores", "Shows where the finger agrees with the enrolled one"
        )
        self.scale = ColourBar()
        self.pulse = PulseView(_PULSE_HEIGHT)
        self.card = VerdictCard()
        self.presentation = Presentation(context, PresentState(self.state))
        self.tour = Tour()
        self._lay_out()
        self._connect()
        self._fit_audience()
        self._reset()
        self._show_contents()

    def entered(self) -> None:
        self._show_contents()

    def left(self) -> None:
        self.tour.stop()
        if self.context.source:
            self._clear_verdict()

    def open_paths(self, paths: list[Path]) -> None:
        def show(found: list[Path]) -> None:
            self.stills.set_paths(found)
            self._check_still()

        self._reset()
        self.context.worker.submit(lambda: image_paths(paths), show, self.notice.show_error, key="still")

    def resizeEvent(self, event: QResizeEvent) -> None:
        scale = min(1.0, max(0.7, self.height() / _ROOMY_HEIGHT))
        self.card.set_scale(scale)
        self.pulse.setFixedHeight(round(_PULSE_HEIGHT * scale**2))

    def _lay_out(self) -> None:
        self._tools = boxed(
            row(self.claims, self.learns, STRETCH, self.stills, self.replay, self.inspect, spacing=12)
        )
        overlay = _view_card("Veins", self.overlay, OverlayLegend())
        views = boxed(row(overlay, _view_card("Agreement", self.heatmap, self.scale), spacing=12))
        self.notice = Banner(views)
        self._desk = boxed(column(views, self.pulse, self.card, spacing=10))
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        for part in (self._desk, self.presentation, self.tour):
            self._stack.addWidget(part)
        self.setLayout(column(self._tools, self._stack, spacing=10))

    def _connect(self) -> None:
        context = self.context
        for key, steps in (("Left", -1), ("Right", 1)):
            QShortcut(QKeySequence(key), self.tour).activated.connect(partial(self.tour.move_on, steps))
        # On the page, so that they also work in a presentation, where the buttons are hidden.
        for key, step in (
            ("PgUp", self.stills.previous),
            ("PgDown", self.stills.next),
            ("F5", self.stills.again),
        ):
            QShortcut(QKeySequence(key), self).activated.connect(step.click)
        self.claims.changed.connect(self._clear_verdict)
        self.learns.toggled.connect(self._ask_anew)
        self.stills.stepped.connect(self._check_still)
        self.tour.ended.connect(self._render)
        self.presentation.changed.connect(self._render)
        context.live.event_arrived.connect(self._handle)
        context.live.view_changed.connect(self._render)
        context.contents_changed.connect(self._show_contents)
        context.source_changed.connect(self._reset)
        context.audience_changed.connect(self._fit_audience)

    # What changes the state

    def _reset(self) -> None:
        self.stills.set_paths([])
        self.presentation.state.go_back()
        self._clear_verdict()

    def _clear_verdict(self) -> None:
        """Clears the verdict, and waits for a placement. An open image is not checked again unasked."""
        self.context.worker.drop("still")
        self.state.clear()
        self._still_drawing = Drawing()
        self.notice.clear()
        self.tour.stop()
        self._ask_anew()

    def _ask_anew(self) -> None:
        """Makes a new request, so that the station forgets whose veins it was laying over the finger."""
        context = self.context
        request = VerifyRequest(self.claims.claim, self.learns.isChecked(), not context.is_presenting)
        self._request = None if context.contents.engine and context.contents.is_empty else request
        self._render()

    def _show_contents(self) -> None:
        contents = self.context.contents
        shown = self.state.verdict or self.tour.verdict
        # A passing fault must not turn one person's claim into Anyone.
        if self.is_in_front and not contents.problem:
            self.claims.show_contents(contents)
        self.inspect.setEnabled(bool(self.context.recent()))
        label = shown and shown.label
        if label and label.finger not in contents.fingers_of(label.person, label.is_guest):
            self._clear_verdict()
        elif not (self.state.placement and self.state.is_current and self._request):
            self._ask_anew()

    def _fit_audience(self) -> None:
        context = self.context
        if context.is_presenting != self.state.is_presenting:
            self.state.is_presenting = context.is_presenting
            self.presentation.state.go_back()
            context.guide(Guidance(), self.presentation.guide)
        self.notice.clear()
        if context.is_presenting:
            self.claims.choose(ANYONE)
        self.tour.stop()
        self._start_tour(self.state.shown)
        self._ask_anew()

    def _handle(self, event: Event) -> None:
        if not self.is_in_front:
            return
        present, station = self.presentation.state, self.context.live.station
        is_enrolling = present.enrolling is not None
        present.handle(event, time.monotonic())
        if isinstance(event, Enrolled):
            self.context.vault_changed.emit()
        elif isinstance(event, Placement) and not (is_enrolling or (station and station.tool)):
            self.state.begin(event, is_checked=self._request is not None)
            self.notice.clear()
            self.tour.stop()
        elif isinstance(event, Decided) and self.state.is_about(event.number):
            if event.request.claim == self.claims.claim:
                self._conclude(event.verdict)
            else:
                self.state.clear()
        elif isinstance(event, Failed) and self.state.is_about(event.number):
            self._fail(event.error)
        self._render()

    def _check_still(self) -> None:
        def show(check: StillCheck) -> None:
            self._still_drawing = check.drawing
            if self.context.contents.is_empty and not (check.verdict and check.verdict.match):
                self.state.clear()
            elif check.verdict:
                self._conclude(check.verdict)
            else:
                self._fail(check.problem)
            self._render()

        if path := self.stills.path:
            check = partial(
                check_still, self.context.people, path, self.claims.claim, self.learns.isChecked()
            )
            self._clear_verdict()
            self.state.begin(None)
            self._render()
            self.context.worker.submit(
                check, show, lambda error: show(StillCheck(problem=str(error))), "still"
            )

    def _conclude(self, verdict: Verdict) -> None:
        self.state.conclude(verdict)
        self.inspect.setEnabled(True)
        self.notice.say(" ".join(verdict.warnings[:3]), "warning")
        self._start_tour(verdict if self.state.is_current else None)

    def _fail(self, problem: object) -> None:
        self.state.conclude(None)
        self.notice.say(str(problem), "bad")

    def _start_tour(self, verdict: Verdict | None) -> None:
        """Starts the tour, if it is switched on. A verdict that comes again after learning does not."""
        context, shown = self.context, self.tour.verdict
        if not (context.shows_tour and verdict and isinstance(verdict.probe, Sample)):
            return
        if not (shown and shown.probe is verdict.probe):
            shows_others = context.is_demo or not context.is_presenting
            self.tour.start(verdict, context.live.view, context.hides_names, shows_others)

    def _inspect(self) -> None:
        if recent := self.context.recent():
            self.context.inspect_requested.emit(recent[0])

    # What draws it

    def _render(self) -> None:
        if not self.is_in_front:
            return
        context, present = self.context, self.presentation.state
        self.state.see(context.live.view, time.monotonic())
        if self.tour.verdict and (context.live.view.state is State.SETTLING or present.enrolling):
            self.tour.stop()  # Its verdict must not be read as the next visitor's.
        self._tools.setHidden(context.is_presenting)
        if context.is_presenting:
            self._stack.setCurrentWidget(self.tour if self.tour.verdict else self.presentation)
            if self.tour.verdict:
                present.note_presence(time.monotonic())
            context.guide(self.presentation.render_state(), self.presentation.guide)
        else:
            self._stack.setCurrentWidget(self.tour if self.tour.verdict else self._desk)
            self._render_desk()
            context.guide(self.state.guidance())
        context.live.set_task(present.enrolling.task if present.enrolling else self._request)

    def _render_desk(self) -> None:
        context, state = self.context, self.state
        source, view = context.source, context.live.view
        drawing = (view.drawing or Drawing()) if source else self._still_drawing
        self.learns.setEnabled(self.claims.claim.person is not None)
        self.replay.setVisible(isinstance(source, Recording))
        self.overlay.set_placeholder(
            "No picture from the sensor" if source else "Open an image, or drop images or a folder here"
        )
        self.overlay.show_picture(drawing.frame)
        self.heatmap.show_picture(drawing.heatmap)
        self.pulse.setVisible(source is not None and source.kind is not SourceKind.IMAGES)
        self.pulse.show_view(view)
        if verdict := state.shown:
            self.scale.show_threshold(verdict.threshold)
            self.card.show_verdict(verdict)
        else:
            if self.scale.threshold is None and context.contents.engine:
                self.scale.show_threshold(context.contents.engine.calibration.threshold)
            self.card.show_message(*self._message())

    def _message(self) -> tuple[str, str, bool]:
        """Gives the card's heading while there is no verdict, its advice, and whether it is a fault."""
        context, state = self.context, self.state
        contents, source, view = context.contents, context.source, context.live.view
        if state.has_failed and state.is_current:
            return "No decision", "Nothing was checked", True
        if state.is_checking and state.is_current:
            is_waiting = view.hint is LiveHint.WAIT_FOR_PULSE
            return ("Keep still", "Feeling for a pulse", False) if is_waiting else ("Checking…", "", False)
        if contents.problem:
            return "No vault", "The vault cannot be opened", True
        if view.fault:
            return "Sensor fault", view.fault, True
        if not contents.engine or (source and view.frame is None and not view.has_ended):
            return "Starting…", "", False
        if context.live.station and (tool := context.live.station.tool):
            return tool.title, tool.prompt, False
        if self.claims.is_missing:
            return "No record", f"{self.claims.claim.person} is not in the vault, or is damaged", True
        if contents.is_empty:
            return "Nobody yet", "Add a finger on the Enrol page first", False
        if not source:
            advice = "Check again, or open another image" if self.stills.path else "Open an image of a finger"
            return "Ready", advice, False
        if view.has_ended:
            return "The end", RECORDING_ENDED, False
        hint = view.hint or LiveHint.PLACE_AGAIN
        if isinstance(source, Recording) and hint is LiveHint.PLACE_AGAIN:
            return "Ready", "Play again to check it", False
        return _HEADINGS.get(hint, "Not yet"), hint.words, False


def _view_card(title: str, view: FingerView, legend: OverlayLegend | ColourBar) -> Panel:
    card = Panel(title)
    card.header.addWidget(legend)
    card.body.addWidget(view, 1)
    card.body.setContentsMargins(12, 8, 12, 12)
    card.body.setSpacing(4)
    card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # Equal halves.
    return card
