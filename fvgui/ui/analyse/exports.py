"""The Export button of both tabs."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPushButton, QWidget

from fvgui.ui.context import Context
from fvgui.ui.vault.access import with_export_permit
from fvgui.ui.widgets.basics import menu_button
from fvgui.ui.widgets.file_dialogs import choose_new_file


def export_button(tab: QWidget, exports: Mapping[str, Callable[[Path], None]]) -> QPushButton:
    """Makes the menu. `exports` maps a suggested name, such as patch-scores.csv, to what writes that file."""

    def ask(name: str) -> None:
        suffix = Path(name).suffix
        if path := choose_new_file(tab, "Export", name, f"{suffix[1:].upper()} (*{suffix})"):
            exports[name](path)

    def words(name: Path) -> str:
        return f"{name.stem.replace('-', ' ').capitalize()} as {name.suffix[1:].upper()}…"

    result = menu_button("Export", "export", {words(Path(name)): partial(ask, name) for name in exports})
    result.setEnabled(False)
    return result


def when_permitted(
    context: Context, tab: QWidget, owners: Collection[str], save: Callable[[], object]
) -> None:
    """Calls `save`. If the file holds some of the vault's people, any passphrase is asked for first."""
    if context.people.copies.in_vault(owners):
        with_export_permit(context, tab, save)
    else:
        save()
