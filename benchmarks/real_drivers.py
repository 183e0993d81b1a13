"""Counts the owners who get in through Linux's real camera driver, under flickering light. It uses the rig.

    python -m benchmarks.real_drivers DATA [--control fvgui exposure-only none] [--route camera|usb]

DATA holds sdumla and pulse/fingertips. Each owner is a composite: a real image with a real pulse inside its
finger. The camera has a rolling shutter, and an automatic gain and exposure that hunt. Each owner meets a
camera that fvgui has never seen. The light swings by 30%, in turns from 50 Hz mains and from 60 Hz mains that
beat with the frames at a heart's rate.

    fvgui           the product as it is
    exposure-only   the camera's automatics are off, but flicker is not looked for
    none            the camera refuses to give its automatic exposure and gain up
"""

import argparse
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from benchmarks.scratch import own_keys
from fvgui.capture.catalog import source_for
from fvgui.capture.images import read_image
from fvgui.domain.person import Finger, Label
from fvgui.engine.pipeline import Engine
from fvgui.people.people import People
from fvgui.station.shutter import Shutter
from fvgui.station.station import Station
from rig import visits
from rig.host import guest_scenes, run_in_guest
from rig.image_sensor import Flicker
from rig.plugging import PluggedCamera
from rig.scenes import fingertips, small

CONTROLS = "fvgui", "exposure-only", "none"
FLICKERS = Flicker(100.05, 0.3), Flicker(121.2, 0.3)


def owners(data, count):
    """The left index fingers of the first people, each under a lamp that needs 12 to 28 ms."""
    engine, pulses = Engine(), fingertips(data)
    for number, person in enumerate(sorted((data / "sdumla").iterdir())[:count]):
        pictures = [small(read_image(path)) for path in sorted(person.glob("[Ll]eft/index_*"))]
        probe = pictures[3]
        strip = engine.extract(probe.astype(np.uint8)).strip
        points = np.column_stack([strip.frame_x[strip.inside], strip.frame_y[strip.inside]]).astype(np.int32)
        inside = cv2.fillConvexPoly(np.zeros_like(probe), cv2.convexHull(points), 1)
        needed_ms = 12 + 16 * number / max(1, count - 1)
        light = 0.75 * 255 / np.percentile(probe[inside > 0], 95) * 10 / needed_ms
        pulse = pulses[number * len(pulses) // count]
        yield [each.astype(np.uint8) for each in pictures[:3]], (probe * np.float32(light), pulse, inside)


def prepare(data, count):
    """Enrols the owners from files, outside the guest. Gives their scenes, and a backup with its code."""
    scenes = []
    with own_keys() as folder:
        people = People(folder / "vault", Engine())
        for number, (enrolled, scene) in enumerate(owners(data, count)):
            people.enrol(Label(f"Owner {number}", Finger.LEFT_INDEX), list(map(people.extract, enrolled)))
            scenes.append(scene)
        people.copies.backup(folder / "backup.zip")
        return scenes, (folder / "backup.zip").read_bytes(), people.access.recovery_code()


def measure(control, route, people, scenes):
    accepted = 0
    for number, scene in enumerate(scenes):
        flicker = FLICKERS[number % 2]
        stuck = ("exposure_mode",) if control == "none" else ()
        camera = PluggedCamera(
            picture=visits.EMPTY, serial=f"{control}-{number}", flicker=flicker, stuck=stuck
        )
        camera.preset("exposure", 156)  # A webcam's usual default, which suits neither mains.
        is_blind = mock.patch.object(Shutter, "watch", return_value=None)
        with (
            nullcontext() if control == "fvgui" else is_blind,
            Station(people, source_for(camera.address(route))) as station,
        ):
            visits.lift(station, camera)
            verdict = visits.verify(station, camera, f"Owner {number}", *scene)
            levels = camera.controls()
        camera.unplug()
        accepted += verdict.accepted
        exposure = f"{levels['exposure'] / 10:.1f} ms, gain {levels['gain']}"
        print(f"{control}, {flicker.hertz} Hz, {exposure}: {verdict.decision}. {verdict.reason}")
    print(f"{control}: {accepted} of {len(scenes)} owners were accepted.\n")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--control", nargs="+", choices=CONTROLS, default=CONTROLS)
    parser.add_argument("--route", choices=("camera", "usb"), default="camera")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--in-guest", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.in_guest:
        this = ["-m", "benchmarks.real_drivers"]
        prepared = prepare(args.data, args.count)
        return run_in_guest([*this, *sys.argv[1:], "--in-guest"], prepared, warm_up=[*this, "--help"])
    scenes, backup, code = guest_scenes()
    folder = Path(tempfile.mkdtemp())
    (folder / "backup.zip").write_bytes(backup)
    people = People(folder / "vault", Engine())
    people.copies.restore(folder / "backup.zip", code)
    for control in args.control:
        measure(control, args.route, people, scenes)
    return 0


if __name__ == "__main__":
    sys.exit(main())
