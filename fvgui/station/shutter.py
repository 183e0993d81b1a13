"""Sets a camera's exposure and gain, so that it gives the light that is wanted without mains flicker."""

import math
from collections.abc import Callable
from dataclasses import replace

from fvgui.capture.settings import DeviceSettings
from fvgui.capture.source import Capabilities, Control, Level, Source, SourceError
from fvgui.domain.image import Image
from fvgui.station.flicker import FlickerMeter

_WITHIN_A_FRAME = 320
"""The longest exposure that leaves 30 frames a second. Beyond it, the gain is raised first."""
_ASSUMED_GAIN_RANGE = 3.0
"""The factor between a camera's least and most gain, where it does not say. Metering makes up the error."""
_WHOLE = 0.02
"""In half-periods. An exposure as near to a whole number keeps out 98% of the flicker."""


def half_period(mains_hertz: int) -> float:
    """In units of 100 µs."""
    return 10_000 / (2 * mains_hertz)


def keeps_out(mains_hertz: int, exposure: float) -> bool:
    """Whether each row collects the same light, whenever its exposure begins."""
    periods = exposure / half_period(mains_hertz)
    return periods > 0.5 and abs(periods - round(periods)) <= _WHOLE * round(periods)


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
        self._meter = FlickerMeter()
        self._tried_mains: set[int] = set()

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
        exposures, gains = self._at_opening[Control.EXPOSURE], self._at_opening.get(Control.GAIN)
        least = own = most = 1.0
        if gains:
            wanted[Control.GAIN] = min(max(wanted[Control.GAIN], gains.minimum), gains.maximum)
            least, own, most = map(self._factor, (gains.minimum, wanted[Control.GAIN], gains.maximum))
        light = wanted[Control.EXPOSURE] * own
        exposure = max(min(light / own, _WITHIN_A_FRAME), light / most)
        if mains_hertz:
            exposure = self._in_half_periods(exposure, light, (least, most), half_period(mains_hertz))
        self._set(Control.EXPOSURE, exposure)
        if gains:
            # A camera's own rounding of a plain exposure is left to the metering.
            is_plain = exposure == light / own
            factor = own if is_plain else light / max(self.device_levels[Control.EXPOSURE].value, 1e-6)
            self._set(
                Control.GAIN, wanted[Control.GAIN] if is_plain else self._gain(min(max(factor, least), most))
            )
        if Control.FOCUS in wanted:
            self._set(Control.FOCUS, wanted[Control.FOCUS])
        self.levels = dict(self.device_levels)
        self.levels[Control.EXPOSURE] = Level(
            (self.light or 0) / own,
            exposures.minimum,
            exposures.maximum * most / own,
            steady_from=half_period(mains_hertz) * least / own if mains_hertz else None,
        )
        if gains:
            self.levels[Control.GAIN] = replace(gains, value=wanted[Control.GAIN])

    def _in_half_periods(
        self, exposure: float, light: float, gains: tuple[float, float], step: float
    ) -> float:
        """The whole number of half-periods next below the exposure, if the picture allows one."""
        least, most = gains
        if light / least < step * (1 - _WHOLE):
            return light / least
        count = max(1, math.floor(exposure / step + _WHOLE))
        is_too_dark = count * step * most < light * (1 - _WHOLE)
        # Where the gain cannot make up the rest, a wish for more light must not be rounded away.
        if is_too_dark and light > (self.light or 0) * (1 + _WHOLE):
            count += 1
        return count * step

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
