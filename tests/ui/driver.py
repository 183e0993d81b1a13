"""Works the real window as a user would. Waiting is generous for a busy machine, and measures nothing."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLabel, QPushButton

from fvgui.domain.person import Finger
from fvgui.station.guide.enrolling import Step
from fvgui.ui.guide.guide import Guide
from fvgui.ui.widgets.dialogs import Dialog


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.context = window.context

    @property
    def page(self):
        return self.window.pages.currentWidget()

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(Dialog) if each.isVisible()), None)

    @property
    def word(self):
        return self.page.card.word.text()

    @property
    def guidance(self):
        [guide] = [each for each in self.page.findChildren(Guide) if each.isVisible()]
        return guide.guidance

    def sees(self, prompt):
        self.until(lambda: self.guidance.prompt is prompt)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        self.until(lambda: not self.context.worker.is_busy)

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.settle()

    def answer(self, text):
        [button] = [each for each in self.dialog.findChildren(QPushButton) if each.text().strip() == text]
        self.click(button)

    def choose(self, button, text):
        [action] = [each for each in button.menu().actions() if each.text().startswith(text)]
        assert button.isEnabled() and action.isEnabled()
        action.trigger()
        self.settle()

    def go_to(self, name):
        self.click(self.window.side_bar.buttons[name])
        return self.page

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        no_keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *no_keys))
        self.settle()

    def name_and_enter(self, person, finger=Finger.RIGHT_INDEX):
        form = self.page.form
        if finger:
            tip = form.hand.centre_of(finger)
            self.qtbot.mouseClick(form.hand, Qt.MouseButton.LeftButton, pos=tip)
        form.name.setText(person)
        self.qtbot.keyClick(form.name, Qt.Key.Key_Return)
        self.settle()

    def enrol(self, label, paths):
        self.go_to("enrol")
        self.drop(*paths)
        self.name_and_enter(label.person, label.finger)
        assert self.page.state.step is Step.DONE, self.page.notice.text()
        if self.dialog:
            self.answer("Done")

    def verify(self, *paths):
        self.go_to("verify")
        self.drop(*paths)
        return self.word

    def visible_text(self):
        return "\n".join(label.text() for label in self.window.findChildren(QLabel) if label.isVisible())
