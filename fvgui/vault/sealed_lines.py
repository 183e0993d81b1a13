"""A file that grows by one encrypted JSON object per line."""

import base64
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from fvgui.files import file_errors, owner_only, sync, to_json
from fvgui.vault.errors import Unreadable, VaultError
from fvgui.vault.key import NONCE_BYTES, Key
from fvgui.vault.sealed_file import Content

Line = dict[str, Any]
ATTEMPTS, AUDIT = "attempts.log", "changes.log"
_BLOCK = 1 << 16
_MOST_BLOCKS = 1024


class SealedLines:
    """One encrypted log."""

    def __init__(self, path: Path, key: Key) -> None:
        self.path = path
        self._key = key

    def append(self, *entries: object) -> None:
        """Adds entries, and forces them onto the disk. The caller holds the vault's lock."""
        with file_errors("write", self.path):
            if self.path.is_symlink() or (self.path.exists() and not self.path.is_file()):
                raise VaultError(f"{self.path} is not a regular file. Remove it.")
            line = self.lines(*entries)
            with open(self.path, "ab", 0, opener=owner_only) as file:
                end = file.tell()
                try:
                    while line:
                        line = line[file.write(line) :]
                    sync(file.fileno())
                except OSError:
                    file.truncate(end)  # Or a full disk would later be taken for tampering.
                    raise

    def newest_first(self) -> Iterator[Line | None]:
        """Yields the entries. None stands for a line that was damaged, altered or repeated."""
        nonces: set[bytes] = set()
        for line in filter(None, map(bytes.strip, self._lines_backwards())):
            try:
                sealed = base64.b64decode(line, validate=True)
                entry = json.loads(self._key.unseal(sealed, self.path.name))
                yield None if sealed[:NONCE_BYTES] in nonces else entry
                nonces.add(sealed[:NONCE_BYTES])
            except (Unreadable, ValueError):
                yield None

    def rewritten(self, newest_first: Iterable[object]) -> tuple[Path, Content]:
        """The whole file's new content, with these entries.

        A damaged line leaves only a mark, since the key might still read an erased name in it.
        """
        lines = [b"\n-" if entry is None else self.lines(entry) for entry in newest_first]
        return self.path, Content(b"".join(reversed(lines)))

    def lines(self, *entries: object) -> bytes:
        """Encrypts entries, as lines to add to the file."""
        sealed = (self._key.seal(to_json(entry).encode(), self.path.name) for entry in entries)
        # The line break comes first, so that a line cut short cannot spoil the next one.
        return b"".join(b"\n" + base64.b64encode(each) for each in sealed)

    def _lines_backwards(self) -> Iterator[bytes]:
        if not self.path.is_file():
            return
        with file_errors("read", self.path), self.path.open("rb") as file:
            # A line can span many blocks, as that of a backup of thousands of people does.
            end, pieces = file.seek(0, os.SEEK_END), list[bytes]()
            while end > 0:
                start = file.seek(max(0, end - _BLOCK))
                first, *lines = file.read(end - start).split(b"\n")
                if lines:
                    lines[-1] += b"".join(reversed(pieces))
                    pieces.clear()
                    yield from reversed(lines)
                if len(pieces) < _MOST_BLOCKS:
                    pieces.append(first)
                end = start
            yield b"".join(reversed(pieces))
