"""Steps through the opened image files, and decides each."""

from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fvgui.capture.images import read_image
from fvgui.datasets.short_names import short_name
from fvgui.domain.errors import FvguiError
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Claim, Origin, Verdict
from fvgui.engine.pictures import Drawing, frame_picture, match_drawing
from fvgui.people.people import People
from fvgui.ui.widgets.basics import ElidedText, Text, button, row, set_tip


class StillStepper(QWidget):
    """Shows the open image's name, with buttons that step to the other opened images."""

    stepped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[Path] = []
        self._index = 0
        self._name, self._position = ElidedText(), Text(role="muted")
        self.previous = button("", lambda: self._step(-1), "previous", tip="Previous image (Page Up)")
        self.next = button("", lambda: self._step(1), "next", tip="Next image (Page Down)")
        self.again = button("Check again", self.stepped.emit, "retry", tip="Check this image again (F5)")
        self.setLayout(row(self._name, self.previous, self._position, self.next, self.again))
        self.set_paths([])

    @property
    def path(self) -> Path | None:
        return self._paths[self._index] if self._paths else None

    def set_paths(self, paths: list[Path]) -> None:
        self._paths, self._index = paths, 0
        self._show()

    def _step(self, by: int) -> None:
        self._index += by
        self._show()
        self.stepped.emit()

    def _show(self) -> None:
        self._name.setText(short_name(self.path) if self.path else "")
        set_tip(self._name, str(self.path or ""))
        self._position.setText(f"{self._index + 1} of {len(self._paths)}")
        self.previous.setEnabled(self._index > 0)
        self.next.setEnabled(self._index < len(self._paths) - 1)
        self.again.setVisible(bool(self._paths))
        for part in (self.previous, self._position, self.next):
            part.setHidden(len(self._paths) < 2)


@dataclass(frozen=True)
class StillCheck:
    """The pictures of one image file, with its verdict or the reason why it has none."""

    drawing: Drawing = field(default_factory=Drawing)
    verdict: Verdict | None = None
    problem: str = ""


def check_still(people: People, path: Path, claim: Claim, learn: bool) -> StillCheck:
    """Reads an image file, decides it and draws the match. Run it on a worker."""
    image = read_image(path)
    probe = people.extract(image)
    drawing = Drawing(frame_picture(image, probe.outline if isinstance(probe, Sample) else None))
    try:
        verdict = people.decide(probe, claim, Origin(detail=str(path)), learn=learn)
    except FvguiError as error:
        return StillCheck(drawing, problem=str(error))
    if isinstance(verdict.probe, Sample) and verdict.reference and verdict.match:
        drawing = match_drawing(verdict.probe, verdict.reference, verdict.match)
    return StillCheck(drawing, verdict)
