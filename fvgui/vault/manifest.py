"""vault.h5 marks a folder as a vault, and gives its format and the id of its key. It holds no secret."""

import io
import re
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from fvgui.files import MANIFEST, file_errors, is_vacant, write_atomically
from fvgui.vault.errors import VaultError

FORMAT = 2
LOCK = "vault.lock"
MAX_BYTES = 1 << 16
_MARK = "fvgui vault"


class Manifest(NamedTuple):
    """What vault.h5 holds."""

    key_id: str
    version: int = FORMAT

    def encoded(self) -> bytes:
        content = io.BytesIO()
        with h5py.File(content, "w") as file:
            file.attrs.update(format=np.bytes_(_MARK), version=self.version, key_id=np.bytes_(self.key_id))
        return content.getvalue()


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, manifest.encoded(), private=True)


def read_manifest(folder: Path) -> Manifest:
    """Reads a folder's manifest, or raises an error that says what the folder is instead."""
    path = folder / MANIFEST
    if is_vacant(folder):
        raise VaultError(f"There is no vault in {folder} yet. The first enrolment creates it.")
    if not folder.is_dir():
        raise VaultError(f"{folder} is a file, not a vault. A vault is a folder that holds {MANIFEST}.")
    if not path.is_file():
        raise VaultError(
            f"{folder} is not a vault: it holds other files and no {MANIFEST}. Choose a new or empty folder. "
            f"If it is a vault that lost its {MANIFEST}, `fvgui recovery --use` writes that again."
        )
    with file_errors("read", path), path.open("rb") as file:
        return parse_manifest(file.read(MAX_BYTES + 1), str(path))


def parse_manifest(content: bytes, name: str) -> Manifest:
    """Parses a manifest, which may be anyone's file. It follows no link and reads no dataset."""
    foreign = VaultError(
        f"{name} is not the header of an fvgui vault, or it is damaged. It was left untouched. "
        "If this is your vault, move that file away and run `fvgui recovery --use`."
    )
    if len(content) > MAX_BYTES:
        raise foreign
    try:
        with h5py.File(io.BytesIO(content), "r") as file:
            mark, version = _attribute(file, "format"), int(_attribute(file, "version"))
            if mark == _MARK and version > FORMAT:
                raise VaultError(
                    f"{name} has vault format {version}, which is newer than this release's {FORMAT}. "
                    "Update fvgui. The vault was left untouched."
                )
            key_id, has_links = _attribute(file, "key_id"), len(file) > 0
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError):
        raise foreign from None
    if mark != _MARK or version < 1 or has_links or not re.fullmatch("[0-9a-f]{32}", key_id):
        raise foreign
    return Manifest(key_id, version)


def _attribute(file: h5py.File, name: str) -> str:
    declared = file.attrs.get_id(name)
    if declared.shape != () or declared.dtype.kind not in "Siu" or declared.dtype.itemsize > 64:
        raise ValueError(name)
    value = file.attrs[name]
    return value.decode() if isinstance(value, bytes) else str(value)
