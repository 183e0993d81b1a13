"""The settings that a study tries, with what the patch paper found for each."""

from collections.abc import Mapping
from dataclasses import dataclass

from fvgui.baselines.settings import Settings
from fvgui.domain.match import Fusion, Registration


@dataclass(frozen=True, eq=False)
class Sweep:
    """The values to try for one setting."""

    name: str
    title: str
    axis: str
    finding: str
    """The paper's."""
    values: Mapping[str, Settings]
    """By their label."""


def _patches(*sizes: tuple[int, int]) -> dict[str, Settings]:
    return {f"{height}×{width}": Settings(patch=(height, width), overlap=0.5) for height, width in sizes}


def _local(cells: int) -> Settings:
    if not cells:
        return Settings(registration=Registration.GLOBAL)
    return Settings(registration=Registration.LOCAL, local_range=cells)


SWEEPS = (
    Sweep(
        "size",
        "Patch size",
        "Height × width in cells, overlapping by half",
        "Large beats small.",
        _patches((6, 12), (8, 16), (12, 24), (20, 40)),
    ),
    Sweep(
        "shape",
        "Patch shape",
        "Height × width in cells, at about the same area",
        "Long beats square, because veins run lengthwise.",
        _patches((24, 12), (17, 17), (12, 24), (8, 36)),
    ),
    Sweep(
        "overlap",
        "Overlap of 8×16 patches",
        "Share that neighbours have in common",
        "Moderate overlap helps.",
        {f"{share:.0%}": Settings(patch=(8, 16), overlap=share) for share in (0.0, 0.25, 0.5, 0.75)},
    ),
    Sweep(
        "fusion",
        "Fusion rule",
        "Rule",
        "Vote beats mean, with EERs of 6.6% and 7.15% on SDUMLA-HMT. Fixed-FAR does worse than vote.",
        {rule.value: Settings(fusion=rule) for rule in Fusion},
    ),
    Sweep(
        "fixed-far",
        "Fixed-FAR value",
        "Share of impostor patches that vote",
        "0.7% to 1% is best.",
        {
            f"{100 * far:g}%": Settings(fusion=Fusion.FIXED_FAR, patch_far=far)
            for far in (0.001, 0.003, 0.007, 0.01, 0.03, 0.1)
        },
    ),
    Sweep(
        "registration",
        "Registration",
        "Last step",
        "Global shifts help. Local ones raise impostor scores as much as genuine ones.",
        {level.value: Settings(registration=level) for level in Registration},
    ),
    Sweep(
        "global-range",
        "Global registration range",
        "Around × along the finger, in cells either way",
        "A wide range is best for the EER on SDUMLA-HMT, and hurts at a low FMR.",
        {
            f"{a}×{b}": Settings(global_range=(a, b))
            for a, b in ((2, 2), (6, 6), (12, 12), (20, 18), (24, 22))
        },
    ),
    Sweep(
        "local-range",
        "Local registration range",
        "Cells that a patch may move",
        "Local shifts raise impostor scores as much as genuine ones.",
        {str(cells): _local(cells) for cells in range(5)},
    ),
)
