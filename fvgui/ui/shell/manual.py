"""Shows the manual that comes with the program. It follows no link that leads outside."""

import re
from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from fvgui.assets import asset
from fvgui.ui.widgets.basics import boxed, column, row

_FIRST_PAGES = "first-enrolment", "first-demonstration", "first-analysis"
_MARGIN = 18


class _PageView(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Gives a picture of the manual, no wider than the page."""
        picture = QImage(str(asset("docs") / QUrl(name).path()))
        pixels = round((self.viewport().width() - 3 * _MARGIN) * self.devicePixelRatioF())
        if picture.width() > pixels:
            picture = picture.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        return picture


class Manual(QDialog):
    """A window with the manual's pages in a list under a search, and the chosen one beside it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("fvgui manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        found = {path.stem: path.read_text("utf-8") for path in asset("docs").glob("*.md")}
        by_title = sorted(found, key=lambda name: _title(found[name]))
        self._texts = {name: found[name] for name in (*_FIRST_PAGES, *by_title)}
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual. Enter finds the next place")
        self.pages = QListWidget()
        self.pages.setWordWrap(True)
        self.pages.setSpacing(3)
        self.pages.setAccessibleName("Pages of the manual")
        for text in self._texts.values():
            self.pages.addItem(QListWidgetItem(_title(text)))
        self.text = _PageView(openLinks=False)
        self.text.document().setDocumentMargin(_MARGIN)
        side = boxed(column(self.search, self.pages))
        side.setFixedWidth(230)
        side.setContentsMargins(8, 8, 8, 8)
        self.setLayout(row(side, self.text, spacing=0))
        self.resize(QSize(1060, 680).boundedTo(self.screen().availableSize() - QSize(20, 60)))
        self.pages.currentRowChanged.connect(self._show)
        self.text.anchorClicked.connect(self._follow)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)

    def open_first_page(self) -> None:
        self.show()  # First, since the pictures are fitted to the page's width.
        self.pages.setCurrentRow(0)

    def _matching_rows(self) -> list[int]:
        words = " ".join(self.search.text().casefold().split())
        texts = (" ".join(text.casefold().split()) for text in self._texts.values())
        return [number for number, text in enumerate(texts) if words in text]

    def _filter(self) -> None:
        rows = self._matching_rows()
        for number in range(self.pages.count()):
            self.pages.setRowHidden(number, number not in rows)
        if rows and self.pages.currentRow() not in rows:
            self.pages.setCurrentRow(rows[0])
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.text.find(self.search.text().strip())

    def _find_next(self) -> None:
        if not self.text.find(self.search.text().strip()) and (rows := self._matching_rows()):
            self.pages.setCurrentRow(next((each for each in rows if each > self.pages.currentRow()), rows[0]))
            self._filter()

    def _follow(self, link: QUrl) -> None:
        name = link.path().removesuffix(".md")
        if not link.isRelative() or (name and name not in self._texts):
            return
        self.search.clear()
        if name:
            self.pages.setCurrentRow(list(self._texts).index(name))
        if heading := _heading(self.text.document(), link.fragment()):
            self.text.moveCursor(QTextCursor.MoveOperation.End)  # So that the heading comes to the top.
            self.text.setTextCursor(heading)

    def _show(self, number: int) -> None:
        self.text.setMarkdown(list(self._texts.values())[number])
        block = self.text.document().begin()
        while block.isValid():  # Qt sets Markdown with no space between paragraphs.
            cursor, look = QTextCursor(block), block.blockFormat()
            if not (cursor.currentTable() or look.nonBreakableLines()):
                look.setTopMargin(20 if look.headingLevel() > 1 else 8)
                look.setBottomMargin(2 if block.textList() else 8)
                cursor.setBlockFormat(look)
            block = block.next()
        self.text.find(self.search.text().strip())


def _title(page: str) -> str:
    return page.partition("\n")[0].removeprefix("# ")


def _heading(document: QTextDocument, anchor: str) -> QTextCursor | None:
    """Finds the heading that a link's fragment names."""
    for block in map(document.findBlockByNumber, range(document.blockCount())):
        name = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
        if block.blockFormat().headingLevel() and name == anchor:
            return QTextCursor(block)
    return None
