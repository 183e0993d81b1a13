"""Places fingers on a plugged camera as a person would, while a station watches."""

import numpy as np

from fvgui.domain.verdict import Claim
from fvgui.station.draft import EnrolmentDraft
from fvgui.station.events import VerifyRequest
from fvgui.station.placements import State

EMPTY = np.float32([[4]])
_PATIENCE_SECONDS = 30


def enrol(station, camera, label, pictures, pulse):
    """Lifts each placement as soon as it has counted. The first stays for its pulse."""
    draft, waiting = EnrolmentDraft(label), list(pictures)
    is_down = False

    def follow(view):
        nonlocal is_down
        if not is_down and waiting and view.state is State.WAITING:
            camera.show(waiting.pop(0), pulse)
            is_down = True
        elif is_down and view.placement and (view.liveness or len(waiting) < len(pictures) - 1):
            camera.show(EMPTY)
            is_down = False

    station.on_view = follow
    try:
        return station.enrol(draft, 2 * _PATIENCE_SECONDS, lambda _words: None)
    finally:
        station.on_view = None
        lift(station, camera)


def verify(station, camera, name, picture, pulse, inside=1.0):
    camera.show(picture, pulse, inside)
    verdict = station.verify(VerifyRequest(Claim(name), learn=False), _PATIENCE_SECONDS, lambda _words: None)
    lift(station, camera)
    return verdict


def lift(station, camera):
    camera.show(EMPTY)
    while station.view.state is not State.WAITING:
        next(station.verdicts(VerifyRequest(Claim()), lambda _words: None, timeout=0.2), None)
