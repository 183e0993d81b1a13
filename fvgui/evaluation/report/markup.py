"""The parts of a self-contained HTML page. Every text that enters is escaped here."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import cv2
import numpy as np

from fvgui.domain.image import Array
from fvgui.engine.views import HEAT_RANGE
from fvgui.evaluation.report.charts import Chart, Series
from fvgui.files import check_output, write_atomically

_LEFT, _TOP, _WIDTH, _HEIGHT = 66, 26, 390, 240
_STYLE = """
:root { color-scheme: light dark; --line: #8884; }
body { font: 14px/1.5 system-ui, sans-serif; max-width: 1020px; margin: 2em auto; padding: 0 1em; }
h1 { margin-bottom: 0; overflow-wrap: anywhere; } h2 { font-size: 16px; margin: 0 0 .5em; }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 16px; }
section { border: 1px solid var(--line); border-radius: 10px; padding: 14px 16px; break-inside: avoid; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
td, th { text-align: left; vertical-align: top; padding: 3px 12px 3px 0; border-top: 1px solid var(--line); }
td:first-child { white-space: nowrap; } td:last-child { overflow-wrap: anywhere; }
.wide { grid-column: 1 / -1; } .wide td { white-space: normal; overflow-wrap: anywhere; }
svg, img { width: 100%; display: block; }
svg text { fill: currentColor; font-size: 12px; } .scale { display: flex; gap: 8px; align-items: center; }
.scale img { height: 10px; min-width: 0; }
"""


def check_page(path: Path) -> None:
    check_output(path, ".html", "<!doctype html>")


def write_page(path: Path, title: str, subtitle: str, sections: Iterable[str]) -> None:
    page = (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style>\n"
        f"<h1>{escape(title)}</h1>{paragraph(subtitle)}\n<main>{''.join(sections)}</main></html>\n"
    )
    check_page(path)
    write_atomically(path, page.encode(errors="backslashreplace"))


def section(title: str, *parts: str, wide: bool = False) -> str:
    start = '<section class="wide">' if wide else "<section>"
    return f"{start}<h2>{escape(title)}</h2>{''.join(parts)}</section>\n"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line('th', header) if header else ''}{''.join(line('td', row) for row in rows)}</table>"


def heatmap(scores: Array, name: str) -> str:
    """Patch scores on their fixed scale, with its colour bar."""
    low, high = HEAT_RANGE
    bar = _heat_image(np.linspace(low, high, 256)[None], "Colour scale")
    return f'{_heat_image(scores, name)}<div class="scale">{low:g}{bar}{high:g}</div>'


def _heat_image(scores: Array, name: str) -> str:
    levels = np.interp(np.nan_to_num(scores), HEAT_RANGE, (0, 255)).astype(np.uint8)
    pixels = np.dstack([cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS), np.isfinite(scores) * np.uint8(255)])
    return _image(pixels, name)


def grey_image(brightness: Array, name: str) -> str:
    return _image((255 * brightness).astype(np.uint8), name)


def _image(pixels: Array, name: str) -> str:
    data = base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
    return f'<img alt="{escape(name)}" src="data:image/png;base64,{data}">'


def plot(chart: Chart) -> str:
    right, bottom = _LEFT + _WIDTH, _TOP + _HEIGHT
    parts = []
    for value, label in chart.x.ticks.items():
        x = _LEFT + _WIDTH * float(chart.x.place(value))
        parts += [_line(x, _TOP, x, bottom), _text(x, bottom + 17, label)]
    for value, label in chart.y.ticks.items():
        y = bottom - _HEIGHT * float(chart.y.place(value))
        parts += [_line(_LEFT, y, right, y), _text(_LEFT - 6, y + 4, label, 'text-anchor="end"')]
    parts.append(_text(_LEFT + _WIDTH / 2, bottom + 38, chart.x.title))
    parts.append(
        _text(-_TOP - _HEIGHT / 2, 12, chart.y.title, 'text-anchor="middle" transform="rotate(-90)"')
    )
    parts += [_series(chart, series) for series in chart.series]
    if chart.rule is not None:
        x = _LEFT + _WIDTH * float(chart.x.place(chart.rule))
        parts.append(_line(x, _TOP, x, bottom, 'stroke="currentColor" stroke-dasharray="4 3"'))
    keys = (f'<tspan fill="{s.colour}" dx="14">●</tspan> {escape(s.name)}' for s in chart.series if s.name)
    parts.append(f'<text x="{_LEFT - 14}" y="14">{"".join(keys)}</text>')
    frame = f'viewBox="0 0 {right + 22} {bottom + 46}" role="img" aria-label="{escape(chart.title)}"'
    return f"<svg {frame}>{''.join(parts)}</svg>"


def _series(chart: Chart, series: Series) -> str:
    points = np.column_stack(
        [_LEFT + _WIDTH * chart.x.place(series.x), _TOP + _HEIGHT * (1 - chart.y.place(series.y))]
    )
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    fill = f"{series.colour}55" if series.filled else "none"
    dots = (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{series.colour}"/>'
        for x, y in points
        if series.dotted
    )
    line = f'<polyline points="{path}" fill="{fill}" stroke="{series.colour}" stroke-width="1.8"/>'
    return line + "".join(dots)


def _line(x1: float, y1: float, x2: float, y2: float, style: str = 'stroke="#8884"') -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" {style}/>'


def _text(x: float, y: float, text: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'
