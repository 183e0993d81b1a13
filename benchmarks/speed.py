"""Times the engine on one core: its stages, its decisions and a whole process.

    python benchmarks/speed.py DIR [--beside CHECKOUT] [--peer PYTHON]

CHECKOUT holds another commit of fvgui, which takes turns with this one. PYTHON belongs to an environment with
bob.bio.vein.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fvgui.capture.images import read_image
from fvgui.datasets.survey import survey_folder
from fvgui.engine.describing.features import (
    INPUT,
    PRESENCE,
    PRESENCE_OUTPUTS,
    Reading,
    describe,
    load_vein_network,
)
from fvgui.engine.describing.quality import measure_quality
from fvgui.engine.describing.strip import unwrap
from fvgui.engine.finding.finder import Finder
from fvgui.engine.finding.frame import Frame
from fvgui.engine.glass.check import MarkChecker
from fvgui.engine.lamp_bands import without_bands
from fvgui.engine.matching.registration import laid_together
from fvgui.engine.networks import Network
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import SHIPPED_MODEL

FINGERS, PEER_IMAGES, ROUNDS, PROCESS_RUNS = 200, 12, 5, 9
HERE = Path(__file__).resolve().parent


def timed(name: str, work: Callable[..., Any], *columns: Sequence[Any]) -> tuple[list[Any], float]:
    results, seconds = [], []
    for arguments in zip(*columns, strict=True):
        start = time.perf_counter()
        results.append(work(*arguments))
        seconds.append(time.perf_counter() - start)
    print(f"{name:34}{1e3 * statistics.median(seconds):9.3f} ms")
    return results, statistics.median(seconds)


def time_stages(images: list[Any]) -> None:
    folder = SHIPPED_MODEL.parent
    frames = [Frame(image) for image in images]
    veins, presence = load_vein_network(SHIPPED_MODEL), Network(folder / PRESENCE, INPUT, PRESENCE_OUTPUTS)
    timed("lamp bands", without_bands, images)
    outlines, _ = timed("outline", Finder(folder, DEFAULTS).find, frames)
    strips, _ = timed("strip", partial(unwrap, parameters=DEFAULTS), frames, outlines)
    timed("quality", partial(measure_quality, parameters=DEFAULTS), images, strips)
    readings, _ = timed("reading", lambda strip: Reading.of(strip.brightness, strip.inside, DEFAULTS), strips)
    timed("presence", lambda reading: presence.run(reading.planes), readings)
    described, _ = timed("features", partial(describe, veins, parameters=DEFAULTS), strips, readings)
    firsts, seconds = described[::2], described[1::2]
    laid, _ = timed(
        "registering a genuine pair", partial(laid_together, parameters=DEFAULTS), firsts, seconds
    )
    check = MarkChecker(folder, DEFAULTS)
    timed("check for marks", lambda first, found: check(first, *found[:2]), firsts, laid)
    timed("features end for end", lambda features: features.turned(), firsts)


def time_decisions(paths: list[Path], checkouts: list[Path]) -> dict[str, float]:
    """Each figure is the least of its rounds' medians, since a busy host only ever adds time."""
    rounds: list[list[dict[str, float]]] = [[] for _ in checkouts]
    for _ in range(ROUNDS):
        for checkout, results in zip(checkouts, rounds, strict=True):
            command, environment = [sys.executable, HERE / "timing.py", *paths], {"PYTHONPATH": str(checkout)}
            done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=True)
            results.append(json.loads(done.stdout))
    ours, *others = ({name: min(each[name] for each in results) for name in results[0]} for results in rounds)
    for name, seconds in ours.items():
        beside = "".join(
            f"; beside {1e3 * other[name]:.3f} ms, {seconds / other[name]:.2f} times" for other in others
        )
        print(f"{name:34}{1e3 * seconds:9.3f} ms{beside}")
    return ours


def time_processes(paths: list[Path]) -> None:
    def run(*arguments: str | Path) -> Callable[[int], Any]:
        return lambda _: subprocess.run([sys.executable, *arguments], capture_output=True, check=False)

    runs = range(PROCESS_RUNS)
    _, bare = timed("importing the three libraries", run("-c", "import numpy, cv2, onnxruntime"), runs)
    _, whole = timed("fvgui compare", run("-m", "fvgui", "compare", *paths[:2]), runs)
    print(f"{'  times the imports':34}{whole / bare:9.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--peer", type=Path)
    args = parser.parse_args()
    paths = [
        entry.path for finger in survey_folder(args.folder).fingers[:FINGERS] for entry in finger.entries[:2]
    ]
    print(f"{len(paths)} images; medians")
    time_stages([read_image(path) for path in paths])
    ours = time_decisions(paths, [HERE.parent, *filter(None, [args.beside])])
    time_processes(paths)
    if args.peer:
        command = [args.peer, HERE / "peer.py", *paths[:PEER_IMAGES]]
        peer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1])
        for name, theirs, mine in (
            ("decision", peer["image"] + peer["pair"], ours["accept, image against a sample"]),
            ("pair", peer["pair"], ours["one more pair"]),
        ):
            print(f"{'bob.bio.vein, ' + name:34}{1e3 * theirs:9.3f} ms, {theirs / mine:.1f} times as long")


if __name__ == "__main__":
    main()
