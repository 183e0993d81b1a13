"""The one owner of rebuilding: it saves templates anew for another model, or for marks on the glass."""

from contextlib import suppress

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import FingerId
from fvgui.domain.record import Listing, RecordSummary
from fvgui.domain.sample import Sample
from fvgui.engine.glass.pattern import size_of
from fvgui.engine.pipeline import Engine
from fvgui.files import FileError
from fvgui.people import gate
from fvgui.people.policy.imprints import MOST_IMPRINTS, admit, outdated
from fvgui.people.templates import up_to_date
from fvgui.people.workspace import Workspace


def renewed(workspace: Workspace, listing: Listing, engine: Engine) -> Listing:
    """Rebuilds and saves each of these templates that another engine made."""

    def renew(summary: RecordSummary) -> RecordSummary:
        return _rebuild(workspace, engine, summary.finger_id)

    return up_to_date(listing, engine, renew)


def note_enrolment(workspace: Workspace, finger: FingerId, sample: Sample) -> None:
    """Learns the glass from an enrolled image, and rebuilds the templates that gain by it."""
    for other in _imprint(workspace, finger, sample):
        with suppress(FvguiError):
            _rebuild(workspace, workspace.engine, other)


def _rebuild(workspace: Workspace, engine: Engine, finger: FingerId) -> RecordSummary:
    """It needs no entry in the log of changes, since the record's own history has one."""
    is_guest = workspace.guests.person_with(finger.person_id)
    templates = workspace.templates(workspace.guests if is_guest else workspace.disk, engine)
    with workspace.changing(templates.store) as edit:
        record = templates.store.load(finger)
        samples = templates.enrolled_samples(record)
        if not templates.is_current(record.summary) or any(each.pattern for each in samples):
            edit.save(record := templates.rebuilt(record, samples))
    _imprint(workspace, finger, samples[0])
    return record.summary


def _imprint(workspace: Workspace, finger: FingerId, sample: Sample) -> list[FingerId]:
    """Keeps what the sample shows of its sensor, and gives the fingers whose templates that outdates."""
    engine, disk, size, addition = workspace.engine, workspace.disk, size_of(sample.image), None
    if workspace.guests.person_with(finger.person_id):
        addition = workspace.keep_in_memory(sample, finger)
    else:
        with suppress(FileError), disk.writing():  # A vault can do without imprints.
            person = disk.person_with(finger.person_id)
            is_allowed = (
                person and not gate.objection_to(person) and disk.fingers_of(person, finger.finger).cards
            )
            if is_allowed and (addition := admit(engine, workspace.glass(size), sample, finger)):
                disk.add_imprint(addition.imprint, addition.instead_of, MOST_IMPRINTS)
    return outdated(engine, workspace.glass(size), addition.alike) if addition else []
