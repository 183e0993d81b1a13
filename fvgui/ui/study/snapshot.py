"""The study as the page shows it. It is read and worded off the window's thread."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from fvgui.domain.consent import ConsentState
from fvgui.domain.person import Person, name_key
from fvgui.domain.study import Participation, Plan
from fvgui.domain.wording import counted
from fvgui.people.people import People
from fvgui.people.review import ReviewItem


@dataclass(frozen=True, eq=False)
class ParticipantRow:
    """One participant's line in the table."""

    participation: Participation
    cells: tuple[str, ...]
    search_text: str
    is_due: bool
    is_complete: bool


@dataclass(frozen=True, eq=False)
class StudySnapshot:
    """All that the Study page shows, as it was when the vault was read."""

    plan: Plan = field(default_factory=Plan)
    rows: list[ParticipantRow] = field(default_factory=list)
    to_review: list[ReviewItem] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)

    @property
    def columns(self) -> dict[str, int]:
        """The table's headings, each with its width in pixels."""
        visits = {f"Visit {number}": 124 for number in range(1, self.plan.visits + 1)}
        return {"Person": name_width(row.cells[0] for row in self.rows), "Next": 152, **visits}

    @property
    def summary(self) -> str:
        """The plan's size and the participants' progress, in one line."""
        plan, participants = self.plan, [row for row in self.rows if row.participation.person.is_participant]
        sizes = (len(plan.fingers), "finger"), (plan.visits, "visit"), (plan.placements, "placement")
        words = f"{' × '.join(counted(*size) for size in sizes)}."
        if participants:
            complete = sum(row.is_complete for row in participants)
            due = sum(row.is_due for row in participants)
            words += f" {complete:,} of {len(participants):,} complete, {due:,} due."
        return words


def name_width(names: Iterable[str]) -> int:
    """The pixels that a column of these names needs, within limits."""
    longest = max(map(len, names), default=0)
    return min(max(76, 26 + 8 * longest), 200)


def read_snapshot(people: People) -> StudySnapshot:
    """Reads the study from the vault. Run it on a worker."""
    plan, today = people.study.plan(), date.today()
    rows = [_row(each, plan, today) for each in people.study.roster()]
    return StudySnapshot(plan, rows, people.captures.review.items(), people.study.losses().warnings)


def consent_words(person: Person) -> str:
    if not person.is_participant:
        return "Not in the study"
    return f"Consent {person.consents[-1]}" if person.consents else "Consent not asked for yet"


def _row(participation: Participation, plan: Plan, today: date) -> ParticipantRow:
    person = participation.person
    days = participation.visit_days()
    missing = participation.missing(plan)
    planned = plan.placements * len(plan.fingers)

    def visit_cell(visit: int) -> str:
        lacking = sum(missing.get((finger, visit), 0) for finger in plan.fingers)
        excused = [finger for finger in plan.fingers if (finger, visit) in person.excused]
        if visit not in days:
            return "Excused" if excused and not lacking else "–"
        due = planned - plan.placements * len(excused)
        progress = f"{due - lacking}/{due}" if lacking else "✓"
        return f"{days[visit]}  {progress}"

    visit = participation.next_visit(plan, today)
    due_on = visit and participation.due_on(plan, visit)
    is_due = bool(person.consent_day and visit and not (due_on and due_on > today))
    if not person.is_participant:
        next_step = "Not in the study"
    elif person.consent is not ConsentState.GIVEN:
        next_step = (
            "No consent yet"
            if person.consent is ConsentState.NOT_ASKED
            else f"Consent {person.consent.words}"
        )
    elif visit is None:
        next_step = "Complete"
    elif is_due:
        next_step = f"Visit {visit} unfinished" if visit in days else f"Visit {visit} due"
    else:
        next_step = f"From {due_on}"
    cells = person.name, next_step, *map(visit_cell, range(1, plan.visits + 1))
    search_text = name_key(" ".join([person.name, *person.notes.values()]))
    return ParticipantRow(participation, cells, search_text, is_due, not missing)
