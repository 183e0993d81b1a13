"""What a visitor can do next during a presentation: enrol as a guest, or be forgotten."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QFrame

from fvgui.domain.verdict import Claim, Decision, Verdict
from fvgui.ui.context import Context
from fvgui.ui.widgets.basics import ElidedText, button, row, set_size, set_style

OFFER_MILLISECONDS = 12_000
"""Counted from when the finger has been lifted and the tour is over."""
_ANYONE = "New here? Enrol as a guest. Nothing is saved."
_STRANGER = "It does not know you yet. Enrol as a guest, and it will."
_GUEST = "You are a guest, kept in memory only."
_FORGOTTEN = "You have been forgotten. Place your finger to see."


class VisitorBar(QFrame):
    """Offers "Enrol me" or "Forget me". It stays in place, so that the pictures above it never jump."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._guest: Claim | None = None
        self.setObjectName("notice")
        self.words = ElidedText()
        self.enrol = button("Enrol me  (Enter)", context.guest_requested.emit, role="primary")
        self.forget = button("Forget me  (Delete)", self._forget, role="danger")
        for key, action in (
            (Qt.Key.Key_Return, self.enrol),
            (Qt.Key.Key_Enter, self.enrol),
            (Qt.Key.Key_Delete, self.forget),
        ):
            QShortcut(key, action).activated.connect(action.click)  # Only while that button shows.
        layout = row(self.words, self.enrol, self.forget, spacing=12)
        layout.setStretch(0, 1)
        layout.setContentsMargins(22, 6, 8, 6)
        self.setLayout(layout)
        self._expiry = QTimer(self, singleShot=True, interval=OFFER_MILLISECONDS)
        self._expiry.timeout.connect(self.reset)
        self.reset()

    def set_scale(self, scale: float) -> None:
        for part in (self.words, self.enrol, self.forget):
            set_size(part, 17 * scale)
        for action in (self.enrol, self.forget):
            action.setFixedHeight(round(32 * scale))

    def reset(self) -> None:
        self._expiry.stop()
        self._offer(_ANYONE)

    def answer(self, verdict: Verdict) -> None:
        """Makes the offer that suits a verdict."""
        if verdict.accepted and verdict.subject.is_guest:
            self._offer(_GUEST, Claim(verdict.person, is_guest=True))
        elif verdict.decision is Decision.REJECT:
            self._offer(_STRANGER, tone="good")
        else:
            self._offer(_ANYONE)
        self.keep_offer()

    def keep_offer(self) -> None:
        """Restarts the time after which the offer lapses, because the visitor is still there."""
        self._expiry.start()

    def _offer(self, words: str, guest: Claim | None = None, tone: str = "") -> None:
        self._guest = guest
        self.words.setText(words)
        self.enrol.setVisible(guest is None)
        self.forget.setVisible(guest is not None)
        set_style(self, "tone", tone)

    def _forget(self) -> None:
        def forgotten(_receipt: object) -> None:
            self._offer(_FORGOTTEN, tone="good")
            self.keep_offer()

        if guest := self._guest:
            people = self._context.people
            self.reset()
            self._context.worker.submit(lambda: people.delete(guest), forgotten)
            self._context.vault_changed.emit()
