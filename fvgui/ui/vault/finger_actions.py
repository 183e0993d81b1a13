"""Commands on the selected finger and its person."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox

from fvgui.domain.person import Finger, Label, clean_name
from fvgui.domain.receipt import Receipt
from fvgui.domain.verdict import Claim
from fvgui.domain.wording import counted
from fvgui.people.enrol import Enrolment
from fvgui.people.register import SimilarName
from fvgui.station.draft import read_samples
from fvgui.ui.vault.actions import Actions
from fvgui.ui.widgets.dialogs import Dialog, ask_choice, confirm, name_chooser
from fvgui.ui.widgets.file_dialogs import choose_files, choose_new_file


class FingerActions(Actions):
    """Corrects, exports and deletes the fingers that are selected on the Vault page."""

    selected: Label | None = None
    """It follows a new name or label, so that the list's selection can."""
    several: Sequence[Label] = ()
    """All that are selected."""

    @property
    def label(self) -> Label:
        assert self.selected, "the buttons are disabled without a selection"
        return self.selected

    def undo(self) -> None:
        """Takes the newest learned image out of the template."""
        people, label = self._context.people, self.label
        self._run(lambda: people.upkeep.undo(label), f"{label} no longer holds its newest learned image.")

    def undo_all(self) -> None:
        people, label = self._context.people, self.label
        confirm(
            self._page,
            "Go back to the enrolment?",
            f"Every image that {label} has learned since is erased.",
            "Undo all",
            lambda: self._run(lambda: people.upkeep.undo(label, None), f"{label} is as it was enrolled."),
        )

    def rename(self) -> None:
        label = self.label
        self._ask_new_name(
            self._context.people.register.of(label),
            label.person,
            lambda name: self._follow(Label.parse(name, label.finger, label.is_guest)),
        )

    def relabel(self) -> None:
        """Asks which of the person's fingers this really is."""
        people, label = self._context.people, self.label
        taken = {label.finger, *self._context.contents.fingers_of(label.person, label.is_guest)}

        def relabel_as(words: str) -> None:
            new = Label.parse(label.person, words, label.is_guest)
            self._run(
                lambda: people.register.of(label).move(label, new.finger),
                f"{label} is now {new}.",
                lambda: self._follow(new),
            )

        if free := [finger.words.capitalize() for finger in Finger if finger not in taken]:
            text = f"Which finger is {label} really? It need not be enrolled again."
            ask_choice(self._page, "Correct the finger's label", text, "Relabel", relabel_as, free)
        else:
            self._notice.say(f"All ten fingers of {label.person} are taken. Delete one first.", "warning")

    def export(self) -> None:
        people = self._context.people
        person = self.label.person

        def export_to_new_folder() -> None:
            if folder := choose_new_file(self._page, "Name the new folder", "fvgui-export", ""):
                success = f"Exported {person} to {folder}. These files are not encrypted."
                self._run(
                    lambda: people.copies.export_person(person, folder),
                    success,
                    warnings=lambda done: done[1],
                )

        confirm(
            self._page,
            "Export without encryption?",
            f"The images and templates of {person} go into a new folder, where anyone can read them. "
            "Deleting the person later does not erase that folder.",
            "Export",
            lambda: self._with_export_permit(export_to_new_folder),
        )

    def move(self) -> None:
        """Asks whose finger this really is."""
        label, register = self.label, self._context.people.register.of(self.label)

        def move_to(name: str, is_new: bool = False) -> None:
            def move() -> list[str]:
                person = clean_name(name)
                was_on_file = register.is_on_file(person)
                register.move(label, label.finger, person, is_new=is_new)
                return [] if was_on_file else [f"{person} was not on file, and is now a new person."]

            def offer_to_add(error: Exception) -> None:
                if isinstance(error, SimilarName):
                    self._notice.clear()
                    confirm(
                        self._page,
                        "Add a new person?",
                        str(error),
                        "Add and move",
                        lambda: move_to(name, True),
                    )

            self._run(
                move,
                f"{label} now belongs to {name.strip()}.",
                lambda: self._follow(Label.parse(name, label.finger, label.is_guest)),
                offer_to_add,
                warnings=list,
            )

        def ask(names: list[str]) -> None:
            field = name_chooser([each for each in names if each != label.person])
            text = f"Whose finger is {label} really? Its captures and log entries go with it."
            dialog = Dialog(self._page, "Move to another person", text, "Move", field)
            dialog.accepted.connect(lambda: move_to(field.currentText()))
            dialog.open()

        self._context.worker.submit(register.names, ask, self._notice.show_error)

    def swap(self) -> None:
        """Exchanges the labels of the two selected fingers."""
        people, (first, second) = self._context.people, self.several
        self._run(lambda: people.register.of(first).swap(first, second), f"Swapped {first} and {second}.")

    def add_samples(self) -> None:
        people, label = self._context.people, self.label
        if paths := choose_files(self._page, f"More images of {label}"):

            def tell(done: Enrolment) -> None:
                left_out = [
                    f"Left out {paths[index].name}: {reason}" for index, reason in done.left_out.items()
                ]
                added = f"Added {counted(len(done.kept), 'sample')} to {label}."
                self._notice.say("\n".join([added, *left_out[:4]]), "warning" if left_out else "good")
                self._context.vault_changed.emit()

            self._context.worker.submit(
                lambda: people.enrol(label, [sample for _, sample in read_samples(people, paths)], add=True),
                tell,
                self._notice.show_error,
            )

    def delete(self) -> None:
        people = self._context.people
        labels = list(self.several) or [self.label]
        first = labels[0]
        is_one = len(labels) == 1
        count = len(self._context.contents.fingers_of(first.person, first.is_guest))
        whole_person = QCheckBox(
            f"They withdraw: erase the whole person ({counted(max(1, count), 'finger')})"
        )
        what = str(first) if is_one else f"these {len(labels)} fingers"

        def erase() -> list[Receipt]:
            return [people.delete(Claim.of(label)) for label in labels]

        def left_to_do(receipts: list[Receipt]) -> list[str]:
            return list(dict.fromkeys(line for each in receipts for line in each.warnings))

        def delete() -> None:
            if whole_person.isChecked():
                self._withdraw(Claim(first.person, None, first.is_guest))
            else:
                self._with_passphrase(
                    "delete", lambda: self._run(erase, f"Deleted {what}.", warnings=left_to_do)
                )

        confirm(
            self._page,
            "Delete this finger?" if is_one else f"Delete {len(labels)} fingers?",
            f"The images, the template and the log entries of {what} are erased. This cannot be undone. "
            "Earlier backups still hold them.",
            "Delete",
            delete,
            *([whole_person] if is_one else []),
        )

    def _follow(self, label: Label) -> None:
        self.selected = label
