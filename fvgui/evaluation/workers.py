"""Spreads engine work over processes. Features travel through pipes, so none reaches the disk."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from multiprocessing.synchronize import Event
from typing import Any, Self, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from fvgui.datasets.progress import SILENT, Progress
from fvgui.domain.errors import FvguiError
from fvgui.engine.pipeline import Engine, EngineRecipe
from fvgui.evaluation.methods import Methods
from fvgui.evaluation.options import Variant

Job = TypeVar("Job")
Result = TypeVar("Result")

AS_SHIPPED = 0
"""The product's own method, among the workers' `methods`. The variants that they were given follow it."""
MAX_DEFAULT_PROCESSES = 4
"""Each takes over 100 MB, so more are used only on request."""
_IMAGES_WORTH_A_PROCESS = 50
_POLL_SECONDS = 0.1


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
    return max(1, min(cores, MAX_DEFAULT_PROCESSES, images // _IMAGES_WORTH_A_PROCESS))


class Workers:
    """Runs tasks in worker processes or, if there is to be only one, on the calling thread."""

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
        self._fitted: dict[int, bytes] = {}
        self.methods = Methods(engine, self._variants, {})
        self._processes = processes if all(_pickled(each.features) for each in variants) else 1
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_pool()

    def share_training(self, key: int) -> None:
        """Gives the other processes what a method has learned. If that cannot travel, they are not used."""
        self._end_pool()
        if self._processes > 1 and (state := _pickled(self.methods[key].state)):
            self._fitted = {key: state}
        else:
            self._processes = 1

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
        done = 0
        self.progress.report(stage, done, total)
        try:
            for result, size in self._results(task, jobs):
                done += size
                self.progress.report(stage, done, total)
                yield result
        except BrokenProcessPool:
            self._end_pool()
            raise FvguiError("A worker process ended early. The machine may be short of memory.") from None

    def _results(
        self, task: Callable[[WorkerContext, Job], Result], jobs: Iterable[tuple[Job, int]]
    ) -> Iterator[tuple[Result, int]]:
        running: deque[tuple[Future[Result], int]] = deque()
        for job, size in jobs:
            self.progress.check()
            if self._processes == 1:
                yield task(WorkerContext(self.engine, self.methods, self.progress.check), job), size
                continue
            running.append((self._started_pool().submit(_run_task, task, job), size))
            if len(running) > 2 * self._processes:
                yield self._await(*running.popleft())
        while running:
            yield self._await(*running.popleft())

    def _started_pool(self) -> ProcessPoolExecutor:
        if self._pool is None:
            # A fork would inherit the locks of the window's and the runtime's threads.
            context = multiprocessing.get_context("spawn")
            self._stop = context.Event()
            setup = (self.engine.recipe(), self._variants, self._fitted, self._stop)
            self._pool = ProcessPoolExecutor(self._processes, context, _start_process, setup)
        return self._pool

    def _end_pool(self) -> None:
        if self._pool:
            self._stop.set()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _await(self, future: Future[Result], size: int) -> tuple[Result, int]:
        while not wait([future], _POLL_SECONDS).done:
            self.progress.check()
        return future.result(), size


def _pickled(value: object) -> bytes | None:
    """For another process. None for a class of a notebook, and for an object with an open model."""
    if getattr(value, "__module__", "") == "__main__" and not hasattr(sys.modules["__main__"], "__file__"):
        return None
    try:
        return pickle.dumps(value)
    except Exception:  # Pickling fails in many ways.
        return None


_context: WorkerContext | FvguiError


def _start_process(
    recipe: EngineRecipe, variants: Sequence[Variant], fitted: Mapping[int, bytes], stop: Event
) -> None:
    global _context
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # The window comes first.
    threadpool_limits(1)
    cv2.setNumThreads(1)
    try:
        engine = recipe.build(threads=1)
        methods = Methods(engine, variants, fitted)
        _context = WorkerContext(engine, methods, Progress(is_cancelled=stop.is_set).check)
    except FvguiError as error:
        _context = error


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_task(task: Callable[[WorkerContext, Any], Result], job: object) -> Result:
    if isinstance(_context, FvguiError):
        raise _context
    return task(_context, job)
