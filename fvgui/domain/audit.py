"""An entry in the log of changes: who did what to a vault. Field names are stored."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fvgui.domain.person import Finger

ORIGIN = "vault behind the backup"
"""The `action` of the entry that tells, inside a backup, which vault the backup was made of."""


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

    @property
    def copy_description(self) -> str:
        """Describes the copy in words: what it is, when it was made, and where."""
        words = f"The {self.action} of {self.time.astimezone():%Y-%m-%d %H:%M}, at {self.path}"
        if Path(self.path or "").exists():
            return words
        return f"{words}, which is no longer there and may have been moved"
