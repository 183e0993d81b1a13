"""A whole vault as one ZIP file, still encrypted."""

import re
import shutil
import zipfile
from pathlib import Path

from fvgui.files import atomic_file, atomic_folder, file_errors, is_vacant
from fvgui.vault.errors import MissingKey, VaultError
from fvgui.vault.finger_files import FINGERS, ROSTER
from fvgui.vault.imprint_files import IMPRINT_NAME, IMPRINTS
from fvgui.vault.key import Key
from fvgui.vault.key_store import find_key, store_key
from fvgui.vault.manifest import MANIFEST, MAX_BYTES, parse_key_id
from fvgui.vault.opening import check_key
from fvgui.vault.settings import MODELS, SETTINGS
from fvgui.vault.vault import LOG, Vault

_TOP_FILES = "|".join(map(re.escape, (MANIFEST, SETTINGS, ROSTER, LOG)))
_MEMBER = re.compile(
    rf"{_TOP_FILES}|{FINGERS}/[0-9a-f]{{32}}\.h5|{MODELS}/[0-9a-f]{{64}}\.onnx|{IMPRINTS}/{IMPRINT_NAME.pattern}"
)


def write_backup(vault: Vault, path: Path) -> None:
    with (
        vault.writing(),
        atomic_file(path, private=True) as file,
        zipfile.ZipFile(file, "w", strict_timestamps=False) as archive,
    ):
        for member in sorted(vault.folder.rglob("*")):
            name = member.relative_to(vault.folder).as_posix()
            if _MEMBER.fullmatch(name) and member.is_file():
                archive.write(member, name)


def restore_backup(path: Path, folder: Path, code: str | None) -> None:
    if not is_vacant(folder):
        raise VaultError(f"{folder} is not empty, and a restore overwrites nothing. Choose a new folder.")
    try:
        with file_errors("read", path), zipfile.ZipFile(path) as archive:
            _check_members(archive, path)
            with archive.open(MANIFEST) as manifest:
                key_id = parse_key_id(manifest.read(MAX_BYTES + 1), f"{MANIFEST} in {path}")
            key = Key.from_code(code) if code else find_key(key_id)
            if key is None:
                raise MissingKey(f"The key of {path} is not on this machine. Give its recovery code.")
            check_key(key, key_id)
            with atomic_folder(folder) as partial:
                for name in archive.namelist():
                    (partial / name).parent.mkdir(mode=0o700, exist_ok=True)
                    with archive.open(name) as source, atomic_file(partial / name, private=True) as target:
                        shutil.copyfileobj(source, target)
                store_key(key)
    except (zipfile.BadZipFile, EOFError, NotImplementedError, ValueError) as error:
        raise VaultError(f"{path} is damaged, or is not a backup of a vault ({error}).") from None


def _check_members(archive: zipfile.ZipFile, path: Path) -> None:
    members = archive.infolist()
    is_plain = all(m.compress_type == zipfile.ZIP_STORED and not m.flag_bits & 1 for m in members)
    if MANIFEST not in archive.namelist() or not is_plain:
        raise zipfile.BadZipFile("`fvgui backup` did not write it")
    if sum(member.file_size for member in members) > path.stat().st_size:
        raise zipfile.BadZipFile("it declares more than it holds")
    if not all(_MEMBER.fullmatch(member.filename) for member in members):
        raise zipfile.BadZipFile("it holds other files, or is from a newer fvgui")
