"""The one object behind the window, the commands and the API: frames → placements → verdicts."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Self

import cv2
from threadpoolctl import threadpool_limits

from fvgui.capture.source import Recording, Source, SourceError, SourceKind
from fvgui.domain.errors import FvguiError
from fvgui.domain.sample import Hint, Unusable
from fvgui.domain.verdict import Cause, Verdict
from fvgui.people.enrol import Enrolment
from fvgui.people.people import People
from fvgui.people.policy.enrolment import TryAgain
from fvgui.station.demo import demo_vault_path
from fvgui.station.draft import PLACEMENTS, EnrolmentDraft
from fvgui.station.events import (
    Decided,
    DraftChanged,
    Enrolled,
    Event,
    Failed,
    Finding,
    LiveView,
    PulseAnswer,
    Request,
    SensorFindings,
    VerifyRequest,
    Warned,
)
from fvgui.station.feed import POLL_SECONDS, TimedFrame, feed_for
from fvgui.station.frame_processor import FrameProcessor
from fvgui.station.hints import LiveHint
from fvgui.station.placements import Placement, State
from fvgui.station.sensor_check import INSTRUCTION, SensorCheck
from fvgui.station.tasks import AfterPulse, SensorTool, Task, TaskContext, task_for

_PREVIEW_SECONDS = 0.3
"""How often the overlay looks for the likeliest template while a finger settles."""
_FOLLOW_SECONDS = 1.0
"""How often the vault's engine and glass are read again, which another program may have changed."""
_OPENING_SECONDS = 3.0
"""A question with no timeout gives up on a sensor that has not worked once by then."""
_NO_PLACEMENT = -1
Say = Callable[[str], object]


def limit_thread_pools() -> None:
    """Frames are too small to gain from these pools, whose idle threads spin and halve the frame rate."""
    threadpool_limits(1, "blas")
    cv2.setNumThreads(1)


class Station:
    """Owns one source, one vault and one task.

    `verify`, `verdicts` and `enrol` work on the caller's thread, and look at no frame after they return.
    For a window, `start` does the same on its own threads. Any thread may then assign `task` and `is_paused`.
    """

    def __init__(self, people: People, source: Source, *, is_paced: bool = False) -> None:
        """`is_paced` plays a recording at its own speed, and not as fast as it can be read."""
        if source.kind is SourceKind.DEMO and people.path != demo_vault_path():
            raise FvguiError("The demo sensor works on the demo's vault alone.")
        self.people, self.source = people, source
        self.task: Request = None
        self.tool: SensorTool | None = None
        self.is_paused = False
        self.view = LiveView()
        """The same object until there is something new."""
        self.on_view: Callable[[LiveView], object] | None = None
        """Given each new view while `verify`, `verdicts` or `enrol` waits, on the caller's thread."""
        self._events: deque[Event] = deque()
        self._handover = threading.Lock()
        self.feed = feed_for(source, self._warn, is_paced)
        self._processor = FrameProcessor(self.feed)
        self._engine, self._glass = people.engine, people.recognition.glass()
        self._request: Request | SensorTool = None
        self._task = Task()
        self._after_pulse: tuple[Request, AfterPulse] | None = None
        """What waits for this placement's pulse. Only the thread that decides sets it."""
        self._faults = 0
        self._reported: set[type[Exception]] = set()
        self._followed_at = self._previewed_at = -math.inf
        self._frame_times: deque[float] = deque(maxlen=31)
        self._draw: Callable[[LiveView], object] | None = None
        self._worker: ThreadPoolExecutor | None = None
        self._last_job: Future[None] | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fvgui-station", daemon=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops, and returns when every thread has ended and the source is free."""
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()
        self.feed.close()
        if self._worker:
            self._worker.shutdown()

    # Asking and waiting

    def verify(self, request: VerifyRequest, timeout: float | None, say: Say) -> Verdict:
        """The next placement's verdict. If none comes, a retry that is not logged."""
        with closing(self.verdicts(request, say, timeout, is_patient=timeout is not None)) as verdicts:
            if verdict := next(verdicts, None):
                return verdict
        reason = f"{self._why_over()} Nothing was decided."
        threshold, probe = self._engine.calibration.threshold, Unusable(Hint.NO_FINGER, reason)
        cause = Cause.NO_FINGER if self.feed.has_ended else Cause.TIMEOUT
        return Verdict(cause, reason, None, threshold, probe, datetime.now(UTC), claim=request.claim)

    def verdicts(
        self, request: VerifyRequest, say: Say, timeout: float | None = None, is_patient: bool = True
    ) -> Generator[Verdict, None, None]:
        """Gives a verdict for each placement until the source ends. `say` is told each hint and fault."""
        self.people.upkeep.renew(request.claim)
        for event in self._events_of(request, timeout, say, is_patient):
            if isinstance(event, Decided) and event.is_last:
                yield event.verdict
        if self.feed.has_ended:
            say(f"{self.source.name} has ended.")

    def enrol(self, draft: EnrolmentDraft, timeout: float | None, say: Say) -> Enrolment:
        """Fills the draft from the next placements, and saves it."""
        self.people.register.check_free(draft.label, draft.replace)
        for event in self._events_of(draft, timeout, say, is_patient=timeout is not None):
            if isinstance(event, Enrolled):
                return event.enrolment
            if isinstance(event, DraftChanged):
                say(f"{event.remark}: {len(draft.samples)} of {PLACEMENTS}.")
        taken = f"{len(draft.samples)} of {PLACEMENTS} placements were taken"
        raise TryAgain(f"{self._why_over()} {taken}, so nothing was enrolled.")

    def check_sensor(self, say: Say) -> list[Finding]:
        """Runs the sensor check to its end."""
        self.tool = SensorCheck(self._engine, say)
        say(f"{INSTRUCTION}.")
        events = self._events_of(None, None, say, is_patient=False)
        return next(event.findings for event in events if isinstance(event, SensorFindings))

    def _events_of(
        self, request: Request, timeout: float | None, say: Say, is_patient: bool
    ) -> Iterator[Event]:
        if timeout is not None and not timeout > 0:
            raise FvguiError("A timeout must be more than 0 seconds.")
        if self._stopping.is_set():
            raise FvguiError(f"{self.source.name} has been closed.")
        limit_thread_pools()
        # An earlier question may have been broken off, and its accept must not answer this one.
        self._after_pulse = None
        start, said = self.feed.now(), None
        end = start + (timeout or math.inf)
        is_late = False
        while not (is_late or self.view.has_ended or self._stopping.is_set()):
            self.task, before = request, self.view
            self._step()
            if self.on_view and self.view is not before:
                self.on_view(self.view)
            if is_late := self.feed.now() >= end:
                self._act(self.view, self._stop_listening())
            view = self.view
            if view.fault and self._gives_up(is_patient, waited=self.feed.now() - start):
                raise SourceError(view.fault)
            if (words := view.words) and words != said:
                say(said := words)
            for event in self.take_events():
                if isinstance(event, Failed):
                    raise event.error
                if isinstance(event, Warned):
                    say(event.message)
                yield event
        if is_late and self.view.fault:  # Nobody could have come, so this is no timeout.
            raise SourceError(self.view.fault)

    def _gives_up(self, is_patient: bool, waited: float) -> bool:
        """Whether a fault of the source ends the question now."""
        has_never_worked = waited > _OPENING_SECONDS and not self.feed.has_delivered
        return self.feed.has_ended or (has_never_worked and not is_patient)

    def _why_over(self) -> str:
        return f"{self.source.name} has ended." if self.feed.has_ended else "The time ran out."

    # For a window

    def start(self, draw: Callable[[LiveView], object]) -> None:
        """Runs on threads of its own. `draw` prepares each view's picture there."""
        self._draw = draw
        # A recording waits for each decision instead, so that its results do not depend on the machine.
        if not isinstance(self.source, Recording):
            self._worker = ThreadPoolExecutor(1, "fvgui-decide")
        self._thread.start()

    def take_events(self) -> list[Event]:
        """Each event once, oldest first. `view` is then at least as new as they are."""
        with self._handover:
            events = list(self._events)
            self._events.clear()
        return events

    def _run(self) -> None:
        limit_thread_pools()
        while not self._stopping.is_set():
            try:
                self._step()
            except Exception as error:  # Shown as a fault; a dead thread would leave a verdict standing.
                self._interrupt(f"A frame could not be processed: {error!r}")

    # One step: frames → placement → verdict or enrolment

    def _step(self) -> None:
        self.feed.is_paused = self.is_paused
        if self.is_paused:
            self._interrupt(self.feed.fault)
            self._stopping.wait(POLL_SECONDS)
            return
        frames = self.feed.take()
        self._take_up_request()
        if (fault := self.feed.fault) or self._faults != self.feed.faults:
            self._faults = self.feed.faults
            self._interrupt(fault)
        elif frames:
            self._look(frames)
        elif self.feed.has_ended and not self.view.has_ended:
            view = replace(self.view, has_ended=True, hint=None, frames_per_second=0.0)
            self._act(view, self._stop_listening())
        self._task.see(self.view, frames, self.feed)
        if self._task.is_done and self.tool is self._request:
            self.tool = None

    def _take_up_request(self) -> None:
        if (request := self.tool or self.task) is not self._request:
            context = TaskContext(self.people, self.source, self._tell)
            self._request, self._task = request, task_for(request, context)

    def _look(self, frames: list[TimedFrame]) -> None:
        self._processor.is_drawn = bool(self._draw or self.tool or self.on_view)
        view, events = self._processor.look(frames, self._engine, self._glass)
        self._frame_times.append(time.monotonic())
        span = self._frame_times[-1] - self._frame_times[0]
        view = replace(view, frames_per_second=(len(self._frame_times) - 1) / span if span else 0.0)
        self._act(self._drawn(view), events)
        if view.state is State.WAITING and frames[-1].time - self._followed_at > _FOLLOW_SECONDS:
            self._followed_at = frames[-1].time
            self._if_idle(self._follow_vault)

    def _act(self, view: LiveView, events: Sequence[Event]) -> None:
        """Publishes a view and its events, and hands each placement to the task that stands now."""
        if view.placement and not view.liveness and self._after_pulse:
            view = replace(view, hint=LiveHint.WAIT_FOR_PULSE)
        with self._handover:
            self.view = view
            self._events.extend(events)
        for event in events:
            if isinstance(event, Placement):
                request = self._request if isinstance(self._request, Request) else None
                self._submit(partial(self._place, request, self._task, event))
            elif isinstance(event, PulseAnswer):
                self._submit(partial(self._go_on_after_pulse, event))

    def _place(self, request: Request, task: Task, placement: Placement) -> None:
        self._after_pulse = None
        try:
            if after_pulse := task.place(placement):
                self._after_pulse = request, after_pulse
        except Exception as error:
            self._tell(Failed(request, placement.number, error))

    def _go_on_after_pulse(self, answer: PulseAnswer) -> None:
        if waiting := self._after_pulse:
            (request, after_pulse), self._after_pulse = waiting, None
            try:
                after_pulse(answer)
            except Exception as error:
                self._tell(Failed(request, answer.number, error))

    def _stop_listening(self) -> list[PulseAnswer]:
        return self._processor.pulse_wait.end() if self._processor.pulse_wait else []

    def _follow_vault(self) -> None:
        self._engine, self._glass = self.people.engine, self.people.recognition.glass()

    def _drawn(self, view: LiveView) -> LiveView:
        """The view with its picture and the overlay's match, which has no say in any verdict."""
        if self._draw is None:
            return view
        if sample := view.sample:
            reference = self._task.reference
            is_open = view.placement is None and (view.state is State.SETTLING or reference is None)
            if is_open and self.feed.now() - self._previewed_at > _PREVIEW_SECONDS:
                self._previewed_at = self.feed.now()
                self._if_idle(partial(self._task.preview, sample))
            if reference:
                view = replace(
                    view, reference=reference, match=self._engine.match(reference, sample.features)
                )
        return replace(view, drawing=self._draw(view))

    def _interrupt(self, fault: str | None) -> None:
        events = self._processor.interrupt()
        self._frame_times.clear()
        if events or fault != self.view.fault or self.view.frame is not None:
            self._act(LiveView(state=self._processor.flow.state, fault=fault), events)

    def _if_idle(self, job: Callable[[], None]) -> None:
        def run() -> None:
            try:
                with suppress(FvguiError):  # The next decision meets the same problem, and tells it.
                    job()
            except Exception as error:
                # Once for each kind, since these jobs come several times a second.
                if type(error) not in self._reported:
                    self._reported.add(type(error))
                    self._tell(Failed(None, _NO_PLACEMENT, error))

        if self._last_job is None or self._last_job.done():
            self._submit(run)

    def _submit(self, job: Callable[[], None]) -> None:
        if self._worker:
            self._last_job = self._worker.submit(job)
        else:
            job()

    def _warn(self, message: str) -> None:
        self._tell(Warned(message))

    def _tell(self, event: Event) -> None:
        with self._handover:
            self._events.append(event)
