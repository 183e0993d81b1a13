"""A study's files: the plan, one file for each participant, and one for each captured image."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from fvgui.domain.person import Finger, Label, name_key
from fvgui.domain.study import Participant, Plan
from fvgui.files import file_errors
from fvgui.vault.errors import Unreadable, VaultError
from fvgui.vault.finger_files import Signature, signature
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content

STUDY, CAPTURES, PLAN = "study", "captures", "plan"
_TAG = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class SealedImage:
    """Can be sent to another process, which then reads the image itself."""

    key: Key
    path: Path

    def png(self) -> bytes:
        return _unsealed(self.key, self.path)


class StudyFiles:
    def __init__(self, vault_folder: Path, key: Key) -> None:
        self._folder, self._images, self._key = vault_folder / STUDY, vault_folder / CAPTURES, key
        self._known: dict[str, tuple[Signature | None, Participant]] = {}

    def path(self, person: str) -> Path:
        return self._folder / self._key.tag(f"participant/{name_key(person)}")

    def image(self, capture_id: str) -> SealedImage:
        return SealedImage(self._key, self._images / capture_id)

    def plan(self) -> Plan | None:
        path = self._folder / PLAN
        return msgspec.json.decode(_unsealed(self._key, path), type=Plan) if path.exists() else None

    def participant(self, person: str) -> Participant | None:
        return self._read(self.path(person))

    def everyone(self) -> tuple[list[Participant], list[VaultError]]:
        """With an error for each file that is damaged."""
        found: list[Participant] = []
        damaged, paths = [], [path for path in self._folder.glob("*") if _TAG.fullmatch(path.name)]
        self._known = {path.name: self._known[path.name] for path in paths if path.name in self._known}
        for path in paths:
            try:
                found += filter(None, [self._read(path)])
            except VaultError as error:
                damaged.append(error)
        return found, damaged

    def sealed(self, value: Plan | Participant) -> dict[Path, Content]:
        path = self._folder / PLAN if isinstance(value, Plan) else self.path(value.person)
        return {path: Content(self._key.seal(msgspec.json.encode(value), _place(path)))}

    def sealed_image(self, capture_id: str, png: bytes) -> dict[Path, Content]:
        return {(path := self._images / capture_id): Content(self._key.seal(png, _place(path)))}

    def erased(self, person: str, fingers: set[Finger]) -> tuple[dict[Path, Content], list[Path]]:
        """What to write and to remove. With all ten fingers, the participant goes too."""
        is_whole = len(fingers) == len(Finger)
        self._known.pop(self.path(person).name, None)
        try:
            found = self.participant(person)
        except VaultError:
            if not is_whole:
                raise
            # Nothing tells which images are theirs, but that they are nobody else's.
            others = {capture.id for each in self.everyone()[0] for capture in each.captures}
            return {}, [
                self.path(person),
                *(path for path in self._images.glob("*") if path.name not in others),
            ]
        if found is None:
            return {}, []
        images = [self._images / each.id for each in found.captures if each.finger in fingers]
        kept = replace(found, captures=tuple(each for each in found.captures if each.finger not in fingers))
        if is_whole or not (kept.is_listed or kept.captures):
            return {}, [self.path(person), *images]
        return self.sealed(kept), images

    def moved(
        self, moves: Mapping[Label, Label], renamed: Mapping[str, str]
    ) -> tuple[dict[Path, Content], list[Path]]:
        """Captures follow their fingers. `renamed` maps the keys of names that go to the new names."""
        names = {name_key(label.person): label.person for pair in moves.items() for label in pair}
        before = [found for name in names.values() if (found := self.participant(name))]
        after = {name_key(each.person): replace(each, captures=()) for each in before}
        for key, name in renamed.items():
            if old := after.pop(key, None):
                other = after.get(name_key(name), old)
                consent, is_listed = other.consent or old.consent, other.is_listed or old.is_listed
                after[name_key(name)] = Participant(name, consent, old.notes | other.notes, (), is_listed)
        targets = {old.key: new for old, new in moves.items()}
        for each in before:
            for capture in each.captures:
                new = targets.get((label := Label(each.person, capture.finger)).key, label)
                owner = after.get(name_key(new.person)) or Participant(new.person, is_listed=False)
                captures = (*owner.captures, replace(capture, finger=new.finger))
                after[name_key(new.person)] = replace(owner, captures=captures)
        writes = {path: content for each in after.values() for path, content in self.sealed(each).items()}
        return writes, [self.path(each.person) for each in before]

    def under(self, other: "StudyFiles") -> Iterator[tuple[Path, Content]]:
        """The same study under another key."""
        participants, damaged = self.everyone()
        if damaged:
            raise damaged[0]
        for value in filter(None, [self.plan(), *participants]):
            yield from other.sealed(value).items()
        for capture in (capture for each in participants for capture in each.captures):
            yield from other.sealed_image(capture.id, self.image(capture.id).png()).items()

    def _read(self, path: Path) -> Participant | None:
        if (seen := signature(path)) is None:
            return None
        known = self._known.get(path.name)
        if known is None or known[0] != seen:
            self._known[path.name] = known = (
                seen,
                msgspec.json.decode(_unsealed(self._key, path), type=Participant),
            )
        return known[1]


def _place(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def _unsealed(key: Key, path: Path) -> bytes:
    try:
        if not path.is_file():
            raise Unreadable("is missing")
        with file_errors("read", path):
            return key.unseal(path.read_bytes(), _place(path))
    except Unreadable as error:
        raise VaultError(f"{path} {error}. Restore a backup, or erase that participant.") from None
