"""Shows a presented finger against the vault: overlay, heatmap and verdict."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QStackedWidget

from fvgui.capture.images import image_paths
from fvgui.capture.source import Recording, SourceKind
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import ANYONE, Liveness, Verdict
from fvgui.engine.pictures import Drawing, match_drawing
from fvgui.station.events import Decided, Event, Failed, LiveView, VerifyRequest
from fvgui.station.hints import LiveHint
from fvgui.station.placements import Placement, State
from fvgui.ui.context import Context
from fvgui.ui.page import Page
from fvgui.ui.verify.claim_picker import ClaimPicker
from fvgui.ui.verify.invitation import Invitation
from fvgui.ui.verify.stills import StillCheck, StillStepper, check_still
from fvgui.ui.verify.tour import Tour
from fvgui.ui.verify.verdict_card import VerdictCard
from fvgui.ui.verify.visitor_bar import VisitorBar
from fvgui.ui.widgets.basics import STRETCH, Panel, boxed, button, column, row, set_tip
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.legends import ColourBar, OverlayLegend
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.widgets.pulse_view import PulseView
from fvgui.ui.wording import RECORDING_ENDED

_PULSE_HEIGHT = 64
_LINGER_MILLISECONDS = 4000
"""A finger that lifts too soon has gone before it can be told so."""
_IDLE_MILLISECONDS = 2500
"""Longer than it takes to lift a finger and place it again."""


class VerifyPage(Page):
    """Decides each placement or opened image. In a presentation, it also invites and explains."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._placement: int | None = None
        """The one whose verdict is shown or on its way."""
        self._is_idle = False
        self.claims = ClaimPicker()
        self.stills = StillStepper()
        self.learns = QCheckBox("Keep learning")
        self.learns.setChecked(True)
        set_tip(
            self.learns,
            "A clear, strong match with a named person improves the template. The Vault page can undo it.",
        )
        self.inspect = button("Inspect", self._inspect, "analyse", tip="See the last attempt stage by stage")
        self.inspect.setEnabled(False)
        self.replay = button("Play again", context.replay, "play", tip="Play the recording from its start")
        self.notice = Notice()
        self.overlay = FingerView("Finger with the vein overlay")
        self.heatmap = FingerView(
            "Heatmap of patch scores", "Shows where the finger agrees with the enrolled one"
        )
        self.pulse = PulseView(_PULSE_HEIGHT)
        self.card = VerdictCard()
        self._linger_timer = QTimer(self, singleShot=True, interval=_LINGER_MILLISECONDS)
        self._linger_timer.timeout.connect(self._show_idle)
        self._tools = boxed(
            row(self.claims, self.learns, STRETCH, self.stills, self.replay, self.inspect, spacing=12)
        )
        views = row(
            _view_card("Veins", self.overlay, OverlayLegend()),
            _view_card("Agreement", self.heatmap, ColourBar()),
            spacing=12,
        )
        self.invitation = Invitation()
        self.tour = Tour()
        self._stack = QStackedWidget()
        self._verifying = boxed(column(views, self.pulse, self.card, spacing=10))
        for part in (self._verifying, self.invitation, self.tour):
            self._stack.addWidget(part)
        self._idle_timer = QTimer(self, singleShot=True, interval=_IDLE_MILLISECONDS)
        self._idle_timer.timeout.connect(self._choose_screen)
        self.tour.ended.connect(self._choose_screen)
        self.visitor_bar = VisitorBar(context)
        self.setLayout(column(self._tools, self.notice, self._stack, self.visitor_bar, spacing=10))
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
        self.learns.toggled.connect(self._request_task)
        context.live.event_arrived.connect(self._handle)
        context.live.view_changed.connect(self._show_view)
        self.stills.stepped.connect(self._check_still)
        context.contents_changed.connect(self._show_contents)
        context.source_changed.connect(self._reset)
        context.audience_changed.connect(self._fit_audience)
        self._fit_audience()
        self._reset()
        self._show_contents()

    def entered(self) -> None:
        self._request_task()
        if self.context.source:
            self._show_view(self.context.live.view)

    def left(self) -> None:
        self.context.live.set_task(None, is_paused=True)
        self.tour.stop()
        self.visitor_bar.reset()
        if self.context.source:
            self._clear_verdict()

    def open_paths(self, paths: list[Path]) -> None:
        def show(found: list[Path]) -> None:
            self.stills.set_paths(found)
            self._check_still()

        self._reset()
        self.context.worker.submit(lambda: image_paths(paths), show, self.notice.show_error, key="still")

    def _reset(self) -> None:
        source = self.context.source
        self.replay.setVisible(isinstance(source, Recording))
        self.pulse.setVisible(source is not None and source.kind is not SourceKind.IMAGES)
        self.stills.set_paths([])
        self._fit_visitor_bar()
        self._clear_verdict()

    def _fit_visitor_bar(self) -> None:
        source = self.context.source
        is_live = source is not None and not isinstance(source, Recording)
        self.visitor_bar.setVisible(self.context.is_presenting and is_live)
        self.visitor_bar.reset()

    def _show_contents(self) -> None:
        contents = self.context.contents
        shown = self.card.verdict or self.tour.verdict
        if not contents.problem:  # A passing fault must not turn one person's claim into Anyone.
            self.claims.show_contents(contents)
        self.inspect.setEnabled(bool(self.context.recent()))
        label = shown and shown.label
        if label and label.finger not in contents.fingers_of(label.person, label.is_guest):
            self._clear_verdict()
        elif self._placement is None and not self.stills.path:
            self._request_task()
            self._show_idle()

    def _fit_audience(self) -> None:
        context = self.context
        self._tools.setHidden(context.is_presenting)
        scale = max(1.2, self.screen().size().height() / 640) if context.is_presenting else 1.0
        self.card.set_scale(scale)
        self.visitor_bar.set_scale(scale)
        self._fit_visitor_bar()
        self.pulse.setFixedHeight(round(_PULSE_HEIGHT * scale**1.5))
        self.notice.clear()
        if context.is_presenting:
            self.claims.choose(ANYONE)
        if self.card.verdict:
            self.card.show_verdict(self.card.verdict, context.hides_names)
        self.tour.stop()
        self._start_tour(self.card.verdict)

    def _request_task(self) -> None:
        context = self.context
        if self.is_in_front:
            is_empty = context.contents.engine and context.contents.is_empty
            context.live.set_task(
                None if is_empty else VerifyRequest(self.claims.claim, self.learns.isChecked())
            )

    def _clear_verdict(self) -> None:
        """Clears the verdict, and waits for the next placement.

        An open image is not checked again unasked.
        """
        self.context.worker.drop("still")
        self._request_task()
        self._placement = None
        self._linger_timer.stop()
        self.notice.clear()
        self._show_drawing(Drawing())
        self._show_idle()
        self.tour.stop()

    def _show_idle(self) -> None:
        context = self.context
        if self._linger_timer.isActive() and not context.live.view.fault:
            return
        self.overlay.set_placeholder(
            "No picture from the sensor"
            if context.source
            else "Open an image, or drop images or a folder here"
        )
        word, detail, is_fault = _idle_message(context, self.claims, has_image=self.stills.path is not None)
        self.card.show_message(word, detail, is_fault)
        # Many sensors show an all-white or all-black picture while they are empty.
        is_empty = context.live.view.hint in (LiveHint.NO_FINGER, LiveHint.BLANK)
        station = context.live.station
        self._note_idle(is_empty and not is_fault and station is not None and station.tool is None)

    def _note_idle(self, is_idle: bool) -> None:
        if is_idle != self._is_idle:
            self._is_idle = is_idle
            self._idle_timer.start()
            self._choose_screen()

    def _choose_screen(self) -> None:
        invites = self.context.is_presenting and self._is_idle and not self._idle_timer.isActive()
        if self.tour.verdict:
            self._stack.setCurrentWidget(self.tour)
        else:
            self._stack.setCurrentWidget(self.invitation if invites else self._verifying)

    def _start_tour(self, verdict: Verdict | None) -> None:
        """Starts the tour, if it is switched on.

        A verdict that comes again after learning does not restart it.
        """
        context, shown = self.context, self.tour.verdict
        if (
            context.shows_tour
            and verdict
            and isinstance(probe := verdict.probe, Sample)
            and not (shown and shown.probe is probe)
        ):
            drawing = Drawing(self.overlay.picture, self.heatmap.picture)
            if verdict.match and verdict.reference:
                drawing = match_drawing(probe, verdict.reference, verdict.match)
            self.tour.start(verdict, drawing, context.live.view, context.hides_names)
        self._choose_screen()

    def _show_drawing(self, drawing: Drawing) -> None:
        self.overlay.show_picture(drawing.frame)
        self.heatmap.show_picture(drawing.heatmap)

    def _show_verdict(self, verdict: Verdict) -> None:
        self.card.show_verdict(verdict, self.context.hides_names)
        self.visitor_bar.answer(verdict)
        self._note_idle(False)
        self._start_tour(verdict)
        self.inspect.setEnabled(True)
        self.notice.say("" if self.context.is_presenting else " ".join(verdict.warnings[:3]), "warning")

    def _show_problem(self, problem: object) -> None:
        self.card.show_message("No decision", "Nothing was checked", is_fault=True)
        self.notice.say("" if self.context.is_presenting else str(problem), "bad")

    def _inspect(self) -> None:
        if recent := self.context.recent():
            self.context.inspect_requested.emit(recent[0])

    def _check_still(self) -> None:
        def show(check: StillCheck) -> None:
            self._show_drawing(check.drawing)
            if self.context.contents.is_empty and not (check.verdict and check.verdict.match):
                self._show_idle()
            elif check.verdict:
                self._show_verdict(check.verdict)
            else:
                self._show_problem(check.problem)

        if path := self.stills.path:
            people = self.context.people
            claim = self.claims.claim
            learn = self.learns.isChecked()
            self._show_drawing(Drawing())
            self.notice.clear()
            self.tour.stop()
            self.card.show_message("Checking…", "")
            self.context.worker.submit(
                lambda: check_still(people, path, claim, learn), show, self._show_problem, key="still"
            )

    def _show_view(self, view: LiveView) -> None:
        if self.is_in_front:
            self._show_drawing(view.drawing or Drawing())
            self.pulse.show_view(view)
            if self.tour.verdict and view.state is State.SETTLING:
                self.tour.stop()  # Its verdict must not be read as the next visitor's.
            if view.placement or self.tour.verdict:
                self.visitor_bar.keep_offer()
            if view.placement is None or view.placement != self._placement:
                self._placement = None
                self._show_idle()
            elif view.hint == LiveHint.WAIT_FOR_PULSE and not self.card.verdict:
                self.card.show_message("Keep still", "Feeling for a pulse")

    def _is_deciding(self) -> bool:
        station = self.context.live.station
        return not (self.context.contents.is_empty or (station and station.tool))

    def _handle(self, event: Event) -> None:
        if isinstance(event, Placement) and self.is_in_front and self._is_deciding():
            self._placement = event.number
            self._note_idle(False)
            self.tour.stop()
            self._linger_timer.stop()
            self.notice.clear()
            self.visitor_bar.reset()
            self.card.show_message("Checking…", "")
        elif isinstance(event, Decided) and event.request.claim == self.claims.claim and self.is_in_front:
            is_lifted = self.context.live.view.placement is None
            if is_lifted and event.verdict.liveness is Liveness.NO_PULSE:
                self._linger_timer.start()
                self._show_verdict(event.verdict)
            elif event.number == self._placement:
                self._show_verdict(event.verdict)
        elif isinstance(event, Failed) and event.number == self._placement:
            self._show_problem(event.error)


def _idle_message(context: Context, claims: ClaimPicker, has_image: bool) -> tuple[str, str, bool]:
    """Gives the verdict card's heading while there is no verdict, its advice, and whether it is a fault."""
    contents, source, view = context.contents, context.source, context.live.view
    if contents.problem:
        return "No vault", "The vault cannot be opened", True
    if view.fault:
        return "Sensor fault", view.fault, True
    if not contents.engine or (source and view.frame is None and not view.has_ended):
        return "Starting…", "", False
    if context.live.station and (tool := context.live.station.tool):
        return tool.title, tool.prompt, False
    if claims.is_missing:
        return "No record", f"{claims.claim.person} is not in the vault, or the record is damaged", True
    if contents.is_empty:
        advice = "Enrol as a guest first" if context.is_presenting else "Add a finger on the Enrol page first"
        return "Nobody yet", advice, False
    if not source:
        advice = "Check again, or open another image" if has_image else "Open an image of a finger"
        return "Ready", advice, False
    if view.has_ended:
        return "The end", RECORDING_ENDED, False
    hint = view.hint or LiveHint.PLACE_AGAIN
    if isinstance(source, Recording) and hint == LiveHint.PLACE_AGAIN:
        return "Ready", "Play again to check it", False
    words = {LiveHint.NO_FINGER: "Ready", LiveHint.PLACE_AGAIN: "Ready", LiveHint.HOLD_STILL: "Reading…"}
    return words.get(hint, "Not yet"), hint.words, False


def _view_card(title: str, view: FingerView, legend: OverlayLegend | ColourBar) -> Panel:
    card = Panel(title)
    card.header.addWidget(legend)
    card.body.addWidget(view, 1)
    card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # Equal halves.
    return card
