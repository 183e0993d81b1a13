"""The commands for a study's people and plan: `participants`, `consent` and `plan`."""

import argparse
from dataclasses import asdict, replace
from datetime import date
from typing import TYPE_CHECKING

from fvgui.cli.options import add_command, announce_new_vault, open_people, user_path
from fvgui.cli.output import Status, print_change, print_rows, tell
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, clean_name
from fvgui.domain.study import Participation, Plan

if TYPE_CHECKING:
    from fvgui.people.people import People


def add_commands(commands: argparse._SubParsersAction) -> None:
    participants = add_command(commands, "participants", run_participants, "list the study's people")
    participants.add_argument("--all", action="store_true", help="also those who are only enrolled")
    summary = "add them from CSV or XLSX, with a column for the id and perhaps one for consent"
    participants.add_argument("--add", type=user_path, metavar="FILE", help=summary)
    participants.add_argument("--preview", action="store_true", help="only show what --add would do")
    participants.add_argument("--encoding", metavar="NAME", help="of a CSV file, such as cp1252")
    participants.add_argument("--sheet", metavar="NAME", help="of an XLSX file")
    participants.add_argument("--id-column", metavar="HEADING")
    participants.add_argument("--consent-column", metavar="HEADING")
    summary = "with --person: set a note, or remove it with an empty TEXT; may be repeated"
    participants.add_argument("--note", action="append", metavar="HEADING=TEXT", help=summary)
    participants.add_argument("--person", metavar="NAME", help="only this one")

    consent = add_command(commands, "consent", run_consent, "record consent, or take it back")
    consent.add_argument("--person", required=True, metavar="NAME")
    consent.add_argument("answer", nargs="?", metavar="yes|no|DATE", help="without it, the history is shown")
    consent.add_argument("--new", action="store_true", help="add someone who is not on file")

    plan = add_command(commands, "plan", run_plan, "show or change what the study captures")
    plan.add_argument("--fingers", nargs="+", metavar="FINGER")
    plan.add_argument("--visits", type=int, metavar="N")
    plan.add_argument("--placements", type=int, metavar="N", help="of each finger, at each visit")
    plan.add_argument("--gap", type=int, metavar="DAYS", help="the least time from one visit to the next")


def run_participants(args: argparse.Namespace) -> int:
    if not args.add and (
        args.preview or args.encoding or args.sheet or args.id_column or args.consent_column
    ):
        raise FvguiError("That option is about a list, so it goes with --add FILE.")
    if args.note and not (args.person and all("=" in each for each in args.note)):
        raise FvguiError("A note is set with --person NAME --note HEADING=TEXT.")
    people = open_people(args)
    study = people.study
    if args.add:
        _add_list(people, args)
        if args.preview:
            return Status.DONE
    if args.note:
        notes = dict(each.split("=", 1) for each in args.note)
        study.set_notes(args.person, study.get(args.person).person.notes | notes)
    if args.person:
        found = [study.get(args.person)]
    elif args.all:
        found = study.everyone()
    else:
        found = study.roster()
    plan = study.plan()
    print_rows(args.json, [_row(each, plan, args.json) for each in found])
    tell(*study.losses().warnings)
    if not found:
        tell(f"The study in {people.path} has no participant yet.")
    return Status.DONE


def _row(participation: Participation, plan: Plan, in_full: bool) -> dict[str, object]:
    person = participation.person
    visit = participation.next_visit(plan, date.today()) if person.consent_day else None
    due = visit and (participation.due_on(plan, visit) or date.today())
    row: dict[str, object] = {
        "person": person.name,
        "state": person.consent if person.is_participant else "not-in-study",
        "consent": person.consent_day and person.consent_day.isoformat(),
        "captured": len(participation.captures),
        "missing": sum(participation.missing(plan).values()) if person.is_participant else 0,
        "next_visit": visit,
        "due": due.isoformat() if due else None,
    }
    if in_full:
        row["visits"] = {str(number): day.isoformat() for number, day in participation.visit_days().items()}
        row["notes"] = person.notes
    return row


def _add_list(people: "People", args: argparse.Namespace) -> None:
    from fvgui.people.participant_file import ListOptions, Undecided, read_participants
    from fvgui.people.study import ListEffect

    try:
        listed = read_participants(
            args.add, ListOptions(args.encoding, args.sheet, args.id_column, args.consent_column)
        )
    except Undecided as error:
        raise FvguiError(f"{error} The option is --{error.option.replace('_', '-')}.") from None
    tell(listed.how_read, *listed.skipped)
    if args.preview:
        outcomes = people.study.preview(listed.people)
        print_rows(
            args.json, [{"person": e.name, "effect": e.effect.value, "detail": e.detail} for e in outcomes]
        )
        return
    outcomes = people.study.add(listed.people)
    announce_new_vault(people)
    added = sum(each.effect is ListEffect.NEW for each in outcomes)
    tell(f"Added {added:,} of {len(outcomes):,} people to the study in {people.path}.")
    tell(*(each.detail for each in outcomes if each.must_be_told))


def run_consent(args: argparse.Namespace) -> int:
    from fvgui.people.participant_file import read_answer
    from fvgui.people.study import NotOnFile

    name = clean_name(args.person)
    answer = None if args.answer is None else read_answer(args.answer.strip())
    people = open_people(args)
    if answer is None:
        rows = [
            {
                "state": each.state,
                "day": each.day.isoformat(),
                "operator": each.operator,
                "source": each.source,
            }
            for each in people.study.get(name).person.consents
        ]
        print_rows(args.json, rows)
        if not rows:
            tell(f"{name} has not been asked.")
        return Status.DONE
    if answer is False and people.study.has_withdrawn(name):
        fields = {"person": name, "state": "withdrawn", "consent": None}
        print_change(args.json, people.path, fields, f"{name} has withdrawn already. Nothing was changed.")
        return Status.DONE
    try:
        if answer is False:
            person = people.study.refuse_consent(name)
        else:
            person = people.study.give_consent(
                name, date.today() if answer is True else answer, may_be_new=args.new
            )
    except NotOnFile as error:
        raise FvguiError(
            f"{error} Check the name." + (" To add them, give --new." if answer else "")
        ) from None
    announce_new_vault(people)
    day = person.consent_day and person.consent_day.isoformat()
    text = f"{person.name}: consent {person.consents[-1]}."
    print_change(
        args.json, people.path, {"person": person.name, "state": person.consent, "consent": day}, text
    )
    if not day:
        tell(
            "No image of theirs is now stored, learned from or exported. `fvgui delete` erases what is kept."
        )
    return Status.DONE


def run_plan(args: argparse.Namespace) -> int:
    people = open_people(args)
    fingers = args.fingers and tuple(dict.fromkeys(map(Finger.parse, args.fingers)))
    given = {"fingers": fingers, "visits": args.visits, "placements": args.placements, "gap_days": args.gap}
    if changes := {name: value for name, value in given.items() if value is not None}:
        people.study.set_plan(replace(people.study.plan(), **changes))
        announce_new_vault(people)
    plan = people.study.plan()
    text = f"{', '.join(plan.fingers)}; visits: {plan.visits}; placements: {plan.placements}."
    if plan.gap_days:
        text += f" Least days between visits: {plan.gap_days}."
    print_change(args.json, people.path, asdict(plan), text)
    return Status.DONE
