"""Erases a finger, or all of a person who withdraws. A receipt is given only when nothing is left."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, cached_property

from fvgui.domain.audit import AuditEntry
from fvgui.domain.consent import time_after
from fvgui.domain.erasure import Erasures
from fvgui.domain.person import Finger, FingerId, Label, Person, clean_name, name_digest
from fvgui.domain.receipt import Receipt
from fvgui.domain.record import RecordSummary
from fvgui.domain.sample import Features
from fvgui.domain.spelling import spelling_digests
from fvgui.domain.study import Capture
from fvgui.domain.verdict import Claim
from fvgui.engine.networks import ModelError
from fvgui.people.comparing import Comparer, Veins, features_of
from fvgui.people.register import is_left_empty
from fvgui.people.workspace import Workspace, enrolled
from fvgui.vault.codec import image_digests
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedRecord, NotEnrolled, VaultError

LOST_RECORD = "Their own record was damaged or missing, so this receipt cannot name their pseudonyms."
NOT_SEARCHED = "The vault's model cannot be used, so their fingers were not looked for under other names."
LOST_LOG = "The log of changes is damaged or missing, so there may be copies that are not listed here."


def delete(workspace: Workspace, whose: Claim) -> Receipt:
    """Erases the finger that is named. With no finger, it withdraws the whole person."""
    name = clean_name(whose.person or "")
    with workspace.changing(store := workspace.store_of(whose)) as edit:
        if whose.is_guest:
            guest, found = enrolled(store, name, whose.finger)
            edit.erased_fingers = {summary.finger_id for summary in found.cards}
            if is_left_empty(store, edit, guest):
                edit.erased_people[guest.id] = guest
            return Receipt(guest, datetime.now(UTC), "", workspace.disk.folder, found.labels, 0, [])
        if (person_id := workspace.disk.id_of(name)) is None:
            whom = Label(name, whose.finger) if whose.finger else name
            raise NotEnrolled(f"{whom} is not enrolled {store.place}.")
        person = store.person_with(person_id) or Person(person_id, name, is_participant=True)
        erasing = Erasing(workspace, edit)
        return erasing.erase_finger(person, whose.finger) if whose.finger else erasing.withdraw(person)


class Erasing:
    """Adds erasures to one edit of the vault."""

    def __init__(self, workspace: Workspace, edit: Edit) -> None:
        self._disk, self._edit, self._losses = workspace.disk, edit, workspace.disk.damage()
        # It loads the model, which the erasure of a finger can do without.
        self._comparer = cache(lambda: Comparer(workspace))

    def withdraw(self, person: Person, time: datetime | None = None) -> Receipt:
        """Erases all of a person, and bars them from lists, imports and merges.

        `time` is when they withdrew, if that was at another station.
        """
        disk, edit = self._disk, self._edit
        # After a partial sync, an earlier release could make a second record of one name.
        records = {each.id: each for each in (*disk.files.people.search(person.name), person)}
        edit.erased_people |= records
        labels, captures, digests, times = list[Label](), list[Capture](), set[str](), []
        for record in records.values():
            person, fingers = person.joined(record), disk.fingers_of(record)
            labels += fingers.labels
            captures += disk.sound_captures(record.id)
            digests |= {digest for summary in fingers.cards for digest in self._digests(summary)}
            times += [summary.enrolled_at for summary in fingers.cards]
        misfiled, unlisted = self._erase_misfiled(records.values())
        duplicates = self._duplicates(records.values())
        # A capture of someone else's finger must not bar its true owner.
        own = [each for each in captures if not each.resembles or each.resembles.person_id in records]
        digests |= {each.digest for each in own + misfiled}
        times += filter(None, [person.readmitted_after, *(each.recorded_at for each in person.consents)])
        time = time or time_after(times)
        erasures = edit.erasures or disk.erasures()
        edit.erased_people[person.id] = leaving = self._with_own_names(person)
        edit.erasures = erasures.with_withdrawal(leaving, time, digests)
        edit.note("erased a person")
        receipt = self._receipt(person, labels, len(captures) + unlisted)
        return replace(receipt, misfiled=len(misfiled), gaps=(*receipt.gaps, *duplicates))

    def erase_finger(self, person: Person, finger: Finger) -> Receipt:
        """Erases one finger with its captures. Someone who is not in the study goes with their last one."""
        disk, edit = self._disk, self._edit
        if person.id in self._losses.lists:
            raise self._cannot_tell()
        labels, captures = disk.fingers_of(person, finger).labels, self._captures(person.id)
        staying = tuple(each for each in captures if each.finger is not finger)
        # The log still names a finger whose file was removed by hand.
        is_logged = any(each and (each.person_id, each.finger) == (person.id, finger) for each in self._log)
        if not labels and staying == captures and not is_logged:
            raise NotEnrolled(f"{Label(person.name, finger)} is not enrolled {disk.place}.")
        edit.erased_fingers.add(FingerId(person.id, finger))
        return self._erase_captures(person, finger, labels, staying)

    def erase_barred_images(self, erasures: Erasures) -> list[Receipt]:
        """Erases the images of the participants who withdrew, where they lie under other names."""
        disk, receipts = self._disk, []
        for person in disk.people_after(self._edit):
            own = erasures.naming(person)
            for summary in disk.fingers_of(person).cards if person.id not in self._losses.lists else ():
                is_barred = [bool(erasures.holding(digest) - own) for digest in self._digests(summary)]
                if 2 * sum(is_barred) > len(is_barred) and summary.finger_id not in self._edit.erased_fingers:
                    receipts.append(self.erase_finger(person, summary.label.finger))
            barred = [each for each in self._captures(person.id) if erasures.holding(each.digest) - own]
            for finger in {each.finger for each in barred}:
                staying = (c for c in self._captures(person.id) if c not in barred or c.finger is not finger)
                receipts.append(self._erase_captures(person, finger, [], tuple(staying)))
        return receipts

    def _erase_captures(
        self, person: Person, finger: Finger, labels: list[Label], staying: tuple[Capture, ...]
    ) -> Receipt:
        edit, count = self._edit, len(self._captures(person.id)) - len(staying)
        edit.captures[person.id] = staying
        if is_left_empty(self._disk, edit, person):
            edit.erased_people[person.id] = person
        edit.note("erased a finger" if labels or not count else "erased captures")
        return replace(self._receipt(person, labels, count), finger=finger)

    def _duplicates(self, records: Collection[Person]) -> list[str]:
        """Words for each enrolment of a person's fingers under another name.

        Someone has allowed each of those on purpose, so a match alone erases none.
        """
        found = dict[FingerId, Label]()
        try:
            for record in records:
                for finger, veins in self._veins_of(record).items():
                    finding = self._comparer().find(FingerId(record.id, finger), veins, always_search=True)
                    found |= {each.finger_id: each.label for each in finding.others}
        except (VaultError, ModelError):
            return [NOT_SEARCHED]
        staying = (label for key, label in found.items() if key not in self._edit.fingers_gone)
        return [f"{label} shows the same finger, and stays. If it is theirs, delete it." for label in staying]

    def _veins_of(self, person: Person) -> Veins:
        has_images = self._disk.fingers_of(person).cards or self._disk.sound_captures(person.id)
        return self._comparer().veins_of(person) if has_images else {}

    def _erase_misfiled(self, records: Collection[Person]) -> tuple[list[Capture], int]:
        """Erases a person's images that lie under others, or in no list. It gives those, and counts these."""
        edit, ids, found = self._edit, {each.id for each in records}, list[Capture]()

        @cache
        def veins() -> list[Features]:
            fingers = (self._veins_of(record).values() for record in records)
            return [features for some in fingers for finger in some for features in finger]

        def shows_them(image: str) -> bool:
            comparer = self._comparer()
            probe = features_of([comparer.sample_of(image)]) if veins() else []
            return comparer.shows(probe, veins(), anyone=True)

        def is_theirs(capture: Capture) -> bool:
            if capture.resembles and capture.resembles.person_id in ids:
                return True
            # They may have been enrolled only after it was captured.
            return capture.is_suspect and shows_them(capture.id)

        for other, captures in (self._disk.all_captures() | edit.captures).items():
            if other not in edit.erased_people and (theirs := list(filter(is_theirs, captures))):
                edit.captures[other] = tuple(each for each in captures if each not in theirs)
                found += theirs
        unlisted, losers = self._losses.unlisted - edit.unlisted_images, self._losses.lists
        going = unlisted if losers and losers <= ids else set(filter(shows_them, unlisted))
        rest_is_anothers = bool(losers) and losers.isdisjoint(ids)
        if unlisted - going and not rest_is_anothers:
            raise self._cannot_tell()
        edit.unlisted_images |= going
        return found, len(going)

    def _with_own_names(self, person: Person) -> Person:
        """Parts the names of a person from those of the others, as after a mix-up that was corrected."""
        edit, digest, taken = self._edit, name_digest(person.name), set()
        spellings = set(person.earlier_spellings)
        for other in self._disk.people_after(edit):
            taken.add(name_digest(other.name))
            if name_digest(other.name) in person.earlier_names:
                spellings -= spelling_digests(other.name)
            if shared := set(other.earlier_names) & {digest, *person.earlier_names}:
                edit.put(replace(other, earlier_names=tuple(sorted(set(other.earlier_names) - shared))))
        names = tuple(sorted(set(person.earlier_names) - taken))
        return replace(person, earlier_names=names, earlier_spellings=tuple(sorted(spellings)))

    def _cannot_tell(self) -> VaultError:
        return VaultError(
            f"{' '.join(self._losses.warnings[:4])} So it cannot be told what is theirs. "
            "Nothing was erased. Put the list back, or remove the images that no list has."
        )

    def _captures(self, person_id: str) -> tuple[Capture, ...]:
        return self._edit.captures.get(person_id, self._disk.sound_captures(person_id))

    def _digests(self, summary: RecordSummary) -> list[str]:
        with suppress(DamagedRecord):
            return list(image_digests(self._disk.load(summary.finger_id)).values())
        return []

    @cached_property
    def _log(self) -> list[AuditEntry | None]:
        return list(self._disk.audit())

    def _receipt(self, person: Person, labels: list[Label], captures: int) -> Receipt:
        disk, newest = self._disk, dict[str | None, AuditEntry]()
        for entry in filter(None, self._log):
            if not set(person.ids).isdisjoint(entry.holds) and entry.path != str(disk.folder):
                newest.setdefault(f"{entry.path}/{entry.series}", entry)
        states = {LOST_RECORD: person.id in self._losses.people, LOST_LOG: not (self._log and all(self._log))}
        gaps = tuple(gap for gap, holds in states.items() if holds)
        now, copies = disk.entry(""), list(newest.values())
        return Receipt(person, now.time, now.operator, disk.folder, labels, captures, copies, gaps=gaps)
