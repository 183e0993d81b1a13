"""`fvgui extract`: each image's mask, region, vein map and features, as files."""

import argparse
import re

from fvgui.cli import measuring
from fvgui.cli.options import add_command, add_engine_options, chosen_engine, user_path
from fvgui.cli.output import Status, print_json, show


def add_commands(commands: argparse._SubParsersAction) -> None:
    summary = "write each image's mask, region, vein map and features"
    parser = add_command(commands, "extract", run, summary, vault=False)
    parser.add_argument("folder", type=user_path, metavar="DIR", help="images, at any depth")
    parser.add_argument("destination", type=user_path, metavar="OUT", help="a new or empty folder")
    summary = "of the regions and the vein maps, along × around the finger (default: 256x128)"
    parser.add_argument("--size", type=_size, metavar="WxH", help=summary)
    measuring.add_method_option(parser, "write this method's features too; may be repeated")
    measuring.add_process_option(parser)
    add_engine_options(parser)


def run(args: argparse.Namespace) -> int:
    from fvgui.domain.wording import counted
    from fvgui.evaluation.extraction import DEFAULT_SIZE, extract_folder

    engine, size = chosen_engine(args, args.model), args.size or DEFAULT_SIZE
    progress = measuring.terminal_progress()
    intake = extract_folder(
        engine, args.folder, args.destination, size, args.features or (), progress, args.processes
    )
    measuring.tell_reasons("Unusable", intake.unusable)
    written, unusable = len(intake.qualities), len(intake.unusable)
    if args.json:
        print_json(
            {
                "folder": str(args.destination),
                "images": written + unusable,
                "written": written,
                "unusable": unusable,
            }
        )
    else:
        show(
            f"Wrote the stages of {counted(written, 'image')} to {args.destination}. They are not encrypted."
        )
    return Status.DONE if written else Status.RETRY


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,9})(?:[x×](\d{1,9}))?", text.lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 256x128")
    return int(found[1]), int(found[2] or found[1])
