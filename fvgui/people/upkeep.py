"""Keeps templates good: learning from accepts, and rebuilding as the model or the sensor's glass changes."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from fvgui.domain.erasure import Erasures
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import FingerId, Label
from fvgui.domain.record import Listing, Record, RecordSummary
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Claim, Verdict
from fvgui.engine.glass.pattern import size_of
from fvgui.engine.pipeline import Engine
from fvgui.files import FileError
from fvgui.people import gate
from fvgui.people.policy.imprints import MOST_IMPRINTS, admit, outdated
from fvgui.people.policy.learning import objection_to_learning
from fvgui.people.templates import Templates
from fvgui.people.workspace import Workspace, enrolled, finger_id
from fvgui.vault.errors import DamagedRecord, NotEnrolled
from fvgui.vault.store import Edit, Store


class _Background:
    """Runs jobs in turn, off the caller's thread. No thread idles, and a program that ends waits for them."""

    def __init__(self, name: str) -> None:
        self._name, self._guard = name, threading.Lock()
        self._last: threading.Thread | None = None

    def start(self, job: Callable[[], object]) -> None:
        def run(earlier: threading.Thread | None) -> None:
            if earlier:
                earlier.join()
            job()

        with self._guard, suppress(RuntimeError):  # Python may refuse a thread while the program ends.
            (thread := threading.Thread(target=run, args=[self._last], name=self._name)).start()
            self._last = thread

    def wait(self) -> None:
        if thread := self._last:
            thread.join()


class Upkeep:
    """Every change to a template that no user asked for, and the undoing of what was learned."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # Two, so that the next probe can wait for an imprint without waiting for the rebuilds that follow it.
        self._imprinting, self._rebuilding = _Background("fvgui-imprint"), _Background("fvgui-rebuild")

    def wait_for_imprints(self) -> None:
        """Waits until the glass has been learned from every refused probe so far."""
        self._imprinting.wait()

    def finish(self) -> None:
        """Waits for all the upkeep that earlier probes left. The caller must not hold a store's lock."""
        self._imprinting.wait()
        self._rebuilding.wait()

    # Learning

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
        enrolled(store, label.person, label.finger)
        with store.writing():
            record = templates.load(finger_id(store, label))
            if not record.learned_images:
                raise FvguiError(f"{record.summary.label} is as it was enrolled. There is nothing to undo.")
            edit = Edit()
            edit.save(record := templates.undone(record, steps))
            edit.note("undid learning", record.summary.person_id, label.finger)
            store.commit(edit)
        return record.summary

    def _learn(self, label: Label, verdict: Verdict) -> str | None:
        """Learns the probe and returns None, or returns the reason not to. It reads the record afresh."""
        templates = self._workspace.templates(store := self._workspace.store_of(label))
        if not isinstance(probe := templates.fresh(verdict.probe), Sample):
            return probe.reason
        with store.writing():
            # Whoever was erased since the decision must not come back as an imprint.
            person, _ = enrolled(store, label.person, label.finger)
            if objection := gate.objection_to(person):
                return f"{objection} Nothing is learned."
            self._rebuild_later(self._imprint_probe(probe, store))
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
            )
            if objection:
                return objection
            sensor = verdict.origin.sensor
            _save(store, templates.with_probe(record, with_samples(), probe, sensor, verdict.score))
        return None

    # Another model

    def brought_up_to_date(self, listing: Listing, engine: Engine) -> Listing:
        """Rebuilds and saves each template that another engine made."""
        summaries, damaged, fingerprint = [], list(listing.damaged), engine.fingerprints.features
        for summary in listing.cards:
            try:
                summaries.append(
                    summary if summary.is_made_by(fingerprint) else self._renewed(summary, engine)
                )
            except DamagedRecord as error:
                damaged.append(error.damage)
            except NotEnrolled:
                continue
        return Listing(tuple(summaries), tuple(damaged))

    def all_fingers(self, engine: Engine) -> Listing:
        """The fingers of both stores for a search, each made by this engine."""
        return self.brought_up_to_date(self._workspace.all_fingers(engine), engine)

    def _renewed(self, summary: RecordSummary, engine: Engine) -> RecordSummary:
        templates = self._workspace.templates(store := self._workspace.store_of(summary.label), engine)
        with store.writing():
            record = store.load(summary.finger_id)
            if not templates.is_current(record.summary):
                samples = templates.enrolled_samples(record)
                _save(store, record := templates.rebuilt(record, samples))
                self._imprint(templates, samples[0], summary.finger_id)
        return record.summary

    # The sensor's glass

    def note_refused_probe(self, probe: Sample, claim: Claim) -> None:
        """Learns the glass from a probe that was not accepted. It returns at once."""
        store = self._workspace.store_of(claim) if self._workspace.disk.exists else self._workspace.guests
        with suppress(FvguiError):
            self._imprinting.start(partial(self._note_refused_probe, probe, claim, store, store.erasures()))

    def note_samples(self, store: Store, samples: Sequence[Sample], owner: FingerId | None = None) -> None:
        """Learns the glass from an enrolment's samples, and rebuilds the templates that gain by it."""
        templates = self._workspace.templates(store)
        for sample in samples:
            with suppress(FileError), store.writing():
                self._rebuild(self._imprint(templates, sample, owner))

    def _note_refused_probe(self, probe: Sample, claim: Claim, store: Store, erased_then: Erasures) -> None:
        with suppress(FvguiError), store.writing():
            person = store.person(claim.person) if claim.person else None
            # The probe may be of the person whom it claimed to be, or of someone who has been erased since.
            if store.erasures() == erased_then and not (person and gate.objection_to(person)):
                self._rebuild_later(self._imprint_probe(probe, store))

    def _imprint_probe(self, probe: Sample, store: Store) -> list[FingerId]:
        """While there are guests, any probe may be a guest's, so its imprint stays in memory."""
        guests = self._workspace.guests
        return self._imprint(self._workspace.templates(guests if guests.people() else store), probe, None)

    def _imprint(self, templates: Templates, sample: Sample, owner: FingerId | None) -> list[FingerId]:
        """Keeps what the sample shows of its sensor, and gives the fingers whose templates that outdates.

        The caller holds the vault's lock. A vault can do without imprints, so a failed write is no error.
        """
        store, size = templates.store, size_of(sample.image)
        with suppress(FileError):
            if owner:
                person = store.person_with(owner.person_id)
                if person is None or gate.objection_to(person):
                    return []
            if admission := admit(templates.engine, templates.glass(size), sample, owner):
                store.add_imprint(admission.imprint, admission.instead_of, MOST_IMPRINTS)
                return outdated(templates.engine, templates.glass(size), admission.alike)
        return []

    def _rebuild_later(self, fingers: Sequence[FingerId]) -> None:
        if fingers:
            self._rebuilding.start(partial(self._rebuild, fingers))

    def _rebuild(self, fingers: Sequence[FingerId]) -> None:
        """Rebuilds these templates. The slow part is outside the lock, so that no verdict waits for it."""
        workspace = self._workspace
        for finger in fingers:
            with suppress(FvguiError):
                store = workspace.guests if workspace.guests.person_with(finger.person_id) else workspace.disk
                templates, record = workspace.templates(store), store.load(finger)
                samples = templates.enrolled_samples(record)
                rebuilt = (
                    templates.rebuilt(record, samples) if any(each.pattern for each in samples) else None
                )
                with store.writing():
                    if store.load(finger).summary.changed_at == record.summary.changed_at:
                        if rebuilt:
                            _save(store, rebuilt)
                        self._imprint(templates, samples[0], finger)


def _save(store: Store, record: Record) -> None:
    """Saves a record with no audit entry, since its own history already has the change."""
    store.commit(Edit(records={record.summary.finger_id: record}))
