"""Takes one participant through the fingers of one visit, hands-free."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace

from fvgui.domain.doubt import Doubt
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.sample import Sample
from fvgui.domain.study import MOST_PLACEMENTS, Capture, check_visit
from fvgui.domain.verdict import ANYONE, FROM_FILES, Cause, Claim, Liveness, Origin
from fvgui.people import gate
from fvgui.people.captures import NewCapture
from fvgui.people.people import People
from fvgui.people.policy.enrolment import objection_to
from fvgui.vault.errors import DamagedFile, NotEnrolled

_DOUBTS = {Cause.NO_MATCH: Doubt.NO_MATCH, Cause.PRINT: Doubt.PRINT, Cause.MARKS: Doubt.MARKS}


@dataclass(frozen=True)
class VisitProgress:
    """Where a visit stands, as a page shows it."""

    finger: Finger | None
    """The one to place. None once the visit is over."""
    taken: int = 0
    remark: str = ""
    is_held: bool = False
    """The last placement was doubted, and is kept only if staff say so."""
    recognised: Finger | None = None
    """Another of this person's fingers, which the held placement matches."""
    has_changed: bool = False
    """The finger to place has just become another one."""
    complete: tuple[Finger, ...] = ()
    """The fingers that this visit has all its placements of."""


class VisitCapture:
    """Safe to share between threads. A capture is on disk when its call returns."""

    def __init__(self, people: People, person: str, visit: int, instead_of: Capture | None = None) -> None:
        """With `instead_of`, it takes one placement, which replaces that capture."""
        check_visit(visit)
        self._people, self.visit, self.plan = people, visit, people.study.plan()
        self._owner, self.instead_of = people.study.get(person), instead_of
        if not (gate.check(self._owner.person).is_participant or instead_of):
            raise FvguiError(f"{person} is not a participant. Record their consent first.")
        self.person = self._owner.person.name
        self._guard = threading.RLock()
        self._held: NewCapture | None = None
        self._samples: dict[str, Sample] = {}
        """Of the captures of fingers that are not enrolled yet, by id."""
        self._with_pulse: set[Finger] = set()
        self._finger = instead_of.finger if instead_of else self._next_finger()
        self.progress = self._progress_now()

    def place(self, sample: Sample, origin: Origin) -> bool:
        """Keeps a placement, or holds it if it is doubted. It tells whether to wait for its pulse."""
        with self._guard:
            if (finger := self._finger) is None or self._is_complete(finger):
                return False
            is_enrolled = self._is_enrolled(finger)
            doubt, found = self._doubt(Label(self.person, finger), sample, is_enrolled)
            new = NewCapture.of(sample.image, sample, finger, self.visit, origin.sensor)
            needs_pulse = origin.is_live and bool(doubt or not is_enrolled)
            new = replace(new, capture=replace(new.capture, doubt=doubt or "", needs_pulse=needs_pulse))
            if doubt:
                is_own = found and found.key == Label(self.person, found.finger).key
                self._held = new
                self.progress = self._progress_now(f"This is {found}." if found else doubt.words)
                self.progress = replace(self.progress, recognised=found.finger if found and is_own else None)
                return False
            self._keep(new)
            if not is_enrolled:
                self._samples[new.capture.id] = sample
            if not (waits := needs_pulse and finger not in self._with_pulse):
                self._go_on()
            return waits

    def note_liveness(self, sample: Sample, liveness: Liveness) -> None:
        with self._guard:
            if liveness is not Liveness.NO_PULSE:
                living = (each for each in self._owner.captures if self._samples.get(each.id) is sample)
                self._with_pulse |= {each.finger for each in living}
            self._go_on()

    def keep_anyway(self) -> None:
        """Keeps the held placement with its doubt. It never joins a template."""
        with self._guard:
            if self._held:
                self._keep(self._held)
                self._go_on()

    def file_as_recognised(self) -> None:
        """Keeps the held placement under the finger that it matches. The one asked for is still due."""
        with self._guard:
            if (held := self._held) and (finger := self.progress.recognised):
                capture = replace(held.capture, finger=finger, doubt="", needs_pulse=False)
                self._people.captures.keep(self._owner.person.id, replace(held, capture=capture))
                self._read_again(f"Filed as the {finger.words} finger.")

    def place_again(self) -> None:
        """Discards the held placement."""
        with self._guard:
            self._read_again()

    def retake(self) -> None:
        """Discards the held placement, or else the newest capture of this visit."""
        with self._guard:
            taken = [each for each in self._owner.placements if each.visit == self.visit]
            if self._held is None and taken and not self.instead_of:
                newest = max(reversed(taken), key=lambda each: each.time)
                self._people.captures.delete([newest.id])
                self._read_again()
                if (newest.finger, self.visit) in self._owner.missing(self.plan):
                    self._turn_to(newest.finger)
            else:
                self._read_again()

    def skip(self) -> None:
        """For a finger that cannot be placed today."""
        with self._guard:
            if finger := self._finger:
                self._turn_to(self._next_finger(after=finger), self._enrol(finger))

    def _doubt(self, label: Label, sample: Sample, is_enrolled: bool) -> tuple[Doubt | None, Label | None]:
        """Why a placement may be wrong, and any other finger that it matches."""
        people = self._people
        if is_enrolled:
            verdict = people.recognition.judge(sample, Claim.of(label), FROM_FILES)
            if verdict.accepted:
                return None, None
            doubt: Doubt | None = _DOUBTS.get(verdict.cause, Doubt.UNDECIDED)
        else:
            doubt = objection_to(people.engine, sample, self._earlier_samples(label.finger))
        with suppress(NotEnrolled):
            if (
                found := people.recognition.judge(sample, ANYONE, FROM_FILES).label
            ) and found.key != label.key:
                return Doubt.OTHER_FINGER, found
        return doubt, None

    def _earlier_samples(self, finger: Finger) -> list[Sample]:
        replaced = self.instead_of and self.instead_of.id
        captures = [
            c for c in self._owner.placements if c.finger is finger and not c.doubt and c.id != replaced
        ]
        for capture in (each for each in captures[-MOST_PLACEMENTS:] if each.id not in self._samples):
            with suppress(DamagedFile):
                if isinstance(sample := self._people.extract(self._people.captures.image(capture)), Sample):
                    self._samples[capture.id] = sample
        return [self._samples[each.id] for each in captures if each.id in self._samples]

    def _is_enrolled(self, finger: Finger) -> bool:
        return finger in self._people.study.enrolled_fingers(self._owner.person)

    def _is_complete(self, finger: Finger) -> bool:
        if self.instead_of:
            return all(each.id != self.instead_of.id for each in self._owner.captures)
        return (finger, self.visit) not in self._owner.missing(self.plan)

    def _keep(self, new: NewCapture) -> None:
        self._people.captures.keep(self._owner.person.id, new, self.instead_of)
        self._read_again()

    def _read_again(self, remark: str = "") -> None:
        self._held, self._owner = None, self._people.study.get(self.person)
        self.progress = self._progress_now(remark)

    def _go_on(self) -> None:
        if (finger := self._finger) and self._is_complete(finger):
            self._turn_to(self._next_finger(after=finger), self._enrol(finger))

    def _enrol(self, finger: Finger) -> str:
        """Enrols a finger from its captures, if it is new. It gives the reason if that is refused."""
        if self._is_enrolled(finger) or all(each.finger is not finger for each in self._owner.captures):
            return ""
        done = self._people.captures.enrol(
            self._owner.person.id, finger, self._samples, finger in self._with_pulse
        )
        self._samples.clear()
        return "" if done.enrolled else " ".join(done.remarks)

    def _turn_to(self, finger: Finger | None, remark: str = "") -> None:
        self._held, self._finger, has_changed = None, finger, finger is not self._finger
        self.progress = replace(self._progress_now(remark), has_changed=has_changed)

    def _next_finger(self, after: Finger | None = None) -> Finger | None:
        if self.instead_of:
            return None
        order, missing = self.plan.fingers, self._owner.missing(self.plan)
        later = order[order.index(after) + 1 :] if after else order
        return next((finger for finger in later if (finger, self.visit) in missing), None)

    def _progress_now(self, remark: str = "") -> VisitProgress:
        taken = self._owner.counts()[self._finger, self.visit] if self._finger else 0
        missing = self._owner.missing(self.plan)
        complete = tuple(each for each in self.plan.fingers if (each, self.visit) not in missing)
        return VisitProgress(self._finger, taken, remark, self._held is not None, complete=complete)
