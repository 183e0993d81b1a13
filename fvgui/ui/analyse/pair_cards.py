"""A grid of pairs, each with both thumbnails. Only those in view are read and drawn."""

from functools import partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from fvgui.datasets.lists import SampleSet
from fvgui.datasets.survey import ImageFile
from fvgui.evaluation.failures import PairSeries
from fvgui.evaluation.report.stages import thumbnail
from fvgui.evaluation.report.tables import cause_words, error_words, score_text
from fvgui.ui.theme import BACKDROP, BACKDROP_TEXT, colours
from fvgui.ui.widgets.basics import plain_tip
from fvgui.ui.widgets.finger_view import to_qimage
from fvgui.ui.worker import Worker

_AnyIndex = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Align = Qt.AlignmentFlag
_LEAST_WIDTH, _GAP, _LINE = 300, 6, 18
_THUMBNAILS_KEPT = 400
MAX_CARDS = 20_000
"""The worst so many. A view lays out every card that it has."""


class _Model(QAbstractListModel):
    pairs: PairSeries | None = None

    def rowCount(self, parent: _AnyIndex = _ROOT) -> int:
        return min(len(self.pairs or ()), MAX_CARDS)

    def data(self, index: _AnyIndex, role: int = 0) -> str | None:
        if self.pairs is None or role not in (
            Qt.ItemDataRole.ToolTipRole,
            Qt.ItemDataRole.AccessibleTextRole,
        ):
            return None
        pair = self.pairs[index.row()]
        text = f"{error_words(pair)}, {score_text(pair.score)}. {cause_words(pair)}."
        text += f"\n{pair.reference.name}\n{pair.probe.name}"
        return plain_tip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class _Card(QStyledItemDelegate):
    def __init__(self, view: "PairCards") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: _AnyIndex) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _AnyIndex) -> None:
        assert self._view.pairs
        pair = self._view.pairs[index.row()]
        theme = colours()
        font = self._view.font()
        card = option.rect.adjusted(1, 1, -_GAP, -_GAP)
        is_marked = option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QColor(theme.accent_hover if is_marked else theme.border))
        painter.drawRoundedRect(card, 6, 6)
        inner = card.adjusted(8, 6, -8, -4)
        heading = QRect(inner.left(), inner.top(), inner.width(), _LINE)
        font.setPixelSize(12)
        font.setWeight(font.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(QColor(theme.bad if pair.is_error else theme.text))
        title = f"{error_words(pair)}  {score_text(pair.score)}"
        _write(painter, heading, title, _Align.AlignLeft)
        heading.setLeft(heading.left() + painter.fontMetrics().horizontalAdvance(title) + 10)
        font.setWeight(font.Weight.Normal)
        painter.setFont(font)
        painter.setPen(QColor(theme.text))
        _write(painter, heading, cause_words(pair), _Align.AlignRight, Qt.TextElideMode.ElideRight)
        font.setPixelSize(11)
        painter.setFont(font)
        width = (inner.width() - _GAP) // 2
        for place, side in enumerate((pair.reference, pair.probe)):
            left, top = inner.left() + place * (width + _GAP), inner.top() + _LINE + 4
            self._paint_side(painter, QRect(left, top, width, inner.bottom() - _LINE - top), side)
        painter.restore()

    def _paint_side(self, painter: QPainter, stage: QRect, side: SampleSet) -> None:
        painter.fillRect(stage, QColor(BACKDROP))
        image = self._view.thumbnail(side.images[0]) if side.images else QImage()
        if image is not None and image.isNull():
            painter.setPen(QColor(BACKDROP_TEXT))
            painter.drawText(stage, _Align.AlignCenter, "No image")
        elif image is not None:
            target = QRect(
                stage.topLeft(), image.size().scaled(stage.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            target.moveCenter(stage.center())
            painter.drawImage(target, image)
        painter.setPen(QColor(colours().muted))
        name = f"{side.name} ({len(side.images)} images)" if len(side.images) > 1 else side.name
        _write(painter, QRect(stage.left(), stage.bottom() + 2, stage.width(), _LINE), name, _Align.AlignLeft)


class PairCards(QListView):
    """A scrolling grid with one card for each pair. `chosen` gives the index of the one clicked."""

    chosen = Signal(int)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._thumbnails: dict[ImageFile, QImage | None] = {}
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Card(self))
        self.setAccessibleName("Pairs")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setStyleSheet("QListView { border: none; background: transparent; }")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.chosen.emit(index.row()))

    @property
    def pairs(self) -> PairSeries | None:
        return self._model.pairs

    def show_pairs(self, pairs: PairSeries | None) -> None:
        self._model.beginResetModel()
        self._model.pairs = pairs
        self._model.endResetModel()
        if pairs is None:
            self.forget_thumbnails()

    def forget_thumbnails(self) -> None:
        self._thumbnails = {}
        self.viewport().update()

    def thumbnail(self, entry: ImageFile) -> QImage | None:
        """Gives an image's thumbnail: None while it is being read, and a null image if it cannot be."""
        kept = self._thumbnails
        if entry not in kept:
            if len(kept) >= _THUMBNAILS_KEPT:
                del kept[next(iter(kept))]
            kept[entry] = None

            def arrive(image: QImage) -> None:
                kept[entry] = image
                self.viewport().update()

            self._worker.submit(
                partial(_read, entry), arrive, lambda _error: arrive(QImage()), str(entry.path)
            )
        return kept[entry]

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - 2
        width = room // max(1, room // _LEAST_WIDTH)
        self.setGridSize(QSize(width, width // 4 + 2 * _LINE + 18))
        super().resizeEvent(event)


def _read(entry: ImageFile) -> QImage:
    return to_qimage(thumbnail(entry.read()))


def _write(
    painter: QPainter,
    box: QRect,
    text: str,
    side: Qt.AlignmentFlag,
    elision: Qt.TextElideMode = Qt.TextElideMode.ElideLeft,
) -> None:
    painter.drawText(
        box, side | _Align.AlignVCenter, painter.fontMetrics().elidedText(text, elision, box.width())
    )
