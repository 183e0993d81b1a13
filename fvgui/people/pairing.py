"""Finds who another station's people are here. A shared id decides, and a name only if no veins disagree."""

from collections.abc import Collection
from dataclasses import dataclass, field

from fvgui.domain.person import Finger, FingerId, Label, Person, name_key
from fvgui.domain.sample import Features
from fvgui.people.comparing import Comparer, Veins
from fvgui.vault.damage import Losses
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.errors import DamagedFile


@dataclass
class Pair:
    """One of their people, and who that is here."""

    theirs: Person
    ours: list[Person]
    """Empty for someone new. Where there is a `doubt`, everyone who they may be."""
    doubt: str = ""
    """Why they cannot be merged."""
    conflicts: dict[Finger, str] = field(default_factory=dict)


class Pairing:
    """Pairs their people with ours, one by one. "Here" is this vault, and "there" is the backup."""

    def __init__(self, here: Comparer, there: Comparer, staying: Collection[Person], *losses: Losses) -> None:
        """`losses` are ours, and then theirs."""
        self._here, self._there, self._lost_here = here, there, losses[0].people
        self._lost_lists = {key for each in losses for key in each.lists}
        self._by_id = {key: each for each in staying for key in each.ids}
        self._by_name = {name_key(each.name): each for each in staying}
        self._by_enrolment = {summary.enrolment_id: summary for summary in here.fingers().values()}
        self._paired: set[str] = set()

    def in_order(self, people: Collection[Person]) -> list[Person]:
        """Those who are known by their id come first, so that nobody else takes their record by its name."""
        return sorted(people, key=lambda each: (not self.known(each), name_key(each.name)))

    def known(self, theirs: Person) -> list[Person]:
        """Our records that share an id with theirs."""
        found = filter(None, map(self._by_id.get, theirs.ids))
        return list({each.id: each for each in found}.values())

    def pair(self, theirs: Person) -> Pair:
        known, namesake = self.known(theirs), self._by_name.get(name_key(theirs.name))
        if len(known) > 1:
            names = " and ".join(sorted(each.name for each in known))
            return Pair(theirs, known, f"{names} are one person there, and two here.")
        if not known and namesake and namesake.id in self._paired:
            return Pair(theirs, [], f"The {theirs.name} who is here has another name there.")
        if not known and self._lost_here & {*theirs.ids, self._here.disk.id_of(theirs.name)}:
            return Pair(theirs, [], f"The record of {theirs.name} here is damaged or missing.")
        pair = Pair(theirs, known or ([namesake] if namesake else []))
        self._compare(pair, is_by_name=not known and namesake is not None)
        if not pair.doubt:
            self._paired |= {each.id for each in pair.ours}
        return pair

    def _compare(self, pair: Pair, is_by_name: bool) -> None:
        """Notes each finger whose veins disagree, and whether that leaves a name in doubt."""
        theirs, ours = pair.theirs, pair.ours[0] if pair.ours else pair.theirs
        their_veins, our_veins = self._there.veins_of(theirs), self._here.veins_of(ours) if pair.ours else {}
        enrolments = {each.label.finger: each.enrolment_id for each in self._there.templates_of(theirs)}
        hidden = _hidden(self._here.disk, ours, our_veins)
        for finger, veins in their_veins.items():
            place, label = FingerId(ours.id, finger), Label(theirs.name, finger)
            same = self._by_enrolment.get(enrolment := enrolments.get(finger, ""))
            was_mended_here = not (same or is_by_name) and enrolment in self._here.disk.erasures().ids
            if same and same.finger_id != place:
                pair.conflicts[finger] = f"One finger has two names: {same.label} here, and {label} there."
            elif finger in hidden:
                pair.conflicts[finger] = f"A damaged file here hides whether {label} is the same finger."
            elif not (same or was_mended_here) and (found := self._conflict(place, label, veins, our_veins)):
                pair.conflicts[finger] = found
        if not is_by_name:
            return
        # A study gives each person one name. Elsewhere, each of two people would verify as the other.
        is_one_study = ours.is_participant and theirs.is_participant
        has_lost_a_list = not self._lost_lists.isdisjoint([ours.id, theirs.id])
        has_gaps = has_lost_a_list or hidden or _hidden(self._there.disk, theirs, their_veins)
        is_unproven = our_veins.keys().isdisjoint(their_veins)
        if pair.conflicts:
            pair.doubt = " ".join(pair.conflicts.values())
        elif is_unproven and has_gaps:
            pair.doubt = f"A damaged file hides whether {ours.name} is one person here and there."
        elif is_unproven and our_veins and their_veins and not is_one_study:
            pair.doubt = f"One name has two fingers: {ours.name} has none in common here and there."

    def _conflict(self, place: FingerId, label: Label, veins: list[Features], ours: Veins) -> str | None:
        """Why their finger cannot go to `place`."""
        found, own = self._here.find(place, veins), ours.get(place.finger, [])
        if found.is_print:
            return f"{label} there looks like a print of a finger here."
        if self._here.shows(veins, own):
            return None
        if found.others:
            return f"One finger has two names: {found.others[0].label} here, and {label} there."
        return f"One name has two fingers: {label} here does not match the one there." if own else None


def _hidden(disk: DiskStore, person: Person, veins: Veins) -> set[Finger]:
    """The person's fingers that show no veins because of a damaged file."""
    damaged = {each.label.finger for each in disk.fingers_of(person).damaged if each.label}
    for capture in (each for each in disk.sound_captures(person.id) if each.finger not in veins):
        try:
            disk.image(capture.id).read()
        except DamagedFile:
            damaged.add(capture.finger)
    return damaged - veins.keys()
