"""Takes one participant through the fingers of one visit, hands-free."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from fvgui.domain.doubt import Doubt
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label, name_key, new_id
from fvgui.domain.sample import Sample
from fvgui.domain.study import MOST_PLACEMENTS, Capture, check_visit
from fvgui.domain.verdict import ANYONE, FROM_FILES, Cause, Claim, Liveness, Origin
from fvgui.people import gate
from fvgui.people.captures import NewCapture
from fvgui.people.people import People
from fvgui.people.policy.enrolment import objection_to
from fvgui.station.gathered import Gathered
from fvgui.vault.errors import DamagedFile, NotEnrolled

_DOUBTS = {Cause.NO_MATCH: Doubt.NO_MATCH, Cause.PRINT: Doubt.PRINT, Cause.MARKS: Doubt.MARKS}
_NO_PULSE = "It showed no pulse, so it does not count. The finger must stay until the ring closes."
_OUTVOTED = "The first placement did not match the later ones, and was left out."


class Outcome(Enum):
    """What became of a placement."""

    COUNTED = auto()
    AWAITS_PULSE = auto()
    NO_PULSE = auto()
    WRONG_FINGER = auto()
    SOMEONE_ELSE = auto()
    UNCLEAR = auto()


@dataclass(frozen=True)
class VisitProgress:
    """Where a visit stands, as a page shows it."""

    finger: Finger | None
    """The one to place. None once the visit is over."""
    taken: int = 0
    wanted: int = 0
    gathered: Gathered = field(default_factory=Gathered)
    outcome: Outcome | None = None
    """Of the newest placement. None once staff have acted on it."""
    remark: str = ""
    is_held: bool = False
    """The last placement was doubted, and is kept only if staff say so."""
    recognised: Finger | None = None
    """Another of this person's fingers, which the held placement matches."""
    has_changed: bool = False
    """The finger to place has just become another one."""


class VisitCapture:
    """Safe to share between threads. A placement that counts is on disk when its call returns."""

    def __init__(self, people: People, person: str, visit: int, instead_of: Capture | None = None) -> None:
        """With `instead_of`, it takes one placement, which replaces that capture."""
        check_visit(visit)
        self._people = people
        self.visit = visit
        self.plan = people.study.plan()
        self.instead_of = instead_of
        self._owner = people.study.get(person)
        if not (gate.check(self._owner.person).is_participant or instead_of):
            raise FvguiError(f"{person} is not a participant. Record their consent first.")
        self.person = self._owner.person.name
        self._guard = threading.RLock()
        self._held: NewCapture | None = None
        self._mismatched: NewCapture | None = None
        """The placement before this one, if it did not match the first. With the next, it outvotes that."""
        self._awaiting_pulse: list[NewCapture] = []
        self._outvoted: list[Capture] = []
        """What those will replace."""
        self._samples: dict[str, Sample] = {}
        """Of the present finger's captures, by id."""
        self._finger = instead_of.finger if instead_of else self._next_finger()
        self.progress = self._progress_now()

    def place(self, sample: Sample, origin: Origin) -> bool:
        """Keeps a placement, or holds it if it is doubted. It tells whether it must first show a pulse."""
        with self._guard:
            if (finger := self._finger) is None or self._is_complete(finger):
                return False
            is_enrolled = self._is_enrolled(finger)
            doubt, found = self._doubt(Label(self.person, finger), sample, is_enrolled)
            new = NewCapture.of(sample.image, sample, finger, self.visit, origin.sensor)
            new = _with(new, needs_pulse=origin.is_live and bool(doubt or not is_enrolled))
            earlier, self._mismatched = self._mismatched, None
            arrivals, outvoted = [new], []
            if doubt is Doubt.MISMATCHED and earlier and (outvoted := self._outvoted_by(earlier, sample)):
                arrivals.insert(0, earlier)
            elif doubt:
                self._mismatched = new if doubt is Doubt.MISMATCHED else None
                self._hold(new, doubt, found)
                return False
            living = [each for each in self._sound(finger) if not each.needs_pulse and each not in outvoted]
            if new.capture.needs_pulse and not living:
                self._held = None
                self._awaiting_pulse = arrivals
                self._outvoted = outvoted
                self.progress = replace(self._progress_now(), outcome=Outcome.AWAITS_PULSE)
                return True
            self._count(arrivals, outvoted)
            return False

    def note_liveness(self, sample: Sample, liveness: Liveness) -> None:
        """Keeps the placement that waited for its pulse, if it has one. Later ones need only match it."""
        with self._guard:
            arrivals, self._awaiting_pulse = self._awaiting_pulse, []
            if not (arrivals and arrivals[-1].sample is sample):
                return
            if liveness is Liveness.NO_PULSE:
                self._mismatched = arrivals[0] if self._outvoted else None
                self.progress = replace(self._progress_now(_NO_PULSE), outcome=Outcome.NO_PULSE)
            else:
                self._count([*arrivals[:-1], _with(arrivals[-1], needs_pulse=False)], self._outvoted)

    def keep_anyway(self) -> None:
        """Keeps the held placement with its doubt. It never joins a template."""
        with self._guard:
            if self._held:
                self._count([self._held], [])

    def file_as_recognised(self) -> None:
        """Keeps the held placement under the finger that it matches. The one asked for is still due."""
        with self._guard:
            if (held := self._held) and (finger := self.progress.recognised):
                filed = _with(held, finger=finger, doubt="", needs_pulse=False)
                self._people.captures.keep(self._owner.person.id, filed)
                self._read_again(f"Filed as the {finger.words} finger.")

    def place_again(self) -> None:
        """Lets go of the held placement."""
        with self._guard:
            self._read_again()

    def retake(self) -> None:
        """Discards the held placement, or else the newest capture of this visit."""
        with self._guard:
            self._mismatched = None
            taken = [each for each in self._owner.placements if each.visit == self.visit]
            if self._held is None and taken and not self.instead_of:
                newest = max(reversed(taken), key=lambda each: each.time)
                self._people.captures.delete([newest.id])
                self._read_again()
                if (newest.finger, self.visit) in self._owner.missing(self.plan):
                    self._turn_to(newest.finger)
            else:
                self._read_again()

    def excuse(self) -> None:
        """Lets this visit do without the rest of the present finger, as for one that is hurt."""
        with self._guard:
            if finger := self._finger:
                self._people.study.excuse(self.person, finger, self.visit)
                self._read_again()
                self._finish(finger)

    def _hold(self, new: NewCapture, doubt: Doubt, found: Label | None) -> None:
        wanted = f"The {new.capture.finger.words} finger is wanted."
        recognised = None
        if found and name_key(found.person) == name_key(self.person) and not found.is_guest:
            recognised = found.finger
            outcome, remark = Outcome.WRONG_FINGER, f"This is {found}. {wanted}"
        elif found:
            outcome, remark = Outcome.SOMEONE_ELSE, f"This is someone else: {found}, and not {self.person}."
        elif doubt is Doubt.NO_MATCH:
            remark = f"It matches no enrolled finger of {self.person}, so this may be someone else. {wanted}"
            outcome = Outcome.WRONG_FINGER
        elif doubt is Doubt.MISMATCHED:
            outcome, remark = Outcome.WRONG_FINGER, f"{doubt.words} {wanted}"
        else:
            outcome, remark = Outcome.UNCLEAR, doubt.words
        self._held = _with(new, doubt=doubt)
        self.progress = replace(self._progress_now(remark), outcome=outcome, recognised=recognised)

    def _outvoted_by(self, earlier: NewCapture, sample: Sample) -> list[Capture]:
        """The lone first capture, which gives way if these two later placements agree.

        Later on, a different finger is more likely another person's, who must not take over this visit.
        """
        sound = self._sound(earlier.capture.finger)
        if self.instead_of or [each.visit for each in sound] != [self.visit]:
            return []
        assert isinstance(earlier.sample, Sample)
        return [] if objection_to(self._people.engine, sample, [earlier.sample]) else sound

    def _count(self, arrivals: list[NewCapture], outvoted: list[Capture]) -> None:
        captures = self._people.captures
        if outvoted:
            captures.delete([each.id for each in outvoted])
        for new in arrivals:
            # One that was kept anyway is now filed anew, without its doubt.
            doubted = next((each for each in self._owner.captures if each.id == new.capture.id), None)
            if doubted:
                new = _with(new, id=new_id())
            captures.keep(self._owner.person.id, new, doubted or self.instead_of)
            if isinstance(new.sample, Sample):
                self._samples[new.capture.id] = new.sample
        self._read_again(_OUTVOTED if outvoted else "")
        self.progress = replace(self.progress, outcome=Outcome.COUNTED)
        if self._is_complete(finger := arrivals[-1].capture.finger):
            self._finish(finger)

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
            found = people.recognition.judge(sample, ANYONE, FROM_FILES).label
            if found and found.key != label.key:
                return Doubt.OTHER_FINGER, found
        return doubt, None

    def _sound(self, finger: Finger) -> list[Capture]:
        """The finger's captures that were not doubted, and are not being replaced."""
        replaced = self.instead_of and self.instead_of.id
        return [c for c in self._owner.placements if c.finger is finger and not c.doubt and c.id != replaced]

    def _earlier_samples(self, finger: Finger) -> list[Sample]:
        captures = self._sound(finger)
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

    def _read_again(self, remark: str = "") -> None:
        self._held = None
        self._awaiting_pulse = []
        self._owner = self._people.study.get(self.person)
        self.progress = self._progress_now(remark)

    def _finish(self, finger: Finger) -> None:
        """Enrols a finger from its captures if it is new, and goes on to the next."""
        finished = self.progress
        remark = finished.remark
        if not self._is_enrolled(finger) and any(each.finger is finger for each in self._owner.captures):
            done = self._people.captures.enrol(self._owner.person.id, finger, self._samples)
            remark = remark if done.enrolled else " ".join(done.remarks)
        self._turn_to(self._next_finger(after=finger), remark)
        if self._finger is None:  # The last finger's pattern stays on show.
            self.progress = replace(finished, finger=None, remark=remark, has_changed=True)

    def _turn_to(self, finger: Finger | None, remark: str = "") -> None:
        has_changed = finger is not self._finger
        if has_changed:
            self._samples.clear()
        self._finger = finger
        self._mismatched = None
        self.progress = replace(self._progress_now(remark), has_changed=has_changed)

    def _next_finger(self, after: Finger | None = None) -> Finger | None:
        if self.instead_of:
            return None
        order, missing = self.plan.fingers, self._owner.missing(self.plan)
        later = order[order.index(after) + 1 :] if after else order
        return next((finger for finger in later if (finger, self.visit) in missing), None)

    def _progress_now(self, remark: str = "") -> VisitProgress:
        finger = self._finger
        if finger is None:
            return VisitProgress(None, remark=remark)
        if self.instead_of:
            taken, wanted = int(self._is_complete(finger)), 1
        else:
            taken, wanted = self._owner.counts()[finger, self.visit], self.plan.placements
        ids = [each.id for each in self._sound(finger) if each.visit == self.visit]
        samples = [self._samples[each] for each in ids if each in self._samples]
        gathered = Gathered.of(self._people.engine, samples[-taken:] if taken else [])
        return VisitProgress(finger, taken, wanted, gathered, remark=remark, is_held=self._held is not None)


def _with(new: NewCapture, **facts: Any) -> NewCapture:
    return replace(new, capture=replace(new.capture, **facts))
