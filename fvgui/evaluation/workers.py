"""Runs an evaluation's tasks on a pool of processes, each of which has the methods under test."""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from fvgui.datasets.pool import IMAGES_WORTH_A_PROCESS, Job, Pool, Result
from fvgui.datasets.progress import SILENT, Progress
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.methods import Methods
from fvgui.evaluation.options import Variant

AS_SHIPPED = 0
"""The product's own method, among the workers' `methods`. The variants that they were given follow it."""
MAX_DEFAULT_PROCESSES = 4
"""Each takes over 100 MB, so more are used only on request."""


@dataclass(frozen=True)
class WorkerContext:
    """What a task works with, in whichever process it runs."""

    engine: Engine
    methods: Methods
    check: Callable[[], None]
    """Raises `Cancelled` once the job should stop."""
    kept: dict[Any, Any] = field(default_factory=dict)
    """What one task leaves for the next in this process."""


def default_processes(images: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, MAX_DEFAULT_PROCESSES, images // IMAGES_WORTH_A_PROCESS))


class Workers:
    """A pool whose tasks are given a `WorkerContext`, and report their progress."""

    def __init__(
        self,
        engine: Engine,
        processes: int = 1,
        progress: Progress = SILENT,
        variants: Sequence[Variant] = (),
    ) -> None:
        self.engine = engine
        self.progress = progress
        self._variants = [Variant(), *variants]
        self.methods = Methods(engine, self._variants, {})
        self._processes = processes if all(_pickled(each.features) for each in variants) else 1
        self._pool = self._new_pool({})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def share_training(self, key: int) -> None:
        """Gives the other processes what a method has learned. If that cannot travel, they are not used."""
        self._pool.close()
        state = _pickled(self.methods[key].state) if self._processes > 1 else None
        if not state:
            self._processes = 1
        self._pool = self._new_pool({key: state} if state else {})

    def run(
        self,
        stage: str,
        total: int,
        task: Callable[[WorkerContext, Job], Result],
        jobs: Iterable[tuple[Job, int]],
    ) -> Iterator[Result]:
        """Runs `task` on each job, and yields the results in order.

        Each job comes with its share of `total`, and is made only when it is due.
        """
        done, sizes = 0, deque[int]()

        def bare_jobs() -> Iterator[Job]:
            for job, size in jobs:
                sizes.append(size)
                yield job

        self.progress.report(stage, done, total)
        for result in self._pool.results(task, bare_jobs()):
            done += sizes.popleft()
            self.progress.report(stage, done, total)
            yield result

    def _new_pool(self, fitted: Mapping[int, bytes]) -> Pool[WorkerContext]:
        def here(engine: Engine, progress: Progress) -> WorkerContext:
            return WorkerContext(engine, self.methods, progress.check)

        context_for = here if self._processes == 1 else partial(_new_context, self._variants, fitted)
        return Pool(self.engine, self._processes, self.progress, context_for)


def _new_context(
    variants: Sequence[Variant], fitted: Mapping[int, bytes], engine: Engine, progress: Progress
) -> WorkerContext:
    return WorkerContext(engine, Methods(engine, variants, fitted), progress.check)


def _pickled(value: object) -> bytes | None:
    """For another process. None for a class of a notebook, and for an object with an open model."""
    if getattr(value, "__module__", "") == "__main__" and not hasattr(sys.modules["__main__"], "__file__"):
        return None
    try:
        return pickle.dumps(value)
    except Exception:  # Pickling fails in many ways.
        return None
