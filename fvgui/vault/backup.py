"""A whole vault as one ZIP file, still encrypted."""

import shutil
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fvgui.domain.audit import AuditEntry
from fvgui.files import (
    MANIFEST,
    PARTIAL,
    atomic_file,
    check_outside_vaults,
    file_errors,
    is_vacant,
    open_zip,
    partial_in,
    sync_folder,
)
from fvgui.vault.changes import PENDING
from fvgui.vault.errors import Locked, MissingKey, VaultError
from fvgui.vault.format_1 import ROSTER
from fvgui.vault.key import Key
from fvgui.vault.key_store import find_key, store_key
from fvgui.vault.manifest import MAX_BYTES, parse_manifest
from fvgui.vault.opening import check_key
from fvgui.vault.passphrase import key_in, passphrase_file
from fvgui.vault.person_files import ERASURES, NAMES, PEOPLE
from fvgui.vault.sealed_lines import ATTEMPTS, AUDIT
from fvgui.vault.sealed_values import MOST_BYTES, signature
from fvgui.vault.settings import MODELS, SETTINGS
from fvgui.vault.vault_files import MEMBER, VaultFiles, file_names

_UNPACKED = ".fvgui-restored"
_ERASURES, _SPARE_ERASURES = f"{PEOPLE}/{ERASURES}", f"{NAMES}/{ERASURES}"


def write_backup(files: VaultFiles, file: BinaryIO, entries: Sequence[AuditEntry]) -> None:
    """Writes the ZIP. `entries` are added to the log of changes in it, and not to the vault's own."""
    folder, members = files.folder, _members(files.folder)
    copied = members.keys() - {AUDIT}
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        # 0.3.0 refuses a backup with the spare, so it gets one file, from whichever of the two is sound.
        if copied & {_ERASURES, _SPARE_ERASURES}:
            with suppress(VaultError):  # If neither is, both are copied as they are.
                _, content = files.people.sealed_erasures(files.people.erasures())[0]
                archive.writestr(_ERASURES, content.data)
                copied -= {_ERASURES, _SPARE_ERASURES}
        for name in copied:
            with suppress(PermissionError):  # The search for damage names such a file.
                archive.write(folder / name, name)
        log = files.audit.path.read_bytes() if AUDIT in members else b""
        archive.writestr(AUDIT, log + files.audit.lines(*entries))
    if _members(folder) != members or (folder / PENDING / "plan").exists():
        raise VaultError(f"The vault in {folder} changed while it was copied. Try again.")


def _is_member(name: str) -> bool:
    return bool(MEMBER.fullmatch(name)) or name == ROSTER


def _members(folder: Path) -> dict[str, tuple[int, ...]]:
    """Each file's name, with its inode and size, which any write changes."""
    found = ((name, signature(folder / name)) for name in file_names(folder) if _is_member(name))
    return {name: status[:2] for name, status in found if status}


class Backup:
    """An open backup, whose members have been checked."""

    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        _check_members(archive, path)
        self.archive, self.path = archive, path
        with archive.open(MANIFEST) as manifest:
            self.key_id = parse_manifest(manifest.read(MAX_BYTES + 1), f"{MANIFEST} in {path}").key_id
        self.passphrase_name = passphrase_file(Path(), self.key_id).name

    @property
    def has_passphrase(self) -> bool:
        return self.passphrase_name in self.archive.namelist()

    def unpack_people(self, folder: Path) -> None:
        """Makes `folder` a vault with all but the settings and the attempts. It stays encrypted."""
        for name in self.archive.namelist():
            if name == _ERASURES:  # Going on without it would pass over that station's withdrawals.
                self.archive.extract(name, folder)
            elif not name.startswith((f"{MODELS}/", SETTINGS, ATTEMPTS)):
                with suppress(zipfile.BadZipFile):  # That one file is then found to be damaged or missing.
                    self.archive.extract(name, folder)

    def key(self, code: str | None, passphrase: str | None = None) -> Key:
        """Finds the backup's key: from the recovery code, on this machine, or by the passphrase."""
        key = Key.from_code(code) if code else find_key(self.key_id)
        if key is None and passphrase and self.has_passphrase:
            key = key_in(self.archive.read(self.passphrase_name), passphrase)
        if key is None and self.has_passphrase:
            raise Locked(f"{self.path} needs its passphrase, or its recovery code.")
        if key is None:
            raise MissingKey(f"The key of {self.path} is not on this machine. Give its recovery code.")
        check_key(key, self.key_id)
        return key


@contextmanager
def open_backup(path: Path) -> Iterator[Backup]:
    """Opens a backup, and turns any damage that shows in the block into a `VaultError`."""
    try:
        with file_errors("read", path), open_zip(path) as archive:
            yield Backup(archive, path)
    except (zipfile.BadZipFile, EOFError, NotImplementedError, UnicodeDecodeError) as error:
        raise VaultError(f"{path} is damaged, or is not a backup of a vault ({error}).") from None


def restore_backup(
    path: Path, folder: Path, code: str | None, passphrase: str | None, revise: Callable[[Path, Key], object]
) -> None:
    """Unpacks a backup into a vacant folder. `revise` may change the new vault before it appears there."""
    check_outside_vaults(folder.parent)
    if not is_vacant(folder):
        raise VaultError(f"{folder} is not empty, and a restore overwrites nothing. Choose a new folder.")
    with open_backup(path) as backup:
        names, key = backup.archive.namelist(), backup.key(code, passphrase)
        # The code takes the place of a passphrase, which may be what was lost.
        if code or not backup.has_passphrase:
            store_key(key, folder)
            names = [name for name in names if name != backup.passphrase_name]
        _unpack(backup.archive, names, folder, lambda partial: revise(partial, key))


def finish_restore(folder: Path) -> None:
    """Moves an unpacked backup into place. Whoever opens the vault does it, if the restore was cut short."""
    unpacked = folder / _UNPACKED
    with file_errors("restore to", folder), suppress(FileNotFoundError, NotADirectoryError):
        for item in sorted(unpacked.iterdir(), key=lambda item: item.name == MANIFEST):
            with suppress(FileNotFoundError):
                item.rename(folder / item.name)
        unpacked.rmdir()
        sync_folder(folder)


def _unpack(
    archive: zipfile.ZipFile, names: list[str], folder: Path, revise: Callable[[Path], object]
) -> None:
    """Unpacks these members. The folder stays vacant until one rename makes the whole backup count."""
    partial, is_new = partial_in(folder), not folder.exists()
    try:
        with file_errors("write", folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for earlier in folder.glob(f".*{PARTIAL}"):
                shutil.rmtree(earlier, ignore_errors=True)
            partial.mkdir(mode=0o700)
            for name in names:
                (partial / name).parent.mkdir(mode=0o700, exist_ok=True)
                with archive.open(name) as source, atomic_file(partial / name, private=True) as target:
                    shutil.copyfileobj(source, target)
            revise(partial)
            if not is_vacant(folder):
                raise VaultError(f"{folder} is no longer empty. Choose a new folder.")
            partial.rename(folder / _UNPACKED)
    except BaseException:
        shutil.rmtree(partial, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise
    finish_restore(folder)


def _check_members(archive: zipfile.ZipFile, path: Path) -> None:
    members = archive.infolist()
    is_plain = all(m.compress_type == zipfile.ZIP_STORED and not m.flag_bits & 1 for m in members)
    if MANIFEST not in archive.namelist() or not is_plain:
        raise zipfile.BadZipFile("`fvgui backup` did not write it")
    if (
        any(member.header_offset < 0 for member in members)
        or sum(member.file_size for member in members) > path.stat().st_size
    ):
        raise zipfile.BadZipFile("it declares more than it holds")
    if not all(map(_is_member, archive.namelist())):
        raise zipfile.BadZipFile("it holds other files, or is from a newer fvgui")
    for member in members:
        if member.file_size > MOST_BYTES and not member.filename.endswith((".log", ".h5")):
            raise zipfile.BadZipFile(f"{member.filename} is past the limit of {MOST_BYTES // 10**6} MB")
