"""Sets every threshold from real images: the score's, the patches', and the limits of the networks.

    python benchmarks/thresholds.py DATA [--only STEP...] [--write]

`score` finds the threshold that each sensor asks for, tries it on the others, and takes the strictest with a
margin. Each comes from the fitted tail of impostor scores, which a few misfiled images do not move. The rates
count every pair, misfiled or not. The other steps are in limits.py. `--write` saves the results in models/.
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from limits import RULES
from msgspec import structs

from fvgui.capture.images import read_image
from fvgui.datasets.survey import survey_folder
from fvgui.domain.calibration import DEFAULT_FALSE_MATCH_RATE, Calibration
from fvgui.domain.sample import Sample
from fvgui.engine import limits
from fvgui.engine.calibration import fit_calibration, fit_tail, load_calibration, save_calibration
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.options import Options, Protocol
from fvgui.files import to_json, write_atomically
from fvgui.station.station import limit_thread_pools

SENSORS = "sdumla", "fvusm", "vera"
PAIRS = {Protocol.PAIRS: 300_000, Protocol.TEMPLATES: 100_000}
PATCH_PAIRS = 1500
MARGIN_DECADES = 0.7
"""A factor of five in rate, for sensors and people that were not measured."""


def impostor_patches(engine: Engine, folder: Path) -> list:
    samples = [engine.extract(read_image(finger.entries[0].path)) for finger in survey_folder(folder).fingers]
    features = [sample.features for sample in samples if isinstance(sample, Sample)]
    random = np.random.default_rng(0)
    pairs = (random.choice(len(features), 2, replace=False) for _ in range(PATCH_PAIRS))
    return [engine.match(features[first], features[second]).patches for first, second in pairs]


def fitted_calibration(engine: Engine, folders: list[Path]) -> Calibration:
    results = {
        f"{folder.name} {protocol}": evaluate(
            engine, survey_folder(folder), Options(protocol, count, searches=0)
        )
        for folder in folders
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
    pooled = np.concatenate([result.scores.impostor for result in results.values()])
    patches = [one for folder in folders for one in impostor_patches(engine, folder)]
    threshold, decade = (round(max(values), 3) for values in zip(*tails.values(), strict=True))
    return structs.replace(
        fit_calibration(pooled, patches, DEFAULT_FALSE_MATCH_RATE),
        threshold=math.ceil(100 * (threshold + MARGIN_DECADES * decade)) / 100,
        score_per_decade=decade,
        supported_rate=DEFAULT_FALSE_MATCH_RATE,
    )


def main() -> None:
    steps = ["score", *RULES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=steps, default=steps)
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    limit_thread_pools()
    calibration_file = SHIPPED_MODEL.with_suffix(".json")
    calibration, found = load_calibration(calibration_file), limits.LIMITS
    # A new model has no calibration of its own yet, so it starts from its forerunner's.
    engine = Engine(calibration=structs.replace(calibration, fingerprint=""))
    if "score" in args.only:
        calibration = fitted_calibration(engine, [args.data / name for name in SENSORS])
        print(f"threshold: {calibration.threshold}", flush=True)
    for name, rule in RULES.items():
        if name in args.only:
            values = rule(engine.with_calibration(calibration), args.data)
            rounded = {key: round(value, 2) for key, value in values.items()}
            found = structs.replace(found, **rounded)
            print(f"{name}: {rounded}", flush=True)
    if args.write:
        write_atomically(limits.FILE, to_json(found, indent=1).encode() + b"\n")
        parameters = replace(
            DEFAULTS,
            least_presence=found.presence,
            least_presence_if_cut=found.presence_if_cut,
            marks_logit=found.marks,
            marks_logit_in_place=found.marks_in_place,
        )
        fingerprint = Engine(calibration=calibration, parameters=parameters).fingerprints.scores
        save_calibration(structs.replace(calibration, fingerprint=fingerprint), calibration_file)


if __name__ == "__main__":
    main()
