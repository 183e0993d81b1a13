"""Numbers, times and places as the pages word them."""

import math
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from fvgui.domain.match import Doubts

RECORDING_ENDED = "The recording has been played"


def local_time(time: datetime, seconds: bool = False) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M:%S" if seconds else "%Y-%m-%d %H:%M")


def short_path(path: Path) -> str:
    with suppress(ValueError, RuntimeError):
        return str("~" / path.relative_to(Path.home()))
    return str(path)


def sensor_words(sensor: str) -> str:
    """A source's id, as a person would say it."""
    kind, _, rest = sensor.partition(":")
    return {
        "demo": "the demo sensor",
        "camera": f"camera {rest.split(':', 2)[-1]}",
        "usb": f"USB sensor {rest}",
        "images": f"the images in {rest}",
        "video": f"the video {rest}",
    }.get(kind, sensor)


def shares(weights: tuple[float, ...]) -> list[str]:
    """Each weight as its part of the template."""
    return [f"{weight / (sum(weights) or 1):.1%}" for weight in weights]


def deductions(doubts: Doubts) -> str:
    """Why the fused score is clearly lower than its patches, or nothing if it isn't."""
    sizes = {
        "marks on the glass": doubts.glass,
        "a plain pattern": (1 - doubts.richness) / 4,
        "a small overlap": (1 - doubts.extent) / 2,
    }
    reasons = [reason for reason, size in sizes.items() if size >= 0.05]
    return f"Lowered for {' and '.join(reasons)}." if reasons else ""


def score_meaning(false_match_rate: float) -> str:
    if false_match_rate > 0.1:
        return "A stranger often scores this high."
    odds = round(1 / false_match_rate, 6)
    # Rounded down to one digit: an estimate, which must never sound safer than it is.
    step = 10 ** math.floor(math.log10(odds))
    return f"A stranger's chance of this: about 1 in {int(odds // step * step):,} or less."
