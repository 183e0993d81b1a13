"""How a file's path says whose finger it shows."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from fvgui.capture.images import IMAGE_SUFFIXES
from fvgui.domain.errors import FvguiError

FIELDS = ("person", "hand", "finger", "visit", "image")
_MAX_PATTERN_PARTS = 12


class DataSetError(FvguiError):
    """A folder that cannot be measured as it is."""


@dataclass(frozen=True)
class Identity:
    person: str | None
    """None where the layout does not say."""
    finger: str
    """Names one finger in the whole set."""
    visit: str
    image: str


@dataclass(frozen=True)
class Layout:
    name: str
    expression: str
    """Matches the end of a path without its suffix, so the folder given may lie above or below the set's."""
    copies: str = ""
    """Found in the paths of files that repeat the set's captures in another form."""

    def identify(self, path: Path) -> Identity | None:
        text = unicodedata.normalize("NFC", path.with_suffix("").as_posix())
        found = re.search(f"(?:^|/)(?:{self.expression})$", text, re.IGNORECASE)
        if not found:
            return None
        fields = {name: value.lower() for name, value in found.groupdict().items() if value}
        finger = "-".join(fields[name] for name in ("hand", "finger") if name in fields)
        visit = fields.get("visit", "2" if "second_visit" in fields else "1")
        person = fields.get("person")
        return Identity(person, "/".join(filter(None, (person, finger))), visit, fields.get("image", text))

    def is_copy(self, path: Path) -> bool:
        return bool(self.copies and re.search(self.copies, path.as_posix(), re.IGNORECASE))


FOLDER_PER_FINGER = "one folder per finger"
KNOWN_LAYOUTS = (
    Layout(
        "SDUMLA-HMT", r"(?P<person>[^/]+)/(?P<hand>left|right)/(?P<finger>index|middle|ring)_(?P<image>\d+)"
    ),
    Layout(
        "FV-USM",
        r"(?:(?P<visit>\d)(?:st|nd|rd|th)_session/(?:[^/]+/)?)?"
        r"(?:vein)?(?P<person>\d{3})_(?P<finger>\d)/(?P<image>\d+)",
        copies="/extractedvein/",
    ),
    Layout("UTFVP", r"(?P<person>\d{4})_(?P<finger>\d)_(?P<image>[12]|(?P<second_visit>[34]))_\d{6}-\d{6}"),
    Layout("HKPU", r"(?P<person>\d+)_(?P<image>\d+)_(?P<finger>f\d)_(?P<visit>\d)"),
    Layout(
        "MMCBNU_6000",
        r"(?P<person>[^/]+)/(?P<finger>[LR]_(?:Fore|Middle|Ring))/(?P<image>\d+)",
        copies="/ROIs?/",
    ),
    Layout(
        "PLUSVein-FV3",
        r"PLUS-FV3-[a-z]+_[a-z]+_(?P<person>\d+)_(?P<visit>\d+)_(?P<finger>\d+)_(?P<image>\d+)",
    ),
    Layout("VERA", r"(?P<person>\d{3})_(?P<hand>[LR])_(?P<image>\d)", copies="/cropped/|/pa/"),
    Layout(
        "fvgui collection",
        r"(?P<person>[^/]+)/(?P<finger>(?:left|right)-[a-z]+)/visit-(?P<visit>\d+)/(?P<image>[^/]+)",
    ),
)


def pattern_layout(pattern: str) -> Layout:
    """From a pattern such as `{person}/{finger}_{image}`, in which `*` is any part of a name."""
    text = unicodedata.normalize("NFC", pattern.strip()).replace("\\", "/").removeprefix("./").strip("/")
    stem, dot, suffix = text.rpartition(".")
    if dot + suffix.lower() in {*IMAGE_SUFFIXES, ".*"}:
        text = stem
    parts = re.split(r"(\{[^{}]*\}|\*+)", text)
    if len(parts) // 2 > _MAX_PATTERN_PARTS:
        raise DataSetError(f"A pattern can have at most {_MAX_PATTERN_PARTS} fields and stars.")
    expression, seen = "", set()
    for index, part in enumerate(parts):
        name = part[1:-1].lower()
        if index % 2 == 0:
            expression += re.escape(part)
        elif part.startswith("*"):
            expression += "[^/]*?"
        elif name not in FIELDS:
            raise DataSetError(f"The pattern has no field {part}. Choose from: {', '.join(FIELDS)}.")
        else:
            expression += f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+?)"
            seen.add(name)
    if not seen & {"person", "finger"}:
        raise DataSetError("The pattern needs {person} or {finger}, as in {person}/{finger}_{image}.")
    return Layout(f"pattern {pattern}", expression)
