"""Lays the same dust and scratches over every image of a set, and evaluates the copies.

    python benchmarks/dirt.py DIR [--strength light|heavy]

The marks are drawn on whole frames, by other code than that which soils the training strips.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from fvgui.capture.images import has_image_name, read_image, write_image

# Specks, scratches, and the share of the light that the darkest of them takes.
STRENGTHS = {"light": (40, 4, 0.3), "heavy": (120, 12, 0.6)}


def dirty_glass(shape: tuple[int, ...], strength: str, seed: int = 0) -> np.ndarray:
    """The share of light that passes at each pixel."""
    specks, scratches, darkest = STRENGTHS[strength]
    random = np.random.default_rng(seed)
    size, unit = np.array(shape[::-1]), max(shape) / 320
    marks = np.zeros(shape, np.uint8)
    for _ in range(specks):
        radius = round(unit * random.uniform(0.6, 3.4))
        cv2.circle(marks, random.integers(size).tolist(), radius, int(random.integers(100, 256)), -1)
    for _ in range(scratches):
        start, end = random.integers(size, size=(2, 2)).tolist()
        cv2.line(marks, start, end, int(random.integers(100, 256)), round(unit * random.uniform(0.6, 2.2)))
    return 1 - darkest * cv2.GaussianBlur(marks.astype(np.float32) / 255, (0, 0), 0.8 * unit)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--strength", choices=STRENGTHS, default="heavy")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for path in filter(has_image_name, args.folder.rglob("*")):
            image = read_image(path)
            copy = Path(scratch, path.relative_to(args.folder)).with_suffix(".png")
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_image(copy, (image * dirty_glass(image.shape, args.strength)).round().astype(image.dtype))
        return subprocess.run([sys.executable, "-m", "fvgui", "evaluate", scratch], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
