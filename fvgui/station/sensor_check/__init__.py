"""Tries a new sensor with two fingers, and says in plain words what to change. It keeps no image."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass

import cv2
import numpy as np

from fvgui.capture.source import Control, SourceKind
from fvgui.domain.image import Image, white_level
from fvgui.domain.sample import Sample, Strip
from fvgui.domain.verdict import Liveness
from fvgui.engine.pipeline import Engine
from fvgui.engine.pulse import LONGEST, SURE
from fvgui.station.brightness import pixels_under
from fvgui.station.events import Finding, LiveView
from fvgui.station.feed import Feed, TimedFrame
from fvgui.station.sensor_check import findings
from fvgui.station.sensor_check.findings import SAME_PLACEMENTS
from fvgui.station.sensor_check.light import LightWatch
from fvgui.station.sensor_check.meter import Clarity, ClarityMeter

INSTRUCTION = "Place a finger, and keep it still for ten seconds"
_NEXT_PLACEMENTS = {
    1: "Lift the finger, and place it a second time",
    2: "Lift the finger, and place it a third time",
    3: "Lift the finger, and place a different one",
}
"""By how many placements there have been."""
_PATIENCE_SECONDS = 40
"""For a first finger that stays."""
NEXT_PLACEMENT_SECONDS = 12
"""For each further placement. Without one, the check ends with no margin."""
_SHORTEST_LOOK = 3.0
_RESPONSE_SECONDS = 1.0


@dataclass(frozen=True)
class _ExposureTrial:
    started_at: float
    exposure: float
    brightness: float
    """The finger's, before the exposure was changed."""


class SensorCheck:
    """A station's tool. It studies a resting finger, tries the exposure, and then collects placements."""

    title = ClarityMeter.title

    def __init__(self, engine: Engine, say: Callable[[str], object] = lambda _prompt: None) -> None:
        """`say` is told each new `prompt`, after the first."""
        self.findings: list[Finding] | None = None
        self.prompt = INSTRUCTION
        self.is_cut_short = False
        """Any thread may set it, to have the findings at once."""
        self._engine, self._say, self._meter = engine, say, ClarityMeter(engine)
        self._rest = _Rest()
        self._light = LightWatch()
        self._times: list[float] = []
        self._clarities: dict[bool, list[Clarity]] = {False: [], True: []}
        """By whether the finger was at rest."""
        self._placed: list[Sample] = []
        self._placement: int | None = None
        self._hint: str | None = None
        self._is_studying = True
        self._trial: _ExposureTrial | None = None
        self._response: float | None = None
        self._counts_from = self._deadline = -np.inf

    @property
    def clarity(self) -> Clarity | None:
        return self._meter.clarity

    def see(self, view: LiveView, frames: Sequence[TimedFrame], feed: Feed) -> None:
        now = feed.now()
        if self._deadline == -np.inf:
            self._deadline = now + _PATIENCE_SECONDS
        self._times += [frame.time for frame in frames]
        self._hint = view.hint.words if view.hint else self._hint
        is_over = self.is_cut_short or view.has_ended or now > self._deadline
        if self._trial:
            if is_over or (frames and now - self._trial.started_at >= _RESPONSE_SECONDS):
                self._end_trial(self._trial, frames, feed)
        elif frames:
            self._look(view, frames, feed)
        has_all = len(self._placed) > SAME_PLACEMENTS and not self._trial
        if is_over or (has_all and not (self._is_studying and view.placement)):
            self.findings = list(self._report(view, feed))
        elif not (self._trial or has_all):
            self._ask_for_next()

    def _look(self, view: LiveView, frames: Sequence[TimedFrame], feed: Feed) -> None:
        now, before = feed.now(), self.clarity
        self._meter.see(view, frames, feed)
        if self._is_studying:
            self._light.see(frames, feed.settings.quarter_turns)
        if self.clarity and self.clarity is not before:
            self._clarities[view.placement is not None].append(self.clarity)
        if view.sample and view.placement not in (None, self._placement):
            self._placement = view.placement
            if now >= self._counts_from:
                self._placed.append(view.sample)
            if not self._is_studying:
                self._deadline = now + NEXT_PLACEMENT_SECONDS
        if self._is_studying and self._rest.has_seen_enough(view, frames):
            self._is_studying, self._deadline = False, now + NEXT_PLACEMENT_SECONDS
            self._start_trial(frames[-1].image, feed)

    def _start_trial(self, frame: Image, feed: Feed) -> None:
        if self._rest.sample and (level := feed.capabilities.levels.get(Control.EXPOSURE)):
            self._trial = _ExposureTrial(feed.now(), level.value, _brightness(frame, self._rest.sample.strip))
            feed.set_level(Control.EXPOSURE, level.value * (0.5 if level.value >= 2 * level.minimum else 2))

    def _end_trial(self, trial: _ExposureTrial, frames: Sequence[TimedFrame], feed: Feed) -> None:
        if frames and self._rest.sample and feed.now() - trial.started_at >= _RESPONSE_SECONDS:
            self._response = _brightness(frames[-1].image, self._rest.sample.strip) / trial.brightness
        feed.set_level(Control.EXPOSURE, trial.exposure)
        # A finger that the trial hid from view has not been placed again.
        self._trial, self._counts_from = None, feed.now() + _RESPONSE_SECONDS

    def _ask_for_next(self) -> None:
        count = len(self._placed)
        prompt = (
            INSTRUCTION if self._is_studying and count < SAME_PLACEMENTS else _NEXT_PLACEMENTS[max(count, 1)]
        )
        if prompt != self.prompt:
            self.prompt = prompt
            self._say(f"{prompt}.")

    def _report(self, view: LiveView, feed: Feed) -> Iterator[Finding]:
        if len(self._times) < 2:
            yield Finding("Frames", False, _why_no_frames(view, feed))
            yield Finding("Veins", None, "That needs frames.")
            return
        is_film, rest = feed.source.kind is not SourceKind.IMAGES, self._rest
        rate = (len(self._times) - 1) / (self._times[-1] - self._times[0])
        stills = "These are stills."
        yield findings.of_frames(rate, feed.capabilities.mode) if is_film else Finding("Frames", None, stills)
        yield findings.of_automatics(feed.capabilities.automatics, feed.source.kind)
        exposure = feed.device_levels.get(Control.EXPOSURE)
        yield findings.of_light(self._light, feed.settings.mains_hertz, exposure)
        clarity = _median(self._clarities[True] or self._clarities[False])
        yield findings.of_veins(clarity)
        if not (rest.sample and rest.noises):
            cause = view.fault or self._hint or "Keep it still"
            yield Finding("Finger", False, f"None came to rest. {cause.rstrip('.')}.")
            return
        has_control = Control.EXPOSURE in feed.capabilities.levels
        yield findings.of_focus(clarity)
        yield findings.of_exposure(rest.sample, rest.brightness, has_control, self._response)
        yield findings.of_noise(float(np.median(rest.noises))) if is_film else Finding("Noise", None, stills)
        yield findings.of_framing(rest.sample)
        yield findings.of_glass(rest.sample)
        yield findings.of_pulse(rest.has_pulse, rest.was_long_enough, rest.obstacle)
        yield findings.of_margin(self._engine, self._placed)


class _Rest:
    """What a finger shows while it lies still: the camera's noise, and a pulse."""

    def __init__(self) -> None:
        self.sample: Sample | None = None
        self.noises: list[float] = []
        self.brightness = 0.0
        """The finger's, as a share of white. A frame shows where that lies, and a stack does not."""
        self.has_pulse = self.was_long_enough = False
        self.obstacle: str | None = None
        self._placement: int | None = None
        self._since = 0.0
        self._last_frame: Image | None = None

    def has_seen_enough(self, view: LiveView, frames: Sequence[TimedFrame]) -> bool:
        frame, earlier = frames[-1], self._last_frame
        self._last_frame = frame.image
        if view.placement != self._placement:
            self._placement, self._since = view.placement, frame.time
            return False
        if not (
            view.placement and view.sample and earlier is not None and earlier.shape == frame.image.shape
        ):
            return False
        self.sample, rested = view.sample, frame.time - self._since
        self.noises.append(_noise(earlier, frame.image, view.sample.strip))
        self.brightness = _brightness(frame.image, view.sample.strip) / white_level(frame.image)
        self.obstacle = view.pulse.obstacle if view.pulse else self.obstacle
        self.has_pulse |= view.liveness is Liveness.PULSE or bool(view.pulse and view.pulse.logit >= SURE)
        self.was_long_enough = rested > LONGEST
        return self.was_long_enough or (self.has_pulse and rested > _SHORTEST_LOOK)


def _why_no_frames(view: LiveView, feed: Feed) -> str:
    if view.fault:
        return view.fault
    return f"{feed.source.name} has ended." if feed.has_ended else "None came. Check the cable."


def _median(readings: Sequence[Clarity]) -> Clarity | None:
    return Clarity(*np.median(list(map(astuple, readings)), axis=0).tolist()) if readings else None


def _brightness(image: Image, strip: Strip) -> float:
    return float(pixels_under(image, strip)[strip.inside].mean()) + 1e-3


def _noise(first: Image, second: Image, strip: Strip) -> float:
    """What two frames do not share, as a share of the finger's brightness."""
    before, after = (
        cv2.remap(each, strip.frame_x, strip.frame_y, cv2.INTER_NEAREST).astype(np.float32)
        for each in (first, second)
    )
    return float((after - before)[strip.inside].std() / np.sqrt(2) / _brightness(second, strip))
