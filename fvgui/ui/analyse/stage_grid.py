"""Every stage of an inspection side by side, and the patch under the pointer."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QGridLayout, QWidget

from fvgui.baselines.method import DEGREES_PER_ROW
from fvgui.domain.match import Alignment, Registration
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.evaluation.report.stages import PATCH_KEY, Stage, StagePictures, next_patch, patch_at
from fvgui.ui.analyse.patch_detail import PatchDetail
from fvgui.ui.analyse.zoom_view import ZoomView
from fvgui.ui.widgets.basics import ElidedText, Panel, column, set_tip
from fvgui.ui.widgets.legends import ColourBar, OverlayLegend

STRIP_EXTENT = QRectF(0, 0, STRIP_SHAPE[1], STRIP_SHAPE[0])
_ON_REFERENCE = (Stage.REFERENCE_STRIP, Stage.REFERENCE_VEINS)
_ON_PROBE = (Stage.PROBE_STRIP, Stage.PROBE_VEINS, Stage.BEFORE, Stage.AFTER, Stage.HEAT, Stage.PATCHES)
_CELLS = {
    Stage.REFERENCE_OUTLINE: (0, 0),
    Stage.REFERENCE_STRIP: (0, 1),
    Stage.REFERENCE_VEINS: (0, 2),
    Stage.BEFORE: (0, 3),
    Stage.PROBE_OUTLINE: (1, 0),
    Stage.PROBE_STRIP: (1, 1),
    Stage.PROBE_VEINS: (1, 2),
    Stage.AFTER: (1, 3),
    Stage.SHIFTS: (3, 0),
    Stage.HEAT: (3, 1),
    Stage.PATCHES: (3, 2),
}
"""Row and column. Rows 2 and 4 hold the legends, so that views side by side are equally tall."""
_OUTLINE = "The finger's two long edges, as they were found. The image is cut to the finger, and laid down."
_STRIP = "The finger's surface rolled out flat, with the uneven light taken out."
_VEINS = "Where the network sees veins."
_MEANINGS = {
    Stage.REFERENCE_OUTLINE: _OUTLINE,
    Stage.PROBE_OUTLINE: _OUTLINE,
    Stage.REFERENCE_STRIP: _STRIP,
    Stage.PROBE_STRIP: _STRIP,
    Stage.REFERENCE_VEINS: _VEINS,
    Stage.PROBE_VEINS: _VEINS,
    Stage.BEFORE: "Both vein maps as they lie. White is where both have a vein.",
    Stage.AFTER: "The same, once the reference is moved to where it fits best.",
    Stage.SHIFTS: "The score at each roll round the finger and slide along it. A match is one sharp peak.",
    Stage.HEAT: "A patch is a small window. A tile's colour is its score, and its area is its weight.",
    Stage.PATCHES: PATCH_KEY,
}
_HOW = "Scroll or press + and − to zoom, drag to pan, double-click or press 0 to see it all."
_PICKING = "Point at a patch, click to keep it, or use the arrow keys."


class StageGrid(Panel):
    """Shows each stage of a comparison in a view of its own. The views zoom and pan together."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__()
        self.setParent(parent)  # Now, or every view would be styled twice.
        self.setAccessibleName("Stages of the comparison")
        self.stages: StagePictures | None = None
        self.views = {stage: ZoomView(stage, smooth=stage != Stage.SHIFTS) for stage in _CELLS}
        self.detail = PatchDetail()
        self._selected: int | None = None
        self._shift = ElidedText(role="small")
        self.scale = ColourBar()
        self._lay_out()
        ZoomView.link(*(self.views[stage] for stage in _ON_REFERENCE + _ON_PROBE))
        ZoomView.link(self.views[Stage.REFERENCE_OUTLINE], self.views[Stage.PROBE_OUTLINE])
        for stage in _ON_REFERENCE + _ON_PROBE:
            self.views[stage].hovered.connect(partial(self._hover, stage))
            self.views[stage].picked.connect(partial(self._pick, stage))
            self.views[stage].stepped.connect(self._step)
        self.views[Stage.SHIFTS].add_axes("Slide (pixels)", "Roll (degrees)", DEGREES_PER_ROW)
        self.views[Stage.SHIFTS].hovered.connect(self._describe_shift)
        self.views[Stage.REFERENCE_OUTLINE].placeholder = "A template has\nno single image"
        self.views[Stage.REFERENCE_STRIP].placeholder = "Its samples are fused into\nthe veins on the right"

    def show_stages(self, stages: StagePictures | None) -> None:
        """Shows a pair. The zoom and the selected patch stay if only its settings changed."""
        earlier, self.stages = self.stages, stages
        is_same_pair = earlier and stages and earlier.inspection.probe is stages.inspection.probe
        for stage, view in self.views.items():
            view.show_picture(stages.pictures.get(stage) if stages else None, self._extent(stage))
            if not is_same_pair:
                view.fit()
        if stages is None:
            self._select(None)
            return
        verdict = stages.inspection.verdict
        self.scale.show_threshold(verdict.threshold if verdict else None)
        patches, kept = stages.inspection.match.patches, None
        if earlier and is_same_pair and self._selected is not None:
            x, y, width, height = earlier.inspection.match.patches.probe_boxes[self._selected]
            kept = patch_at(patches.probe_boxes, x + width / 2, y + height / 2)
        strongest = int(np.argmax(patches.scores * patches.weights)) if len(patches.scores) else None
        self._select(strongest if kept is None else kept)
        self._describe_shift(None)

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(6)
        notes: dict[Stage, QWidget] = {Stage.SHIFTS: self._shift, Stage.HEAT: self.scale}
        notes[Stage.PATCHES] = ElidedText("Area is weight. A ring is a vote.", "small")
        for stage, (top, left) in _CELLS.items():
            title = ElidedText(stage, "section")
            picking = f"\n{_PICKING}" if stage in _ON_REFERENCE + _ON_PROBE else ""
            set_tip(title, f"{_MEANINGS[stage]}\n{_HOW}{picking}")
            panel = column(title, self.views[stage], spacing=3)
            panel.setStretch(1, 1)
            grid.addLayout(panel, top, left)
            if stage in notes:
                notes[stage].setMinimumWidth(40)
                grid.addWidget(notes[stage], top + 1, left)
        grid.addWidget(OverlayLegend("Reference", "Probe"), 2, 2, 1, 2)
        grid.addWidget(self.detail, 3, 3, 2, 1)
        for place, stretch in {0: 3, 1: 3, 3: 4}.items():
            grid.setRowStretch(place, stretch)
        for place, stretch in enumerate((5, 6, 6, 6)):
            grid.setColumnStretch(place, stretch)
        self.body.setContentsMargins(12, 10, 12, 8)
        self.body.addLayout(grid)

    def _extent(self, stage: Stage) -> QRectF | None:
        if stage == Stage.SHIFTS and self.stages:
            alignment = self.stages.inspection.match.alignment
            step = _shift_step(alignment)
            size = step * len(alignment.slides), step * len(alignment.rolls)
            return QRectF(float(alignment.slides[0]) - step / 2, float(alignment.rolls[0]) - step / 2, *size)
        return STRIP_EXTENT if stage in _ON_REFERENCE + _ON_PROBE else None

    def _describe_shift(self, point: QPointF | None) -> None:
        """Marks the shift under the pointer, or else the best one, and gives its score."""
        if self.stages is None:
            return
        match = self.stages.inspection.match
        alignment, scores = match.alignment, match.alignment.shift_scores
        row, place = divmod(int(scores.argmax()), scores.shape[1])
        name = "Unused" if match.settings.registration == Registration.ICP else "Best"
        if point is not None:
            row = int(np.abs(alignment.rolls - point.y()).argmin())
            place = int(np.abs(alignment.slides - point.x()).argmin())
            name = "Here"
        roll = float(alignment.rolls[row])
        slide = float(alignment.slides[place])
        step = _shift_step(alignment)
        self.views[Stage.SHIFTS].show_mark((slide - step / 2, roll - step / 2, step, step))
        self._shift.setText(
            f"{name} {scores[row, place]:.2f}: roll {roll * DEGREES_PER_ROW:.0f}°, slide {slide:.0f} px"
        )

    def _patch_under(self, stage: Stage, point: QPointF | None) -> int | None:
        if self.stages is None or point is None:
            return None
        patches = self.stages.inspection.match.patches
        return patch_at(
            patches.reference_boxes if stage in _ON_REFERENCE else patches.probe_boxes, point.x(), point.y()
        )

    def _hover(self, stage: Stage, point: QPointF | None) -> None:
        index = self._patch_under(stage, point)
        index = self._selected if index is None else index
        if index != self.detail.index:
            self._show_patch(index)

    def _pick(self, stage: Stage, point: QPointF) -> None:
        if (index := self._patch_under(stage, point)) is not None:
            self._select(index)

    def _step(self, step: tuple[int, int]) -> None:
        if self.stages and self._selected is not None:
            self._select(next_patch(self.stages.inspection.match.patches.probe_boxes, self._selected, step))

    def _select(self, index: int | None) -> None:
        self._selected = index
        self._show_patch(index)

    def _show_patch(self, index: int | None) -> None:
        self.detail.show_patch(self.stages, index)
        for stage in _ON_REFERENCE + _ON_PROBE:
            box = None
            if self.stages and index is not None:
                patches = self.stages.inspection.match.patches
                box = (patches.reference_boxes if stage in _ON_REFERENCE else patches.probe_boxes)[index]
            self.views[stage].show_mark(box)


def _shift_step(alignment: Alignment) -> float:
    return float(np.diff(alignment.slides).max(initial=1))
