"""What the Vault page's commands have in common."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from fvgui.domain.verdict import Attempts
from fvgui.people.people import Erasure
from fvgui.ui.context import Context
from fvgui.ui.vault.access import with_passphrase
from fvgui.ui.widgets.messages import Notice


class Actions:
    def __init__(self, context: Context, page: QWidget, notice: Notice) -> None:
        self._context, self._page, self._notice = context, page, notice

    def _guarded(self, purpose: str, then: Callable[[], object]) -> None:
        with_passphrase(self._context, self._page, purpose, then)

    def _run(
        self,
        work: Callable[[], object],
        success: str,
        then: Callable[[], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        def done(result: object) -> None:
            if then:
                then()
            warnings = result.warnings if isinstance(result, Attempts | Erasure) else []
            self._notice.say("\n".join([success, *warnings]), "warning" if warnings else "good")
            self._context.vault_changed.emit()

        def refused(error: Exception) -> None:
            self._notice.show_error(error)
            self._context.vault_changed.emit()
            if failed:
                failed(error)

        self._notice.say("Working…")
        self._context.worker.submit(work, done, refused)
