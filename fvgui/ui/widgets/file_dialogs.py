"""Asks for files and folders, starting where the user last was."""

from pathlib import Path

from PySide6.QtCore import QDir
from PySide6.QtWidgets import QFileDialog, QWidget

from fvgui.capture.images import IMAGE_SUFFIXES

IMAGES = f"Images ({' '.join(f'*{suffix}' for suffix in sorted(IMAGE_SUFFIXES))});;All files (*)"
_last_folder = [""]
"""In memory alone, since a folder is often named after a person."""


def choose_files(parent: QWidget, title: str, kinds: str = IMAGES) -> list[Path]:
    return _ask(parent, title, QFileDialog.FileMode.ExistingFiles, kinds)


def choose_file(parent: QWidget, title: str, kinds: str = IMAGES) -> Path | None:
    return next(iter(_ask(parent, title, QFileDialog.FileMode.ExistingFile, kinds)), None)


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_ask(parent, title, QFileDialog.FileMode.Directory)), None)


def choose_new_file(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """Asks where to save, suggesting `name`. Its suffix is added to a name that is typed without one."""
    return next(iter(_ask(parent, title, QFileDialog.FileMode.AnyFile, kinds, name)), None)


def _ask(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    kinds: str = "",
    name: str = "",
) -> list[Path]:
    dialog = QFileDialog(parent, title, _last_folder[0], kinds)
    # The system's own dialog remembers folders and files, on Windows in the registry.
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
    dialog.setFileMode(mode)
    dialog.resize(860, 540)
    if name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.selectFile(name)
    paths = [Path(path) for path in dialog.selectedFiles()] if dialog.exec() else []
    # Qt saves these two in the user's settings when the dialog goes.
    dialog.setDirectory(QDir.homePath())
    dialog.setHistory([])
    dialog.deleteLater()
    if paths:
        _last_folder[0] = str(paths[0].parent)
    return paths
