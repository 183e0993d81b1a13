"""One vault, as the station, the window, the commands and the Python API use it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from fvgui.capture.images import read_image
from fvgui.domain.image import Image
from fvgui.domain.person import Label, clean_name
from fvgui.domain.receipt import Receipt
from fvgui.domain.record import Listing, Record
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.verdict import ANYONE, FROM_FILES, Cause, Claim, Origin, Verdict
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.people.captures import CaptureFiling
from fvgui.people.copies import Copies
from fvgui.people.enrol import Enrolling
from fvgui.people.erasing import Erasing
from fvgui.people.logs import Logs
from fvgui.people.merge import Merging
from fvgui.people.policy.enrolment import check_sample_count
from fvgui.people.recognition import Recognition
from fvgui.people.register import Register
from fvgui.people.review import Review
from fvgui.people.search import reference_of
from fvgui.people.study import Study
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace, finger_id
from fvgui.vault.access import Access
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.errors import DamagedRecord, NotEnrolled
from fvgui.vault.key_store import default_vault_path


class People:
    """Everything that can be done with one vault.

    It holds one part for each job, and takes a probe through three steps: `judge`, `conclude` and `learn`. It
    is thread-safe. Making one touches no file; any method may wait for the disk or for another writer.
    """

    def __init__(self, path: Path | None = None, engine: Engine | None = None) -> None:
        self.path = (path or default_vault_path()).absolute()
        disk = DiskStore(self.path)
        self._workspace = workspace = Workspace(disk, engine)
        self.access = Access(disk)
        self.tuning = workspace.tuning
        self.study = Study(disk)
        self.recognition = Recognition(workspace)
        self.upkeep = Upkeep(workspace)
        self.logs = Logs(workspace)
        self.enrolling = Enrolling(workspace, self.upkeep)
        self.register = Register(workspace, disk)
        self.captures = CaptureFiling(workspace, self.enrolling, self.upkeep)
        self.review = Review(workspace, self.upkeep)
        self.copies = Copies(workspace, self.logs)
        self.merging = Merging(workspace, self.upkeep)
        self.enrol = self.enrolling.enrol

    @property
    def exists(self) -> bool:
        """Whether the vault has been made. The first change makes it."""
        return self._workspace.disk.exists

    @property
    def engine(self) -> Engine:
        """The engine with this vault's model and calibration."""
        return self._workspace.engine

    def set_operator(self, name: str) -> None:
        """Sets the name that the log of changes records. With an empty name, it is the login's."""
        self._workspace.disk.operator = clean_name(name) if name.strip() else ""

    def switch_model(self, path: Path | None) -> Listing:
        """Switches to another model, or with None to the shipped one, and rebuilds every template.

        If that is cut short, the remaining templates are rebuilt when they are needed.
        """
        self.tuning.set_model(path)
        return self.upkeep.all_fingers(self.engine)

    # Images

    def glass(self, size: tuple[int, int] | None = None) -> Glass:
        """What the vault knows of the marks on sensors with frames of this size, or on all sensors."""
        return self._workspace.glass(size)

    def extract(self, image: Image) -> Sample | Unusable:
        """Finds and describes the finger, with the sensor's known marks divided out."""
        self.upkeep.wait_for_imprints()
        return self._workspace.extract(image)

    def extractor(self) -> Callable[[Image], Sample | Unusable]:
        """`extract` with the engine and the marks as they are now, whatever the vault learns meanwhile."""
        self.upkeep.wait_for_imprints()
        return partial(self.engine.extract, glass=self.glass())

    def read_samples(self, paths: Sequence[Path]) -> list[tuple[Image, Sample | Unusable]]:
        """Reads and extracts an enrolment's image files.

        A file that cannot be read is an error, since it may be the one that mattered.
        """
        check_sample_count(len(paths))
        return [(image, self.extract(image)) for image in map(read_image, paths)]

    # Fingers, of guests too

    def listing(self) -> Listing:
        """Every enrolled finger, sorted by name."""
        return self._workspace.listing()

    def record(self, label: Label) -> Record:
        """Loads an enrolled finger with its images and history."""
        store = self._workspace.store_of(label)
        return store.load(finger_id(store, label))

    def reference(self, label: Label) -> Features:
        """The finger's template, as the present model makes it."""
        store = self._workspace.store_of(label)
        return reference_of(self._workspace.templates(store).load(finger_id(store, label)).summary).current

    def register_of(self, label: Label) -> Register:
        """The register that can rename or relabel this finger: the vault's, or the guests'."""
        return Register(self._workspace, self._workspace.store_of(label))

    def delete(self, whose: Claim) -> Receipt:
        """Erases the finger that is named. With no finger, it withdraws the whole person."""
        erasing = Erasing(self._workspace, self.upkeep, self._workspace.store_of(whose))
        name = whose.person or ""
        return erasing.delete_finger(name, whose.finger) if whose.finger else erasing.withdraw(name)

    def forget_guests(self) -> None:
        """Erases every guest from memory."""
        Erasing(self._workspace, self.upkeep, self._workspace.guests).erase_everyone()

    # From a probe to a verdict

    def decide(
        self,
        probe: Sample | Unusable,
        claim: Claim = ANYONE,
        origin: Origin = FROM_FILES,
        *,
        learn: bool = True,
    ) -> Verdict:
        """Judges a probe, logs the verdict, and learns from it if allowed."""
        self.upkeep.wait_for_imprints()
        verdict = self.conclude(self.judge(probe, claim, origin))
        return self.learn(verdict) if learn else verdict

    def candidates(self, claim: Claim, engine: Engine | None = None) -> Listing:
        """The fingers that a claim names, each with a template by the present model."""
        engine = engine or self.engine
        found = self.upkeep.brought_up_to_date(self.recognition.candidates(claim, engine), engine)
        if claim.person and not found.cards:
            if found.damaged:
                raise DamagedRecord(found.damaged[0])
            raise NotEnrolled(f"{claim.person} is not enrolled.")
        return found

    def judge(self, probe: Sample | Unusable, claim: Claim, origin: Origin) -> Verdict:
        """Scores a probe against the claimed fingers. The verdict counts only after `conclude`."""
        engine = self.engine
        return self.recognition.judge(engine, self.candidates(claim, engine), probe, claim, origin)

    def conclude(self, verdict: Verdict) -> Verdict:
        """Logs the verdict, and returns the one that counts.

        A refused probe is then used, in the background, to learn the marks on the sensor's glass.
        """
        verdict = self.logs.conclude(verdict)
        if verdict.cause in (Cause.NO_MATCH, Cause.MARKS) and isinstance(verdict.probe, Sample):
            self.upkeep.note_refused_probe(verdict.probe, verdict.claim)
        return verdict

    def learn(self, verdict: Verdict) -> Verdict:
        """Lets the template learn from an accepted probe. The returned verdict says whether it did."""
        return self.upkeep.learn(verdict)
