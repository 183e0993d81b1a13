"""Saves an enrolment, and asks before it replaces or repeats a finger."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from fvgui.domain.person import Label
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Origin
from fvgui.ui.pictures import Picture, veins_picture
from fvgui.ui.station import Station
from fvgui.ui.vault.recovery import RecoveryDialog
from fvgui.ui.widgets.dialogs import confirm
from fvgui.workflow.people.enrol import AlreadyEnrolled, DuplicateFinger, Enrolment
from fvgui.workflow.people.registry import Registry


@dataclass(frozen=True)
class Request:
    registry: Registry
    label: Label
    samples: list[Sample]
    origin: Origin
    is_guest: bool
    replaces: bool = False
    allows_duplicate: bool = False

    def run(self) -> tuple[Enrolment, Picture]:
        choices = {"replace": self.replaces, "allow_duplicate": self.allows_duplicate, "guest": self.is_guest}
        enrolment = self.registry.enrol(self.label, self.samples, self.origin, **choices)
        return enrolment, veins_picture(enrolment.template.features)


def confirm_replacing(page: QWidget, label: Label, then: Callable[[], object]) -> None:
    text = f"{label} is already enrolled. Replacing it erases its images and all that it has learned."
    confirm(page, "Replace the enrolled finger?", text, "Replace", then)


class Saver(QObject):
    """Each signal carries the request first."""

    started = Signal(object)
    saved = Signal(object, object, object)
    """With the `Enrolment` and the picture of its template."""
    refused = Signal(object, str)

    def __init__(self, station: Station, page: QWidget) -> None:
        super().__init__(page)
        self._station, self._page = station, page

    def save(self, request: Request) -> None:
        def done(result: tuple[Enrolment, Picture]) -> None:
            self.saved.emit(request, *result)
            self._announce(request.registry)

        def failed(error: Exception) -> None:
            self._object(request, error)
            self._announce(request.registry)

        self.started.emit(request)
        self._station.worker.submit(request.run, done, failed)

    def _announce(self, registry: Registry) -> None:
        self._station.vault_changed.emit()
        if code := registry.take_new_recovery_code():
            RecoveryDialog(self._page, code, is_new=True).open()

    def _object(self, request: Request, error: Exception) -> None:
        if self._station.is_presenting and isinstance(error, DuplicateFinger):
            # The audience is not told whose it is, and a guest must not take over a member's finger.
            self.refused.emit(request, "This finger is already enrolled.")
            return
        self.refused.emit(request, f"Not enrolled. {error}")
        if isinstance(error, AlreadyEnrolled):
            confirm_replacing(self._page, error.label, lambda: self.save(replace(request, replaces=True)))
        elif isinstance(error, DuplicateFinger):
            confirm(
                self._page,
                "Enrol the same finger twice?",
                f"{error} If you also enrol it as {request.label}, a search may give either name.",
                "Enrol anyway",
                lambda: self.save(replace(request, allows_duplicate=True)),
            )
