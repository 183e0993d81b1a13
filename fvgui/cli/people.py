"""The commands that show and correct who is enrolled."""

import argparse
from dataclasses import asdict

from fvgui.cli.options import (
    add_command,
    add_person_options,
    check_receipt_file,
    label_fields,
    open_people,
    user_path,
)
from fvgui.cli.output import Status, local_time, print_change, print_json, print_rows, tell
from fvgui.domain.bulk import collector_paused
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label, clean_name
from fvgui.domain.verdict import Claim


def add_commands(commands: argparse._SubParsersAction) -> None:
    add_command(commands, "list", run_list, "list the enrolled fingers")

    delete = add_command(commands, "delete", run_delete, "erase a person, or one finger, for good")
    add_person_options(delete, needs_finger=False)
    delete.add_argument("--yes", action="store_true", help="confirm it")
    delete.add_argument(
        "--receipt", type=user_path, metavar="FILE", help="write the receipt to this text file"
    )

    rename = add_command(commands, "rename", run_rename, "change a person's name")
    rename.add_argument("--person", required=True, metavar="NAME")
    rename.add_argument("--to", required=True, metavar="NAME")
    rename.add_argument("--merge", action="store_true", help="join the person who already has that name")

    relabel = add_command(commands, "relabel", run_relabel, "correct which finger an enrolment is")
    add_person_options(relabel, needs_finger=True)
    relabel.add_argument("--to", required=True, metavar="FINGER")

    move = add_command(commands, "move", run_move, "give one finger to another person")
    swap = add_command(commands, "swap", run_swap, "exchange the labels of two fingers")
    for parser in (move, swap):
        add_person_options(parser, needs_finger=True)
        parser.add_argument("--to", metavar="NAME", required=parser is move, help="the other person")
        parser.add_argument("--to-finger", metavar="FINGER", help="default: the same finger")
    move.add_argument(
        "--new", action="store_true", help="the other person is new, though their name is like another's"
    )

    history = add_command(commands, "history", run_history, "show every change to a finger's template")
    add_person_options(history, needs_finger=True)

    undo = add_command(commands, "undo", run_undo, "take back what a template learned last")
    add_person_options(undo, needs_finger=True)
    undo.add_argument("--all", action="store_true", help="go back to the enrolment")

    log = add_command(commands, "log", run_log, "show the attempts, oldest first")
    log.add_argument("--last", type=int, metavar="N", help="only the newest N")
    log.add_argument("--changes", action="store_true", help="who enrolled, changed, exported and erased")
    log.add_argument("--csv", type=user_path, metavar="FILE", help="write them to a CSV file")


@collector_paused()
def run_list(args: argparse.Namespace) -> int:
    people = open_people(args)
    listing = people.listing()
    rows = [
        {
            "person": summary.label.person,
            "finger": summary.label.finger,
            "samples": summary.samples,
            "improvements": summary.improvements,
            "enrolled": local_time(summary.enrolled_at),
            "sensors": summary.sensors,
        }
        for summary in listing.cards
    ]
    print_rows(args.json, rows)
    tell(*listing.damaged, *people.logs.stray_copies())
    if not rows and not listing.damaged:
        tell(f"No finger is enrolled in {people.path} yet.")
    return Status.DONE


def run_delete(args: argparse.Namespace) -> int:
    whose, people = Claim.parse(args.person, args.finger), open_people(args)
    if not args.yes:
        raise FvguiError(f"Deleting from {people.path} cannot be undone. Add --yes to confirm it.")
    check_receipt_file(args.receipt)
    receipt = people.delete(whose)
    fields = {
        "person": receipt.person.name,
        "finger": whose.finger,
        "time": local_time(receipt.time),
        "operator": receipt.operator,
        "captures": receipt.captures + receipt.misfiled,
        "copies": [each.path for each in receipt.copies],
        "pseudonyms": [
            {"recipient": e.recipient or None, "pseudonym": e.pseudonym} for e in receipt.person.handovers
        ],
    }
    for label in receipt.labels:
        print_change(args.json, people.path, fields | label_fields(label), f"Erased {label}.")
    if not receipt.labels:
        print_change(args.json, people.path, fields, f"Erased what was kept of {receipt.person.name}.")
    tell(*(receipt.warnings if whose.finger else ["", *receipt.text.splitlines()]))
    if args.receipt:
        people.copies.save_receipts(args.receipt, [receipt])
    return Status.DONE


def run_rename(args: argparse.Namespace) -> int:
    from fvgui.people.register import NameTaken

    old, new, people = clean_name(args.person), clean_name(args.to), open_people(args)
    try:
        people.register.rename(old, new, merge=args.merge)
    except NameTaken as refusal:
        raise FvguiError(f"{refusal} Add --merge if the two are one person.") from None
    print_change(args.json, people.path, {"person": new, "was": old}, f"{old} is now {new}.")
    return Status.DONE


def run_relabel(args: argparse.Namespace) -> int:
    old, people = Label.parse(args.person, args.finger), open_people(args)
    new = people.register.move(old, Finger.parse(args.to))
    print_change(args.json, people.path, {**label_fields(new), "was": old.finger}, f"{old} is now {new}.")
    return Status.DONE


def _two_labels(args: argparse.Namespace) -> tuple[Label, Label]:
    first = Label.parse(args.person, args.finger)
    return first, Label.parse(args.to or args.person, args.to_finger or args.finger)


def run_move(args: argparse.Namespace) -> int:
    from fvgui.people.register import SimilarName

    (old, new), people = _two_labels(args), open_people(args)
    is_new = not people.register.is_on_file(new.person)
    try:
        new = people.register.move(old, new.finger, new.person, is_new=args.new)
    except SimilarName as doubt:
        raise FvguiError(f"{doubt} If not, add --new.") from None
    print_change(args.json, people.path, label_fields(new), f"{old} is now {new}.")
    if is_new:
        tell(f"{new.person} was not on file, and is now a new person.")
    return Status.DONE


def run_swap(args: argparse.Namespace) -> int:
    (first, second), people = _two_labels(args), open_people(args)
    people.register.swap(first, second)
    print_change(
        args.json,
        people.path,
        {"swapped": [label_fields(first), label_fields(second)]},
        f"Swapped {first} and {second}.",
    )
    return Status.DONE


def run_history(args: argparse.Namespace) -> int:
    history = open_people(args).register.record(Label.parse(args.person, args.finger)).history
    rows = [
        {
            "time": local_time(change.time),
            "change": change.kind,
            "improvements": change.improvements,
            "score": change.score,
            "weights": change.weights,
        }
        for change in history
    ]
    print_rows(args.json, rows)
    return Status.DONE


def run_undo(args: argparse.Namespace) -> int:
    people = open_people(args)
    summary = people.upkeep.undo(Label.parse(args.person, args.finger), None if args.all else 1)
    state = (
        f"has learned images left: {summary.improvements}"
        if summary.improvements
        else "is as it was enrolled"
    )
    print_change(
        args.json,
        people.path,
        {**label_fields(summary.label), "improvements": summary.improvements},
        f"{summary.label} {state}.",
    )
    return Status.DONE


def run_log(args: argparse.Namespace) -> int:
    if args.last is not None and args.last < 1:
        raise FvguiError("--last must be at least 1.")
    if args.changes and args.csv:
        raise FvguiError("--csv writes the attempts. For the changes, use --json.")
    people = open_people(args)
    if args.changes:
        rows = [
            {
                "time": local_time(entry.time),
                "operator": entry.operator,
                "action": entry.action,
                "person": name,
                "finger": entry.finger,
                "path": entry.path,
            }
            for entry, name in reversed(people.logs.changes(args.last))
        ]
        print_rows(args.json, rows)
        return Status.DONE
    if args.csv:
        attempts, left_out = people.copies.export_log(args.csv, args.last)
        if args.json:
            print_json({"vault": str(people.path), "csv": str(args.csv), "attempts": len(attempts)})
        tell(f"Wrote {args.csv}, which is not encrypted.", *(f"Left out: {each}" for each in left_out))
    elif attempts := people.logs.attempts(args.last):
        print_rows(
            args.json, [asdict(attempt) | {"time": local_time(attempt.time)} for attempt in attempts[::-1]]
        )
    else:
        tell(f"No attempt is logged in {people.path}.")
    tell(*attempts.warnings)
    return Status.DONE
