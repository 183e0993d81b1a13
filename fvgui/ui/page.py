"""What the window asks of a page."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from fvgui.ui.context import Context


class Page(QWidget):
    """The base of every page. It is built when first opened, and the window draws its title and margins."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.is_in_front = False

    def entered(self) -> None:
        """Called when the page has come to the front."""

    def left(self) -> None:
        """Called when another page has come to the front."""

    def open_paths(self, paths: list[Path]) -> None:
        """Called with files or folders that were dropped on the page, or chosen with File > Open."""

    def shut_down(self) -> None:
        """Called when the window closes. It must end the page's own threads before it returns."""
