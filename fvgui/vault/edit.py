"""The one kind of change that a store takes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from fvgui.domain.audit import AuditEntry
from fvgui.domain.erasure import Erasures
from fvgui.domain.person import Finger, FingerId, Person
from fvgui.domain.record import Record
from fvgui.domain.study import Captures, Plan
from fvgui.vault.admitted import Admitted


@dataclass
class Edit:
    """One change to a store, which is made whole or not at all, together with its audit entries."""

    actions: list[tuple[str, str | None, Finger | None]] = field(default_factory=list)
    """For the log of changes: what was done, and to whose finger."""
    copies: list[AuditEntry] = field(default_factory=list)
    """Further entries for that log, of copies outside the vault."""
    people: dict[str, Person] = field(default_factory=dict)
    records: dict[FingerId, Record] = field(default_factory=dict)
    merged_records: Iterable[Record] = ()
    """More records, which are too many to hold at once."""
    captures: dict[str, Captures] = field(default_factory=dict)
    """Each person's whole new list. An image that is then in no list is erased."""
    images: Iterable[tuple[str, bytes]] = ()
    """The id and the PNG of each new capture."""
    admitted: set[Admitted] = field(default_factory=set, compare=False)
    """The vault refuses an edit that gives someone any other new image."""
    unlisted_images: set[str] = field(default_factory=set)
    """The ids of images to erase whose list of captures is lost."""
    moved: dict[FingerId, FingerId] = field(default_factory=dict)
    """Their imprints and log entries follow. The old records go, and `records` has the new ones."""
    transfers: set[tuple[str, str]] = field(default_factory=set)
    """The ids of a person who gives up images, and of the one who gets them."""
    joined: dict[str, str] = field(default_factory=dict)
    """The id of each person whose record goes, and of the one who takes over their log entries."""
    unenrolled: set[FingerId] = field(default_factory=set)
    """Their records and imprints go, though `records` may put others in their place."""
    erased_fingers: set[FingerId] = field(default_factory=set)
    """As `unenrolled`, and their log entries go too."""
    erased_people: dict[str, Person] = field(default_factory=dict)
    """All that refers to them goes."""
    erasures: Erasures | None = None
    plan: Plan | None = None

    def note(self, action: str, person_id: str | None = None, finger: Finger | None = None) -> None:
        if person_id is None or (action, person_id, finger) not in self.actions:
            self.actions.append((action, person_id, finger))

    def put(self, person: Person) -> None:
        self.people[person.id] = person

    def save(self, record: Record) -> None:
        self.records[record.summary.finger_id] = record

    @property
    def fingers_gone(self) -> set[FingerId]:
        """All whose records and imprints go."""
        of_people = {FingerId(each, finger) for each in self.erased_people for finger in Finger}
        return self.unenrolled | self.erased_fingers | of_people
