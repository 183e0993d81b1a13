"""A probe's question and its answer."""

from dataclasses import dataclass
from datetime import datetime

from fvgui.domain.decision import Decision
from fvgui.domain.match import Match
from fvgui.domain.person import Finger, Label
from fvgui.domain.sample import Features, Sample, Unusable

FILE_SENSOR = "image files"


@dataclass(frozen=True)
class Origin:
    """Where an image came from."""

    sensor: str = FILE_SENSOR
    """The same text whenever it is the same device. A finger learns only from the one that enrolled it."""
    detail: str = ""
    """A file's path, say. The log shows it in place of the sensor."""


FROM_FILES = Origin()


@dataclass(frozen=True)
class Claim:
    """Who the probe is said to be. With no person, the whole vault is searched."""

    person: str | None = None
    finger: Finger | None = None


ANYONE = Claim()


@dataclass(frozen=True)
class Attempt:
    """One entry of the log."""

    time: datetime
    claimed: str | None
    """None for a search of the whole vault."""
    person: str | None
    finger: Finger | None
    score: float | None
    threshold: float
    decision: Decision
    source: str


class Attempts(list[Attempt]):
    """The log or its newest part, newest first."""

    damaged = 0
    """How many more entries that part has, which cannot be trusted."""

    @property
    def warning(self) -> str:
        return f"Damaged or altered log entries, left out: {self.damaged:,}." if self.damaged else ""


@dataclass(frozen=True, eq=False)
class Verdict:
    decision: Decision
    reason: str
    score: float | None
    """None for a retry. For a template that has learned it can differ from `match.score`."""
    threshold: float
    probe: Sample | Unusable
    time: datetime
    match: Match | None = None
    reference: Features | None = None
    """What `match` was made against: the best of the fingers searched."""
    false_match_rate: float | None = None
    """The estimated chance that a stranger reaches this score in such a search."""
    claim: Claim = ANYONE
    origin: Origin = FROM_FILES
    person: str | None = None
    finger: Finger | None = None
    """The claimed or the found. None where a search finds nobody."""
    searched: int = 1
    improved: bool = False
    learning: str = ""
    """In words, what became of an accepted probe: learned, or why not."""
    warnings: tuple[str, ...] = ()
    """Damaged records that the search had to leave out, and the like."""

    @property
    def accepted(self) -> bool:
        return self.decision is Decision.ACCEPT

    @property
    def label(self) -> Label | None:
        return Label(self.person, self.finger) if self.person and self.finger else None

    def __repr__(self) -> str:
        score = "no score" if self.score is None else f"score {self.score:.3f}"
        return f"<Verdict {self.decision}, {score}, threshold {self.threshold:.3f}: {self.reason}>"
