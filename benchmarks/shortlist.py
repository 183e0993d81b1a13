"""How many correct answers the shortlist would lose in a vault of 10,000 fingers.

    python benchmarks/shortlist.py DIR

The set's other fingers, each image also mirrored, stand in for the rest of the vault. A rank among them is
scaled up to the vault's size.
"""

import argparse
from pathlib import Path

import numpy as np

from fvgui.datasets.survey import survey_folder
from fvgui.domain.sample import Sample
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.engine.templates.building import generate
from fvgui.engine.templates.gallery import likeness, sketch_of
from fvgui.people.policy.scoring import accept_threshold

VAULT_SIZE = 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    engine, fingers = Engine(), survey_folder(parser.parse_args().folder).fingers
    sketches, own = [], [[] for _ in fingers]
    for number, finger in enumerate(fingers):
        for image in (entry.read() for entry in finger.entries):
            for view in image, image[::-1]:
                if isinstance(sample := engine.extract(view), Sample):
                    sketches.append((number, sketch_of(sample.features, DEFAULTS)))
                    own[number] += [sample.features] if view is image else []

    threshold, ranks = accept_threshold(engine, VAULT_SIZE), []
    for number, images in enumerate(own):
        if not (half := len(images) // 2):
            continue
        template = generate(images[:half], [], DEFAULTS).features
        crowd = [sketch_of(template, DEFAULTS), *(sketch for owner, sketch in sketches if owner != number)]
        for probe in images[half:]:
            if engine.scores([template], probe)[0] >= threshold:
                passes = DEFAULTS.first_pass, DEFAULTS.second_pass
                found = (likeness(crowd, probe, search, DEFAULTS) for search in passes)
                ranks.append([np.mean(each[1:] >= each[0]) * VAULT_SIZE for each in found])
    fewest, share = DEFAULTS.second_pass_size
    kept = max(fewest, round(share * VAULT_SIZE)), DEFAULTS.shortlist
    lost = (np.array(ranks) >= kept).any(axis=1).sum()
    print(f"{len(ranks):,} correct answers among {len(sketches):,} strangers' images: {lost} lost")
    for name, worst, size in zip(("first", "second"), np.max(ranks, axis=0), kept, strict=True):
        print(f"In the {name} pass the worst had {worst:.0f} fingers ahead of it, and {size} go on")


if __name__ == "__main__":
    main()
