"""Numbers, times and places as the pages word them."""

import math
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from fvgui.domain.verdict import Cause, Verdict
from fvgui.station.events import LiveView
from fvgui.station.hints import LiveHint

RECORDING_ENDED = "The source has ended"
_STRONG = 1.3
"""Times the threshold: where the fitted rate is more than a thousand times smaller."""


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


def sensor_trouble(view: LiveView) -> str:
    """What only the operator can mend, and the guide does not spell out. Empty if all is well."""
    if view.has_ended:
        return f"{RECORDING_ENDED}."
    if view.hint in (LiveHint.TOO_BRIGHT, LiveHint.TOO_DARK, LiveHint.NO_VEINS):
        return f"{view.words}."
    return view.fault or ""


def first_sentence(reason: str) -> str:
    cause, stop, _ = reason.partition(". ")
    return cause + stop.strip()


def score_meaning(verdict: Verdict) -> str:
    """Says what a score means or, for a retry, what to do.

    The false match rate is never below the smallest that was measured, so words tell strong from narrow.
    """
    if verdict.score is None or verdict.false_match_rate is None:
        advice = verdict.reason.removeprefix(first_sentence(verdict.reason)).strip()
        if verdict.cause is Cause.NO_PULSE:
            return f"A printed copy has the veins, but no heartbeat.\nA real finger? {advice}"
        return advice or "Nothing was decided."
    odds = round(1 / verdict.false_match_rate, 6)
    # Rounded down to one digit: an estimate, which must never sound safer than it is.
    step = 10 ** math.floor(math.log10(odds))
    strangers = f"1 in {int(odds // step * step):,} strangers"
    if verdict.score >= _STRONG * verdict.threshold:
        return f"A strong match. Fewer than {strangers} would score this."
    if verdict.accepted:
        return f"A narrow match. Up to {strangers} could score this."
    return (
        f"Not enough: up to {strangers} score this too."
        if odds >= 10
        else "No likeness: strangers often score this."
    )
