"""Shows a presented finger against the vault: overlay, heatmap and verdict."""

import time
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QSizePolicy

from fvgui.domain.verdict import ANYONE, Verdict
from fvgui.ui.page import Page
from fvgui.ui.pictures import Drawing
from fvgui.ui.station import Station
from fvgui.ui.stills import image_paths
from fvgui.ui.verify.claim_picker import ClaimPicker
from fvgui.ui.verify.idle import idle_message
from fvgui.ui.verify.stepper import StillStepper
from fvgui.ui.verify.still_checks import StillCheck, check_still
from fvgui.ui.verify.verdict_card import VerdictCard
from fvgui.ui.widgets.basics import STRETCH, Panel, boxed, button, column, row, set_tip
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.legends import ColourBar, OverlayLegend
from fvgui.ui.widgets.messages import Notice
from fvgui.workflow.live.view import LiveEvent, LiveView, Placed, State

_SEARCH_SECONDS = 0.3
"""How often the overlay looks for the likeliest template while a finger settles."""


class VerifyPage(Page):
    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self._station = station
        self._placement: int | None = None
        """The one whose verdict is shown or on its way."""
        self._searched_at = 0.0
        self.claims = ClaimPicker()
        self.stills = StillStepper()
        self.learns = QCheckBox("Keep learning")
        self.learns.setChecked(True)
        set_tip(self.learns, "A clear, strong match improves the template. The Vault page can undo it.")
        self.inspect = button("Inspect", self._inspect, "analyse", tip="See the last attempt stage by stage")
        self.inspect.setEnabled(False)
        self.replay = button("Play again", station.replay, "play", tip="Play the recording from its start")
        self.notice = Notice()
        self.overlay = FingerView("Finger with the vein overlay")
        self.heatmap = FingerView(
            "Heatmap of patch scores", "Shows where the finger agrees with the enrolled one"
        )
        self.card = VerdictCard()
        self._tools = boxed(
            row(self.claims, self.learns, STRETCH, self.stills, self.replay, self.inspect, spacing=12)
        )
        views = row(
            _view_card("Veins", self.overlay, OverlayLegend()),
            _view_card("Agreement", self.heatmap, ColourBar()),
            spacing=12,
        )
        self.setLayout(column(self._tools, self.notice, views, self.card, spacing=10))
        # On the page, so that they also work in a presentation, where the buttons are hidden.
        for key, step in (
            ("PgUp", self.stills.previous),
            ("PgDown", self.stills.next),
            ("F5", self.stills.again),
        ):
            QShortcut(QKeySequence(key), self).activated.connect(step.click)
        self.claims.changed.connect(self._ask_anew)
        self.stills.stepped.connect(self._check_still)
        station.contents_changed.connect(self._show_contents)
        station.source_changed.connect(self._reset)
        station.audience_changed.connect(self._fit_audience)
        self._fit_audience()
        self._reset()
        self._show_contents()

    def entered(self) -> None:
        self._station.live.happened.connect(self._handle)
        self._station.live.viewed.connect(self._show_view)
        if self._station.source:
            self._show_view(self._station.live.view)

    def left(self) -> None:
        self._station.live.happened.disconnect(self._handle)
        self._station.live.viewed.disconnect(self._show_view)
        if self._station.source:
            self._ask_anew()

    def open_paths(self, paths: list[Path]) -> None:
        def show(found: list[Path]) -> None:
            self.stills.set_paths(found)
            self._check_still()

        self._reset()
        self._station.worker.submit(lambda: image_paths(paths), show, self.notice.show_error, key="still")

    def _reset(self) -> None:
        source = self._station.source
        self.replay.setVisible(source is not None and source.path is not None)
        self.stills.set_paths([])
        self._ask_anew()

    def _show_contents(self) -> None:
        contents, shown = self._station.contents, self.card.verdict
        if not contents.problem:  # A passing fault must not turn one person's claim into Anyone.
            self.claims.show_contents(contents)
        self.inspect.setEnabled(bool(self._station.registry.recent()))
        if shown and shown.label and shown.finger not in contents.fingers_of(shown.label.person):
            self._ask_anew()
        elif self._placement is None and not self.stills.path:
            self._station.live.match_against(None)
            self._show_idle()

    def _fit_audience(self) -> None:
        station = self._station
        self._tools.setHidden(station.is_presenting)
        self.card.set_scale(max(1.2, self.screen().size().height() / 640) if station.is_presenting else 1.0)
        self.notice.clear()
        if station.is_presenting:
            self.claims.choose(ANYONE)
        if self.card.verdict:
            self.card.show_verdict(self.card.verdict, station.hides_names)

    def _ask_anew(self) -> None:
        """A verdict answers one claim only. Nothing is checked unasked, because each check is logged."""
        self._station.worker.drop("still")
        self._station.worker.drop("likeliest")
        self._station.live.match_against(None)
        self._placement = None
        self.notice.clear()
        self._show_drawing(Drawing())
        self._show_idle()

    def _show_idle(self) -> None:
        station = self._station
        self.overlay.set_placeholder(
            "No picture from the sensor"
            if station.source
            else "Open an image, or drop images or a folder here"
        )
        self.card.show_message(*idle_message(station, has_image=self.stills.path is not None))

    def _show_drawing(self, drawing: Drawing) -> None:
        self.overlay.show_picture(drawing.frame)
        self.heatmap.show_picture(drawing.heatmap)

    def _show_verdict(self, verdict: Verdict) -> None:
        self.card.show_verdict(verdict, self._station.hides_names)
        self.inspect.setEnabled(True)
        self.notice.say("" if self._station.is_presenting else " ".join(verdict.warnings[:3]), "warning")

    def _show_problem(self, problem: object) -> None:
        self.card.show_message("No decision", "Nothing was checked", is_fault=True)
        self.notice.say("" if self._station.is_presenting else str(problem), "bad")

    def _inspect(self) -> None:
        if recent := self._station.registry.recent():
            self._station.inspect_requested.emit(recent[0])

    def _check_still(self) -> None:
        def show(check: StillCheck) -> None:
            self._show_drawing(check.drawing)
            if self._station.contents.is_empty and not (check.verdict and check.verdict.match):
                self._show_idle()
            elif check.verdict:
                self._show_verdict(check.verdict)
            else:
                self._show_problem(check.problem)

        if path := self.stills.path:
            registry, claim, learn = self._station.registry, self.claims.claim, self.learns.isChecked()
            self._show_drawing(Drawing())
            self.notice.clear()
            self.card.show_message("Checking…", "")
            self._station.worker.submit(
                lambda: check_still(registry, path, claim, learn), show, self._show_problem, key="still"
            )

    def _show_view(self, view: LiveView) -> None:
        self._show_drawing(view.drawing or Drawing())
        if view.placement is None or view.placement != self._placement:
            self._placement = None
            self._show_idle()
            self._follow_likeliest(view)

    def _follow_likeliest(self, view: LiveView) -> None:
        station, sample, claim = self._station, view.sample, self.claims.claim
        is_due = time.monotonic() - self._searched_at > _SEARCH_SECONDS and not station.worker.is_busy
        if sample and is_due and (view.state is State.SETTLING or view.reference is None):
            self._searched_at = time.monotonic()
            registry = station.registry
            station.worker.submit(
                lambda: registry.preview(sample, claim),
                lambda found: station.live.match_against(found.reference if found else None),
                lambda _problem: None,  # The decision meets the same problem, and shows it.
                key="likeliest",
            )

    def _handle(self, event: LiveEvent) -> None:
        station = self._station
        if not isinstance(event, Placed) or not station.source or station.contents.is_empty:
            return
        registry, claim, origin = station.registry, self.claims.claim, station.origin
        placement, learn = event.placement, self.learns.isChecked()

        def show(verdict: Verdict) -> None:
            if placement == self._placement:
                station.live.match_against(verdict.reference)
                self._show_verdict(verdict)

        def decided(verdict: Verdict) -> None:
            show(verdict)
            # Learning takes longer than deciding, so the verdict does not wait for it.
            if verdict.accepted and learn:
                station.worker.submit(lambda: registry.learn(verdict), show)
            station.follow_glass()

        def failed(problem: Exception) -> None:
            if placement == self._placement:
                self._show_problem(problem)

        self._placement = placement
        self.card.show_message("Checking…", "")
        station.worker.drop("likeliest")
        station.worker.submit(
            lambda: registry.decide(event.sample, claim, origin, learn=False), decided, failed
        )


def _view_card(title: str, view: FingerView, legend: OverlayLegend | ColourBar) -> Panel:
    card = Panel(title)
    card.header.addWidget(legend)
    card.body.addWidget(view, 1)
    card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # Equal halves.
    return card
