"""What a station can do with placements, behind one interface. The station alone waits for a pulse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from fvgui.capture.source import Source, SourceKind
from fvgui.domain.sample import Features, Sample
from fvgui.domain.verdict import Cause, Liveness, Origin, Verdict
from fvgui.people.people import People
from fvgui.station.draft import EnrolmentDraft, Remark
from fvgui.station.events import (
    Decided,
    DraftChanged,
    Enrolled,
    Event,
    Finding,
    LiveView,
    PulseAnswer,
    SensorFindings,
    VerifyRequest,
    VisitChanged,
    Warned,
)
from fvgui.station.feed import Feed, TimedFrame
from fvgui.station.gathered import Gathered
from fvgui.station.placements import Placement
from fvgui.station.visit_capture import VisitCapture

NO_PULSE = "The veins match, but there is no pulse."
FOR_A_PULSE = "Keep still for longer, press less, or warm the hand."
AfterPulse = Callable[[PulseAnswer], None]
"""The rest of a task's work on a placement, for when it is known whether that has a pulse."""


class SensorTool(Protocol):
    """The sensor check, or a recorder. While a station has one, nothing is decided or enrolled."""

    title: str
    prompt: str
    """What the user should do now."""
    findings: list[Finding] | None
    """Set when the tool is done, which takes it off the station."""

    def see(self, view: LiveView, frames: Sequence[TimedFrame], feed: Feed) -> None:
        """At each of the station's steps, with or without frames."""


@dataclass(frozen=True)
class TaskContext:
    """What every task works with. `tell` publishes an event."""

    people: People
    source: Source
    tell: Callable[[Event], None]

    @property
    def origin(self) -> Origin:
        """Asked anew each time, since a camera that is plugged in late says only then what it is."""
        return Origin(self.source.model, self.source.name, is_live=self.source.kind is not SourceKind.IMAGES)


class Task:
    """What a station does with each placement. This base does nothing, so frames are only shown."""

    is_done = False
    reference: Features | None = None
    """What the live view lays over the finger."""

    def place(self, placement: Placement) -> AfterPulse | None:
        """Handles a placement, on the thread that decides. It gives what must wait for the pulse, if any."""
        return None

    def see(self, view: LiveView, frames: Sequence[TimedFrame], feed: Feed) -> None:
        """Follows each of the station's steps, with or without frames."""

    def preview(self, sample: Sample) -> None:
        """Finds a `reference` for a finger that a window shows, and that has no verdict yet."""


def task_for(
    request: VerifyRequest | EnrolmentDraft | VisitCapture | SensorTool | None, context: TaskContext
) -> Task:
    """The task that carries out a request."""
    match request:
        case None:
            return Task()
        case VerifyRequest():
            return Verification(request, context)
        case EnrolmentDraft():
            return Enrolling(request, context)
        case VisitCapture():
            return Visit(request, context)
        case _:
            return SensorToolTask(request, context)


@dataclass(eq=False)
class Verification(Task):
    """Decides each placement. Only an accept waits for the pulse."""

    request: VerifyRequest
    context: TaskContext

    def place(self, placement: Placement) -> AfterPulse | None:
        people, claim = self.context.people, self.request.claim
        people.upkeep.renew(claim)
        verdict = people.recognition.judge(placement.sample, claim, self.context.origin)
        self.reference = verdict.reference if self.request.shows_closest else None
        if verdict.accepted:
            return lambda answer: self._conclude(placement.number, _with_liveness(verdict, answer))
        self._conclude(placement.number, verdict)
        return None

    def preview(self, sample: Sample) -> None:
        if self.request.shows_closest:
            found = self.context.people.recognition.preview(sample, self.request.claim)
            self.reference = found.reference if found else None

    def _conclude(self, number: int, verdict: Verdict) -> None:
        verdict = self.context.people.logs.conclude(verdict)
        if verdict.accepted and self.request.learn:
            self.context.tell(Decided(self.request, number, verdict, is_last=False))
            verdict = self.context.people.upkeep.learn(verdict)
        self.context.tell(Decided(self.request, number, verdict, is_last=True))


@dataclass(eq=False)
class Enrolling(Task):
    """Adds each placement to a draft, and saves that once it is full and has shown a pulse."""

    draft: EnrolmentDraft
    context: TaskContext

    def place(self, placement: Placement) -> AfterPulse | None:
        draft, sample = self.draft, placement.sample
        if draft.is_complete:
            return None

        def after_pulse(answer: PulseAnswer) -> None:
            if remark := draft.note_liveness(sample, answer.liveness):
                if answer.obstacle:
                    self.context.tell(Warned(f"No pulse was seen. {answer.obstacle}"))
                self._gathered(placement.number, remark)

        draft.origin = self.context.origin
        self._gathered(placement.number, draft.add(self.context.people.engine, sample))
        return after_pulse if sample in draft.samples and not draft.is_alive else None

    def _gathered(self, number: int, remark: Remark) -> None:
        samples = [each for each in self.draft.samples if isinstance(each, Sample)]
        gathered = Gathered.of(self.context.people.engine, samples)
        self.context.tell(DraftChanged(self.draft, number, remark, gathered))
        if remark is Remark.COMPLETE:
            self.context.tell(Enrolled(self.draft, self.draft.save(self.context.people)))


@dataclass(eq=False)
class Visit(Task):
    """Hands each placement to a study's visit."""

    visit_capture: VisitCapture
    context: TaskContext

    def place(self, placement: Placement) -> AfterPulse | None:
        def after_pulse(answer: PulseAnswer) -> None:
            self.visit_capture.note_liveness(placement.sample, answer.liveness)
            self.context.tell(VisitChanged(self.visit_capture))

        needs_pulse = self.visit_capture.place(placement.sample, self.context.origin)
        self.context.tell(VisitChanged(self.visit_capture))
        return after_pulse if needs_pulse else None


@dataclass(eq=False)
class SensorToolTask(Task):
    """Runs the sensor check or another tool, until it has findings."""

    tool: SensorTool
    context: TaskContext

    def see(self, view: LiveView, frames: Sequence[TimedFrame], feed: Feed) -> None:
        self.tool.see(view, frames, feed)
        if self.tool.findings:
            self.is_done = True
            self.context.tell(SensorFindings(self.tool.findings))


def _with_liveness(accept: Verdict, answer: PulseAnswer) -> Verdict:
    if answer.liveness is Liveness.NO_PULSE:
        return accept.withheld(Cause.NO_PULSE, f"{NO_PULSE} {answer.obstacle or FOR_A_PULSE}")
    return replace(accept, liveness=answer.liveness)
