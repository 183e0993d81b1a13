"""Spreads engine work over processes. Features travel through pipes, so none reaches the disk."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Any, Self, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from fvgui.datasets.progress import SILENT, Progress
from fvgui.domain.calibration import Calibration
from fvgui.domain.errors import FvguiError
from fvgui.engine.pipeline import Engine

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_DEFAULT_PROCESSES = 4
"""Each takes over 100 MB, so more are used only on request."""
_IMAGES_WORTH_A_PROCESS = 50
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Bench:
    """What a task works with, in whichever process it runs."""

    engine: Engine
    check: Callable[[], None]
    """Raises `Cancelled` once the job should stop."""


def default_processes(images: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, MAX_DEFAULT_PROCESSES, images // _IMAGES_WORTH_A_PROCESS))


class Workers:
    """With one process, tasks run on the calling thread."""

    def __init__(self, engine: Engine, processes: int = 1, progress: Progress = SILENT) -> None:
        self.engine = engine
        self.progress = progress
        self._processes = processes
        self._pool = None
        if processes > 1:
            # A fork would inherit the locks of the window's and the runtime's threads.
            context = multiprocessing.get_context("spawn")
            self._stop = context.Event()
            setup = (engine.model_path, engine.calibration, engine.fingerprint, self._stop)
            self._pool = ProcessPoolExecutor(processes, context, _start_process, setup)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._stop.set()
            self._pool.shutdown(cancel_futures=True)

    def run(
        self, stage: str, total: int, task: Callable[[Bench, Job], Result], jobs: Iterable[tuple[Job, int]]
    ) -> Iterator[Result]:
        """The results in order. Each job comes with its share of `total`, and is made only when due."""
        done = 0
        self.progress.report(stage, done, total)
        try:
            for result, size in self._results(task, jobs):
                done += size
                self.progress.report(stage, done, total)
                yield result
        except BrokenProcessPool:
            raise FvguiError("A worker process ended early. The machine may be short of memory.") from None

    def _results(
        self, task: Callable[[Bench, Job], Result], jobs: Iterable[tuple[Job, int]]
    ) -> Iterator[tuple[Result, int]]:
        running: deque[tuple[Future[Result], int]] = deque()
        for job, size in jobs:
            self.progress.check()
            if self._pool is None:
                yield task(Bench(self.engine, self.progress.check), job), size
                continue
            running.append((self._pool.submit(_run_task, task, job), size))
            if len(running) > 2 * self._processes:
                yield self._await(*running.popleft())
        while running:
            yield self._await(*running.popleft())

    def _await(self, future: Future[Result], size: int) -> tuple[Result, int]:
        while not wait([future], _POLL_SECONDS).done:
            self.progress.check()
        return future.result(), size


_bench: Bench | None = None


def _start_process(model: Path, calibration: Calibration, fingerprint: str, stop: Event) -> None:
    global _bench
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # The window comes first.
    threadpool_limits(1)
    cv2.setNumThreads(1)
    engine = Engine(model, calibration, threads=1)
    if engine.fingerprint == fingerprint:
        _bench = Bench(engine, Progress(is_cancelled=stop.is_set).check)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_task(task: Callable[[Bench, Any], Result], job: object) -> Result:
    if _bench is None:
        raise FvguiError("The model's file has changed since it was loaded. Start the program again.")
    return task(_bench, job)
