"""Saved plots. Only this module and `figure` load matplotlib, and only when they draw."""

import io
import re
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.domain.errors import FvguiError
from fvgui.evaluation.report.charts import LINEAR, Chart
from fvgui.files import check_outside_vaults, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("pdf", "svg", "png")
_INK = "#20242c"
_FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")
_UNDATED = {"pdf": ["CreationDate"], "svg": ["Date", "Creator", "Format", "Type"], "png": ["Software"]}
_drawing = threading.Lock()
"""Matplotlib's settings are global."""


def format_of(path: Path) -> str:
    if (kind := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise FvguiError(f"Cannot write {path}: a figure's name must end in .pdf, .svg or .png.")
    return kind


def printable(text: str, longest: int = 60) -> str:
    """Shortens a text, and blanks its control characters, which XML cannot hold."""
    text = text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"
    return "".join(character if character.isprintable() else " " for character in text)


@contextmanager
def blank_figure(width: float, height: float) -> Iterator["Figure"]:
    """Opens a figure in fvgui's style, sized in inches.

    A name with a $ in it stays text, and is no formula.
    """
    from matplotlib import font_manager, style
    from matplotlib.figure import Figure

    settings = {
        "font.family": [font for font in _FONTS if font in font_manager.get_font_names()],
        "font.size": 9,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "fvgui",
        "pdf.fonttype": 42,
        **dict.fromkeys(
            ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _INK
        ),
    }
    with _drawing, style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure((width, height), layout="constrained")


def encoded(figure: "Figure", kind: str, dpi: int = 200, *, transparent: bool = False) -> bytes:
    """The bytes of a figure as a pdf, svg or png file, with no date in it."""
    file = io.BytesIO()
    figure.savefig(
        file, format=kind, dpi=dpi, transparent=transparent, metadata=dict.fromkeys(_UNDATED[kind])
    )
    return file.getvalue()


def write_plot(chart: Chart, path: Path) -> None:
    check_outside_vaults(path)
    write_atomically(path, _plot(chart, format_of(path)))


def write_plots(charts: Mapping[str, Chart], path: Path) -> list[Path]:
    """Writes each chart, and lists the files. `plots.pdf` stands for `plots-det.pdf` and so on."""
    paths = [path.with_stem(f"{path.stem}-{name}") for name in charts]
    for chart, each in zip(charts.values(), paths, strict=True):
        write_plot(chart, each)
    return paths


def inline_svg(chart: Chart) -> str:
    """Draws a chart for a page, in the page's own text colour and with nothing that looks like a link."""
    text = _plot(chart, "svg", on_page=True).decode()
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", text[text.index("<svg") :]).replace(_INK, "currentColor")


def figure_of(chart: Chart) -> "Figure":
    """A figure to change further. Its axes are in the chart's own units, with rates as fractions."""
    with _drawn(chart) as figure:
        # Jupyter shows a figure only once pyplot is loaded, unless it can draw itself.
        vars(figure)["_repr_png_"] = partial(encoded, figure, "png", 110)
        return figure


def _plot(chart: Chart, kind: str, *, on_page: bool = False) -> bytes:
    with _drawn(chart, has_title=not on_page) as figure:
        return encoded(figure, kind, 300, transparent=on_page)


@contextmanager
def _drawn(chart: Chart, *, has_title: bool = True) -> Iterator["Figure"]:
    legend_rows = (
        len(chart.legend) if len(chart.legend) > 2 or any(len(s.name) > 24 for s in chart.legend) else 1
    )
    with blank_figure(4.8, 3.6 + 0.18 * legend_rows) as figure:
        axes, keys = figure.subplots(), []
        for set_scale, side, axis in (
            (axes.set_xscale, axes.xaxis, chart.x),
            (axes.set_yscale, axes.yaxis, chart.y),
        ):
            if axis.scale != LINEAR:
                set_scale("function", functions=(axis.scale.forward, axis.scale.inverse))
            side.set_ticks(list(axis.ticks), list(axis.ticks.values()), size=7.5)
            side.set_label_text(axis.title)
        axes.set(
            xlim=(chart.x.low, chart.x.high),
            ylim=(chart.y.low, chart.y.high),
            title=chart.title if has_title else "",
        )
        for series in chart.series:
            x, y = series.x.clip(chart.x.low, chart.x.high), series.y.clip(chart.y.low, chart.y.high)
            [line] = axes.plot(x, y, series.line.value, color=series.colour, lw=1 if series.filled else 1.4)
            line.set(zorder=3, label=printable(series.name))
            if series.marker:
                corners, angle = series.marker
                line.set(
                    marker=(corners, 0, angle), markersize=5, markevery=chart.marked_points(series).tolist()
                )
            if series.filled:
                axes.fill(x, y, color=series.colour, alpha=0.33, linewidth=0)
            if series.name:
                keys.append((line, printable(series.name)))
        if chart.rule is not None:
            keys.append(
                (axes.axvline(chart.rule, color=_INK, linestyle="-.", linewidth=0.9), chart.rule_name)
            )
        axes.grid(color="#888888", alpha=0.25, linewidth=0.6)
        axes.spines[["top", "right"]].set_visible(False)
        if keys:
            lines, names = map(list, zip(*keys, strict=True))
            columns = len(keys) if legend_rows == 1 else 1
            figure.legend(
                lines,
                names,
                loc="outside lower center",
                ncols=columns,
                frameon=False,
                fontsize=8,
                handlelength=3.5,
            )
        yield figure
