"""Counts how often the sensor check says that veins show, on real fingers and with their veins blurred away.

    python benchmarks/sensor_check.py DATA/sdumla DATA/vera ...

Each image gets the noise that is left once a good camera's frames are averaged.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from fvgui.capture.images import has_image_name, read_image
from fvgui.domain.sample import Sample
from fvgui.engine.pipeline import Engine
from fvgui.station.sensor_check.findings import of_veins
from fvgui.station.sensor_check.meter import clarity_of

NOISE = 0.5
"""In grey levels."""


def blurred(sample: Sample, share_of_width: float, is_inside_only: bool) -> np.ndarray:
    """Inside only, the edges stay sharp, as under visible light. Otherwise it is a lens out of focus."""
    image, outline = sample.image.astype(np.float32), sample.outline
    mask = np.full(image.shape, not is_inside_only, np.float32)
    cv2.fillPoly(mask, [np.concatenate([outline.first_edge, outline.second_edge[::-1]]).astype(np.int32)], 1)
    light, weight = (
        cv2.GaussianBlur(each, (0, 0), outline.width * share_of_width) for each in (image * mask, mask)
    )
    return np.where(mask > 0, light / (weight + 1e-6), image)


CASES = {
    "as it is": lambda sample: sample.image,
    "inside 1/20": lambda sample: blurred(sample, 1 / 20, True),
    "inside 1/10": lambda sample: blurred(sample, 1 / 10, True),
    "all 1/16": lambda sample: blurred(sample, 1 / 16, False),
}
"""The blur is a share of the finger's width."""


def shows_veins(engine: Engine, picture: np.ndarray, random: np.random.Generator) -> bool:
    noisy = picture + NOISE * random.standard_normal(picture.shape, np.float32)
    found = engine.extract((256 * noisy).clip(0, 65535).astype(np.uint16))
    return bool(of_veins(clarity_of(found) if isinstance(found, Sample) else None).is_good)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--images", type=int, default=40, help="drawn from each folder")
    args = parser.parse_args()
    engine, random = Engine(threads=1), np.random.default_rng(1)
    print(f"{'Veins show in':20}{'fingers':>9}", *(f"{name:>12}" for name in CASES))
    for folder in args.folders:
        paths = sorted(filter(has_image_name, folder.rglob("*")))
        found = (engine.extract(read_image(paths[n])) for n in random.permutation(len(paths))[: args.images])
        samples = [each for each in found if isinstance(each, Sample)]
        counts = (sum(shows_veins(engine, case(each), random) for each in samples) for case in CASES.values())
        print(f"{folder.name:20}{len(samples):9}", *(f"{count:12}" for count in counts), flush=True)


if __name__ == "__main__":
    main()
