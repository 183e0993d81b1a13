"""Plain images must not outlive an export that was killed. The vault remembers where one is being written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from fvgui.files import FileError, atomic_folder, write_atomically
from fvgui.vault.errors import Unreadable
from fvgui.vault.key import Key

_MARK, _LOCK = "exporting", "export.lock"


@contextmanager
def export_folder(vault: Path, key: Key | None, folder: Path) -> Iterator[Path]:
    """As `atomic_folder`. Guests have no vault, and so no `key`."""
    with ExitStack() as held:

        def announce(partial: Path) -> None:
            if key:
                clear_unfinished_export(vault, key)
                with suppress(FileError, OSError):  # A read-only vault can still be exported.
                    held.enter_context(FileLock(vault / _LOCK))
                    held.callback((vault / _MARK).unlink, missing_ok=True)
                    write_atomically(
                        vault / _MARK, key.seal(os.fsencode(partial.absolute()), _MARK), private=True
                    )

        with atomic_folder(folder, announce) as partial:
            yield partial


def clear_unfinished_export(vault: Path, key: Key) -> None:
    """An export that still runs holds the lock, and is left alone."""
    if (vault / _MARK).is_file():
        with suppress(OSError, Unreadable), FileLock(vault / _LOCK, timeout=0):
            shutil.rmtree(os.fsdecode(key.unseal((vault / _MARK).read_bytes(), _MARK)), ignore_errors=True)
            (vault / _MARK).unlink()
