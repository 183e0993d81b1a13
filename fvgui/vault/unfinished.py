"""Copies must not outlive an export or a merge that was killed. The vault remembers where each is written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from fvgui.files import patiently, write_atomically
from fvgui.vault.changes import locked
from fvgui.vault.errors import Unreadable
from fvgui.vault.key import Key

EXPORT, MERGE = ("exporting", "export.lock"), ("merging", "merge.lock")
"""The name of the file that has the folder's path, and of the lock that is held while the work runs."""


@contextmanager
def noted_as_unfinished(vault: Path, key: Key, work: tuple[str, str], folder: Path) -> Iterator[None]:
    """Notes `folder` during the block, so that the vault's next use removes it if the program dies."""
    mark, lock = work
    clear_unfinished(vault, key)
    with locked(FileLock(vault / lock), vault):
        write_atomically(vault / mark, key.seal(os.fsencode(folder.absolute()), mark), private=True)
        try:
            yield
        finally:
            patiently((vault / mark).unlink, True)


def clear_unfinished(vault: Path, key: Key) -> None:
    """Removes the folders of exports and merges that died. One that still runs holds its lock, and stays."""
    for mark, lock in (EXPORT, MERGE):
        if (vault / mark).is_file():
            with suppress(OSError, Unreadable), FileLock(vault / lock, timeout=0):
                shutil.rmtree(os.fsdecode(key.unseal((vault / mark).read_bytes(), mark)), ignore_errors=True)
                (vault / mark).unlink()
