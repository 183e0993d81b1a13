"""Scores the pairs of an fvgui score file with bob.bio.vein's maximum curvature baseline.

    PYTHON benchmarks/peer_scores.py DIR fvgui.csv bob.csv

PYTHON belongs to an environment with bob.bio.vein. Every setting is that of its `maximum_curvature` pipeline.
"""

import csv
import sys
from functools import cache
from pathlib import Path

import numpy as np
from bob.bio.vein.algorithm import MiuraMatch
from bob.bio.vein.extractor import MaximumCurvature
from bob.bio.vein.preprocessor import HuangNormalization, NoCrop, NoFilter, Preprocessor, TomesLeeMask
from PIL import Image

folder, ours, theirs = map(Path, sys.argv[1:])
preprocess = Preprocessor(NoCrop(), TomesLeeMask(), HuangNormalization(), NoFilter())
extract, matcher = MaximumCurvature(), MiuraMatch()


@cache
def features(name: str) -> np.ndarray:
    return extract(preprocess(np.asarray(Image.open(folder / name).convert("L")))).astype(bool)


with ours.open(newline="", encoding="utf-8") as pairs, theirs.open("w", newline="", encoding="utf-8") as file:
    rows = csv.DictReader(pairs)
    writer = csv.DictWriter(file, rows.fieldnames[:5], extrasaction="ignore")
    writer.writeheader()
    for row in rows:
        score = matcher.score(features(row["bio_ref_template_id"]), features(row["probe_template_id"]))
        writer.writerow(row | {"score": score})
