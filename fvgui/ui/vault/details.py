"""One enrolled finger: its template, its history, and what can be done to it."""

from fvgui.domain.record import Card, Change, ChangeKind, Damage, Record
from fvgui.domain.wording import counted
from fvgui.ui.context import Context
from fvgui.ui.pictures import Picture, veins_picture
from fvgui.ui.vault.finger_actions import FingerActions
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Panel, Text, button, column, row
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.widgets.table import Table
from fvgui.ui.wording import local_time, sensor_words, shares

_WEIGHTS = "After learning, the first weight stands for the whole enrolment."
_CHANGES = {
    ChangeKind.ENROLLED: "Enrolled",
    ChangeKind.LEARNED: "Learned",
    ChangeKind.UNDONE: "Undone",
    ChangeKind.REBUILT: "Rebuilt",
}


def _history_cells(change: Change) -> tuple[str, str, str]:
    score = "" if change.score is None else f", score {change.score:.2f}"
    return local_time(change.time), _CHANGES[change.kind] + score, "  ".join(shares(change.weights))


class Details(Panel):
    def __init__(self, context: Context, actions: FingerActions) -> None:
        super().__init__()
        self._context = context
        self.name, self.finger = ElidedText(role="title"), Text()
        self.facts, self.sensors = Text(role="small"), ElidedText(role="small")
        self.template = FingerView("Template")
        self.template.setFixedSize(192, 98)
        self.problem = Notice(closable=False)
        self.history = Table("History", {"When": 132, "Change": 150, "Weights": 0}, _history_cells)
        self.history.setSelectionMode(Table.SelectionMode.NoSelection)
        self.undo = button("Undo", actions.undo, "undo", "flat", "Unlearn the newest image")
        self.undo_all = button("Undo all", actions.undo_all, "", "flat", "Go back to the enrolment")
        self.rename = button("Rename…", actions.rename, tip="Change the person's name")
        self.relabel = button("Relabel…", actions.relabel, tip="Correct which finger this is")
        self.export = button("Export…", actions.export, tip="Write this person's images and templates openly")
        self.delete = button("Delete…", actions.delete, "delete", "danger", "Erase for good")
        self.setFixedWidth(500)
        about = column(self.name, self.finger, STRETCH, self.facts, self.sensors, spacing=2)
        self.body.addLayout(row(about, self.template, spacing=14))
        self.body.addWidget(self.problem)
        self.body.addLayout(row(Text("History", "heading"), STRETCH, self.undo, self.undo_all, spacing=0))
        self.body.addWidget(self.history, 1)
        self.body.addWidget(Text(_WEIGHTS, "small", wrap=True))
        self.body.addLayout(row(self.rename, self.relabel, self.export, STRETCH, self.delete))

    def show_finger(self, chosen: Card | Damage) -> None:
        card, label = chosen if isinstance(chosen, Card) else None, chosen.label
        self.name.setText(label.person if label else "Unreadable record")
        self.finger.setText(label.finger.words.capitalize() if label else "")
        self.problem.say("" if card else str(chosen), "bad")
        self.facts.setText(f"{counted(card.samples, 'sample')}, {card.improvements} learned" if card else "")
        self.sensors.setText(f"From {', '.join(map(sensor_words, card.sensors))}" if card else "")
        self.template.show_picture(None)
        self.template.setVisible(card is not None)
        self.history.show_rows(())
        for action in (self.undo, self.undo_all):
            action.setEnabled(bool(card and card.improvements))
        for action in (self.rename, self.relabel, self.export):
            action.setEnabled(card is not None)
        self.delete.setEnabled(label is not None)
        people, worker = self._context.people, self._context.worker
        worker.drop("record")
        if card:
            worker.submit(
                lambda: (people.record(card.label), veins_picture(people.reference(card.label))),
                self._show_record,
                self.problem.show_error,
                key="record",
            )

    def _show_record(self, found: tuple[Record, Picture]) -> None:
        self.history.show_rows(found[0].history[::-1])
        self.template.show_picture(found[1])
