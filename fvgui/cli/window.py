"""`fvgui` with no command: the window."""

import argparse

from fvgui.cli.options import add_vault_option


def add_options(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--demo", action="store_true", help="use the simulated sensor, with a vault of its own"
    )
    source.add_argument("--source", metavar="S", help="an image, a folder, a video, camera:N or usb:VID:PID")
    add_vault_option(parser)
    parser.set_defaults(run=open_window)


def open_window(args: argparse.Namespace) -> int:
    # On Windows, ONNX Runtime fails to load once Qt has.
    import fvgui.engine.pipeline  # noqa: F401
    from fvgui.capture.catalog import source_for
    from fvgui.capture.demo import DemoSensor
    from fvgui.ui.system_libraries import check_window_can_open

    source = DemoSensor() if args.demo else None if args.source is None else source_for(args.source)
    check_window_can_open()

    from fvgui.ui.application import run_window

    return run_window(args.vault, source)
