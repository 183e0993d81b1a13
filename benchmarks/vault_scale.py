"""Times a vault as it grows.

    python benchmarks/vault_scale.py --sizes 10 1000 10000

The first `--distinct` fingers are different synthetic ones of one image each, enrolled through the product's
own path, and the rest are copies of those. The timed enrolment has five 320×240 images. Times are medians,
with the files in the system's cache.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from scratch import own_keys

from fvgui.capture.images import write_image
from fvgui.domain.person import Finger, Label, Person, new_id
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Claim
from fvgui.people.people import People
from fvgui.synthetic.frames import synthetic_image
from fvgui.vault.admitted import Admitted
from fvgui.vault.codec import image_digests
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.edit import Edit


def milliseconds(work: Callable[[], object], repeats: int = 9) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def label(number: int) -> Label:
    return Label(f"Person {number}", Finger.LEFT_INDEX)


def samples(people: People, number: int, count: int) -> list[Sample | Unusable]:
    return [people.extract(synthetic_image(number, placement)) for placement in range(count)]


def add_copies(people: People, numbers: range, distinct: int) -> None:
    """Enrols a copy of a finger for each number. The probe's own finger, number 0, is not copied."""
    store, original = DiskStore(people.path), cache(lambda number: people.register.record(label(number)))
    for start in range(0, len(numbers), 1000):
        edit = Edit()
        for number in numbers[start : start + 1000]:
            edit.put(person := Person(new_id(), label(number).person))
            edit.save(record := original(1 + number % (distinct - 1)).relabelled(label(number), person.id))
            edit.admitted |= {Admitted(person.id, digest) for digest in image_digests(record).values()}
        store.commit(edit)


def measure(people: People, image: Path) -> dict[str, float]:
    def command(*words: str) -> Callable[[], object]:
        line = [sys.executable, "-m", "fvgui", *words, "--vault", str(people.path)]
        return partial(subprocess.run, line, check=True, capture_output=True)

    five, probe = samples(people, 0, 5), people.extract(synthetic_image(0, 9))
    times = {"enrol, with the search": milliseconds(lambda: people.enrol(label(0), five, replace=True))}
    (edit := Edit()).save(people.register.record(label(0)))
    times["save one finger"] = milliseconds(partial(DiskStore(people.path).commit, edit))
    times["open and list"] = milliseconds(lambda: People(people.path).listing(), 3)
    times["verify, warm"] = milliseconds(lambda: people.decide(probe, Claim("Person 0"), learn=False))
    times["fvgui verify"] = milliseconds(
        command("verify", "--person", "Person 0", "--no-improve", str(image)), 5
    )
    times["fvgui list"] = milliseconds(command("list"), 3)
    times["fvgui identify, first"] = milliseconds(command("identify", str(image)), 1)
    times["fvgui identify"] = milliseconds(command("identify", str(image)), 3)
    assert people.decide(probe, learn=False).label == label(0)
    times["identify, warm"] = milliseconds(lambda: people.decide(probe, learn=False))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 1000, 10_000])
    parser.add_argument("--distinct", type=int, default=500)
    args = parser.parse_args()
    with own_keys() as folder:
        people, image, filled = People(folder / "vault"), folder / "probe.png", 0
        write_image(image, synthetic_image(0, 9))
        for size in sorted(args.sizes):
            for number in range(filled, min(size, args.distinct)):
                people.enrol(label(number), samples(people, number, 1), allow_duplicate=True)
            add_copies(people, range(max(filled, args.distinct), size), args.distinct)
            filled = size
            print(f"{size:,} fingers")
            for name, value in measure(people, image).items():
                print(f"  {name:24}{value:8.1f} ms", flush=True)


if __name__ == "__main__":
    main()
