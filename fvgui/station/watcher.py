"""Turns each frame into a view to draw, and into the events of the hands-free flow."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

from fvgui.capture.source import Control, SourceKind
from fvgui.domain.image import levels_of
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.engine.pulse import small_copy
from fvgui.station.arrival import Arrival
from fvgui.station.events import Event, LiveView
from fvgui.station.exposure import AutoExposure
from fvgui.station.feed import Feed, TimedFrame
from fvgui.station.listener import Listener
from fvgui.station.motion import MotionMeter
from fvgui.station.placements import PATIENCE_SECONDS, HandsFree, Lifted, Placement, Sighting, State

PLACE_AGAIN = "Lift the finger and place it again"
BLANK = "The picture is blank. Place a finger, or check the sensor"
"""All black or all white: an empty sensor can look so, and so can one that has hung or lost its lamp."""
_HINT_SECONDS = 0.4
_LONGEST_GAP_SECONDS = 1.5
"""In a longer time without a look, one finger could give way to another unseen."""
_MISPLACED = Hint.MOVE_IN, Hint.CENTRE, Hint.TOO_CLOSE, Hint.ONE_FINGER, Hint.NO_VEINS


class Watcher:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.is_drawn = False
        self.listener: Listener | None = None
        self._arrival = Arrival()
        # Nobody can act on a hint about a saved picture.
        self.flow = HandsFree(patience=0 if feed.source.kind is SourceKind.IMAGES else PATIENCE_SECONDS)
        self._motion = MotionMeter()
        self._exposure = AutoExposure(feed.settings.levels.get(Control.EXPOSURE))
        self._hints = SteadyHint()
        self._breaks = 0
        self._looked_at = math.inf

    def look(
        self, frames: Sequence[TimedFrame], engine: Engine, glass: Glass
    ) -> tuple[LiveView, list[Event]]:
        """At the newest frame alone. The others only join the placement's run."""
        frame, events = frames[-1], []
        if frame.time - self._looked_at > _LONGEST_GAP_SECONDS:
            events = self.interrupt()
        elif frame.breaks != self._breaks:
            self.flow.restart_settling()
        self._looked_at, self._breaks = frame.time, frame.breaks
        found = engine.extract(frame.image, self._arrival.glass(glass))
        sample = found if isinstance(found, Sample) else None
        if self.flow.state is State.WAITING:
            self._arrival = Arrival()
        if sample and not self.flow.captured:
            self._arrival.see(engine, sample)
        has_moved = self._motion.has_moved(sample)
        self._meter(frame, found, has_moved and sample is not None)
        sighting = self._sight(frame, found, has_moved, engine)
        smalls = [(each.time, small_copy(each.image)) for each in frames]
        events += self._listened(self.flow.see(replace(sighting, frames=smalls)))
        listener = self.listener
        view = LiveView(
            frame=frame.image,
            sample=sample,
            state=self.flow.state,
            placement=listener.placement.number if listener else None,
            pulse=listener.pulse if listener else None,
            liveness=listener.liveness if listener else None,
            hint=self._hints.after(self._hint(frame, found, sighting), frame.time),
        )
        return view, events

    def interrupt(self) -> list[Event]:
        """No frame is looked at, so no verdict may stand, and a finger that had one must still be lifted."""
        return self._listened(self.flow.fault())

    def _listened(self, changes: Sequence[Placement | Lifted]) -> list[Event]:
        events: list[Event] = []
        for change in changes:
            if isinstance(change, Placement):
                is_film = self._feed.source.kind is not SourceKind.IMAGES
                self.listener = Listener(change, is_film, self._feed.checks_pulse)
            elif self.listener:
                events += self.listener.end()
                self.listener = None
            events.append(change)
        return [*events, *(self.listener.listen(self.is_drawn) if self.listener else ())]

    def _sight(
        self, frame: TimedFrame, found: Sample | Unusable, has_moved: bool, engine: Engine
    ) -> Sighting:
        if isinstance(found, Unusable):
            # An empty sensor can be all white or all black, so only these hints prove a finger.
            is_misplaced = found.hint in _MISPLACED
            return Sighting(frame.time, has_finger=is_misplaced, is_other_finger=is_misplaced)
        return Sighting(
            frame.time,
            has_finger=True,
            sample=found,
            has_moved=has_moved,
            is_clean=found.quality.hint is None and not self._exposure.is_adjusting(frame.time),
            is_other_finger=has_moved and self._differs_from_captured(found, engine),
        )

    def _differs_from_captured(self, sample: Sample, engine: Engine) -> bool:
        if self.flow.captured is None:
            return False
        (score,) = engine.scores([self.flow.captured.sample.features], sample.features)
        return bool(score < engine.calibration.threshold)

    def _meter(self, frame: TimedFrame, found: Sample | Unusable, has_moved: bool) -> None:
        """Exposure is held while a verdict stands, or a change of it might pass for a lift."""
        level = self._feed.capabilities.levels.get(Control.EXPOSURE)
        if not self._feed.settings.auto_exposure:
            self._exposure = AutoExposure()  # Set by hand, it may be left anywhere.
        elif level and self.flow.captured is None:
            value = self._exposure.next_value(frame.image, found, level, frame.time, has_moved)
            if value is not None:
                self._feed.set_level(Control.EXPOSURE, value)

    def _hint(self, frame: TimedFrame, found: Sample | Unusable, sighting: Sighting) -> str | None:
        if self.flow.captured:
            return None
        if self.flow.state is State.WAITING_FOR_LIFT:
            return PLACE_AGAIN if sighting.has_finger else Hint.NO_FINGER
        if isinstance(found, Unusable):
            is_blank = self._feed.source.is_device and levels_of(frame.image).is_blank
            return BLANK if is_blank else found.hint
        return found.quality.hint or Hint.HOLD_STILL


class SteadyHint:
    """A finger that slides in or out passes through several hints. Only the commonest of late is shown."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, str]] = deque()

    def after(self, hint: str | None, time: float) -> str | None:
        """None, for a captured finger, holds at once. What follows it is most often an empty sensor."""
        self._recent.append((time, hint or Hint.NO_FINGER))
        while time - self._recent[0][0] > _HINT_SECONDS:
            self._recent.popleft()
        return hint and Counter(each for _, each in self._recent).most_common(1)[0][0]
