"""Sets a camera's exposure and gain, so that it gives the light that is wanted without mains flicker."""

import math
import statistics
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from fvgui.capture.settings import DeviceSettings
from fvgui.capture.source import Capabilities, Control, Level, Source, SourceError
from fvgui.domain.image import Image
from fvgui.station.flicker import FlickerMeter

_WITHIN_A_FRAME = 320
"""The longest exposure that leaves 30 frames a second. Beyond it, the gain is raised first."""
_ASSUMED_GAIN_RANGE = 3.0
"""The factor between a camera's least and most gain, where it does not say. Metering makes up the error."""
_FRAMES_ON_THEIR_WAY = 3.5
"""Most cameras show a new exposure one to three frames late."""
_WHOLE = 0.02
"""In half-periods. An exposure as near to a whole number keeps out 98% of the flicker."""


def half_period(mains_hertz: int) -> float:
    """In units of 100 µs."""
    return 10_000 / (2 * mains_hertz)


def keeps_out(mains_hertz: int, exposure: float) -> bool:
    """Whether each row collects the same light, whenever its exposure begins."""
    periods = exposure / half_period(mains_hertz)
    return periods > 0.5 and abs(periods - round(periods)) <= _WHOLE * round(periods)


@dataclass(frozen=True)
class MeteredExposure(Level):
    """An exposure as automatic exposure sees it: an amount of light, which may be made up with gain."""

    steady_from: float | None = None
    """Under mains flicker, the least value at which the flicker can be kept out."""
    shows_from: float = -math.inf
    """Frames from before this time may still show an earlier value."""


class _Factors(NamedTuple):
    """By how much the gain multiplies the light: at its least, as it is in the settings, and at its most."""

    least: float
    own: float
    most: float


class Shutter:
    """The levels of one open source.

    With automatic exposure, the exposure in the settings stands for an amount of light, at the gain in the
    settings. The camera may be given another pair with the same product. By hand, it is given just those.
    """

    def __init__(self, source: Source, capabilities: Capabilities, warn: Callable[[str], object]) -> None:
        self._source, self._warn = source, warn
        self._is_gain_a_factor = capabilities.is_gain_a_factor
        self._at_opening = capabilities.levels
        self.levels = dict(capabilities.levels)
        """As the settings count them."""
        self.device_levels = dict(capabilities.levels)
        """As the camera reports them."""
        self._applied: object = None
        self._requested: dict[Control, float] = {}
        self._frame_times: deque[float] = deque(maxlen=6)
        self._shows_from = -math.inf
        self._meter = FlickerMeter()
        self._tried_mains: set[int] = set()
        self._is_too_coarse = False
        """Whether the camera has answered a wish for whole half-periods with another exposure."""

    @property
    def light(self) -> float | None:
        """The exposure times the gain, or None if the source has neither."""
        exposure, gain = self.device_levels.get(Control.EXPOSURE), self.device_levels.get(Control.GAIN)
        if not (exposure or gain):
            return None
        return (exposure.value if exposure else 1.0) * (self._factor(gain.value) if gain else 1.0)

    def apply(self, settings: DeviceSettings) -> bool:
        """Brings the source in line with the settings. Returns whether there was anything new in them."""
        wishes = settings.levels, settings.auto_exposure, settings.mains_hertz
        if wishes == self._applied:
            return False
        self._applied = wishes
        wanted = {control: level.value for control, level in self._at_opening.items()}
        wanted |= {control: value for control, value in settings.levels.items() if control in wanted}
        if settings.auto_exposure and self._source.is_device and Control.EXPOSURE in wanted:
            self._share_out(wanted, settings.mains_hertz)
        else:
            for control, value in wanted.items():
                self._set(control, value)
            self.levels = dict(self.device_levels)
        return True

    def watch(self, image: Image, time: float, mains_hertz: int | None) -> int | None:
        """Looks for flicker. Returns the mains' frequency, if the frames show another than the one given."""
        self._frame_times.append(time)
        exposure = self.device_levels.get(Control.EXPOSURE)
        if not (exposure and self._source.is_device and (reading := self._meter.add(image, time))):
            return None
        possible = [each for each in reading.mains if not keeps_out(each, exposure.value)]
        if mains_hertz in possible:
            return None
        # Each is tried once, or a light that flickers otherwise would make them take turns.
        untried = next((each for each in possible if each not in self._tried_mains), None)
        if untried:
            self._tried_mains.add(untried)
        return untried

    def _share_out(self, wanted: dict[Control, float], mains_hertz: int | None) -> None:
        """Splits the light that is wanted into an exposure and a gain."""
        exposures, gains = self._at_opening[Control.EXPOSURE], self._at_opening.get(Control.GAIN)
        own_gain = min(max(wanted[Control.GAIN], gains.minimum), gains.maximum) if gains else 0
        factors = self._factors(own_gain)
        light = wanted[Control.EXPOSURE] * factors.own
        is_steadied = mains_hertz and not self._is_too_coarse and self._steady(light, factors, mains_hertz)
        is_plain = not is_steadied and wanted[Control.EXPOSURE] <= _WITHIN_A_FRAME
        if is_plain:
            self._set(Control.EXPOSURE, wanted[Control.EXPOSURE])
        elif not is_steadied:
            self._set(Control.EXPOSURE, max(_WITHIN_A_FRAME, light / factors.most))
        if gains:
            rest = light / max(self.device_levels[Control.EXPOSURE].value, 1e-6)
            made_up = self._gain(min(max(rest, factors.least), factors.most))
            self._set(Control.GAIN, own_gain if is_plain else made_up)
        if Control.FOCUS in wanted:
            self._set(Control.FOCUS, wanted[Control.FOCUS])
        self.levels = dict(self.device_levels)
        self.levels[Control.EXPOSURE] = MeteredExposure(
            (self.light or 0) / factors.own,
            exposures.minimum,
            exposures.maximum * factors.most / factors.own,
            half_period(mains_hertz) * factors.least / factors.own if mains_hertz and is_steadied else None,
            self._shows_from,
        )
        if gains:
            self.levels[Control.GAIN] = replace(gains, value=own_gain)

    def _steady(self, light: float, factors: _Factors, mains_hertz: int) -> bool:
        """Sets whole half-periods, or as near to one as a bright picture allows. False if it cannot."""
        step = half_period(mains_hertz)
        if light / factors.least < step * (1 - _WHOLE):
            self._set(Control.EXPOSURE, light / factors.least)
            return True
        plain = max(min(light / factors.own, _WITHIN_A_FRAME), light / factors.most)
        count = max(1, math.floor(plain / step + _WHOLE))
        is_too_dark = count * step * factors.most < light * (1 - _WHOLE)
        # Where the gain cannot make up the rest, a wish for more light must not be rounded away.
        if is_too_dark and light > (self.light or 0) * (1 + _WHOLE):
            count += 1
        count = min(count, math.floor(self._at_opening[Control.EXPOSURE].maximum / step + _WHOLE))
        self._set(Control.EXPOSURE, max(1, count) * step)
        self._is_too_coarse = not keeps_out(mains_hertz, self.device_levels[Control.EXPOSURE].value)
        return not self._is_too_coarse

    def _set(self, control: Control, value: float) -> None:
        if self._requested.get(control, self._at_opening[control].value) == value:
            return
        self._requested[control] = value
        try:
            level = self._source.set_level(control, value)
        except SourceError as error:  # If the device is gone, the next read says so.
            self._warn(str(error))
            return
        if level != self.device_levels[control]:
            self.device_levels = {**self.device_levels, control: level}
            self._meter.restart()
            if periods := [later - earlier for earlier, later in pairwise(self._frame_times)]:
                self._shows_from = self._frame_times[-1] + _FRAMES_ON_THEIR_WAY * statistics.median(periods)

    def _factors(self, own_gain: float) -> _Factors:
        gains = self._at_opening.get(Control.GAIN)
        if gains is None:
            return _Factors(1, 1, 1)
        return _Factors(self._factor(gains.minimum), self._factor(own_gain), self._factor(gains.maximum))

    def _factor(self, gain: float) -> float:
        gains = self._at_opening[Control.GAIN]
        if self._is_gain_a_factor:
            return gain
        return 1 + (_ASSUMED_GAIN_RANGE - 1) * (gain - gains.minimum) / (gains.maximum - gains.minimum or 1)

    def _gain(self, factor: float) -> float:
        """The reverse of `_factor`."""
        gains = self._at_opening[Control.GAIN]
        if self._is_gain_a_factor:
            return factor
        return gains.minimum + (factor - 1) / (_ASSUMED_GAIN_RANGE - 1) * (gains.maximum - gains.minimum)
