"""Every finger in the vault, with a search."""

from collections.abc import Sequence

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from fvgui.domain.person import Label, name_key
from fvgui.domain.record import Damage, RecordSummary
from fvgui.domain.wording import counted
from fvgui.ui.context import VaultContents
from fvgui.ui.theme import icon
from fvgui.ui.widgets.basics import Panel, Text, row
from fvgui.ui.widgets.messages import EmptyState
from fvgui.ui.widgets.table import Table
from fvgui.ui.wording import local_time

_COLUMNS = {"Person": 0, "Finger": 104, "Enrolled": 136}


def _cells(entry: RecordSummary | Damage) -> tuple[str, ...]:
    label = entry.label
    names = (label.person, label.finger.words.capitalize()) if label else ("Stray or unreadable file", "–")
    if isinstance(entry, Damage):
        return *names, "Damaged"
    when = "Guest, not saved" if entry.label.is_guest else local_time(entry.enrolled_at)
    return *names, when


class FingerList(Panel):
    """A table of the enrolled fingers and the damaged records, under a search field."""

    def __init__(self) -> None:
        super().__init__()
        self._contents = VaultContents()
        self.search = QLineEdit(placeholderText="Search by name or finger", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.setToolTip("Ctrl+F")
        self.search.addAction(icon("search", "#7d8796"), QLineEdit.ActionPosition.LeadingPosition)
        self.count = Text(role="muted")
        self.table = Table("Enrolled fingers", _COLUMNS, _cells)
        self.table.is_grouped = True
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self._stack = QStackedWidget()
        self._empty = EmptyState("search", "Nobody matches", "Try fewer letters.")
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self.table)
        self.body.addLayout(row(self.search, self.count, spacing=14))
        self.body.addWidget(self._stack)
        self.search.textChanged.connect(lambda: self._filter(None))
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)

    def show_contents(self, contents: VaultContents, select: Label | None) -> None:
        self._contents = contents
        self._filter(select)

    def _filter(self, select: Label | None) -> None:
        contents, words = self._contents, name_key(self.search.text()).split()
        cards, texts = contents.listing.cards, contents.search_texts
        places: Sequence[int] = range(len(cards))
        for word in words:
            places = [place for place in places if word in texts[place]]
        found = [cards[place] for place in places] if words else cards
        # Damaged records stay in view whatever the search, so that none goes unnoticed.
        rows: list[RecordSummary | Damage] = [*contents.listing.damaged, *found]
        kept = (index for index, entry in enumerate(rows) if select and entry.label == select)
        self.table.show_rows(rows, next(kept, 0))
        self._stack.setCurrentWidget(self.table if rows else self._empty)
        fingers = counted(len(contents.listing.cards), "finger")
        people = counted(len(contents.people), "person", "people")
        self.count.setText(f"{len(found):,} of {fingers}" if words else f"{people}, {fingers}")
