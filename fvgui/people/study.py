"""Keeps a lab's study in the vault. Nothing is captured in it without consent."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

from fvgui.capture.images import natural_order
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image, digest_of
from fvgui.domain.person import Finger, clean_name, name_key
from fvgui.domain.study import Capture, Participant, Plan
from fvgui.domain.wording import counted
from fvgui.people.templates import to_png
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.sealed_file import Content
from fvgui.vault.study_files import SealedImage

Shot = tuple[Capture, Image]


def shot(image: Image, finger: Finger, visit: int, sensor: str, quality: float, doubt: str = "") -> Shot:
    capture = Capture(
        secrets.token_hex(16),
        finger,
        visit,
        datetime.now(UTC),
        sensor,
        round(quality, 3),
        digest_of(image),
        doubt,
    )
    return capture, image


class Study:
    def __init__(self, store: DiskStore) -> None:
        self._store = store

    def plan(self) -> Plan:
        return (self._store.files.study.plan() if self._store.exists else None) or Plan()

    def set_plan(self, plan: Plan) -> None:
        self._store.create()
        with self._store.writing():
            self._store.files.changes.commit(self._store.files.study.sealed(plan))
            self._store.note("changed the plan")

    def find(self, person: str) -> Participant | None:
        return self._store.files.study.participant(person) if self._store.exists else None

    def everyone(self) -> list[Participant]:
        """Also those whose images were only imported."""
        found = self._store.files.study.everyone()[0] if self._store.exists else []
        return sorted(found, key=lambda each: natural_order(Path(name_key(each.person).replace("/", " "))))

    def participants(self) -> list[Participant]:
        return [each for each in self.everyone() if each.is_listed]

    def damage(self) -> list[str]:
        return list(map(str, self._store.files.study.everyone()[1])) if self._store.exists else []

    def add(self, newcomers: Sequence[Participant]) -> int:
        """How many were new. Someone who is listed keeps their captures, and a consent that is on file."""
        self._store.create()
        with self._store.writing():
            files, writes, added = self._store.files, dict[Path, Content](), 0
            for new in newcomers:
                old = self.find(new.person) or self._stranger(new.person)
                merged = replace(
                    old, consent=old.consent or new.consent, notes=old.notes | new.notes, is_listed=True
                )
                writes |= files.study.sealed(merged) if merged != old else {}
                added += not old.is_listed
            if writes:
                files.changes.commit(writes)
                self._store.note(f"added or updated {counted(len(writes), 'participant')}")
        return added

    def set_consent(self, person: str, given: date | None) -> None:
        with self._store.writing():
            found = self._listed(person)
            self._store.files.changes.commit(self._store.files.study.sealed(replace(found, consent=given)))
            self._store.note("recorded consent" if given else "took back consent", found.person)

    def check_consent(self, person: str, *, is_import: bool = False) -> Participant:
        """An import may also bring people who are no participants."""
        found = (self.find(person) or self._stranger(person)) if is_import else self._listed(person)
        if found.is_listed and not found.consent:
            raise FvguiError(f"{found.person} has not given consent, so nothing is captured.")
        return found

    def keep(self, person: str, shots: Sequence[Shot], *, is_import: bool = False) -> Participant:
        """`shots` are of one finger."""
        images = [(capture.id, to_png(image)) for capture, image in shots]
        self._store.create()
        with self._store.writing():
            files, found = self._store.files, self.check_consent(person, is_import=is_import)
            found = replace(found, captures=(*found.captures, *(capture for capture, _ in shots)))
            writes = [pair for image in images for pair in files.study.sealed_image(*image).items()]
            files.changes.commit([*writes, *files.study.sealed(found).items()])
            self._store.note("imported" if is_import else "captured", found.person, shots[0][0].finger)
        return found

    def discard(self, person: str, capture: Capture) -> Participant:
        with self._store.writing():
            files, found = self._store.files, self._listed(person)
            found = replace(found, captures=tuple(each for each in found.captures if each.id != capture.id))
            files.changes.commit(files.study.sealed(found), [self.image(capture).path])
            self._store.note("discarded a capture", found.person, capture.finger)
        return found

    def image(self, capture: Capture) -> SealedImage:
        return self._store.files.study.image(capture.id)

    def _listed(self, person: str) -> Participant:
        if (found := self.find(person)) and found.is_listed:
            return found
        raise FvguiError(f"{person} is not a participant.")

    def _stranger(self, person: str) -> Participant:
        """In the spelling that their fingers have."""
        known = self._store.of_person(person).labels
        return Participant(known[0].person if known else clean_name(person), is_listed=False)
