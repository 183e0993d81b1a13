"""What an analyst may vary in a method. The commands, the window and the API all read it from here."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import partial
from typing import Any

from fvgui.domain.errors import FvguiError
from fvgui.domain.match import Fusion, MatchSettings, Registration
from fvgui.domain.sample import GRID_SHAPE

DEFAULT_PATCH_FAR = 0.01
SMALLEST_PATCH = 4
MOST_OVERLAP = 0.9
MOST_LOCAL_RANGE = 8
MOST_STEPS = 1_000_000


@dataclass(frozen=True)
class Settings:
    """Each is None where the method's own default holds. `MEANINGS` explains them."""

    fusion: Fusion | None = None
    patch: tuple[int, int] | None = None
    overlap: float | None = None
    registration: Registration | None = None
    global_range: tuple[int, int] | None = None
    local_range: int | None = None
    patch_far: float | None = None
    steps: int | None = None
    alpha: float | None = None

    @classmethod
    def parse(cls, **given: object) -> "Settings":
        """Checks values or their texts, such as `patch=(8, 16)` or `patch="8x16"`."""
        if unknown := [name for name in given if name not in NAMES]:
            raise TypeError(f"There is no setting {unknown[0]!r}. Choose from: {', '.join(NAMES)}.")
        return cls(**{name: parse_setting(name, value) for name, value in given.items() if value is not None})

    @classmethod
    def of(cls, matching: MatchSettings) -> "Settings":
        return cls(
            matching.fusion,
            (matching.patch_height, matching.patch_width),
            matching.overlap,
            matching.registration,
            (matching.roll_range, matching.slide_range),
            matching.local_range,
        )

    @property
    def given(self) -> dict[str, Any]:
        """Those that are not None, by name."""
        return {name: value for name, value in vars(self).items() if value is not None}

    @property
    def words(self) -> list[str]:
        """For a result's name."""
        return [
            str(value) if isinstance(value, StrEnum) else f"{name.replace('_', ' ')} {plain(value)}"
            for name, value in self.given.items()
        ]

    def only(self, names: Collection[str]) -> "Settings":
        return Settings(**{name: value for name, value in self.given.items() if name in names})

    def applied_to(self, usual: MatchSettings) -> MatchSettings:
        """`usual`, with the matching settings that are given here."""
        changes = self.only(("fusion", "overlap", "registration", "local_range")).given
        if self.patch:
            changes["patch_height"], changes["patch_width"] = self.patch
        if self.global_range:
            changes["roll_range"], changes["slide_range"] = self.global_range
        return replace(usual, **changes)


NAMES = tuple(each.name for each in fields(Settings))
OF_TRAINING = ("patch_far", "steps")
OF_MATCHING = tuple(name for name in NAMES if name not in (*OF_TRAINING, "alpha"))
MEANINGS = {
    "fusion": "how the patches' scores become one: mean, vote or fixed-far",
    "patch": "a patch's height and width, in cells of a finger that has 32x64",
    "overlap": "the share that neighbouring patches have in common, such as 0.5",
    "registration": "its last step: icp, global or local",
    "global_range": "the furthest roll and slide, in cells",
    "local_range": "the cells that a patch may move under local registration",
    "patch_far": "the share of impostor patches that vote, where training fits the fixed-far thresholds",
    "steps": "the steps of a network's training",
    "alpha": "the template paper's α, from 0 to 1",
}


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize().replace(" far", " FAR")


def plain(value: Any) -> str | float:
    """A setting's value as JSON and the command line have it."""
    if isinstance(value, tuple):
        return "x".join(map(str, value))
    return value if type(value) in (int, float) else str(value)


def parse_setting(name: str, given: object) -> Any:
    """Gives one setting's value, or raises an error that says what it may be."""
    parse, allowed = _RULES[name]
    text = "x".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    try:
        return parse(text.strip().lower())
    except ValueError:
        raise FvguiError(f"The {name.replace('_', ' ')} cannot be {given!r}. It is {allowed}.") from None


def _whole(text: str, least: int, most: int) -> int:
    if not least <= int(text) <= most:
        raise ValueError
    return int(text)


def _share(text: str, least: float, most: float) -> float:
    share = round(float(text.removesuffix("%")) / 100, 9) if text.endswith("%") else float(text)
    if math.isnan(share) or not least <= share <= most:
        raise ValueError
    return share


def _cells(text: str, least: int) -> tuple[int, int]:
    around, along = re.split("[x×]", text)
    return _whole(around, least, GRID_SHAPE[0]), _whole(along, least, GRID_SHAPE[1])


_WHOLE_STRIP = plain(GRID_SHAPE)
_RULES: dict[str, tuple[Callable[[str], object], str]] = {
    "fusion": (Fusion, f"one of {', '.join(Fusion)}"),
    "patch": (
        partial(_cells, least=SMALLEST_PATCH),
        f"a height and a width in cells, from {SMALLEST_PATCH}x{SMALLEST_PATCH} to {_WHOLE_STRIP}",
    ),
    "overlap": (partial(_share, least=0, most=MOST_OVERLAP), f"from 0 to {MOST_OVERLAP}, or a percentage"),
    "registration": (Registration, f"one of {', '.join(Registration)}"),
    "global_range": (partial(_cells, least=0), f"a roll and a slide in cells, from 0x0 to {_WHOLE_STRIP}"),
    "local_range": (partial(_whole, least=0, most=MOST_LOCAL_RANGE), f"from 0 to {MOST_LOCAL_RANGE} cells"),
    "patch_far": (partial(_share, least=1e-4, most=0.5), "from 0.01% to 50%"),
    "steps": (partial(_whole, least=0, most=MOST_STEPS), f"from 0 to {MOST_STEPS:,}"),
    "alpha": (partial(_share, least=0, most=1), "from 0 to 1"),
}
