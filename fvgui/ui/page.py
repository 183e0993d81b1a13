"""What the window asks of a page."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from fvgui.ui.context import Context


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
