"""Spreads engine work over processes. Features travel through pipes, so none reaches the disk."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from multiprocessing.synchronize import Event
from typing import Any, Self, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from fvgui.baselines.method import Method
from fvgui.datasets.progress import SILENT, Progress
from fvgui.domain.errors import FvguiError
from fvgui.engine.pipeline import Engine, EngineRecipe
from fvgui.evaluation.methods import load_method
from fvgui.evaluation.options import SHIPPED, MethodChoice, method_name

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_DEFAULT_PROCESSES = 4
"""Each takes over 100 MB, so more are used only on request."""
_IMAGES_WORTH_A_PROCESS = 50
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class WorkerContext:
    """What a task works with, in whichever process it runs."""

    engine: Engine
    methods: Mapping[str, Method]
    """By name. The shipped one is always among them."""
    check: Callable[[], None]
    """Raises `Cancelled` once the job should stop."""


def default_processes(images: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, MAX_DEFAULT_PROCESSES, images // _IMAGES_WORTH_A_PROCESS))


class Workers:
    """Runs tasks in worker processes or, if there is to be only one, on the calling thread."""

    def __init__(
        self, engine: Engine, processes: int = 1, progress: Progress = SILENT, *methods: MethodChoice
    ) -> None:
        self.engine = engine
        self.progress = progress
        self.methods = _loaded(methods, engine)
        self._processes = processes
        self._pool = None
        if processes > 1 and all(map(_can_travel, methods)):
            # A fork would inherit the locks of the window's and the runtime's threads.
            context = multiprocessing.get_context("spawn")
            self._stop = context.Event()
            setup = (engine.recipe(), methods, self._stop)
            self._pool = ProcessPoolExecutor(processes, context, _start_process, setup)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._stop.set()
            self._pool.shutdown(cancel_futures=True)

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
            raise FvguiError("A worker process ended early. The machine may be short of memory.") from None

    def _results(
        self, task: Callable[[WorkerContext, Job], Result], jobs: Iterable[tuple[Job, int]]
    ) -> Iterator[tuple[Result, int]]:
        running: deque[tuple[Future[Result], int]] = deque()
        for job, size in jobs:
            self.progress.check()
            if self._pool is None:
                yield task(WorkerContext(self.engine, self.methods, self.progress.check), job), size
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


def _loaded(choices: Iterable[MethodChoice], engine: Engine) -> dict[str, Method]:
    named = {method_name(choice): choice for choice in (SHIPPED, *choices)}
    return {name: load_method(choice, engine) for name, choice in named.items()}


def _can_travel(choice: MethodChoice) -> bool:
    """To another process. A class that was defined in a notebook cannot, nor an object with an open model."""
    if getattr(choice, "__module__", "") == "__main__" and not hasattr(sys.modules["__main__"], "__file__"):
        return False
    try:
        pickle.dumps(choice)
    except Exception:  # Pickling fails in many ways.
        return False
    return True


_context: WorkerContext | FvguiError


def _start_process(recipe: EngineRecipe, methods: Iterable[MethodChoice], stop: Event) -> None:
    global _context
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # The window comes first.
    threadpool_limits(1)
    cv2.setNumThreads(1)
    try:
        engine = recipe.build(threads=1)
        _context = WorkerContext(engine, _loaded(methods, engine), Progress(is_cancelled=stop.is_set).check)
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
