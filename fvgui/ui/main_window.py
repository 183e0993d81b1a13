"""The window: a side bar, one page at a time, and a status bar."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QSettings, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QScrollArea

from fvgui.capture.source import Source
from fvgui.domain.errors import FvguiError
from fvgui.domain.verdict import Verdict
from fvgui.people.people import People
from fvgui.station.events import Event, Warned
from fvgui.station.placements import Placement
from fvgui.ui.context import Context
from fvgui.ui.guide.languages import LANGUAGES
from fvgui.ui.guide.second_screen import SecondScreen
from fvgui.ui.guide.words import set_language
from fvgui.ui.shell.header import Header
from fvgui.ui.shell.manual import Manual
from fvgui.ui.shell.menus import Menus
from fvgui.ui.shell.pages import PAGES, Pages
from fvgui.ui.shell.side_bar import SideBar
from fvgui.ui.shell.sources import Sources
from fvgui.ui.shell.status_bar import StatusBar
from fvgui.ui.theme import apply_theme, icon, system_theme
from fvgui.ui.vault.access import RecoveryDialog, with_passphrase
from fvgui.ui.widgets.basics import boxed, column, row
from fvgui.ui.widgets.dialogs import Dialog, ask_text
from fvgui.ui.widgets.file_dialogs import choose_files, choose_folder, choose_new_file
from fvgui.ui.widgets.messages import TOP_RIGHT, Banner
from fvgui.vault.errors import Locked

_ABOUT = (
    "Enrols and verifies people by the veins in a finger. It opens no network connection, and keeps what it "
    "enrols in an encrypted vault.\n\nOn a sensor, it accepts only a finger with a pulse.\n\n"
    "Free software under the MIT licence, built with Qt for Python (LGPL)."
)


class MainWindow(QMainWindow):
    """Lays out the pages with their menus and bars, and switches the presentation on and off."""

    def __init__(
        self,
        settings: QSettings,
        vault: Path | None = None,
        source: Source | None = None,
        language: str | None = None,
    ) -> None:
        """`language` is the guide's for this run, in place of the one that was last chosen."""
        super().__init__()
        self._settings = settings
        self._apply_theme()
        self.context = Context(settings, vault, self)
        self.menus = Menus(self)
        self.header = Header(self.menus)
        self.sources = Sources(self.context, self.header.picker)
        self.pages = Pages(self.context)
        self.side_bar = SideBar(self.menus.pages)
        self.status = StatusBar(self.context)
        self.second_screen = SecondScreen(self.context, self)
        # On a screen that is too small for a page, the page scrolls and the window still fits.
        self._page_area = QScrollArea(widgetResizable=True)
        self._page_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._page_area.setWidget(self.pages)
        self.notice = Banner(self._page_area, TOP_RIGHT)
        self._vault_problem = Banner(self._page_area)
        self._demo_bar = boxed(row(self.sources.demo_controls))
        self._code_shown: str | None = None
        self._asked_for: People | None = None
        self._lay_out()
        self._connect()
        self._restore_layout()
        self._show_language(language or str(settings.value("window/language")))
        page = str(settings.value("window/page", "enrol"))
        self.pages.name = "verify" if source or page not in PAGES else page
        if source:
            self.sources.use(source)
        else:
            self.context.use_source(None)

    def show_page(self, name: str, then: Callable[[Any], object] | None = None) -> None:
        """Opens a page, and then calls `then` with it.

        If it lacks a source, the first screen shows instead.
        """
        self.menus.pages[name].setChecked(True)
        self.notice.clear()
        if PAGES[name].uses_source and name != "study" and not self.sources.has_choice:
            self.pages.show_welcome(name)
        else:
            self.pages.show_page(name, then)
        self._show_what_applies()

    def open_paths(self, paths: list[Path]) -> None:
        """Gives files or folders to the page in front. The Vault page passes them to Verify."""
        if paths:
            name = "verify" if self.pages.name == "vault" else self.pages.name
            if PAGES[name].uses_source and name != "study":
                self.sources.use_stills()
            self.show_page(name, lambda page: page.open_paths(paths))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.context.refresh()  # A command may have changed the vault meanwhile.

    def closeEvent(self, event: QCloseEvent) -> None:
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        if not self.context.is_presenting:
            self._settings.setValue("window/geometry", self.saveGeometry())
        self._settings.setValue("window/page", self.pages.name)
        self._settings.setValue("window/sensor_settings", self.menus.sensor_settings.isChecked())
        self._settings.setValue("window/hide_names", self.menus.hide_names.isChecked())
        self.second_screen.hide()
        self.pages.shut_down()
        self.context.close()
        self.sources.shut_down()
        self._settings.sync()

    def _lay_out(self) -> None:
        self.setWindowTitle("fvgui")
        self.setWindowIcon(icon("fvgui"))
        self.setAcceptDrops(True)
        self.setStatusBar(self.status)
        middle = row(self._page_area, self.sources.drawer, spacing=12)
        body = column(self.header, middle, self._demo_bar, spacing=10)
        body.setStretch(1, 1)
        body.setContentsMargins(18, 10, 18, 10)
        self.setCentralWidget(boxed(row(self.side_bar, body, spacing=0)))

    def _connect(self) -> None:
        menus = self.menus
        context = self.context
        welcome = self.pages.welcome
        picker = self.header.picker
        for signal in (menus.open_images.triggered, welcome.images_requested, picker.open_images_requested):
            signal.connect(lambda: self.open_paths(choose_files(self, "Open images")))
        menus.open_folder.triggered.connect(self._open_folder)
        menus.open_video.triggered.connect(picker.choose_video)
        menus.new_vault.triggered.connect(self._new_vault)
        menus.operator.triggered.connect(self._name_operator)
        menus.manual.triggered.connect(lambda: Manual(self).open_first_page())
        context.contents_changed.connect(self._ask_passphrase)
        self.pages.evaluation_requested.connect(
            lambda: self.show_page("analyse", lambda page: page.evaluate_study())
        )
        menus.open_vault.triggered.connect(self._choose_vault)
        menus.default_vault.triggered.connect(lambda: self._open_vault(None))
        menus.demo.triggered.connect(self._start_demo)
        menus.forget_guests.triggered.connect(self._forget_guests)
        menus.quit.triggered.connect(self.close)
        menus.sensor_settings.toggled.connect(self._show_what_applies)
        menus.present.toggled.connect(self._present)
        menus.hide_names.toggled.connect(self._apply_audience_options)
        menus.explain.toggled.connect(self._apply_audience_options)
        # The demo's next placement would cut each tour short.
        menus.explain.toggled.connect(lambda is_on: self.sources.demo_controls.repeats.setChecked(not is_on))
        menus.guest.triggered.connect(self._invite_guest)
        menus.second_screen.toggled.connect(self.second_screen.set_shown)
        self.second_screen.closed.connect(lambda: menus.second_screen.setChecked(False))
        for code, action in menus.languages.items():
            action.triggered.connect(lambda _checked, code=code: self._choose_language(code))
        menus.about.triggered.connect(self._about)
        for name, action in menus.pages.items():
            action.triggered.connect(lambda _checked, name=name: self.show_page(name))
        for name, action in menus.themes.items():
            action.triggered.connect(lambda _checked, name=name: self._choose_theme(name))
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        QShortcut(Qt.Key.Key_Escape, self).activated.connect(self._escape)
        welcome.demo_requested.connect(self._start_demo)
        welcome.sensor_chosen.connect(self.sources.use)
        picker.sensors_changed.connect(lambda: welcome.show_sensors(picker.sensors))
        for failure in (picker.failed, context.worker.problem):
            failure.connect(lambda message: self.notice.say(message, "bad"))
        self.sources.panel.message.connect(self.notice.say)
        context.source_changed.connect(self._source_changed)
        context.contents_changed.connect(self._show_what_applies)
        context.contents_changed.connect(self._show_unseen_code)
        context.live.event_arrived.connect(self._show_warning)
        context.inspect_requested.connect(self._inspect)
        context.pair_requested.connect(
            lambda *pair: self.show_page("analyse", lambda page: page.inspect_pair(*pair))
        )

    def _restore_layout(self) -> None:
        settings, menus = self._settings, self.menus
        geometry = settings.value("window/geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize((self.screen().availableSize() - QSize(0, 40)).boundedTo(QSize(1320, 780)))
        menus.sensor_settings.setChecked(bool(settings.value("window/sensor_settings", False, bool)))
        menus.hide_names.setChecked(bool(settings.value("window/hide_names", False, bool)))
        menus.themes.get(str(settings.value("window/theme")), menus.themes["system"]).setChecked(True)

    def _show_what_applies(self) -> None:
        context, name = self.context, self.pages.name
        is_live = PAGES[name].uses_source and context.source is not None
        self.header.show_state(name, context)
        self.header.setHidden(self.pages.currentWidget() is self.pages.welcome)
        self.sources.demo_controls.reset.setHidden(context.is_presenting)
        self._demo_bar.setVisible(is_live and context.is_demo)
        self.sources.drawer.setVisible(
            is_live and self.menus.sensor_settings.isChecked() and not context.is_presenting
        )
        for part in (self.side_bar, self.status, self.menuBar()):
            part.setHidden(context.is_presenting)
        for action in self.menus.private:
            action.setEnabled(not context.is_presenting)
        for action in (self.menus.present, self.menus.guest):
            action.setEnabled(self.sources.has_choice)
        self.menus.sensor_settings.setEnabled(is_live)
        problem = context.contents.problem if name != "vault" else None
        self._vault_problem.say(str(problem or ""), "bad")

    def _show_unseen_code(self) -> None:
        """Shows a new vault's recovery code at each start until it is acknowledged, unless presenting."""
        code, people = self.context.contents.unseen_code, self.context.people
        if (
            code
            and code != self._code_shown
            and not (self.context.is_presenting or people.access.has_passphrase)
        ):
            self._code_shown = code
            dialog = RecoveryDialog(self, code, is_new=True)
            dialog.accepted.connect(lambda: self.context.worker.submit(people.access.acknowledge_code))
            dialog.open()

    def _show_warning(self, event: Event) -> None:
        if isinstance(event, Warned) and not self.context.is_presenting:
            self.notice.say(event.message)
        elif isinstance(event, Placement):
            self.notice.clear()

    def _source_changed(self) -> None:
        self.show_page(self.pages.name)

    def _ask_passphrase(self) -> None:
        """Asks for a locked vault's passphrase, once. The Vault page can ask again."""
        context = self.context
        if isinstance(context.contents.problem, Locked) and context.people is not self._asked_for:
            self._asked_for = context.people
            with_passphrase(context, self, "open the vault", context.refresh)

    def _name_operator(self) -> None:
        def use(name: str) -> None:
            try:
                self.context.set_operator(name)
            except FvguiError as error:
                self.notice.show_error(error)

        text = (
            "Every enrolment, change, export and erasure is logged under this name. Empty, it is your login."
        )
        ask_text(self, "Who is working?", text, "Set", use, self.context.operator)

    def _new_vault(self) -> None:
        if folder := choose_new_file(self, "Name the new vault's folder", "vault", ""):
            self._open_vault(folder)

    def _present(self, is_on: bool) -> None:
        if is_on:
            self._set_presenting(True)
        else:  # It stays on until whoever asked has been confirmed.
            with QSignalBlocker(self.menus.present):
                self.menus.present.setChecked(True)
            with_passphrase(self.context, self, "leave the presentation", lambda: self._set_presenting(False))

    def _set_presenting(self, is_on: bool) -> None:
        with QSignalBlocker(self.menus.present):
            self.menus.present.setChecked(is_on)
        self.show_page("verify")
        self._apply_audience_options()
        self._show_what_applies()
        state = self.windowState() & ~Qt.WindowState.WindowFullScreen
        self.setWindowState(state | Qt.WindowState.WindowFullScreen if is_on else state)

    def _apply_audience_options(self) -> None:
        menus = self.menus
        self.context.set_audience(
            is_presenting=menus.present.isChecked(),
            hides_names=menus.hide_names.isChecked(),
            shows_tour=menus.explain.isChecked(),
        )

    def _invite_guest(self) -> None:
        if self.context.is_presenting:
            self.pages.built["verify"].presentation.invite_guest()
        else:
            self.show_page("enrol", lambda page: page.invite_guest())

    def _escape(self) -> None:
        """Goes back one step in a presentation. Only from the invitation does that leave it."""
        if self.context.is_presenting:
            verify = self.pages.built["verify"]
            if verify.presentation.state.enrolling:
                verify.presentation.go_back()
            elif verify.tour.verdict:
                verify.tour.stop()
            else:
                self.menus.present.setChecked(False)

    def _start_demo(self) -> None:
        self.sources.use_demo()
        self.show_page("verify")

    def _inspect(self, verdict: Verdict) -> None:
        self.show_page("analyse", lambda page: page.inspect(verdict))

    def _open_folder(self) -> None:
        if folder := choose_folder(self, "Open a folder of images"):
            self.open_paths([folder])

    def _choose_vault(self) -> None:
        if folder := choose_folder(self, "Open a vault, or an empty folder for a new one"):
            self._open_vault(folder)

    def _open_vault(self, folder: Path | None) -> None:
        self.context.open_vault(People(folder))
        self.show_page("vault")

    def _forget_guests(self) -> None:
        self.context.worker.submit(self.context.people.register.forget_guests)
        self.context.vault_changed.emit()

    def _about(self) -> None:
        Dialog(self, f"fvgui {version('fvgui')}", _ABOUT, "Close", cancel="").open()

    def _choose_language(self, code: str) -> None:
        if not self.context.is_presenting:  # A visitor's choice is not the next day's.
            self._settings.setValue("window/language", code)
        self._show_language(code)

    def _show_language(self, code: str) -> None:
        code = code if code in LANGUAGES else "en"
        set_language(code)
        self.menus.languages[code].setChecked(True)
        self.header.language.setText(f" {LANGUAGES[code]}")

    def _choose_theme(self, name: str) -> None:
        self._settings.setValue("window/theme", name)
        self._apply_theme()

    def _apply_theme(self) -> None:
        name = str(self._settings.value("window/theme"))
        apply_theme(name if name in ("light", "dark") else system_theme())
