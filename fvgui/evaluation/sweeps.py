"""The settings that a study tries. They follow the experiments of the patch paper."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from fvgui.domain.match import Fusion, MatchSettings, Registration

DEFAULT_PATCH_FAR = 0.01
_USUAL = MatchSettings()


@dataclass(frozen=True)
class Trial:
    """One choice of matching settings."""

    settings: MatchSettings = _USUAL
    patch_far: float = DEFAULT_PATCH_FAR


@dataclass(frozen=True, eq=False)
class Sweep:
    """The trials that vary one setting."""

    name: str
    title: str
    axis: str
    trials: Mapping[str, Trial]
    """By the label of their value."""


def _trial(**changes: Any) -> Trial:
    return Trial(replace(_USUAL, **changes))


def _patches(*sizes: tuple[int, int]) -> dict[str, Trial]:
    return {f"{height}×{width}": _trial(patch_height=height, patch_width=width) for height, width in sizes}


def _global_range(share: float) -> tuple[str, Trial]:
    roll, slide = round(share * _USUAL.roll_range), round(share * _USUAL.slide_range)
    return f"{roll}×{slide}", _trial(roll_range=roll, slide_range=slide)


def _local_range(cells: int) -> Trial:
    return _trial(local_range=cells) if cells else _trial(registration=Registration.GLOBAL)


SWEEPS = (
    Sweep(
        "size",
        "Patch size",
        "Height × width in cells",
        _patches((4, 8), (6, 12), (8, 16), (12, 24), (16, 32)),
    ),
    Sweep(
        "shape",
        "Patch shape",
        "Height × width in cells, at about the same area",
        _patches((16, 8), (11, 11), (8, 16), (6, 22), (4, 32)),
    ),
    Sweep(
        "overlap",
        "Patch overlap",
        "Share that neighbours have in common",
        {f"{share:.0%}": _trial(overlap=share) for share in (0.0, 0.25, 0.5, 0.75)},
    ),
    Sweep("fusion", "Fusion rule", "Rule", {rule.value: _trial(fusion=rule) for rule in Fusion}),
    Sweep(
        "fixed-far",
        "Fixed-FAR value",
        "Share of impostor patches that vote",
        {
            f"{100 * far:g}%": replace(_trial(fusion=Fusion.FIXED_FAR), patch_far=far)
            for far in (0.001, 0.003, 0.007, 0.01, 0.03, 0.1)
        },
    ),
    Sweep(
        "registration",
        "Registration",
        "Last step",
        {level.value: _trial(registration=level) for level in Registration},
    ),
    Sweep(
        "global-range",
        "Global registration range",
        "Around × along the finger, in cells either way",
        dict(map(_global_range, (0.25, 0.5, 0.75, 1.0, 1.25))),
    ),
    Sweep(
        "local-range",
        "Local registration range",
        "Cells that a patch may move",
        {str(cells): _local_range(cells) for cells in range(5)},
    ),
)
