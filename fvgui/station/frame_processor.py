"""Turns each frame into a view to draw, and into the events of the hands-free flow."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fvgui.capture.source import Control, SourceKind
from fvgui.domain.image import levels_of
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.station.arrival import SlideInGlass
from fvgui.station.events import Event, LiveView
from fvgui.station.exposure import AutoExposure
from fvgui.station.feed import Feed, TimedFrame
from fvgui.station.hints import LiveHint
from fvgui.station.placements import (
    PATIENCE_SECONDS,
    SETTLE_FRAMES,
    Lifted,
    Observation,
    Placement,
    PlacementDetector,
    State,
)
from fvgui.station.pulse_wait import PulseWait
from fvgui.station.quiet import Quiet
from fvgui.station.stack import LONGEST_WAIT, Stack, is_alike

_FRAMES_PER_LOOK = 5
"""While nothing is drawn, a stack that is still filling or shows no finger is searched only so often."""
_HINT_SECONDS = 0.4
_LONGEST_GAP_SECONDS = 1.5
"""In a longer time without a look, one finger could give way to another unseen."""
_MISPLACED = Hint.MOVE_IN, Hint.CENTRE, Hint.TOO_CLOSE, Hint.ONE_FINGER, Hint.NO_VEINS


class FrameProcessor:
    """Stacks the frames, finds the finger, steers the exposure and waits for the pulse. It knows no vault."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.is_drawn = False
        self.pulse_wait: PulseWait | None = None
        self._arrival = SlideInGlass()
        # Nobody can act on a hint about a saved picture.
        self.flow = PlacementDetector(
            patience=0 if feed.source.kind is SourceKind.IMAGES else PATIENCE_SECONDS
        )
        self._is_film = feed.source.kind is not SourceKind.IMAGES
        self._stack = Stack()
        self._found: Sample | Unusable | None = None
        self._rested_at = -math.inf
        self._captured_scene = np.zeros((1, 1), np.float32)
        self._exposure = AutoExposure(feed.settings.levels.get(Control.EXPOSURE))
        self._hints = SteadyHint()
        self._breaks = 0
        self._looked_at = math.inf
        self._quiet = Quiet()
        self._view = LiveView()

    def look(
        self, frames: Sequence[TimedFrame], engine: Engine, glass: Glass
    ) -> tuple[LiveView, list[Event]]:
        """Adds the frames to the stack, and gives what the stack then shows and what has happened."""
        frame, events, stack = frames[-1], [], self._stack
        if frame.time - self._looked_at > _LONGEST_GAP_SECONDS:
            events = self.interrupt()
        elif frame.breaks != self._breaks and not self.flow.captured:
            self.flow.restart_settling()
            stack.restart()
        self._looked_at, self._breaks = frame.time, frame.breaks
        if self._is_quiet(frame, engine, glass):
            stack.restart()
            return replace(self._view, frame=frame.image), events
        for each in frames:
            stack.add(each.image, each.time, each.exposure)
        has_moved, self._rested_at = stack.started_at != self._rested_at, stack.started_at
        found = self._found = self._extracted(frame, has_moved, engine, glass)
        sample = found if isinstance(found, Sample) else None
        if self.flow.state is State.WAITING:
            self._arrival = SlideInGlass()
        if sample and not self.flow.captured:
            self._arrival.see(engine, sample)
        self._meter(frame, found, has_moved and sample is not None)
        if self.pulse_wait and (has_moved or self._is_in_doubt):
            self.pulse_wait.confirm_finger(sample, self._rested_at, engine)
        observation = self._sight(frame, found, has_moved)
        events += self._announced(self.flow.see(observation))
        if pulse_wait := self.pulse_wait:
            events += pulse_wait.listen(stack.small_frames, self._feed.checks_pulse, self.is_drawn)
        self._view = LiveView(
            frame=frame.image,
            sample=sample,
            state=self.flow.state,
            placement=pulse_wait.placement.number if pulse_wait else None,
            pulse=pulse_wait.pulse if pulse_wait else None,
            liveness=pulse_wait.liveness if pulse_wait else None,
            hint=self._hints.after(self._hint(frame, found, observation), frame.time),
        )
        return self._view, events

    def interrupt(self) -> list[Event]:
        """Ends the placement, as after a fault. Its finger must still be lifted before the next decision."""
        self._stack.restart()
        self._quiet.restart()
        return self._announced(self.flow.fault())

    def _is_quiet(self, frame: TimedFrame, engine: Engine, glass: Glass) -> bool:
        """Whether the sensor has been empty and unchanged for long, so that a search would find the same."""
        if self.flow.state is not State.WAITING or not self._is_film:
            self._quiet.restart()
            return False
        return self._quiet.holds(frame.image, frame.time, (self._feed.settings, engine, glass))

    @property
    def _is_in_doubt(self) -> bool:
        return self.pulse_wait is not None and self.pulse_wait.is_in_doubt

    def _extracted(
        self, frame: TimedFrame, has_moved: bool, engine: Engine, glass: Glass
    ) -> Sample | Unusable:
        if self._found and not (has_moved or self.is_drawn or self._is_worth_a_look()):
            return self._found
        # A saved picture is decided as it is, like the same file given by name.
        found = engine.extract(
            self._stack.picture if self._is_film else frame.image, self._arrival.glass(glass)
        )
        if isinstance(found, Sample):
            self._stack.follow(found)
        elif (
            found.hint is Hint.NO_VEINS
            and levels_of(frame.image).share(frame.image.mean()) < DEFAULTS.darkest
        ):
            return replace(found, hint=Hint.TOO_DARK)  # At 16 bits, a dark stack passes for a brighter one.
        return found

    def _is_worth_a_look(self) -> bool:
        """Whether one more frame in the same stack can change what happens next."""
        if self.flow.captured and not self._is_in_doubt:
            return False
        is_ready = isinstance(self._found, Sample) and self._stack.is_deep_enough
        return is_ready or self._stack.depth <= SETTLE_FRAMES or self._stack.depth % _FRAMES_PER_LOOK == 0

    def _announced(self, changes: Sequence[Placement | Lifted]) -> list[Event]:
        events: list[Event] = []
        for change in changes:
            if isinstance(change, Placement):
                is_compressed = self._feed.source.has_interframe_compression
                rested_at = max(self._rested_at, self._looked_at - LONGEST_WAIT)
                self.pulse_wait = PulseWait(change, rested_at, self._is_film, is_compressed)
                self._captured_scene = self._stack.small_frames[-1].pixels
            elif self.pulse_wait:
                events += self.pulse_wait.end()
                self.pulse_wait = None
            events.append(change)
        return events

    def _sight(self, frame: TimedFrame, found: Sample | Unusable, has_moved: bool) -> Observation:
        # On a noisy camera, a stack that has just started again shows too little to tell whose finger it is.
        is_deep_enough = self._stack.is_deep_enough or not self._is_film
        if isinstance(found, Unusable):
            # An empty sensor can be all white or all black, so only these hints prove a finger.
            is_misplaced = found.hint in _MISPLACED
            has_finger = is_misplaced or (not is_deep_enough and self._looks_as_captured())
            return Observation(frame.time, has_finger, is_other_finger=is_misplaced and is_deep_enough)
        return Observation(
            frame.time,
            has_finger=True,
            sample=found,
            has_moved=has_moved,
            is_clean=found.quality.hint is None and not self._exposure.is_adjusting(frame.time),
            is_other_finger=self._is_in_doubt and is_deep_enough,
            is_deep_enough=is_deep_enough,
        )

    def _looks_as_captured(self) -> bool:
        captured, scene = self._captured_scene, self._stack.small_frames[-1].pixels
        return self.flow.state is State.WAITING_FOR_LIFT and is_alike(captured, scene)

    def _meter(self, frame: TimedFrame, found: Sample | Unusable, has_moved: bool) -> None:
        """Steers the exposure. It is held while a verdict stands, or a change might pass for a lift."""
        level = self._feed.capabilities.levels.get(Control.EXPOSURE)
        if not self._feed.settings.auto_exposure:
            self._exposure = AutoExposure()  # Set by hand, it may be left anywhere.
        elif level and self.flow.captured is None:
            value = self._exposure.next_value(frame.image, found, level, frame.time, has_moved)
            if value is not None:
                self._feed.set_level(Control.EXPOSURE, value)

    def _hint(self, frame: TimedFrame, found: Sample | Unusable, observation: Observation) -> LiveHint | None:
        if self.flow.captured:
            return None
        if self.flow.state is State.WAITING_FOR_LIFT:
            return LiveHint.PLACE_AGAIN if observation.has_finger else LiveHint.NO_FINGER
        if isinstance(found, Unusable):
            is_blank = self._feed.source.is_device and levels_of(frame.image).is_blank
            return LiveHint.BLANK if is_blank else LiveHint.of(found.hint)
        return LiveHint.of(found.quality.hint or Hint.HOLD_STILL)


class SteadyHint:
    """Shows the commonest recent hint, since a finger that slides in or out passes through several."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, LiveHint]] = deque()

    def after(self, hint: LiveHint | None, time: float) -> LiveHint | None:
        """The hint to show after this one. None, for a captured finger, is shown at once."""
        self._recent.append((time, hint or LiveHint.NO_FINGER))
        while time - self._recent[0][0] > _HINT_SECONDS:
            self._recent.popleft()
        return hint and Counter(each for _, each in self._recent).most_common(1)[0][0]
