"""One enrolled finger: its template, its history, and what can be done to it."""

from fvgui.domain.person import Label
from fvgui.domain.record import Change, ChangeKind, Damage, Record, RecordSummary
from fvgui.domain.wording import counted
from fvgui.engine.pictures import Picture, frame_picture, veins_picture
from fvgui.people.people import People
from fvgui.ui.context import Context
from fvgui.ui.enrol.sample_strip import SampleStrip
from fvgui.ui.enrol.slots import SampleSlot
from fvgui.ui.vault.finger_actions import FingerActions
from fvgui.ui.widgets.basics import (
    STRETCH,
    ElidedText,
    Panel,
    Text,
    button,
    column,
    menu_button,
    row,
    scrolling,
)
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.widgets.table import Table
from fvgui.ui.wording import local_time, sensor_words
from fvgui.vault.codec import from_png

_CHANGES = {
    ChangeKind.ENROLLED: "Enrolled",
    ChangeKind.LEARNED: "Learned",
    ChangeKind.UNDONE: "Undone",
    ChangeKind.REBUILT: "Rebuilt",
}


def _history_cells(change: Change) -> tuple[str, str, str]:
    score = "" if change.score is None else f", score {change.score:.2f}"
    total = sum(change.weights) or 1
    low, high = min(change.weights) / total, max(change.weights) / total
    weights = f"{low:.0%} to {high:.0%}" if f"{low:.0%}" != f"{high:.0%}" else f"{low:.0%} each"
    samples = counted(len(change.weights), "sample")
    return local_time(change.time), _CHANGES[change.kind] + score, f"{samples}, {weights}"


class FingerDetails(Panel):
    """Shows the selected finger's template, images and history, with the buttons that act on it."""

    def __init__(self, context: Context, actions: FingerActions) -> None:
        super().__init__()
        self._context = context
        self.name, self.finger = ElidedText(role="title"), Text()
        self.facts, self.sensors = Text(role="small"), ElidedText(role="small")
        self.template = FingerView("Template")
        self.template.setFixedSize(192, 98)
        self.problem = Notice()
        self.history = Table("History", {"When": 136, "Change": 150, "Weights": 0}, _history_cells)
        self.history.setSelectionMode(Table.SelectionMode.NoSelection)
        self.undo = button("Undo", actions.undo, "undo", "flat", "Unlearn the newest image")
        self.undo_all = button("Undo all", actions.undo_all, "", "flat", "Go back to the enrolment")
        self.rename = button("Rename…", actions.rename, tip="Change the person's name")
        self.swap = button("Swap", actions.swap, tip="Exchange the labels of the two selected fingers")
        more = {
            "Relabel the finger…": actions.relabel,
            "Move to another person…": actions.move,
            "Add samples…": actions.add_samples,
            "Export this person…": actions.export,
        }
        self.more = menu_button("More", "", more)
        self.images = SampleStrip()
        self.delete = button("Delete…", actions.delete, "delete", "danger", "Erase for good")
        self.setMinimumWidth(440)
        about = column(self.name, self.finger, STRETCH, self.facts, self.sensors, spacing=2)
        history = row(Text("History", "heading"), STRETCH, self.undo, self.undo_all, spacing=0)
        facts = column(row(about, self.template, spacing=14), self.problem, self.images, history, spacing=10)
        facts.addWidget(self.history, 1)
        self.body.addWidget(scrolling(facts), 1)
        self.body.addLayout(row(self.rename, self.more, self.swap, STRETCH, self.delete, spacing=6))

    def show_finger(self, chosen: RecordSummary | Damage, selected: int = 1) -> None:
        """Shows a finger. If several are selected, this is the first, and only Swap and Delete apply."""
        summary = chosen if isinstance(chosen, RecordSummary) else None
        label = chosen.label
        self.name.setText(label.person if label else "Stray or unreadable file")
        self.finger.setText(label.finger.words.capitalize() if label else "")
        self.problem.say("" if summary else str(chosen), "bad")
        self.facts.setText(
            f"{counted(summary.samples, 'sample')}, {summary.improvements} learned" if summary else ""
        )
        self.sensors.setText(f"From {', '.join(map(sensor_words, summary.sensors))}" if summary else "")
        self.template.show_picture(None)
        self.template.setVisible(summary is not None)
        self.history.show_rows(())
        for action in (self.undo, self.undo_all):
            action.setEnabled(bool(summary and summary.improvements))
        for action in (self.rename, self.more):
            action.setEnabled(summary is not None)
            action.setVisible(selected == 1)
        self.more.menu().actions()[-1].setEnabled(bool(summary and not summary.label.is_guest))
        self.swap.setVisible(selected == 2)
        self.delete.setText(" Delete…" if selected == 1 else f" Delete {selected}…")
        self.images.show_slots([], is_editable=False)
        self.delete.setEnabled(label is not None)
        people, worker = self._context.people, self._context.worker
        worker.drop("record")
        if summary:
            worker.submit(
                lambda: _read(people, summary.label),
                self._show_record,
                self.problem.show_error,
                key="record",
            )

    def _show_record(self, found: tuple[Record, Picture, list[SampleSlot]]) -> None:
        self.history.show_rows(found[0].history[::-1])
        self.template.show_picture(found[1])
        self.images.show_slots(found[2], is_editable=False)


def _read(people: People, label: Label) -> tuple[Record, Picture, list[SampleSlot]]:
    record = people.register.record(label)
    slots = [
        SampleSlot(local_time(stored.time), frame_picture(from_png(stored.png)), caption=f"{kind} {number}")
        for kind, images in (("Enrolled", record.enrolled_images), ("Learned", record.learned_images))
        for number, stored in enumerate(images, 1)
    ]
    return record, veins_picture(people.register.reference(label)), slots
