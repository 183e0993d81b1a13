"""Spreads engine work over processes. Features travel through pipes, so none reaches the disk."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.synchronize import Event
from typing import Any, Generic, Self, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from fvgui.datasets.progress import Progress
from fvgui.domain.errors import FvguiError
from fvgui.engine.pipeline import Engine, EngineRecipe

Context = TypeVar("Context")
Job = TypeVar("Job")
Result = TypeVar("Result")

IMAGES_WORTH_A_PROCESS = 50
_POLL_SECONDS = 0.1


class Pool(Generic[Context]):
    """Runs tasks in worker processes or, if there is to be only one, on the calling thread."""

    def __init__(
        self,
        engine: Engine,
        processes: int,
        progress: Progress,
        context_for: Callable[[Engine, Progress], Context],
    ) -> None:
        """Each process has an engine like this one, and gives its tasks what `context_for` makes of it."""
        self._engine, self._processes, self._progress = engine, processes, progress
        self._context_for = context_for
        self._executor: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the processes. The next job starts new ones."""
        if self._executor:
            self._stop.set()
            self._executor.shutdown(cancel_futures=True)
            self._executor = None

    def results(self, task: Callable[[Context, Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Runs `task` on each job, and yields the results in order. A job is made only when it is due."""
        running: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                self._progress.check()
                if self._processes == 1:
                    yield task(self._context_for(self._engine, self._progress), job)
                    continue
                running.append(self._started().submit(_run_task, task, job))
                if len(running) > 2 * self._processes:
                    yield self._await(running.popleft())
            while running:
                yield self._await(running.popleft())
        except BrokenProcessPool:
            self.close()
            raise FvguiError("A worker process ended early. The machine may be short of memory.") from None

    def _started(self) -> ProcessPoolExecutor:
        if self._executor is None:
            # A fork would inherit the locks of the window's and the runtime's threads.
            spawning = multiprocessing.get_context("spawn")
            self._stop = spawning.Event()
            setup = (self._engine.recipe(), self._context_for, self._stop)
            self._executor = ProcessPoolExecutor(self._processes, spawning, _start_process, setup)
        return self._executor

    def _await(self, future: Future[Result]) -> Result:
        self._progress.check()
        while not wait([future], _POLL_SECONDS).done:
            self._progress.check()
        return future.result()


_context: Any


def _start_process(recipe: EngineRecipe, context_for: Callable[[Engine, Progress], Any], stop: Event) -> None:
    global _context
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # The window comes first.
    threadpool_limits(1)
    cv2.setNumThreads(1)
    try:
        _context = context_for(recipe.build(threads=1), Progress(is_cancelled=stop.is_set))
    except FvguiError as error:
        _context = error


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_task(task: Callable[[Any, Any], Result], job: object) -> Result:
    if isinstance(_context, FvguiError):
        raise _context
    return task(_context, job)
