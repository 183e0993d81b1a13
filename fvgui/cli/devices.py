"""`fvgui devices`, `sensor` and `doctor`."""

import argparse
from dataclasses import asdict, replace

from fvgui.cli.options import add_command, add_source_option, chosen_source, open_people
from fvgui.cli.output import Status, print_result, print_rows, tell
from fvgui.domain.errors import FvguiError


def add_commands(commands: argparse._SubParsersAction) -> None:
    add_command(commands, "devices", run_devices, "list cameras and USB sensors", vault=False)
    sensor = add_command(commands, "sensor", run_sensor, "show or change a sensor's settings", vault=False)
    add_source_option(sensor)
    sensor.add_argument("--pulse", choices=("on", "off"), help="whether an accept waits for a pulse")
    sensor.add_argument(
        "--crop",
        nargs=4,
        type=float,
        metavar=("LEFT", "TOP", "RIGHT", "BOTTOM"),
        help="cut off so many percent at each side of the picture; 0 0 0 0 gives the whole frame",
    )
    add_source_option(
        add_command(commands, "doctor", run_doctor, "print versions and problems, or try a sensor")
    )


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
            "id": each.source and each.source.id,
        }
        for each in found.devices
    ]
    rows.append(
        {
            "source": "--demo",
            "name": DemoSensor.name,
            "usable": True,
            "note": "Needs no device.",
            "id": "demo",
        }
    )
    print_rows(args.json, rows)
    if found.usb_problem:
        tell(found.usb_problem)
    if not found.sensors:
        tell("No sensor was found. `fvgui --source` also plays an image, a folder or a video.")
    return Status.DONE


def run_sensor(args: argparse.Namespace) -> int:
    from fvgui.capture.settings import Crop, load_settings, save_settings

    if (source := chosen_source(args)) is None:
        raise FvguiError("Give --source. `fvgui devices` lists the sensors.")
    if not source.is_identified:
        tell(
            f"{source.name} is not plugged in, so these settings hold only for a camera that has none of its "
            "own. To set one camera, plug it in or give its id."
        )
    settings = load_settings(source)
    if args.pulse:
        settings = replace(settings, check_pulse=args.pulse == "on")
    if args.crop:
        try:
            settings = replace(settings, crop=settings.as_sensed(Crop.from_margins(*args.crop)))
        except ValueError:
            raise FvguiError("--crop takes percentages that leave a part of the frame.") from None
    if args.pulse or args.crop:
        save_settings(source, settings)
    state = "waits for a pulse" if settings.check_pulse else "does not wait for a pulse, so a print can pass"
    fields = {"source": source.id, "name": source.name, **asdict(settings)}
    lines = [f"On {source.name}, an accept {state}."]
    if settings.crop != Crop():
        margins = ", ".join(f"{each:.0f}%" for each in settings.as_shown(settings.crop).margins)
        lines.append(f"The picture is cropped at its left, top, right and bottom by {margins}.")
    print_result(args.json, fields, *lines)
    return Status.DONE


def run_doctor(args: argparse.Namespace) -> int:
    from fvgui.station.doctor import examine

    source = chosen_source(args)
    people = open_people(args) if source else None
    # Otherwise it is opened within the checks, which report a library that fails to load.
    facts, problems = examine(lambda: people or open_people(args, stays_locked=True))
    findings = []
    if source and people:
        from fvgui.station.station import Station

        with Station(people, source) as station:
            findings = station.check_sensor(tell)
        problems += [
            f"{each.topic} needs a change, as the check says." for each in findings if each.is_good is False
        ]
    width = max(map(len, facts))
    lines = [f"{name:<{width}}  {value}" for name, value in facts.items()]
    if source:
        lines += ["", f"Check of {source.name}:", *map(str, findings)]
    if problems:
        lines += ["", "Problems:", *(f"- {each}" for each in problems)]
    else:
        lines += ["", "No problems found."]
    print_result(
        args.json, {**facts, "sensor_check": list(map(vars, findings)), "problems": problems}, *lines
    )
    return Status.DONE
