"""`fvgui devices` and `fvgui doctor`."""

import argparse

from fvgui.cli.options import add_command, open_people
from fvgui.cli.output import Status, print_result, print_rows, tell


def add_commands(commands: argparse._SubParsersAction) -> None:
    add_command(commands, "devices", run_devices, "list cameras and USB sensors", vault=False)
    add_command(commands, "doctor", run_doctor, "print versions and problems, for a bug report")


def run_devices(args: argparse.Namespace) -> int:
    from fvgui.capture.catalog import find_devices
    from fvgui.capture.demo import DemoSensor

    found = find_devices()
    rows = [
        {
            "source": each.address,
            "name": each.name,
            "usable": each.is_usable,
            "note": each.problem or each.note,
        }
        for each in found.devices
    ]
    rows.append({"source": "--demo", "name": DemoSensor.name, "usable": True, "note": "Needs no device."})
    print_rows(args.json, rows)
    if found.usb_problem:
        tell(found.usb_problem)
    if not found.sensors:
        tell("No sensor was found. `fvgui --source` also plays an image, a folder or a video.")
    return Status.DONE


def run_doctor(args: argparse.Namespace) -> int:
    from fvgui.station.doctor import examine

    facts, problems = examine(lambda: open_people(args))
    width = max(map(len, facts))
    lines = [f"{name:<{width}}  {value}" for name, value in facts.items()]
    lines += (
        ["", "Problems:", *(f"- {each}" for each in problems)] if problems else ["", "No problems found."]
    )
    print_result(args.json, {**facts, "problems": problems}, *lines)
    return Status.DONE
