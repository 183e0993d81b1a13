"""Small questions. None blocks its caller, so the window can close while one is open."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QDialog, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from fvgui.ui.widgets.basics import FIELD_HEIGHT, STRETCH, Text, boxed, button, column, row, set_style


class Dialog(QDialog):
    """A dialog with a heading, a sentence, any fields, and its buttons.

    `verb` is the text of the button that accepts. An empty `cancel` leaves the other one out.
    """

    def __init__(
        self, parent: QWidget, title: str, text: str, verb: str, *fields: QWidget, cancel: str = "Cancel"
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("fvgui")
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.title = Text(title, "heading", wrap=True)
        self.text = Text(text, wrap=True)
        self.confirm = button(verb, self.accept, role="primary")
        self.confirm.setDefault(True)
        self.cancel = button(cancel, self.reject)
        self.buttons = row(STRETCH, self.cancel, self.confirm)
        layout = column(self.title, self.text, *fields, self.buttons, spacing=14)
        layout.setContentsMargins(22, 20, 22, 18)
        self.setLayout(layout)
        self.cancel.setHidden(not cancel)
        self.setFixedWidth(540)
        (fields[0] if fields else self.confirm).setFocus()

    def open(self) -> None:
        self.resize(self.width(), self.heightForWidth(self.width()))
        super().open()


def confirm(
    parent: QWidget, title: str, text: str, verb: str, then: Callable[[], object], *fields: QWidget
) -> None:
    """Asks before a step that is hard to take back, and calls `then` if it is confirmed. Enter cancels."""
    dialog = Dialog(parent, title, text, verb, *fields)
    set_style(dialog.confirm, "role", "danger")
    dialog.cancel.setDefault(True)
    dialog.cancel.setFocus()
    dialog.accepted.connect(then)
    dialog.open()


def ask_text(
    parent: QWidget, title: str, text: str, verb: str, then: Callable[[str], object], initial: str = ""
) -> None:
    """Asks for one line of text, and calls `then` with it unless the dialog is cancelled."""
    field = QLineEdit(initial)
    field.setAccessibleName(title)
    field.selectAll()
    dialog = Dialog(parent, title, text, verb, field)
    dialog.accepted.connect(lambda: then(field.text()))
    dialog.open()


def name_chooser(names: Sequence[str]) -> QComboBox:
    """Makes a list of people, in which any part of a name can be typed."""
    field = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    field.setAccessibleName("Person")
    field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    field.addItems(names)
    field.setCurrentIndex(-1)
    if (completer := field.completer()) and (line := field.lineEdit()):
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        line.setPlaceholderText("Choose or type a name")
    return field


def form(fields: Mapping[str, QWidget]) -> QWidget:
    """Lays fields out in a column, each beside its name."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields.items():
        field.setAccessibleName(name)
        label = Text(name)
        label.setMinimumHeight(FIELD_HEIGHT)  # Centres it on its field.
        layout.addRow(label, field)
    widget = boxed(layout)
    widget.setFocusProxy(next(iter(fields.values())))
    return widget


def reading_box(name: str, text: str) -> QPlainTextEdit:
    """Makes a read-only box for plain text of any length, which wraps, scrolls and can be copied."""
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setPlainText(text)
    box.setAccessibleName(name)
    box.setObjectName("reading")
    return box


def ask_choice(
    parent: QWidget, title: str, text: str, verb: str, then: Callable[[str], object], choices: list[str]
) -> None:
    """Asks for one of `choices`, and calls `then` with it unless the dialog is cancelled."""
    field = QComboBox()
    field.setAccessibleName(title)
    field.addItems(choices)
    dialog = Dialog(parent, title, text, verb, field)
    dialog.accepted.connect(lambda: then(field.currentText()))
    dialog.open()
