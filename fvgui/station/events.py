"""What a station can be asked, and what it tells."""

from dataclasses import dataclass
from typing import Any

from fvgui.domain.image import Image
from fvgui.domain.match import Match
from fvgui.domain.sample import Features, Obstacle, Pulse, Sample
from fvgui.domain.verdict import ANYONE, Claim, Liveness, Verdict
from fvgui.people.enrol import Enrolment
from fvgui.station.draft import EnrolmentDraft, Remark
from fvgui.station.gathered import Gathered
from fvgui.station.hints import LiveHint
from fvgui.station.placements import Lifted, Placement, State
from fvgui.station.visit_capture import VisitCapture


@dataclass(frozen=True, eq=False)
class VerifyRequest:
    """Asks for one verdict on each placement."""

    claim: Claim = ANYONE
    learn: bool = True
    shows_closest: bool = True
    """Whether the live view lays the likeliest enrolled finger over the one on the sensor."""


Request = VerifyRequest | EnrolmentDraft | VisitCapture | None
"""What a station is asked to do. With None, frames are only shown."""


@dataclass(frozen=True)
class PulseAnswer:
    """Whether a placement has shown a pulse. It is told once for each, before the lift."""

    number: int
    liveness: Liveness
    seconds: float = 0.0
    """Since the finger came to rest."""
    obstacle: Obstacle | None = None


@dataclass(frozen=True, eq=False)
class Decided:
    """A placement's verdict."""

    request: VerifyRequest
    number: int
    """The placement's."""
    verdict: Verdict
    is_last: bool
    """An accept is told at once, and again when the template has learned from it."""


@dataclass(frozen=True, eq=False)
class DraftChanged:
    """What became of a placement that was offered to an enrolment."""

    draft: EnrolmentDraft
    number: int
    remark: Remark
    gathered: Gathered


@dataclass(frozen=True, eq=False)
class VisitChanged:
    """A study's visit has moved on."""

    visit_capture: VisitCapture


@dataclass(frozen=True, eq=False)
class Enrolled:
    """An enrolment was saved."""

    draft: EnrolmentDraft
    enrolment: Enrolment


@dataclass(frozen=True, eq=False)
class Failed:
    """A placement got no verdict, or a draft was not saved."""

    task: Request
    number: int
    error: Exception


@dataclass(frozen=True)
class Finding:
    """One line of the sensor check's report."""

    topic: str
    is_good: bool | None
    """None where it could not be tried."""
    words: str

    def __str__(self) -> str:
        mark = {True: "good", False: "CHANGE", None: "not tried"}[self.is_good]
        return f"{self.topic}: {mark}. {self.words}"


@dataclass(frozen=True)
class SensorFindings:
    """The sensor check is over."""

    findings: list[Finding]


@dataclass(frozen=True)
class Warned:
    """A problem that does not stop the frames."""

    message: str


Event = (
    Placement
    | PulseAnswer
    | Lifted
    | Decided
    | DraftChanged
    | VisitChanged
    | Enrolled
    | Failed
    | SensorFindings
    | Warned
)


@dataclass(frozen=True, eq=False)
class LiveView:
    """The newest frame and what was made of it."""

    frame: Image | None = None
    """Rotated and flipped as set. None before the first frame and during a fault."""
    sample: Sample | None = None
    """Made from the mean of the frames since the finger came to rest."""
    reference: Features | None = None
    match: Match | None = None
    """The sample against `reference`. Only for drawing: it has no say in any verdict."""
    state: State = State.WAITING
    placement: int | None = None
    """The captured placement that is still on the sensor. A verdict on any other must not be shown."""
    pulse: Pulse | None = None
    liveness: Liveness | None = None
    """Of that placement. None until it is known."""
    hint: LiveHint | None = None
    """The one thing for the user to do."""
    fault: str | None = None
    has_ended: bool = False
    frames_per_second: float = 0.0
    drawing: Any = None
    """What the station's `draw` made of this view."""

    @property
    def words(self) -> str | None:
        """The fault or else the hint, as the user reads it."""
        return self.fault or (self.hint.words if self.hint else None)

    @property
    def code(self) -> str | None:
        """A stable name for `words`, such as `hold-still` or `fault`."""
        if self.fault:
            return "fault"
        return self.hint.value if self.hint else None

    @property
    def pulse_progress(self) -> float:
        """How near the placement is to showing a pulse, from 0 to 1."""
        if self.liveness is Liveness.PULSE:
            return 1.0
        return min(0.99, self.pulse.progress) if self.pulse else 0.0
