"""Turns an unexpected error into a report that the user can copy."""

import platform
import sys
import threading
import traceback
from importlib.metadata import version
from types import TracebackType

import PySide6
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from fvgui.ui.widgets.basics import button
from fvgui.ui.widgets.dialogs import Dialog


class ErrorDialog(Dialog):
    """Shows the report of an unexpected error, with a button that copies it."""

    def __init__(self, parent: QWidget, report: str) -> None:
        self.report = QPlainTextEdit(report, readOnly=True)
        self.report.setAccessibleName("Error report")
        self.report.setMinimumHeight(240)
        super().__init__(
            parent,
            "Something unexpected went wrong",
            "Everything that was saved is safe, and you can carry on. To help get this fixed, copy the "
            "report into a bug report. Read it first: it may hold file names.",
            "Carry on",
            self.report,
            cancel="",
        )
        self.setFixedWidth(720)
        copy = button("Copy report", lambda: QApplication.clipboard().setText(report), "copy")
        self.buttons.insertWidget(0, copy)


class ErrorReporter(QObject):
    """Shows an `ErrorDialog` for an uncaught exception on any thread, from `install` to `uninstall`."""

    _caught = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._seen: set[str] = set()
        self._is_showing = False
        self._hooks = sys.excepthook, threading.excepthook
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self._catch
        threading.excepthook = lambda crash: self._catch(crash.exc_type, crash.exc_value, crash.exc_traceback)

    def uninstall(self) -> None:
        sys.excepthook, threading.excepthook = self._hooks

    def _catch(
        self, kind: type[BaseException], error: BaseException | None, at: TracebackType | None
    ) -> None:
        self._caught.emit("".join(traceback.format_exception(kind, error, at)))

    def _show(self, trace: str) -> None:
        # An error in drawing comes back with every frame, and must not lock the user out.
        if trace in self._seen:
            return
        self._seen.add(trace)
        print(trace, file=sys.stderr)
        if self._is_showing:
            return
        self._is_showing = True
        versions = f"Python {platform.python_version()}, PySide {PySide6.__version__}, {platform.platform()}"
        dialog = ErrorDialog(self._window, f"fvgui {version('fvgui')}\n{versions}\n\n{trace}")
        dialog.finished.connect(self._dismissed)
        dialog.open()

    def _dismissed(self) -> None:
        self._is_showing = False
