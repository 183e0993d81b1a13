"""Everything that the station, the window, the commands and the Python API do with a vault."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from fvgui.capture.images import read_image
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.person import Finger, Label, clean_name, name_key
from fvgui.domain.record import Card, Deed, Listing, Record
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.verdict import (
    ANYONE,
    FROM_FILES,
    Attempt,
    Attempts,
    Cause,
    Claim,
    Origin,
    Verdict,
)
from fvgui.domain.wording import DIRTY_GLASS
from fvgui.engine.glass.pattern import Glass, size_of
from fvgui.engine.pipeline import Engine
from fvgui.files import FileError
from fvgui.people import decide, enrol, export
from fvgui.people.enrol import Enrolment
from fvgui.people.policy.enrolment import check_sample_count
from fvgui.people.search import Index, reference_of
from fvgui.people.study import Study
from fvgui.people.templates import Templates
from fvgui.people.tuning import LAPSED, Tuning
from fvgui.vault.access import Access
from fvgui.vault.backup import restore_backup, write_backup
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.errors import DamagedRecord, NotEnrolled
from fvgui.vault.store import MemoryStore, Store, enrolled
from fvgui.vault.unfinished import export_folder

RECENT_VERDICTS = 20


class NameTaken(FvguiError):
    """Merging is a choice of its own, because each person's fingers would then verify as the other."""


@dataclass(frozen=True)
class Erasure:
    labels: list[Label]
    copies: list[Deed]
    """The exports and backups that fvgui made, and that still hold the person."""

    @property
    def warnings(self) -> list[str]:
        return [f"Still holds them: {each.copy_words}." for each in self.copies]


def default_vault_path() -> Path:
    return platformdirs.user_data_path("fvgui", appauthor=False) / "vault"


class People:
    """Thread-safe. Making one touches no file; any method may wait for the disk or for another writer."""

    def __init__(self, path: Path | None = None, engine: Engine | None = None) -> None:
        self.path = (path or default_vault_path()).absolute()
        self._disk, self._guests = DiskStore(self.path), MemoryStore()
        self.tuning = Tuning(self._disk, engine)
        self.access, self.study = Access(self._disk), Study(self._disk)
        self._index = Index()
        self._glass = Glass()
        self._guard = threading.Lock()
        self._recent: deque[Verdict] = deque(maxlen=RECENT_VERDICTS)

    @property
    def exists(self) -> bool:
        return self._disk.exists

    def set_operator(self, name: str) -> None:
        """For the log of changes. Without a name, it is the login's."""
        self._disk.operator = clean_name(name) if name.strip() else ""

    @property
    def engine(self) -> Engine:
        return self.tuning.engine()

    def glass(self, size: tuple[int, int] | None = None) -> Glass:
        """What the vault knows of the sensors that give frames of that size, or of all."""
        imprints, glass = self._disk.imprints(size), self._glass
        if imprints != glass.imprints:
            self._glass = glass = Glass(imprints)
        return glass

    def extract(self, image: Image) -> Sample | Unusable:
        """With the sensor's known marks divided out."""
        return self.engine.extract(image, self.glass(size_of(image)))

    # Looking

    def listing(self) -> Listing:
        earlier, found = self.recent(), self._disk.everyone()
        cards = sorted(found.cards + self._guests.everyone().cards, key=_order)
        present = {(card.label, card.enrolled_at) for card in cards}
        gone = {c for v in earlier for c in v.searched if (c.label, c.enrolled_at) not in present}
        with self._guard:
            self._recent = deque((v for v in self._recent if gone.isdisjoint(v.searched)), RECENT_VERDICTS)
        return Listing(tuple(cards), found.damaged)

    def labels_of(self, person: str) -> list[Label]:
        return self._disk.of_person(person).labels

    def record(self, label: Label) -> Record:
        enrolled(store := self._store(label.is_guest), label.person, label.finger)
        return store.load(label)

    def reference(self, label: Label) -> Features:
        return reference_of(self._templates(label.is_guest).peek(label).card).current

    def recent(self) -> list[Verdict]:
        """Newest first, from memory. A verdict goes once `listing` misses a finger that it was tried on."""
        with self._guard:
            return list(self._recent)

    def deeds(self) -> list[Deed]:
        """Newest first."""
        return list(filter(None, self._disk.deeds()))

    def stray_logs(self) -> list[str]:
        copies = self._disk.stray_copies() if self.exists else []
        return [f"{path} is a stray copy of a log. The next erasure removes it." for path in copies]

    def attempts(
        self, limit: int | None = None, wanted: Callable[[Attempt], bool] = lambda _: True
    ) -> Attempts:
        attempts = Attempts()
        for attempt in self._disk.attempts():
            if len(attempts) == limit:
                break
            if attempt is None:
                attempts.damaged += 1
            elif wanted(attempt):
                attempts.append(attempt)
        return attempts

    # Enrolling

    def read_samples(self, paths: Sequence[Path]) -> list[tuple[Image, Sample | Unusable]]:
        """For an enrolment. A file that cannot be read stops it, since that may be the one that mattered."""
        check_sample_count(len(paths))
        return [(image, self.extract(image)) for image in map(read_image, paths)]

    def check_free(self, label: Label, replace: bool) -> None:
        """Refuses now what `enrol` would refuse after five placements."""
        enrol.free_label(self._store(label.is_guest), label, replace)

    def enrol(
        self,
        label: Label,
        samples: Sequence[Sample | Unusable],
        origin: Origin = FROM_FILES,
        *,
        replace: bool = False,
        allow_duplicate: bool = False,
    ) -> Enrolment:
        templates = self._templates(label.is_guest)
        everyone = None if allow_duplicate else lambda: self._everyone(templates.engine)
        return enrol.enrol(templates, self._index, everyone, label, samples, origin.sensor, replace)

    # Recognising

    def candidates(self, claim: Claim, engine: Engine | None = None) -> Listing:
        """The fingers that a claim names. Only a search can have none, and only in a vault that exists."""
        if claim.person is None:
            found = self._everyone(engine or self.engine)
            if not (found.cards or self.exists):
                raise NotEnrolled(f"No finger is enrolled in {self.path} yet.")
            return found
        templates = self._templates(claim.is_guest, engine)
        found = templates.brought_up_to_date(
            enrolled(templates.store, clean_name(claim.person), claim.finger)
        )
        if not found.cards:
            raise (
                DamagedRecord(found.damaged[0])
                if found.damaged
                else NotEnrolled(f"{claim.person} is not enrolled.")
            )
        return found

    def preview(self, sample: Sample, claim: Claim = ANYONE) -> Verdict | None:
        """For drawing. It writes nothing, and its decision must not be shown or acted on."""
        templates = self._templates(claim.is_guest)
        try:
            if claim.person is None:
                stored = self._disk.everyone(quick=True).cards + self._guests.everyone().cards
                cards = tuple(filter(templates.is_current, stored))
            else:
                stored = templates.store.of_person(claim.person, claim.finger).cards
                cards = tuple(c if templates.is_current(c) else templates.peek(c.label).card for c in stored)
        except (NotEnrolled, DamagedRecord):
            return None
        if not cards:
            return None
        return decide.decide(
            templates.engine,
            self._index,
            Listing(cards),
            lambda card: card,
            templates.fresh(sample),
            claim,
            FROM_FILES,
        )

    def decide(
        self,
        probe: Sample | Unusable,
        claim: Claim = ANYONE,
        origin: Origin = FROM_FILES,
        *,
        learn: bool = True,
    ) -> Verdict:
        verdict = self.conclude(self.judge(probe, claim, origin))
        return self.learn(verdict) if learn else verdict

    def judge(self, probe: Sample | Unusable, claim: Claim, origin: Origin) -> Verdict:
        """By the best record as it is stored now, authenticated in full. It counts only once concluded."""
        templates = self._templates(claim.is_guest)
        engine = templates.engine

        def reload(card: Card) -> Card:
            return self._templates(card.label.is_guest, engine).load(card.label).card

        candidates = self.candidates(claim, engine)
        verdict = decide.decide(
            engine, self._index, candidates, reload, templates.fresh(probe), claim, origin
        )
        # Now too, or the wait for a pulse would tell a guesser which finger matches.
        return _unless_waiting(templates.store, verdict)

    def conclude(self, verdict: Verdict) -> Verdict:
        """There is no verdict without its entry in the log."""
        is_guests = verdict.subject.is_guest or (verdict.person is None and not self.exists)
        templates = self._templates(is_guests)
        try:
            with templates.store.writing():
                verdict = _logged(templates.store, verdict)
                is_paper = verdict.cause in (Cause.PRINT, Cause.NO_PULSE)
                if not (verdict.accepted or is_paper) and isinstance(verdict.probe, Sample):
                    templates.note_glass(verdict.probe)
        except FileError as error:
            raise FileError(f"{error} An attempt that cannot be logged gets no verdict.") from error
        pattern = verdict.probe.pattern if isinstance(verdict.probe, Sample) else None
        warnings = [LAPSED] if self.tuning.has_lapsed() else []
        if pattern and pattern.needs_cleaning:
            warnings.append(DIRTY_GLASS)
        verdict = replace(verdict, warnings=(*verdict.warnings, *warnings))
        with self._guard:
            self._recent.appendleft(verdict)
        return verdict

    def learn(self, verdict: Verdict) -> Verdict:
        """The verdict with what became of its probe. A failure to learn does not void an accept."""
        if not verdict.accepted or verdict.label is None:
            return verdict
        try:
            templates = self._templates(verdict.label.is_guest)
            if not isinstance(probe := templates.fresh(verdict.probe), Sample):
                return verdict
            with templates.store.writing():
                # Whoever was erased since the decision must not come back as an imprint.
                enrolled(templates.store, verdict.label.person)
                templates.note_glass(probe)
                objection = (
                    templates.learn(verdict.label, probe, verdict)
                    if verdict.claim.person
                    else "A search teaches nothing."
                )
            learning = objection or "The template learned from this image."
            told = replace(verdict, improved=objection is None, learning=learning)
        except FvguiError as error:
            learning = f"The template could not learn. {error}"
            told = replace(verdict, learning=learning, warnings=(*verdict.warnings, learning))
        with self._guard:
            if verdict in self._recent:
                self._recent[self._recent.index(verdict)] = told
        return told

    # Managing

    def add_samples(self, label: Label, samples: Sequence[Sample | Unusable]) -> Enrolment:
        self.record(label)
        return enrol.add_samples(self._templates(label.is_guest), label, samples)

    def undo(self, label: Label, steps: int | None = 1) -> Card:
        self.record(label)
        card = self._templates(label.is_guest).undo(label, steps)
        self._store(label.is_guest).note("undid learning", card.label.person, label.finger)
        return card

    def delete(self, person: str, finger: Finger | None = None, *, guest: bool = False) -> Erasure:
        """Without a finger, this is a withdrawal: all that the vault keeps of the person goes."""
        person = clean_name(person)
        with (store := self._store(guest)).writing():
            is_known = store.has_traces(person, finger)
            labels = (store.of_person(person, finger) if is_known else enrolled(store, person, finger)).labels
            copies = (
                []
                if guest
                else [each for each in self.deeds() if name_key(person) in map(name_key, each.holds)]
            )
            # With their last finger, nothing else of a person stays, unless they are in the study.
            is_whole = finger is None or (
                store.of_person(person).labels == labels and not self.study.find(person)
            )
            store.delete([Label(person, each, guest) for each in Finger if is_whole or each is finger])
        self._forget()
        return Erasure(labels, copies)

    def rename(self, person: str, new_name: str, *, merge: bool = False, guest: bool = False) -> None:
        person, new_name = clean_name(person), clean_name(new_name)
        with (store := self._store(guest)).writing():
            labels = (
                store.of_person(person) if store.has_traces(person, None) else enrolled(store, person)
            ).labels
            taken = store.of_person(new_name).labels
            if name_key(new_name) != name_key(person) and (
                taken or (not guest and self.study.find(new_name))
            ):
                new_name = taken[0].person if taken else new_name
                if not merge:
                    raise NameTaken(f"Someone named {new_name} is already enrolled.")
                if shared := {label.finger for label in labels} & {label.finger for label in taken}:
                    raise FvguiError(
                        f"Both have a {min(shared).words} finger enrolled. Delete one of them first."
                    )
            store.move({Label(person, each, guest): Label(new_name, each, guest) for each in Finger})
            store.note("renamed", new_name)
        self._forget()

    def relabel(self, label: Label, finger: Finger, person: str | None = None) -> Label:
        """With `person`, the finger moves to them."""
        with (store := self._store(label.is_guest)).writing():
            [label] = enrolled(store, label.person, label.finger).labels
            new = enrol.free_label(store, Label(person or label.person, finger, label.is_guest), replace=True)
            if store.of_person(new.person, finger).labels:
                raise FvguiError(f"{new} is already enrolled. Swap the two, or delete that one first.")
            store.move({label: new})
            store.note("moved a finger" if person else "relabelled", new.person, finger)
        self._forget()
        return new

    def swap(self, first: Label, second: Label) -> None:
        if first.key == second.key or first.is_guest != second.is_guest:
            raise FvguiError("A swap needs two different fingers, both in the vault or both of guests.")
        with (store := self._store(first.is_guest)).writing():
            [first], [second] = (enrolled(store, each.person, each.finger).labels for each in (first, second))
            store.move({first: second, second: first})
            for label in (first, second):
                store.note("swapped labels", label.person, label.finger)
        self._forget()

    def forget_guests(self) -> None:
        if labels := self._guests.everyone().labels:
            self._guests.delete(labels)
            self._disk.forget_probes()  # A guest may have tried the sensor before being enrolled.
            self._forget()

    def switch_model(self, path: Path | None) -> Listing:
        """None returns to the shipped model. If it is cut short, the rest is rebuilt when needed."""
        self.tuning.set_model(path)
        return self._everyone(self.engine)

    # Copying

    def backup(self, file: Path) -> None:
        write_backup(self.path, self._disk.writing(), file)
        names = [label.person for label in self._disk.everyone().labels]
        self._disk.note_copy("backup", file, {*names, *(each.person for each in self.study.everyone())})

    def restore(self, file: Path, code: str | None = None) -> None:
        restore_backup(file, self.path, code)

    def export(self, person: str, folder: Path, *, guest: bool = False) -> list[Label]:
        labels = enrolled(store := self._store(guest), clean_name(person)).labels
        with self.exporting(folder, [] if guest else [labels[0].person], of_one=True) as partial:
            for label in labels:
                export.export_record(store.load(label), partial / label.finger)
        return labels

    @contextmanager
    def exporting(self, folder: Path, names: Sequence[str], *, of_one: bool = False) -> Iterator[Path]:
        """A folder to fill with these people's images. It appears, and is logged, if the block ends well."""
        with export_folder(self.path, self._disk.files.key if names else None, folder) as partial:
            yield partial
            if names:
                self._disk.note_copy("export", folder, names, names[0] if of_one else None)

    def export_log(self, file: Path, limit: int | None = None) -> Attempts:
        attempts = self.attempts(limit)
        export.export_attempts(attempts[::-1], file)
        self._disk.note_copy("export of the log", file, {each.person for each in attempts if each.person})
        return attempts

    def _store(self, is_guests: bool) -> Store:
        return self._guests if is_guests else self._disk

    def _templates(self, is_guests: bool, engine: Engine | None = None) -> Templates:
        return Templates(self._store(is_guests), engine or self.engine, self.glass)

    def _everyone(self, engine: Engine) -> Listing:
        stored, guests = (
            Templates(store, engine, self.glass).brought_up_to_date(store.everyone(quick=True))
            for store in (self._disk, self._guests)
        )
        return Listing(stored.cards + guests.cards, stored.damaged + guests.damaged)

    def _forget(self) -> None:
        """Drops what memory holds of fingers that have gone."""
        self._index.clear()
        self._glass = Glass()
        if self.recent():
            self.listing()


def _order(card: Card) -> tuple[str, bool, int]:
    name, finger, is_guest = card.label.key
    return name, is_guest, list(Finger).index(finger)


def _logged(store: Store, verdict: Verdict) -> Verdict:
    """The verdict that still holds now, with the store locked."""
    if verdict.person is not None:
        # A finger erased since the decision must neither be accepted nor come back in the log.
        cards = enrolled(store, verdict.person, verdict.finger).cards
        if verdict.found and verdict.found.enrolled_at not in (card.enrolled_at for card in cards):
            verdict = verdict.withheld(Cause.TIMEOUT, "The enrolled finger changed meanwhile.")
    verdict = replace(_unless_waiting(store, verdict), time=datetime.now(UTC))
    store.log(verdict.attempt)
    return verdict


def _unless_waiting(store: Store, verdict: Verdict) -> Verdict:
    person = verdict.origin.is_live and verdict.claim.person
    if person and (wait := decide.seconds_to_wait(store.attempts(), person, datetime.now(UTC))):
        wait = math.ceil(wait)
        return verdict.withheld(Cause.LOCKED, f"Too many rejects. Wait {wait} s before the next try.", wait)
    return verdict
