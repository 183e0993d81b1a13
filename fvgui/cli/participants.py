"""The commands for a lab's study: `participants`, `plan` and `import`."""

import argparse
from dataclasses import asdict, replace

from fvgui.cli import measuring
from fvgui.cli.options import add_command, announce_new_vault, open_people, user_path
from fvgui.cli.output import Status, print_change, print_rows, tell
from fvgui.domain.person import Finger


def add_commands(commands: argparse._SubParsersAction) -> None:
    participants = add_command(commands, "participants", run_participants, "list the study's people")
    summary = "add them from CSV or XLSX, with the column id and perhaps consent"
    participants.add_argument("--add", type=user_path, metavar="FILE", help=summary)

    plan = add_command(commands, "plan", run_plan, "show or change what the study captures")
    plan.add_argument("--fingers", nargs="+", metavar="FINGER")
    plan.add_argument("--visits", type=int, metavar="N")
    plan.add_argument("--placements", type=int, metavar="N", help="of each finger, at each visit")

    load = add_command(commands, "import", run_import, "enrol every finger of a labelled folder")
    load.add_argument("folder", type=user_path, metavar="DIR")
    load.add_argument("--pattern", default="", help="for an unknown layout, as for evaluate")
    load.add_argument("--preview", action="store_true", help="only list what the folder holds")


def run_participants(args: argparse.Namespace) -> int:
    from fvgui.people.participant_file import read_participants

    people = open_people(args)
    if args.add:
        added = people.study.add(listed := read_participants(args.add))
        announce_new_vault(people)
        tell(f"Added {added:,} of {len(listed):,} people to the study in {people.path}.")
    plan = people.study.plan()
    rows = [
        {
            "person": each.person,
            "consent": each.consent and each.consent.isoformat(),
            "captured": len(each.captures),
            "missing": sum(each.missing(plan).values()),
            **({"notes": each.notes} if args.json else {}),
        }
        for each in people.study.participants()
    ]
    print_rows(args.json, rows)
    tell(*people.study.damage(), *[f"The study in {people.path} has no participant yet."] * (not rows))
    return Status.DONE


def run_plan(args: argparse.Namespace) -> int:
    people = open_people(args)
    fingers = args.fingers and tuple(dict.fromkeys(map(Finger.parse, args.fingers)))
    given = {"fingers": fingers, "visits": args.visits, "placements": args.placements}
    if changes := {name: value for name, value in given.items() if value is not None}:
        people.study.set_plan(replace(people.study.plan(), **changes))
        announce_new_vault(people)
    plan = people.study.plan()
    text = f"{', '.join(plan.fingers)}; visits: {plan.visits}; placements: {plan.placements}."
    print_change(args.json, people.path, asdict(plan), text)
    return Status.DONE


def run_import(args: argparse.Namespace) -> int:
    from fvgui.datasets.data_sets import import_set

    survey = measuring.announce_survey(args.folder, args.pattern, may_be_one=True)
    if args.preview:
        rows = [
            {"person": each.spelling, "finger": each.finger, "images": len(each.entries)}
            for each in survey.fingers
        ]
        print_rows(args.json, rows)
        return Status.DONE
    people = open_people(args)
    try:
        done = import_set(people, survey, measuring.terminal_progress())
    finally:
        announce_new_vault(people)
    tell(
        *(
            f"Left out {name}: {reason}"
            for name, reason in done.left_out.items()
            if name not in survey.skipped
        )
    )
    if done.guessed:
        tell(f"{len(done.guessed):,} fingers have unknown names, and got their person's first free label.")
    fields = {
        "enrolled": len(done.enrolled),
        "images": done.images,
        "known": done.known,
        "left_out": [{"name": name, "reason": reason} for name, reason in done.left_out.items()],
    }
    print_change(args.json, people.path, fields, str(done))
    return Status.DONE
