"""Times `fvgui evaluate` on a made-up score file, and gives its peak memory. Needs Linux.

python benchmarks/score_file.py [ROWS]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

FINGERS, AT_ONCE = 2000, 100_000


def main() -> None:
    rows, random = int(sys.argv[1]) if sys.argv[1:] else 10_000_000, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        with path.open("w") as file:
            file.write("probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score\n")
            for _ in range(rows // AT_ONCE):
                first, second = random.integers(FINGERS, size=(2, AT_ONCE))
                pairs = zip(
                    first.tolist(),
                    second.tolist(),
                    random.normal(4 * (first == second)).tolist(),
                    strict=True,
                )
                file.writelines(f"{a}/1.png,{a},{b}/2.png,{b},{score}\n" for a, b, score in pairs)
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "fvgui", "evaluate", path], check=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        size, seconds = path.stat().st_size / 2**20, time.perf_counter() - start
        print(f"{rows:,} rows, {size:.0f} MB: {seconds:.0f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    main()
