"""Gives every image of a set the same faults of a sensor, and evaluates the copies.

    python benchmarks/dirt.py DIR [FAULT...] [--protocol templates]

The marks are drawn on whole frames, by other code than that which soils the training strips.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from fvgui.capture.images import has_image_name, read_image, write_image
from fvgui.domain.image import white_level
from fvgui.engine.pipeline import Engine
from fvgui.workflow.evaluation.evaluate import evaluate
from fvgui.workflow.evaluation.options import Options, Protocol
from fvgui.workflow.evaluation.survey import survey_folder

SPECKS, SCRATCHES, DARKEST = 120, 12, 0.6
NOISE = np.random.default_rng(1)


def blurred(plane: np.ndarray, sigma: float) -> np.ndarray:
    """Like every length here, `sigma` is in pixels of a frame that is 320 long."""
    return cv2.GaussianBlur(plane, (0, 0), sigma * max(plane.shape) / 320)


@cache
def dusty_glass(shape: tuple[int, ...], softness: float) -> np.ndarray:
    """The share of light that passes at each pixel."""
    random = np.random.default_rng(0)
    size, unit = np.array(shape[::-1]), max(shape) / 320
    marks = np.zeros(shape, np.uint8)
    for _ in range(SPECKS):
        radius = round(unit * random.uniform(0.6, 3.4))
        cv2.circle(marks, random.integers(size).tolist(), radius, int(random.integers(100, 256)), -1)
    for _ in range(SCRATCHES):
        start, end = random.integers(size, size=(2, 2)).tolist()
        cv2.line(marks, start, end, int(random.integers(100, 256)), round(unit * random.uniform(0.6, 2.2)))
    return 1 - DARKEST * blurred(marks.astype(np.float32) / 255, softness)


@cache
def mottled_glass(shape: tuple[int, ...], grain: float, spread: float) -> np.ndarray:
    field = blurred(np.random.default_rng(0).standard_normal(shape), grain)
    return 1 + spread * field / field.std()


# Each takes and gives brightness from 0 to 1.
FAULTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "dust": lambda frame: frame * dusty_glass(frame.shape, 0.8),
    "soft-dust": lambda frame: frame * dusty_glass(frame.shape, 2.2),
    "smear": lambda frame: frame * mottled_glass(frame.shape, 4, 0.03),
    "thick-smear": lambda frame: frame * mottled_glass(frame.shape, 4, 0.08),
    "fixed-noise": lambda frame: frame * mottled_glass(frame.shape, 0.6, 0.03),
    "noise": lambda frame: frame + NOISE.normal(0, 0.03, frame.shape),
    "blur": lambda frame: blurred(frame, 4),
    "dark": lambda frame: frame / 8,
    "half-lit": lambda frame: frame * np.where(np.arange(frame.shape[1]) < 0.53 * frame.shape[1], 1, 0.05),
}


def write_copies(folder: Path, fault: str, target: Path) -> None:
    for path in sorted(filter(has_image_name, folder.rglob("*"))):
        image = read_image(path)
        white = white_level(image)
        copy = (target / path.relative_to(folder)).with_suffix(".png")
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_image(copy, (FAULTS[fault](image / white).clip(0, 1) * white).round().astype(image.dtype))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=f"{', '.join(FAULTS)}; all by default")
    parser.add_argument("--protocol", type=Protocol, choices=list(Protocol), default=Protocol.PAIRS)
    args = parser.parse_args()
    if unknown := set(args.faults) - set(FAULTS):
        parser.error(f"no such fault: {', '.join(unknown)}")
    for fault in args.faults or FAULTS:
        with tempfile.TemporaryDirectory() as scratch:
            write_copies(args.folder, fault, Path(scratch))
            result = evaluate(Engine(), survey_folder(Path(scratch)), Options(args.protocol, searches=0))
        passed = (
            f"{scores.false_matches(result.threshold)} of {len(scores.impostor):,}"
            for scores in filter(None, [result.scores, result.same_person])
        )
        print(
            f"{fault}: EER {result.eer:.2%}, FNMR {result.scores.fnmr(result.threshold):.2%}, "
            f"{len(result.sides.unusable)} unusable images, accepts {'; of one person '.join(passed)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
