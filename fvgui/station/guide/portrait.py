"""The guide's picture of a finger: cut to its edges, laid straight, with veins that glow."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE, Sample
from fvgui.station.guide.guidance import Guidance, Prompt

Colour = tuple[int, int, int]
LIVE: Colour = (20, 160, 255)
KEPT: Colour = (255, 160, 15)
"""Blue for the veins on the sensor and gold for those that are kept, as on Verify. They add up to white."""
STORY_SECONDS = 1.7
"""After this long, a picture no longer moves by itself."""
_SIZE = 552, 240
_THUMBNAIL_SIZE = 184, 80
_GROWING_SECONDS = 0.7
_NOT_YET: Colour = (10, 70, 120)
_GLOW: Colour = (10, 150, 95)
_SKIN = np.array([[0.42], [0.53], [0.76]], np.float32)
_ROWS, _COLUMNS = STRIP_SHAPE


def picture_of(guidance: Guidance, seconds: float) -> Array | None:
    """RGB of what the guidance shows, so many seconds after its prompt came. None if it has no finger."""
    sample, gathered = guidance.sample, guidance.gathered
    if sample and guidance.enrolled_veins is not None:
        return _sliding_together(sample, guidance.enrolled_veins, seconds)
    is_counted = guidance.ring == 1
    if gathered.samples and (is_counted or (sample is None and guidance.prompt is not Prompt.HOLD)):
        newest = gathered.samples[-1]
        growing = 1 - _eased(seconds / _GROWING_SECONDS) if guidance.prompt is Prompt.LIFT else 0.0
        grown = _up_to((guidance.taken - growing) / guidance.wanted)
        if guidance.prompt is Prompt.DONE:
            grown = _up_to(1)
        layers = [(gathered.veins * grown, KEPT), (newest.features.veins * (1 - grown), _NOT_YET)]
        return _with_veins(_skin_of(newest) // (1 if is_counted else 2), newest, layers)
    return _with_veins(_skin_of(sample), sample, [(sample.features.veins, LIVE)]) if sample else None


def thumbnail_of(sample: Sample) -> Array:
    return _with_veins(_skin_of(sample, _THUMBNAIL_SIZE), sample, [(sample.features.veins, KEPT)])


def _sliding_together(sample: Sample, enrolled: Array, seconds: float) -> Array:
    """The enrolled veins and the presented ones start apart, meet, and light up where they agree."""
    apart = 1 - _eased((seconds - 0.25) / 0.9)
    light = _eased((seconds - 1.1) / (STORY_SECONDS - 1.1))
    presented = sample.features.veins
    layers = [
        (_shifted(enrolled, -0.16 * apart, -0.2 * apart), KEPT),
        (_shifted(presented, 0.16 * apart, 0.2 * apart), LIVE),
    ]
    pixels = _with_veins(_skin_of(sample), sample, layers)
    if not light:
        return pixels
    shared = cv2.GaussianBlur(_flat(np.minimum(enrolled, presented), sample), (0, 0), 2.5)
    glow = cv2.transform(shared, np.array(_GLOW, np.float32)[:, None] * (light / 255))
    return cv2.add(pixels, cv2.resize(cv2.convertScaleAbs(glow), _SIZE))


def _eased(share: float) -> float:
    share = min(1.0, max(0.0, share))
    return share * share * (3 - 2 * share)


def _skin_of(sample: Sample, size: tuple[int, int] = _SIZE) -> Array:
    """RGB of the finger as the camera sees it, dimmed and with most of the uneven light taken out."""
    width, height = size[0] // 2, size[1] // 2
    strip = sample.strip
    shares = np.linspace(0, 1, height, dtype=np.float32)[:, None]
    x, y = (
        cv2.resize(place[:1] + shares * (place[-1:] - place[:1]), (width, height))
        for place in (strip.frame_x, strip.frame_y)
    )
    grey: Array = cv2.remap(sample.image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(
        np.float32
    )
    grey = cv2.GaussianBlur(grey / max(float(grey.mean()), 1e-6), (3, 3), 0.8)
    light = cv2.blur(grey, (width // 5, height // 3)) + 0.05
    even = cv2.convertScaleAbs((grey / light) ** 1.5 * light**0.3 * _roundness(width, height), alpha=105)
    return cv2.resize(cv2.transform(even, _SKIN), size)


def _with_veins(skin: Array, sample: Sample, layers: Sequence[tuple[Array, Colour]]) -> Array:
    """Lights vein maps, which lie on the sample's strip, on its skin. Where they meet, colours add up."""
    size = skin.shape[1::-1]
    pixels = skin
    for veins, colour in layers:
        soft = cv2.convertScaleAbs(cv2.GaussianBlur(_flat(veins, sample), (5, 5), 0.9))
        large = cv2.resize(soft, size, interpolation=cv2.INTER_CUBIC)
        unlit = cv2.bitwise_not(cv2.applyColorMap(large, _ramp(colour)))
        pixels = cv2.bitwise_not(cv2.multiply(cv2.bitwise_not(pixels), unlit, scale=1 / 255))
    return pixels


def _shifted(veins: Array, along: float, across: float) -> Array:
    """A vein map that is moved by these shares of its length and its width."""
    move = np.array([[1, 0, along * _COLUMNS], [0, 1, across * _ROWS]], np.float32)
    faded = veins * cv2.blur(np.ones(STRIP_SHAPE, np.float32), (13, 7), borderType=cv2.BORDER_CONSTANT) ** 2
    return cv2.warpAffine(faded, move, (_COLUMNS, _ROWS))


def _up_to(share: float) -> Array:
    """For each column of a strip: 1 up to this share of its length, and then fading to 0."""
    fade = 0.12
    return np.clip((share * (1 + fade) - np.linspace(0, 1, _COLUMNS)) / fade, 0, 1)


def _flat(veins: Array, sample: Sample) -> Array:
    """A map of the sample's strip as the camera sees it. Unwrapping has stretched the finger's sides."""
    x, y = (place[:, _COLUMNS // 2] for place in (sample.strip.frame_x, sample.strip.frame_y))
    across = np.hypot(x - x[0], y - y[0])
    even = np.interp(np.linspace(0, across[-1], _ROWS), across, np.arange(_ROWS)).astype(np.float32)
    columns, rows = np.meshgrid(np.arange(_COLUMNS, dtype=np.float32), even)
    # They fade out where the finger leaves the frame.
    shown = cv2.blur(sample.strip.inside.astype(np.float32), (9, 1), borderType=cv2.BORDER_REPLICATE) ** 2
    return cv2.remap((veins * shown).astype(np.float32), columns, rows, cv2.INTER_LINEAR)


@cache
def _roundness(width: int, height: int) -> Array:
    """Shading that darkens towards a border with round ends, so that the picture looks like a finger."""
    radius = height / 2
    x = np.maximum(np.abs(np.arange(width) - width / 2) - (width / 2 - radius), 0)
    y = np.arange(height)[:, None] - radius
    return np.sqrt(np.clip(1.03 - (x**2 + y**2) / radius**2, 0.03, 1)).astype(np.float32)


@cache
def _ramp(colour: Colour) -> Array:
    """A vein's colour by its level: a faint halo, a clear edge where a vein is likely, and a paler core."""
    levels = np.arange(256)
    strength = np.interp(levels, (25, 95, 125, 205), (0, 0.2, 0.62, 1))
    pale = np.interp(levels, (165, 245), (0, 0.32))
    return (
        (strength[:, None, None] * colour + max(colour) * pale[:, None, None]).clip(0, 255).astype(np.uint8)
    )
