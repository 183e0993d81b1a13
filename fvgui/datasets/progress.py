"""How a long job tells where it is, and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass

from fvgui.domain.errors import FvguiError


class Cancelled(FvguiError):
    """The user stopped the job."""


@dataclass(frozen=True)
class Progress:
    report: Callable[[str, int, int], object] = lambda _stage, _done, _total: None
    is_cancelled: Callable[[], bool] = lambda: False

    def check(self) -> None:
        if self.is_cancelled():
            raise Cancelled("Cancelled.")


SILENT = Progress()
