"""One vault, as the station, the window, the commands and the Python API use it."""

from functools import partial
from pathlib import Path

from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import ANYONE, FROM_FILES, Claim, Origin, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.people.captures import CaptureFiling
from fvgui.people.copies import Copies
from fvgui.people.enrol import Enrolling
from fvgui.people.erasing import delete
from fvgui.people.logs import Logs
from fvgui.people.recognition import Recognition
from fvgui.people.register import Register
from fvgui.people.study import Study
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace
from fvgui.vault.access import Access
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.key_store import default_vault_path


class People:
    """Everything that can be done with one vault: the daily steps, and a part for each other job.

    It is thread-safe. Making one touches no file; any method may wait for the disk or for another writer.
    """

    def __init__(self, path: Path | None = None, engine: Engine | None = None) -> None:
        self.path = (path or default_vault_path()).absolute()
        workspace = Workspace(disk := DiskStore(self.path), engine)
        self.access = Access(disk)
        self.tuning = workspace.tuning
        self.register = Register(workspace, disk)
        self.study = Study(workspace)
        self.captures = CaptureFiling(workspace)
        self.recognition = Recognition(workspace)
        self.logs = Logs(workspace)
        self.upkeep = Upkeep(workspace)
        self.copies = Copies(workspace)
        self.extract = workspace.extract
        self.listing = workspace.listing
        self.enrol = Enrolling(workspace).enrol
        self.delete = partial(delete, workspace)

    @property
    def engine(self) -> Engine:
        """The engine with this vault's model and calibration."""
        return self.tuning.engine()

    def decide(
        self,
        probe: Sample | Unusable,
        claim: Claim = ANYONE,
        origin: Origin = FROM_FILES,
        *,
        learn: bool = True,
    ) -> Verdict:
        """Judges a probe, logs the verdict, and learns from it if allowed."""
        verdict = self.logs.conclude(self.recognition.judge(probe, claim, origin, self.upkeep.renew(claim)))
        return self.upkeep.learn(verdict) if learn else verdict
