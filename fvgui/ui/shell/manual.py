"""Shows the manual that comes with the program. It follows no link that leads outside."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from fvgui.assets import asset
from fvgui.ui.widgets.basics import row

_PAGES = (
    "first-enrolment",
    "first-demonstration",
    "first-analysis",
    "enrolling",
    "demonstrating",
    "studies",
    "analysing",
    "own-method",
    "sensors",
    "building",
    "commands",
    "other-programs",
    "security",
)


class Manual(QDialog):
    """A window with the manual's pages in a list, and the chosen one beside it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("fvgui manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._folder = asset("docs")
        self.pages, self.text = QListWidget(), QTextBrowser(openLinks=False)
        self.pages.addItems([name.replace("-", " ").capitalize() for name in _PAGES])
        self.pages.setFixedWidth(180)
        self.pages.setSpacing(5)
        self.pages.setAccessibleName("Pages of the manual")
        self.pages.currentRowChanged.connect(lambda number: self._show(self._folder / f"{_PAGES[number]}.md"))
        self.text.anchorClicked.connect(self._follow)
        self.text.document().setDocumentMargin(18)
        self.setLayout(row(self.pages, self.text, spacing=0))
        self.resize(1000, 640)
        self.pages.setCurrentRow(0)

    def _follow(self, link: QUrl) -> None:
        if link.isRelative() and (page := self._folder / link.path()).suffix == ".md" and page.is_file():
            self._show(page)

    def _show(self, page: Path) -> None:
        # Its pictures are of this window, and wider than the page.
        self.text.setMarkdown(re.sub(r"!\[.*\]\(.*\)", "", page.read_text("utf-8")))
        block = self.text.document().begin()
        while block.isValid():  # Qt sets Markdown with no space between paragraphs.
            cursor, look = QTextCursor(block), block.blockFormat()
            if not (cursor.currentTable() or look.nonBreakableLines()):
                look.setTopMargin(20 if look.headingLevel() > 1 else 8)
                look.setBottomMargin(2 if block.textList() else 8)
                cursor.setBlockFormat(look)
            block = block.next()
