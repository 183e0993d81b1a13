"""Takes one participant through the fingers of one visit, hands-free."""

import io
import threading
from contextlib import suppress
from dataclasses import dataclass

from fvgui.capture.images import decode_image
from fvgui.domain.person import Finger, Label
from fvgui.domain.sample import Sample
from fvgui.domain.study import MOST_PLACEMENTS, Capture
from fvgui.domain.verdict import ANYONE, FROM_FILES, Claim, Liveness, Origin
from fvgui.people.people import People
from fvgui.people.policy.enrolment import EnrolmentRefused, objection_to
from fvgui.people.study import Shot, shot
from fvgui.station.draft import Draft
from fvgui.vault.errors import NotEnrolled


@dataclass(frozen=True)
class Standing:
    """Where a walk is, as a page shows it."""

    finger: Finger | None
    """The one to place. None once the visit is complete."""
    taken: int = 0
    remark: str = ""
    is_held: bool = False
    """The last placement was doubted, and is kept only if staff say so."""


class Walk:
    """Safe to share between threads. A capture is on disk when its call returns."""

    def __init__(self, people: People, person: str, visit: int) -> None:
        self._people, self.visit, self.plan = people, visit, people.study.plan()
        self._owner = people.study.check_consent(person)
        self.person = self._owner.person
        self._guard = threading.RLock()
        self._held: Shot | None = None
        self._taken: list[Capture] = []
        self._enrolled_here: set[Finger] = set()
        self._draft: Draft | None = None
        self._finger = self._next_finger()
        self.standing = self._stand()

    def place(self, sample: Sample, origin: Origin) -> bool:
        """Whether it is worth waiting for this placement's pulse."""
        with self._guard:
            if (finger := self._finger) is None:
                return False
            draft = self._draft_for(finger)
            self._held, doubt = None, self._doubt(Label(self.person, finger), sample, draft)
            taken = shot(sample.image, finger, self.visit, origin.sensor, sample.quality.value, doubt)
            if doubt:
                self._held = taken
                self.standing = self._stand(doubt)
                return False
            self._keep(taken)
            if draft:
                draft.origin, draft.samples = origin, (*draft.samples, sample)
            if not (needs_pulse := draft is not None and not draft.is_alive):
                self._go_on()
            return needs_pulse

    def note_liveness(self, sample: Sample, liveness: Liveness) -> None:
        with self._guard:
            if self._draft and liveness is not Liveness.NO_PULSE:
                self._draft.note_liveness(sample, liveness)
            self._go_on()

    def keep_anyway(self) -> None:
        """It joins the captures, and never a template."""
        with self._guard:
            if held := self._held:
                self._held = None
                self._keep(held)
                self._go_on()

    def retake(self) -> None:
        """Discards the doubted placement, or else the last one that this walk kept."""
        with self._guard:
            if self._held is None and self._taken:
                capture = self._taken.pop()
                self._owner = self._people.study.discard(self.person, capture)
                self._finger, self._draft = capture.finger, None
            self._held = None
            self.standing = self._stand()

    def skip(self) -> None:
        """For a finger that cannot be placed today."""
        with self._guard:
            self._held, self._finger = None, self._finger and self._next_finger(after=self._finger)
            self.standing = self._stand()

    def _doubt(self, label: Label, sample: Sample, draft: Draft | None) -> str:
        people = self._people
        if draft:
            earlier = [each for each in draft.samples if isinstance(each, Sample)]
            objection = objection_to(people.engine, sample, earlier)
        else:
            verdict = people.judge(sample, Claim.of(label), FROM_FILES)
            objection = None if verdict.accepted else verdict.reason
        if objection or draft:
            with suppress(NotEnrolled):
                if (found := people.judge(sample, ANYONE, FROM_FILES).label) and found.key != label.key:
                    return f"This is {found}."
        return objection or ""

    def _draft_for(self, finger: Finger) -> Draft | None:
        """None for a finger that was enrolled before this walk. After a retake, others are enrolled anew."""
        label = Label(self.person, finger)
        if finger not in self._enrolled_here and label.key in (
            each.key for each in self._people.labels_of(self.person)
        ):
            return None
        if self._draft is None or self._draft.label != label:
            captures = [each for each in self._owner.captures if each.finger is finger and not each.doubt]
            images = (
                decode_image(io.BytesIO(self._people.study.image(each).png()))
                for each in captures[-MOST_PLACEMENTS:]
            )
            self._draft = Draft(
                label, replace=finger in self._enrolled_here, samples=tuple(map(self._people.extract, images))
            )
        return self._draft

    def _keep(self, taken: Shot) -> None:
        self._owner = self._people.study.keep(self.person, [taken])
        self._taken.append(taken[0])
        self.standing = self._stand()

    def _go_on(self) -> None:
        finger, remark = self._finger, ""
        if finger and (finger, self.visit) not in self._owner.missing(self.plan):
            if self._draft and self._draft.label.finger is finger and self._draft.samples:
                try:
                    self._draft.save(self._people)
                    self._enrolled_here.add(finger)
                except EnrolmentRefused as refusal:
                    remark = f"The {finger.words} finger is captured, but not enrolled. {refusal}"
            self._finger, self._draft = self._next_finger(after=finger), None
        self.standing = self._stand(remark)

    def _next_finger(self, after: Finger | None = None) -> Finger | None:
        order, missing = self.plan.fingers, self._owner.missing(self.plan)
        later = order[order.index(after) + 1 :] if after else order
        return next((finger for finger in later if (finger, self.visit) in missing), None)

    def _stand(self, remark: str = "") -> Standing:
        taken = self._owner.counts()[self._finger, self.visit] if self._finger else 0
        return Standing(self._finger, taken, remark, self._held is not None)
