"""Measures the one-frame check for prints: what it costs owners, and which real prints it refuses.

    python benchmarks/prints.py DATA

Every genuine pair of each set that would pass is checked. Each print meets the live images of its finger.
The sets were taken on clean glass, so it also gives what the check for marks costs their owners.
"""

import argparse
from collections import Counter
from itertools import combinations
from pathlib import Path

from fvgui.capture.images import read_image
from fvgui.datasets.survey import survey_folder
from fvgui.domain.verdict import Cause
from fvgui.engine.pipeline import Engine
from fvgui.people.compare import compare
from fvgui.station.station import limit_thread_pools

SETS = "vera", "sdumla", "fvusm", "fvusm-raw", "utfvp", "mmcbnu", "home-made", "two-devices"


def measure_owners(engine: Engine, folder: Path) -> None:
    causes: Counter[Cause] = Counter()
    for finger in survey_folder(folder).fingers:
        samples = [engine.extract(entry.read()) for entry in finger.entries]
        causes.update(compare(engine, *pair).cause for pair in combinations(samples, 2))
    pairs = causes.total()
    retries = (
        f"{cause} {causes[cause]} ({causes[cause] / pairs:.2%})" for cause in (Cause.PRINT, Cause.MARKS)
    )
    print(f"{folder.name:12}{pairs:6,} genuine pairs; a retry for {', '.join(retries)}")


def measure_prints(engine: Engine, data: Path) -> None:
    causes = [
        compare(engine, engine.extract(read_image(live)), engine.extract(read_image(path))).cause
        for path in sorted((data / "vera-prints").iterdir())
        for live in (data / "vera").rglob(f"{path.stem[:-1]}?.png")
    ]
    print("Prints:", ", ".join(f"{count} {cause}" for cause, count in Counter(causes).items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    limit_thread_pools()
    measure_prints(Engine(), data)
    for name in SETS:
        measure_owners(Engine(), data / name)
