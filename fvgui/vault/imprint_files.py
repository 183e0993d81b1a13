"""The imprints of enrolled images, from which a vault learns its sensors' marks: one sealed file each.

They can all be learned again, so they are written without waiting for the disk, and a damaged one is ignored.
"""

import re
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from fvgui.domain.imprint import Imprint
from fvgui.domain.person import FingerId
from fvgui.files import file_errors, owner_only
from fvgui.vault.codec import decode_imprint, encode_imprint
from fvgui.vault.errors import Unreadable
from fvgui.vault.finger_files import tag_of
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content
from fvgui.vault.sealed_values import names_in

IMPRINTS = "imprints"
OF_A_PROBE = "unnamed"
"""Stands in place of the owner in the imprints of probes, which earlier releases stored."""
IMPRINT_NAME = re.compile(rf"[0-9a-f]{{16}}-\d+x\d+-(?:[0-9a-f]{{32}}|{OF_A_PROBE})")


class ImprintFiles:
    """Reads and adds imprints, and keeps those that it has read in memory."""

    def __init__(self, vault_folder: Path, key: Key) -> None:
        self._folder = vault_folder / IMPRINTS
        self._key = key
        self._guard = threading.Lock()
        self._known: dict[str, Imprint] = {}

    def read(self, size: tuple[int, int] | None = None) -> tuple[Imprint, ...]:
        """The imprints of one frame size, or all, oldest first. Files never change, so each is read once."""
        with self._guard:
            names = self._names()
            for name in self._known.keys() - names:
                del self._known[name]
            wanted = [name for name in names if size is None or f"-{size[0]}x{size[1]}-" in name]
            for name in wanted:
                if name not in self._known and (self._folder / name).is_file():
                    with suppress(Unreadable, OSError):
                        sealed = (self._folder / name).read_bytes()
                        self._known[name] = decode_imprint(self._key.unseal(sealed, name))
            return tuple(self._known[name] for name in wanted if name in self._known)

    def add(self, imprint: Imprint, instead_of: Collection[Imprint], most: int) -> None:
        """Writes an imprint, and removes those that it replaces and the oldest past `most`.

        The caller holds the vault's lock.
        """
        path, content = self.sealed(imprint)
        with self._guard, file_errors("write to", self._folder):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            names = self._names()
            going = [each for each in names if self._known.get(each) in instead_of]
            staying = [each for each in names if each not in going]
            for old in going + staying[: max(0, len(staying) + 1 - most)]:
                (self._folder / old).unlink(missing_ok=True)
            with open(path, "xb", opener=owner_only) as file:
                file.write(content.data)
            self._known[path.name] = imprint

    def of(self, fingers: Collection[FingerId]) -> list[Path]:
        """These fingers' files."""
        tags = tuple(tag_of(self._key, finger) for finger in fingers)
        return [self._folder / name for name in self._names() if name.endswith(tags)] if tags else []

    def erase_probes(self) -> None:
        """Erases the imprints of probes, and any copies of them, if the disk can be written to."""
        with suppress(OSError):
            for path in list(self._folder.glob(f"*{OF_A_PROBE}*")):
                path.unlink(missing_ok=True)

    def moved(self, moves: Mapping[FingerId, FingerId], to: "ImprintFiles") -> Iterator[tuple[Path, Content]]:
        """The files that these fingers' imprints have under their new owners, and under the key of `to`."""
        if moves:
            self.read()
            for name, imprint in self._known.copy().items():
                if imprint.owner and imprint.owner in moves:
                    yield to.sealed(replace(imprint, owner=moves[imprint.owner]), name)

    def sealed(self, imprint: Imprint, earlier_name: str = "") -> tuple[Path, Content]:
        """An imprint's file, with its content. With `earlier_name`, it keeps that file's time."""
        stamp = earlier_name.partition("-")[0] or f"{time.time_ns():016x}"
        assert imprint.owner, "the imprint of a probe is never stored"
        name = f"{stamp}-{imprint.size[0]}x{imprint.size[1]}-{tag_of(self._key, imprint.owner)}"
        return self._folder / name, Content(self._key.seal(encode_imprint(imprint), name))

    def _names(self) -> list[str]:
        return _owned(tuple(names_in(self._folder)))


@lru_cache(1)
def _owned(names: tuple[str, ...]) -> list[str]:
    """The names of the imprints of enrolments, oldest first. Every decision asks for them."""
    return sorted(name for name in filter(IMPRINT_NAME.fullmatch, names) if not name.endswith(OF_A_PROBE))
