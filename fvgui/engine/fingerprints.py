"""Tells which stored results an engine can use: those made with the same networks and the same numbers."""

import hashlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from typing import Any

from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, STRIP_SHAPE
from fvgui.engine.parameters import (
    BITS,
    COARSE_BITS,
    CONTRAST_LEVELS,
    CONTRAST_UNIT,
    FeatureParameters,
    Parameters,
    ScoreParameters,
    ShortlistParameters,
)

_FORM = STRIP_SHAPE, CELL, BITS, CONTRAST_UNIT, CONTRAST_LEVELS
_DIGITS = 16


@dataclass(frozen=True)
class Fingerprints:
    """Hashes that differ between two engines whose results could. Each ends in the vein model's hash."""

    features: str
    """Samples, templates and imprints carry this one."""
    scores: str
    """Calibrations carry this one."""
    shortlist: str
    """A gallery holds for as long as this one does."""


def fingerprints_of(
    parameters: Parameters, model: str, finders: Sequence[str], judges: Sequence[str]
) -> Fingerprints:
    """Hashes an engine's parameters and networks.

    The networks are given by their hashes: the vein model, those that find a finger, and those that judge it.
    """

    def digest(group: type[FeatureParameters], *others: Any) -> str:
        numbers = [getattr(parameters, field.name) for field in fields(group)]
        text = repr(_plain([numbers, _FORM, finders, *others]))
        return f"{hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]}-{model}"

    return Fingerprints(
        features=digest(FeatureParameters),
        scores=digest(ScoreParameters, COARSE_BITS, astuple(MatchSettings()), judges),
        shortlist=digest(ShortlistParameters, COARSE_BITS),
    )


def _plain(value: Any) -> Any:
    """Without what only spells a value: 6 is 6.0, a list is a tuple, and an enum is its text."""
    if isinstance(value, tuple | list):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, str) else float(value)
