"""The logits at which the networks' answers count. `benchmarks/thresholds.py` sets them from real images."""

import msgspec

from fvgui.assets import asset

FILE = asset("models/limits.json")


class Limits(msgspec.Struct, frozen=True):
    """Each is explained where it is used: in parameters.py, prints.py and pulse.py."""

    presence: float
    presence_if_cut: float
    marks: float
    marks_in_place: float
    print: float
    suspect_print: float
    pulse: float


LIMITS = msgspec.json.decode(FILE.read_bytes(), type=Limits)
