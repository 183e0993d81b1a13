"""The pages, each built when it is first opened."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from fvgui.station.guide.guidance import Guidance
from fvgui.ui.context import Context
from fvgui.ui.enrol.page import EnrolPage
from fvgui.ui.page import Page
from fvgui.ui.shell.welcome import Welcome
from fvgui.ui.study.page import StudyPage
from fvgui.ui.vault.page import VaultPage
from fvgui.ui.verify.page import VerifyPage
from fvgui.ui.widgets.messages import EmptyState
from fvgui.ui.worker import Worker


@dataclass(frozen=True)
class PageEntry:
    """How the side bar and the header describe a page."""

    title: str
    purpose: str
    uses_source: bool


PAGES = {
    "enrol": PageEntry("Enrol", "Add a finger to the vault", True),
    "verify": PageEntry("Verify", "Check a finger against the vault", True),
    "analyse": PageEntry("Analyse", "See why a pair matched, and measure a sensor", False),
    "vault": PageEntry("Vault", "People, their fingers and the logs", False),
    "study": PageEntry("Study", "Capture participants by a plan", True),
}


@cache
def _import_analyse() -> None:
    """Imports the Analyse page. A worker runs this, since its plotting library is slow to load."""
    import_module("fvgui.ui.analyse.page")
    gc.freeze()  # As at the start, and for the same reason.


class Pages(QStackedWidget):
    """Shows one page at a time, and tells each when it comes to the front and leaves it."""

    evaluation_requested = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.name = "enrol"
        self.built: dict[str, Any] = {}
        self.welcome = Welcome()
        self._context = context
        self._front: Page | None = None
        self._loading = EmptyState("clock", "Loading…")
        self._loader = Worker(self)
        self.addWidget(self.welcome)
        self.addWidget(self._loading)
        self.currentChanged.connect(self._fit_to_front)
        self._fit_to_front()

    def heightForWidth(self, width: int) -> int:
        """Asks for no more height than the page needs at least, or a scroll area would grant its wish."""
        return -1

    def show_welcome(self, name: str) -> None:
        """Shows the first screen in place of a page that has no source yet."""
        self._leave(name)
        self.setCurrentWidget(self.welcome)
        self.welcome.setFocus()

    def show_page(self, name: str, then: Callable[[Any], object] | None = None) -> None:
        """Brings a page to the front, building it if need be, and then calls `then` with it."""
        if name == "analyse" and name not in self.built:
            self._leave(name)
            self.setCurrentWidget(self._loading)
            self._loader.submit(_import_analyse, lambda _: self._enter(name, then), key="page")
        else:
            self._enter(name, then)

    def shut_down(self) -> None:
        self._loader.close()
        for page in self.built.values():
            page.shut_down()

    def _fit_to_front(self) -> None:
        """Lets only the page in front claim room."""
        for page in map(self.widget, range(self.count())):
            if page:
                is_front = page is self.currentWidget()
                policy = QSizePolicy.Policy.Preferred if is_front else QSizePolicy.Policy.Ignored
                page.setSizePolicy(policy, policy)

    def _leave(self, next_name: str) -> None:
        self.name = next_name
        self._loader.drop("page")
        if self._front:
            self._front.is_in_front = False
            self._front.left()
            self._front = None
            self._context.live.set_task(None, is_paused=True)
            self._context.guide(Guidance())

    def _enter(self, name: str, then: Callable[[Any], object] | None) -> None:
        if name not in self.built:
            self.built[name] = self._build(name)
            self.addWidget(self.built[name])
        page = self.built[name]
        if page is not self._front:
            self._leave(name)
            self._front = page
            self.setCurrentWidget(page)
            page.setFocus()
            page.is_in_front = True
            page.entered()
        if then:
            then(page)

    def _build(self, name: str) -> Page:
        if name == "analyse":
            from fvgui.ui.analyse.page import AnalysePage

            return AnalysePage(self._context)
        if name == "study":
            study = StudyPage(self._context)
            study.evaluation_requested.connect(self.evaluation_requested)
            return study
        return {"enrol": EnrolPage, "verify": VerifyPage, "vault": VaultPage}[name](self._context)
