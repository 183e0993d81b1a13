"""An entry in the log of changes: who did what to a vault. Field names are stored."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fvgui.domain.person import Finger

ORIGIN = "vault behind the backup"
"""The action of the entry by which a backup tells which vault it was made of."""


@dataclass(frozen=True)
class AuditEntry:
    time: datetime
    operator: str
    action: str
    person_id: str | None = None
    """None once they are erased."""
    finger: Finger | None = None
    path: str | None = None
    """Of a copy outside the vault, such as an export or a backup."""
    holds: tuple[str, ...] = ()
    """The ids of the people in that copy."""

    @property
    def copy_words(self) -> str:
        state = "" if Path(self.path or "").exists() else ", which is no longer there and may have been moved"
        return f"The {self.action} of {self.time.astimezone():%Y-%m-%d %H:%M}, at {self.path}{state}"
