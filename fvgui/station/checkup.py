"""Tries a new sensor with one finger, and says in plain words what to change. It keeps no image."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from fvgui.capture.source import Control, SourceKind
from fvgui.domain.image import Image, white_level
from fvgui.domain.sample import Hint, Sample
from fvgui.domain.wording import glass_words
from fvgui.engine.pipeline import Engine
from fvgui.engine.pulse import LONGEST, SURE
from fvgui.station.events import Finding, LiveView
from fvgui.station.feed import Feed, TimedFrame
from fvgui.station.motion import pixels_under

INSTRUCTION = "Place a finger, and keep it still for ten seconds"
_PATIENCE_SECONDS = 40
"""For a finger that stays. With the exposure's trial, the whole check ends within a minute."""
_SHORTEST_LOOK = 3.0
_RESPONSE_SECONDS = 1.0
_LEAST_RATE, _GOOD_RATE = 9.5, 14.5
_MOST_NOISE = 0.035
_LEAST_SHARPNESS = 0.33
"""Real fingers in focus lie above it, and below it once blurred by a twentieth of their width."""
_LEAST_WIDTH = 60
"""In pixels: a strip is 64 around."""


class Checkup:
    """While a station has one, its placements are neither decided nor enrolled."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.findings: list[Finding] | None = None
        self._times: list[float] = []
        self._pairs: list[tuple[float, float]] = []
        """The noise and the sharpness, from each two samples in a row."""
        self._sample: Sample | None = None
        self._hint: str | None = None
        self._resting: tuple[int | None, float] = None, 0.0
        self._has_pulse = self._was_long_enough = False
        self._trial: tuple[float, float, float] | None = None
        """When the exposure was halved, from what, and how bright the finger was."""
        self._response: float | None = None
        self._started: float | None = None

    def see(self, view: LiveView, frames: Sequence[TimedFrame], feed: Feed) -> None:
        """At each of the station's steps, with or without frames."""
        now = feed.now()
        self._started = now if self._started is None else self._started
        self._times += [frame.time for frame in frames]
        is_over = view.has_ended or now - self._started > _PATIENCE_SECONDS
        if self._trial:
            start, exposure, before = self._trial
            if now - start < _RESPONSE_SECONDS:
                return
            if frames and self._sample:
                self._response = _brightness(frames[-1].image, self._sample) / before
            feed.set_level(Control.EXPOSURE, exposure)
        elif not (is_over or (frames and self._has_seen_enough(view, now))):
            return
        elif not is_over and self._sample and (level := feed.capabilities.levels.get(Control.EXPOSURE)):
            self._trial = now, level.value, _brightness(frames[-1].image, self._sample)
            feed.set_level(Control.EXPOSURE, level.value * (0.5 if level.value >= 2 * level.minimum else 2))
            return
        self.findings = list(self._report(view, feed))

    def _has_seen_enough(self, view: LiveView, now: float) -> bool:
        self._hint = view.hint or self._hint
        if view.placement != self._resting[0]:
            self._resting = view.placement, now
        elif view.placement and view.sample:
            if self._sample and self._sample.image.shape == view.sample.image.shape:
                self._pairs.append(_noise_and_sharpness(self._sample, view.sample.image))
            self._sample, rested = view.sample, now - self._resting[1]
            self._has_pulse |= bool(view.pulse and view.pulse.logit >= SURE)
            self._was_long_enough = rested > LONGEST
            return self._was_long_enough or (self._has_pulse and rested > _SHORTEST_LOOK)
        return False

    def _report(self, view: LiveView, feed: Feed) -> Iterator[Finding]:
        if len(self._times) < 2:
            yield Finding("Frames", False, view.fault or "None came. Check the cable.")
            return
        is_film = feed.source.kind is not SourceKind.IMAGES
        rate = (len(self._times) - 1) / (self._times[-1] - self._times[0])
        advice = (
            "" if rate >= _GOOD_RATE else " Choose a smaller mode, or add light and shorten the exposure."
        )
        words = f"{rate:.0f} a second at {feed.capabilities.mode}.{advice}"
        yield (
            Finding("Frames", rate >= _LEAST_RATE, words)
            if is_film
            else Finding("Frames", None, "These are stills.")
        )
        if not (self._sample and self._pairs):
            cause = view.fault or self._hint
            yield Finding(
                "Finger", False, f"None came to rest. {cause.rstrip('.') if cause else 'Keep it still'}."
            )
            return
        noise, sharpness = np.median(self._pairs, axis=0)
        yield self._exposure(self._sample, Control.EXPOSURE in feed.capabilities.levels)
        advice = " Add light, and lower the gain." * bool(noise > _MOST_NOISE)
        yield Finding(
            "Noise", not advice if is_film else None, f"{noise:.1%} of the finger's brightness.{advice}"
        )
        advice = " Focus on the finger's surface, and clean the lens." * bool(sharpness < _LEAST_SHARPNESS)
        yield Finding("Focus", not advice, f"Fine detail is {sharpness:.2f} of the coarse.{advice}")
        yield _framing(self._sample)
        pattern = self._sample.pattern
        yield Finding("Glass", not (pattern and pattern.needs_cleaning), f"{glass_words(pattern)}.")
        if self._has_pulse:
            yield Finding("Pulse", True, "It shows one.")
        elif self._was_long_enough:
            advice = (
                "Press less, warm the hand, shield stray light, and turn off the camera's own corrections."
            )
            yield Finding("Pulse", False, f"None in {LONGEST:.0f} s, so nobody would be accepted. {advice}")
        else:
            yield Finding(
                "Pulse", None, f"That needs a moving picture of a finger that stays {LONGEST:.0f} s."
            )

    def _exposure(self, sample: Sample, has_control: bool) -> Finding:
        change = {Hint.TOO_BRIGHT: "Dim the lamp. ", Hint.TOO_DARK: "Add light. "}.get(
            sample.quality.hint or Hint.HOLD_STILL, ""
        )
        share = _brightness(sample.image, sample) / white_level(sample.image)
        level = f"The finger is at {share:.0%} of white. {change}"
        if not has_control or self._response is None:
            state = (
                "Its control was not tried."
                if has_control
                else "It offers no control, so set the lamp by hand."
            )
            return Finding("Exposure", not change, level + state)
        obeys = not 0.8 < self._response < 1.25
        state = (
            "It follows its control."
            if obeys
            else "It ignores its control. Turn off its automatic exposure and gain."
        )
        return Finding("Exposure", obeys and not change, level + state)


def _framing(sample: Sample) -> Finding:
    width, hint = sample.outline.width, sample.quality.hint
    advice = [
        "Move the camera closer, or choose a larger mode." * (width < _LEAST_WIDTH),
        "Neither edge shows: move the camera back if you can." * (not sample.outline.has_edges),
        f"{hint}." * (hint in (Hint.MOVE_IN, Hint.CENTRE)),
    ]
    return Finding(
        "Framing",
        not any(advice),
        " ".join(filter(None, [f"The finger is {width:.0f} pixels wide.", *advice])),
    )


def _brightness(image: Image, sample: Sample) -> float:
    return float(pixels_under(image, sample.strip)[sample.strip.inside].mean()) + 1e-3


def _noise_and_sharpness(sample: Sample, following: Image) -> tuple[float, float]:
    """Noise is what two frames do not share, and detail is what they do."""
    strip = sample.strip
    x, y = strip.frame_x, strip.frame_y
    raw = [cv2.remap(each, x, y, cv2.INTER_NEAREST).astype(np.float32) for each in (sample.image, following)]
    change = (raw[1] - raw[0])[strip.inside]
    noise = change.std() / np.sqrt(2) / _brightness(following, sample)
    inside = cv2.erode(strip.inside.astype(np.uint8), np.ones((9, 9), np.uint8), borderValue=0) > 0
    blurs = [[cv2.GaussianBlur(each, (0, 0), sigma) for sigma in (0.8, 1.6, 3.2)] for each in raw]
    fine, coarse = (
        np.mean(((blurs[0][band] - blurs[0][band + 1]) * (blurs[1][band] - blurs[1][band + 1])) * inside)
        for band in (0, 1)
    )
    return float(noise), float(np.sqrt(max(fine, 0) / max(coarse, 1e-9)))
