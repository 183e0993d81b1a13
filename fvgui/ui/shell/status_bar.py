"""Names the source, the frame rate, where the model runs, and the vault."""

import time

from PySide6.QtWidgets import QStatusBar

from fvgui.domain.wording import counted
from fvgui.station.events import LiveView
from fvgui.ui.context import Context
from fvgui.ui.widgets.basics import ElidedText, Text, set_tip
from fvgui.ui.wording import short_path

_RATE_SECONDS = 0.5


class StatusBar(QStatusBar):
    """The line at the foot of the window."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._rate_shown_at = 0.0
        self.source = ElidedText()
        self.rate = Text()
        self.device = Text()
        self.vault = ElidedText()
        self.setSizeGripEnabled(False)
        self.addWidget(self.source)
        self.addWidget(self.rate)
        self.operator = ElidedText()
        self.addPermanentWidget(self.operator)
        self.addPermanentWidget(self.device)
        self.addPermanentWidget(self.vault)
        context.source_changed.connect(self._show_source)
        context.contents_changed.connect(self._show_vault)
        context.live.view_changed.connect(self._show_rate)

    def _show_source(self) -> None:
        source = self._context.source
        self.source.setText(f"Source: {source.name if source else 'image files'}")
        self.rate.clear()
        self._show_vault()

    def _show_rate(self, view: LiveView) -> None:
        if view.has_ended:
            self.rate.setText("Ended")
        elif not view.frames_per_second:
            self.rate.setText("Paused" if self._context.live.is_paused else "No frames")
        elif time.monotonic() - self._rate_shown_at > _RATE_SECONDS:
            self._rate_shown_at = time.monotonic()
            self.rate.setText(f"{view.frames_per_second:.0f} frames/s")

    def _show_vault(self) -> None:
        context, contents = self._context, self._context.contents
        if contents.problem:
            state = "cannot be opened"
        elif contents.engine is None:
            state = "opening…"
        elif contents.exists or contents.listing.cards:
            state = counted(len(contents.listing.cards), "finger")
        else:
            state = "created at the first enrolment"
        name = "Demo vault" if context.is_demo else f"Vault {short_path(context.people.path)}"
        self.vault.setText(f"{name}: {state}")
        set_tip(self.vault, str(context.people.path) if context.is_ready else "")
        self.operator.setText(f"Operator: {context.operator}" if context.operator else "")
        self.device.setText(f"Model on {contents.engine.device}" if contents.engine else "")
