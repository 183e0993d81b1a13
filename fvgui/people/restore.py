"""Makes a vault from a backup, but without the participants who have withdrawn since."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from fvgui.domain.audit import Action, AuditEntry
from fvgui.domain.erasure import Erasures
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label, Person
from fvgui.people.withdrawals import Withdrawals, unknown_copies
from fvgui.people.workspace import Workspace
from fvgui.vault.backup import restore_backup
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.edit import Edit
from fvgui.vault.errors import VaultError
from fvgui.vault.key import Key
from fvgui.vault.key_store import default_vault_path, vaults_of
from fvgui.vault.manifest import FORMAT, read_manifest

CANNOT_KNOW = (
    "The vault that this backup came from is not on this computer, or cannot be read in full. So the restore "
    "cannot know who has withdrawn or refused consent since. Merge a later backup, or record that again."
)


@dataclass
class Restored:
    """What a restore brought back, and what staff must know of it."""

    fingers: int = 0
    left_out: list[str] = field(default_factory=list)
    """The names of those who have withdrawn since the backup."""
    knows_later: bool = False
    """Whether the vault that the backup came from could be asked."""
    warnings: list[str] = field(default_factory=list)


def restore(
    workspace: Workspace, file: Path, code: str | None = None, passphrase: str | None = None
) -> Restored:
    """Makes the vault from a backup. `code` is the backup's recovery code."""
    done, target = Restored(), workspace.disk

    def revise(folder: Path, key: Key) -> None:
        disk = DiskStore(folder, key)
        disk.operator = target.operator
        log = [each for each in disk.audit() if each and each.action != Action.MIGRATED]
        later = list(_successors(log, key, passphrase))
        done.knows_later = any(_is_origin(each, log) for each in later)
        with (staged := Workspace(disk, None)).changing() as edit:
            _follow(staged, later, edit, done)
            with suppress(VaultError):  # The search for damage names it.
                if not edit.erasures and (erasures := disk.erasures()) != Erasures():
                    edit.erasures = erasures  # Writing them makes the spare copy, which no backup has.
            holds = tuple(each.id for each in disk.people())
            edit.copies.append(replace(disk.entry(Action.RESTORED), path=str(file.absolute()), holds=holds))
        done.fingers = len(disk.all_fingers().cards)
        damage = *disk.damaged_fingers(), *disk.damage(is_thorough=True).warnings
        done.warnings += [each.replace(str(folder), str(target.folder)) for each in damage]
        if not done.knows_later:
            done.warnings.insert(0, CANNOT_KNOW)

    restore_backup(file, target.folder, code, passphrase, revise)
    target.passphrase = passphrase
    return done


def _successors(log: list[AuditEntry], key: Key, passphrase: str | None) -> Iterator[DiskStore]:
    """The vaults on this computer that go on from the backup's: its own, and any copy of that."""
    origins = (Path(each.path) for each in log if each.action == Action.ORIGIN and each.path)
    folders = *origins, *vaults_of(key.id), default_vault_path()
    for folder in dict.fromkeys(each.resolve() for each in folders):
        with suppress(FvguiError, OSError):
            manifest = read_manifest(folder)
            store = DiskStore(folder, key if manifest.key_id == key.id else None)
            store.passphrase = passphrase
            if manifest.version == FORMAT:  # Opening an older one would migrate it.
                store.erasures()  # A vault that cannot tell them is passed over.
                first = [each.time for each in store.audit() if each][-1:]
                if manifest.key_id == key.id or (log and first == [log[-1].time]):
                    yield store


def _is_origin(store: DiskStore, log: list[AuditEntry]) -> bool:
    """Whether a vault made the backup's last change, was not restored since, and has lost nobody."""
    last = next((each.time for each in log if each.action != Action.ORIGIN), None)
    entries = list(filter(None, store.audit()))
    if not last or all(each.time != last for each in entries) or store.damage().people:
        return False
    return not any(each.action == Action.RESTORED and each.time > last for each in entries)


def _follow(staged: Workspace, later: list[DiskStore], edit: Edit, done: Restored) -> None:
    """Applies participants' withdrawals and decisions. Other erasures may be the mistake to undo."""
    if not later:
        return
    known = (each for store in later for each in store.erasures().withdrawals)
    withdrawals = Withdrawals(staged, later, Erasures(tuple(each for each in known if each.was_participant)))
    receipts, done.warnings = withdrawals.apply(edit)
    done.left_out = [each.person.name for each in receipts if not each.finger]
    for each in receipts:
        whom = (
            f"{Label(each.person.name, each.finger)} shows someone who" if each.finger else each.person.name
        )
        done.warnings.append(f"{whom} has withdrawn since, and is left out. The backup still holds them.")
        done.warnings += each.gaps
    for store in later:
        ids = {}
        for person in staged.disk.people_after(edit):
            for now in withdrawals.successors_of(person, store):
                ids[now.id] = person.id
                edit.put(person := _with_later_facts(person, now))
        for now in (each for each in store.people() if each.consents and not each.consent_day):
            # Someone who came only after the backup. Without their no, a list or a merge would bring a yes.
            if not (now.id in ids or staged.disk.id_of(now.name) or withdrawals.against(now)):
                edit.people.setdefault(now.id, replace(now, notes={}))
        edit.copies += unknown_copies(staged.disk, filter(None, store.audit()), ids)
    for person in list(edit.people.values()):
        if person == (before := staged.disk.person_with(person.id)):
            del edit.people[person.id]
        elif before and person.consent is not before.consent:
            done.warnings.append(f"{person.name}: consent {person.consents[-1]}, after this backup was made.")


def _with_later_facts(person: Person, now: Person) -> Person:
    both = person.with_consents_of(now).with_handovers(now.handovers).readmitted(now.readmitted_after)
    # Joining two people may be the mistake to undo, so the one's yes does not speak for the other.
    was_joined = person.id in now.other_ids
    return person if was_joined and both.consent_day else both
