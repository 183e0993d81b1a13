"""Finds the captures that staff should look at: the doubted, the poor and the seemingly misfiled."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum

from fvgui.domain.person import Finger, FingerId, Label, Person
from fvgui.domain.record import RecordSummary
from fvgui.domain.study import NO_MATCH, Capture, Participation, Plan
from fvgui.domain.wording import counted
from fvgui.files import FileError
from fvgui.people.comparing import Comparer
from fvgui.people.study import Study
from fvgui.people.upkeep import Upkeep
from fvgui.people.workspace import Workspace
from fvgui.vault.errors import DamagedFile
from fvgui.vault.store import Edit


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

    def __init__(self, workspace: Workspace, upkeep: Upkeep) -> None:
        self._workspace, self._upkeep, self._disk = workspace, upkeep, workspace.disk
        self._study = Study(workspace.disk)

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
        comparer, summaries = Comparer(self._workspace), self._summaries()
        return [
            person_id
            for person_id, captures in self._disk.all_captures().items()
            if any(_outdated(comparer, person_id, captures, summaries))
        ]

    def compare(self, person_id: str) -> None:
        """Brings one person's comparisons up to date."""
        comparer, summaries = Comparer(self._workspace), self._summaries()
        found: dict[Capture, Capture] = {}
        for capture, own in _outdated(comparer, person_id, self._disk.captures(person_id), summaries):
            with suppress(DamagedFile):
                found[capture] = comparer.compared(
                    capture, comparer.sample_of(capture), own, list(summaries.values())
                )
        if found:
            # A vault that cannot be written to still shows the comparisons that it has.
            with suppress(FileError), self._disk.writing():
                # A capture that was changed meanwhile is no key of `found`, and stays as it is now.
                captures = tuple(found.get(each, each) for each in self._disk.captures(person_id))
                self._disk.commit(Edit(captures={person_id: captures}))

    def _summaries(self) -> dict[FingerId, RecordSummary]:
        engine = self._workspace.engine
        listing = self._upkeep.brought_up_to_date(self._workspace.searcher(engine).stored(), engine)
        return {summary.finger_id: summary for summary in listing.cards}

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
            return Flag(Concern.NO_MATCH, NO_MATCH)
        if capture.doubt:
            return Flag(Concern.DOUBTED, f"Kept anyway. {capture.doubt}")
        if capture.visit in early:
            return Flag(Concern.VISIT, early[capture.visit])
        if len(days) > 1 and (day := capture.day) != days.get(capture.visit):
            for visit, visit_day in days.items():
                if visit_day == day:
                    return Flag(Concern.VISIT, f"It was taken on the day of visit {visit}.")
        if capture.flaw or capture.quality < good_quality:
            return Flag(Concern.POOR, f"The image is poor: {capture.flaw.lower() or 'low quality'}.")
        return None


def _outdated(
    comparer: Comparer,
    person_id: str,
    captures: tuple[Capture, ...],
    summaries: Mapping[FingerId, RecordSummary],
) -> Iterator[tuple[Capture, RecordSummary | None]]:
    """Each capture that must be compared again, with the enrolled finger that it is filed under."""
    by_finger: dict[Finger, list[Capture]] = {}
    for capture in captures:
        by_finger.setdefault(capture.finger, []).append(capture)
    for finger, some in by_finger.items():
        own = summaries.get(FingerId(person_id, finger))
        yield from ((capture, own) for capture in comparer.outdated(some, own, len(summaries)))


def _too_early(visit: int, days: Mapping[int, date], plan: Plan) -> str | None:
    """Says that a visit came sooner after the one before than the plan allows. None if it did not."""
    before = max((number for number in days if number < visit), default=None)
    if before is None or (gap := days[visit] - days[before]) >= timedelta(plan.gap_days):
        return None
    if gap.days < 0:
        return f"Visit {visit} is dated before visit {before}."
    return f"It is {counted(gap.days, 'day')} after visit {before}, and the plan asks for {plan.gap_days}."
