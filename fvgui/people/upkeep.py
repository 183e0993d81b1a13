"""Keeps templates good: it learns from accepts, undoes that, and follows the vault's model."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import digest_of
from fvgui.domain.person import FingerId, Label
from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import ANYONE, Claim, Verdict
from fvgui.people import gate
from fvgui.people.admission import Admission
from fvgui.people.policy.learning import objection_to_learning
from fvgui.people.rebuilding import renewed
from fvgui.people.recognition import Recognition
from fvgui.people.workspace import Workspace, enrolled, finger_id
from fvgui.vault.sensor_index import LOOKED_AT


class Upkeep:
    """Changes templates whose enrolments stay. All of it is done on the caller's thread."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._recognition = workspace, Recognition(workspace)
        self._cohorts_made_by = ""
        self._sensors_renewed: set[tuple[str, ...]] = set()

    def renew(self, claim: Claim) -> Listing:
        """Saves the claimed templates, and those of cohorts, as the present model makes them."""
        workspace, engine = self._workspace, self._workspace.engine
        if self._cohorts_made_by != engine.fingerprints.features:
            renewed(workspace, Listing(workspace.disk.some(LOOKED_AT)), engine)
            self._cohorts_made_by = engine.fingerprints.features
            self._sensors_renewed = set()
        claimed = self._recognition.candidates(claim)
        for finger in claimed.cards if claim.person else ():  # A search claims every cohort too.
            if finger.sensors not in self._sensors_renewed:  # A rare sensor's lies outside that sample.
                renewed(workspace, Listing(tuple(self._recognition.peers(finger))), engine)
                self._sensors_renewed.add(finger.sensors)
        return renewed(workspace, claimed, engine)

    def switch_model(self, path: Path | None) -> Listing:
        """Switches to another model, or with None to the shipped one, and rebuilds every template.

        If that is cut short, the remaining templates are rebuilt when they are needed.
        """
        self._workspace.tuning.set_model(path)
        return self.renew(ANYONE) if self._workspace.disk.exists else Listing()

    def learn(self, verdict: Verdict) -> Verdict:
        """Lets the template learn from an accepted probe, and returns the verdict with the outcome.

        A failure to learn does not void the accept.
        """
        if not verdict.accepted or verdict.label is None:
            return verdict
        try:
            objection = self._learn(verdict.label, verdict)
            learning = objection or "The template learned from this image."
            updated = replace(verdict, improved=objection is None, learning=learning)
        except gate.NotAllowed as refusal:
            updated = replace(verdict, learning=f"{refusal} Nothing is learned.")
        except FvguiError as error:
            learning = f"The template could not learn. {error}"
            updated = replace(verdict, learning=learning, warnings=(*verdict.warnings, learning))
        self._workspace.recent.revise(verdict, updated)
        return updated

    def undo(self, label: Label, steps: int | None = 1) -> RecordSummary:
        """Erases the newest learned probes; with None, all of them."""
        if steps is not None and steps < 1:
            raise FvguiError("The number of changes to undo must be at least 1.")
        templates = self._workspace.templates(store := self._workspace.store_of(label))
        with self._workspace.changing(store) as edit:
            record = templates.load(finger_id(store, label))
            if not record.learned_images:
                raise FvguiError(f"{record.summary.label} is as it was enrolled. There is nothing to undo.")
            edit.save(record := templates.undone(record, steps))
            edit.note("undid learning", record.summary.person_id, label.finger)
        return record.summary

    def _learn(self, label: Label, verdict: Verdict) -> str | None:
        """Learns the probe and returns None, or returns the reason not to. It reads the record afresh."""
        workspace = self._workspace
        templates = workspace.templates(store := workspace.store_of(label))
        if not isinstance(probe := templates.fresh(verdict.probe), Sample):
            return probe.reason
        with workspace.changing(store) as edit:
            person, _ = enrolled(store, label.person, label.finger)
            # Its verdict has compared its veins.
            Admission(workspace, store, edit).admit(person, label.finger, [digest_of(probe.image)])
            workspace.keep_in_memory(probe)
            if verdict.claim.person is None:
                return "Nothing is learned from a search."
            record = templates.load(FingerId(person.id, label.finger))
            assert record.enrolment is not None
            if verdict.origin.sensor not in record.summary.sensors:
                return "A template learns only from the sensor that enrolled it."
            # Decoding the finger's images is slow, so it waits until the quick checks have passed.
            with_samples = cache(partial(templates.with_samples, record))
            objection = objection_to_learning(
                templates.engine,
                record.enrolment.features,
                probe,
                has_seen=lambda each: with_samples().has_seen(each),
                searched=len(verdict.searched),
                cohort=self._recognition.cohort(record.summary, templates.engine),
            )
            if not objection:
                sensor = verdict.origin.sensor
                edit.save(templates.with_probe(record, with_samples(), probe, sensor, verdict.score))
        return objection
