"""Enrols and verifies on a live source."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike, fspath

import numpy as np

from fvgui.api.pictures import answer_of
from fvgui.capture.catalog import check_frame_rate, source_for
from fvgui.capture.drivers import ThirdPartySource
from fvgui.capture.source import Source
from fvgui.capture.streams import Frames, IterableFrames
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array, Image
from fvgui.domain.person import Label, clean_name
from fvgui.domain.verdict import Claim, Verdict
from fvgui.notebook import VaultDrawings
from fvgui.people.enrol import Enrolment
from fvgui.people.people import People
from fvgui.station.draft import PLACEMENTS, EnrolmentDraft
from fvgui.station.events import LiveView, VerifyRequest
from fvgui.station.station import Say, Station

AnySource = str | PathLike[str] | Source | Frames


@dataclass(frozen=True, eq=False)
class View:
    """What a kiosk draws: the newest frame, and what was made of it."""

    frame: Image | None
    """Rows × columns of grey, cropped and turned as set. None before the first frame and during a fault."""
    outline: Array | None
    """A closed polygon round the finger, as N × 2 points of (x, y) in the frame. None without a finger."""
    hint: str | None
    """The one thing for the user to do, or the fault."""
    hint_code: str | None
    """A stable name for it, such as `hold-still`."""
    pulse_progress: float
    """From 0 to 1, which it reaches when the finger on the sensor has shown a pulse."""
    pulse_wave: Array | None
    """The blood in the finger over the last seconds, 30 values a second."""
    placements: int = 0
    placements_needed: int = 0
    """How far an enrolment is. Both are 0 while none is under way."""

    @staticmethod
    def of(live: LiveView, draft: EnrolmentDraft | None = None) -> "View":
        """The part of the station's view that the API shows."""
        edges = live.sample.outline if live.sample else None
        return View(
            live.frame,
            np.concatenate([edges.first_edge, edges.second_edge[::-1]]) if edges else None,
            live.words,
            live.code,
            live.pulse_progress,
            live.pulse.wave if live.pulse else None,
            len(draft.samples) if draft else 0,
            PLACEMENTS if draft else 0,
        )


def source_of(given: AnySource, frame_rate: float | None) -> Source:
    """Turns anything that `open_source` takes into a `Source`."""
    if isinstance(given, str | PathLike):
        return source_for(fspath(given), frame_rate)
    if isinstance(given, Source):
        if frame_rate is not None:
            raise FvguiError("A Source times its own frames, and takes no frame_rate.")
        return ThirdPartySource(given) if given.is_device else given
    if not isinstance(given, Iterable):
        raise FvguiError(
            f"A source is an address, a Source or an iterable of frames, not {type(given).__name__}."
        )
    check_frame_rate(frame_rate)
    return IterableFrames(given, frame_rate)


class Sensor:
    """A source that is open on a vault. It looks at frames only while one of its methods waits."""

    def __init__(
        self, station: Station, on_hint: Say, on_view: Callable[[View], object] | None = None
    ) -> None:
        self._station, self._say = station, on_hint
        self._draft: EnrolmentDraft | None = None
        if on_view:
            station.on_view = lambda live: on_view(View.of(live, self._draft))

    def __repr__(self) -> str:
        return f"<Sensor {self._station.source.name}>"

    def __enter__(self) -> "Sensor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def view(self) -> View:
        """The newest view. Another thread may read it while a method waits."""
        return View.of(self._station.view, self._draft)

    def close(self) -> None:
        """Lets go of the source."""
        self._station.close()

    def verify(
        self, person: str, *, finger: str | None = None, improve: bool = True, timeout: float | None = None
    ) -> Verdict:
        """Waits for one placement, and checks it against a person.

        A timeout, or the source's end, gives a retry.
        """
        request = VerifyRequest(Claim.parse(clean_name(person), finger), improve)
        return self._answer(self._station.verify(request, timeout, self._say))

    def identify(self, *, timeout: float | None = None) -> Verdict:
        """Waits for one placement, and searches everyone for it."""
        return self._answer(self._station.verify(VerifyRequest(), timeout, self._say))

    def verdicts(
        self, person: str | None = None, *, finger: str | None = None, improve: bool = True
    ) -> Iterator[Verdict]:
        """Yields a verdict for each placement, until the source ends. With no person, each is a search."""
        request = VerifyRequest(Claim.parse(person, finger), improve)
        return map(self._answer, self._station.verdicts(request, self._say))

    def enrol(
        self,
        person: str,
        finger: str,
        *,
        replace: bool = False,
        allow_duplicate: bool = False,
        timeout: float | None = None,
        on_progress: Callable[[int, int], object] = lambda _kept, _needed: None,
    ) -> Enrolment:
        """Takes five placements, and enrols the finger from them.

        `on_progress` is given the placements kept and those needed: at the start, and at each change.
        """
        draft = self._draft = EnrolmentDraft(Label.parse(person, finger), replace, allow_duplicate)
        told = None

        def tell_progress() -> None:
            nonlocal told
            if told != len(draft.samples):
                on_progress(told := len(draft.samples), PLACEMENTS)

        def say(words: str) -> None:
            tell_progress()
            self._say(words)

        try:
            tell_progress()
            with noting_creation(self._station.people):
                enrolment = self._station.enrol(draft, timeout, say)
            tell_progress()
            return enrolment
        finally:
            self._draft = None

    def _answer(self, verdict: Verdict) -> Verdict:
        return answer_of(verdict, VaultDrawings(self._station.people.copies))


@contextmanager
def noting_creation(people: People) -> Iterator[None]:
    """Logs a warning about the recovery code if the block creates the vault."""
    existed = people.access.exists
    try:
        yield
    finally:
        if people.access.exists and not existed:
            # Not the code itself: a notebook's output is saved and shared.
            message = "Created a vault in %s. Read its `recovery_code` and keep that safe."
            logging.getLogger("fvgui").warning(message, people.path)
