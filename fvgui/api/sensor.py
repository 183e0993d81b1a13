"""Enrols and verifies on a live source."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from fvgui.api.pictures import answer_of
from fvgui.domain.person import Label, clean_name
from fvgui.domain.verdict import Claim, Verdict
from fvgui.people.enrol import Enrolment
from fvgui.people.people import People
from fvgui.station.draft import Draft
from fvgui.station.events import Check
from fvgui.station.station import Say, Station


class Sensor:
    """A source that is open on a vault. It looks at frames only while one of its methods waits."""

    def __init__(self, station: Station, on_hint: Say) -> None:
        self._station, self._say = station, on_hint

    def __repr__(self) -> str:
        return f"<Sensor {self._station.source.name}>"

    def __enter__(self) -> "Sensor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._station.close()

    def verify(
        self, person: str, *, finger: str | None = None, improve: bool = True, timeout: float | None = None
    ) -> Verdict:
        """Waits for one placement. A timeout, or the source's end, gives a retry."""
        return answer_of(
            self._station.verify(Check(Claim.parse(clean_name(person), finger), improve), timeout, self._say)
        )

    def identify(self, *, timeout: float | None = None) -> Verdict:
        return answer_of(self._station.verify(Check(), timeout, self._say))

    def verdicts(
        self, person: str | None = None, *, finger: str | None = None, improve: bool = True
    ) -> Iterator[Verdict]:
        """One for each placement, until the source ends. With no person, each is a search."""
        return map(answer_of, self._station.verdicts(Check(Claim.parse(person, finger), improve), self._say))

    def enrol(
        self,
        person: str,
        finger: str,
        *,
        replace: bool = False,
        allow_duplicate: bool = False,
        timeout: float | None = None,
    ) -> Enrolment:
        """Takes five placements."""
        with noting_creation(self._station.people):
            return self._station.enrol(
                Draft(Label.parse(person, finger), replace, allow_duplicate), timeout, self._say
            )


@contextmanager
def noting_creation(people: People) -> Iterator[None]:
    existed = people.exists
    try:
        yield
    finally:
        if people.exists and not existed:
            # Not the code itself: a notebook's output is saved and shared.
            message = "Created a vault in %s. Read its `recovery_code` and keep that safe."
            logging.getLogger("fvgui").warning(message, people.path)
