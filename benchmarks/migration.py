"""Times the migration of a large format 1 vault, and its merge into a vault of as many other people.

    python benchmarks/migration.py FOLDER --old CHECKOUT [--people 1000]

CHECKOUT is of commit 19b9547, which writes the two vaults into FOLDER. They are kept for the next run. Each
person has one enrolled synthetic finger of their own, and ten captures of 320×240.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from unittest.mock import patch

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import ANYONE
from fvgui.people.people import People
from fvgui.synthetic.frames import synthetic_image

CAPTURES = 10


def write_as_0_2_0(vault: Path, numbers: range) -> None:
    """Runs with the old checkout on the path."""
    import numpy as np

    from fvgui.domain.study import Participant
    from fvgui.people.study import shot

    people = People(vault)
    people.study.add([Participant(f"P{number}", date.today()) for number in numbers])
    for number in numbers:
        image, name = synthetic_image(number), f"P{number}"
        people.enrol(Label(name, Finger.LEFT_INDEX), [people.engine.extract(image)], allow_duplicate=True)
        shots = [
            shot(np.roll(image, n, 1), Finger.LEFT_INDEX, 1 + n % 2, "camera", 1) for n in range(CAPTURES)
        ]
        people.study.keep(name, shots)


def timed(name: str, work: Callable[[], object]) -> None:
    start = time.perf_counter()
    result = work()
    print(f"{name}: {time.perf_counter() - start:.1f} s", getattr(result, "summary", ""), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--old", type=Path)
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--write", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    folder, keyring = args.folder.absolute(), "keyring.backends.fail.Keyring"
    os.environ.update(XDG_CONFIG_HOME=str(folder / "config"), PYTHON_KEYRING_BACKEND=keyring)
    if args.write:
        with patch("os.fsync"):
            for side, name in enumerate("ab"):
                write_as_0_2_0(folder / name, range(side * args.people, (side + 1) * args.people))
        return
    if not (folder / "b").exists():
        subprocess.run(
            [sys.executable, *sys.argv, "--write"], env=os.environ | {"PYTHONPATH": str(args.old)}, check=True
        )
    shutil.rmtree(run := folder / "run", ignore_errors=True)
    first, second = (People(shutil.copytree(folder / name, run / name)) for name in "ab")
    os.sync()
    timed("migrate", first.study.plan)
    # Once, after any upgrade that brings another model. It is no part of the migration or the merge.
    timed("bring the templates up to date", lambda: first.upkeep.renew(ANYONE))
    second.upkeep.renew(ANYONE)
    timed("back up", lambda: first.copies.backup(run / "a.zip"))
    timed(
        "merge into an empty vault", lambda: People(run / "empty", first.engine).copies.merge(run / "a.zip")
    )
    timed("merge into one of as many others", lambda: second.copies.merge(run / "a.zip"))
    timed("merge again", lambda: second.copies.merge(run / "a.zip"))
    shutil.rmtree(run)


if __name__ == "__main__":
    main()
