"""The two logs: of attempts, and of changes."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QStackedWidget

from fvgui.domain.person import Label, name_key
from fvgui.domain.verdict import Attempt, Attempts, Decision
from fvgui.domain.wording import counted
from fvgui.people.logs import LoggedChange
from fvgui.ui.widgets.basics import Panel, Text, button, row
from fvgui.ui.widgets.messages import EmptyState, Notice
from fvgui.ui.widgets.table import Table
from fvgui.ui.wording import local_time

SHOWN = 2000
_COLUMNS = {
    "When": 160,
    "Decision": 90,
    "Claimed": 170,
    "Finger": 260,
    "Score": 70,
    "Threshold": 90,
    "Liveness": 100,
    "Source": 0,
}


def _cells(attempt: Attempt) -> tuple[str, ...]:
    finger = f"{attempt.person} ({attempt.finger.words})" if attempt.person and attempt.finger else "–"
    return (
        local_time(attempt.time, seconds=True),
        attempt.decision.capitalize(),
        attempt.claimed or "Anyone",
        finger,
        "–" if attempt.score is None else f"{attempt.score:.3f}",
        f"{attempt.threshold:.3f}",
        attempt.liveness.replace("-", " ").capitalize(),
        attempt.source,
    )


class AttemptLog(Panel):
    """A table of the newest attempts, with a search and a filter by decision."""

    filter_changed = Signal()

    def __init__(self, export: Callable[[], None]) -> None:
        super().__init__()
        self.search = QLineEdit(
            placeholderText="Search by name, finger, date or source", clearButtonEnabled=True
        )
        self.search.setAccessibleName("Search the log")
        self.decision = QComboBox()
        self.decision.setAccessibleName("Decision")
        self.decision.addItem("All decisions")
        for decision in Decision:
            self.decision.addItem(decision.capitalize(), decision)
        for signal in (self.search.textChanged, self.decision.currentIndexChanged):
            signal.connect(lambda: self.filter_changed.emit())
        self.table = Table("Attempt log", _COLUMNS, _cells)
        self.count = Text(role="muted")
        self.export = button("Export CSV…", export, "export", tip="Write the whole log for a spreadsheet")
        self.damage = Notice()
        self._stack = QStackedWidget()
        self._empty = EmptyState("clock", "No attempts to show", "Each check on Verify is listed here.")
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self.table)
        self.body.addLayout(row(self.search, self.decision, self.count, self.export, spacing=12))
        self.body.addWidget(self.damage)
        self.body.addWidget(self._stack, 1)

    def wanted(self) -> Callable[[Attempt], bool]:
        """Returns the present filter as a function, which a worker can apply to the whole log."""
        words = name_key(self.search.text()).split()
        decision = self.decision.currentData()
        return lambda each: decision in (None, each.decision) and _has_all(words, _cells, each)

    def show_attempts(self, attempts: Attempts) -> None:
        self.table.show_rows(attempts)
        self.damage.say(" ".join(attempts.warnings), "warning")
        self._stack.setCurrentWidget(self.table if attempts else self._empty)
        self.export.setEnabled(bool(attempts))
        count = counted(len(attempts), "attempt")
        self.count.setText(f"The newest {count}. The export has all." if len(attempts) == SHOWN else count)


class ChangeLog(Panel):
    """A table of the changes to the vault and who made them, with a search."""

    def __init__(self) -> None:
        super().__init__()
        self._changes: list[LoggedChange] = []
        self.search = QLineEdit(
            placeholderText="Search by operator, action, name or date", clearButtonEnabled=True
        )
        self.search.setAccessibleName("Search the changes")
        self.table = Table(
            "Changes",
            {"When": 170, "Operator": 150, "Action": 250, "Person": 0, "File or folder": 0},
            _change_cells,
        )
        self.body.addWidget(self.search)
        self.body.addWidget(self.table, 1)
        self.search.textChanged.connect(lambda: self.show_changes(self._changes))

    def show_changes(self, changes: list[LoggedChange]) -> None:
        self._changes, words = changes, name_key(self.search.text()).split()
        self.table.show_rows(
            list(islice((each for each in changes if _has_all(words, _change_cells, each)), SHOWN))
        )


def _change_cells(change: LoggedChange) -> tuple[str, ...]:
    entry, name = change
    subject = str(Label(name, entry.finger)) if name and entry.finger else name or ""
    return (
        local_time(entry.time, seconds=True),
        entry.operator,
        entry.action.capitalize(),
        subject,
        entry.path or "",
    )


def _has_all(words: list[str], cells: Callable[[Any], tuple[str, ...]], entry: object) -> bool:
    text = name_key(" ".join(cells(entry))) if words else ""
    return all(word in text for word in words)
