"""Decides what another vault adds to this one. Where the two conflict, it guesses nothing and says so."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from fvgui.domain.audit import Action, AuditEntry
from fvgui.domain.erasure import Erasures
from fvgui.domain.person import FingerId, Label, Person
from fvgui.domain.receipt import Receipt
from fvgui.domain.record import RecordSummary
from fvgui.domain.spelling import without_names
from fvgui.domain.study import Capture
from fvgui.domain.wording import counted
from fvgui.people import gate
from fvgui.people.admission import Admission, Use
from fvgui.people.comparing import Comparer, features_of
from fvgui.people.pairing import Pair, Pairing
from fvgui.people.policy.enrolment import EnrolmentRefused
from fvgui.people.withdrawals import Withdrawals, unknown_copies
from fvgui.people.workspace import Workspace
from fvgui.vault.codec import image_digests
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedFile, DamagedRecord, VaultError


@dataclass
class MergeReport:
    """What a merge did, or in a preview would do."""

    added: list[str] = field(default_factory=list)
    """The names of the people who are new here."""
    captures: int = 0
    fingers: int = 0
    gains: dict[str, str] = field(default_factory=dict)
    """In words, the images that each person gains, by name."""
    updated: list[str] = field(default_factory=list)
    """In words, each change to the consent or the notes of someone who was here."""
    erased: list[Receipt] = field(default_factory=list)
    """A receipt for all that is erased here because someone withdrew at the other station."""
    left_out: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    """A warning for each damaged or missing file of either vault."""
    changes_something: bool = False

    @property
    def summary(self) -> str:
        """What is added, such as "2 new people, 4 templates and 20 captures"."""
        people = counted(len(self.added), "new person", "new people")
        parts = ([people] if self.added else []) + _images(self.fingers, self.captures)
        *others, last = parts or ["no person and no image"]
        return f"{', '.join(others)} and {last}" if others else last

    @property
    def lines(self) -> list[tuple[str, str]]:
        """All that staff must know, each line with its kind."""
        lines = []
        for receipt in self.erased:
            erased = f"{receipt.person.name} withdrew at the other station, which erases them here."
            if receipt.finger:
                label = Label(receipt.person.name, receipt.finger)
                erased = f"{label} has images of a participant who withdrew there, which erases those here."
            lines += [("Withdrawal", text) for text in (erased, *receipt.warnings)]
        lines += [("Conflict", text) for text in self.conflicts]
        lines += [("Damage", text) for text in self.damage]
        lines += [("Left out", text) for text in self.left_out]
        lines += [("Change", text) for text in self.updated]
        return lines


def _images(templates: int, captures: int) -> list[str]:
    return [counted(*each) for each in ((templates, "template"), (captures, "capture")) if each[0]]


class MergePlan:
    """Works out a merge, and writes nothing. "Ours" and "here" mean this vault; "theirs" is the backup."""

    def __init__(self, here: Workspace, there: Workspace, edit: Edit) -> None:
        self._workspace, self._ours, self._theirs = here, here.disk, there.disk
        self._admission, self._there = Admission(here, here.disk, edit), Comparer(there)
        self._edit, self._report = edit, MergeReport()
        self._losses, self._erased_ids = here.disk.damage(), here.disk.erasures().ids
        self._known = {each.id for captures in here.disk.all_captures().values() for each in captures}
        self._ids: dict[str, str] = {}
        """Our id for each of theirs."""
        self._records: list[tuple[RecordSummary, Person]] = []
        self._images: list[str] = []

    def make(self, backup: AuditEntry, on_progress: Callable[[int, int], object]) -> MergeReport:
        """Fills the edit. `backup` is the audit entry for the file that is merged."""
        report, theirs, lost_there = self._report, self._theirs, self._theirs.damage()
        report.damage += [self._in_backup(each) for each in lost_there.warnings + theirs.damaged_fingers()]
        report.damage += self._losses.warnings + self._ours.damaged_fingers()
        withdrawals, pairs, withdrawn = self._withdraw(), [], []
        staying = self._ours.people_after(self._edit)
        pairing = Pairing(self._admission.comparer, self._there, staying, self._losses, lost_there)
        for count, person in enumerate(people := pairing.in_order(theirs.people())):
            on_progress(count, len(people))
            if standing := withdrawals.against(person):
                withdrawn.append(person)
                day = standing[-1].day
                report.left_out.append(f"{person.name} withdrew on {day}. The backup still holds them.")
                self._share_refusal(person, pairing.known(person))
            elif (pair := pairing.pair(person)).doubt:
                report.conflicts.append(f"{pair.doubt} Their {person.name} is left out.")
                self._share_refusal(person, pair.ours)
            else:
                self._join(pair)
                pairs.append(pair)
        for pair in pairs:
            self._add_images(pair)
        self._keep_changed_people()
        self._add_copies(backup, withdrawn)
        if (plan := self._ours.plan()) is None:
            self._edit.plan = theirs.plan()
        elif theirs.plan() not in (None, plan):
            report.conflicts.append("The other station has another plan. Ours stays.")
        self._finish()
        return report

    def _in_backup(self, warning: str) -> str:
        return f"In the backup: {warning}".replace(f"{self._theirs.folder}{os.sep}", "")

    def _withdraw(self) -> Withdrawals:
        """Erases here everyone who withdrew there."""
        try:
            erasures = self._theirs.erasures()
        except VaultError:
            erasures = Erasures()
            self._report.damage.append("In the backup: it cannot be told who withdrew there.")
        withdrawals = Withdrawals(self._workspace, [self._theirs], erasures)
        receipts, doubts = withdrawals.apply(self._edit)
        origin = next((e.path for e in self._theirs.audit() if e and e.action == Action.ORIGIN), None)
        self._report.erased = [replace(r, copies=[e for e in r.copies if e.path != origin]) for r in receipts]
        self._report.conflicts += doubts
        for person in filter(withdrawals.is_back, self._ours.people()):
            self._report.updated.append(f"{person.name} withdrew there, but has come back since, and stays.")
        return withdrawals

    def _share_refusal(self, theirs: Person, maybe: list[Person]) -> None:
        """If someone who is left out said no, that holds for everyone here who they may be."""
        for ours in maybe:
            both = self._edit.people.get(ours.id, ours).with_consents_of(theirs)
            if both.consents and not both.consents[-1].is_given:
                self._edit.put(both)

    def _join(self, pair: Pair) -> None:
        theirs, conflicts = pair.theirs, self._report.conflicts
        conflicts += [f"{each} That finger is left out." for each in pair.conflicts.values()]
        ours = self._edit.people.get(pair.ours[0].id, pair.ours[0]) if pair.ours else theirs
        for key, note in theirs.notes.items():
            if ours.notes.get(key, note) != note:
                both = f"{ours.notes[key]!r} here, and {note!r} there"
                conflicts.append(f"The note {key!r} of {ours.name} is {both}. Ours stays.")
        self._edit.put(ours.joined(theirs))
        self._ids[theirs.id] = ours.id

    def _add_images(self, pair: Pair) -> None:
        edit, person = self._edit, self._edit.people[self._ids[pair.theirs.id]]
        if person.id in self._losses.lists:
            return
        own = edit.captures.get(person.id, self._ours.captures(person.id))
        digests, theirs = {each.digest for each in own}, self._theirs.sound_captures(pair.theirs.id)
        new = [each for each in theirs if each.id not in self._known and each.digest not in digests]
        reasons, refused, vouched, earlier, kept = [], set(pair.conflicts), set(), len(self._records), []
        if erased := {each.digest for each in new if each.id in self._erased_ids}:
            reasons.append(f"{counted(len(erased), 'capture')} of {person.name} had been erased here.")
        for summary in (e for e in self._there.templates_of(pair.theirs) if e.label.finger not in refused):
            try:
                if self._add_template(summary, person, erased):
                    vouched.add(summary.label.finger)
            except DamagedRecord as error:
                self._report.damage.append(self._in_backup(str(error)))
            except (gate.NotAllowed, EnrolmentRefused) as refusal:
                reasons.append(f"{summary.label}: {refusal}")
                refused.add(summary.label.finger)
        for capture in (each for each in new if each.finger not in refused and each.digest not in erased):
            try:
                kept.append(self._admitted(capture, pair.theirs, person, capture.finger in vouched))
            except DamagedFile as error:
                self._report.damage.append(self._in_backup(f"A capture of {pair.theirs.name}: {error}"))
            except gate.NotAllowed as refusal:
                reasons.append(f"A capture of {person.name}: {refusal}")
        self._report.left_out += dict.fromkeys(reasons)
        if kept:
            edit.captures[person.id] = (*own, *kept)
            edit.note(Action.MERGED_CAPTURES, person.id)
            self._images += [each.id for each in kept]
        if gains := _images(len(self._records) - earlier, len(kept)):
            self._report.gains[person.name] = " and ".join(gains)

    def _add_template(self, summary: RecordSummary, person: Person, erased: set[str]) -> bool:
        """Adds their template, unless this vault has one. It tells whether theirs can vouch for captures."""
        finger = summary.label.finger
        own = self._admission.comparer.fingers().get(FingerId(person.id, finger))
        is_ours = own and own.enrolment_id == summary.enrolment_id
        if summary.enrolment_id in self._erased_ids and not is_ours:
            self._report.left_out.append(f"The template of {summary.label} was erased here.")
            return False
        if own is None:
            record = self._theirs.load(summary.finger_id)
            if erased and not erased.isdisjoint(image_digests(record).values()):
                return False  # It would bring back an image that was erased.
            self._admission.admit_record(person, record)
            self._records.append((summary, person))
            self._edit.note(Action.MERGED_TEMPLATE, person.id, finger)
        return True

    def _admitted(self, capture: Capture, theirs: Person, person: Person, has_template: bool) -> Capture:
        """One of their captures as it is stored here. It raises the reason if it cannot be."""
        self._theirs.image(capture.id).read()
        if self._there.outdated(theirs.id, [capture]):
            capture = self._there.compared(theirs.id, capture)
        if (other := capture.resembles) and self._theirs.person_with(other.person_id):
            owner = self._edit.people.get(self._ids.get(other.person_id, ""))
            if owner is None or gate.objection_to(owner):
                raise gate.NotAllowed("It shows the finger of someone who is left out.")
            capture = capture.after_moves({other: replace(other, person_id=owner.id)})
        is_vouched_for = has_template and not capture.is_suspect
        veins = [] if is_vouched_for else features_of([self._there.sample_of(capture.id)])
        found = self._admission.admit(person, capture.finger, [capture.digest], veins, Use.CAPTURE)
        return found.noted_on(capture) if found else capture

    def _add_copies(self, backup: AuditEntry, withdrawn: list[Person]) -> None:
        """Logs their exports and backups, so that a withdrawal here lists those too."""
        on_file = {each.id for each in self._ours.people()} | self._edit.people.keys()
        ids = {theirs: ours for theirs, ours in self._ids.items() if ours in on_file}
        entries = [*filter(None, self._theirs.audit()), replace(backup, holds=tuple(ids))]
        names = [each.name for each in withdrawn]
        earlier = {digest for each in withdrawn for digest in each.earlier_spellings}
        for entry in unknown_copies(self._ours, entries, ids):
            path = without_names(entry.path or "", names, earlier)
            self._edit.copies.append(replace(entry, path=path, is_from_merge=True))

    def _keep_changed_people(self) -> None:
        edit, report = self._edit, self._report
        for person in list(edit.people.values()):
            before = self._ours.person_with(person.id)
            if person == before or not (before or person.is_participant or person.name in report.gains):
                del edit.people[person.id]
            elif before is None:
                report.added.append(person.name)
            else:
                if person.consent is not before.consent:
                    edit.note(f"merged consent: {person.consent.words}", person.id)
                    report.updated.append(f"{person.name}: consent {person.consents[-1]}.")
                if notes := person.notes.keys() - before.notes.keys():
                    report.updated.append(f"{person.name}: new notes on {', '.join(sorted(notes))}.")

    def _finish(self) -> None:
        """The records and images are read only as they are written, since they may be many."""
        edit, report, theirs = self._edit, self._report, self._theirs
        report.damage = list(dict.fromkeys(report.damage))
        report.captures, report.fingers = len(self._images), len(self._records)
        if edit != Edit():
            report.changes_something = True
            edit.note("merged a backup")
            edit.images = ((each, theirs.image(each).read()) for each in self._images)
            edit.merged_records = (
                theirs.load(summary.finger_id).relabelled(Label(person.name, summary.label.finger), person.id)
                for summary, person in self._records
            )
