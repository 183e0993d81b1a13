"""The verdict, large enough to read from across a room: a word and a sign, never only a colour."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from fvgui.domain.decision import Decision
from fvgui.domain.verdict import Verdict
from fvgui.ui.verify.score_bar import ScoreBar
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Glyph, Text, boxed, column, row, set_style, set_tip
from fvgui.ui.wording import score_meaning

_LOOKS = {
    Decision.ACCEPT: ("check", "good"),
    Decision.REJECT: ("cross", "bad"),
    Decision.RETRY: ("retry", "warning"),
}


class VerdictCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("verdict")
        self.setAccessibleName("Verdict")
        self.verdict: Verdict | None = None
        self.word = Text()
        self.detail = Text(wrap=True)
        self.meaning = Text(wrap=True)
        self.learning = ElidedText()
        self.bar = ScoreBar()
        self._sign = Glyph("finger")
        self._scale = 1.0
        halves = (
            boxed(column(STRETCH, self.word, self.detail, STRETCH, spacing=0)),
            boxed(column(STRETCH, self.bar, self.meaning, self.learning, STRETCH, spacing=4)),
        )
        layout = row(self._sign, *halves, spacing=22)
        for half, share in zip(halves, (5, 6), strict=True):
            # Their text must never move the layout, which would make the live pictures jump.
            half.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            layout.setStretchFactor(half, share)
        layout.setContentsMargins(26, 6, 26, 6)
        self.setLayout(layout)
        self.set_scale(1.0)

    def set_scale(self, scale: float) -> None:
        self._scale = scale
        self.setFixedHeight(round(140 * scale))
        self._sign.setFixedSize(round(76 * scale), round(76 * scale))
        for widget, size in ((self.word, 54), (self.bar, 14), (self.meaning, 14), (self.learning, 14)):
            font = widget.font()
            font.setPixelSize(round(size * scale))
            font.setBold(widget is self.word)
            widget.setFont(font)
        self._set_detail(self.detail.text())

    def show_message(self, word: str, detail: str, is_fault: bool = False) -> None:
        if self.verdict is None and (word, detail) == (self.word.text(), self.detail.text()):
            return
        self.verdict = None
        self._show(word, detail, *(("warning", "warning") if is_fault else ("finger", "muted")))
        self.bar.show_score(None, None, "muted")
        self.meaning.setText("" if is_fault else "The score shows here, against its threshold.")
        set_style(self.meaning, "role", "muted")
        self.bar.setHidden(is_fault)
        self.learning.clear()

    def show_verdict(self, verdict: Verdict, hides_names: bool) -> None:
        self.verdict = verdict
        sign, tone = _LOOKS[verdict.decision]
        self._show(verdict.decision.upper(), _detail(verdict, hides_names), sign, tone)
        self.bar.show_score(verdict.score, verdict.threshold, tone)
        self.bar.show()
        set_style(self.meaning, "role", "")
        rate = verdict.false_match_rate
        self.meaning.setText("Nothing was decided." if rate is None else score_meaning(rate))
        self.learning.setText(verdict.learning if verdict.improved or not hides_names else "")
        set_tip(self.learning, self.learning.text())
        set_style(self.learning, "role", "good" if verdict.improved else "muted")

    def _show(self, word: str, detail: str, sign: str, tone: str) -> None:
        self.word.setText(word)
        self._set_detail(detail)
        self._sign.show_icon(sign, "disabled" if tone == "muted" else tone)
        set_style(self, "tone", tone)
        set_style(self.word, "tone", tone)
        self.setAccessibleDescription(f"{word}. {detail}")

    def _set_detail(self, text: str) -> None:
        font = self.detail.font()
        font.setPixelSize(round((21 if len(text) <= 36 else 15) * self._scale))
        self.detail.setFont(font)
        self.detail.setText(text)


def _detail(verdict: Verdict, hides_names: bool) -> str:
    if verdict.decision is Decision.RETRY:
        return verdict.reason
    if verdict.accepted:
        return "An enrolled finger" if hides_names else str(verdict.label)
    if verdict.claim.person is None or hides_names:
        return "Matches no enrolled finger"
    finger = f" ({verdict.claim.finger.words})" if verdict.claim.finger else ""
    return f"Does not match {verdict.claim.person}{finger}"
