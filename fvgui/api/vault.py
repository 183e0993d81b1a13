"""Enrols, verifies and erases people in a vault."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from fvgui.api.pictures import Picture, answer_of, as_extracted, as_list, engine_for, image_of
from fvgui.api.sensor import AnySource, Sensor, View, noting_creation, source_of
from fvgui.api.threads import one_thread
from fvgui.domain.person import Label, clean_name
from fvgui.domain.receipt import Receipt
from fvgui.domain.record import Listing
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import ANYONE, Claim, Origin, Verdict
from fvgui.notebook import VaultDrawings
from fvgui.people.enrol import Enrolment
from fvgui.people.people import People
from fvgui.people.policy.enrolment import check_sample_count
from fvgui.station.station import Say, Station


def open_vault(
    path: str | PathLike[str] | None = None,
    *,
    recovery_code: str | None = None,
    passphrase: str | None = None,
    operator: str = "",
) -> "Vault":
    """Opens the vault in a folder, by default the window's. The first enrolment creates it."""
    people = People(None if path is None else Path(path).expanduser(), engine_for())
    if recovery_code is not None:
        people.access.use_code(recovery_code)
    if passphrase is not None:
        people.access.enter(passphrase)
    people.access.set_operator(operator)
    if people.access.exists:
        people.access.recovery_code()  # A foreign folder or a missing key fails here, not at some later call.
    return Vault(people)


class Vault:
    """An open vault. Every change is on disk when its call returns, so there is nothing to close."""

    def __init__(self, people: People) -> None:
        self._people = people

    def __repr__(self) -> str:
        return f"<Vault in {self._people.path}>"

    @property
    def recovery_code(self) -> str:
        """The code that opens the vault on another machine. Keep it safe, apart from the vault."""
        self._people.access.acknowledge_code()
        return self._people.access.recovery_code()

    @one_thread
    def enrol(
        self,
        person: str,
        finger: str,
        pictures: Iterable[Picture] | Picture,
        *,
        replace: bool = False,
        allow_duplicate: bool = False,
    ) -> Enrolment:
        """Builds a weighted template from those pictures that match each other."""
        label, several = Label.parse(person, finger), as_list(pictures)
        check_sample_count(len(several))
        samples = [self._sample(picture) for picture in several]
        with noting_creation(self._people):
            return self._people.enrol(label, samples, replace=replace, allow_duplicate=allow_duplicate)

    def verify(
        self, person: str, picture: Picture, *, finger: str | None = None, improve: bool = True
    ) -> Verdict:
        """Decides against one finger, or all of the person's. A strong accept improves the template."""
        return self._decide(picture, Claim.parse(clean_name(person), finger), learn=improve)

    def identify(self, picture: Picture) -> Verdict:
        """Searches everyone for the finger in a picture. No template learns from a search."""
        return self._decide(picture, ANYONE, learn=False)

    def fingers(self) -> Listing:
        """Lists the enrolled fingers as `cards`, and the records that cannot be trusted as `damaged`."""
        return self._people.listing()

    def delete(self, person: str, finger: str | None = None) -> None:
        """Erases one finger, or the whole person, for good."""
        self._people.delete(Claim.parse(clean_name(person), finger))

    def withdraw(self, person: str) -> Receipt:
        """Erases the whole person, as `delete` does. The receipt says which copies still hold them."""
        return self._people.delete(Claim(clean_name(person)))

    def open_source(
        self,
        source: AnySource,
        *,
        on_hint: Say = lambda _hint: None,
        on_view: Callable[[View], object] | None = None,
        frame_rate: float | None = None,
        require_pulse: bool = False,
    ) -> Sensor:
        """Opens what `--source` takes, a `Source`, or an iterable of frames or of (seconds, frame).

        While a method waits, `on_hint` is given each new hint and fault, in words for the user, and
        `on_view` each new `View`. `frame_rate` and `require_pulse` are as `--fps` and `--require-pulse`.
        """
        station = Station(self._people, source_of(source, frame_rate))
        if require_pulse:
            station.feed.require_pulse()
        return Sensor(station, on_hint, on_view)

    @one_thread
    def _decide(self, picture: Picture, claim: Claim, *, learn: bool) -> Verdict:
        origin = Origin(detail=str(picture) if isinstance(picture, str | PathLike) else "Python")
        verdict = self._people.decide(self._sample(picture), claim, origin, learn=learn)
        return answer_of(verdict, VaultDrawings(self._people.copies))

    def _sample(self, picture: Picture) -> Sample | Unusable:
        if isinstance(picture, Sample | Unusable):
            return as_extracted(picture)
        return self._people.extract(image_of(picture))
