"""Folders of labelled synthetic fingers."""

import numpy as np

from fvgui.capture.images import write_image
from tests.fingers import image

OWN_METHOD = """\
from dataclasses import dataclass

import numpy as np


@dataclass
class Profile:
    values: np.ndarray


class Mine:
    def extract(self, sample):
        return Profile(np.abs(np.fft.rfft2(sample.features.veins / 255))[1:9, :9])

    def score(self, reference, probe):
        return -np.linalg.norm(reference.values - probe.values)
"""
"""An analyst's file. Its scores are negative, and its features are of a class of its own."""


def collection(folder, people=2, visits=(3, 2), fingers=("left-index", "right-ring")):
    """The capture panel's layout. `visits` gives the images of each."""
    for person in range(people):
        for number, finger in enumerate(fingers):
            placement = 0
            for visit, count in enumerate(visits, 1):
                home = folder / f"p{person}" / finger / f"visit-{visit}"
                home.mkdir(parents=True)
                for index in range(1, count + 1):
                    write_image(home / f"{index}.pgm", image(1 + person * len(fingers) + number, placement))
                    placement += 1
    return folder


def named(folder, *names):
    """Empty files, which is all that a survey looks at."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def filed(folder, images):
    """`images` maps a path to a finger's number and placement."""
    for name, (finger, placement) in images.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_image(folder / name, image(finger, placement))
    return folder


def scores_csv(path, gap, seed=0, fingers=30):
    """Normal scores, with the genuine ones `gap` deviations higher."""
    random = np.random.default_rng(seed)
    pairs = [(a, b) for a in range(fingers) for b in range(fingers) for _ in range(10 if a == b else 4)]
    rows = (f"f{a},f{b},{random.normal(gap * (a == b)):.5f}\n" for a, b in pairs)
    path.write_text("probe_subject_id,bio_ref_subject_id,score\n" + "".join(rows))
    return path
