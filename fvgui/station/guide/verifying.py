"""Which verdict may be shown, and for how long."""

from dataclasses import replace

from fvgui.domain.image import Array
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Cause, Decision, Verdict
from fvgui.engine.views import onto_probe
from fvgui.station.events import LiveView
from fvgui.station.guide.guidance import Guidance, Prompt, at_the_sensor
from fvgui.station.placements import Placement, State

_LINGER_SECONDS = {State.WAITING: 4.0, State.WAITING_FOR_LIFT: 1.0}
"""Over the empty sensor, and while a finger slides out. For the next finger, it goes at once."""


class VerifyState:
    """Follows one finger at a time, from its placement or its file to its verdict.

    A verdict goes when its finger lifts, so that it cannot be read as the next person's. It lingers over the
    empty sensor only if it is for want of a pulse, or in a presentation.
    """

    def __init__(self) -> None:
        self.is_presenting = False
        self.view = LiveView()
        self.clear()

    def clear(self) -> None:
        self.placement: Placement | None = None
        self.verdict: Verdict | None = None
        self.is_checking = False
        self.has_failed = False
        self._enrolled_veins: Array | None = None
        self._lifted_at: float | None = None

    def begin(self, placement: Placement | None, is_checked: bool = True) -> None:
        """Starts on a placement or, with None, on an image file. An empty vault checks nothing."""
        self.clear()
        self.placement = placement
        self.is_checking = is_checked

    def is_about(self, number: int) -> bool:
        return self.placement is not None and self.placement.number == number

    def conclude(self, verdict: Verdict | None) -> None:
        """Takes the verdict, or None if a problem has kept it from being made."""
        self.verdict = verdict
        self.is_checking = False
        self.has_failed = verdict is None
        # After anything but an accept, the reference is someone else's.
        if verdict and verdict.accepted and verdict.reference and verdict.match:
            self._enrolled_veins = onto_probe(verdict.reference.veins, verdict.match.alignment.transform)

    def see(self, view: LiveView, now: float) -> None:
        self.view = view
        if self.placement is None or view.placement == self.placement.number:
            return
        if self._lifted_at is None:
            self._lifted_at = now
        if view.fault or now - self._lifted_at >= _LINGER_SECONDS.get(view.state, 0):
            self.clear()

    @property
    def is_current(self) -> bool:
        """Whether the finger, or the file, that it is about is still there."""
        return self._lifted_at is None

    @property
    def shown(self) -> Verdict | None:
        """The verdict, if it may be shown now."""
        verdict = self.verdict
        may_linger = self.is_presenting or (verdict is not None and verdict.cause is Cause.NO_PULSE)
        return verdict if self.is_current or may_linger else None

    def guidance(self, hides_names: bool = False) -> Guidance:
        placement, verdict = self.placement, self.shown
        if self.has_failed and self.is_current:
            return Guidance(Prompt.FAULT)
        if verdict:
            return self._of_verdict(verdict, hides_names)
        if placement and not (self.is_checking or self.has_failed or self.verdict):  # Nobody is enrolled.
            if self.is_presenting:
                return Guidance(Prompt.NEWCOMER, 1.0, self.view.sample or placement.sample)
            return Guidance(Prompt.WAIT, sample=self.view.sample)
        guidance = at_the_sensor(self.view, placement.number if placement else None)
        is_idle = self.is_presenting and guidance.prompt is Prompt.PLACE
        return replace(guidance, prompt=Prompt.INVITE) if is_idle else guidance

    def _of_verdict(self, verdict: Verdict, hides_names: bool) -> Guidance:
        probe = verdict.probe if isinstance(verdict.probe, Sample) else None
        if verdict.accepted:
            name = "" if hides_names else verdict.person or ""
            return Guidance(Prompt.RECOGNISED, 1.0, probe, self._enrolled_veins, name)
        if verdict.decision is Decision.RETRY:
            prompt = Prompt.NO_PULSE if verdict.cause is Cause.NO_PULSE else Prompt.TRY_AGAIN
            return Guidance(prompt, sample=self.view.sample if self.placement else probe)
        if self.is_presenting:
            return Guidance(Prompt.NEWCOMER, 1.0, self.view.sample or probe)
        return Guidance(Prompt.NOT_RECOGNISED, sample=self.view.sample or probe)
