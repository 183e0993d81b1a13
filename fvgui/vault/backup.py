"""A whole vault as one ZIP file, still encrypted."""

import re
import shutil
import zipfile
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from fvgui.files import (
    MANIFEST,
    PARTIAL,
    FileError,
    atomic_file,
    check_output,
    check_outside_vaults,
    file_errors,
    is_vacant,
    partial_in,
    sync_folder,
)
from fvgui.vault.changes import PENDING
from fvgui.vault.errors import MissingKey, VaultError
from fvgui.vault.finger_files import FINGERS, ROSTER
from fvgui.vault.imprint_files import IMPRINT_NAME, IMPRINTS
from fvgui.vault.key import Key
from fvgui.vault.key_store import find_key, store_key
from fvgui.vault.manifest import MAX_BYTES, parse_key_id
from fvgui.vault.opening import check_key
from fvgui.vault.passphrase import passphrase_file
from fvgui.vault.sealed_lines import DEEDS, LOG
from fvgui.vault.settings import MODELS, SETTINGS
from fvgui.vault.study_files import CAPTURES, PLAN, STUDY

_UNPACKED = ".fvgui-restored"
_TOP_FILES = "|".join(map(re.escape, (MANIFEST, SETTINGS, ROSTER, LOG, DEEDS, f"{STUDY}/{PLAN}")))
MEMBER = re.compile(
    rf"{_TOP_FILES}|{FINGERS}/[0-9a-f]{{32}}\.h5|{MODELS}/[0-9a-f]{{64}}\.onnx|{IMPRINTS}/{IMPRINT_NAME.pattern}"
    rf"|(?:{STUDY}/|{CAPTURES}/|passphrase-)[0-9a-f]{{32}}"
)
"""Every file that a vault is made of, by its path."""


def write_backup(folder: Path, lock: AbstractContextManager[None], path: Path) -> None:
    check_output(path, ".zip", "PK")
    with ExitStack() as held:
        with suppress(FileError):  # A vault that is read-only here cannot be locked.
            held.enter_context(lock)
        members = _members(folder)
        with (
            atomic_file(path, private=True) as file,
            zipfile.ZipFile(file, "w", strict_timestamps=False) as archive,
        ):
            for name in members:
                archive.write(folder / name, name)
            if _members(folder) != members or (folder / PENDING / "plan").exists():
                raise VaultError(f"The vault in {folder} changed while it was copied. Try again.")


def _members(folder: Path) -> dict[str, tuple[int, int]]:
    """Each file's name, with what any write to it changes."""
    files = ((path.relative_to(folder).as_posix(), path) for path in sorted(folder.rglob("*")))
    found = ((name, path.stat()) for name, path in files if MEMBER.fullmatch(name) and path.is_file())
    return {name: (status.st_ino, status.st_size) for name, status in found}


def restore_backup(path: Path, folder: Path, code: str | None) -> None:
    check_outside_vaults(folder.parent)
    if not is_vacant(folder):
        raise VaultError(f"{folder} is not empty, and a restore overwrites nothing. Choose a new folder.")
    try:
        with file_errors("read", path), zipfile.ZipFile(path) as archive:
            _check_members(archive, path)
            with archive.open(MANIFEST) as manifest:
                key_id = parse_key_id(manifest.read(MAX_BYTES + 1), f"{MANIFEST} in {path}")
            wrapped = passphrase_file(Path(), key_id).name
            # The code takes the place of a passphrase, which may be what was lost.
            names = [name for name in archive.namelist() if not (code and name == wrapped)]
            if wrapped not in names:
                key = Key.from_code(code) if code else find_key(key_id)
                if key is None:
                    raise MissingKey(f"The key of {path} is not on this machine. Give its recovery code.")
                check_key(key, key_id)
                store_key(key)
            _unpack(archive, names, folder)
    except (zipfile.BadZipFile, EOFError, NotImplementedError, ValueError) as error:
        raise VaultError(f"{path} is damaged, or is not a backup of a vault ({error}).") from None


def finish_restore(folder: Path) -> None:
    """Moves an unpacked backup into place. Whoever opens the vault does it, if the restore was cut short."""
    unpacked = folder / _UNPACKED
    with file_errors("restore to", folder), suppress(FileNotFoundError, NotADirectoryError):
        for item in sorted(unpacked.iterdir(), key=lambda item: item.name == MANIFEST):
            with suppress(FileNotFoundError):
                item.rename(folder / item.name)
        unpacked.rmdir()
        sync_folder(folder)


def _unpack(archive: zipfile.ZipFile, names: list[str], folder: Path) -> None:
    """The folder stays vacant until one rename makes the whole backup count as restored."""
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
    if sum(member.file_size for member in members) > path.stat().st_size:
        raise zipfile.BadZipFile("it declares more than it holds")
    if not all(MEMBER.fullmatch(member.filename) for member in members):
        raise zipfile.BadZipFile("it holds other files, or is from a newer fvgui")
