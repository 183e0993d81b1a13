"""One person's captures as thumbnails, with a row for each finger and visit."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

import cv2
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from fvgui.domain.doubt import doubt_words
from fvgui.domain.errors import FvguiError
from fvgui.domain.study import Capture, in_filing_order
from fvgui.engine.pictures import frame_picture
from fvgui.people.people import People
from fvgui.people.review import Concern, Flag
from fvgui.ui.theme import BACKDROP, BACKDROP_TEXT, colours, icon
from fvgui.ui.widgets.basics import plain_tip
from fvgui.ui.widgets.finger_view import to_qimage
from fvgui.ui.wording import local_time
from fvgui.ui.worker import Worker

_AnyIndex = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_TILE_WIDTH = 98
_TILE_HEIGHT = 118
_PICTURE_HEIGHT = 64
_LINE = 14
_THUMBNAIL_SIDE = 200
_BATCH = 8
_BADGES = {
    Concern.OTHER_FINGER: "Other finger",
    Concern.NO_MATCH: "No match",
    Concern.DOUBTED: "Doubted",
    Concern.VISIT: "Visit?",
    Concern.POOR: "Poor",
}


def capture_words(capture: Capture, flag: Flag | None) -> str:
    """Describes a capture in a few sentences: its time, quality and score, and any doubt about it."""
    facts = f"{local_time(capture.time)}. Quality {capture.quality:.0%}. {_score_words(capture)}."
    doubt = f"Kept anyway. {doubt_words(capture.doubt)}" if capture.doubt else ""
    notes = flag.words if flag else doubt, "Approved." if capture.is_approved else ""
    return " ".join(filter(None, [facts, *notes]))


def _score_words(capture: Capture) -> str:
    score = capture.comparison and capture.comparison.score
    return "No score" if score is None else f"Score {score:.2f}"


def _thumbnails(people: People, captures: Sequence[Capture]) -> dict[str, QImage]:
    """Reads a thumbnail for each capture, by id. An image that cannot be read gives a null one."""
    found = dict.fromkeys((each.id for each in captures), QImage())
    for capture in captures:
        with suppress(FvguiError):
            image = people.captures.image(capture)
            scale = min(1.0, _THUMBNAIL_SIDE / max(image.shape))
            small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            found[capture.id] = to_qimage(frame_picture(small).pixels)
    return found


class _Model(QAbstractTableModel):
    def __init__(self, gallery: "CaptureGallery") -> None:
        super().__init__(gallery)
        self.groups: list[list[Capture]] = []
        self.flags_by_id: Mapping[str, Flag] = {}

    def capture(self, index: _AnyIndex) -> Capture | None:
        group = self.groups[index.row()] if index.isValid() else []
        return group[index.column()] if 0 <= index.column() < len(group) else None

    def rowCount(self, parent: _AnyIndex = _ROOT) -> int:
        return len(self.groups)

    def columnCount(self, parent: _AnyIndex = _ROOT) -> int:
        return max(map(len, self.groups), default=0)

    def flags(self, index: _AnyIndex) -> Qt.ItemFlag:
        return super().flags(index) if self.capture(index) else Qt.ItemFlag.NoItemFlags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Vertical:
            first = self.groups[section][0]
            return f"{first.finger.words.capitalize()}\nVisit {first.visit}"
        return None

    def data(self, index: _AnyIndex, role: int = 0) -> str | None:
        roles = Qt.ItemDataRole
        if role in (roles.ToolTipRole, roles.AccessibleTextRole) and (capture := self.capture(index)):
            words = capture_words(capture, self.flags_by_id.get(capture.id))
            return plain_tip(words) if role == roles.ToolTipRole else words
        return None


class _Tiles(QStyledItemDelegate):
    def __init__(self, gallery: "CaptureGallery", model: _Model) -> None:
        super().__init__(gallery)
        self._gallery, self._model = gallery, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _AnyIndex) -> None:
        if (capture := self._model.capture(index)) is None:
            return
        theme = colours()
        tile = option.rect.adjusted(1, 1, -1, -1)
        font = self._gallery.font()
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        font.setPixelSize(11)
        painter.setFont(font)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(theme.accent), 1.5))
            painter.setBrush(QColor(theme.accent_soft))
            painter.drawRoundedRect(QRectF(tile), 6, 6)
        stage = QRect(tile.left() + 3, tile.top() + 3, tile.width() - 6, _PICTURE_HEIGHT)
        self._paint_picture(painter, stage, self._gallery.thumbnails.get(capture.id))
        if flag := self._model.flags_by_id.get(capture.id):
            self._paint_badge(painter, stage, _BADGES[flag.concern], "warning")
        elif capture.doubt:
            self._paint_badge(painter, stage, "Approved", "good")
        painter.setPen(QColor(theme.muted))
        for number, text in enumerate(
            (str(capture.day), f"Quality {capture.quality:.0%}", _score_words(capture))
        ):
            line = QRect(stage.left() + 1, stage.bottom() + 3 + number * _LINE, stage.width(), _LINE)
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, text)
        painter.restore()

    def _paint_picture(self, painter: QPainter, stage: QRect, image: QImage | None) -> None:
        painter.fillRect(stage, QColor(BACKDROP))
        if image is not None and image.isNull():
            painter.setPen(QColor(BACKDROP_TEXT))
            painter.drawText(stage, Qt.AlignmentFlag.AlignCenter, "Damaged")
        elif image is not None:
            target = QRect(
                stage.topLeft(), image.size().scaled(stage.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            target.moveCenter(stage.center())
            painter.drawImage(target, image)

    def _paint_badge(self, painter: QPainter, stage: QRect, text: str, tone: str) -> None:
        badge = QRect(stage.left(), stage.bottom() - 16, stage.width(), 17)
        painter.fillRect(badge, QColor(getattr(colours(), f"{tone}_soft")))
        icon("warning" if tone == "warning" else "check", tone).paint(
            painter, QRect(badge.left() + 3, badge.top() + 2, 13, 13)
        )
        painter.setPen(QColor(getattr(colours(), tone)))
        painter.drawText(badge.adjusted(19, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


class CaptureGallery(QTableView):
    """A grid of one person's captures, in which several can be selected."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.thumbnails: dict[str, QImage] = {}
        self.worker, self._model = Worker(self), _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Tiles(self, self._model))
        self.setAccessibleName("Captures")
        self.setObjectName("gallery")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().hide()
        for header, size in ((self.horizontalHeader(), _TILE_WIDTH), (self.verticalHeader(), _TILE_HEIGHT)):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setDefaultSectionSize(size)
            header.setHighlightSections(False)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self.selectionModel().selectionChanged.connect(lambda: self.chosen.emit())

    @property
    def captures(self) -> list[Capture]:
        return [capture for group in self._model.groups for capture in group]

    @property
    def in_view(self) -> list[Capture]:
        """The captures whose tiles are on the screen."""
        top = max(0, self.rowAt(0))
        left = max(0, self.columnAt(0))
        area = self.viewport().size()
        rows, columns = area.height() // _TILE_HEIGHT + 1, area.width() // _TILE_WIDTH + 1
        return [
            capture
            for group in self._model.groups[top : top + rows]
            for capture in group[left : left + columns]
        ]

    @property
    def selected(self) -> list[Capture]:
        return list(filter(None, map(self._model.capture, sorted(self.selectedIndexes()))))

    def show_captures(self, people: People, captures: Sequence[Capture], flags: Mapping[str, Flag]) -> None:
        """Shows these captures, with `flags` by capture id. Those that were selected stay so."""
        selected, scrolled = {each.id for each in self.selected}, self.verticalScrollBar().value()
        is_same_person = any(each.id in self.thumbnails for each in captures)
        ordered = in_filing_order(captures)
        self._model.beginResetModel()
        self._model.groups = [
            list(group) for _, group in groupby(ordered, lambda each: (each.finger, each.visit))
        ]
        self._model.flags_by_id = flags
        self._model.endResetModel()
        self.thumbnails = {
            each.id: self.thumbnails[each.id] for each in captures if each.id in self.thumbnails
        }
        self.select(selected)
        self.verticalScrollBar().setValue(scrolled if is_same_person else 0)
        self._load(people)

    def select(self, ids: Collection[str]) -> None:
        selection = QItemSelection()
        for number, group in enumerate(self._model.groups):
            for place in (
                self._model.index(number, column) for column, each in enumerate(group) if each.id in ids
            ):
                selection.select(place, place)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if indexes := selection.indexes():
            self.selectionModel().setCurrentIndex(indexes[0], QItemSelectionModel.SelectionFlag.NoUpdate)
            self.scrollTo(indexes[0])
        self.chosen.emit()

    def _load(self, people: People) -> None:
        """Reads thumbnails a few at a time, those in view first, so that another person's never wait long."""
        wanted = dict.fromkeys([*self.in_view, *self.captures])
        lacking = [each for each in wanted if each.id not in self.thumbnails]

        def show(found: dict[str, QImage]) -> None:
            self.thumbnails |= found
            self.viewport().update()
            self._load(people)

        self.worker.drop("thumbnails")
        if lacking:
            self.worker.submit(lambda: _thumbnails(people, lacking[:_BATCH]), show, key="thumbnails")
