"""Turns each frame into a view to draw, and into the events of the hands-free flow."""

from fvgui.capture.source import Control, SourceKind
from fvgui.domain.sample import Features, Hint, Sample, Unusable
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.workflow.live.arrival import Arrival
from fvgui.workflow.live.exposure import AutoExposure
from fvgui.workflow.live.feed import Feed, Frame
from fvgui.workflow.live.hints import BLANK, PLACE_AGAIN, SHOW_AN_EDGE, SteadyHint
from fvgui.workflow.live.motion import MotionMeter
from fvgui.workflow.live.states import PATIENCE_SECONDS, HandsFree, Sighting
from fvgui.workflow.live.view import LiveEvent, LiveView, State

_MISPLACED = Hint.MOVE_IN, Hint.CENTRE, Hint.TOO_CLOSE, Hint.ONE_FINGER, Hint.NO_VEINS


class Watcher:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._arrival = Arrival()
        # Nobody can act on a hint about a saved picture.
        self.flow = HandsFree(patience=0 if feed.source.kind is SourceKind.IMAGES else PATIENCE_SECONDS)
        self._motion = MotionMeter()
        self._exposure = AutoExposure(feed.settings.levels.get(Control.EXPOSURE))
        self._hints = SteadyHint()
        self._breaks = 0

    def look(
        self, frame: Frame, engine: Engine, glass: Glass, reference: Features | None
    ) -> tuple[LiveView, list[LiveEvent]]:
        if frame.breaks != self._breaks:
            self._breaks = frame.breaks
            self.flow.restart_settling()
        found = engine.extract(frame.image, self._arrival.glass(glass))
        sample = found if isinstance(found, Sample) and self._has_edges_needed(found) else None
        if self.flow.state is State.WAITING:
            self._arrival = Arrival()
        if sample and not self.flow.captured:
            self._arrival.see(engine, sample)
        has_moved = self._motion.has_moved(sample)
        self._meter(frame, found, has_moved and sample is not None)
        sighting = self._sight(frame, found, sample, has_moved, engine)
        events = self.flow.see(sighting)
        view = LiveView(
            frame=frame.image,
            sample=sample,
            reference=reference,
            match=engine.match(reference, sample.features) if reference and sample else None,
            state=self.flow.state,
            placement=self.flow.captured.placement if self.flow.captured else None,
            hint=self._hints.after(self._hint(frame, found, sighting), frame.time),
        )
        return view, events

    def _has_edges_needed(self, sample: Sample) -> bool:
        return sample.outline.has_edges or self._feed.settings.cut_regions

    def _sight(
        self, frame: Frame, found: Sample | Unusable, sample: Sample | None, has_moved: bool, engine: Engine
    ) -> Sighting:
        if isinstance(found, Unusable):
            # An empty sensor can be all white or all black, so only these hints prove a finger.
            is_misplaced = found.hint in _MISPLACED
            return Sighting(frame.time, has_finger=is_misplaced, is_other_finger=is_misplaced)
        if sample is None:
            # Losing sight of its edges is not a lift, while the captured finger is plainly still there.
            is_held = self.flow.captured is not None and not self._differs_from_captured(found, engine)
            return Sighting(frame.time, has_finger=is_held)
        return Sighting(
            frame.time,
            has_finger=True,
            sample=sample,
            has_moved=has_moved,
            is_clean=sample.quality.hint is None and not self._exposure.is_adjusting(frame.time),
            is_other_finger=has_moved and self._differs_from_captured(sample, engine),
        )

    def _differs_from_captured(self, sample: Sample, engine: Engine) -> bool:
        if self.flow.captured is None:
            return False
        (score,) = engine.scores([self.flow.captured.sample.features], sample.features)
        return bool(score < engine.calibration.threshold)

    def _meter(self, frame: Frame, found: Sample | Unusable, has_moved: bool) -> None:
        """Exposure is held while a verdict stands, or a change of it might pass for a lift."""
        level = self._feed.capabilities.levels.get(Control.EXPOSURE)
        if not self._feed.settings.auto_exposure:
            self._exposure = AutoExposure()  # Set by hand, it may be left anywhere.
        elif level and self.flow.captured is None:
            value = self._exposure.next_value(frame.image, found, level, frame.time, has_moved)
            if value is not None:
                self._feed.set_level(Control.EXPOSURE, value)

    def _hint(self, frame: Frame, found: Sample | Unusable, sighting: Sighting) -> str | None:
        if self.flow.captured:
            return None
        if self.flow.state is State.WAITING_FOR_LIFT:
            return PLACE_AGAIN if sighting.has_finger else Hint.NO_FINGER
        if isinstance(found, Unusable):
            is_blank = self._feed.source.is_device and frame.image.min() == frame.image.max()
            return BLANK if is_blank else found.hint
        if sighting.sample is None:
            return SHOW_AN_EDGE
        return found.quality.hint or Hint.HOLD_STILL
