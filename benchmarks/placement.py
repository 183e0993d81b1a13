"""Measures the finder: owners and strangers however a probe lies, and how often a non-finger passes.

    python benchmarks/placement.py [DIR]

Each finger's first image is the reference, as it is. Its last image is the probe, in each of the ways below.
Every probe also meets the references of `STRANGERS` other people. A retry counts as not accepted.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from fvgui.capture.images import read_image
from fvgui.datasets.survey import survey_folder
from fvgui.domain.sample import Sample
from fvgui.engine.pipeline import Engine
from fvgui.synthetic.decoys import decoy
from fvgui.synthetic.scenes import empty_scene

STRANGERS = 40
NON_FINGERS = 5000
SHAPES = [(240, 320), (380, 672), (100, 300), (300, 100), (480, 640)]
RANDOM = np.random.default_rng(2026)


def turned(sample: Sample, keep_size: bool) -> np.ndarray:
    size = np.array(sample.image.shape[::-1])
    move = cv2.getRotationMatrix2D((size / 2).tolist(), RANDOM.uniform(0, 360), 1)
    held = size if keep_size else np.abs(move[:, :2]) @ size
    move[:, 2] += (held - size) / 2
    return cv2.warpAffine(sample.image, move, held.astype(int).tolist())


def in_a_larger_frame(sample: Sample) -> np.ndarray:
    (top, left), (rows, columns) = RANDOM.integers(2 * np.array(sample.image.shape)), sample.image.shape
    return np.pad(sample.image, ((top, 2 * rows - top), (left, 2 * columns - left)), constant_values=10)


def cropped(sample: Sample, margin: float, ends: float = 0.0) -> np.ndarray:
    """For a lying finger. `margin` is in finger widths beyond its edges, and `ends` a share of the frame."""
    outline, columns = sample.outline, sample.image.shape[1]
    pick = (np.min, np.max) if margin >= 0 else (np.median, np.median)
    top = pick[0](outline.first_edge[:, 1]) - margin * outline.width
    bottom = pick[1](outline.second_edge[:, 1]) + margin * outline.width
    return sample.image[
        max(0, round(top)) : round(bottom), round(ends * columns) : round((1 - ends) * columns)
    ]


def one_edge_out(sample: Sample) -> np.ndarray:
    """The frame's border takes 5% to 25% of the finger's width, on one side or the other."""
    outline, cut = sample.outline, RANDOM.uniform(0.05, 0.25) * sample.outline.width
    if RANDOM.random() < 0.5:
        return sample.image[round(np.median(outline.first_edge[:, 1]) + cut) :]
    return sample.image[: round(np.median(outline.second_edge[:, 1]) - cut)]


WAYS: dict[str, Callable[[Sample], np.ndarray]] = {
    "as it is": lambda sample: sample.image,
    "end for end": lambda sample: sample.image[::-1, ::-1],
    "at any angle": lambda sample: turned(sample, keep_size=False),
    "at any angle, corners cut off": lambda sample: turned(sample, keep_size=True),
    "in a frame three times as large": in_a_larger_frame,
    "cropped close": lambda sample: cropped(sample, 0.02),
    "cropped close, and a tenth off each end": lambda sample: cropped(sample, 0.02, 0.1),
    "cropped to a region, with no edge": lambda sample: cropped(sample, -0.08),
    "one edge out of the frame": one_edge_out,
    "mirrored, which is another finger": lambda sample: sample.image[::-1],
}


def measure_ways(engine: Engine, folder: Path) -> None:
    fingers = survey_folder(folder).fingers
    references, probes = (
        [engine.extract(read_image(f.entries[end].path)) for f in fingers] for end in (0, -1)
    )
    usable = [i for i, reference in enumerate(references) if isinstance(reference, Sample)]
    for name, way in WAYS.items():
        owners = strangers = tried = 0
        for own in usable:
            probe = engine.extract(way(probes[own])) if isinstance(probes[own], Sample) else None
            others = [i for i in usable if fingers[i].person != fingers[own].person]
            chosen = [own, *RANDOM.permutation(others)[:STRANGERS]]
            if isinstance(probe, Sample):
                scores = engine.scores([references[i].features for i in chosen], probe.features)
                accepted = scores >= engine.calibration.threshold
                owners, strangers, tried = (
                    owners + accepted[0],
                    strangers + accepted[1:].sum(),
                    tried + len(chosen) - 1,
                )
        print(
            f"{name}: owners {owners} of {len(fingers)} ({owners / len(fingers):.1%}), "
            f"strangers {strangers} of {tried:,}"
        )


def measure_non_fingers(engine: Engine) -> None:
    """From the generators that trained the finder, with seeds that it never saw."""
    for name, draw in (
        ("Text, wood, tiles and clouds", lambda number: decoy(RANDOM, SHAPES[number % len(SHAPES)])),
        ("Those and empty sensors, turned and padded", lambda _: empty_scene(RANDOM, 1.5).image),
    ):
        taken = sum(isinstance(engine.extract(draw(number)), Sample) for number in range(NON_FINGERS))
        print(f"{name}: {taken} of {NON_FINGERS:,} taken for a finger")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", help="without it, non-fingers are tried instead")
    folder, engine = parser.parse_args().folder, Engine()
    if folder:
        measure_ways(engine, folder)
    else:
        measure_non_fingers(engine)


if __name__ == "__main__":
    main()
