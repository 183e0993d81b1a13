"""Reads a vault of format 1, and migrates it in one change. No other file knows that format.

In format 1 a name was the identity. It was in every record, imprint and log entry, and file names were
made from it. Captures' images, the plan, the settings and the passphrase's file are the same in format 2.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from pathlib import Path

import msgspec

from fvgui.domain.audit import AuditEntry
from fvgui.domain.consent import ConsentDecision, ConsentSource, ConsentState
from fvgui.domain.doubt import Doubt
from fvgui.domain.person import Finger, FingerId, Person, name_key
from fvgui.domain.study import Capture, Captures, Comparison
from fvgui.domain.verdict import FILE_SENSOR
from fvgui.files import FileError
from fvgui.vault.codec import SUMMARY, decode_imprint, pack, unpack
from fvgui.vault.errors import DamagedFile, Unreadable
from fvgui.vault.finger_files import is_record_name, tag_of
from fvgui.vault.imprint_files import IMPRINT_NAME, IMPRINTS
from fvgui.vault.manifest import FORMAT, Manifest, read_manifest
from fvgui.vault.sealed_file import Content, read_all, seal_file
from fvgui.vault.sealed_lines import Line, SealedLines
from fvgui.vault.sealed_values import ID, SealedBytes, names_in
from fvgui.vault.vault_files import MEMBER, VaultFiles, file_names, stray_copies

ROSTER = "roster.log"
"""The one file that format 2 does not have. It told whose each finger's file was."""
_NAMING_DOUBT = re.compile(r"This is (?P<name>.+) \((?P<finger>\w+ \w+)(?:, guest)?\)\.")
Write = tuple[Path, Content]


@dataclass(frozen=True)
class _Participant:
    person: str
    consent: date | None = None
    notes: dict[str, str] = field(default_factory=dict)
    captures: Captures = ()
    is_listed: bool = True


def migrate(files: VaultFiles, entry: AuditEntry) -> None:
    """Brings a vault of format 1 to the present format, whole or not at all."""
    try:
        with files.changes.writing():
            if read_manifest(files.folder).version < FORMAT:  # Another program may have been quicker.
                migration = _Migration(files)
                manifest = Manifest(files.key.id).encoded()
                files.changes.commit(migration.writes(entry), migration.removals, manifest=manifest)
    except FileError as error:
        raise FileError(
            f"{error} The vault is from an earlier release, and is migrated when it is first opened. "
            "That needs a disk that can be written to, with room for a second copy of its fingers."
        ) from error


class _Migration:
    def __init__(self, files: VaultFiles) -> None:
        self._files, self._key = files, files.key
        self._people: dict[str, Person] = {}
        self._new_tags: dict[str, str] = {}
        self.removals: list[Path] = []
        """Complete once `writes` has run."""

    def writes(self, entry: AuditEntry) -> Iterator[Write]:
        files = self._files
        participants, damaged = self._participants()
        yield from self._fingers()
        for line in filter(None, files.audit.newest_first()) if damaged else ():
            # Only the log may still tell whose a damaged file is.
            if line["person"] and self._list_path(name_key(line["person"])) in damaged:
                self._id(line["person"])
        audit = [self._audit_entry(line) if line else None for line in files.audit.newest_first()]
        yield files.audit.rewritten([entry, *audit])
        yield files.attempts.rewritten(line and self._attempt(line) for line in files.attempts.newest_first())
        yield from self._imprints()
        yield from self._study(participants, damaged, audit)
        yield from self._strays()
        for person in self._people.values():
            yield from files.people.sealed(person)

    def _id(self, name: str) -> str:
        """The same in every copy of one vault, so that a merge knows its people again."""
        key = name_key(name)
        return self._people.setdefault(key, Person(self._key.tag(f"person/{key}"), name)).id

    def _known_id(self, name: str | None) -> str | None:
        """For a log's entry, which may name someone of whom nothing is left."""
        person = self._people.get(name_key(name or ""))
        return person.id if person else None

    def _participants(self) -> tuple[list[_Participant], set[Path]]:
        found, damaged, folder = [], set(), self._files.lists.folder
        for path in (folder / name for name in names_in(folder) if ID.fullmatch(name)):
            try:
                found.append(msgspec.json.decode(SealedBytes(self._key, path).read(), type=_Participant))
            except DamagedFile:
                damaged.add(path)
            else:
                self._new_tags[path.name] = self._id(found[-1].person)
                self.removals.append(path)
        return found, damaged

    def _fingers(self) -> Iterator[Write]:
        """A damaged record stays one, under its person where the roster tells whose it was."""
        fingers, roster = self._files.fingers, SealedLines(self._files.folder / ROSTER, self._key)
        owners = {line["file"]: line for line in roster.newest_first() if line}
        self.removals += [roster.path, *stray_copies(self._files.folder, [roster.path])]
        for path in (fingers.folder / name for name in names_in(fingers.folder) if is_record_name(name)):
            try:
                datasets = read_all(self._key, path)
            except Unreadable:
                if (owner := owners.get(path.name)) and path.is_file():
                    yield self._new_path(path, owner), Content(path.read_bytes())
                continue
            facts, arrays = unpack(datasets.pop(SUMMARY))
            new = self._new_path(path, facts)
            facts["person_id"] = self._id(facts.pop("person"))
            yield new, seal_file(self._key, new.name, {SUMMARY: pack(facts, arrays), **datasets})

    def _new_path(self, old: Path, owner: Line) -> Path:
        finger = FingerId(self._id(owner["person"]), Finger(owner["finger"]))
        self._new_tags[old.stem] = tag_of(self._key, finger)
        self.removals.append(old)
        return self._files.fingers.path(finger)

    def _audit_entry(self, line: Line) -> AuditEntry:
        holds = list(filter(None, map(self._known_id, line["holds"])))
        ids = {"person_id": self._known_id(line["person"]), "holds": holds}
        return msgspec.convert(line | ids, AuditEntry)

    def _attempt(self, line: Line) -> Line:
        name, claimed = line.pop("person"), line.pop("claimed")
        return line | {"person_id": self._known_id(name), "is_claimed": claimed is not None}

    def _imprints(self) -> Iterator[Write]:
        folder = self._files.folder / IMPRINTS
        for path in (folder / name for name in names_in(folder) if IMPRINT_NAME.fullmatch(name)):
            self.removals.append(path)
            with suppress(Unreadable):
                imprint = decode_imprint(self._key.unseal(path.read_bytes(), path.name))
                # Where the id now stands, there was the name.
                if imprint.owner and (person_id := self._known_id(imprint.owner.person_id)):
                    owner = replace(imprint.owner, person_id=person_id)
                    yield self._files.imprints.sealed(replace(imprint, owner=owner), path.name)

    def _study(
        self, participants: list[_Participant], damaged: set[Path], audit: list[AuditEntry | None]
    ) -> Iterator[Write]:
        lists, decisions = self._files.lists, dict[str | None, list[AuditEntry]]()
        for entry in filter(None, reversed(audit)):
            if entry.action in ("recorded consent", "took back consent"):
                decisions.setdefault(entry.person_id, []).append(entry)
        for each in participants:
            person = self._people[key := name_key(each.person)]
            consents = tuple(_consents(each.consent, decisions.get(person.id, [])))
            self._people[key] = replace(
                person, is_participant=each.is_listed, consents=consents, notes=each.notes
            )
            if each.captures:
                yield lists.sealed(person.id, tuple(map(self._capture, each.captures)))
        for key, person in self._people.items():
            # Their consent is lost with the file, so they count as not asked.
            if (path := self._list_path(key)) in damaged and path.is_file():
                self._people[key] = replace(person, is_participant=True)
                self.removals.append(path)
                yield lists.folder / person.id, Content(path.read_bytes())

    def _list_path(self, key: str) -> Path:
        return self._files.lists.folder / self._key.tag(f"participant/{key}")

    def _capture(self, capture: Capture) -> Capture:
        """A doubt named the finger that the capture matched. That is now an id, and no doubt has a name."""
        capture = replace(capture, needs_pulse=not capture.sensor.startswith((FILE_SENSOR, "images:")))
        if found := _NAMING_DOUBT.fullmatch(capture.doubt):
            other = self._people.get(name_key(found["name"]))
            resembles = FingerId(other.id, Finger.parse(found["finger"])) if other else None
            comparison = Comparison("", resembles=resembles)
            return replace(capture, doubt=Doubt.OTHER_FINGER, comparison=comparison)
        if capture.doubt.startswith("It does not match") and capture.doubt.endswith(")."):
            return replace(capture, doubt=Doubt.NO_MATCH)
        return capture

    def _strays(self) -> Iterator[Write]:
        """Stray copies are renamed with their originals, so that an erasure still finds them."""
        folder = self._files.folder
        for path in (folder / name for name in file_names(folder) if not MEMBER.fullmatch(name)):
            name = ID.sub(lambda tag: self._new_tags.get(tag[0], tag[0]), path.name)
            if name != path.name and path.is_file():
                self.removals.append(path)
                yield path.with_name(name), Content(path.read_bytes())


def _consents(given: date | None, entries: list[AuditEntry]) -> Iterator[ConsentDecision]:
    """Only the log told "taken back" from "never asked". A consent with no entry came from a list."""
    for number, entry in enumerate(entries, 1):
        state = ConsentState.GIVEN if entry.action == "recorded consent" else ConsentState.TAKEN_BACK
        stands = number == len(entries) and state is ConsentState.GIVEN
        day = given if given and stands else entry.time.astimezone().date()
        if given or not stands:
            yield ConsentDecision(state, day, entry.time, entry.operator)
    if given and not (entries and entries[-1].action == "recorded consent"):
        recorded_at = datetime.combine(given, time(), UTC)
        yield ConsentDecision(ConsentState.GIVEN, given, recorded_at, "", ConsentSource.UNDATED_LIST)
