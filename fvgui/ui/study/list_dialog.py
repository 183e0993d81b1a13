"""The preview of a participant list: how it is read, and what it would change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from fvgui.people.participant_file import (
    ListedPerson,
    ListOptions,
    ParticipantList,
    Undecided,
    read_participants,
)
from fvgui.people.study import ListEffect, ListOutcome
from fvgui.tables import CODE_PAGES
from fvgui.ui.context import Context
from fvgui.ui.widgets.basics import Text, boxed, column, row
from fvgui.ui.widgets.dialogs import Dialog
from fvgui.ui.widgets.messages import Notice
from fvgui.ui.widgets.table import Table

_FIELDS = {
    "sheet": "Sheet",
    "encoding": "Encoding",
    "id_column": "Id column",
    "consent_column": "Consent column",
}
"""By their names in `ListOptions`."""
_JOB = "participant list"


def _cells(outcome: ListOutcome) -> tuple[str, ...]:
    person = outcome.person
    consent = "–" if person is None else str(person.consent_day or person.consent.words.capitalize())
    notes = "; ".join(f"{key}: {note}" for key, note in person.notes.items()) if person else ""
    return outcome.name, outcome.effect.value.capitalize(), consent, outcome.detail or notes


class ListDialog(Dialog):
    """Previews what a participant list would change. Once it is accepted, `listed` has the people."""

    def __init__(self, parent: QWidget, context: Context, path: Path) -> None:
        self.fields = {option: QComboBox() for option in _FIELDS}
        self._boxes = {
            option: boxed(column(Text(_FIELDS[option], "small"), field, spacing=2))
            for option, field in self.fields.items()
        }
        self.notice = Notice()
        self.table = Table(
            "What the list does", {"Person": 130, "Effect": 175, "Consent": 100, "Details": 0}, _cells
        )
        self.table.setFixedHeight(250)
        parts = boxed(row(*self._boxes.values())), self.notice, self.table
        super().__init__(parent, f"Add {path.name}?", "Reading…", "Add", *parts)
        self.setFixedWidth(1000)
        self._context = context
        self._path = path
        self._options = ListOptions()
        self.listed: list[ListedPerson] = []
        for option, field in self.fields.items():
            field.setAccessibleName(_FIELDS[option])
            field.setPlaceholderText("Choose…")
            field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            field.activated.connect(lambda _index, option=option: self._choose(option))
            self._boxes[option].hide()
        self.finished.connect(lambda: context.worker.drop(_JOB))
        self._read()

    def _choose(self, option: str) -> None:
        # Another sheet or encoding has other headings.
        options = ListOptions() if option in ("sheet", "encoding") else self._options
        self._options = replace(options, **{option: self.fields[option].currentData()})
        self._read()

    def _read(self) -> None:
        study, path, options = self._context.people.study, self._path, self._options

        def work() -> tuple[ParticipantList, list[ListOutcome]]:
            return (listed := read_participants(path, options)), study.preview(listed.people)

        self.confirm.setEnabled(False)
        self._context.worker.submit(work, lambda found: self._show(*found), self._show_problem, _JOB)

    def _show(self, listed: ParticipantList, outcomes: list[ListOutcome]) -> None:
        self.listed, headings = listed.people, list(filter(None, listed.headings))
        if listed.sheet:
            self._offer("sheet", sorted([listed.sheet, *listed.other_sheets]), listed.sheet)
        if listed.encoding:
            self._offer("encoding", [listed.encoding], listed.encoding)
        self._offer("id_column", headings, listed.id_column)
        self._offer("consent_column", headings, None)
        self.fields["consent_column"].setPlaceholderText(" and ".join(listed.consent_columns) or "None")
        counts = Counter(each.effect for each in outcomes)
        summary = "   ".join(
            f"{effect.value.capitalize()}: {counts[effect]:,}." for effect in ListEffect if counts[effect]
        )
        self.text.setText(f"{summary or 'It lists nobody.'}   Nothing has been added yet.")
        self.notice.say(" ".join(listed.skipped[:3]), "warning")
        self.table.show_rows(
            sorted(outcomes, key=lambda each: (not each.must_be_told, each.effect is ListEffect.SAME))
        )
        self.confirm.setEnabled(bool(outcomes))
        self.confirm.setFocus()

    def _show_problem(self, error: Exception) -> None:
        if isinstance(error, Undecided):
            self._offer(error.option, error.choices, None)
        self.text.setText("Nothing can be added yet.")
        self.notice.say(
            str(error).replace(str(self._path), self._path.name),
            "warning" if isinstance(error, Undecided) else "bad",
        )
        self.table.show_rows([])

    def _offer(self, option: str, choices: Sequence[str], chosen: str | None) -> None:
        field = self.fields[option]
        field.clear()
        for choice in dict.fromkeys([*choices, *(["utf-8", *CODE_PAGES] if option == "encoding" else [])]):
            is_code_page = option == "encoding" and choice in CODE_PAGES
            field.addItem(f"{CODE_PAGES[choice]} ({choice})" if is_code_page else choice, choice)
        field.setCurrentIndex(-1 if chosen is None else field.findData(chosen))
        self._boxes[option].show()
