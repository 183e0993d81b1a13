"""Starts Qt and runs the window until it closes."""

import gc
import os
import signal
import sys
from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from fvgui.capture.source import Source
from fvgui.station.station import limit_thread_pools
from fvgui.ui.main_window import MainWindow
from fvgui.ui.shell.error_report import ErrorReporter


def user_settings() -> QSettings:
    """Opens the file that keeps the window's size, theme, page and last vault."""
    path = user_config_path("fvgui", appauthor=False) / "window.ini"
    # Qt's file dialog would keep its own history of folders, in a file that all can read.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)
    return QSettings(str(path), QSettings.Format.IniFormat)


def new_window(vault: Path | None, source: Source | None, language: str | None = None) -> MainWindow:
    """Builds the window, and tunes this process to keep it responsive. Call it once."""
    limit_thread_pools()
    # Painting lets go of Python's lock dozens of times, and would wait 5 ms for a busy worker at each.
    sys.setswitchinterval(0.0005)
    window = MainWindow(user_settings(), vault, source, language)
    # A full collection would hold every thread for 50 ms, to walk libraries that are never freed.
    gc.freeze()
    return window


def run_window(vault: Path | None, source: Source | None, language: str | None = None) -> int:
    """Shows the window until it closes, and returns the exit status."""
    application = QApplication.instance() or QApplication(["fvgui"])
    QApplication.setDesktopFileName("fvgui")
    window = new_window(vault, source, language)
    reporter = ErrorReporter(window)
    reporter.install()
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: QTimer.singleShot(0, window.close))
    # Python handles a signal only when Qt lets it run.
    heartbeat = QTimer(window, interval=200)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    window.show()
    try:
        return application.exec()
    finally:
        reporter.uninstall()
