"""Which part of the finger carries the evidence, over a whole evaluation."""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from fvgui.domain.image import Array
from fvgui.engine.views import HEAT_RANGE
from fvgui.evaluation.report.stages import heat_picture
from fvgui.ui.analyse.stage_grid import STRIP_EXTENT
from fvgui.ui.analyse.zoom_view import ZoomView
from fvgui.ui.widgets.basics import ElidedText, Text, column
from fvgui.ui.widgets.legends import ColourBar

_NOTE = (
    "The upper maps show the mean patch score at each place on the unwrapped finger.\n\n"
    "The lower one is their difference, on a scale of its own. Where it is brightest, the finger tells "
    "people apart best."
)


class MeanHeatmaps(QWidget):
    """Shows the mean heatmap of genuine pairs, that of impostor pairs, and their difference."""

    def __init__(self) -> None:
        super().__init__()
        self.views = [
            ZoomView(name) for name in ("Genuine pairs", "Impostor pairs", "Genuine minus impostor")
        ]
        self._bars = [ColourBar() for _ in self.views]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        for place, (view, bar) in enumerate(zip(self.views, self._bars, strict=True)):
            view.placeholder = "No pair had a patch"
            panel = column(ElidedText(view.accessibleName(), "section"), view, bar, spacing=4)
            grid.addLayout(panel, *divmod(place, 2))
            grid.setColumnStretch(place % 2, 1)
            grid.setRowStretch(place // 2, 1)
        grid.addWidget(Text(_NOTE, "muted", wrap=True), 1, 1)
        ZoomView.link(*self.views)

    def show_means(self, means: tuple[Array, Array] | None) -> None:
        """Takes the genuine and the impostor map, each rows × columns, with NaN where no patch lay."""
        maps: list[Array | None] = [*means, self._stretched(means[0] - means[1])] if means else [None] * 3
        for view, bar, heat in zip(self.views, self._bars, maps, strict=True):
            view.show_picture(None if heat is None else heat_picture(heat), STRIP_EXTENT)
            bar.setVisible(heat is not None)

    def _stretched(self, difference: Array) -> Array | None:
        known = difference[np.isfinite(difference)]
        if not known.size:
            return None
        low, high = np.percentile(known, (1, 99)).tolist()
        self._bars[-1].show_ends(f"Least  {low:.2f}", f"{high:.2f}  Most")
        return np.interp(difference, (low, high), HEAT_RANGE).astype(np.float32)
