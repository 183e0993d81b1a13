"""The commands that show and correct who is enrolled."""

import argparse
from dataclasses import asdict
from datetime import datetime

from fvgui.cli.options import add_command, add_person_options, label_fields, open_people, user_path
from fvgui.cli.output import Status, print_change, print_json, print_rows, tell
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label, clean_name
from fvgui.domain.verdict import Claim


def add_commands(commands: argparse._SubParsersAction) -> None:
    add_command(commands, "list", run_list, "list the enrolled fingers")

    delete = add_command(commands, "delete", run_delete, "erase a person, or one finger, for good")
    add_person_options(delete, needs_finger=False)
    delete.add_argument("--yes", action="store_true", help="confirm it")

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

    history = add_command(commands, "history", run_history, "show every change to a finger's template")
    add_person_options(history, needs_finger=True)

    undo = add_command(commands, "undo", run_undo, "take back what a template learned last")
    add_person_options(undo, needs_finger=True)
    undo.add_argument("--all", action="store_true", help="go back to the enrolment")

    log = add_command(commands, "log", run_log, "show the attempts, oldest first")
    log.add_argument("--last", type=int, metavar="N", help="only the newest N")
    log.add_argument("--changes", action="store_true", help="who enrolled, changed, exported and erased")
    log.add_argument("--csv", type=user_path, metavar="FILE", help="write them to a CSV file")


def run_list(args: argparse.Namespace) -> int:
    people = open_people(args)
    listing = people.listing()
    rows = [
        {
            **label_fields(card.label),
            "samples": card.samples,
            "improvements": card.improvements,
            "enrolled": _local(card.enrolled_at),
            "sensors": card.sensors,
        }
        for card in listing.cards
    ]
    print_rows(args.json, rows)
    tell(*listing.damaged, *people.stray_logs())
    if not rows and not listing.damaged:
        tell(f"No finger is enrolled in {people.path} yet.")
    return Status.DONE


def run_delete(args: argparse.Namespace) -> int:
    finger, people = Claim.parse(args.person, args.finger).finger, open_people(args)
    if not args.yes:
        raise FvguiError(f"Deleting from {people.path} cannot be undone. Add --yes to confirm it.")
    erasure = people.delete(args.person, finger)
    copies = {"copies": [each.path for each in erasure.copies]}
    for label in erasure.labels:
        print_change(args.json, people.path, label_fields(label) | copies, f"Erased {label}.")
    if not erasure.labels:
        fields = {"person": clean_name(args.person), "finger": finger, **copies}
        print_change(args.json, people.path, fields, f"Erased what was kept of {fields['person']}.")
    tell(*erasure.warnings)
    return Status.DONE


def run_rename(args: argparse.Namespace) -> int:
    from fvgui.people.people import NameTaken

    old, new, people = clean_name(args.person), clean_name(args.to), open_people(args)
    try:
        people.rename(old, new, merge=args.merge)
    except NameTaken as refusal:
        raise FvguiError(f"{refusal} Add --merge if the two are one person.") from None
    print_change(args.json, people.path, {"person": new, "was": old}, f"{old} is now {new}.")
    return Status.DONE


def run_relabel(args: argparse.Namespace) -> int:
    old, people = Label.parse(args.person, args.finger), open_people(args)
    new = people.relabel(old, Finger.parse(args.to))
    print_change(args.json, people.path, {**label_fields(new), "was": old.finger}, f"{old} is now {new}.")
    return Status.DONE


def _two_labels(args: argparse.Namespace) -> tuple[Label, Label]:
    return Label.parse(args.person, args.finger), Label.parse(
        args.to or args.person, args.to_finger or args.finger
    )


def run_move(args: argparse.Namespace) -> int:
    (old, new), people = _two_labels(args), open_people(args)
    new = people.relabel(old, new.finger, new.person)
    print_change(args.json, people.path, label_fields(new), f"{old} is now {new}.")
    return Status.DONE


def run_swap(args: argparse.Namespace) -> int:
    (first, second), people = _two_labels(args), open_people(args)
    people.swap(first, second)
    print_change(
        args.json,
        people.path,
        {"swapped": [label_fields(first), label_fields(second)]},
        f"Swapped {first} and {second}.",
    )
    return Status.DONE


def run_history(args: argparse.Namespace) -> int:
    history = open_people(args).record(Label.parse(args.person, args.finger)).history
    rows = [
        {
            "time": _local(c.time),
            "change": c.kind,
            "improvements": c.improvements,
            "score": c.score,
            "weights": c.weights,
        }
        for c in history
    ]
    print_rows(args.json, rows)
    return Status.DONE


def run_undo(args: argparse.Namespace) -> int:
    people = open_people(args)
    card = people.undo(Label.parse(args.person, args.finger), None if args.all else 1)
    state = f"has learned images left: {card.improvements}" if card.improvements else "is as it was enrolled"
    print_change(
        args.json,
        people.path,
        {**label_fields(card.label), "improvements": card.improvements},
        f"{card.label} {state}.",
    )
    return Status.DONE


def run_log(args: argparse.Namespace) -> int:
    if args.last is not None and args.last < 1:
        raise FvguiError("--last must be at least 1.")
    if args.changes and args.csv:
        raise FvguiError("--csv writes the attempts. For the changes, use --json.")
    people = open_people(args)
    if args.changes:
        names = "operator", "action", "person", "finger", "path"
        deeds = people.deeds()[: args.last][::-1]
        print_rows(
            args.json,
            [{"time": _local(each.time), **{name: getattr(each, name) for name in names}} for each in deeds],
        )
        return Status.DONE
    if args.csv:
        attempts = people.export_log(args.csv, args.last)
        if args.json:
            print_json({"vault": str(people.path), "csv": str(args.csv), "attempts": len(attempts)})
        tell(f"Wrote {args.csv}, which is not encrypted.")
    elif attempts := people.attempts(args.last):
        print_rows(
            args.json, [asdict(attempt) | {"time": _local(attempt.time)} for attempt in attempts[::-1]]
        )
    else:
        tell(f"No attempt is logged in {people.path}.")
    tell(*attempts.warnings)
    return Status.DONE


def _local(time: datetime) -> str:
    return time.astimezone().isoformat(timespec="seconds")
