"""Asks what goes into a data set, and for whom."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from fvgui.datasets.exporting import ExportChoice, default_people, note_headings, review_warning
from fvgui.domain.study import Participation
from fvgui.people import gate
from fvgui.people.review import ReviewItem
from fvgui.ui.widgets.basics import STRETCH, Text, boxed, button, column, row
from fvgui.ui.widgets.dialogs import Dialog, form, name_chooser
from fvgui.ui.widgets.messages import Notice


class TickList(QListWidget):
    """A list with a check box for each entry. Lay out its `box`, which adds a heading."""

    def __init__(self, name: str, texts: Sequence[str], is_ticked: bool) -> None:
        super().__init__()
        self.setSpacing(2)
        self.setAccessibleName(name)
        self.setObjectName("ticks")
        self.setFixedHeight(190)
        self.addItems(texts)
        self.tick_all(is_ticked)
        toggle = button("All or none", lambda: self.tick_all(len(self.ticked) < self.count()), role="flat")
        self.box = boxed(column(row(Text(name, "heading"), STRETCH, toggle), self, spacing=2))

    @property
    def items_in_order(self) -> list[QListWidgetItem]:
        return [self.item(number) for number in range(self.count())]

    @property
    def ticked(self) -> list[int]:
        """The indexes of the ticked entries."""
        return [
            number
            for number, item in enumerate(self.items_in_order)
            if item.checkState() is Qt.CheckState.Checked
        ]

    def tick_all(self, is_ticked: bool) -> None:
        # One signal for all of them, or a list of thousands would be counted as often.
        with QSignalBlocker(self):
            for item in self.items_in_order:
                item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        if self.count():
            self.itemChanged.emit(self.item(0))


class ExportDialog(Dialog):
    """Asks which people, visits and notes to export, and under which names."""

    def __init__(
        self, parent: QWidget, everyone: Sequence[Participation], to_review: Sequence[ReviewItem]
    ) -> None:
        allowed = [each for each in everyone if not gate.objection_to(each.person)]
        self._names, self._headings = [each.person.name for each in allowed], note_headings(allowed)
        self._visits = sorted({1, *(capture.visit for each in allowed for capture in each.captures)})
        usual = {each.person.id for each in default_people(everyone)}
        texts = [
            each.person.name + ("" if each.person.id in usual else " (not in the study)") for each in allowed
        ]
        self.people = TickList("People", texts, True)
        for each, item in zip(allowed, self.people.items_in_order, strict=True):
            if each.person.id not in usual:
                item.setCheckState(Qt.CheckState.Unchecked)
        self._to_review, self.review = to_review, Notice()
        self.visits = TickList("Visits", [f"Visit {number}" for number in self._visits], True)
        self.notes = TickList("Notes", self._headings, False)
        self.notes.box.setHidden(not self._headings)
        self.pseudonyms = QCheckBox("Use pseudonyms, so that no name or path is in it")
        self.pseudonyms.setChecked(True)
        self.recipient = name_chooser(
            sorted({each.recipient for one in everyone for each in one.person.handovers} - {""})
        )
        if line := self.recipient.lineEdit():
            line.setPlaceholderText("Nobody: the pseudonyms are drawn anew")
        self.pseudonyms.toggled.connect(self.recipient.setEnabled)
        advice = "A recipient gets the same pseudonyms each time. A withdrawal tells which they must delete."
        text = "The images go into a new folder, where anyone can read them."
        if barred := len(everyone) - len(allowed):
            text += f" People without consent are left out: {barred:,}."
        lists = boxed(row(self.people.box, self.visits.box, self.notes.box, spacing=14))
        fields = (
            lists,
            self.review,
            self.pseudonyms,
            form({"Recipient": self.recipient}),
            Text(advice, "small", wrap=True),
        )
        super().__init__(parent, "Export a data set, without encryption", text, "Export…", *fields)
        self.setFixedWidth(760)
        self.recipient.setFocus()
        self.people.itemChanged.connect(self._count_to_review)
        self.visits.itemChanged.connect(self._count_to_review)
        self._count_to_review()

    def _count_to_review(self) -> None:
        choice = self.choice
        names, visits = set(choice.people or ()), choice.visits or ()
        chosen = (item for item in self._to_review if item.person.name in names)
        count = sum(capture.visit in visits for item in chosen for capture in item.captures)
        self.review.say(review_warning(count) if count else "", "warning")

    @property
    def choice(self) -> ExportChoice:
        pseudonyms = self.pseudonyms.isChecked()
        return ExportChoice(
            [self._names[number] for number in self.people.ticked],
            [self._visits[number] for number in self.visits.ticked],
            [self._headings[number] for number in self.notes.ticked],
            pseudonyms,
            (self.recipient.currentText().strip() or None) if pseudonyms else None,
        )
