"""Finds the threshold that each sensor asks for, and tries it on the others.

    python benchmarks/thresholds.py DIR DIR... [--write models/veins.json]

`--write` saves the strictest, with a margin, as a model's calibration. Each threshold comes from the fitted
tail of impostor scores, which a few misfiled images do not move. The rates count every pair, misfiled or not.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from msgspec import structs

from fvgui.capture.images import read_image
from fvgui.datasets.survey import survey_folder
from fvgui.domain.calibration import DEFAULT_FALSE_MATCH_RATE
from fvgui.domain.sample import Sample
from fvgui.engine.calibration import fit_calibration, fit_tail, save_calibration
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.options import Options, Protocol

PAIRS = {Protocol.PAIRS: 300_000, Protocol.TEMPLATES: 100_000}
PATCH_PAIRS = 1500
MARGIN_DECADES = 0.5
"""For sensors and people that were not measured."""


def impostor_patches(engine: Engine, folder: Path) -> list:
    samples = [engine.extract(read_image(finger.entries[0].path)) for finger in survey_folder(folder).fingers]
    features = [sample.features for sample in samples if isinstance(sample, Sample)]
    random = np.random.default_rng(0)
    pairs = (random.choice(len(features), 2, replace=False) for _ in range(PATCH_PAIRS))
    return [engine.match(features[first], features[second]).patches for first, second in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--write", type=Path)
    args = parser.parse_args()
    engine = Engine()
    results = {
        f"{folder.name} {protocol}": evaluate(
            engine, survey_folder(folder), Options(protocol, count, searches=0)
        )
        for folder in args.folders
        for protocol, count in PAIRS.items()
    }
    tails = {
        name: fit_tail(result.scores.impostor, DEFAULT_FALSE_MATCH_RATE) for name, result in results.items()
    }
    trials = {
        f"{name} asks for {threshold:.3f}; the rate falls tenfold every {decade:.3f}": threshold
        for name, (threshold, decade) in tails.items()
    }
    trials[f"The model has {engine.calibration.threshold:.3f}"] = engine.calibration.threshold
    for heading, threshold in trials.items():
        print(f"{heading}. At that threshold:")
        for other, result in results.items():
            counts = [result.scores, *filter(None, [result.same_person])]
            told = (f"{scores.false_matches(threshold)} of {len(scores.impostor):,}" for scores in counts)
            print(
                f"  {other}: FNMR {result.scores.fnmr(threshold):.2%}, passes {'; of one person '.join(told)}"
            )
    if args.write:
        pooled = np.concatenate([result.scores.impostor for result in results.values()])
        patches = [one for folder in args.folders for one in impostor_patches(engine, folder)]
        threshold, decade = (round(max(values), 3) for values in zip(*tails.values(), strict=True))
        threshold = math.ceil(100 * (threshold + MARGIN_DECADES * decade)) / 100
        fitted = fit_calibration(pooled, patches, DEFAULT_FALSE_MATCH_RATE)
        save_calibration(
            structs.replace(
                fitted,
                threshold=threshold,
                score_per_decade=decade,
                supported_rate=DEFAULT_FALSE_MATCH_RATE,
                fingerprint=engine.fingerprints.scores,
            ),
            args.write,
        )


if __name__ == "__main__":
    main()
