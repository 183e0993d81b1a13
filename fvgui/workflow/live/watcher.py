"""Turns each frame into a view to draw, and into the events of the hands-free flow."""

from fvgui.capture.source import Control, SourceKind
from fvgui.domain.sample import Features, Hint, Sample, Unusable
from fvgui.engine.pipeline import Engine
from fvgui.workflow.live.exposure import AutoExposure
from fvgui.workflow.live.feed import Feed, Frame
from fvgui.workflow.live.motion import MotionMeter
from fvgui.workflow.live.states import PATIENCE_SECONDS, HandsFree, Sighting
from fvgui.workflow.live.view import LiveEvent, LiveView, State

SHOW_BOTH_EDGES = "Both edges of the finger must be in view"
PLACE_AGAIN = "Lift the finger and place it again"


class Watcher:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        # Nobody can act on a hint about a saved picture.
        self.flow = HandsFree(patience=0 if feed.source.kind is SourceKind.IMAGES else PATIENCE_SECONDS)
        self._motion = MotionMeter()
        self._exposure = AutoExposure(is_searching=Control.EXPOSURE not in feed.settings.levels)
        self._breaks = 0

    def look(
        self, frame: Frame, engine: Engine, reference: Features | None
    ) -> tuple[LiveView, list[LiveEvent]]:
        if frame.breaks != self._breaks:
            self._breaks = frame.breaks
            self.flow.restart_settling()
        found = engine.extract(frame.image)
        self._meter(frame, found)
        sample = found if isinstance(found, Sample) and self._has_edges_needed(found) else None
        sighting = self._sight(frame, found, sample, engine)
        events = self.flow.see(sighting)
        view = LiveView(
            frame=frame.image,
            sample=sample,
            reference=reference,
            match=engine.match(reference, sample.features) if reference and sample else None,
            state=self.flow.state,
            placement=self.flow.captured.placement if self.flow.captured else None,
            hint=self._hint(found, sighting),
        )
        return view, events

    def _has_edges_needed(self, sample: Sample) -> bool:
        return sample.outline.has_edges or self._feed.settings.cut_regions

    def _sight(
        self, frame: Frame, found: Sample | Unusable, sample: Sample | None, engine: Engine
    ) -> Sighting:
        has_moved = self._motion.has_moved(sample)
        if isinstance(found, Unusable):
            # An empty sensor can be all white or all black, so only these two hints prove a finger.
            is_misplaced = found.hint in (Hint.MOVE_IN, Hint.STRAIGHTEN)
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

    def _meter(self, frame: Frame, found: Sample | Unusable) -> None:
        level = self._feed.capabilities.levels.get(Control.EXPOSURE)
        if not self._feed.settings.auto_exposure:
            self._exposure = AutoExposure(is_searching=True)  # Set by hand, it may be left anywhere.
        elif (
            level and self.flow.captured is None
        ):  # Held during a verdict, or a change might pass for a lift.
            value = self._exposure.next_value(frame.image, found, level, frame.time)
            if value is not None:
                self._feed.set_level(Control.EXPOSURE, value)

    def _hint(self, found: Sample | Unusable, sighting: Sighting) -> str | None:
        if self.flow.state in (State.CAPTURED, State.WAITING_FOR_LIFT):
            return None if self.flow.captured or not sighting.has_finger else PLACE_AGAIN
        if isinstance(found, Unusable):
            return found.hint
        if sighting.sample is None:
            return SHOW_BOTH_EDGES
        return found.quality.hint or Hint.HOLD_STILL
