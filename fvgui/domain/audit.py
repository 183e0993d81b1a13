"""An entry in the log of changes: who did what to a vault. Field names are stored."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from fvgui.domain.person import Finger
from fvgui.domain.spelling import ERASED_NAME


class Action(StrEnum):
    """The actions that code looks for in the log. Any other is only shown."""

    BACKUP = "backup"
    ORIGIN = "vault behind the backup"
    """Tells, inside a backup, which vault the backup was made of."""
    RESTORED = "restored backup"
    MERGED = "merged backup"
    EXPORT = "export"
    LOG_EXPORT = "export of the log"
    MIGRATED = "migrated the vault to format 2"
    ENROLLED = "enrolled"
    MERGED_TEMPLATE = "merged a template"
    DISCARDED = "discarded a capture"
    CAPTURED = "captured"
    IMPORTED = "imported"
    MERGED_CAPTURES = "merged captures"
    MOVED_CAPTURE = "moved a capture"


@dataclass(frozen=True)
class AuditEntry:
    """One change to a vault: when it was made, by whom, and to whose finger."""

    time: datetime
    operator: str
    action: str
    person_id: str | None = None
    """Whom the change is about. None once that person is erased."""
    finger: Finger | None = None
    path: str | None = None
    """Where the change put a copy outside the vault, such as an export or a backup."""
    holds: tuple[str, ...] = ()
    """The ids of the people in that copy."""
    series: str = ""
    """For an export with pseudonyms, the `Handover.series` of those."""
    is_from_merge: bool = False
    """The copy is another station's, and a merge has logged it here."""

    @property
    def copy_description(self) -> str:
        """Describes the copy in words: what it is, when it was made, and where."""
        words = f"The {self.action} of {self.time.astimezone():%Y-%m-%d %H:%M}, at {self.path}"
        if ERASED_NAME in (self.path or "") or Path(self.path or "").exists():
            return words
        return f"{words}, which is no longer there and may have been moved"
