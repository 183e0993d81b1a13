"""A folder of small files, each of which seals one value: JSON, or a capture's image."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from fvgui.files import file_errors
from fvgui.vault.errors import DamagedFile, Unreadable
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content

Value = TypeVar("Value")
Signature = tuple[int, ...]
ID = re.compile("[0-9a-f]{32}")
MOST_BYTES = 256_000_000
"""No sealed value is larger."""


def signature(path: str | Path) -> Signature | None:
    """Differs after any change to the file. None if it is not there."""
    try:
        # Never from a folder's listing, which on Windows lacks the inode.
        status = os.stat(path)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def names_in(folder: Path) -> list[str]:
    with file_errors("read", folder), suppress(FileNotFoundError):
        return os.listdir(folder)  # noqa: PTH208
    return []


@dataclass(frozen=True)
class SealedBytes:
    """One file, sealed for its folder and name. Another process can be sent this, and read it itself."""

    key: Key
    path: Path

    @property
    def place(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"

    def read(self) -> bytes:
        try:
            if not self.path.is_file():
                raise Unreadable("is missing")
            if self.path.stat().st_size > MOST_BYTES:
                raise Unreadable
            return self.key.unseal(self.path.read_bytes(), self.place)
        except Unreadable as error:
            raise DamagedFile(self.path, str(error)) from None
        except OSError as error:
            raise DamagedFile(self.path, f"cannot be read: {error.strerror}") from None

    def sealed(self, plain: bytes) -> tuple[Path, Content]:
        return self.path, Content(self.key.seal(plain, self.place))


class SealedValues(Generic[Value]):
    """Reads a file again only when it has changed. Safe to share between threads."""

    def __init__(self, folder: Path, key: Key, kind: Any) -> None:
        self.folder, self._key = folder, key
        self._prefix = f"{folder}{os.sep}"
        self._decoder = msgspec.json.Decoder(kind)
        self._known: dict[str, tuple[Signature, Value]] = {}

    def signature(self, name: str) -> Signature | None:
        return signature(self._prefix + name)

    def read(self, name: str) -> Value | None:
        with file_errors("read", self.folder):
            seen = self.signature(name)
        if seen is None:
            self.forget(name)
            return None
        known = self._known.get(name)
        if known is None or known[0] != seen:
            value = self._decoder.decode(SealedBytes(self._key, self.folder / name).read())
            self._known[name] = known = seen, value
        return known[1]

    def read_all(self) -> tuple[dict[str, Value], list[DamagedFile]]:
        """The value of each file that is named by an id, and an error for each that cannot be read."""
        names = list(filter(ID.fullmatch, names_in(self.folder)))
        for name in self._known.keys() - names:
            self.forget(name)
        values: dict[str, Value] = {}
        errors: list[DamagedFile] = []
        for name in names:
            try:
                if (value := self.read(name)) is not None:
                    values[name] = value
            except DamagedFile as error:
                errors.append(error)
        return values, errors

    def sealed(self, name: str, value: Value) -> tuple[Path, Content]:
        self.forget(name)
        return SealedBytes(self._key, self.folder / name).sealed(msgspec.json.encode(value))

    def forget(self, name: str) -> None:
        self._known.pop(name, None)
