"""What the window gives a page, and what it asks of one."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QWidget

from fvgui.ui.worker import Worker

if TYPE_CHECKING:
    from fvgui.workflow.people.registry import Registry


class Context(QObject):
    """What all pages share."""

    registry: "Registry"
    """Set before any page is built. The demo has a vault of its own, so read it anew for each job."""

    vault_changed = Signal()
    """Emit it after changing the vault's fingers, calibration or model. Also sent for another vault."""
    inspect_requested = Signal(object)
    """Opens the Analyse page on this `Verdict`."""

    def __init__(self, settings: QSettings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings = settings
        self.worker = Worker(self)
        """For short jobs, which wait for each other. A long job needs a worker of its own."""


class Page(QWidget):
    """Built when it is first opened. The window draws its title and its margins."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context

    def entered(self) -> None:
        """The page has come to the front."""

    def left(self) -> None:
        """Another page has come to the front."""

    def open_paths(self, paths: list[Path]) -> None:
        """Files or folders were dropped on the page, or chosen with File > Open."""

    def shut_down(self) -> None:
        """The window is closing: end the page's own threads before returning."""
