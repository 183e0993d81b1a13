"""Finds the files of people and captures that are damaged or missing, and whom that concerns."""

from dataclasses import dataclass, field

from fvgui.domain.audit import Action
from fvgui.domain.person import FingerId, Label
from fvgui.domain.record import Damage
from fvgui.domain.wording import counted
from fvgui.vault.errors import DamagedFile
from fvgui.vault.log_entries import read_audit
from fvgui.vault.person_files import ERASURES, NAMES, PEOPLE
from fvgui.vault.sealed_values import ID, SealedBytes, names_in
from fvgui.vault.vault_files import CAPTURES, PLAN, STUDY, VaultFiles

_GAVE_CAPTURES = Action.CAPTURED, Action.IMPORTED, Action.MERGED_CAPTURES, Action.MOVED_CAPTURE
_MADE_A_RECORD = Action.ENROLLED, Action.MERGED_TEMPLATE
_MAY_END_A_RECORD = Action.DISCARDED, Action.MOVED_CAPTURE


@dataclass
class Losses:
    """What a vault has lost. The records of fingers are not among it, since a `Listing` has those."""

    warnings: list[str] = field(default_factory=list)
    people: set[str] = field(default_factory=set)
    """The ids of those whose own record is lost."""
    lists: set[str] = field(default_factory=set)
    """The ids of those whose list of captures is lost."""
    unlisted: set[str] = field(default_factory=set)
    """The ids of the images that no readable list has."""


def find_losses(files: VaultFiles, is_thorough: bool) -> Losses:
    """Only a thorough search reads the captures' images and the index of names."""
    people, bad_people = files.people.records.read_all()
    lists, bad_lists = files.lists.read_all()
    is_sure = files.people.is_index_whole() and not is_thorough
    indexed, bad_names = ({}, []) if is_sure else files.people.ids.read_all()
    damaged = {error.path.name for error in bad_people}
    missing = {*indexed.values(), *lists} - people.keys() - damaged
    owners = {capture.id: person_id for person_id, captures in lists.items() for capture in captures}
    images = set(filter(ID.fullmatch, names_in(files.folder / CAPTURES)))
    losses = Losses([], damaged | missing, {error.path.name for error in bad_lists}, images - owners.keys())
    if losses.unlisted:
        given = {each.person_id for each in read_audit(files.audit) if each and each.action in _GAVE_CAPTURES}
        losses.lists |= {each for each in people if each in given and each not in lists}

    errors = [DamagedFile(files.people.records.folder / each, "is missing") for each in missing]
    for name in (f"{STUDY}/{PLAN}", f"{PEOPLE}/{ERASURES}", f"{NAMES}/{ERASURES}"):
        try:
            if (files.folder / name).exists():
                SealedBytes(files.key, files.folder / name).read()
        except DamagedFile as error:
            errors.append(error)
    losses.warnings += map(str, bad_people + errors + bad_names)
    for person_id in sorted(losses.lists):
        path, name = files.lists.folder / person_id, files.people.name_of(person_id)
        losses.warnings.append(f"The list of the captures of {name}, {path}, is damaged or missing.")
    if losses.unlisted:
        first = files.folder / CAPTURES / min(losses.unlisted)
        losses.warnings.append(f"No list has {counted(len(losses.unlisted), 'image')}, such as {first}.")
    for capture_id in sorted(owners.keys() if is_thorough else owners.keys() - images):
        try:
            files.image(capture_id).read()
        except DamagedFile as error:
            losses.warnings.append(f"A capture of {files.people.name_of(owners[capture_id])}: {error}")
    return losses


def damaged_fingers(files: VaultFiles) -> list[str]:
    """A warning for each record that is damaged, or that is missing though the log of changes has it."""
    expected: dict[FingerId, bool] = {}
    for entry in read_audit(files.audit):
        if entry and entry.person_id and entry.finger and entry.action in _MADE_A_RECORD + _MAY_END_A_RECORD:
            expected.setdefault(FingerId(entry.person_id, entry.finger), entry.action in _MADE_A_RECORD)
    damaged = list(files.index.listing().damaged)
    for finger in filter(expected.get, expected):
        if not (path := files.fingers.path(finger)).exists():
            label = Label(files.people.name_of(finger.person_id), finger.finger)
            damaged.append(Damage(label, path, "is missing"))
    return list(map(str, damaged))
