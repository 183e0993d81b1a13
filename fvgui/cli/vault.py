"""The commands that look after a vault as a whole."""

import argparse
import sys

from fvgui.cli.options import (
    CODE_IS_ASKED,
    add_command,
    announce_new_vault,
    ask_secret,
    open_people,
    user_path,
)
from fvgui.cli.output import Status, print_change, print_result, tell
from fvgui.domain.errors import FvguiError


def add_commands(commands: argparse._SubParsersAction) -> None:
    recovery = add_command(commands, "recovery", run_recovery, "show the vault's recovery code, or use it")
    recovery.add_argument(
        "--use", nargs="?", const="", metavar="CODE", help=f"open the vault here; {CODE_IS_ASKED}"
    )

    recovery.add_argument("--replace", action="store_true", help="make a new code, when this one has leaked")

    passphrase = add_command(
        commands, "passphrase", run_passphrase, "open the vault by a passphrase, not a stored key"
    )
    choice = passphrase.add_mutually_exclusive_group()
    choice.add_argument(
        "--new-file", type=user_path, metavar="FILE", help="holds it; otherwise it is asked for"
    )
    choice.add_argument("--remove", action="store_true", help="return to a key that this machine stores")

    backup = add_command(commands, "backup", run_backup, "write the whole vault to one encrypted file")
    backup.add_argument("file", type=user_path, metavar="FILE")
    backup.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")

    restore = add_command(commands, "restore", run_restore, "make a new vault from a backup")
    restore.add_argument("file", type=user_path, metavar="FILE")
    restore.add_argument("--code", nargs="?", const="", help=f"the recovery code; {CODE_IS_ASKED}")

    model = add_command(commands, "model", run_model, "show the vault's model, or switch to another")
    choice = model.add_mutually_exclusive_group()
    choice.add_argument(
        "--use", type=user_path, metavar="FILE.onnx", help="switch, and rebuild every template"
    )
    choice.add_argument("--reset", action="store_true", help="return to the shipped model")


def run_recovery(args: argparse.Namespace) -> int:
    if args.replace and args.use is not None:
        raise FvguiError("Use the code first, and replace it with a second command.")
    people = open_people(args, stays_locked=args.use is not None)
    if args.use is None:
        code = people.access.replace_code() if args.replace else people.access.recovery_code()
        if args.replace:
            tell("The old code no longer opens this vault. It still opens earlier backups: replace those.")
        people.access.acknowledge_code()
        print_result(args.json, {"vault": str(people.path), "recovery_code": code}, code)
    else:
        people.access.use_code(args.use or ask_secret("Recovery code"))
        print_result(args.json, {"vault": str(people.path)}, f"{people.path} now opens on this machine.")
    return Status.DONE


def run_passphrase(args: argparse.Namespace) -> int:
    from fvgui.vault.access import NEW_CODE

    people = open_people(args)
    people.access.recovery_code()  # A missing vault or key fails before anything is typed.
    new = None if args.remove else ask_secret("New passphrase", args.new_file)
    if new is not None and not args.new_file and sys.stdin.isatty() and ask_secret("The same again") != new:
        raise FvguiError("The two differ. Nothing was changed.")
    code = people.access.set_passphrase(new)
    text = (
        "This machine stores the key again."
        if args.remove
        else "The passphrase is set. Keep the recovery code safe."
    )
    print_change(args.json, people.path, {"passphrase": not args.remove, "new_recovery_code": code}, text)
    if code:
        tell(NEW_CODE, f"Recovery code: {code}")
    return Status.DONE


def run_backup(args: argparse.Namespace) -> int:
    if args.file.exists() and not args.overwrite:
        raise FvguiError(f"{args.file} exists. Add --overwrite to replace it.")
    people = open_people(args)
    tell(*people.copies.backup(args.file))
    text = f"Wrote {args.file}. On another machine it needs the code that `fvgui recovery` shows."
    print_change(args.json, people.path, {"backup": str(args.file)}, text)
    return Status.DONE


def run_restore(args: argparse.Namespace) -> int:
    from fvgui.vault.errors import Locked, MissingKey

    if args.demo:
        raise FvguiError("The demo's vault makes itself. Restore to another with --vault.")
    people = open_people(args)
    code = ask_secret("Recovery code") if args.code == "" else args.code
    try:
        try:
            done = people.copies.restore(args.file, code)
        except Locked:
            done = people.copies.restore(args.file, code, ask_secret("Passphrase", args.passphrase_file))
    except MissingKey as error:
        raise MissingKey(f"{error} Add --code to enter it." if code is None else str(error)) from None
    tell(*done.warnings)
    fields = {
        "vault": str(people.path),
        "fingers": done.fingers,
        "left_out": done.left_out,
        "knows_later": done.knows_later,
    }
    print_result(args.json, fields, f"Restored to {people.path}. Fingers: {done.fingers}.")
    return Status.DONE


def run_model(args: argparse.Namespace) -> int:
    people = open_people(args)
    if args.use or args.reset:
        try:
            listing = people.upkeep.switch_model(args.use)
        finally:
            announce_new_vault(people)
        tell(*listing.damaged)
        tell(f"Templates ready for this model: {len(listing.cards)}.")
    tell(*people.tuning.warnings())
    own, engine = None if people.tuning.has_outdated_model() else people.tuning.model(), people.engine
    name = own.name if own else engine.model_path.name
    calibrated, threshold = people.tuning.calibration() is not None, engine.calibration.threshold
    fields = {
        "model": name,
        "shipped": own is None,
        "hash": engine.model_hash,
        "threshold": threshold,
        "calibrated": calibrated,
        "vault": str(people.path),
    }
    text = (
        f"Model: {name}{'' if own else ' (shipped)'}",
        f"Hash: {engine.model_hash}",
        f"Threshold: {threshold:.3f}{' (calibrated for this vault)' if calibrated else ''}",
        f"Vault: {people.path}",
    )
    print_result(args.json, fields, *text)
    return Status.DONE
