"""A camera's controls, by their numbers in linux/v4l2-controls.h."""

from fvgui.capture.hold import Knob, Knobs, Limits
from fvgui.capture.source import Automatic, Control
from fvgui.capture.v4l2 import ioctls

_IDS: dict[Knob, int] = {
    Automatic.EXPOSURE: 0x009A0901,
    Automatic.GAIN: 0x00980912,
    Automatic.WHITE_BALANCE: 0x0098090C,
    Automatic.FOCUS: 0x009A090C,
    Automatic.BACKLIGHT: 0x0098091C,
    Automatic.FRAME_RATE: 0x009A0903,
    Automatic.HUE: 0x00980919,
    Automatic.TONE: 0x00980920,
    Control.EXPOSURE: 0x009A0902,
    Control.GAIN: 0x00980913,
    Control.FOCUS: 0x009A090A,
}


class V4l2Knobs(Knobs):
    def __init__(self, node: int) -> None:
        self._node = node

    def get(self, knob: Knob) -> float | None:
        answer = ioctls.try_asking(self._node, ioctls.G_CTRL, ioctls.ControlValue(_IDS[knob]))
        return _translated(knob, answer.value) if answer else None

    def set(self, knob: Knob, value: float) -> None:
        wish = ioctls.ControlValue(_IDS[knob], _translated(knob, round(value)))
        ioctls.try_asking(self._node, ioctls.S_CTRL, wish)

    def limits(self, control: Control) -> Limits | None:
        answer = ioctls.try_asking(self._node, ioctls.QUERYCTRL, ioctls.ControlDescription(_IDS[control]))
        if answer is None or answer.flags & ioctls.CONTROL_DISABLED:
            return None
        return Limits(answer.minimum, answer.maximum, answer.default_value)


def _translated(knob: Knob, value: int) -> int:
    """To V4L2's numbers, or back: it calls automatic exposure 0, and manual exposure 1."""
    return 1 - value if knob is Automatic.EXPOSURE and value in (0, 1) else value
