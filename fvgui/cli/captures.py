"""`fvgui captures`: lists a study's captures, and mends them."""

import argparse
from typing import TYPE_CHECKING

from fvgui.cli.measuring import terminal_progress
from fvgui.cli.options import add_command, open_people
from fvgui.cli.output import Status, local_time, print_change, print_rows, tell
from fvgui.domain.doubt import doubt_words
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger
from fvgui.domain.study import Capture, in_filing_order
from fvgui.domain.wording import counted

if TYPE_CHECKING:
    from fvgui.people.people import People
    from fvgui.people.review import Flag

_SHOWN_ID = 10


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "captures", run, "list a person's captures, or erase or refile some")
    parser.add_argument("--person", metavar="NAME", help="whose to list or renumber")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--review", action="store_true", help="list what is doubted, poor or seemingly misfiled"
    )
    action.add_argument("--delete", nargs="+", metavar="ID", help="erase them; needs --yes")
    action.add_argument("--move", nargs="+", metavar="ID", help="refile them; needs one of the --to options")
    action.add_argument("--approve", nargs="+", metavar="ID", help="take them off the list to review")
    action.add_argument("--renumber", type=int, metavar="VISIT", help="needs --person and --to-visit")
    parser.add_argument("--to", "--to-person", metavar="NAME", help="another person")
    parser.add_argument("--to-finger", "--finger", metavar="FINGER")
    parser.add_argument("--to-visit", "--visit", type=int, metavar="N")
    parser.add_argument(
        "--exchange", action="store_true", help="with --renumber: the other visit gets this number"
    )
    parser.add_argument("--yes", action="store_true", help="confirm --delete")


def run(args: argparse.Namespace) -> int:
    is_renumbering = args.renumber is not None
    has_target = args.to or args.to_finger or args.to_visit is not None
    if is_renumbering and not (args.person and args.to_visit is not None and not (args.to or args.to_finger)):
        raise FvguiError("A visit is renumbered with --person NAME --renumber VISIT --to-visit N.")
    if not is_renumbering and bool(args.move) != bool(has_target):
        raise FvguiError("--move goes with --to NAME, --to-finger FINGER or --to-visit N.")
    if not (args.person or args.review or args.delete or args.move or args.approve):
        raise FvguiError("Give --person NAME to list their captures, or --review.")
    people = open_people(args)
    if ids := args.delete or args.move or args.approve:
        _mend(people, ids, args)
    elif is_renumbering:
        _renumber(people, args)
    else:
        _list(people, args)
    return Status.DONE


def _list(people: "People", args: argparse.Namespace) -> None:
    only, progress = args.person and people.study.get(args.person), terminal_progress()
    outdated = [only.person.id] if only else people.captures.review.outdated()
    for count, person_id in enumerate(outdated, 1):
        people.captures.review.compare(person_id)
        if not only:
            progress.report("Comparing people's captures", count, len(outdated))
    listed = [people.study.get(args.person)] if only else people.study.everyone()
    flags, rows = people.captures.review.flags(listed), []
    for each in listed:
        captures = in_filing_order(each.captures)
        shown = (capture for capture in captures if capture.id in flags or not args.review)
        rows += [_row(each.person.name, capture, flags.get(capture.id), args.json) for capture in shown]
    print_rows(args.json, rows)
    if not rows:
        tell("Nothing is to be reviewed." if args.review else f"{args.person} has no captures.")


def _row(name: str, capture: Capture, flag: "Flag | None", in_full: bool) -> dict[str, object]:
    row: dict[str, object] = {
        "id": capture.id if in_full else capture.id[:_SHOWN_ID],
        "person": name,
        "finger": capture.finger,
        "visit": capture.visit,
        "time": local_time(capture.time),
        "quality": capture.quality,
        "score": capture.comparison and capture.comparison.score,
    }
    if in_full:
        row |= {"doubt": doubt_words(capture.doubt), "kind": capture.kind, "concern": flag and flag.concern}
    return row | {"review": flag and flag.words}


def _mend(people: "People", ids: list[str], args: argparse.Namespace) -> None:
    located = people.captures.locate(ids)
    if args.person and {person.id for person, _ in located} != {people.study.get(args.person).person.id}:
        raise FvguiError(
            f"Not all of these captures are filed under {args.person}. To move them there, use --to."
        )
    ids, some = [capture.id for _, capture in located], counted(len(located), "capture")
    if args.approve:
        people.captures.approve(ids)
        print_change(args.json, people.path, {"approved": ids}, f"Approved {some}.")
    elif args.move:
        done = people.captures.move(
            ids, args.to, args.to_finger and Finger.parse(args.to_finger), args.to_visit
        )
        print_change(args.json, people.path, {"moved": ids}, f"Moved {some}.")
        tell(*done.remarks)
    elif args.yes:
        done = people.captures.delete(ids)
        print_change(args.json, people.path, {"erased": ids}, f"Erased {some}.")
        tell(*done.remarks)
    else:
        raise FvguiError(f"Erasing {some} from {people.path} cannot be undone. Add --yes to confirm it.")


def _renumber(people: "People", args: argparse.Namespace) -> None:
    from fvgui.people.captures import VisitTaken

    try:
        people.captures.renumber(args.person, args.renumber, args.to_visit, exchange=args.exchange)
    except VisitTaken as error:
        raise FvguiError(
            f"{error} Add --exchange to swap the two numbers, or --move captures to join them."
        ) from None
    fields = {"person": args.person, "visit": args.to_visit, "was": args.renumber}
    print_change(args.json, people.path, fields, f"Visit {args.renumber} is now visit {args.to_visit}.")
