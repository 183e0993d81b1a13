"""Runs the API on one thread, as the commands do, and leaves the caller's own thread pools as they were."""

import threading
from contextlib import ContextDecorator, ExitStack
from functools import cache

import cv2
from threadpoolctl import ThreadpoolController

_pools = cache(ThreadpoolController)


class _OneThread(ContextDecorator):
    """One image is too small to gain from more, whose idle spinning slows it down on a busy machine.

    The limits are the whole process's, so the first call in sets them and the last one out lifts them.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._calls:
                self._undo.enter_context(_pools().limit(limits=1, user_api="blas"))
                self._undo.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)
            self._calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._calls -= 1
            if not self._calls:
                self._undo.close()


one_thread = _OneThread()
