"""What every part of `People` works on: the two stores, the engine, and what memory holds of them."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from fvgui.domain.image import Image
from fvgui.domain.person import Finger, FingerId, Label, Person, clean_name
from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Claim, Verdict
from fvgui.engine.glass.pattern import Glass, size_of
from fvgui.engine.pipeline import Engine
from fvgui.people.policy.imprints import MOST_IMPRINTS, Addition, admit, is_worth_an_imprint, with_admitted
from fvgui.people.search import sketch
from fvgui.people.templates import Templates
from fvgui.people.tuning import Tuning
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.edit import Edit
from fvgui.vault.errors import NotEnrolled
from fvgui.vault.guest_store import GuestStore, Store
from fvgui.vault.settings import Settings

RECENT_VERDICTS = 20
_FINGER_ORDER = {finger: place for place, finger in enumerate(Finger)}


class RecentVerdicts:
    """The newest verdicts, with their pictures. They are kept in memory alone."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._verdicts: deque[Verdict] = deque(maxlen=RECENT_VERDICTS)

    def newest_first(self) -> list[Verdict]:
        with self._guard:
            return list(self._verdicts)

    def add(self, verdict: Verdict) -> None:
        with self._guard:
            self._verdicts.appendleft(verdict)

    def revise(self, old: Verdict, new: Verdict) -> None:
        """Replaces a verdict, if it is still among the newest."""
        with self._guard:
            if old in self._verdicts:
                self._verdicts[self._verdicts.index(old)] = new

    def keep(self, stays: Callable[[Verdict], bool]) -> None:
        with self._guard:
            self._verdicts = deque(filter(stays, self._verdicts), RECENT_VERDICTS)


class Workspace:
    """The state that the parts of `People` share."""

    def __init__(self, disk: DiskStore, engine: Engine | None, *, ignores_settings: bool = False) -> None:
        self.disk, self.guests = disk, GuestStore()
        self.tuning = Tuning(disk, engine, Settings if ignores_settings else disk.settings)
        self.recent = RecentVerdicts()
        self._glass = Glass()
        self._unstored = Glass()
        """The imprints of probes and of guests."""
        self._probes = itertools.count(1)

    @property
    def engine(self) -> Engine:
        return self.tuning.engine()

    def store_of(self, whose: Label | Claim) -> Store:
        """The store that holds this person: the guests' or the vault's.

        Only here is a guest told from anyone else. All other code treats both stores alike.
        """
        return self.guests if whose.is_guest else self.disk

    @contextmanager
    def changing(self, store: Store | None = None, *, creates: bool = False) -> Iterator[Edit]:
        """Locks a store, by default the vault, and commits the edit that the block has filled.

        Only `creates` makes a vault that does not exist. Otherwise the block finds nobody there.
        """
        store, edit = store or self.disk, Edit()
        if creates:
            store.create()
        with store.writing() if store.exists else nullcontext():
            yield edit
            if edit != Edit():
                store.commit(edit)
        if edit.erased_people or edit.erased_fingers:
            self._unstored = Glass()
        if edit.fingers_gone or edit.moved:
            self.forget()

    def templates(self, store: Store, engine: Engine | None = None) -> Templates:
        """The store's templates as this engine makes them; by default, the vault's engine."""
        return Templates(store, engine or self.engine, self.glass)

    def glass(self, size: tuple[int, int] | None = None) -> Glass:
        """What is known of the marks on sensors with frames of this size, or on all sensors."""
        imprints, glass = self.disk.imprints(size), self._glass
        imprints += tuple(each for each in self._unstored.imprints if size in (None, each.size))
        if imprints != glass.imprints:
            self._glass = glass = Glass(imprints)
        return glass

    def keep_in_memory(self, sample: Sample, guest: FingerId | None = None) -> Addition | None:
        """Learns the sensor's marks from a probe, or from a guest's enrolment, until this program ends."""
        if not (guest or is_worth_an_imprint(self.engine, sample, next(self._probes))):
            return None
        addition = admit(self.engine, self.glass(size_of(sample.image)), sample, guest)
        # With no lock: in a race, one imprint is lost.
        self._unstored = Glass(with_admitted(self._unstored, addition).imprints[-MOST_IMPRINTS:])
        return addition

    def extract(self, image: Image) -> Sample | Unusable:
        """Finds and describes the finger, with the sensor's known marks divided out."""
        return self.engine.extract(image, self.glass(size_of(image)))

    def all_fingers(self, engine: Engine) -> Listing:
        """The fingers of both stores, in no order, as that engine searches them."""
        stored = self.disk.all_fingers((engine.fingerprints.shortlist, partial(sketch, engine)))
        return Listing(stored.cards + self.guests.all_fingers().cards, stored.damaged)

    def listing(self) -> Listing:
        """Every finger, sorted by name. It drops the recent verdicts that were tried on one that has gone."""
        searched = {summary for verdict in self.recent.newest_first() for summary in verdict.searched}
        stored = self.disk.all_fingers()
        summaries = sorted(stored.cards + self.guests.all_fingers().cards, key=_by_name)
        if searched:
            present = {(each.label, each.enrolled_at) for each in summaries}
            gone = {each for each in searched if (each.label, each.enrolled_at) not in present}
            self.recent.keep(lambda verdict: gone.isdisjoint(verdict.searched))
        return Listing(tuple(summaries), stored.damaged)

    def forget(self) -> None:
        """Drops what memory holds of fingers that have gone."""
        self._glass = Glass()
        # A search that found nobody may show a person from before they enrolled.
        self.recent.keep(lambda verdict: verdict.person is not None)
        if self.recent.newest_first():
            self.listing()


def enrolled(store: Store, name: str, finger: Finger | None = None) -> tuple[Person, Listing]:
    """A person with their enrolled fingers, or with that one finger.

    It raises `NotEnrolled` if there is none.
    """
    person = store.person(name := clean_name(name))
    if person is None or not (found := store.fingers_of(person, finger)).labels:
        raise NotEnrolled(f"{Label(name, finger) if finger else name} is not enrolled {store.place}.")
    return person, found


def finger_id(store: Store, label: Label) -> FingerId:
    """The id of the finger with this label. It raises `NotEnrolled` if there is none."""
    return FingerId(enrolled(store, label.person, label.finger)[0].id, label.finger)


def _by_name(summary: RecordSummary) -> tuple[str, bool, int]:
    name, finger, is_guest = summary.label.key
    return name, is_guest, _FINGER_ORDER[finger]
