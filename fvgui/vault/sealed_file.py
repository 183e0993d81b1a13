"""An HDF5 file of encrypted datasets, with a sealed header in its user block.

The header holds the size and the digest of the rest, so the HDF5 library never parses a byte that the
key has not vouched for. It also locates the first dataset, which a scan of thousands of files reads
directly, several times faster than through the library.
"""

import hashlib
import io
import os
import stat
import struct
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import h5py
import numpy as np

from fvgui.vault.errors import Unreadable
from fvgui.vault.key import SEAL_OVERHEAD, Key

LAYOUT = 1
"""The version of this container. It is not the vault's format, which can rise without it."""
USER_BLOCK = 512
_MAGIC = b"fvgui\0"
_PREFIX = struct.Struct("<6sH")
_HEADER = struct.Struct(f"<QQQQ32s{USER_BLOCK - _PREFIX.size - SEAL_OVERHEAD - 64}x")


class _Header(NamedTuple):
    size: int
    stamp: int
    first_offset: int
    first_length: int
    digest: bytes


class Content(NamedTuple):
    data: bytes
    stamp: int | None = None
    """The modification time to give the file. Any other time shows that something touched it."""


def seal_file(key: Key, name: str, datasets: Mapping[str, bytes]) -> Content:
    """The bytes of a file of this name that holds these datasets."""
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", userblock_size=USER_BLOCK) as file:
        file.attrs["version"] = LAYOUT
        for dataset, plain in datasets.items():
            file[dataset] = np.frombuffer(key.seal(plain, f"{name}/{dataset}"), np.uint8)
        first = file[next(iter(datasets))]
        offset, length = first.id.get_offset(), first.size
    body = buffer.getvalue()[USER_BLOCK:]
    stamp = int(time.time()) // 2 * 2 - 2  # In the past, and coarse enough for any file system.
    header = _HEADER.pack(USER_BLOCK + len(body), stamp, offset, length, hashlib.sha256(body).digest())
    return Content(_PREFIX.pack(_MAGIC, LAYOUT) + key.seal(header, name) + body, stamp)


def read_all(key: Key, path: Path) -> dict[str, bytes]:
    """Reads every dataset, once every byte of the file is authenticated."""
    with _open(path) as file:
        content = _authentic_content(file, _read_header(key, path.name, file))
    with h5py.File(io.BytesIO(content), "r") as datasets:
        return {name: key.unseal(datasets[name][()].tobytes(), f"{path.name}/{name}") for name in datasets}


def read_first(key: Key, path: Path, dataset: str, *, check_all: bool = False) -> bytes:
    """Reads the first dataset. Unless asked to, it checks the rest only if the file was touched."""
    with _open(path) as file:
        header = _read_header(key, path.name, file)
        is_touched = os.fstat(file.fileno()).st_mtime != header.stamp
        if is_touched or check_all:
            _authentic_content(file, header)
        if is_touched:
            with suppress(OSError):
                os.utime(path, (header.stamp, header.stamp))
        file.seek(header.first_offset)
        return key.unseal(file.read(header.first_length), f"{path.name}/{dataset}")


def _open(path: Path) -> BinaryIO:
    if not stat.S_ISREG(path.stat().st_mode):
        raise Unreadable("is not a regular file")
    return path.open("rb")


def _read_header(key: Key, name: str, file: BinaryIO) -> _Header:
    block = file.read(USER_BLOCK)
    if len(block) < USER_BLOCK or not block.startswith(_MAGIC):
        raise Unreadable("is damaged, or is not a file of this vault")
    _, version = _PREFIX.unpack_from(block)
    if version > LAYOUT:
        raise Unreadable(f"is damaged, or has layout {version}, which needs a newer fvgui")
    if version != LAYOUT:
        raise Unreadable
    header = _Header(*_HEADER.unpack(key.unseal(block[_PREFIX.size :], name)))
    if os.fstat(file.fileno()).st_size != header.size:
        raise Unreadable
    return header


def _authentic_content(file: BinaryIO, header: _Header) -> bytes:
    file.seek(0)
    content = file.read(header.size)
    if hashlib.sha256(memoryview(content)[USER_BLOCK:]).digest() != header.digest:
        if os.fstat(file.fileno()).st_mtime == header.stamp:
            with suppress(OSError):
                os.utime(file.name)  # Now every reader sees that it was touched.
        raise Unreadable
    return content
