"""Writing files so that a crash leaves the old one or the new one, and a spreadsheet runs no formula."""

import csv
import errno
import io
import json
import os
import secrets
import shutil
import sys
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from fvgui.domain.errors import FvguiError

MANIFEST = "vault.h5"
"""The file that marks a folder as a vault."""
PARTIAL = ".partial"
_FILE_SECONDS, _FOLDER_SECONDS = 3.0, 60.0
"""How long Windows is waited for. A virus scanner may go through all of a new folder's files."""
_PAUSE_SECONDS = 0.02
_PROCESS = secrets.token_hex(4)
OWN_PARTIALS = f".{_PROCESS}*{PARTIAL}"
"""A pattern for all that this process is still writing in a folder."""
_ZIP_INDEX_BYTES = 48_000_000
_LITTER = {".DS_Store", ".directory", "Thumbs.db", "desktop.ini", "lost+found"}
_writes_privately = ContextVar("writes_privately", default=False)


class FileError(FvguiError):
    """The operating system refused a read or a write."""

    code = "file"


@contextmanager
def file_errors(action: str, path: Path) -> Iterator[None]:
    """Turns an `OSError` into "Cannot <action> <path>: <cause>"."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        if sys.platform == "win32" and isinstance(error, PermissionError) and _is_writable_file(path):
            cause = "it is open in another program, such as Excel. Close it there, and try again"
        raise FileError(f"Cannot {action} {path}: {str(cause).rstrip('.')}.") from error


def _is_writable_file(path: Path) -> bool:
    return os.access(path, os.W_OK) and path.is_file()


def sync(descriptor: int) -> None:
    """Forces an open file's data onto the disk."""
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's own cache.
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def patiently(change: Callable[..., object], *arguments: object, seconds: float = _FILE_SECONDS) -> None:
    """Calls `change(*arguments)`, and on Windows tries again for `seconds` while that is refused.

    Windows neither replaces nor removes a file while a reader, or a virus scanner, has it open.
    """
    tries = round(seconds / _PAUSE_SECONDS) if sys.platform == "win32" else 0
    for _ in range(tries):
        with suppress(PermissionError):
            change(*arguments)
            return
        time.sleep(_PAUSE_SECONDS)
    change(*arguments)


def sync_folder(folder: Path) -> None:
    """Makes a rename or a removal survive a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some shares cannot, and have written.
                raise
        finally:
            os.close(descriptor)


def owner_only(path: str, flags: int) -> int:
    """An `opener` for `open` that creates a file which only its owner can read."""
    return os.open(path, flags, 0o600)


def is_vacant(folder: Path) -> bool:
    """Whether a folder is missing, or empty but for locks, unfinished writes and file managers' litter."""
    with file_errors("read", folder):
        if not folder.is_dir():
            return not folder.exists()
        names = (item.name for item in folder.iterdir())
        return all(n in _LITTER or n.startswith("._") or n.endswith((PARTIAL, ".lock")) for n in names)


def check_outside_vaults(path: Path) -> None:
    """Raises `FileError` if the path lies inside a vault's folder."""
    place = path.resolve()
    for folder in (place, *place.parents):
        if os.access(folder / MANIFEST, os.F_OK):
            raise FileError(f"{path} lies inside the vault {folder}. Choose a place outside it.")


def check_output(path: Path, suffix: str, opening: str = "") -> None:
    """Raises `FileError` if writing here would replace a file of another kind, or go into a vault.

    An earlier result may be replaced. It is known by its `suffix`, or by starting with the text `opening`.
    """
    check_outside_vaults(path)
    with file_errors("write", path):
        if path.is_file() and path.suffix.lower() != suffix.lower():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                start = file.read(max(1, len(opening)))
                if start and start != opening:
                    raise FileError(f"{path} exists and is not a {suffix} file. Choose another name.")


def check_regular(path: Path) -> None:
    """Raises `FileError` for a device or a pipe, which may have no end."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise FileError(f"Cannot read {path}: it is a device or a pipe, not a file.")


class _ZipReader(io.BufferedReader):
    """A ZIP file's index is fetched in one read, and then takes ten times its size in memory."""

    is_open = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_open and (size or 0) > _ZIP_INDEX_BYTES:
            raise FileError(f"{self.name} lists too many files. The limit is about half a million.")
        return super().read(size)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """Opens anyone's ZIP file for reading, in bounded time and memory."""
    check_regular(path)
    with _ZipReader(io.FileIO(os.fspath(path))) as file, zipfile.ZipFile(file) as archive:
        file.is_open = True
        yield archive


def partial_in(folder: Path) -> Path:
    """A new hidden name in the folder, for something that is still being written."""
    return folder / f".{_PROCESS}{secrets.token_hex(4)}{PARTIAL}"


@contextmanager
def writing_privately() -> Iterator[None]:
    """Makes every `atomic_file` of this thread owner-only in the block, whatever its writer asks for."""
    before = _writes_privately.set(True)
    try:
        yield
    finally:
        _writes_privately.reset(before)


@contextmanager
def atomic_file(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yields a file that replaces `path` only if the block ends well. `private` makes it owner-only."""
    partial = partial_in(path.parent)
    private = private or _writes_privately.get()
    try:
        with file_errors("write", path):
            if path.exists() and not path.is_file():
                raise FileError(f"Cannot write {path}: it is a folder or a device, not a file.")
            mode = 0o600 if private else 0o666
            if path.exists() and not private:
                mode &= path.stat().st_mode  # A file that its owner kept from others stays so.
            with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                file.flush()
                sync(file.fileno())
            patiently(partial.replace, path)
            sync_folder(path.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yields an owner-only folder whose content appears in `path` only if the block ends well.

    `path` must be vacant.
    """

    def check() -> None:
        if not is_vacant(path):
            raise FileError(f"{path} exists and is not an empty folder. Choose a new one.")

    check_outside_vaults(path)
    check()
    # A folder that exists is filled and not replaced: it may be a drive's root, or a shell's working folder.
    is_new = not path.exists()
    partial = partial_in(path.parent if is_new else path)
    try:
        with file_errors("write", path):
            partial.mkdir(mode=0o700, parents=True)
            yield partial
            check()
            if is_new:
                patiently(partial.rename, path, seconds=_FOLDER_SECONDS)
            else:
                for item in sorted(partial.iterdir()):
                    patiently(item.rename, path / item.name, seconds=_FOLDER_SECONDS)
            sync_folder(partial.parent)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """Writes a file whole or not at all."""
    with atomic_file(path, private=private) as file:
        file.write(content)


def to_json(value: object, **layout: Any) -> str:
    """Encodes a value as JSON, with dataclasses as objects. `layout` goes to `json.dumps`.

    Unlike msgspec's own encoder, it accepts file names that are not valid text.
    """
    plain = msgspec.to_builtins(value, builtin_types=[datetime], enc_hook=float)
    return json.dumps(plain, default=datetime.isoformat, **layout)


def _without_formula(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.replace("\r", "\\r")  # Not every Python quotes it, and a reader would start a row there.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_csv(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    *,
    encoding: str = "utf-8",
    private: bool = False,
) -> None:
    """Writes a CSV file whole or not at all, reading `rows` one by one.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers do not.
    """
    check_output(path, ".csv", f"{header[0]},")
    with atomic_file(path, private=private) as file:
        text = io.TextIOWrapper(file, encoding=encoding, errors="backslashreplace", newline="")
        writer = csv.writer(text, lineterminator="\n")  # So that awk and cut get a clean last column.
        writer.writerow(map(_without_formula, header))
        writer.writerows(map(_without_formula, row) for row in rows)
        text.detach()
