"""The Study page's commands that bring a data set in, or write one."""

from collections.abc import Sequence
from pathlib import Path

from fvgui.datasets.exporting import ExportChoice, Exported, export_set
from fvgui.datasets.importing import Imported, import_set
from fvgui.datasets.survey import FingerImages, Survey, survey_folder
from fvgui.domain.study import Participation
from fvgui.evaluation.report.summary import describe_survey
from fvgui.people.review import ReviewItem
from fvgui.ui.study.export_dialog import ExportDialog
from fvgui.ui.vault.actions import Actions
from fvgui.ui.widgets.basics import button
from fvgui.ui.widgets.dialogs import Dialog, ask_text, reading_box
from fvgui.ui.widgets.file_dialogs import choose_folder, choose_new_file
from fvgui.ui.widgets.table import Table


class DataActions(Actions):
    """Imports a folder of images into the study, and exports the study as one."""

    def choose_import(self) -> None:
        if folder := choose_folder(self._page, "Import a folder of labelled images"):
            self.preview_import(folder)

    def preview_import(self, folder: Path, pattern: str = "") -> None:
        """Shows which fingers a folder holds, and imports them once that is accepted."""
        people = self._context.people

        def ask_pattern(error: object = "Fields are person, hand, finger, visit and image.") -> None:
            ask_text(
                self._page,
                "Say how the folder is laid out",
                str(error),
                "Preview",
                lambda text: self.preview_import(folder, text),
                pattern or "{person}/{finger}_{image}",
            )

        def cells(finger: FingerImages) -> tuple[str, str, str]:
            which = finger.finger.words.capitalize() if finger.finger else "First free label"
            return finger.spelling, which, str(len(finger.entries))

        def preview(survey: Survey) -> None:
            table = Table("Fingers to import", {"Person": 0, "Finger": 150, "Images": 80}, cells)
            table.setFixedHeight(240)
            table.show_rows(survey.fingers)
            text = f"{describe_survey(survey)} ({survey.layout}). Only what the vault lacks is added."
            dialog = Dialog(self._page, f"Import {folder.name}?", text, "Import", table)
            other = button("Another layout…", dialog.reject)
            other.clicked.connect(lambda: ask_pattern())
            dialog.buttons.insertWidget(0, other)
            dialog.accepted.connect(
                lambda: self._run_long(
                    "Importing", lambda progress: import_set(people, survey, progress), self._imported
                )
            )
            dialog.open()

        self.worker.submit(
            lambda: survey_folder(folder, pattern, may_be_one=True), preview, ask_pattern, "survey"
        )

    def export(self) -> None:
        people = self._context.people

        def read() -> tuple[list[Participation], list[ReviewItem]]:
            return people.study.everyone(), people.captures.review.items()

        def ask(found: tuple[list[Participation], list[ReviewItem]]) -> None:
            dialog = ExportDialog(self._page, *found)
            dialog.accepted.connect(lambda: guard(dialog.choice))
            dialog.open()

        def guard(choice: ExportChoice) -> None:
            self._with_export_permit(lambda: write(choice))

        def write(choice: ExportChoice) -> None:
            if folder := choose_new_file(self._page, "Name the new folder", "data-set", ""):
                self._run_long(
                    "Exporting",
                    lambda progress: export_set(people, folder, choice, progress),
                    lambda done: tell(done, folder),
                )

        def tell(done: Exported, folder: Path) -> None:
            self._say(
                f"Wrote {done} to {folder}. They are not encrypted.",
                [f"Left out: {each}" for each in done.left_out],
            )

        self._context.worker.submit(read, ask, self._notice.show_error)

    def _imported(self, done: Imported) -> None:
        self._notice.say(str(done), "good" if done.is_complete else "warning")
        kept = [
            (name, f"Kept, but not in the template. {reason}")
            for name, reason in done.not_in_template.items()
        ]
        self._list_left_out(f"Left out: {len(done.left_out):,}", str(done), [*done.left_out.items(), *kept])

    def _list_left_out(self, title: str, text: str, rows: Sequence[tuple[str, str]]) -> None:
        if rows:
            reasons = reading_box("Left out", "\n".join(map(": ".join, rows)))
            dialog = Dialog(self._page, title, text, "Done", reasons, cancel="")
            dialog.setFixedWidth(820)
            dialog.open()
