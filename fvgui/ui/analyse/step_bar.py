"""Steps through a gallery's pairs in Inspect."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from fvgui.evaluation.failures import PairSeries
from fvgui.evaluation.options import Variant
from fvgui.evaluation.report.tables import cause_words, error_words, score_text
from fvgui.ui.widgets.basics import ElidedText, Text, button, row, set_tip


class StepBar(QWidget):
    """Previous and next buttons for a gallery's pairs, with a line about the one on show."""

    stepped = Signal(object, int)

    def __init__(self) -> None:
        super().__init__()
        self._pairs: PairSeries | None = None
        self._place = 0
        self.previous = button("", lambda: self._step(-1), "previous", tip="The previous pair (Page Up)")
        self.next = button("", lambda: self._step(1), "next", tip="The next pair (Page Down)")
        self.previous.setShortcut(Qt.Key.Key_PageUp)
        self.next.setShortcut(Qt.Key.Key_PageDown)
        self.count, self.words = Text(), ElidedText(role="muted")
        layout = row(self.previous, self.next, self.count, self.words)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self.hide()

    def show_place(self, pairs: PairSeries | None, place: int = 0) -> None:
        self._pairs, self._place = pairs, place
        self.setVisible(pairs is not None)
        if pairs is None:
            return
        pair, result = pairs[place], pairs.failures.result
        self.previous.setEnabled(place > 0)
        self.next.setEnabled(place < len(pairs) - 1)
        self.count.setText(f"{place + 1:,} of {len(pairs):,}")
        words = f"{error_words(pair)} at {score_text(pair.score)} in {result.name}. {cause_words(pair)}."
        if result.threshold is None and result.inspected_as == Variant():
            words += " Below is what fvgui's own method makes of the pair."
        self.words.setText(words)
        set_tip(self.words, words)

    def _step(self, step: int) -> None:
        self.stepped.emit(self._pairs, self._place + step)
