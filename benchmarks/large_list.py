"""Times `fvgui list` and the Vault page on a very large vault. It needs Linux.

    python benchmarks/large_list.py FOLDER [--fingers 100000]

The vault is made in FOLDER, with its key, unless it is there from an earlier run. Each person has two copies
of one synthetic template, with no images, which a list never reads. The index is made before the timing.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from scratch import keep_keys_in

from fvgui.domain.person import Finger, Label, Person, new_id
from fvgui.people.people import People
from fvgui.vault.disk_store import DiskStore

FIRST = Label("Person 0", Finger.LEFT_INDEX)


def add_people(vault: Path, numbers: range) -> None:
    """It writes the files straight into place, since a change would wait for the disk."""
    files = DiskStore(vault).files
    record = replace(People(vault).register.record(FIRST), enrolled_images=(), enrolment=None)
    for number in numbers:
        person = Person(new_id(), f"Person {number}")
        labels = (Label(person.name, finger) for finger in (Finger.LEFT_INDEX, Finger.RIGHT_INDEX))
        fingers = (files.fingers.sealed(record.relabelled(label, person.id)) for label in labels)
        for path, content in (*files.people.sealed(person), *fingers):
            path.write_bytes(content.data)
            os.utime(path, (content.stamp or 0, content.stamp or 0))


def make_vault(vault: Path, fingers: int) -> None:
    from fvgui.synthetic.frames import synthetic_image

    people = People(vault)
    people.enrol(FIRST, [people.extract(synthetic_image(0))])
    people.access.acknowledge_code()
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(partial(add_people, vault), [range(first, fingers // 2 + 1, 2) for first in (1, 2)]))


def show_page(vault: Path) -> None:
    """Prints the time from asking for the vault until its page has the list."""
    from PySide6.QtWidgets import QApplication
    from window import open_window, settle

    application = QApplication(["fvgui", "-platform", "offscreen"])
    window = open_window(vault.with_name("vacant"))
    start, busy = time.perf_counter(), time.process_time()
    window.context.open_vault(People(vault, window.context.contents.engine))
    window.show_page("vault")
    settle(window)
    assert len(window.pages.built["vault"].fingers.table.rows) > 1
    print(time.perf_counter() - start, time.process_time() - busy)
    window.close()
    application.quit()


def run(*arguments: str | Path) -> tuple[list[bytes], float, float, int]:
    """Gives Python's output, its seconds by the clock and on the processor, and its peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE)
    lines = child.stdout.read().splitlines()
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return lines, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fingers", type=int, default=100_000)
    parser.add_argument("--page", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    keep_keys_in(args.folder)
    vault = args.folder / "vault"
    if args.page:
        return show_page(vault)
    if not vault.exists():
        make_vault(vault, args.fingers)
    *_, (lines, *listed) = (run("-m", "fvgui", "list", "--vault", vault) for _ in range(2))
    [times], _, _, peak = run(__file__, args.folder, "--page")
    for name, figures in (("fvgui list", listed), ("the Vault page", (*map(float, times.split()), peak))):
        print(f"{name}, {len(lines) - 1:,} fingers:", "{:.2f} s ({:.2f} s of CPU), {} MB".format(*figures))
    return None


if __name__ == "__main__":
    main()
