"""Times each stage, a decision, one more pair, and the whole `fvgui compare` process.

    python benchmarks/speed.py DIR [--peer PYTHON]

PYTHON is that of a separate environment with `bob.bio.vein==5.0.1 scikit-learn==1.4.2`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fvgui.capture.images import has_image_name, read_image
from fvgui.domain.match import MatchSettings
from fvgui.engine.brightness import working_frame
from fvgui.engine.cells import coarse
from fvgui.engine.icp import outline_slide
from fvgui.engine.network import Network
from fvgui.engine.outline import find_outline
from fvgui.engine.patches import score_patches
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine
from fvgui.engine.quality import judge
from fvgui.engine.search import search
from fvgui.engine.unwrap import unwrap

IMAGES, PEER_IMAGES, PROCESS_RUNS = 200, 12, 9


def timed(name: str, work: Callable[..., Any], *columns: Sequence[Any]) -> tuple[list[Any], float]:
    results, seconds = [], []
    for arguments in zip(*columns, strict=True):
        start = time.perf_counter()
        results.append(work(*arguments))
        seconds.append(time.perf_counter() - start)
    print(f"{name:34}{1e3 * statistics.median(seconds):9.3f} ms")
    return results, statistics.median(seconds)


def time_stages(images: list[Any]) -> None:
    network, settings = Network(SHIPPED_MODEL, None), MatchSettings()
    frames, _ = timed("working frame", working_frame, images)
    outlines, _ = timed("outline", find_outline, frames)
    unwrapped, _ = timed("strip, without specks", unwrap, frames, outlines)
    strips, radii = zip(*unwrapped, strict=True)
    described, _ = timed("network", network.describe, strips, radii)
    features = [found for found, _ in described]
    timed("quality", judge, images, outlines, strips, [float(found.smear) for found in features])
    forms, _ = timed("half-resolution form", coarse, features)
    slides, _ = timed("ICP", lambda a, b: outline_slide(a.edge, b.edge), forms, forms[::-1])
    ranges = settings.roll_range, settings.slide_range
    found, _ = timed("global search", lambda *pair: search(*pair, *ranges), forms, forms[::-1], slides)
    transforms = [result.transform for result in found]
    reach = settings.local_range
    timed(
        "patches", lambda *pair: score_patches(*pair, settings, reach), features, features[::-1], transforms
    )


def time_product(engine: Engine, images: list[Any]) -> tuple[float, float]:
    features = [engine.extract(image).features for image in images]

    def decide(image: Any) -> bool:
        return engine.match(features[0], engine.extract(image).features).score >= engine.calibration.threshold

    _, decision = timed("image to decision", decide, images)
    start = time.perf_counter()
    for probe in features[:50]:
        engine.scores(features, probe)
    pair = (time.perf_counter() - start) / (len(features[:50]) * len(features))
    print(f"{'one more pair (mean)':34}{1e3 * pair:9.3f} ms")
    return decision, pair


def time_processes(paths: list[Path]) -> None:
    def run(*arguments: str | Path) -> Callable[[int], Any]:
        return lambda _: subprocess.run([sys.executable, *arguments], capture_output=True, check=False)

    runs = range(PROCESS_RUNS)
    _, bare = timed("importing the three libraries", run("-c", "import numpy, cv2, onnxruntime"), runs)
    _, whole = timed("fvgui compare", run("-m", "fvgui", "compare", *paths[:2]), runs)
    print(f"{'  times the imports':34}{whole / bare:9.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", type=Path)
    args = parser.parse_args()
    paths = sorted(filter(has_image_name, args.folder.rglob("*")))
    paths = paths[:: max(1, len(paths) // IMAGES)][:IMAGES]
    images = [read_image(path) for path in paths]
    engine = Engine()
    print(f"{len(images)} images, model on the {engine.device}; medians unless stated")
    time_stages(images)
    decision, pair = time_product(engine, images)
    time_processes(paths)
    if args.peer:
        command = [args.peer, Path(__file__).with_name("peer.py"), *paths[:PEER_IMAGES]]
        peer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1])
        for name, theirs, ours in (
            ("decision", peer["image"] + peer["pair"], decision),
            ("pair", peer["pair"], pair),
        ):
            print(f"{'bob.bio.vein, ' + name:34}{1e3 * theirs:9.3f} ms, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
