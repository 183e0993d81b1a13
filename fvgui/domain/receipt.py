"""What an erasure did, and which copies are left to erase by hand."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fvgui.domain.audit import AuditEntry
from fvgui.domain.person import Finger, Handover, Label, Person
from fvgui.domain.text import on_one_line
from fvgui.domain.wording import counted

RECEIPT_TITLE = "fvgui: receipt of an erasure"


@dataclass(frozen=True)
class Receipt:
    """What erasing a person or a finger removed, and which copies still hold them."""

    person: Person
    time: datetime
    operator: str
    vault: Path
    labels: list[Label]
    """The enrolled fingers that were erased."""
    captures: int
    copies: list[AuditEntry]
    """The exports and backups that fvgui made, and that still hold the person."""
    misfiled: int = 0
    """How many more captures showed their fingers, but were filed under other people."""
    finger: Finger | None = None
    """The finger that was erased. None if the whole person withdrew."""
    gaps: tuple[str, ...] = ()
    """In words, what damage has kept this receipt from knowing, and what may be left."""

    @property
    def warnings(self) -> list[str]:
        """What staff still have to do: erase each copy, and write to each recipient."""
        warnings = [f"Still holds them{self._alias(each)}: {each.copy_description}." for each in self.copies]
        part = f"the {self.finger.words} finger of " if self.finger else ""
        for handover in self.person.handovers:
            if handover.recipient:
                warnings.append(f"Ask {handover.recipient} to delete {part}{_pseudonym(handover)}.")
        return [*map(on_one_line, [*warnings, *self.gaps])]

    @property
    def erased(self) -> list[str]:
        """What was erased, in words."""
        fingers = ", ".join(label.finger.words for label in self.labels)
        items = [f"{counted(len(self.labels), 'enrolled finger')} ({fingers})"] if self.labels else []
        if self.captures:
            items.append(counted(self.captures, "capture"))
        if self.misfiled:
            items.append(f"{counted(self.misfiled, 'capture')} of their fingers, filed under other people")
        if self.finger:
            return [*items, "The finger's entries in the logs"] if self.labels or not items else items
        return [*items, "Their name, notes and consent, and their entries in the logs"]

    @property
    def text(self) -> str:
        """The receipt as plain text, for the study's ethics file."""
        lines = [
            RECEIPT_TITLE,
            "",
            f"Person: {self.person.name}",
            f"When: {self.time.astimezone():%Y-%m-%d %H:%M %z}",
            f"By: {self.operator}",
            f"Vault: {self.vault}",
            "",
            "Erased:",
            *(f"- {item}" for item in self.erased),
            "",
            "Left to do:" if self.warnings else "This vault knows of no export or backup that holds them.",
            *(f"- {item}" for item in self.warnings),
        ]
        if self.finger is None:
            lines += [
                "",
                "The vault keeps only keyed hashes, so that no list, import or merge brings them back.",
            ]
        return "\n".join(map(on_one_line, lines)) + "\n"

    def _alias(self, copy: AuditEntry) -> str:
        """The pseudonyms under which a copy has this person, as part of a sentence."""
        given = [_pseudonym(each) for each in self.person.handovers if each.series == copy.series]
        return f", as {' and as '.join(given)}" if given else ""


def _pseudonym(handover: Handover) -> str:
    mistake = ", under which some of their images were filed by mistake" if handover.is_misfiled else ""
    return handover.pseudonym + mistake
