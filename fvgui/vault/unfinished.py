"""Half-written copies must not outlive a program that was killed. The vault notes where each is written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from fvgui.files import OWN_PARTIALS, patiently, write_atomically
from fvgui.vault.changes import locked
from fvgui.vault.errors import Unreadable
from fvgui.vault.key import Key

EXPORT, MERGE, BACKUP = ("exporting", "export.lock"), ("merging", "merge.lock"), ("copying", "backup.lock")
"""The name of the file that has the note, and of the lock that is held while the work runs."""


@contextmanager
def noted_as_unfinished(vault: Path, key: Key, work: tuple[str, str], folder: Path) -> Iterator[None]:
    """If the program dies in the block, the vault's next use removes what it was writing in `folder`."""
    mark, lock = work
    clear_unfinished(vault, key)
    with locked(FileLock(vault / lock), vault):
        pattern = os.fsencode(folder.absolute() / OWN_PARTIALS)
        write_atomically(vault / mark, key.seal(pattern, mark), private=True)
        try:
            yield
        finally:
            patiently((vault / mark).unlink, True)


def clear_unfinished(vault: Path, key: Key) -> None:
    """Removes what work that died has left. Work that still runs holds its lock, and is left alone."""
    for mark, lock in (EXPORT, MERGE, BACKUP):
        if (vault / mark).is_file():
            with suppress(OSError, Unreadable), FileLock(vault / lock, timeout=0):
                pattern = Path(os.fsdecode(key.unseal((vault / mark).read_bytes(), mark)))
                for path in list(pattern.parent.glob(pattern.name)):
                    (shutil.rmtree if path.is_dir() else os.unlink)(path)
                (vault / mark).unlink()
