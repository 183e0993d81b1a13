"""What opens a vault: its recovery code, and either a stored key or a passphrase."""

from collections.abc import Iterator
from pathlib import Path

from fvgui.files import MANIFEST, write_atomically
from fvgui.vault.disk_store import DiskStore, VaultFiles, roster_line, sealed_record
from fvgui.vault.errors import VaultError
from fvgui.vault.finger_files import FINGERS
from fvgui.vault.imprint_files import IMPRINTS
from fvgui.vault.key import Key
from fvgui.vault.key_store import forget_key, store_key, unseen_mark
from fvgui.vault.manifest import manifest_of, read_key_id
from fvgui.vault.opening import unlock
from fvgui.vault.passphrase import passphrase_file, unwrapped, wrapped
from fvgui.vault.sealed_file import Content
from fvgui.vault.study_files import STUDY


class Access:
    def __init__(self, store: DiskStore) -> None:
        self._store = store

    @property
    def has_passphrase(self) -> bool:
        return (self._store.folder / MANIFEST).is_file() and self._passphrase_file().exists()

    def enter(self, passphrase: str) -> None:
        """Opens the vault for this program. Later, it confirms that the same person is still there."""
        if self.has_passphrase:
            unwrapped(self._passphrase_file(), passphrase)
            self._store.passphrase = passphrase

    def set_passphrase(self, passphrase: str | None) -> None:
        """None returns to a key that this machine stores."""
        store = self._store
        with store.writing():
            files, path = store.files, self._passphrase_file()
            if passphrase is None:
                store_key(files.key)
                files.changes.commit({}, [path])
            else:
                files.changes.commit({path: Content(wrapped(files.key, passphrase))})
                forget_key(files.key.id)
            store.passphrase = passphrase
            store.note("removed the passphrase" if passphrase is None else "set the passphrase")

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
        had_passphrase = any(self._store.folder.glob("passphrase-*"))
        unlock(self._store.folder, code)
        if had_passphrase:
            self._store.note("used the recovery code in place of the passphrase")

    def replace_code(self) -> str:
        """The code is the key, so every file is sealed anew, in one change. Backups keep the old one."""
        store = self._store
        with store.writing():
            old, new = store.files, store.files_under(Key.generate())
            if damaged := store.everyone().damaged:
                raise VaultError(f"{damaged[0]} The recovery code cannot be replaced until that is gone.")
            if self.has_passphrase:
                content = wrapped(new.key, store.passphrase or "")
                write_atomically(passphrase_file(store.folder, new.key.id), content, private=True)
            else:
                store_key(new.key, is_new=True)
            going = [
                path
                for name in (FINGERS, IMPRINTS, STUDY)
                for path in (store.folder / name).glob("*")
                if path.is_file()
            ]
            old.changes.commit(
                self._sealed_anew(old, new), going + store.stray_copies(going), manifest_of(new.key.id)
            )
            store.files.changes.commit({}, [passphrase_file(store.folder, old.key.id)])
            store.note("replaced the recovery code")
        return new.key.code

    def _sealed_anew(self, old: VaultFiles, new: VaultFiles) -> Iterator[tuple[Path, Content]]:
        labels = [card.label for card in old.fingers.everyone().cards]
        for label in labels:
            yield sealed_record(new, old.fingers.load(label))
        roster = (roster_line(new.fingers.path(label), label) for label in labels)
        yield new.fingers.roster.path, new.fingers.roster.rewritten(roster)
        for before, after in ((old.log, new.log), (old.deeds, new.deeds)):
            yield after.path, after.rewritten(before.newest_first())
        yield from old.settings.under(new.settings).items()
        yield from old.imprints.under(new.imprints)
        yield from old.study.under(new.study)

    def _passphrase_file(self) -> Path:
        return passphrase_file(self._store.folder, read_key_id(self._store.folder))
