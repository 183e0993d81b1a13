"""What a participant is shown during a study's visit."""

from dataclasses import replace

from fvgui.station.events import Event, LiveView, VisitChanged
from fvgui.station.guide.guidance import Guidance, Placing, Prompt
from fvgui.station.placements import Placement
from fvgui.station.visit_capture import Outcome, VisitCapture

_PROMPTS = {
    Outcome.COUNTED: Prompt.LIFT,
    Outcome.NO_PULSE: Prompt.NO_PULSE,
    Outcome.WRONG_FINGER: Prompt.WRONG_FINGER,
    Outcome.SOMEONE_ELSE: Prompt.SOMEONE_ELSE,
    Outcome.UNCLEAR: Prompt.TRY_AGAIN,
}


class VisitState:
    """Follows a visit's progress, as the station and the staff move it on."""

    def __init__(self, visit_capture: VisitCapture) -> None:
        self.visit_capture = visit_capture
        self.progress = visit_capture.progress
        self._placing = Placing()

    def handle(self, event: Event) -> None:
        if isinstance(event, Placement):
            self._placing.note(event.number)
        elif isinstance(event, VisitChanged) and event.visit_capture is self.visit_capture:
            self.follow()

    def follow(self) -> None:
        """Takes on the visit's newest progress."""
        progress = self.visit_capture.progress
        if progress is self.progress:
            return
        self.progress = progress
        if progress.has_changed:
            self._placing.outcome = Prompt.CHANGE_FINGER
        elif progress.outcome is None:  # Staff have stepped in, so the finger that lies there is done with.
            self._placing.note(None)
        else:
            self._placing.outcome = _PROMPTS.get(progress.outcome)

    def guidance(self, view: LiveView) -> Guidance:
        progress = self.progress
        guidance = self._placing.guidance(view) if progress.finger else Guidance(Prompt.DONE, ring=1.0)
        if guidance.prompt is Prompt.SOMEONE_ELSE:  # They must not see the participant's veins.
            return guidance
        return replace(
            guidance,
            finger=progress.finger,
            gathered=progress.gathered,
            taken=progress.taken,
            wanted=progress.wanted,
        )
