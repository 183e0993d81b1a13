"""One writer at a time, and each change whole or not at all.

New files are written to pending/ and renamed into place. A change to several files first writes a plan
there; from then on it counts as made, and whoever finds the plan finishes it.

A change's audit entries are appended before the plan is written, because nothing after that may need room
on the disk. A mark in pending/ has the log's length before, to which it is cut if no plan follows.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from fvgui.domain.audit import AuditEntry
from fvgui.files import MANIFEST, file_errors, owner_only, patiently, sync, sync_folder, write_atomically
from fvgui.vault.errors import Unreadable, VaultError
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content
from fvgui.vault.sealed_lines import AUDIT, SealedLines
from fvgui.vault.sealed_values import names_in

PENDING = "pending"
WAIT_SECONDS = 120
Step = tuple[str | None, str]
"""A file in pending/ and where it goes; or None and what to remove."""


@contextmanager
def locked(lock: FileLock, folder: Path, wait: bool = True) -> Iterator[None]:
    with file_errors("lock the vault", folder):
        try:
            lock.acquire(WAIT_SECONDS if wait else 0, poll_interval=0.01)
        except Timeout:
            raise VaultError(f"Another program has kept the vault in {folder} busy for too long.") from None
    try:
        yield
    finally:
        lock.release()


class Changes:
    """Makes changes to one vault, and finishes or erases those that were cut short."""

    def __init__(self, folder: Path, key: Key, lock: FileLock) -> None:
        self._folder = folder
        self._key = key
        self._pending = folder / PENDING
        self._plan = self._pending / "plan"
        self._mark = self._pending / "audit-length"
        self._audit = SealedLines(folder / AUDIT, key)
        self._lock = lock

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[None]:
        """Excludes other threads and processes, and can be nested. Without `wait`, a busy vault raises."""
        with locked(self._lock, self._folder, wait):
            if self._lock.lock_counter == 1:
                self._clear_pending()
            yield

    def settle(self) -> bool:
        """Called before reading, so that a reader does not take up a change that is half made."""
        is_half_made = os.access(self._plan, os.F_OK) or os.access(self._mark, os.F_OK)
        if not is_half_made or self._lock.is_locked:  # By this thread, whose own change may be under way.
            return False
        with self.writing():
            return True

    def commit(
        self,
        writes: Iterable[tuple[Path, Content]],
        removals: Iterable[Path] = (),
        entries: Sequence[AuditEntry] = (),
        manifest: bytes | None = None,
    ) -> None:
        """Writes and removes files as one change. A `manifest` goes last, since it names their key."""
        with self.writing(), file_errors("write to the vault in", self._folder):
            self._clear_pending()
            try:
                self._pending.mkdir(mode=0o700, exist_ok=True)
                steps = [self._stage(str(i), *write) for i, write in enumerate(writes)]
                written = {target for _, target in steps}
                steps += [(None, name) for name in map(self._relative, removals) if name not in written]
                if manifest:
                    steps.append(self._stage(MANIFEST, self._folder / MANIFEST, Content(manifest)))
                if entries:
                    length = self._audit.path.stat().st_size if self._audit.path.exists() else 0
                    write_atomically(self._mark, self._key.seal(b"%d" % length, "mark"), private=True)
                    self._audit.append(*entries)
                if len(steps) == 1 and not entries:
                    self._apply(steps)
                else:
                    sync_folder(self._pending)
                    plan = self._key.seal(json.dumps(steps).encode(), "plan")
                    write_atomically(self._plan, plan, private=True)
            finally:
                self._clear_pending()

    def _relative(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _stage(self, name: str, target: Path, content: Content) -> Step:
        target.parent.mkdir(mode=0o700, exist_ok=True)
        with open(self._pending / name, "xb", opener=owner_only) as file:
            file.write(content.data)
            file.flush()
            sync(file.fileno())
        if content.stamp is not None:
            os.utime(self._pending / name, (content.stamp, content.stamp))
        return name, self._relative(target)

    def _apply(self, steps: Sequence[Step]) -> None:
        for staged, target in steps:
            if staged == MANIFEST:
                self._sync(steps)
            if staged is None:
                patiently((self._folder / target).unlink, True)
            elif (self._pending / staged).exists():
                patiently((self._pending / staged).replace, self._folder / target)
        self._sync(steps)

    def _sync(self, steps: Sequence[Step]) -> None:
        for folder in {(self._folder / target).parent for _, target in steps}:
            if folder.exists():
                sync_folder(folder)

    def _clear_pending(self) -> None:
        """Finishes what was planned, and erases what was not."""
        if self._pending.is_symlink():
            raise VaultError(f"{self._pending} is a link, which a vault never holds. Remove it.")
        if not names_in(self._pending):
            return
        with file_errors("write to the vault in", self._folder):
            if self._plan.exists():
                try:
                    self._apply(json.loads(self._key.unseal(self._plan.read_bytes(), "plan")))
                except Unreadable as error:
                    # A change of key that is complete leaves only its plan, under the key before.
                    if any(path != self._plan for path in self._pending.iterdir()):
                        raise VaultError(f"{self._plan} {error}. Remove it to give up that change.") from None
                self._remove(self._mark)  # First, or it would be taken for that of a change with no plan.
                self._remove(self._plan)
            elif self._mark.exists():
                self._cut_audit_log()
                self._remove(self._mark)
            for name in names_in(self._pending):
                patiently((self._pending / name).unlink)

    def _remove(self, path: Path) -> None:
        if path.exists():
            patiently(path.unlink)
            sync_folder(self._pending)

    def _cut_audit_log(self) -> None:
        log = self._audit.path
        with suppress(Unreadable):
            length = int(self._key.unseal(self._mark.read_bytes(), "mark"))
            if log.is_file() and not log.is_symlink() and log.stat().st_size > length:
                with log.open("r+b") as file:
                    file.truncate(length)
                    sync(file.fileno())
