"""Times whichever fvgui this Python imports, through names that 0.1.0 has too. speed.py runs it."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cv2
from scratch import own_keys
from threadpoolctl import threadpool_limits

import fvgui
from fvgui.engine.pipeline import Engine

ENROLLED = 20


def median_seconds(work: Callable[..., Any], *columns: list[Any]) -> float:
    seconds = []
    for arguments in zip(*columns, strict=True):
        start = time.perf_counter()
        work(*arguments)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> None:
    """The arguments are two images of one finger, then two of the next, and so on."""
    threadpool_limits(1)
    cv2.setNumThreads(1)
    images = [fvgui.load(path) for path in sys.argv[1:]]
    firsts, seconds = images[::2], images[1::2]
    references, engine = [fvgui.extract(image) for image in firsts], Engine()
    times = {
        "accept, image against a sample": median_seconds(fvgui.compare, references, seconds),
        "reject, image against a sample": median_seconds(fvgui.compare, references, seconds[::-1]),
    }
    with own_keys() as scratch:
        vault, names = fvgui.open_vault(scratch / "vault"), [str(n % ENROLLED) for n in range(len(firsts))]
        for name, reference in zip(names[:ENROLLED], references, strict=False):
            vault.enrol(name, "left-index", reference, allow_duplicate=True)
        owners = [seconds[int(name)] for name in names]
        for kind, probes in (("accept", owners), ("reject", seconds[::-1])):
            times[f"{kind}, in a vault"] = median_seconds(
                lambda name, image: vault.verify(name, image, improve=False), names, probes
            )
    templates = [reference.features for reference in references]
    probes = [fvgui.extract(image).features for image in seconds[:40]]
    for probe in probes[:2]:
        engine.scores(templates, probe)
    many = median_seconds(lambda probe: engine.scores(templates, probe), probes)
    print(json.dumps(times | {"one more pair": many / len(templates)}))


if __name__ == "__main__":
    main()
