"""Adds another station's backup to this vault, whole or not at all."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from fvgui.files import file_errors, partial_in
from fvgui.people.merge_plan import MergePlan, MergeReport
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace
from fvgui.vault.backup import Backup, open_backup
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.key import Key
from fvgui.vault.unfinished import MERGE, noted_as_unfinished


class Merging:
    """Merges backups into the vault."""

    def __init__(self, workspace: Workspace, upkeep: Upkeep) -> None:
        self._workspace, self._upkeep, self._disk = workspace, upkeep, workspace.disk

    def merge(
        self,
        file: Path,
        code: str | None = None,
        *,
        preview: bool = False,
        on_progress: Callable[[int, int], object] = lambda _done, _total: None,
    ) -> MergeReport:
        """Adds the people, fingers and captures of a backup.

        With `preview`, it only reports what it would do. `code` is the other station's recovery code, which
        is not kept.
        """
        disk, engine = self._disk, self._workspace.engine
        with open_backup(file) as backup:
            is_own_key = disk.exists and not code and backup.key_id == disk.files.key.id
            key = disk.files.key if is_own_key else backup.key(code)
            if not preview:
                disk.create()
            with self._unpacked(backup, key) as theirs:
                their_fingers = Upkeep(Workspace(theirs, engine)).brought_up_to_date(
                    theirs.all_fingers(), engine
                )
                self._upkeep.finish()
                with nullcontext() if preview else disk.writing():
                    plan = MergePlan(self._workspace, self._upkeep, theirs, their_fingers)
                    plan.make(replace(disk.entry("merged backup"), path=str(file.absolute())), on_progress)
                    if plan.report.changes_something and not preview:
                        plan.edit.images = ((each, backup.image(key, each)) for each in plan.new_images)
                        disk.commit(plan.edit)
        self._workspace.forget()
        return plan.report

    @contextmanager
    def _unpacked(self, backup: Backup, key: Key) -> Iterator[DiskStore]:
        """The backup as a vault of its own, still encrypted, in a folder that does not outlast the merge."""
        disk = self._disk
        with ExitStack() as cleanup:
            folder = partial_in(disk.folder if disk.exists else Path(tempfile.gettempdir()))
            if disk.exists:
                cleanup.enter_context(noted_as_unfinished(disk.folder, disk.files.key, MERGE, folder))
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            with file_errors("unpack the backup in", folder.parent):
                folder.mkdir(mode=0o700)
                backup.unpack_people(folder)
            yield DiskStore(folder, key)
