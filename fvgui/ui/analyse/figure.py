"""An inspection as a figure for print: always on white, with its colour bar. Needs no display."""

import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QImage, QPaintDevice, QPainter, QPen, QPolygonF
from PySide6.QtSvg import QSvgGenerator

from fvgui.domain.errors import FvguiError
from fvgui.engine.views import HEAT_RANGE
from fvgui.evaluation.inspection import Inspection
from fvgui.files import check_outside_vaults, write_atomically
from fvgui.ui.analyse.stages import FUSION_NAMES, Stage, StagePictures
from fvgui.ui.pictures import (
    AGREEMENT_COLOUR,
    HEAT_COLOURS,
    OUTLINE_COLOUR,
    PROBE_COLOUR,
    TEMPLATE_COLOUR,
    Picture,
)
from fvgui.ui.theme import STAGE, THEMES
from fvgui.ui.widgets.finger_view import to_qimage

_SIZE = QSize(1140, 640)
_PNG_SCALE = 2
_MARGIN, _GAP, _PANEL = 24, 16, 330
_ROWS = ((112, 248), (396, 165))
"""The top and the height of each row of panels."""
_INK = THEMES["light"]


def start_without_display() -> None:
    """For a command. Only on Linux does Qt need telling, and only there has its offscreen mode any font."""
    if QGuiApplication.instance() is None:
        QGuiApplication(["fvgui", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])


def write_figure(stages: StagePictures, path: Path) -> None:
    """PNG or SVG, by the name. Any thread may call it."""
    buffer = QBuffer()
    if path.suffix.lower() == ".png":
        image = QImage(_SIZE * _PNG_SCALE, QImage.Format.Format_RGB32)
        _paint(image, stages, _PNG_SCALE)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    elif path.suffix.lower() == ".svg":
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setTitle("fvgui comparison")
        generator.setDescription("")
        generator.setSize(_SIZE)
        generator.setViewBox(QRect(0, 0, _SIZE.width(), _SIZE.height()))
        _paint(generator, stages, 1)
    else:
        raise FvguiError(f"Cannot write {path}: a figure's name must end in .png or .svg.")
    check_outside_vaults(path)
    write_atomically(path, bytes(buffer.data().data()))


def _paint(device: QPaintDevice, stages: StagePictures, scale: int) -> None:
    inspection, pictures = stages.inspection, stages.pictures
    first = Stage.REFERENCE_OUTLINE if inspection.reference.sample else Stage.REFERENCE_VEINS
    rows = (first, Stage.PROBE_OUTLINE, Stage.HEAT_ON_FINGER), (Stage.BEFORE, Stage.AFTER, Stage.HEAT)
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(QRectF(0, 0, _SIZE.width(), _SIZE.height()), QColor("white"))
        _write(
            painter, _MARGIN, 38, f"{inspection.reference.name}  and  {inspection.probe_name}", 18, bold=True
        )
        _write(painter, _MARGIN, 64, _scores(inspection), 14)
        for row, (top, height) in zip(rows, _ROWS, strict=True):
            for place, stage in enumerate(row):
                left = _MARGIN + place * (_PANEL + _GAP)
                _write(painter, left, top - 8, stage, bold=True)
                _paint_picture(painter, QRectF(left, top, _PANEL, height), pictures[stage])
        _paint_colour_bar(painter, _MARGIN + 3 * (_PANEL + _GAP))
        _paint_legend(painter, sum(_ROWS[1]) + 24)
        _write(painter, _MARGIN, _SIZE.height() - 22, _settings(inspection), 12, _INK.muted)


def _scores(inspection: Inspection) -> str:
    fused = ",  ".join(f"{FUSION_NAMES[rule]} {score:.3f}" for rule, score in inspection.match.fused.items())
    if verdict := inspection.verdict:
        numbers = f"score {verdict.score:.3f}, threshold {verdict.threshold:.3f}"
        return f"{verdict.decision.upper()}: {numbers}.  {fused}"
    return f"Trial settings, for which no threshold is set.  {fused}" if inspection.is_trial else fused


def _settings(inspection: Inspection) -> str:
    settings = inspection.match.settings
    return (
        f"Patches of {settings.patch_height} × {settings.patch_width} cells, overlap {settings.overlap:.0%}, "
        f"{settings.fusion} fusion, {settings.registration} registration. "
        f"Model {inspection.engine.model_hash[:16]}."
    )


def _write(
    painter: QPainter,
    x: float,
    y: float,
    text: str,
    size: int = 13,
    colour: str = _INK.text,
    bold: bool = False,
) -> None:
    font = QFont(QGuiApplication.font())
    font.setPixelSize(size)
    font.setBold(bold)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    # XML cannot hold control characters, and a file's name can.
    text = "".join(character if character.isprintable() else " " for character in text)
    room = _SIZE.width() - _MARGIN
    painter.drawText(
        QPointF(x, y), painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
    )


def _paint_picture(painter: QPainter, panel: QRectF, picture: Picture) -> None:
    height, width = picture.pixels.shape[:2]
    scale = min(panel.width() / width, panel.height() / height)
    target = QRectF(0, 0, width * scale, height * scale)
    target.moveCenter(panel.center())
    painter.fillRect(panel, QColor(STAGE))
    painter.drawImage(target, to_qimage(picture.pixels))
    painter.setPen(QPen(QColor(OUTLINE_COLOUR), 1.5))
    for edge in picture.edges:
        points = (edge + 0.5) * scale
        painter.drawPolyline(QPolygonF([target.topLeft() + QPointF(x, y) for x, y in points.tolist()]))


def _paint_colour_bar(painter: QPainter, left: float) -> None:
    (low, high), top, bottom = HEAT_RANGE, _ROWS[0][0], sum(_ROWS[1])
    painter.drawImage(QRectF(left, top, 14, bottom - top), to_qimage(HEAT_COLOURS[::-1, None]))
    _write(painter, left, top - 12, "Score", bold=True)
    for share in (0, 0.25, 0.5, 0.75, 1):
        y = bottom - share * (bottom - top)
        _write(painter, left + 22, y + 4, f"{low + share * (high - low):.2g}", 12)
        painter.drawLine(QPointF(left + 14, y), QPointF(left + 18, y))


def _paint_legend(painter: QPainter, baseline: float) -> None:
    left = _MARGIN
    for name, colour in (("Reference", TEMPLATE_COLOUR), ("Probe", PROBE_COLOUR), ("Both", AGREEMENT_COLOUR)):
        _write(painter, left + 18, baseline, name, 12)
        painter.setBrush(QColor(*colour))
        painter.drawEllipse(QRectF(left + 1, baseline - 10, 11, 11))
        left += painter.fontMetrics().horizontalAdvance(name) + 36
