"""The preview of a merge."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from fvgui.people.merge_plan import MergeReport
from fvgui.ui.widgets.basics import set_style
from fvgui.ui.widgets.dialogs import Dialog, reading_box


def merge_dialog(parent: QWidget, file: Path, report: MergeReport) -> Dialog:
    """Makes the dialog that lists what merging a backup would change, and asks whether to go on."""
    new = set(report.added)
    gains = dict.fromkeys(report.added, "no images") | report.gains
    lines = report.lines + [
        ("New person" if name in new else "Images", f"{name}, {what}.") for name, what in gains.items()
    ]
    fields = [reading_box("What the merge does", "\n".join(map(": ".join, lines)))] if lines else []
    if report.changes_something:
        names = ", ".join(dict.fromkeys(each.person.name for each in report.erased))
        erases = f" It erases what is kept here of {names}." if names else ""
        text = f"It adds {report.summary}.{erases} Nothing has been changed yet."
        dialog = Dialog(parent, f"Merge {file.name}?", text, "Merge", *fields)
    else:
        dialog = Dialog(
            parent,
            "Nothing to merge",
            f"{file.name} adds nothing to this vault.",
            "Close",
            *fields,
            cancel="",
        )
    if report.erased:  # Enter alone must not erase anyone.
        set_style(dialog.confirm, "role", "danger")
        dialog.cancel.setDefault(True)
    if lines:
        dialog.setFixedWidth(820)
    return dialog
