"""The newest attempts, and the way to export them all."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget

from fvgui.domain.verdict import Attempt, Attempts
from fvgui.domain.wording import counted
from fvgui.ui.widgets.basics import STRETCH, Panel, Text, button, row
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
    def __init__(self, export: Callable[[], None]) -> None:
        super().__init__()
        self.table = Table("Attempt log", _COLUMNS, _cells)
        self.count = Text(role="muted")
        self.export = button("Export CSV…", export, "export", tip="Write the whole log for a spreadsheet")
        self.damage = Notice(closable=False)
        self._stack = QStackedWidget()
        self._stack.addWidget(EmptyState("clock", "No attempts yet", "Each check on Verify is listed here."))
        self._stack.addWidget(self.table)
        self.body.addLayout(row(self.count, STRETCH, self.export))
        self.body.addWidget(self.damage)
        self.body.addWidget(self._stack, 1)

    def show_attempts(self, attempts: Attempts) -> None:
        self.table.show_rows(attempts)
        self.damage.say(attempts.warning, "warning")
        self._stack.setCurrentIndex(bool(attempts))
        self.export.setEnabled(bool(attempts))
        count = counted(len(attempts), "attempt")
        self.count.setText(f"The newest {count}. The export has all." if len(attempts) == SHOWN else count)
