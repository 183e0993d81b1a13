"""The verdict, large enough to read from across a room: a word and a sign, never only a colour."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from fvgui.domain.verdict import Decision, Liveness, Verdict
from fvgui.domain.wording import liveness_words
from fvgui.ui.theme import colours
from fvgui.ui.widgets.basics import (
    STRETCH,
    ElidedText,
    IconView,
    Text,
    announce,
    boxed,
    column,
    set_size,
    set_style,
    set_tip,
    split_row,
)
from fvgui.ui.wording import first_sentence, score_meaning

SIGNS_AND_TONES = {
    Decision.ACCEPT: ("check", "good"),
    Decision.REJECT: ("cross", "bad"),
    Decision.RETRY: ("retry", "warning"),
}


class ScoreBar(QWidget):
    """Draws a score from 0 to 1 as a bar, with a line at the threshold."""

    def __init__(self) -> None:
        super().__init__()
        self.score: float | None = None
        self.threshold: float | None = None
        self._tone = "muted"
        self.setAccessibleName("Score against the threshold")
        self.setMinimumWidth(220)

    def sizeHint(self) -> QSize:
        return QSize(420, 3 * self.fontMetrics().height() + 13)

    def show_score(self, score: float | None, threshold: float | None, tone: str) -> None:
        self.score, self.threshold, self._tone = score, threshold, tone
        self.setAccessibleDescription("" if score is None else f"{score:.3f} against {threshold:.3f}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, line = colours(), self.fontMetrics().height()
        track = QRectF(0, line + 8, self.width(), line - 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.border))
            painter.drawRoundedRect(track, 4, 4)
            if self.score is not None:
                painter.setBrush(QColor(getattr(theme, self._tone)))
                painter.drawRoundedRect(track.adjusted(0, 0, -track.width() * (1 - self.score), 0), 4, 4)
            if self.threshold is not None:
                x = self.width() * min(1.0, self.threshold)
                painter.setPen(QPen(QColor(theme.text), 2))
                painter.drawLine(QPointF(x, track.top() - 4), QPointF(x, track.bottom() + 4))
                painter.setPen(QColor(theme.muted))
                self._write(painter, f"Threshold {self.threshold:.3f}", x, track.bottom() + 6)
            if self.score is not None:
                font = self.font()
                font.setBold(True)
                painter.setFont(font)
                painter.setPen(QColor(theme.text))
                self._write(painter, f"Score {self.score:.3f}", self.width() * self.score, 1)

    def _write(self, painter: QPainter, text: str, centre: float, top: float) -> None:
        width = painter.fontMetrics().horizontalAdvance(text)
        left = max(0.0, min(self.width() - width, centre - width / 2))
        painter.drawText(QPointF(left, top + painter.fontMetrics().ascent()), text)


class VerdictCard(QFrame):
    """Shows a verdict with its score and meaning or, while there is none, what to do next."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("verdict")
        self.setAccessibleName("Verdict")
        self.verdict: Verdict | None = None
        self.word = Text()
        self.detail = Text(wrap=True)
        self.meaning = Text(wrap=True)
        self.learning = ElidedText()
        self.unchecked = ElidedText(role="muted")
        self.bar = ScoreBar()
        self._sign = IconView("finger")
        self._scale = 1.0
        words = boxed(column(STRETCH, self.word, self.detail, self.unchecked, STRETCH, spacing=0))
        score = boxed(column(STRETCH, self.bar, self.meaning, self.learning, STRETCH, spacing=4))
        # Their text must never move the layout, which would make the live pictures jump.
        layout = split_row({words: 5, score: 6}, spacing=22)
        layout.insertWidget(0, self._sign)
        layout.setContentsMargins(26, 6, 26, 6)
        self.setLayout(layout)
        self.set_scale(1.0)

    def set_scale(self, scale: float) -> None:
        """Shrinks the card and its text by this factor, for a low window."""
        self._scale = scale
        self.setFixedHeight(round(140 * scale))
        self._sign.setFixedSize(round(76 * scale), round(76 * scale))
        for widget in (self.bar, self.meaning, self.learning, self.unchecked):
            set_size(widget, max(11, 14 * scale))
        self._fit_words()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_words()

    def show_message(self, word: str, detail: str, is_fault: bool = False) -> None:
        if self.verdict is None and (word, detail) == (self.word.text(), self.detail.text()):
            return
        self.verdict = None
        if is_fault:
            self._show(word, detail, sign="warning", tone="warning")
        else:
            self._show(word, detail, sign="finger", tone="muted")
        self.bar.show_score(None, None, "muted")
        self.meaning.setText("" if is_fault else "The score shows here, against its threshold.")
        set_style(self.meaning, "role", "muted")
        self.bar.setHidden(is_fault)
        self.learning.clear()
        self.learning.hide()
        self.unchecked.hide()

    def show_verdict(self, verdict: Verdict) -> None:
        if verdict is self.verdict:
            return
        self.verdict = verdict
        sign, tone = SIGNS_AND_TONES[verdict.decision]
        self._show(verdict.decision.upper(), verdict_detail(verdict), sign, tone)
        self.bar.show_score(verdict.score, verdict.threshold, tone)
        self.bar.setHidden(verdict.score is None)
        set_style(self.meaning, "role", "")
        self.meaning.setText(score_meaning(verdict))
        self.unchecked.setText(liveness_words(verdict) if verdict.liveness is Liveness.UNCHECKED else "")
        self.unchecked.setVisible(bool(self.unchecked.text()))
        self.learning.setText(verdict.learning)
        # Beside a score it keeps its line while empty, so that nothing moves when the template has learned.
        self.learning.setVisible(verdict.score is not None or bool(self.learning.text()))
        set_tip(self.learning, self.learning.text())
        set_style(self.learning, "role", "good" if verdict.improved else "muted")

    def _show(self, word: str, detail: str, sign: str, tone: str) -> None:
        self.word.setText(word)
        self.detail.setText(detail)
        self._fit_words()
        self._sign.show_icon(sign, "disabled" if tone == "muted" else tone)
        set_style(self, "tone", tone)
        set_style(self.word, "tone", tone)
        if (spoken := f"{word}. {detail}") != self.accessibleDescription():
            self.setAccessibleDescription(spoken)
            announce(self, spoken)

    def _fit_words(self) -> None:
        """Sets the heading and its line as large as their share of the card allows."""
        room = (self.width() - self._sign.width() - 96) * 5 / 11
        for label, largest, least in ((self.word, 50, 16), (self.detail, 21, 13)):
            font = QFont(label.font())
            font.setPixelSize(100)
            font.setBold(label is self.word)
            fitting = 96 * room / max(1, QFontMetrics(font).horizontalAdvance(label.text()))
            set_size(label, max(least, min(largest * self._scale, fitting)), bold=label is self.word)


def verdict_detail(verdict: Verdict, hides_names: bool = False) -> str:
    """The line under the verdict's word: whose finger it is, whose it is not, or why to retry."""
    if verdict.decision is Decision.RETRY:
        return first_sentence(verdict.reason)
    if verdict.accepted:
        return "An enrolled finger" if hides_names else str(verdict.label)
    if verdict.claim.person is None or hides_names:
        return "Matches no enrolled finger"
    finger = f" ({verdict.claim.finger.words})" if verdict.claim.finger else ""
    return f"Does not match {verdict.claim.person}{finger}"
