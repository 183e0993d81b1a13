"""The files that a vault is made of, and the stray copies that other programs leave of them."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from filelock import FileLock

from fvgui.domain.study import Captures, Plan
from fvgui.files import MANIFEST, PARTIAL
from fvgui.vault.changes import PENDING, Changes
from fvgui.vault.finger_files import FINGERS, FingerFiles
from fvgui.vault.imprint_files import IMPRINT_NAME, IMPRINTS, OF_A_PROBE, ImprintFiles
from fvgui.vault.key import Key
from fvgui.vault.person_files import ERASURES, NAMES, PEOPLE, PersonFiles
from fvgui.vault.sealed_lines import ATTEMPTS, AUDIT, SealedLines
from fvgui.vault.sealed_values import ID, SealedBytes, SealedValues
from fvgui.vault.sensor_index import SensorIndex
from fvgui.vault.settings import MODELS, SETTINGS, SettingsFile
from fvgui.vault.sketch_index import INDEX, SketchIndex

STUDY, CAPTURES, PLAN = "study", "captures", "plan"
_NAMED_FILES = MANIFEST, SETTINGS, ATTEMPTS, AUDIT, f"{STUDY}/{PLAN}"
MEMBER = re.compile(
    "|".join(
        [
            *map(re.escape, _NAMED_FILES),
            f"(?:{PEOPLE}|{NAMES})/{ERASURES}",
            rf"{FINGERS}/{ID.pattern}\.h5",
            rf"{MODELS}/[0-9a-f]{{64}}\.onnx",
            rf"{IMPRINTS}/{IMPRINT_NAME.pattern}",
            rf"(?:{PEOPLE}/|{NAMES}/|{STUDY}/|{CAPTURES}/|passphrase-){ID.pattern}",
        ]
    )
)
"""Every file of a vault, by its path. The index is only a cache, and not among them."""


class VaultFiles:
    """A vault's files, under its key."""

    def __init__(self, folder: Path, key: Key, lock: FileLock) -> None:
        self.folder, self.key = folder, key
        self.changes = Changes(folder, key, lock)
        self.people = PersonFiles(folder, key)
        self.fingers = FingerFiles(folder, key, self.people)
        self.index = SketchIndex(key, self.fingers, self.people, self.changes)
        self.sensors = SensorIndex(key, self.fingers, self.index, self.changes)
        self.attempts, self.audit = SealedLines(folder / ATTEMPTS, key), SealedLines(folder / AUDIT, key)
        self.imprints = ImprintFiles(folder, key)
        self.settings = SettingsFile(folder, key, self.changes)
        self.lists = SealedValues[Captures](folder / STUDY, key, Captures)
        self.plans = SealedValues[Plan](folder / STUDY, key, Plan)

    def image(self, capture_id: str) -> SealedBytes:
        """The capture's encrypted PNG file."""
        return SealedBytes(self.key, self.folder / CAPTURES / capture_id)


def file_names(folder: Path) -> Iterator[str]:
    """The path of every file from the vault's folder, but for those of unfinished work."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != PENDING and not name.endswith(PARTIAL)]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        yield from (prefix + name for name in files)


def stray_copies(folder: Path, originals: Collection[Path]) -> list[Path]:
    """What a sync tool or a file manager left of these files, under names such as `x (copy).h5`."""
    tags = {tag for path in originals for tag in ID.findall(path.name)}
    logs = [path.stem for path in originals if path.suffix == ".log"]
    # The logs lie at the top, and a large vault's folders take long to list.
    names = file_names(folder) if tags else (path.name for path in folder.glob("*") if path.is_file())

    def is_copy(name: str) -> bool:
        parent, _, file = name.rpartition("/")
        is_of_a_log = ".log" in file and any(log in file for log in logs)
        # Nothing tells whom these two kinds hold.
        is_of_anyone = OF_A_PROBE in file or (INDEX in parent.lower() and parent != INDEX)
        return bool(tags.intersection(ID.findall(file))) or is_of_a_log or is_of_anyone

    return [folder / name for name in names if not MEMBER.fullmatch(name) and is_copy(name)]
