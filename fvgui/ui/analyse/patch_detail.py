"""One patch pair: its two crops, its score and its vote."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from fvgui.engine.pictures import Picture
from fvgui.evaluation.report.stages import StagePictures, patch_crops
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Text, column, row, set_tip
from fvgui.ui.widgets.finger_view import FingerView

_FIGURES = {
    "Score": "How well the two crops' descriptors agree, from −1 to 1.",
    "Threshold": "What the score must exceed to vote. Under fixed-FAR fusion each place has its own.",
    "Vote": "Whether the patch counts for a match under the voting rules.",
    "Weight": "How much clear finger both crops show, from 0 to 1.",
}


class PatchDetail(QWidget):
    """Shows one patch's crop from each finger, with its score, threshold, vote and weight."""

    def __init__(self) -> None:
        super().__init__()
        self.index: int | None = None
        self.title = ElidedText(role="section")
        self.crops = FingerView("The reference's crop"), FingerView("The probe's crop")
        self.figures = {name: Text() for name in _FIGURES}
        layout = column(self.title, spacing=3)
        for name, crop in zip(("Reference", "Probe"), self.crops, strict=True):
            label = Text(name, "muted")
            label.setFixedWidth(label.fontMetrics().horizontalAdvance("Reference") + 12)
            layout.addLayout(row(label, crop), 1)
        layout.addSpacing(4)
        for name, figure in self.figures.items():
            label = Text(name, "muted")
            set_tip(label, _FIGURES[name])
            figure.setAccessibleName(f"Patch {name.lower()}")
            figure.setAlignment(Qt.AlignmentFlag.AlignRight)
            layout.addLayout(row(label, STRETCH, figure))
        self.setLayout(layout)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def show_patch(self, stages: StagePictures | None, index: int | None) -> None:
        self.index = index
        crops: list[Picture | None] = [None, None]
        title, figures = "No patch lies inside both fingers", ["–"] * len(_FIGURES)
        if stages and index is not None:
            patches = stages.inspection.match.patches
            title, crops = f"Patch {index + 1} of {len(patches.scores)}", [*patch_crops(stages, index)]
            vote = "✓ Match" if patches.votes[index] else "✗ No match"
            score = patches.scores[index]
            threshold = patches.thresholds[index]
            weight = patches.weights[index]
            figures = [f"{score:.3f}", f"{threshold:.3f}", vote, f"{weight:.2f}"]
        self.title.setText(title)
        for view, crop in zip(self.crops, crops, strict=True):
            view.show_picture(crop)
        for label, text in zip(self.figures.values(), figures, strict=True):
            label.setText(text)
