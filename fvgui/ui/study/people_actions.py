"""The Study page's commands on the plan and on people."""

from datetime import date
from pathlib import Path

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QCheckBox, QDateEdit, QGridLayout, QLineEdit, QRadioButton, QSpinBox

from fvgui.domain.person import Finger, Person, clean_name
from fvgui.domain.study import LONGEST_GAP, MOST_PLACEMENTS, MOST_VISITS, Plan
from fvgui.domain.verdict import Claim
from fvgui.people.participant_file import ListedPerson
from fvgui.people.study import ListEffect, ListOutcome
from fvgui.ui.study.list_dialog import ListDialog
from fvgui.ui.vault.actions import Actions
from fvgui.ui.widgets.basics import STRETCH, Text, boxed, button, column, row
from fvgui.ui.widgets.dialogs import Dialog, confirm, form
from fvgui.ui.widgets.file_dialogs import choose_file

_SHOWN_DECISIONS = 5


class PeopleActions(Actions):
    """Changes the plan, adds participants, and records their consent, notes and withdrawal."""

    newcomer = ""
    """The name that was last typed in, so that the grid can select it."""

    def change_plan(self, plan: Plan) -> None:
        study, grid = self._context.people.study, QGridLayout()
        boxes = {finger: QCheckBox(finger.words.capitalize()) for finger in Finger}
        for number, (finger, box) in enumerate(boxes.items()):
            box.setChecked(finger in plan.fingers)
            grid.addWidget(box, number % 5, number // 5)
        grid.setContentsMargins(0, 0, 0, 0)
        numbers = {
            "Visits": QSpinBox(minimum=1, maximum=MOST_VISITS, value=plan.visits),
            "Placements of each finger at a visit": QSpinBox(
                minimum=1, maximum=MOST_PLACEMENTS, value=plan.placements
            ),
            "Least days between visits": QSpinBox(maximum=LONGEST_GAP, value=plan.gap_days),
        }

        def save() -> None:
            fingers = tuple(finger for finger, box in boxes.items() if box.isChecked())
            values = [field.value() for field in numbers.values()]
            self._run(lambda: study.set_plan(Plan(fingers, *values)), "The plan is saved.")

        text = "A change erases nothing that is captured."
        dialog = Dialog(self._page, "The study's plan", text, "Save", boxed(grid), form(numbers))
        dialog.accepted.connect(save)
        dialog.open()

    def type_participant(self) -> None:
        """Asks for one name, and adds that person to the study."""
        study = self._context.people.study
        name, consent = QLineEdit(placeholderText="Name or ID"), QCheckBox("They have given consent today")
        name.setAccessibleName("Name or ID")

        def add(text: str, is_given: bool) -> None:
            def work() -> list[ListOutcome]:
                if is_given and not study.has_withdrawn(text):
                    study.give_consent(clean_name(text), date.today(), may_be_new=True)
                return study.add([ListedPerson(clean_name(text))])

            def tell(outcomes: list[ListOutcome]) -> None:
                [outcome] = outcomes
                self.newcomer = outcome.name
                self._context.vault_changed.emit()
                if outcome.effect is ListEffect.LEFT_OUT:
                    self._offer_readmission(outcome)
                else:
                    self._notice.say(f"{outcome.name} is a participant.", "good")

            self._context.worker.submit(work, tell, self._notice.show_error)

        dialog = Dialog(
            self._page, "Add a participant", "Nothing is captured without consent.", "Add", name, consent
        )
        dialog.accepted.connect(lambda: add(name.text(), consent.isChecked()))
        dialog.open()

    def choose_list(self) -> None:
        kinds = "Spreadsheets (*.csv *.xlsx *.txt *.tsv);;All files (*)"
        if path := choose_file(self._page, "Add participants", kinds):
            self.preview_list(path)

    def preview_list(self, path: Path) -> None:
        study = self._context.people.study
        dialog = ListDialog(self._page, self._context, path)

        def add(listed: list[ListedPerson]) -> None:
            self._run(
                lambda: study.add(listed),
                f"Added {path.name} to the study.",
                warnings=lambda outcomes: [each.detail for each in outcomes if each.must_be_told],
            )

        dialog.accepted.connect(lambda: add(dialog.listed))
        dialog.open()

    def change_consent(self, person: Person) -> None:
        study, today = self._context.people.study, date.today()
        given, refused = QRadioButton("Given on"), QRadioButton("Refused, or taken back")
        day = QDateEdit(QDate.fromString(str(person.consent_day or today), "yyyy-MM-dd"))
        day.setDisplayFormat("yyyy-MM-dd")
        day.setMaximumDate(QDate.currentDate())
        day.setAccessibleName("Day of the consent")
        choices = boxed(column(row(given, day, STRETCH), refused))
        choices.setFocusProxy(given)
        given.toggled.connect(day.setEnabled)
        given.setChecked(True)
        history = "\n".join(
            f"{str(each).capitalize()}" + (f", recorded by {each.operator}" if each.operator else "")
            for each in reversed(person.consents[-_SHOWN_DECISIONS:])
        )

        def save() -> None:
            if given.isChecked():
                chosen = date.fromisoformat(day.date().toString("yyyy-MM-dd"))
                self._run(
                    lambda: study.give_consent(person.name, chosen), f"Recorded the consent of {person.name}."
                )
            else:
                kept = f"{person.name} has no consent now. What is kept of them stays until they withdraw."
                self._run(lambda: study.refuse_consent(person.name), kept)

        text = "Without it, no image of theirs is stored, learned from or exported."
        earlier = [Text(history, "small", wrap=True)] if history else []
        dialog = Dialog(self._page, f"Consent of {person.name}", text, "Save", choices, *earlier)
        dialog.accepted.connect(save)
        dialog.open()

    def edit_notes(self, person: Person) -> None:
        study = self._context.people.study
        grid = QGridLayout()
        fields: list[tuple[QLineEdit, QLineEdit]] = []
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 2)

        def add_line(heading: str = "", note: str = "") -> None:
            pair = QLineEdit(heading, placeholderText="Heading"), QLineEdit(note, placeholderText="Note")
            for place, field in enumerate(pair):
                field.setAccessibleName(field.placeholderText())
                field.setCursorPosition(0)
                grid.addWidget(field, len(fields), place)
            fields.append(pair)

        def save() -> None:
            notes = {heading.text() or "Note": note.text() for heading, note in fields if note.text()}
            self._run(lambda: study.set_notes(person.name, notes), f"Saved the notes of {person.name}.")

        for item in (*person.notes.items(), ("", "")):
            add_line(*item)
        text = "An empty note is removed. None is exported unless you choose it."
        dialog = Dialog(self._page, f"Notes on {person.name}", text, "Save", boxed(grid))
        dialog.buttons.insertWidget(0, button("Another note", add_line))
        first_heading, first_note = fields[0]
        first_field = first_note if person.notes else first_heading
        first_field.setFocus()
        dialog.accepted.connect(save)
        dialog.open()

    def rename(self, person: Person) -> None:
        self._ask_new_name(self._context.people.register, person.name, lambda _name: None)

    def end_excuses(self, person: Person) -> None:
        study = self._context.people.study
        self._run(lambda: study.end_excuses(person.name), f"No finger of {person.name} is excused now.")

    def withdraw(self, person: Person) -> None:
        text = (
            "Their captures, templates, consent, notes and log entries are erased. This cannot be undone, "
            "and no list, import or merge brings them back."
        )
        confirm(
            self._page,
            f"Withdraw {person.name}?",
            text,
            "Withdraw",
            lambda: self._withdraw(Claim(person.name)),
        )

    def _offer_readmission(self, outcome: ListOutcome) -> None:
        study, name = self._context.people.study, outcome.name
        confirm(
            self._page,
            f"Readmit {name}?",
            f"{name} withdrew earlier. Go on only if they have given consent again, today.",
            "Record consent",
            lambda: self._run(
                lambda: study.give_consent(name, date.today()), f"{name} is a participant again."
            ),
        )
