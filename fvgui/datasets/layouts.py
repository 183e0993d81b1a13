"""How a file's path says whose finger it shows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from fvgui.capture.images import IMAGE_SUFFIXES
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger

FIELDS = ("person", "hand", "finger", "visit", "sensor", "image")
FINGER_FIELDS = {1: ["finger"], 2: ["person", "finger"], 3: ["person", "hand", "finger"]}
"""The fields that name a finger, by how many words do."""
_MAX_PATTERN_PARTS = 12
_MOST_VISITS_GUESSED = 3
_PARTS = ("train(?:ing)?", "val(?:id(?:ation)?)?|dev", "test(?:ing)?|eval")
_SYNONYMS = {"l": "left", "r": "right", "fore": "index", "pinky": "little"}


class DataSetError(FvguiError):
    """A folder that cannot be measured as it is."""


@dataclass(frozen=True)
class Identity:
    """What a path says of its image: whose finger, which visit, and which capture."""

    person: str | None
    """None where the layout does not say."""
    finger: str
    """Names one finger in the whole set."""
    visit: str
    image: str
    sensor: str = ""
    part: int = 0
    """Whether it lies under a training, validation or test folder, as an index into `_PARTS`.

    Each of those may number its images anew.
    """
    spelling: str = field(default="", compare=False)
    """The person's name as the path has it."""


@dataclass(frozen=True)
class Layout:
    """One way of naming a data set's files."""

    name: str
    expression: str
    """A regular expression for the end of a path, without its suffix.

    So the folder that the user gives may lie above or below the set's own.
    """
    copies: str = ""
    """A regular expression for the files that repeat the set's captures in another form."""
    attacks: str = ""
    """A regular expression for the files that show a forgery of the finger."""
    fingers: str = ""
    """What its fingers are, as in `1=left-index`, where their names do not say."""

    def search(self, path: Path) -> re.Match[str] | None:
        text = unicodedata.normalize("NFC", path.with_suffix("").as_posix())
        return re.search(f"(?:^|/)(?:{self.expression})$", text, re.IGNORECASE)

    def identify(self, path: Path) -> Identity | None:
        """Reads whose finger a path shows. None if it does not fit this layout."""
        if not (found := self.search(path)):
            return None
        fields = {name: value.lower() for name, value in found.groupdict().items() if value}
        finger = "-".join(fields[name] for name in ("hand", "finger") if name in fields)
        visit = fields.get("visit", "2" if "second_visit" in fields else "1")
        person = fields.get("person")
        # The two sides of a finger show other veins.
        name = "/".join(filter(None, (person, finger, fields.get("side"))))
        spelling = unquote(found["person"]) if person else ""
        image, sensor = fields.get("image", found.string), fields.get("sensor", "")
        parts = (part for folder in path.parts[-2::-1] if (part := part_of(folder)) is not None)
        return Identity(person, name, visit, image, sensor, next(parts, 0), spelling)

    def finger_of(self, name: str) -> Finger | None:
        """Tells which of the ten fingers a name stands for, or None if nothing says."""
        last = name.split("/")[min(1, name.count("/"))]
        text = dict(pair.split("=") for pair in self.fingers.split()).get(last, last).lower()
        words = {_SYNONYMS.get(word, word) for word in re.findall("[a-z]+", text)}
        fitting = [finger for finger in Finger if set(finger.split("-")) <= words]
        return fitting[0] if len(fitting) == 1 else None

    def is_attack(self, path: Path) -> bool:
        return bool(self.attacks and re.search(self.attacks, path.as_posix(), re.IGNORECASE))

    def is_copy(self, path: Path) -> bool:
        return bool(self.copies and re.search(self.copies, path.as_posix(), re.IGNORECASE))


_OUR_FINGER = "(?:left|right)-[a-z]+"
FOLDER_PER_FINGER = "one folder per finger"
KNOWN_LAYOUTS = (
    Layout(
        "SDUMLA-HMT", r"(?P<person>[^/]+)/(?P<hand>left|right)/(?P<finger>index|middle|ring)_(?P<image>\d+)"
    ),
    Layout(
        "one flat folder",
        r"(?P<person>[^/_]+)_(?P<hand>[LR]|left|right)_(?P<finger>thumb|index|fore|middle|ring|little)"
        r"_(?P<image>\d+)",
    ),
    Layout(
        "FV-USM",
        r"(?:(?P<visit>\d)(?:st|nd|rd|th)_session/(?:[^/]+/)?)?"
        r"(?:vein)?(?P<person>\d{3})_(?P<finger>\d)/(?P<image>\d+)",
        copies="/extractedvein/",
        fingers="1=left-index 2=left-middle 3=right-index 4=right-middle",
    ),
    Layout(
        "UTFVP",
        r"(?P<person>\d{4})_(?P<finger>\d)_(?P<image>[12]|(?P<second_visit>[34]))_\d{6}-\d{6}",
        fingers="1=left-ring 2=left-middle 3=left-index 4=right-index 5=right-middle 6=right-ring",
    ),
    Layout(
        "HKPU",
        r"(?P<person>\d+)_(?P<image>\d+)_(?P<finger>f\d)_(?P<visit>\d)",
        fingers="f1=left-index f2=left-middle",
    ),
    Layout(
        "MMCBNU_6000",
        r"(?P<person>[^/]+)/(?P<finger>[LR]_(?:Fore|Middle|Ring))/(?P<image>\d+)",
        copies="/ROIs?/",
    ),
    Layout(
        "PLUSVein-FV3",
        r"PLUS-FV3-(?P<sensor>[a-z]+_(?P<side>[a-z]+))_(?P<person>\d+)_(?P<visit>\d+)_(?P<finger>\d+)_(?P<image>\d+)",
        fingers="02=right-index 03=right-middle 04=right-ring 07=left-index 08=left-middle 09=left-ring",
    ),
    Layout(
        "VERA",
        r"(?P<person>\d{3})_(?P<hand>[LR])_(?P<image>\d)",
        copies="/cropped/",
        attacks="/pa/",
        fingers="l=left-index r=right-index",
    ),
    Layout(
        "SCUT",
        r"(?P<person>[^/_]+)/(?P=person)_(?P<finger>\d)_(?P<visit>\d)_(?P<image>\d+_\d+)",
        attacks="/spoof/",
    ),
    Layout(
        "fvgui export",
        rf"(?:(?P<person>[^/]+)/)?(?P<finger>{_OUR_FINGER})/(?P<image>(?:enrolled|learned)-\d+)",
    ),
    Layout(
        "fvgui collection",
        rf"(?P<person>[^/]+)/(?P<finger>{_OUR_FINGER})/visit-(?P<visit>\d+)/(?P<image>[^/]+)",
    ),
)


def known_identity(path: Path) -> Identity | None:
    """Reads a path by the first known layout that fits it."""
    return next((found for layout in KNOWN_LAYOUTS if (found := layout.identify(path))), None)


@lru_cache(1024)
def part_of(folder: str) -> int | None:
    """Which of `_PARTS` a folder's name is, if any."""
    return next(
        (place for place, part in enumerate(_PARTS) if re.fullmatch(part, folder, re.IGNORECASE)), None
    )


def pattern_layout(pattern: str) -> Layout:
    """Makes a layout from a pattern such as `{person}/{finger}_{image}`. `*` is any part of a name."""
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


def split_names(names: Sequence[str]) -> list[list[str]]:
    """Splits each path, without its suffix, into words at the even places and separators at the odd."""
    return [re.split(r"([/_ .-])", name.rpartition(".")[0]) for name in names]


def guess_pattern(names: Sequence[str]) -> str | None:
    """Guesses a pattern that fits most of these paths, from their words alone.

    The last word that varies numbers the images, and a few folders at the top are visits. The other words
    that vary name the finger.
    """
    split = split_names(names)
    shape, count = Counter(tuple(parts[1::2]) for parts in split).most_common(1)[0]
    columns = list(zip(*(parts for parts in split if tuple(parts[1::2]) == shape), strict=True))
    words = [column[0] for column in columns]
    varying = [place for place, column in enumerate(columns) if len(set(column)) > 1]
    if len(varying) < 2 or 2 * count <= len(names):
        return None
    *naming, image = varying
    words[image] = "{image}"
    if len(naming) > 1 and "/" in words[naming[0] :] and len(set(columns[naming[0]])) <= _MOST_VISITS_GUESSED:
        words[naming.pop(0)] = "{visit}"
    if len(naming) not in FINGER_FIELDS:
        return None
    for place, name in zip(naming, FINGER_FIELDS[len(naming)], strict=True):
        words[place] = f"{{{name}}}"
    return "".join(words)
