"""A probe's question and its answer."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from fvgui.domain.match import Match
from fvgui.domain.person import Finger, Label, LabelError, clean_name
from fvgui.domain.record import RecordSummary
from fvgui.domain.sample import Features, Hint, Sample, Unusable

FILE_SENSOR = "image files"


class Decision(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    RETRY = "retry"


class Cause(StrEnum):
    """Why a verdict is what it is, for programs. All but the first two make it a retry."""

    MATCH = "match"
    NO_MATCH = "no-match"
    NO_FINGER = "no-finger"
    POOR_IMAGE = "poor-image"
    MARKS = "marks"
    PRINT = "print"
    NO_PULSE = "no-pulse"
    TIMEOUT = "timeout"
    """No placement came in time, or the enrolment changed before the decision was made."""
    LOCKED = "locked"

    @property
    def decision(self) -> Decision:
        """Accept for a match, reject for no match, and retry for every other cause."""
        return {Cause.MATCH: Decision.ACCEPT, Cause.NO_MATCH: Decision.REJECT}.get(self, Decision.RETRY)

    @classmethod
    def of(cls, unusable: Unusable) -> "Cause":
        """The cause of the retry that an unusable image gets."""
        return cls.NO_FINGER if unusable.hint is Hint.NO_FINGER else cls.POOR_IMAGE


class Liveness(StrEnum):
    """What the pulse check found."""

    PULSE = "pulse"
    NO_PULSE = "no-pulse"
    UNCHECKED = "unchecked"
    """A still image, a reject that did not wait, or a sensor where the check is off."""


@dataclass(frozen=True)
class Origin:
    """Where an image came from."""

    sensor: str = FILE_SENSOR
    """The same text whenever it is the same device. A finger learns only from the one that enrolled it."""
    detail: str = ""
    """A file's path, say. The log shows it in place of the sensor."""
    is_live: bool = False
    """True for a sensor or a video, and False for still images."""


FROM_FILES = Origin()


@dataclass(frozen=True)
class Claim:
    """Who the probe is said to be. With no person, the whole vault is searched."""

    person: str | None = None
    finger: Finger | None = None
    is_guest: bool = False

    @classmethod
    def parse(cls, person: str | None, finger: str | None = None) -> "Claim":
        """Makes a claim from typed text, or raises `LabelError`."""
        if person is None and finger is not None:
            raise LabelError("A finger can be claimed only together with a person.")
        return cls(
            None if person is None else clean_name(person), None if finger is None else Finger.parse(finger)
        )

    @classmethod
    def of(cls, label: Label) -> "Claim":
        """The claim to be exactly this finger."""
        return cls(label.person, label.finger, label.is_guest)


ANYONE = Claim()


@dataclass(frozen=True)
class Attempt:
    """One entry in the log of attempts."""

    time: datetime
    claimed: str | None
    """None for a search of the whole vault."""
    person: str | None
    finger: Finger | None
    score: float | None
    threshold: float
    decision: Decision
    source: str
    live: bool = False
    liveness: Liveness = Liveness.UNCHECKED


class Attempts(list[Attempt]):
    """The log or its newest part, newest first."""

    damaged = 0
    """How many entries were left out because they are damaged."""

    @property
    def warnings(self) -> list[str]:
        return [f"Damaged or altered log entries, left out: {self.damaged:,}."] if self.damaged else []


@dataclass(frozen=True, eq=False)
class Verdict:
    """The answer to a probe: accept, reject or retry, with its reason and all that led to it."""

    cause: Cause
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
    searched: tuple[RecordSummary, ...] = ()
    """The enrolled fingers that the probe was tried against."""
    found: RecordSummary | None = None
    """The best of the fingers searched. None if a search finds nobody."""
    liveness: Liveness = Liveness.UNCHECKED
    improved: bool = False
    learning: str = ""
    """In words, what became of an accepted probe: learned, or why not."""
    warnings: tuple[str, ...] = ()
    """Damaged records that the search had to leave out, and the like."""
    retry_after: float | None = None
    """For the cause `locked`: the seconds until this person may try again."""
    closest: RecordSummary | None = None
    """The finger that `reference` is of. Unlike `found`, it is set when a search finds nobody."""

    @property
    def decision(self) -> Decision:
        return self.cause.decision

    @property
    def quality(self) -> float | None:
        """The probe's quality, from 0 to 1. None if the probe was unusable."""
        return self.probe.quality.value if isinstance(self.probe, Sample) else None

    @property
    def accepted(self) -> bool:
        return self.decision is Decision.ACCEPT

    @property
    def subject(self) -> Claim:
        """Whom the verdict is about: the finger that was found, or else the claim."""
        return Claim.of(self.found.label) if self.found else self.claim

    @property
    def person(self) -> str | None:
        return self.subject.person

    @property
    def finger(self) -> Finger | None:
        return self.subject.finger

    @property
    def label(self) -> Label | None:
        return self.found.label if self.found else None

    @property
    def attempt(self) -> Attempt:
        """The verdict as an entry for the log."""
        return Attempt(
            time=self.time,
            claimed=self.claim.person,
            person=self.person,
            finger=self.finger,
            score=self.score,
            threshold=self.threshold,
            decision=self.decision,
            source=self.origin.detail or self.origin.sensor,
            live=self.origin.is_live,
            liveness=self.liveness,
        )

    def withheld(self, cause: Cause, reason: str, retry_after: float | None = None) -> "Verdict":
        """A retry in this verdict's place, which tells nothing of how well the probe matched."""
        return Verdict(
            cause,
            reason,
            None,
            self.threshold,
            self.probe,
            self.time,
            claim=self.claim,
            origin=self.origin,
            searched=self.searched,
            liveness=Liveness.NO_PULSE if cause is Cause.NO_PULSE else Liveness.UNCHECKED,
            retry_after=retry_after,
        )

    def __repr__(self) -> str:
        score = "no score" if self.score is None else f"score {self.score:.3f}"
        return f"<Verdict {self.decision}, {score}, threshold {self.threshold:.3f}: {self.reason}>"
