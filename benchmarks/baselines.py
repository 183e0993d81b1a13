"""Sets the four classic baselines beside bob.bio.vein's: their output on one input, and their speed.

    python benchmarks/baselines.py VERA --peer PYTHON

PYTHON belongs to an environment with bob.bio.vein. For the output, both get the same unwrapped fingers and
the same settings. For the speed, each goes its own way from an image to a score, on one core.
"""

import argparse
import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from fvgui.baselines.miura import EXTRACTORS, REACH, ClassicBaseline, MiuraMatcher, VeinImage
from fvgui.datasets.survey import survey_folder
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.engine.pipeline import Engine

ON_GREY_LEVELS = EXTRACTORS | {"wide-line": partial(EXTRACTORS["wide-line"], contrast=1)}
"""peer_baselines.py gives bob the same settings."""
INNER = np.s_[:, 6:-6, 6:-6]
"""bob leaves a border blank where its windows do not fit."""


def seconds_to_score(engine: Engine, name: str, images: np.ndarray) -> float:
    method = ClassicBaseline(EXTRACTORS[name])
    reference, times = method.extract(engine.find(images[0])), []
    for image in [*images[1:]] * 10:
        start = time.process_time()
        method.score(reference, method.extract(engine.find(image)))
        times.append(time.process_time() - start)
    return float(np.median(times))


def share_near(veins: np.ndarray, others: np.ndarray) -> float:
    """Of the vein pixels, those that have one of the others' within a pixel."""
    near = [cv2.dilate(each.astype(np.uint8), np.ones((3, 3), np.uint8)) for each in others]
    return float(np.array(near)[veins].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    parser.add_argument("--images", type=int, default=3)
    args = parser.parse_args()
    threadpool_limits(1)
    cv2.setNumThreads(1)
    engine, entries = Engine(threads=1), survey_folder(args.folder).entries
    images = np.array([entry.read() for entry in entries[:: len(entries) // args.images][: args.images]])
    strips = [engine.find(image).strip for image in images]
    greys = np.array([(255 * strip.brightness).clip(0, 255).round() for strip in strips], np.uint8)
    masks, match = np.array([strip.inside for strip in strips]), MiuraMatcher(STRIP_SHAPE, REACH)

    print(
        "Baseline             Equal pixels  Within a pixel  By chance  Scores differ  fvgui      bob  Ratio"
    )
    for name, extractor in ON_GREY_LEVELS.items():
        with tempfile.TemporaryDirectory() as folder:
            np.savez(given := Path(folder, "given.npz"), images=images, greys=greys, masks=masks, reach=REACH)
            script = Path(__file__).with_name("peer_baselines.py")
            peer = json.loads(subprocess.check_output([args.peer, "-W", "ignore", script, name, given]))
        seconds, theirs = seconds_to_score(engine, name, images), np.array(peer["veins"])
        ours = np.array(
            [extractor(grey.astype(np.float32), mask) for grey, mask in zip(greys, masks, strict=True)]
        )
        maps = [VeinImage(each) for each in theirs]
        ours, theirs = ours[INNER], theirs[INNER]
        near, chance = (
            min(share_near(ours, each), share_near(each, ours))
            for each in (theirs, np.roll(theirs, 1, axis=0))
        )
        gap = np.abs([match(maps, probe)[0] for probe in maps] - np.array(peer["scores"])).max()
        print(
            f"{name:<20} {(ours == theirs).mean():12.1%} {near:15.1%} {chance:10.1%} {gap:14.0e} "
            f"{1000 * seconds:4.1f} ms {1000 * peer['seconds']:6.0f} ms {peer['seconds'] / seconds:5.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
