"""Switches off all that a camera would change by itself, and gives it back afterwards."""

import contextlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import msgspec
import platformdirs

from fvgui.capture.source import Automatic, Capabilities, Control, Grip, Level, Mode, file_name_for
from fvgui.files import FileError, write_atomically

Knob = Automatic | Control
OFF = 0
SHUTTER_PRIORITY = 2
"""The exposure mode that a camera with an iris may offer in place of the manual one."""
LONGEST_EXPOSURE = 1000
"""In units of 100 µs. A longer one leaves too few frames for a pulse."""


@dataclass(frozen=True)
class Limits:
    minimum: float
    maximum: float
    default: float | None = None


class Knobs(ABC):
    """One system's way to a camera's controls. No method raises when the camera refuses or has gone.

    Every `Automatic` is off at 0. The exposure's other modes are 1 (automatic), 2 (shutter priority) and
    3 (aperture priority). An exposure is in units of 100 µs.
    """

    out_of_reach: tuple[Automatic, ...] = ()
    is_gain_a_factor = False

    @abstractmethod
    def get(self, knob: Knob) -> float | None:
        """None if the camera has no such knob."""

    @abstractmethod
    def set(self, knob: Knob, value: float) -> None:
        """Only `get` tells what came of it."""

    @abstractmethod
    def limits(self, control: Control) -> Limits | None:
        """None if the camera has no such control."""


class Hold:
    """Holds a camera still from when it is made until `give_back`.

    With a `device_id`, what the camera had is noted on disk. After a kill, the next run gives it back.
    """

    def __init__(self, knobs: Knobs, device_id: str = "") -> None:
        self._knobs = knobs
        self._note = _note_path(device_id) if device_id else None
        switches = {each: value for each in Automatic if (value := knobs.get(each)) is not None}
        self._grips = {each: self._switch_off(each, value) for each, value in switches.items()}
        self._grips |= dict.fromkeys(knobs.out_of_reach, Grip.OUT_OF_REACH)
        # Only now: a camera may refuse every request for a control that it steers itself.
        self._limits = {each: limits for each in Control if (limits := knobs.limits(each))}
        levels = {each: value for each in self._limits if (value := knobs.get(each)) is not None}
        self._before: dict[Knob, float] = dict([*levels.items(), *switches.items()])
        were_on = [each for each, value in switches.items() if value != OFF]
        self._before |= {knob: value for knob, value in self._read_note().items() if knob not in were_on}
        self._write_note()
        if Automatic.EXPOSURE in were_on or Automatic.GAIN in were_on:
            self._reset_gain()

    def capabilities(self, mode: Mode, modes: tuple[Mode, ...]) -> Capabilities:
        levels = {each: level for each in self._limits if (level := self._level(each))}
        return Capabilities(mode, modes, levels, self._grips, self._knobs.is_gain_a_factor)

    def set_level(self, control: Control, value: float) -> Level | None:
        """Sets a control within its range, and returns what the camera then reports, if anything."""
        if control not in self._limits:
            return None
        minimum, maximum = self._range(control)
        self._knobs.set(control, min(max(value, minimum), maximum))
        return self._level(control)

    def give_back(self) -> None:
        """Restores the levels and then the switches, since a camera takes no level that it steers itself."""
        for knob, value in self._before.items():
            if self._knobs.get(knob) not in (value, None):
                self._knobs.set(knob, value)
        if self._note:
            with contextlib.suppress(OSError):
                self._note.unlink()

    def _switch_off(self, automatic: Automatic, value: float) -> Grip:
        for wanted in (OFF, SHUTTER_PRIORITY) if automatic is Automatic.EXPOSURE else (OFF,):
            if value != wanted:
                self._knobs.set(automatic, wanted)
            if self._knobs.get(automatic) == wanted:
                return Grip.HELD
        return Grip.REFUSED

    def _reset_gain(self) -> None:
        """An automatic gain is left at its highest by an empty, dark sensor, and is another at each start."""
        limits = self._limits.get(Control.GAIN)
        if limits and limits.default is not None:
            self.set_level(Control.GAIN, limits.default)

    def _range(self, control: Control) -> tuple[float, float]:
        limits = self._limits[control]
        if control is Control.EXPOSURE:
            return limits.minimum, max(limits.minimum, min(limits.maximum, LONGEST_EXPOSURE))
        return limits.minimum, limits.maximum

    def _level(self, control: Control) -> Level | None:
        value = self._knobs.get(control)
        if value is None:
            return None
        minimum, maximum = self._range(control)
        return Level(value, min(minimum, value), max(maximum, value))

    def _read_note(self) -> dict[Knob, float]:
        noted: dict[str, float] = {}
        if self._note:
            with contextlib.suppress(OSError, msgspec.DecodeError):
                noted = msgspec.json.decode(self._note.read_bytes(), type=dict[str, float])
        return {knob: noted[knob] for knob in self._before if knob in noted}

    def _write_note(self) -> None:
        if self._note:
            with contextlib.suppress(OSError, FileError):  # The camera works without it.
                self._note.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(
                    self._note, msgspec.json.encode({str(k): v for k, v in self._before.items()})
                )


def _note_path(device_id: str) -> Path:
    return platformdirs.user_state_path("fvgui", appauthor=False) / "held" / file_name_for(device_id)
