"""A result's failed pairs as pictures, to filter and to open in Inspect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QStackedWidget, QWidget

from fvgui.domain.image import Array
from fvgui.evaluation.common_pairs import is_right_in
from fvgui.evaluation.failures import CAUSES, Failures, PairSeries
from fvgui.evaluation.report.tables import CAUSE_WORDS
from fvgui.evaluation.result import Result
from fvgui.ui.analyse.pair_cards import PairCards
from fvgui.ui.widgets.basics import ElidedText, button, column, row
from fvgui.ui.widgets.messages import EmptyState
from fvgui.ui.worker import Worker

KINDS = ("All errors", "False non-matches", "False matches", "Closest calls")
_CLOSEST_SHOWN = 24
"""Of the genuine pairs that passed, and of the impostors that did not."""


@dataclass(frozen=True, eq=False)
class _Filter:
    result: Result
    threshold: float
    kind: int
    cause: int | None
    other: tuple[Result, bool] | None
    """Another result, and whether it gets the pair right."""
    text: str


@dataclass(frozen=True, eq=False)
class _Found:
    pairs: PairSeries
    kind_counts: list[int]
    cause_counts: Array
    lacks_images: bool


class ErrorGallery(QWidget):
    """Shows the pairs that a result got wrong, filtered by kind, cause and name."""

    pair_chosen = Signal(object, int)
    """The pairs in view, and the place of one among them."""
    images_asked = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._result: Result | None = None
        self._others: list[tuple[Result, bool] | None] = [None]
        self._threshold = 0.0
        self.kind, self.cause, self.other = QComboBox(), QComboBox(), QComboBox()
        boxes = self.kind, self.cause, self.other
        for box, name in zip(boxes, ("Kind of error", "Cause", "In another result"), strict=True):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(self.refresh)
        self.kind.addItems(KINDS)
        self.search = QLineEdit(placeholderText="Search the names", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the names")
        self.search.textChanged.connect(self.refresh)
        self.find_images = button("Find the images…", self.images_asked.emit, "folder", "flat")
        self.cards = PairCards(worker)
        self.cards.chosen.connect(lambda place: self.pair_chosen.emit(self.cards.pairs, place))
        self._empty, self._stack = EmptyState("check", ""), QStackedWidget()
        for page in (self.cards, self._empty):
            self._stack.addWidget(page)
        filters = row()
        for part in (*boxes, self.search):
            filters.addWidget(part, 1)
        hint = ElidedText("Click a pair, or press Enter on it, to step through these in Inspect.", "small")
        self.setLayout(column(filters, self._stack, row(hint, self.find_images), spacing=6))

    def show_result(self, result: Result, others: Sequence[Result]) -> None:
        """Chooses the result. `others` are the results that its errors can be compared with."""
        self._result = result
        self._others = [None]
        self.other.clear()
        self.other.addItem("Any other result")
        for other in others:
            if other.table:
                self._others += [(other, True), (other, False)]
                self.other.addItems([f"Right in {other.name}", f"Wrong in {other.name}"])
        self.other.setVisible(len(self._others) > 1)
        self.cause.clear()
        self.cards.show_pairs(None)

    def show_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self.cards.pairs is None:
            self.refresh()

    def refresh(self) -> None:
        """Applies the filters again, on the worker. A hidden gallery waits until it is shown."""
        if not (self._result and self._result.table and self.isVisible()):
            self._worker.drop("gallery")
            self.cards.show_pairs(None)
            return
        chosen = self.kind.currentIndex(), self.cause.currentData(), self._others[self.other.currentIndex()]
        wanted = _Filter(self._result, self._threshold, *chosen, self.search.text())
        self._worker.submit(lambda: _find(wanted), self._show, key="gallery")

    def _show(self, found: _Found) -> None:
        for place, (name, count) in enumerate(zip(KINDS, found.kind_counts, strict=True)):
            self.kind.setItemText(place, f"{name} ({count:,})")
        chosen = self.cause.currentData()
        self.cause.clear()
        self.cause.addItem("Any cause")
        for place, count in enumerate(found.cause_counts.tolist()):
            if count or place == chosen:
                self.cause.addItem(f"{CAUSE_WORDS[CAUSES[place]]} ({count:,})", place)
        self.cause.setCurrentIndex(max(0, self.cause.findData(chosen)))
        self.find_images.setVisible(found.lacks_images)
        self.cards.show_pairs(found.pairs)
        self._stack.setCurrentWidget(self.cards if found.pairs else self._empty)
        if self.kind.currentIndex() == 0 and not found.kind_counts[0] and not self.search.text():
            self._empty.say(
                "No such pair fails at this threshold", "Closest calls shows those that came nearest."
            )
        else:
            self._empty.say("No pair fits these filters")


def _find(wanted: _Filter) -> _Found:
    failures, text = Failures(wanted.result, wanted.threshold), wanted.text.strip().casefold()
    table = failures.table
    fits = np.logical_or(*table.values(lambda side: text in f"{side.name}\n{side.finger}".casefold()))
    if wanted.other:
        is_shared, is_right = is_right_in(wanted.result, wanted.other[0])
        fits &= is_shared & (is_right == wanted.other[1])
    errors, closest = fits & failures.is_error, np.zeros(len(fits), bool)
    for kind in (table.is_genuine, ~table.is_genuine):
        closest[failures.worst_first(kind & fits & ~errors, _CLOSEST_SHOWN)] = True
    kinds = errors, errors & table.is_genuine, errors & ~table.is_genuine, closest
    chosen = kinds[wanted.kind]
    counts = np.bincount(failures.causes[chosen], minlength=len(CAUSES))
    rows = failures.worst_first(
        chosen if wanted.cause is None else chosen & (failures.causes == wanted.cause)
    )
    lacks_images = not any(image.path.exists() for side in table.probes for image in side.images)
    return _Found(PairSeries(failures, rows), [int(kind.sum()) for kind in kinds], counts, lacks_images)
