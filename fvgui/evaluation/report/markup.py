"""The parts of a self-contained HTML page. Every text that enters is escaped here."""

import base64
import mimetypes
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import cv2
import numpy as np

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.engine.pictures import heat_colours
from fvgui.engine.views import HEAT_RANGE
from fvgui.files import check_output, write_atomically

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
svg, img { width: 100%; height: auto; display: block; }
.part { grid-column: 1 / -1; font-size: 22px; margin: 1em 0 0; overflow-wrap: anywhere; }
.scale { display: flex; gap: 8px; align-items: center; }
.scale img { height: 10px; min-width: 0; }
"""


def check_page(path: Path) -> None:
    """Raises an error if a report cannot be written under this name."""
    if "html" not in (mimetypes.guess_type(path.name)[0] or "html"):
        raise FvguiError(f"Cannot write {path}: a report is HTML, so give it a name that ends in .html.")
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


def part_heading(title: str) -> str:
    return f'<h2 class="part">{escape(title)}</h2>\n'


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
    pixels = np.dstack([heat_colours(np.nan_to_num(scores))[..., ::-1], np.isfinite(scores) * np.uint8(255)])
    return _image(pixels, name)


def grey_image(brightness: Array, name: str) -> str:
    return _image((255 * brightness).astype(np.uint8), name)


def _image(pixels: Array, name: str) -> str:
    data = base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
    return f'<img alt="{escape(name)}" src="data:image/png;base64,{data}">'
