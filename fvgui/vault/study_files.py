"""A study's files: the plan, each person's list of captures, and each captured image."""

from pathlib import Path

from fvgui.domain.study import Captures, Plan
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content
from fvgui.vault.sealed_values import SealedBytes, SealedValues, names_in

STUDY, CAPTURES, PLAN = "study", "captures", "plan"


class StudyFiles:
    """Reads a study's files. For a change, it gives their new content, which the caller commits."""

    def __init__(self, vault_folder: Path, key: Key) -> None:
        self._images, self._key = vault_folder / CAPTURES, key
        self.lists = SealedValues[Captures](vault_folder / STUDY, key, Captures)
        self._plan = SealedValues[Plan](vault_folder / STUDY, key, Plan)

    def plan(self) -> Plan | None:
        return self._plan.read(PLAN)

    def sealed_plan(self, plan: Plan) -> tuple[Path, Content]:
        return self._plan.sealed(PLAN, plan)

    def image(self, capture_id: str) -> SealedBytes:
        """The capture's encrypted PNG file."""
        return SealedBytes(self._key, self._images / capture_id)

    def unlisted_images(self) -> set[str]:
        """The ids of the images that no readable list has."""
        listed = {capture.id for captures in self.lists.read_all()[0].values() for capture in captures}
        return set(names_in(self._images)) - listed
