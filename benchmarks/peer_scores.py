"""Scores the pairs of an fvgui score file with one of bob.bio.vein's baselines.

    PYTHON benchmarks/peer_scores.py DIR fvgui.csv bob.csv [--features NAME] [--cache FOLDER]

PYTHON belongs to an environment with bob.bio.vein. FOLDER keeps the vein maps for the next run, since one
image can take 20 seconds.
"""

import argparse
import csv
from functools import cache
from pathlib import Path

import numpy as np
from peer_pipelines import CONFIGURATIONS, Peer, read_grey

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
for argument in ("folder", "ours", "theirs"):
    parser.add_argument(argument, type=Path)
parser.add_argument("--features", choices=CONFIGURATIONS, default="maximum-curvature")
parser.add_argument("--cache", type=Path)
args = parser.parse_args()
peer = Peer(args.features)


@cache
def veins(name: str) -> np.ndarray:
    kept = args.cache and args.cache / args.features / f"{name}.npy"
    if kept and kept.exists():
        return np.load(kept)
    found = peer.veins(read_grey(args.folder / name))
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.save(kept, found)
    return found


with (
    args.ours.open(newline="", encoding="utf-8") as pairs,
    args.theirs.open("w", newline="", encoding="utf-8") as file,
):
    rows = csv.DictReader(pairs)
    writer = csv.DictWriter(file, rows.fieldnames[:5], extrasaction="ignore")
    writer.writeheader()
    for row in rows:
        score = peer.score(veins(row["bio_ref_template_id"]), veins(row["probe_template_id"]))
        writer.writerow(row | {"score": score})
