"""Chooses what Inspect shows, and offers to export it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from fvgui.domain.person import Label, name_key
from fvgui.domain.verdict import Verdict
from fvgui.evaluation.inspection import Choice
from fvgui.ui.context import Context
from fvgui.ui.widgets.basics import STRETCH, Text, button, menu_button, row, set_tip
from fvgui.ui.widgets.dialogs import Dialog
from fvgui.ui.widgets.file_dialogs import choose_file
from fvgui.ui.widgets.table import Table
from fvgui.ui.wording import local_time

_WIDTH_WITHOUT_NAMES = 530


class PairBar(QWidget):
    """The row of buttons that choose Inspect's reference and probe, or a recent attempt."""

    reference_chosen = Signal(object)
    probe_chosen = Signal(object)
    attempt_chosen = Signal(object)
    failed = Signal(object)

    def __init__(self, context: Context, export: QPushButton) -> None:
        super().__init__()
        self._context = context
        sources = {"An image…": self._ask_reference, "An enrolled finger…": self._ask_finger}
        self.reference = menu_button("Reference", "", sources)
        self.probe = button("Probe", self._ask_probe)
        self.attempts = menu_button(
            "Attempts", "clock", {}, "The last 20 attempts of Verify, kept in memory only"
        )
        self.attempts.menu().aboutToShow.connect(self._list_attempts)
        self.export = export
        sides = Text("Reference", "muted"), self.reference, Text("  Probe", "muted"), self.probe
        self.setLayout(row(*sides, STRETCH, self.attempts, self.export))
        self.show_names("", "")

    def show_names(self, reference: str, probe: str) -> None:
        self._names = reference, probe
        room = max(60, (self.width() - _WIDTH_WITHOUT_NAMES) // 2)
        for chooser, name in zip((self.reference, self.probe), self._names, strict=True):
            text = self.fontMetrics().elidedText(name or "Choose…", Qt.TextElideMode.ElideMiddle, room)
            chooser.setText(_literal(text))
            chooser.setMinimumWidth(90)
            chooser.setAccessibleDescription(name)
            set_tip(chooser, name)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_names(*self._names)

    def _ask_reference(self) -> None:
        if path := choose_file(self, "Open the reference image"):
            self.reference_chosen.emit(Choice.of_file(path))

    def _ask_probe(self) -> None:
        if path := choose_file(self, "Open the probe image"):
            self.probe_chosen.emit(Choice.of_file(path))

    def _ask_finger(self) -> None:
        people = self._context.people
        self._context.worker.submit(
            lambda: [(name_key(str(label)), label) for label in people.listing().labels],
            self._offer_fingers,
            self.failed.emit,
            key="fingers to inspect",
        )

    def _offer_fingers(self, fingers: Sequence[tuple[str, Label]]) -> None:
        search = QLineEdit(placeholderText="Search")
        search.setAccessibleName("Search the enrolled fingers")
        table = Table(
            "Enrolled fingers", {"Person": 0, "Finger": 140}, lambda one: (one.person, one.finger.words)
        )
        table.setFixedHeight(240)
        text = "The probe is compared with its template." if fingers else "No finger is enrolled yet."
        dialog = Dialog(self, "Choose an enrolled finger", text, "Choose", search, table)

        def narrow() -> None:
            wanted = name_key(search.text())
            table.show_rows([label for key, label in fingers if wanted in key], select=0)

        table.chosen.connect(lambda: dialog.confirm.setEnabled(table.selected is not None))
        table.doubleClicked.connect(dialog.accept)
        search.textChanged.connect(narrow)
        dialog.accepted.connect(
            lambda: self.reference_chosen.emit(Choice(str(table.selected), table.selected))
        )
        narrow()
        dialog.open()

    def _list_attempts(self) -> None:
        menu = self.attempts.menu()
        menu.clear()
        for verdict in self._context.recent():
            menu.addAction(_literal(_describe(verdict)), partial(self.attempt_chosen.emit, verdict))
        if menu.isEmpty():
            menu.addAction("No attempt on the Verify page yet").setEnabled(False)


def _describe(verdict: Verdict) -> str:
    score = "" if verdict.score is None else f" {verdict.score:.3f}"
    who = str(verdict.label or verdict.person or "Anyone")
    return f"{local_time(verdict.time, seconds=True)}   {verdict.decision.capitalize()}{score}   {who[:60]}"


def _literal(text: str) -> str:
    """Escapes &, which a button or a menu would take for a shortcut."""
    return text.replace("&", "&&")
