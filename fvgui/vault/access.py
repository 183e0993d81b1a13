"""What opens a vault: its recovery code, and either a stored key or a passphrase."""

from collections.abc import Iterator
from pathlib import Path

from fvgui.domain.audit import AuditEntry
from fvgui.domain.person import FingerId, clean_name
from fvgui.files import MANIFEST, write_atomically
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.errors import VaultError
from fvgui.vault.finger_files import FINGERS
from fvgui.vault.imprint_files import IMPRINTS
from fvgui.vault.key import Key
from fvgui.vault.key_store import (
    is_needed_elsewhere,
    note_replacement,
    release_key,
    release_replaced_key,
    store_key,
    unseen_mark,
)
from fvgui.vault.manifest import Manifest, read_manifest
from fvgui.vault.opening import unlock
from fvgui.vault.passphrase import passphrase_file, unwrapped, wrapped
from fvgui.vault.person_files import NAMES, PEOPLE
from fvgui.vault.sealed_file import Content
from fvgui.vault.vault_files import CAPTURES, PLAN, STUDY, VaultFiles, stray_copies

NEW_CODE = (
    "Another vault on this machine, such as the one that this was copied from, has the same key and still "
    "needs it. So this vault has a new key, and a new recovery code."
)


class Access:
    """Opens one vault, and says in whose name it is used."""

    def __init__(self, store: DiskStore) -> None:
        self._store = store

    @property
    def exists(self) -> bool:
        """Whether the vault has been made. The first change makes it."""
        return self._store.exists

    def set_operator(self, name: str) -> None:
        """Sets the name that the log of changes records. With an empty name, it is the login's."""
        self._store.operator = clean_name(name) if name.strip() else ""

    @property
    def has_passphrase(self) -> bool:
        return (self._store.folder / MANIFEST).is_file() and self._passphrase_file().exists()

    def enter(self, passphrase: str) -> None:
        """Opens the vault for this program. Later, it confirms that the same person is still there."""
        if self.has_passphrase:
            unwrapped(self._passphrase_file(), passphrase)
            self._store.passphrase = passphrase

    def set_passphrase(self, passphrase: str | None) -> str | None:
        """None returns to a key that this machine stores. It gives the new recovery code, if there is one.

        A passphrase protects nothing while the key is stored for another vault. This one then gets a new key.
        """
        store = self._store
        with store.writing():
            files, path = store.files, self._passphrase_file()
            if passphrase is None:
                store_key(files.key, store.folder)
                files.changes.commit([], [path], [store.entry("removed the passphrase")])
            elif is_needed_elsewhere(files.key.id, store.folder):
                return self._replace_key(passphrase, store.entry("set the passphrase, under a new key"))
            else:
                content = Content(wrapped(files.key, passphrase))
                files.changes.commit([(path, content)], entries=[store.entry("set the passphrase")])
                release_key(files.key.id, store.folder)
            store.passphrase = passphrase
        return None

    def recovery_code(self) -> str:
        return self._store.files.key.code

    def unseen_code(self) -> str | None:
        """The code of a vault that was made on this machine, until someone has acknowledged it."""
        return (
            self.recovery_code()
            if self._store.exists and unseen_mark(self._store.files.key.id).exists()
            else None
        )

    def acknowledge_code(self) -> bool:
        """True for the one caller, of any process, that was the first."""
        try:
            unseen_mark(self._store.files.key.id).unlink()
        except (OSError, VaultError):
            return False
        return True

    def use_code(self, code: str) -> None:
        """Puts the key on this machine, in place of any passphrase."""
        store = self._store
        key = unlock(store.folder, code)
        if self.has_passphrase:
            entry = store.entry("used the recovery code in place of the passphrase")
            files = DiskStore(store.folder, key).files
            files.changes.commit([], [self._passphrase_file()], [entry])

    def replace_code(self) -> str:
        """The code is the key, so every file is sealed anew, in one change. Backups keep the old one."""
        store = self._store
        with store.writing():
            passphrase = store.passphrase if self.has_passphrase else None
            return self._replace_key(passphrase, store.entry("replaced the recovery code"))

    def _replace_key(self, passphrase: str | None, entry: AuditEntry) -> str:
        store = self._store
        old, new = store.files, store.files_under(Key.generate())
        fingers = store.all_fingers()
        if damaged := [*fingers.damaged, *store.damage().warnings]:
            raise VaultError(f"{damaged[0]} The vault cannot get a new key until that is gone.")
        if passphrase is None:
            store_key(new.key, store.folder, is_new=True)
        else:
            content = wrapped(new.key, passphrase)
            write_atomically(passphrase_file(store.folder, new.key.id), content, private=True)
        note_replacement(old.key.id, new.key.id)
        folders = (store.folder / name for name in (PEOPLE, NAMES, FINGERS, IMPRINTS, STUDY, CAPTURES))
        going = [path for folder in folders for path in folder.glob("*") if path.is_file()]
        going += old.index.files()
        going += stray_copies(store.folder, [*going, old.attempts.path, old.audit.path])
        writes = _sealed_anew(old, new, [each.finger_id for each in fingers.cards], entry)
        old.changes.commit(writes, going, manifest=Manifest(new.key.id).encoded())
        store.passphrase = passphrase
        store.files.changes.commit([], [passphrase_file(store.folder, old.key.id)])
        release_replaced_key(new.key.id, store.folder)
        return new.key.code

    def _passphrase_file(self) -> Path:
        return passphrase_file(self._store.folder, read_manifest(self._store.folder).key_id)


def _sealed_anew(
    old: VaultFiles, new: VaultFiles, fingers: list[FingerId], entry: AuditEntry
) -> Iterator[tuple[Path, Content]]:
    for person in old.people.records.read_all()[0].values():
        yield from new.people.sealed(person)
    yield from new.people.sealed_erasures(old.people.erasures())
    yield from map(new.fingers.sealed, map(old.fingers.load, fingers))
    yield new.attempts.rewritten(old.attempts.newest_first())
    yield new.audit.rewritten([entry, *old.audit.newest_first()])
    if old.settings.path.exists():
        yield new.settings.sealed(old.settings.read())
    yield from old.imprints.moved({finger: finger for finger in fingers}, new.imprints)
    if plan := old.plans.read(PLAN):
        yield new.plans.sealed(PLAN, plan)
    for person_id, captures in old.lists.read_all()[0].items():
        yield new.lists.sealed(person_id, captures)
        for capture in captures:
            yield new.image(capture.id).sealed(old.image(capture.id).read())
