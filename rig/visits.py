"""Places fingers on a plugged camera as a person would, while a station watches."""

import threading
from itertools import cycle, takewhile

import numpy as np

from fvgui.domain.verdict import Claim
from fvgui.station.draft import EnrolmentDraft
from fvgui.station.events import VerifyRequest
from fvgui.station.placements import State

EMPTY = np.float32([[25]])
"""Not black, or the exposure would search it for a finger, which takes long here."""
_MIDDLE_ROWS = np.float32(np.abs(np.arange(120) - 60) < 26)[:, None]
"""Where a synthetic finger lies."""
_PATIENCE_SECONDS = 30


def enrol(station, camera, label, pictures, pulse):
    """Lifts each placement as soon as it has counted. It stays until one has shown a pulse."""
    draft, is_over = EnrolmentDraft(label), threading.Event()

    def wait_for(condition):
        while not (condition(station.view) or is_over.wait(0.03)):
            pass

    def is_done_with(view):
        if view.placement is None:  # A long gap between frames ends a placement, which must then be lifted.
            return view.state is State.WAITING_FOR_LIFT
        return view.liveness or (draft.samples and draft.is_alive)

    def place_each():
        for picture in takewhile(lambda _: not is_over.is_set(), cycle(pictures)):
            wait_for(lambda view: view.frame is not None and view.state is State.WAITING)
            camera.show(picture, pulse, _MIDDLE_ROWS)
            wait_for(is_done_with)
            camera.show(EMPTY)

    # On a thread, since a station that reports each view searches each frame, which takes long here.
    person = threading.Thread(target=place_each)
    person.start()
    try:
        return station.enrol(draft, 2 * _PATIENCE_SECONDS, print)
    finally:
        is_over.set()
        person.join()


def verify(station, camera, name, picture, pulse, inside=_MIDDLE_ROWS):
    """Leaves the finger where it is."""
    camera.show(picture, pulse, inside)
    return station.verify(VerifyRequest(Claim(name), learn=False), _PATIENCE_SECONDS, print)


def lift(station, camera):
    """Returns once the station has seen the sensor empty for a while."""
    camera.show(EMPTY)
    for _ in range(_PATIENCE_SECONDS):
        list(station.verdicts(VerifyRequest(Claim(), learn=False), lambda _words: None, timeout=0.4))
        if station.view.frame is not None and station.view.state is State.WAITING:
            return
    raise AssertionError(f"the lift was never seen: {station.view.fault}")
