"""An inspection as a figure for print: always on white, with its colour bar. Needs no display."""

import textwrap
from pathlib import Path

import numpy as np

from fvgui.engine.pictures import (
    AGREEMENT_COLOUR,
    HEAT_COLOURS,
    OUTLINE_COLOUR,
    PROBE_COLOUR,
    TEMPLATE_COLOUR,
)
from fvgui.engine.views import HEAT_RANGE
from fvgui.evaluation.inspection import Inspection
from fvgui.evaluation.options import SHIPPED
from fvgui.evaluation.report.causes import causes, score_sum, score_words
from fvgui.evaluation.report.plots import blank_figure, encoded, format_of, printable
from fvgui.evaluation.report.stages import FUSION_NAMES, PATCH_KEY, Stage, StagePictures
from fvgui.files import check_outside_vaults, write_atomically

_VEINS = {"Reference": TEMPLATE_COLOUR, "Probe": PROBE_COLOUR, "Both": AGREEMENT_COLOUR}


def write_figure(stages: StagePictures, path: Path) -> None:
    """Writes it owner-only, since it shows someone's veins."""
    check_outside_vaults(path)
    write_atomically(path, draw_figure(stages, format_of(path)), private=True)


def draw_figure(stages: StagePictures, kind: str, dpi: int = 200) -> bytes:
    """Draws an inspection, and gives the bytes of a file of that `kind`: pdf, svg or png."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import ListedColormap, Normalize
    from matplotlib.patches import Patch

    inspection = stages.inspection
    first = Stage.REFERENCE_OUTLINE if inspection.reference.sample else Stage.REFERENCE_VEINS
    shown = first, Stage.PROBE_OUTLINE, Stage.HEAT_ON_FINGER, Stage.BEFORE, Stage.AFTER, Stage.PATCHES
    with blank_figure(11.4, 6.4) as figure:
        panels = figure.subplots(2, 3, height_ratios=(3, 2))
        for axes, stage in zip(panels.flat, shown, strict=True):
            axes.imshow(stages.pictures[stage].pixels)
            for edge in stages.pictures[stage].edges:
                axes.plot(*edge.T, color=OUTLINE_COLOUR, linewidth=1.2, scalex=False, scaley=False)
            axes.set_title(stage.value, loc="left", fontsize=10)
            axes.set_axis_off()
        scale = ScalarMappable(Normalize(*HEAT_RANGE), ListedColormap(HEAT_COLOURS / 255))
        bar = figure.colorbar(scale, ax=panels, label="Patch score", aspect=35, pad=0.015)
        if inspection.verdict:
            threshold = inspection.verdict.threshold
            bar.ax.axhline(threshold, color="white", linewidth=2.5)
            ticks = [tick for tick in np.linspace(*HEAT_RANGE, 6) if abs(tick - threshold) > 0.06]
            labels = [f"{tick:.1f}" for tick in ticks]
            bar.set_ticks([*ticks, threshold], labels=[*labels, f"Threshold\n{threshold:.3f}"])
        keys = [
            Patch(fc=tuple(np.divide(rgb, 255)), ec="black", lw=0.6, label=n) for n, rgb in _VEINS.items()
        ]
        panels[1, 1].legend(handles=keys, ncols=3, loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)
        panels[1, 2].text(
            0.5, -0.06, PATCH_KEY, transform=panels[1, 2].transAxes, ha="center", va="top", size=7.5
        )
        names = f"{printable(inspection.reference.name)}  and  {printable(inspection.probe_name)}"
        lines = names, _scores(inspection), *textwrap.wrap(causes(inspection), 130)
        figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize=11, linespacing=1.5)
        steps = ",  ".join(f"{name.lower()} {value}" for name, value in score_sum(inspection))
        figure.supxlabel(f"{steps.capitalize()}.\n{_settings(inspection)}", x=0.01, ha="left", fontsize=8)
        return encoded(figure, kind, dpi)


def _scores(inspection: Inspection) -> str:
    fused = ",  ".join(f"{FUSION_NAMES[rule]} {score:.3f}" for rule, score in inspection.match.fused.items())
    if verdict := inspection.verdict:
        return f"{verdict.decision.upper()}: {score_words(inspection).lower()}.  {fused}"
    return f"Trial settings, for which no threshold is set.  {fused}" if inspection.is_trial else fused


def _settings(inspection: Inspection) -> str:
    if inspection.method != SHIPPED:
        return printable(f"Method {', '.join(inspection.variant.words)}.", 200)
    settings, model = inspection.match.settings, inspection.probe.fingerprint.rpartition("-")[2]
    return (
        f"Patches of {settings.patch_height} × {settings.patch_width} cells, overlap {settings.overlap:.0%}, "
        f"{settings.fusion} fusion, {settings.registration} registration. Model {model[:16]}."
    )
