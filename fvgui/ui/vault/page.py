"""People and their fingers, the attempt log, and the vault's safekeeping."""

from datetime import datetime

from PySide6.QtWidgets import QStackedWidget, QTabBar

from fvgui.ui.context import Context
from fvgui.ui.page import Page
from fvgui.ui.vault.details import FingerDetails
from fvgui.ui.vault.finger_actions import FingerActions
from fvgui.ui.vault.finger_list import FingerList
from fvgui.ui.vault.logs import SHOWN, AttemptLog, ChangeLog
from fvgui.ui.vault.vault_actions import VaultActions
from fvgui.ui.widgets.basics import (
    STRETCH,
    Text,
    boxed,
    button,
    column,
    menu_button,
    row,
    set_style,
    split_row,
)
from fvgui.ui.widgets.messages import Banner, EmptyState
from fvgui.ui.wording import local_time
from fvgui.ui.worker import Worker
from fvgui.vault.errors import Locked, MissingKey

_ATTEMPT_LOG, _CHANGES = 1, 2
"""The indexes of those tabs."""


class VaultPage(Page):
    """Shows the enrolled fingers and both logs, with the commands on the whole vault."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.notice = Banner(self)
        self._finger_actions = FingerActions(context, self, self.notice)
        self.commands = actions = VaultActions(context, self, self.notice)
        self.tabs = QTabBar(expanding=False)
        self.tabs.setAccessibleName("Parts of the vault")
        self.tabs.addTab("Fingers")
        self.tabs.addTab("Attempt log")
        self.tabs.addTab("Changes")
        self.back_up = button(
            "Back up…", actions.back_up, "export", tip="Write the vault to one encrypted file"
        )
        self._log_reader = Worker(self)
        self.last_backup = Text(role="muted")
        rare = {
            "Restore a backup…": actions.restore,
            "Merge another station's backup…": actions.merge,
            "Show the recovery code…": actions.show_recovery_code,
            "Replace the recovery code…": actions.replace_recovery_code,
            "Set a passphrase…": actions.set_passphrase,
        }
        self.more = menu_button("Manage", "vault", rare)
        self.enter = button("Enter the passphrase…", actions.enter_passphrase, "vault", "primary")
        self.changes = ChangeLog()
        self.unlock = button("Enter the recovery code…", actions.unlock, "key", "primary")
        self.fingers = FingerList()
        self.details = FingerDetails(context, self._finger_actions)
        self.log = AttemptLog(actions.export_log)
        self.empty = EmptyState("vault", "", "", self.enter, self.unlock)
        self._both = boxed(split_row({self.fingers: 6, self.details: 5}, needs_height=True))
        self._stack = QStackedWidget()
        for part in (self.empty, self._both, self.log, self.changes):
            self._stack.addWidget(part)
        tools = row(self.tabs, STRETCH, self.last_backup, self.back_up, self.more)
        layout = column(tools, self._stack)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self._show_contents)
        self.log.filter_changed.connect(self._show_contents)
        self.fingers.table.chosen.connect(self._show_chosen)
        context.contents_changed.connect(self._show_contents)
        context.source_changed.connect(self.notice.clear)

    def entered(self) -> None:
        self._show_contents()
        self.context.refresh()

    def shut_down(self) -> None:
        self.commands.shut_down()
        self._log_reader.close()

    def _show_contents(self) -> None:
        if not self.is_in_front:
            return
        context, contents = self.context, self.context.contents
        self.fingers.show_contents(contents, self._finger_actions.selected)
        self.back_up.setEnabled(contents.exists)
        _restore, merge, *guards = self.more.menu().actions()
        merge.setEnabled(not (contents.problem or context.is_demo))
        for action in guards:
            action.setEnabled(contents.exists)
        self.last_backup.setVisible(contents.exists)
        if contents.exists:
            self._log_reader.submit(context.people.logs.last_backup, self._show_backup, key="backup")
        self.enter.setVisible(isinstance(contents.problem, Locked))
        self.unlock.setVisible(isinstance(contents.problem, MissingKey))
        if contents.engine and self.tabs.currentIndex() == _ATTEMPT_LOG:
            people, wanted = context.people, self.log.wanted()
            context.worker.submit(
                lambda: people.logs.attempts(SHOWN, wanted),
                self.log.show_attempts,
                self.notice.show_error,
                key="log",
            )
            self._stack.setCurrentWidget(self.log)
        elif contents.engine and self.tabs.currentIndex() == _CHANGES:
            context.worker.submit(
                context.people.logs.changes, self.changes.show_changes, self.notice.show_error, key="log"
            )
            self._stack.setCurrentWidget(self.changes)
        elif not contents.is_empty:
            self._stack.setCurrentWidget(self._both)
        else:
            self.empty.say(*self._why_empty())
            self._stack.setCurrentWidget(self.empty)

    def _show_backup(self, time: datetime | None) -> None:
        self.last_backup.setText(f"Last backup {local_time(time)}" if time else "Never backed up")
        set_style(self.last_backup, "tone", "" if time else "warning")

    def _why_empty(self) -> tuple[str, str]:
        contents = self.context.contents
        if isinstance(contents.problem, Locked):
            return "This vault is locked", "Its passphrase opens it, and so does its recovery code."
        if isinstance(contents.problem, MissingKey):
            return (
                "This vault is locked",
                "This machine does not have its key. Nothing in it has been changed.",
            )
        if contents.problem:
            return "The vault cannot be opened", str(contents.problem)
        if not contents.engine:
            return "Opening the vault…", ""
        return "Nobody is enrolled yet", "Add a finger on the Enrol page, or restore a backup."

    def _show_chosen(self) -> None:
        chosen = self.fingers.table.selected
        self.details.setVisible(chosen is not None)
        if chosen is not None:
            self._finger_actions.selected = chosen.label
            self._finger_actions.several = [
                each.label for each in self.fingers.table.all_selected if each.label
            ]
            self.details.show_finger(chosen, max(1, len(self._finger_actions.several)))
