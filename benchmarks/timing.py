"""Times one piece of work in whichever fvgui this Python imports, through names that 0.3.0 has too.

speed.py runs it as `timing.py CLOCK WORK ARGUMENT...`, and reads the seconds from its last line.
"""

import io
import json
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scratch import own_keys
from threadpoolctl import threadpool_limits

import fvgui
from fvgui.cli import main as run_command
from fvgui.engine.pipeline import Engine

ENROLLED = 20
WARM_UP_SECONDS, WATCHED_SECONDS = 5, 4
Times = dict[str, float]
clock = getattr(time, sys.argv[1])


def seconds_of(work: Callable[..., Any], *arguments: Any) -> float:
    start = clock()
    work(*arguments)
    return clock() - start


def median_seconds(work: Callable[..., Any], *columns: list[Any]) -> float:
    return statistics.median(seconds_of(work, *arguments) for arguments in zip(*columns, strict=True))


def command(*words: object) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(errors := io.StringIO()):
        assert run_command(list(map(str, words))) in (0, 1, 3), errors.getvalue()


def vault_of(folder: Path, pictures: list[Any]) -> Any:
    vault = fvgui.open_vault(folder / "vault")
    for number, picture in enumerate(pictures):
        vault.enrol(str(number), "left-index", picture, allow_duplicate=True)
    return vault


def one_thread() -> None:
    threadpool_limits(1)
    cv2.setNumThreads(1)


def decisions(scratch: Path, *paths: str) -> Times:
    """The paths are two images of one finger, then two of the next, and so on."""
    one_thread()
    images = list(map(fvgui.load, paths))
    firsts, seconds = images[::2], images[1::2]
    references, engine = list(map(fvgui.extract, firsts)), Engine()
    times = {
        "accept, alone": median_seconds(fvgui.compare, references, seconds),
        "reject, alone": median_seconds(fvgui.compare, references, seconds[::-1]),
    }
    verify = partial(vault_of(scratch, references[:ENROLLED]).verify, improve=False)
    names = [str(number % ENROLLED) for number in range(len(firsts))]
    times["accept, in a vault"] = median_seconds(verify, names, [seconds[int(name)] for name in names])
    times["reject, in a vault"] = median_seconds(verify, names, seconds[::-1])
    templates = [reference.features for reference in references]
    probes = [fvgui.extract(image).features for image in seconds[:12]]
    return times | {
        "one more pair": median_seconds(partial(engine.scores, templates), probes) / len(templates)
    }


def marks(scratch: Path, *paths: str) -> Times:
    """The first ten fingers are enrolled, and the rest are strangers. The mean has all upkeep in it."""
    one_thread()
    images = list(map(fvgui.load, paths))
    vault, strangers = vault_of(scratch, images[:10]), images[10:]

    def reject_all() -> None:
        for number, image in enumerate(strangers):
            vault.verify(str(number % 10), image)

    return {"a reject behind marks": seconds_of(reject_all) / len(strangers)}


def watch(scratch: Path, path: str) -> Times:
    """The share of a core that waiting takes, once the sensor has been empty for some seconds."""
    random, times = np.random.default_rng(0), []
    frames = cycle([random.normal(30, 2, (480, 640)).clip(0, 255).astype(np.uint8) for _ in range(20)])

    class Camera(fvgui.Source):
        id = name = "an empty sensor"

        def open(self, mode: object = None) -> fvgui.Capabilities:
            return fvgui.Capabilities()

        def read(self) -> np.ndarray:
            time.sleep(1 / 30 - time.perf_counter() % (1 / 30))
            times.append((time.perf_counter(), time.process_time()))
            return next(frames)

        def close(self) -> None:
            pass

    with vault_of(scratch, [path]).open_source(Camera()) as sensor:
        assert sensor.identify(timeout=WARM_UP_SECONDS + WATCHED_SECONDS).cause == "timeout"
    watched = [busy for now, busy in times if now > times[0][0] + WARM_UP_SECONDS]
    return {"watch, for each second": 30 * (watched[-1] - watched[0]) / (len(watched) - 1)}


def front_end(scratch: Path, which: str, first: str, *paths: str) -> Times:
    """Verifies image files through the API or the command, each with the threads that it chooses."""
    command("enroll", "--vault", scratch / "vault", "--person", "Ana", "--finger", "left-index", first)
    if which == "command":
        threadpool_limits(1, "blas")  # As the command does itself, where NumPy is not loaded before it.

    def by_api() -> None:
        vault = fvgui.open_vault(scratch / "vault")
        for path in paths:
            vault.verify("Ana", path, improve=False)

    by_command = partial(
        command, "verify", "--vault", scratch / "vault", "--person", "Ana", "--no-improve", *paths
    )
    return {which: seconds_of(by_api if which == "API" else by_command) / len(paths)}


if __name__ == "__main__":
    with own_keys() as folder:
        print(json.dumps(globals()[sys.argv[2]](folder, *sys.argv[3:])))
