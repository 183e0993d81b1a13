"""Turns an `Edit` into the files to write and to remove, and commits them as one change."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from fvgui.domain.audit import AuditEntry
from fvgui.domain.erasure import Erasures
from fvgui.domain.person import Finger, FingerId
from fvgui.domain.record import Record
from fvgui.vault.codec import digest_of_stored
from fvgui.vault.edit import Edit
from fvgui.vault.errors import DamagedFile, DamagedRecord, NotEnrolled
from fvgui.vault.log_entries import LogRevision, read_audit
from fvgui.vault.sealed_file import Content
from fvgui.vault.vault_files import PLAN, VaultFiles, stray_copies


def commit_edit(files: VaultFiles, edit: Edit, entries: Sequence[AuditEntry]) -> None:
    """The caller holds the vault's lock."""
    lost_captures, revision = _lost_captures(files, edit), LogRevision(edit)
    lost_ids = lost_captures | _lost_enrolments(files, edit)
    erasures = edit.erasures
    if lost_ids:
        erasures = erasures or files.people.erasures()
        erasures = replace(erasures, ids=erasures.ids | lost_ids)
    removals = [*_removals(files, edit), *(files.image(each).path for each in lost_captures)]
    logs = []
    if revision.is_needed:
        audit = chain(reversed(entries), read_audit(files.audit))
        logs.append(files.audit.rewritten(revision.audit(audit)))
        logs.append(files.attempts.rewritten(revision.attempts(files.attempts.newest_first())))
        entries = ()
    if lost_ids or revision.is_needed:
        rewritten = [files.fingers.path(finger) for finger in edit.records] + [path for path, _ in logs]
        removals += stray_copies(files.folder, removals + rewritten)
    changed = {*edit.records, *edit.moved, *edit.fingers_gone, *_relabelled(files, edit)}
    removals += files.index.drop(changed)
    try:
        writes = chain(_writes(files, edit, erasures, bool(changed)), logs)
        files.changes.commit(writes, list(filter(os.path.lexists, removals)), entries)
    finally:
        # Again, since another thread may have read them meanwhile.
        files.index.drop(changed)
        if edit.fingers_gone or edit.moved:
            files.fingers.forget()


def _relabelled(files: VaultFiles, edit: Edit) -> Iterator[FingerId]:
    """The fingers of those who lose their name."""
    for person in filter(None, map(files.people.with_id, [*edit.people, *edit.joined])):
        if person.id in edit.joined or person.name != edit.people[person.id].name:
            yield from (FingerId(person.id, finger) for finger in Finger)


def _writes(
    files: VaultFiles, edit: Edit, erasures: Erasures | None, drops_index: bool
) -> Iterator[tuple[Path, Content]]:
    for person in edit.people.values():
        yield from files.people.sealed(person)
    admitted = {(each.person_id, each.digest) for each in edit.admitted}

    def check(person_id: str, digests: Iterable[str]) -> None:
        if any((person_id, digest) not in admitted for digest in digests):
            raise RuntimeError("An image was about to be stored without having been admitted.")

    saved = []
    for record in chain(edit.records.values(), edit.merged_records):
        check(record.summary.person_id, _new_digests(files, edit, record))
        yield files.fingers.sealed(record)
        saved.append(replace(record.summary, reference=None))  # A merge's templates are too many to hold.
    if saved or drops_index:
        yield from files.sensors.revised(edit.fingers_gone | edit.moved.keys(), saved)
    for capture_id, png in edit.images:
        yield files.image(capture_id).sealed(png)
    for person_id, captures in edit.captures.items():
        if captures:
            known = {each.digest for each in files.lists.read(person_id) or ()}
            check(person_id, {each.digest for each in captures} - known)
            yield files.lists.sealed(person_id, captures)
    yield from files.imprints.moved(edit.moved, files.imprints)
    if erasures:
        yield from files.people.sealed_erasures(erasures)
    if edit.plan:
        yield files.plans.sealed(PLAN, edit.plan)


def _new_digests(files: VaultFiles, edit: Edit, record: Record) -> list[str]:
    """The digests of a record's images that its person did not have in that record before."""
    finger, known = record.summary.finger_id, set[bytes]()
    for source in (finger, *(old for old, new in edit.moved.items() if new == finger)):
        with suppress(NotEnrolled, DamagedRecord):
            if source.person_id == finger.person_id:
                known |= {image.png for image in files.fingers.load(source).images}
    return [digest_of_stored(image) for image in record.images if image.png not in known]


def _removals(files: VaultFiles, edit: Edit) -> Iterator[Path]:
    """A file that the edit also writes is replaced, and not removed."""
    fingers = edit.fingers_gone | edit.moved.keys()
    yield from map(files.fingers.path, fingers)
    yield from files.imprints.of(fingers)
    earlier = filter(None, map(files.people.with_id, [*edit.people, *edit.joined]))
    for person in chain(earlier, edit.erased_people.values()):
        yield from files.people.paths(person)
    for person_id in {*edit.captures, *edit.joined, *edit.erased_people}:
        files.lists.forget(person_id)
        yield files.lists.folder / person_id


def _lost_captures(files: VaultFiles, edit: Edit) -> set[str]:
    before = set(edit.unlisted_images)
    for person_id in {*edit.captures, *edit.erased_people}:
        with suppress(DamagedFile):
            before |= {each.id for each in files.lists.read(person_id) or ()}
    return before - {each.id for captures in edit.captures.values() for each in captures}


def _lost_enrolments(files: VaultFiles, edit: Edit) -> set[str]:
    before: set[str] = set()
    for finger in edit.fingers_gone:
        with suppress(NotEnrolled, DamagedRecord):
            before.add(files.fingers.load(finger).summary.enrolment_id)
    return before - {record.summary.enrolment_id for record in edit.records.values()}
