"""Commands on the selected finger and its person."""

from PySide6.QtWidgets import QCheckBox

from fvgui.domain.person import Finger, Label
from fvgui.people.people import NameTaken
from fvgui.ui.vault.actions import Actions
from fvgui.ui.widgets.dialogs import ask_choice, ask_text, confirm
from fvgui.ui.widgets.file_dialogs import choose_new_file


class FingerActions(Actions):
    selected: Label | None = None
    """It follows a new name or label, so that the list's selection can."""

    @property
    def label(self) -> Label:
        assert self.selected, "the buttons are disabled without a selection"
        return self.selected

    def undo(self) -> None:
        people, label = self._context.people, self.label
        self._run(lambda: people.undo(label), f"{label} no longer holds its newest learned image.")

    def undo_all(self) -> None:
        people, label = self._context.people, self.label
        confirm(
            self._page,
            "Go back to the enrolment?",
            f"Every image that {label} has learned since is erased.",
            "Undo all",
            lambda: self._run(lambda: people.undo(label, None), f"{label} is as it was enrolled."),
        )

    def rename(self) -> None:
        people, label = self._context.people, self.label

        def rename_to(name: str, merge: bool = False) -> None:
            def offer_merge(error: Exception) -> None:
                if isinstance(error, NameTaken) and not merge:
                    text = f"{name} is already in the vault. Merge only if {label.person} is the same person."
                    confirm(self._page, "Merge the two?", text, "Merge", lambda: rename_to(name, True))

            self._run(
                lambda: people.rename(label.person, name, merge=merge, guest=label.is_guest),
                f"Renamed {label.person} to {name.strip()}.",
                lambda: self._follow(Label.parse(name, label.finger, label.is_guest)),
                offer_merge,
            )

        text = f"The new name applies to every finger of {label.person}."
        ask_text(self._page, "Rename this person", text, "Rename", rename_to, label.person)

    def relabel(self) -> None:
        people, label = self._context.people, self.label
        taken = {label.finger, *self._context.contents.fingers_of(label.person, label.is_guest)}

        def relabel_as(words: str) -> None:
            new = Label.parse(label.person, words, label.is_guest)
            self._run(
                lambda: people.relabel(label, new.finger),
                f"{label} is now {new}.",
                lambda: self._follow(new),
            )

        if free := [finger.words.capitalize() for finger in Finger if finger not in taken]:
            text = f"Which finger is {label} really? It need not be enrolled again."
            ask_choice(self._page, "Correct the finger's label", text, "Relabel", relabel_as, free)
        else:
            self._notice.say(f"All ten fingers of {label.person} are taken. Delete one first.", "warning")

    def export(self) -> None:
        people, settings = self._context.people, self._context.settings
        person, is_guest = self.label.person, self.label.is_guest

        def export_to_new_folder() -> None:
            if folder := choose_new_file(self._page, settings, "Name the new folder", "fvgui-export", ""):
                success = f"Exported {person} to {folder}. These files are not encrypted."
                self._run(lambda: people.export(person, folder, guest=is_guest), success)

        confirm(
            self._page,
            "Export without encryption?",
            f"The images and templates of {person} go into a new folder, where anyone can read them. "
            "Deleting the person later does not erase that folder.",
            "Export",
            export_to_new_folder,
        )

    def delete(self) -> None:
        people, label = self._context.people, self.label
        count = len(self._context.contents.fingers_of(label.person, label.is_guest))
        whole_person = QCheckBox(f"Delete the whole person ({count} fingers)")

        def delete() -> None:
            finger = None if whole_person.isChecked() else label.finger
            what = label if finger else label.person
            self._run(lambda: people.delete(label.person, finger, guest=label.is_guest), f"Deleted {what}.")

        confirm(
            self._page,
            "Delete this finger?",
            f"The images, the template and the log entries of {label} are erased. This cannot be undone. "
            "Earlier backups still hold them.",
            "Delete",
            delete,
            *([whole_person] if count > 1 else []),
        )

    def _follow(self, label: Label) -> None:
        self.selected = label
