"""Everything that the window, the commands and the Python API do with a vault."""

import threading
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import platformdirs

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.person import Finger, Label, clean_name, name_key
from fvgui.domain.record import Card, Listing, Record
from fvgui.domain.sample import Features, Sample, Unusable
from fvgui.domain.verdict import ANYONE, FROM_FILES, Attempts, Claim, Origin, Verdict
from fvgui.engine.glass.pattern import Glass, size_of
from fvgui.engine.pipeline import Engine
from fvgui.files import is_vacant
from fvgui.vault.backup import restore_backup, write_backup
from fvgui.vault.errors import DamagedRecord, MissingKey, NotEnrolled
from fvgui.vault.opening import unlock
from fvgui.workflow.people import decide, enrol, export, improve, manage
from fvgui.workflow.people.records import Records
from fvgui.workflow.people.search import Index, reference_of
from fvgui.workflow.people.templates import Templates
from fvgui.workflow.people.tuning import LAPSED, Tuning
from fvgui.workflow.wording import DIRTY_GLASS

__all__ = ["MissingKey", "NotEnrolled", "Registry", "default_vault_path"]

RECENT_VERDICTS = 20


def default_vault_path() -> Path:
    return platformdirs.user_data_path("fvgui", appauthor=False) / "vault"


class Registry:
    """Thread-safe. Making one touches no file; any method may wait for the disk or for another writer."""

    def __init__(self, path: Path | None = None, engine: Engine | None = None) -> None:
        self.path = (path or default_vault_path()).absolute()
        self._records = Records(self.path)
        self.tuning = Tuning(self._records, engine)
        self._index = Index()
        self._guard = threading.Lock()
        self._recent: deque[Verdict] = deque(maxlen=RECENT_VERDICTS)

    @property
    def exists(self) -> bool:
        return not is_vacant(self.path)

    @property
    def engine(self) -> Engine:
        return self.tuning.engine()

    def extract(self, image: Image) -> Sample | Unusable:
        """With the sensor's known marks divided out."""
        return self._templates().extract(image)

    def glass(self) -> Glass:
        return self._records.glass()

    # Looking

    def listing(self) -> Listing:
        found = self._records.everyone()
        order = list(Finger)
        cards = sorted(found.cards, key=lambda c: (name_key(c.label.person), order.index(c.label.finger)))
        return Listing(tuple(cards), found.damaged)

    def record(self, label: Label) -> Record:
        return self._records.load(label)

    def reference(self, label: Label) -> Features:
        return reference_of(self._templates().load(label).card).current

    def recent(self) -> list[Verdict]:
        """Newest first, and in memory only."""
        with self._guard:
            return list(self._recent)

    def attempts(self, limit: int | None = None) -> Attempts:
        vault = self._records.vault_if_any()
        return vault.attempts(limit) if vault else Attempts()

    # Enrolling

    def find_duplicate(self, label: Label, samples: Sequence[Sample]) -> Label | None:
        templates = self._templates()
        return enrol.find_duplicate(templates, self._index, label, self._usable(templates, samples))

    def enrol(
        self,
        label: Label,
        samples: Sequence[Sample | Unusable],
        origin: Origin = FROM_FILES,
        *,
        replace: bool = False,
        allow_duplicate: bool = False,
        guest: bool = False,
    ) -> enrol.Enrolment:
        label, templates = Label.parse(label.person, label.finger), self._templates()
        offered = [self._fresh(templates, sample) for sample in samples]
        choices = {"replace": replace, "allow_duplicate": allow_duplicate, "guest": guest}
        return enrol.enrol(templates, self._index, label, offered, origin, **choices)

    # Recognising

    def preview(self, sample: Sample, claim: Claim = ANYONE) -> Verdict | None:
        """For drawing a live frame. It leaves no trace, and its decision must not be shown or acted on."""
        try:
            verdict = self._decide(sample, claim, FROM_FILES, is_final=False)
        except (NotEnrolled, DamagedRecord):
            return None
        return verdict if verdict.searched else None

    def decide(
        self,
        probe: Sample | Unusable,
        claim: Claim = ANYONE,
        origin: Origin = FROM_FILES,
        *,
        learn: bool = True,
    ) -> Verdict:
        """There is no verdict without its entry in the log."""
        verdict = self._decide(probe, claim, origin, is_final=True)
        if self.tuning.has_lapsed():
            verdict = replace(verdict, warnings=(*verdict.warnings, LAPSED))
        if (
            isinstance(verdict.probe, Sample)
            and verdict.probe.pattern
            and verdict.probe.pattern.needs_cleaning
        ):
            verdict = replace(verdict, warnings=(*verdict.warnings, DIRTY_GLASS))
        decide.log(self._records, verdict)
        if not verdict.accepted:
            self._note_glass(verdict)
        with self._guard:
            self._recent.appendleft(verdict)
        return self.learn(verdict) if learn else verdict

    def learn(self, verdict: Verdict) -> Verdict:
        """The verdict with what became of its probe. A failure to learn does not void an accept."""
        if not verdict.accepted or verdict.label is None:
            return verdict
        try:
            templates = self._templates()
            probes = self._usable(templates, [verdict.probe])
            if not probes:
                return verdict
            self._note_glass(verdict)
            objection = improve.learn_from(templates, verdict, verdict.label, probes[0])
            learning = objection or "The template learned from this image."
            told = replace(verdict, improved=objection is None, learning=learning)
        except FvguiError as error:
            learning = f"The template could not learn. {error}"
            told = replace(verdict, learning=learning, warnings=(*verdict.warnings, learning))
        with self._guard:
            if verdict in self._recent:
                self._recent[self._recent.index(verdict)] = told
        return told

    # Managing

    def undo(self, label: Label, steps: int | None = 1) -> Card:
        return improve.undo(self._templates(), label, steps)

    def delete(self, person: str, finger: Finger | None = None) -> list[Label]:
        return self._forget(manage.delete(self._records, clean_name(person), finger))

    def rename(self, person: str, new_name: str, *, merge: bool = False) -> None:
        self._forget(manage.rename(self._records, clean_name(person), clean_name(new_name), merge=merge))

    def relabel(self, label: Label, finger: Finger) -> Label:
        new = manage.relabel(self._records, label, finger)
        self._forget([label])
        return new

    def forget_guests(self) -> None:
        if self._forget(self._records.forget_guests()) and (vault := self._records.vault_if_any()):
            vault.forget_probes()  # A guest may have tried the sensor before being enrolled.

    def switch_model(self, path: Path | None) -> Listing:
        """None returns to the shipped model. If it is cut short, the rest is rebuilt when needed."""
        self.tuning.set_model(path)
        return self._templates().brought_up_to_date(self._records.everyone())

    # Keeping and moving

    def recovery_code(self) -> str:
        return self._records.vault().key.code

    def take_new_recovery_code(self) -> str | None:
        """The code, once, if this registry created the vault. The caller must show it."""
        code, self._records.new_recovery_code = self._records.new_recovery_code, None
        return code

    def unlock(self, code: str) -> None:
        unlock(self.path, code)

    def backup(self, file: Path) -> None:
        write_backup(self._records.vault(), self._outside(file))

    def restore(self, file: Path, code: str | None = None) -> None:
        restore_backup(file, self.path, code)

    def export(self, person: str, folder: Path) -> list[Label]:
        labels = self._records.enrolled(clean_name(person)).labels
        export.export_records([self._records.load(label) for label in labels], self._outside(folder))
        return labels

    def export_log(self, file: Path, limit: int | None = None) -> Attempts:
        attempts = self.attempts(limit)
        export.export_attempts(attempts[::-1], self._outside(file))
        return attempts

    def _templates(self) -> Templates:
        return Templates(self._records, self.engine)

    def _decide(self, probe: Sample | Unusable, claim: Claim, origin: Origin, *, is_final: bool) -> Verdict:
        if claim.person is not None:
            claim = Claim(clean_name(claim.person), claim.finger)
        templates = self._templates()
        probe = self._fresh(templates, probe)
        return decide.decide(templates, self._index, probe, claim, origin, is_final=is_final)

    def _fresh(self, templates: Templates, sample: Sample | Unusable) -> Sample | Unusable:
        """Neither another engine's features nor marks that the vault knows may meet its templates."""
        if isinstance(sample, Unusable):
            return sample
        is_marked = not sample.pattern and self._records.glass(size_of(sample.image)).pattern_in(sample.image)
        return (
            templates.extract(sample.image)
            if is_marked or sample.fingerprint != templates.engine.fingerprint
            else sample
        )

    def _usable(self, templates: Templates, samples: Iterable[Sample | Unusable]) -> list[Sample]:
        return [fresh for sample in samples if isinstance(fresh := self._fresh(templates, sample), Sample)]

    def _note_glass(self, verdict: Verdict) -> None:
        if isinstance(verdict.probe, Sample) and decide.leaves_a_trace(self._records, verdict):
            with self._records.writing(guest=False):
                # Whoever was erased since the decision must not come back as an imprint.
                if verdict.person is None or self._records.of_person(verdict.person).labels:
                    self._templates().note_glass(verdict.probe)

    def _forget(self, labels: list[Label]) -> list[Label]:
        """Drops what memory holds of these people. A search that found nobody holds the nearest template."""
        if not labels:
            return labels
        people = {name_key(label.person) for label in labels}
        self._index.clear()
        with self._guard:
            kept = [v for v in self._recent if v.person and name_key(v.person) not in people]
            self._recent = deque(kept, RECENT_VERDICTS)
        return labels

    def _outside(self, path: Path) -> Path:
        if path.resolve().is_relative_to(self.path.resolve()):
            raise FvguiError(f"{path} lies inside the vault. Choose a place outside it.")
        return path
