"""The commands that bring images in and take them out: `import`, `export` and `merge`."""

import argparse
from functools import partial

from fvgui.cli import measuring
from fvgui.cli.options import (
    CODE_IS_ASKED,
    add_command,
    announce_new_vault,
    ask_secret,
    check_receipt_file,
    label_fields,
    open_people,
    user_path,
)
from fvgui.cli.output import Status, print_change, print_rows, show, tell
from fvgui.domain.errors import FvguiError
from fvgui.domain.wording import counted


def add_commands(commands: argparse._SubParsersAction) -> None:
    load = add_command(commands, "import", run_import, "enrol every finger of a labelled folder")
    load.add_argument("folder", type=user_path, metavar="DIR")
    load.add_argument("--pattern", default="", help="for an unknown layout, as for evaluate")
    load.add_argument("--preview", action="store_true", help="only list what the folder holds")

    export = add_command(
        commands, "export", run_export, "write images in the open: a person's, or a data set"
    )
    export.add_argument("folder", type=user_path, metavar="DIR", help="a new or empty folder")
    choice = export.add_mutually_exclusive_group(required=True)
    choice.add_argument("--person", metavar="NAME", help="with their templates")
    choice.add_argument("--all", action="store_true", help="as a data set that evaluate and import read")
    data_set = export.add_argument_group("with --all")
    data_set.add_argument("--pseudonyms", action="store_true", help="no name or path is in it")
    data_set.add_argument(
        "--recipient", metavar="NAME", help="keep the pseudonyms the same for this recipient"
    )
    data_set.add_argument("--everyone", action="store_true", help="also the people who are not in the study")
    data_set.add_argument("--only", action="append", metavar="NAME", help="this person; may be repeated")
    data_set.add_argument(
        "--visit", action="append", type=int, metavar="N", help="this visit; may be repeated"
    )
    data_set.add_argument(
        "--note", action="append", metavar="HEADING", help="include this note; may be repeated"
    )

    merge = add_command(commands, "merge", run_merge, "add another vault's backup to this vault")
    merge.add_argument("file", type=user_path, metavar="BACKUP")
    merge.add_argument("--code", nargs="?", const="", help=f"that vault's recovery code; {CODE_IS_ASKED}")
    merge.add_argument("--preview", action="store_true", help="only show what it would do")
    merge.add_argument(
        "--yes", action="store_true", help="needed if it would erase someone who withdrew there"
    )
    merge.add_argument(
        "--receipt", type=user_path, metavar="FILE", help="write their receipts to this text file"
    )


def run_import(args: argparse.Namespace) -> int:
    from fvgui.datasets.importing import import_set
    from fvgui.station.station import limit_thread_pools

    limit_thread_pools()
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
    for name, reason in done.left_out.items():
        if name not in survey.skipped:
            tell(f"Left out {name}: {reason}")
    for name, reason in done.not_in_template.items():
        tell(f"Kept {name}, but not in the template: {reason}")
    if done.guessed:
        tell(f"{len(done.guessed):,} fingers have unknown names, and got their person's first free label.")
    fields = {
        "enrolled": len(done.enrolled),
        "images": done.images,
        "known": done.known,
        "left_out": [{"name": name, "reason": reason} for name, reason in done.left_out.items()],
        "not_in_template": [
            {"name": name, "reason": reason} for name, reason in done.not_in_template.items()
        ],
    }
    print_change(args.json, people.path, fields, str(done))
    return Status.DONE


def run_export(args: argparse.Namespace) -> int:
    for option in ("pseudonyms", "recipient", "everyone", "only", "visit", "note"):
        if getattr(args, option) and not args.all:
            raise FvguiError(f"--{option} goes with --all.")
    if args.recipient is not None and not args.pseudonyms:
        raise FvguiError("--recipient goes with --pseudonyms.")
    people = open_people(args)
    if args.all:
        from fvgui.datasets.exporting import ExportChoice, Exported, export_set, review_warning

        def announce(so_far: Exported) -> None:
            if so_far.to_review:
                tell(f"{review_warning(so_far.to_review)} `fvgui captures --review` lists them.")

        choice = ExportChoice(
            args.only, args.visit, args.note or (), args.pseudonyms, args.recipient, args.everyone
        )
        done = export_set(people, args.folder, choice, measuring.terminal_progress(), announce)
        fields = {
            "folder": str(args.folder),
            "images": done.images,
            "people": done.people,
            "left_out": done.left_out,
            "to_review": done.to_review,
            "not_in_study": done.outsiders,
        }
        print_change(args.json, people.path, fields, f"Wrote {done} to {args.folder}.")
        tell(*(f"Left out: {each}" for each in done.left_out))
        if done.outsiders:
            outsiders = counted(done.outsiders, "person who is", "people who are")
            tell(f"Left out: {outsiders} not in the study. Add --everyone to export them too.")
    else:
        labels, damaged = people.copies.export_person(args.person, args.folder)
        tell(*(f"Left out: {each}" for each in damaged))
        for label in labels:
            folder = args.folder / label.finger
            print_change(
                args.json,
                people.path,
                {**label_fields(label), "folder": str(folder)},
                f"Wrote {label} to {folder}.",
            )
    tell("These files are not encrypted.")
    return Status.DONE


def run_merge(args: argparse.Namespace) -> int:
    from fvgui.people.merge import WouldErase
    from fvgui.vault.errors import MissingKey

    if args.demo:
        raise FvguiError("The demo's vault holds synthetic fingers alone. Merge into another with --vault.")
    check_receipt_file(args.receipt)
    people = open_people(args)
    people.study.plan()  # If it is this vault's own key that is missing, that is said first.
    code = ask_secret("Recovery code") if args.code == "" else args.code
    progress = partial(measuring.terminal_progress().report, "Comparing people")
    try:
        report = people.copies.merge(
            args.file, code, preview=args.preview, may_erase=lambda _: args.yes, on_progress=progress
        )
    except WouldErase as refusal:
        tell(*(f"{kind}: {text}" for kind, text in refusal.report.lines))
        raise FvguiError(f"{refusal} Add --yes to go on, and --receipt FILE to keep the receipts.") from None
    except MissingKey as error:
        raise FvguiError(f"{error} Add --code to enter it.") from None
    finally:
        announce_new_vault(people)
    fields = {
        "preview": args.preview,
        "added": report.added,
        "fingers": report.fingers,
        "captures": report.captures,
        "updated": report.updated,
        "erased": [each.person.name for each in report.erased],
        "left_out": report.left_out,
        "conflicts": report.conflicts,
        "damage": report.damage,
    }
    print_lines = tell if args.json else show
    print_lines(*(f"{kind}: {text}" for kind, text in report.lines))
    print_change(
        args.json, people.path, fields, f"{'It would add' if args.preview else 'Added'} {report.summary}."
    )
    if report.erased and not args.preview:
        tell(*(line for each in report.erased for line in ("", *each.text.splitlines())))
        if args.receipt:
            people.copies.save_receipts(args.receipt, report.erased)
    return Status.DONE
