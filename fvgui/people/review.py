"""Finds the captures that staff should look at: the doubted, the poor and the seemingly misfiled."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum

from fvgui.domain.doubt import Doubt, doubt_words
from fvgui.domain.person import Finger, Label, Person
from fvgui.domain.study import Capture, Participation, Plan
from fvgui.domain.wording import counted
from fvgui.files import FileError
from fvgui.people.comparing import Comparer
from fvgui.people.study import Study
from fvgui.people.workspace import Workspace


class Concern(StrEnum):
    """The kinds of reason to review a capture, the gravest first."""

    OTHER_FINGER = "other-finger"
    NO_MATCH = "no-match"
    DOUBTED = "doubted"
    VISIT = "visit"
    POOR = "poor"


@dataclass(frozen=True)
class Flag:
    """Why a capture is to be reviewed."""

    concern: Concern
    words: str
    resembles: Label | None = None


@dataclass(frozen=True)
class ReviewItem:
    """Captures of one visit that have the same flag."""

    person: Person
    flag: Flag
    captures: tuple[Capture, ...]


class Review:
    """Lists the captures to review, and keeps their comparisons with the enrolled fingers up to date."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._disk, self._study = workspace, workspace.disk, Study(workspace)

    def items(self) -> list[ReviewItem]:
        """The captures to review, in groups, the gravest first.

        It uses the comparisons on file. `compare` brings those up to date.
        """
        everyone, items = self._study.everyone(), []
        flags = self.flags(everyone)
        for each in everyone:
            groups: dict[tuple[int, Finger | None, Flag], list[Capture]] = {}
            for capture in each.captures:
                if flag := flags.get(capture.id):
                    # A wrong date is about the whole visit, and not about one of its fingers.
                    finger = None if flag.concern is Concern.VISIT else capture.finger
                    groups.setdefault((capture.visit, finger, flag), []).append(capture)
            items += [ReviewItem(each.person, flag, tuple(group)) for (_, _, flag), group in groups.items()]
        return sorted(items, key=lambda item: list(Concern).index(item.flag.concern))

    def flags(self, participations: Iterable[Participation]) -> dict[str, Flag]:
        """The flag of each of these people's captures that has one, by the capture's id."""
        plan, good_quality = self._study.plan(), self._workspace.engine.parameters.good_quality
        return {
            capture.id: flag
            for each in participations
            for capture, flag in self._flagged(each, plan, good_quality)
        }

    def outdated(self) -> list[str]:
        """The ids of the people who have a capture to compare, as after a merge or a change of template."""
        comparer, lists = Comparer(self._workspace), self._disk.all_captures()
        return [person_id for person_id, captures in lists.items() if comparer.outdated(person_id, captures)]

    def compare(self, person_id: str) -> None:
        """Brings one person's comparisons up to date."""
        comparer, captures = Comparer(self._workspace), self._disk.sound_captures(person_id)
        outdated = comparer.outdated(person_id, captures)
        if found := {each: comparer.compared(person_id, each) for each in outdated}:
            # A vault that cannot be written to still shows the comparisons that it has.
            with suppress(FileError), self._workspace.changing() as edit:
                # A capture that was changed meanwhile is no key of `found`, and stays as it is now.
                edit.captures[person_id] = tuple(found.get(c, c) for c in self._disk.captures(person_id))

    def _flagged(
        self, participation: Participation, plan: Plan, good_quality: float
    ) -> Iterator[tuple[Capture, Flag]]:
        days = participation.visit_days()
        if not participation.person.is_participant:
            plan = replace(plan, gap_days=0)
        early = {visit: words for visit in days if (words := _too_early(visit, days, plan))}
        for capture in participation.captures:
            if not capture.is_approved and (flag := self._flag(capture, days, early, good_quality)):
                yield capture, flag

    def _flag(
        self, capture: Capture, days: Mapping[int, date], early: Mapping[int, str], good_quality: float
    ) -> Flag | None:
        if capture.resembles and (other := self._disk.person_with(capture.resembles.person_id)):
            label = Label(other.name, capture.resembles.finger)
            return Flag(Concern.OTHER_FINGER, f"It matches {label}.", label)
        if capture.comparison and capture.comparison.score is not None and not capture.comparison.matches:
            return Flag(Concern.NO_MATCH, Doubt.NO_MATCH.words)
        if capture.doubt:
            return Flag(Concern.DOUBTED, f"Kept anyway. {doubt_words(capture.doubt)}")
        if capture.visit in early:
            return Flag(Concern.VISIT, early[capture.visit])
        if len(days) > 1 and (day := capture.day) != days.get(capture.visit):
            for visit, visit_day in days.items():
                if visit_day == day:
                    return Flag(Concern.VISIT, f"It was taken on the day of visit {visit}.")
        if capture.flaw or capture.quality < good_quality:
            return Flag(Concern.POOR, f"The image is poor: {capture.flaw_words.lower() or 'low quality'}.")
        return None


def _too_early(visit: int, days: Mapping[int, date], plan: Plan) -> str | None:
    """Says that a visit came sooner after the one before than the plan allows. None if it did not."""
    before = max((number for number in days if number < visit), default=None)
    if before is None or (gap := days[visit] - days[before]) >= timedelta(plan.gap_days):
        return None
    if gap.days < 0:
        return f"Visit {visit} is dated before visit {before}."
    return f"It is {counted(gap.days, 'day')} after visit {before}, and the plan asks for {plan.gap_days}."
