"""How many correct answers the shortlist would lose in a vault of 10,000 fingers.

    python benchmarks/shortlist.py DIR

The set's other fingers, each image also mirrored, stand in for the rest of the vault. A rank among
them is scaled up to its size, and so is the number that the first pass keeps.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from fvgui.capture.images import read_image
from fvgui.datasets.survey import survey_folder
from fvgui.domain.sample import Sample
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.building import generate
from fvgui.engine.templates.gallery import Gallery
from fvgui.people.policy.scoring import accept_threshold

VAULT_SIZE = 10_000
MIRRORS = [(), (0,)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    engine, fingers = Engine(), survey_folder(parser.parse_args().folder).fingers
    strangers, owners, own = [], [], [[] for _ in fingers]
    for number, finger in enumerate(fingers):
        for entry in finger.entries:
            image = read_image(entry.path)
            for axes in MIRRORS:
                if isinstance(sample := engine.extract(np.flip(image, axes)), Sample):
                    strangers.append(sample.features)
                    owners.append(number)
                    if not axes:
                        own[number].append(sample.features)
    templates = [generate(images[: max(1, len(images) // 2)], [], DEFAULTS).features for images in own]
    gallery, threshold = Gallery([*templates, *strangers], DEFAULTS), accept_threshold(engine, VAULT_SIZE)

    fewest, share = DEFAULTS.second_pass
    scaled = replace(DEFAULTS, shortlist=round(DEFAULTS.shortlist * len(strangers) / VAULT_SIZE) or 1)
    scaled = replace(scaled, second_pass=(0, max(fewest / VAULT_SIZE, share)))
    ranks, missed = [], 0
    for number, (template, images) in enumerate(zip(templates, own, strict=True)):
        others = [each for each, owner in zip(strangers, owners, strict=True) if owner != number]
        crowd = Gallery([template, *others], scaled)
        for probe in images[len(images) // 2 :]:
            if engine.scores([template], probe)[0] >= threshold:
                likeness = gallery.likeness(probe)
                rivals = likeness[len(templates) :][np.array(owners) != number]
                ranks.append(np.mean(rivals >= likeness[number]) * VAULT_SIZE)
                missed += 0 not in crowd.shortlist(probe)
    print(f"{len(ranks):,} correct answers among {len(strangers):,} strangers' images: {missed} lost")
    print(f"The worst had {max(ranks):.0f} fingers ahead of it, and the shortlist holds {DEFAULTS.shortlist}")

    vault = [strangers[index % len(strangers)] for index in range(VAULT_SIZE)]
    gallery, seconds = Gallery(vault, DEFAULTS), []
    for images in own[:31]:
        start = time.perf_counter()
        engine.scores([vault[index] for index in gallery.shortlist(images[-1])], images[-1])
        seconds.append(time.perf_counter() - start)
    print(f"Shortlisting {VAULT_SIZE:,} and scoring those chosen: median {1e3 * np.median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
