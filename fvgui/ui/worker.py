"""Runs engine and disk work away from the UI thread."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from fvgui.domain.errors import FvguiError

Result = TypeVar("Result")


@dataclass(eq=False)
class _Job:
    done: Callable[[Any], object] | None
    failed: Callable[[Exception], object] | None
    key: str | None
    future: Future[Any]


class Worker(QObject):
    """One thread that runs jobs in order, and answers on the UI thread.

    A job with a `key` is only a question: a later one with the same key replaces it, and closing drops it.
    A job without a key changes something, so it always runs, even when the window is closing.
    """

    busy_changed = Signal(bool)
    problem = Signal(str)
    """The message of a failure that the user can act on, from a job that has no `failed` of its own."""
    _finished = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.closing = threading.Event()
        """A long job looks at this to stop early."""
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="fvgui-worker")
        self._jobs: dict[Future[Any], _Job] = {}
        self._finished.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def submit(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        key: str | None = None,
    ) -> None:
        """Runs `work` on the thread, and then calls `done` with its result on the UI thread.

        `failed` gets the errors that name their cause. Any other is a bug, and goes to `sys.excepthook`.
        """
        if self.closing.is_set():
            return
        if key is not None:
            self.drop(key)
        future = self._thread.submit(work)
        self._jobs[future] = _Job(done, failed, key, future)
        future.add_done_callback(self._finished.emit)
        if len(self._jobs) == 1:
            self.busy_changed.emit(True)

    def drop(self, key: str) -> None:
        """Cancels the jobs with this key. One that is already running finishes, but does not answer."""
        for job in self._jobs.values():
            if job.key == key:
                job.done, job.failed = None, lambda _error: None
                job.future.cancel()

    def close(self) -> None:
        """Waits for the jobs that change something, and ends the thread. Nothing answers afterwards."""
        for job in self._jobs.values():
            if job.key is not None:
                job.future.cancel()
        self.closing.set()
        self._jobs.clear()
        self._thread.shutdown()

    def _answer(self, future: Future[Any]) -> None:
        job = self._jobs.pop(future, None)
        if job is None:
            return
        if not self._jobs:
            self.busy_changed.emit(False)
        if future.cancelled():
            return
        error = future.exception()
        if error is None:
            if job.done:
                job.done(future.result())
        elif not isinstance(error, FvguiError | OSError):
            sys.excepthook(type(error), error, error.__traceback__)
            if job.failed:
                job.failed(FvguiError("An unexpected error stopped this."))
        elif job.failed:
            job.failed(error)
        else:
            self.problem.emit(str(error))
