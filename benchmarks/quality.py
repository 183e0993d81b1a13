"""What blur, JPEG, a new shape and a dimmed lamp do to an image's quality, and to the verdicts.

    python benchmarks/quality.py DIR [DIR ...]

Both images of a pair are changed. An owner's pair is a finger's first and last image, and a stranger's takes
the last image of the finger before. A blur's sigma is in pixels of a frame that is 320 long.
"""

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from fvgui.capture.images import read_image
from fvgui.datasets.survey import survey_folder
from fvgui.domain.image import Image
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Decision
from fvgui.engine.pipeline import Engine
from fvgui.people.compare import compare
from fvgui.synthetic.camera import as_jpeg

RANDOM = np.random.default_rng(0)


def blurred(image: Image, sigma: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), sigma * max(image.shape) / 320)


def banded(image: Image) -> Image:
    """Six to twenty bands, 10% deep, with soft borders and at another place in each image."""
    phase = np.linspace(0, RANDOM.uniform(6, 20), len(image)) + RANDOM.random()
    shade = (1 + np.tanh(4 * np.sin(2 * np.pi * phase))) / 2
    return (image * (1 - 0.1 * shade[:, None])).round().astype(image.dtype)


CHANGES = {
    "as it is": lambda image: image,
    "JPEG 20": lambda image: as_jpeg(image, 20),
    "blur 6": lambda image: blurred(image, 6),
    "blur 10": lambda image: blurred(image, 10),
    "224×224": lambda image: cv2.resize(image, (224, 224)),
    "lamp bands": banded,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--fingers", type=int, default=100)
    args, engine = parser.parse_args(), Engine()
    for folder in args.folders:
        fingers = survey_folder(folder).fingers[-args.fingers :]
        frames = [read_image(finger.entries[end].path) for finger in fingers for end in (0, -1)]
        for name, change in CHANGES.items():
            found = [engine.extract(change(frame)) for frame in frames]
            qualities = [each.quality for each in found if isinstance(each, Sample)]
            owners, strangers = (
                Counter(compare(engine, found[i], found[i + step]).decision for i in range(0, len(found), 2))
                for step in (1, -1)
            )
            print(
                f"{folder.name}, {name}: quality {np.median([each.value for each in qualities]):.2f}, "
                f"{sum(bool(each.loss) for each in qualities)} of {len(found)} called blurred or compressed; "
                f"owners {', '.join(f'{each} {owners[each]}' for each in Decision)}; "
                f"strangers accepted {strangers[Decision.ACCEPT]}",
                flush=True,
            )


if __name__ == "__main__":
    main()
