"""Where an enrolment stands."""

from dataclasses import replace
from enum import Enum, auto

from fvgui.station.draft import PLACEMENTS, EnrolmentDraft, Remark
from fvgui.station.events import DraftChanged, Event, LiveView
from fvgui.station.gathered import Gathered
from fvgui.station.guide.guidance import Guidance, Placing, Prompt, at_the_sensor
from fvgui.station.placements import Placement, State

DONE_SECONDS = 3.0
"""How long the finished pattern stays after the lift."""
_REFUSALS = {
    Remark.MISMATCH: Prompt.WRONG_FINGER,
    Remark.NO_PULSE: Prompt.NO_PULSE,
    Remark.BEHIND_MARKS: Prompt.TRY_AGAIN,
    Remark.PRINT: Prompt.TRY_AGAIN,
    Remark.REPEATED: Prompt.TRY_AGAIN,
}


class Step(Enum):
    """How far an enrolment has come."""

    PREPARING = auto()
    PLACING = auto()
    SAVING = auto()
    DONE = auto()


class EnrolState:
    """One enrolment, from its form to its end. The next one gets a new state."""

    def __init__(self, draft: EnrolmentDraft | None = None) -> None:
        """With a draft, it takes placements at once."""
        self.step = Step.PLACING if draft else Step.PREPARING
        self.draft = draft
        self.gathered = Gathered()
        self._placing = Placing()
        self._lifted_at: float | None = None
        self.has_gone = False
        """The finger that was enrolled has left the sensor, and its pattern is no longer shown."""

    @property
    def task(self) -> EnrolmentDraft | None:
        """What the station is to do."""
        return self.draft if self.step is Step.PLACING else None

    def handle(self, event: Event) -> Remark | None:
        """Follows the station. It gives what became of a placement of this enrolment."""
        if isinstance(event, Placement) and self.step is Step.PLACING:
            self._placing.note(event.number)
        if not (isinstance(event, DraftChanged) and event.draft is self.draft):
            return None
        self.gathered = event.gathered
        self._placing.note(event.number, _REFUSALS.get(event.remark, Prompt.LIFT))
        if event.remark is Remark.COMPLETE:
            self.step = Step.SAVING
        return event.remark

    def remove_newest(self) -> None:
        """Takes the newest placement back."""
        if self.draft and self.gathered.samples:
            self.draft.remove(len(self.gathered.samples) - 1)
            self.gathered = self.gathered.without_newest()
            self._placing.note(None)

    def guidance(self, view: LiveView, now: float) -> Guidance:
        if self.step is Step.DONE:
            self._follow_lift(view, now)
        if self.draft is None or self.has_gone:
            return Guidance(Prompt.FAULT if view.fault else Prompt.WAIT, sample=view.sample)
        gathered = self.gathered
        if self.step is Step.DONE:
            guidance = Guidance(Prompt.DONE, ring=1.0)
        elif self.step is Step.SAVING:
            guidance = Guidance(Prompt.WAIT, ring=1.0)
        else:
            guidance = self._placing.guidance(view)
            if guidance.prompt is Prompt.LIFT and self._awaits_pulse(self.draft, view):
                guidance = at_the_sensor(view, view.placement)
                gathered = gathered.without_newest()
        finger = self.draft.label.finger
        taken = len(gathered.samples)
        return replace(guidance, finger=finger, gathered=gathered, taken=taken, wanted=PLACEMENTS)

    def _awaits_pulse(self, draft: EnrolmentDraft, view: LiveView) -> bool:
        """Whether the newest placement should stay. Without a pulse, the last one does not count at all."""
        is_last = len(self.gathered.samples) >= PLACEMENTS
        return not draft.is_alive and (view.liveness is None or is_last)

    def _follow_lift(self, view: LiveView, now: float) -> None:
        if view.placement is not None and view.placement == self._placing.number:
            return
        if self._lifted_at is None:
            self._lifted_at = now
        if view.state is State.SETTLING or now - self._lifted_at > DONE_SECONDS:
            self.has_gone = True
