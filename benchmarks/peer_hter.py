"""Sets fvgui's threshold and HTER beside bob.measure's, on random splits of a score file's fingers.

python benchmarks/peer_hter.py SCORES.csv --peer PYTHON

PYTHON belongs to an environment with bob.measure. Every second `dev` is small, and so may have no error.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np

from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.score_file import read_scores

SPLITS = 20
PEER = """
import json, sys
import bob.measure, numpy as np
for line in sys.stdin:
    dev_genuine, dev_impostor, genuine, impostor = map(np.array, json.loads(line))
    threshold = bob.measure.eer_threshold(dev_impostor, dev_genuine)
    print(json.dumps([threshold, sum(bob.measure.farfrr(impostor, genuine, threshold)) / 2]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path)
    parser.add_argument("--peer", required=True)
    args = parser.parse_args()
    owned, random, splits = read_scores(args.scores).owned, np.random.default_rng(0), []
    for number in range(SPLITS):
        is_dev = random.random(len(owned.fingers)) < (0.5 if number % 2 else 0.2)
        splits.append(
            [
                kind.among(part).scores
                for part in (is_dev, ~is_dev)
                for kind in (owned.genuine, owned.impostor)
            ]
        )
    lines = "\n".join(json.dumps([scores.tolist() for scores in split]) for split in splits)
    answers = subprocess.run([args.peer, "-c", PEER], input=lines, text=True, capture_output=True, check=True)
    print("EER on dev  Threshold  bob's      HTER     bob's")
    equal = 0
    for split, answer in zip(splits, answers.stdout.splitlines(), strict=True):
        development, tested = Scores(*split[:2]), Scores(*split[2:])
        ours, theirs = (development.eer_threshold, tested.hter(development.eer_threshold)), json.loads(answer)
        equal += np.allclose(ours, theirs, rtol=0, atol=1e-12)
        print(f"{development.eer():10.3%}  {ours[0]:.7f}  {theirs[0]:.7f}  {ours[1]:.4%}  {theirs[1]:.4%}")
    print(f"Equal on {equal} of {SPLITS} splits")


if __name__ == "__main__":
    main()
