"""A study's files: the plan, each person's list of captures, and each captured image."""

from contextlib import suppress
from pathlib import Path

from fvgui.domain.study import Captures, Plan
from fvgui.vault.errors import DamagedFile
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content
from fvgui.vault.sealed_values import SealedBytes, SealedValues

STUDY, CAPTURES, PLAN = "study", "captures", "plan"


class StudyFiles:
    """Reads a study's files. For a change, it gives their new content, which the caller commits."""

    def __init__(self, vault_folder: Path, key: Key) -> None:
        self.images, self._key = vault_folder / CAPTURES, key
        self.lists = SealedValues[Captures](vault_folder / STUDY, key, Captures)
        self._plan = SealedValues[Plan](vault_folder / STUDY, key, Plan)

    def plan(self) -> Plan | None:
        """None if there is none, or it is damaged."""
        with suppress(DamagedFile):
            return self._plan.read(PLAN)
        return None

    def sealed_plan(self, plan: Plan) -> tuple[Path, Content]:
        return self._plan.sealed(PLAN, plan)

    def image(self, capture_id: str) -> SealedBytes:
        """The capture's encrypted PNG file."""
        return SealedBytes(self._key, self.images / capture_id)
