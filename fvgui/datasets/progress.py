"""How a long job tells where it is, and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass

from fvgui.domain.errors import FvguiError


class Cancelled(FvguiError):
    """The user stopped the job."""


@dataclass(frozen=True)
class Progress:
    """The two callbacks of a long job. `report` is given the stage, how much is done, and the total."""

    report: Callable[[str, int, int], object] = lambda _stage, _done, _total: None
    is_cancelled: Callable[[], bool] = lambda: False

    def check(self) -> None:
        """Raises `Cancelled` if the job should stop."""
        if self.is_cancelled():
            raise Cancelled("Cancelled.")


SILENT = Progress()
