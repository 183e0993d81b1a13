"""Checks the quality measure against match errors: FNMR by the quality of a genuine pair's poorer image.

python benchmarks/quality.py DIR
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np

from fvgui.capture.images import read_image
from fvgui.domain.sample import Sample
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.survey import survey_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    engine, pairs = Engine(), []
    for finger in survey_folder(parser.parse_args().folder).fingers:
        found = (engine.extract(read_image(entry.path)) for entry in finger.entries)
        for a, b in combinations([sample for sample in found if isinstance(sample, Sample)], 2):
            pairs.append((min(a.quality.value, b.quality.value), engine.scores([a.features], b.features)[0]))
    for quarter in np.array_split(np.array(sorted(pairs)), 4):
        qualities, scores = quarter.T
        refused = np.mean(scores < engine.calibration.threshold)
        print(f"Quality {qualities[0]:.2f} to {qualities[-1]:.2f}: FNMR {refused:.2%} of {len(scores):,}")


if __name__ == "__main__":
    main()
