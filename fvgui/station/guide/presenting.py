"""A presentation that nobody attends: it verifies, enrols guests, and finds its own way back."""

from dataclasses import replace

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.policy.enrolment import AlreadyEnrolled, DuplicateFinger, EnrolmentRefused
from fvgui.station.draft import EnrolmentDraft, Remark
from fvgui.station.events import Enrolled, Event, Failed, LiveView
from fvgui.station.guide.enrolling import EnrolState, Step
from fvgui.station.guide.guidance import Guidance, Prompt
from fvgui.station.guide.verifying import VerifyState
from fvgui.station.placements import Placement, State

PATIENCE_SECONDS = {Step.PREPARING: 30.0, Step.PLACING: 20.0}
"""Without a key, or a placement that is kept, the visitor has gone. Other people's fingers do not count."""
OFFER_SECONDS = 12.0
"""How long a guest who was recognised can ask to be forgotten, once they have left the screen."""
_FORGOTTEN_SECONDS = 4.0


class PresentState:
    """Verifies while `enrolling` is None. Each method takes the time, so that it needs no timer."""

    def __init__(self, verifying: VerifyState) -> None:
        self.verifying = verifying
        self.enrolling: EnrolState | None = None
        self.guest: Claim | None = None
        """The guest who was just recognised, and may ask to be forgotten."""
        self._form_prompt = Prompt.CHOOSE
        self._is_forgotten = False
        self._seen_at = 0.0

    @property
    def is_at_form(self) -> bool:
        return self.enrolling is not None and self.enrolling.step is Step.PREPARING

    def note_presence(self, now: float) -> None:
        self._seen_at = now

    def open_form(self, now: float, prompt: Prompt = Prompt.CHOOSE) -> None:
        self.verifying.clear()
        self.enrolling = EnrolState()
        self.guest = None
        self._form_prompt = prompt
        self._seen_at = now

    def start(self, label: Label, now: float) -> None:
        self.enrolling = EnrolState(EnrolmentDraft(label))
        self._seen_at = now

    def go_back(self) -> None:
        """Returns to the invitation. What a visitor has placed is dropped."""
        self.enrolling = None
        self.guest = None
        self._is_forgotten = False

    def note_forgotten(self, now: float) -> None:
        self.verifying.clear()
        self.guest = None
        self._is_forgotten = True
        self._seen_at = now

    def handle(self, event: Event, now: float) -> None:
        enrolling = self.enrolling
        if enrolling is None:
            if isinstance(event, Placement):
                self.go_back()
            return
        remark = enrolling.handle(event)
        if remark is Remark.STARTED_OVER:
            # More likely the next visitor, who must not be enrolled under the last one's name.
            self.open_form(now)
        elif remark in (Remark.KEPT, Remark.COMPLETE):
            self._seen_at = now
        elif isinstance(event, Enrolled) and event.draft is enrolling.draft:
            enrolling.step = Step.DONE
        elif isinstance(event, Failed) and enrolling.draft and event.task is enrolling.draft:
            self.open_form(now, _refusal(event.error))

    def guidance(self, view: LiveView, now: float, chosen: Finger | None, hides_names: bool) -> Guidance:
        """Lets what has lapsed go, and gives what is to be shown. `chosen` is the finger on the form."""
        waited = now - self._seen_at
        if enrolling := self.enrolling:
            guidance = enrolling.guidance(view, now)
            if enrolling.has_gone or waited > PATIENCE_SECONDS.get(enrolling.step, float("inf")):
                self.go_back()
            else:
                return Guidance(self._form_prompt, finger=chosen) if self.is_at_form else guidance
        verdict = self.verifying.shown
        if verdict and verdict.accepted and verdict.subject.is_guest:
            self.guest = replace(verdict.subject, finger=None)
            self._seen_at = now
        elif waited > OFFER_SECONDS:
            self.guest = None
        if self._is_forgotten and waited < _FORGOTTEN_SECONDS and view.state is not State.SETTLING:
            return Guidance(Prompt.FORGOTTEN)
        return self.verifying.guidance(hides_names)


def _refusal(error: Exception) -> Prompt:
    """What a guest is told of a failed enrolment. It names nobody, and no fault of the vault."""
    if isinstance(error, DuplicateFinger):
        return Prompt.ALREADY_ENROLLED
    if isinstance(error, AlreadyEnrolled):
        return Prompt.NAME_TAKEN
    return Prompt.TRY_AGAIN if isinstance(error, EnrolmentRefused) else Prompt.FAULT
