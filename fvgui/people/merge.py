"""Adds another station's backup to this vault, whole or not at all."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from fvgui.domain.audit import Action
from fvgui.domain.errors import FvguiError
from fvgui.domain.receipt import Receipt
from fvgui.files import file_errors, partial_in
from fvgui.people.merge_plan import MergePlan, MergeReport
from fvgui.people.workspace import Workspace
from fvgui.vault.backup import Backup, open_backup
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedFile
from fvgui.vault.unfinished import MERGE, noted_as_unfinished


class WouldErase(FvguiError):
    """A merge would erase someone whom the user has not agreed to. Nothing was changed."""

    def __init__(self, report: MergeReport) -> None:
        names = ", ".join(dict.fromkeys(each.person.name for each in report.erased))
        super().__init__(f"This merge would erase what is kept here of {names}, so nothing was changed.")
        self.report = report


def merge(
    workspace: Workspace,
    file: Path,
    code: str | None = None,
    *,
    preview: bool = False,
    may_erase: Callable[[Receipt], bool] = lambda _receipt: False,
    on_progress: Callable[[int, int], object] = lambda _done, _total: None,
) -> MergeReport:
    """Adds the people, fingers and captures of a backup. With `preview`, it only reports what it would do.

    `code` is the other station's recovery code, which is not kept. `may_erase` must agree to each erasure.
    """
    disk, damage = workspace.disk, []
    try:
        disk.settings()
    except DamagedFile as error:
        damage.append(f"{error} The veins were compared by the shipped model.")
        workspace = Workspace(disk, None, ignores_settings=True)
    with open_backup(file) as backup:
        is_own_key = disk.exists and not code and backup.key_id == disk.files.key.id
        key = disk.files.key if is_own_key else backup.key(code)
        if not preview:
            disk.create()
        with (
            _unpacked(disk, backup) as folder,
            nullcontext(Edit()) if preview else workspace.changing() as edit,
        ):
            plan = MergePlan(workspace, Workspace(DiskStore(folder, key), workspace.engine), edit)
            report = plan.make(replace(disk.entry(Action.MERGED), path=str(file.absolute())), on_progress)
            report.damage += damage
            if not (preview or all(map(may_erase, report.erased))):
                raise WouldErase(report)
    return report


@contextmanager
def _unpacked(disk: DiskStore, backup: Backup) -> Iterator[Path]:
    """The backup as a vault of its own, still encrypted, in a folder that does not outlast the merge."""
    with ExitStack() as cleanup:
        folder = partial_in(disk.folder if disk.exists else Path(tempfile.gettempdir()))
        if disk.exists:
            cleanup.enter_context(noted_as_unfinished(disk.folder, disk.files.key, MERGE, disk.folder))
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        with file_errors("unpack the backup in", folder.parent):
            folder.mkdir(mode=0o700)
            backup.unpack_people(folder)
        yield folder
