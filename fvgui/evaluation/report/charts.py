"""What each plot shows, apart from how it is drawn: the window and the reports share these."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import NormalDist

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.wording import percent
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.result import Evaluation, Result

# A colour has one meaning in every plot: a kind of pair, a result that stands alone, or one of several.
GENUINE, IMPOSTOR, ALONE = "#2f80ed", "#e8790c", "#009e73"
_HUES = (
    (182, 87, 201),
    (201, 164, 0),
    (53, 189, 212),
    (217, 72, 95),
    (138, 148, 163),
    (154, 106, 63),
    (122, 154, 1),
    (91, 79, 207),
)
RESULT_COLOURS = tuple(
    "#" + bytes(round(0.6 * part + 0.4 * shade) if shade is not None else part for part in hue).hex()
    for shade in (None, 0, 255)
    for hue in _HUES
)
_BINS = 100
_MARKERS_A_CURVE = 7
_TICK_GAP = 0.085
"""The least distance between two labels of a DET axis, as a share of its length."""
_FMR, _FNMR, _BEFORE = "FMR", "FNMR", "Before learning"
_IN_DEVIATIONS = "impostor SDs"


class Line(StrEnum):
    SOLID = "-"
    DASHED = "--"
    DOTTED = ":"
    DASH_DOT = "-."


Marker = tuple[int, int]
"""A regular polygon's corners, and the degrees by which it is turned from standing on one."""
DOT = 16, 0
_MARKERS = (DOT, (4, 45), (3, 0), (4, 0), (3, 180), (5, 0))


@dataclass(frozen=True)
class Look:
    """How one of several results is drawn. Its line and marker tell it from eleven others, in grey too."""

    colour: str
    line: Line = Line.SOLID
    marker: Marker | None = None

    @classmethod
    def of(cls, number: int) -> "Look":
        colour = RESULT_COLOURS[number % len(RESULT_COLOURS)]
        return cls(colour, list(Line)[number % len(Line)], _MARKERS[number % len(_MARKERS)])


@dataclass(frozen=True)
class Scale:
    """How an axis spaces its values, and the way back."""

    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]


def _probit(rates: Array) -> Array:
    return np.vectorize(NormalDist().inv_cdf, otypes=[float])(np.clip(rates, 1e-12, 1 - 1e-12))


LINEAR = Scale(np.asarray, np.asarray)
ROOT = Scale(lambda values: np.sqrt(np.maximum(values, 0)), np.square)
LOG = Scale(lambda values: np.log10(np.maximum(values, 1e-12)), lambda values: 10.0**values)
PROBIT = Scale(_probit, np.vectorize(NormalDist().cdf, otypes=[float]))


@dataclass(frozen=True, eq=False)
class Axis:
    title: str
    low: float
    high: float
    ticks: Mapping[float, str]
    scale: Scale = LINEAR

    def place(self, values: Array | float) -> Array:
        """From 0 to 1 along the axis. What lies outside, such as 0 on a log scale, is at its end."""
        low, high = self.scale.forward(np.array([self.low, self.high]))
        return (self.scale.forward(np.clip(values, self.low, self.high)) - low) / (high - low)


@dataclass(frozen=True, eq=False)
class Series:
    """One curve of a chart."""

    name: str
    x: Array
    y: Array
    colour: str
    line: Line = Line.SOLID
    filled: bool = False
    marker: Marker | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """A plot's axes and curves, ready for the window or matplotlib to draw."""

    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    rule: float | None = None
    """An x to mark."""
    rule_name: str = "Threshold"

    @property
    def legend(self) -> list[Series]:
        return [series for series in self.series if series.name]

    def marked_points(self, series: Series) -> Array:
        """Which points carry the marker: a few, evenly spread along the curve and clear of the axes."""
        if len(series.x) <= _MARKERS_A_CURVE:
            return np.arange(len(series.x))
        x, y = self.x.place(series.x), self.y.place(series.y)
        steps = np.hypot(np.diff(x), np.diff(y)) * ((x > 0) & (y > 0))[1:]
        length = np.concatenate([[0], steps.cumsum()])
        wanted = (np.arange(_MARKERS_A_CURVE) + 0.5) / _MARKERS_A_CURVE * length[-1]
        return np.unique(length.searchsorted(wanted))

    def recoloured(self, colour: str) -> "Chart":
        """Gives a lone result's curves the colour that it has among several."""
        series = (replace(each, colour=colour) if each.colour == ALONE else each for each in self.series)
        return replace(self, series=tuple(series))


def rate_axis(title: str, low: float, high: float) -> Axis:
    """A linear axis of percentages, widened to round ticks."""
    span = max(high - low, 0.004)
    step = next(s for s in np.outer(10.0 ** np.arange(-3, 1), [1, 2, 5]).ravel() if span / s <= 5)
    top = min(1.0, np.ceil(max(high, span) / step - 1e-9) * step)
    bottom = max(0.0, np.floor(min(low, top - span) / step + 1e-9) * step)
    ticks = np.arange(bottom, top + step / 2, step).round(6)
    return Axis(title, bottom, top, {tick: percent(tick) for tick in ticks.tolist()})


def charts_of(results: Sequence[Result]) -> dict[str, Chart]:
    """Makes every chart that has something to show, the most telling first.

    Each is under the word that ends its saved file's name.
    """
    found: dict[str, Chart | None] = {"scores": histograms(results[0]) if len(results) == 1 else None}
    if any(scores.eer() for *_, scores in _variants(results)):
        found |= {"det": det(results), "roc": roc(results)}
    found |= {"rates": rates(results), "margins": margins(results), "ranks": ranks(results)}
    return {name: chart for name, chart in found.items() if chart}


def histograms(result: Result) -> Chart:
    x = _score_axis(result)
    edges = np.linspace(x.low, x.high, _BINS + 1)
    series = []
    for name, scores, colour in (
        ("Impostor", result.scores.impostor, IMPOSTOR),
        ("Genuine", result.scores.genuine, GENUINE),
    ):
        counts = np.diff([0, *scores.searchsorted(edges[1:-1]), len(scores)])
        heights = np.pad(np.repeat(counts / len(scores), 2), 1)
        series.append(Series(name, np.repeat(edges, 2), heights, colour, filled=True))
    # A root scale keeps the tails in sight, where the errors are, beside the impostors' tall peak.
    top = 1.15 * max(one.y.max() for one in series)
    ticks = {tick: percent(tick) for tick in (0, 0.01, 0.05, 0.1, 0.2, 0.5, 1) if tick <= top}
    return Chart(
        "Scores", x, Axis("Share (root scale)", 0, top, ticks, ROOT), tuple(series), result.threshold
    )


def roc(results: Sequence[Result]) -> Chart:
    curves = tuple(replace(curve, y=1 - curve.y) for curve in _error_curves(results))
    lowest = min(curve.y[curve.x > 0].min() for curve in curves)
    x = _log_axis(_FMR, [result.scores.impostor for result in results])
    return Chart("ROC", x, rate_axis("Genuine accepted", min(lowest, 0.99), 1), curves)


def det(results: Sequence[Result]) -> Chart:
    high = 0.5 if max(result.eer for result in results) < 0.3 else 0.9

    def axis(title: str, scores: list[Array]) -> Axis:
        low = _smallest_rate(scores)
        bare, ticks = Axis(f"{title} (probit scale)", low, high, {}, PROBIT), {low: f"≤{percent(low)}"}
        decades = list(_decades(low, 0.1))
        for tick in (high, *reversed(decades), 0.5, *np.outer([5, 2], decades).ravel().round(12), 0.3, 0.7):
            if (
                tick <= high
                and np.abs(bare.place(np.array(list(ticks))) - bare.place(tick)).min() >= _TICK_GAP
            ):
                ticks[float(tick)] = percent(tick)
        return replace(bare, ticks=dict(sorted(ticks.items())))

    x = axis(_FMR, [result.scores.impostor for result in results])
    y = axis(_FNMR, [result.scores.genuine for result in results])
    curves = _error_curves(results)
    return Chart("DET", x, y, tuple(replace(c, x=c.x[c.x <= high], y=c.y[c.x <= high]) for c in curves))


def rates(results: Sequence[Result]) -> Chart:
    """Charts FMR and FNMR against the threshold. Their gap ranks results that make no error."""
    y = _log_axis("Rate", [result.scores.impostor for result in results])
    if len(results) == 1:
        scores, at = results[0].scores, results[0].scores.curve_thresholds()
        pair = Series(_FMR, at, scores.fmr(at), IMPOSTOR), Series(_FNMR, at, scores.fnmr(at), GENUINE)
        return Chart("Errors by threshold", _score_axis(results[0]), y, pair, results[0].threshold)
    series = []
    for result, look in _looks(results):
        scores, at = result.scores, result.scores.curve_thresholds()
        x = (at - scores.impostor.mean()) / _deviation(scores)
        series += [
            _series(result.name, replace(look, line=Line.SOLID), x, scores.fnmr(at)),
            _series("", replace(look, line=Line.DASHED), x, scores.fmr(at)),
        ]
    x_axis = _linear_axis(f"Threshold ({_IN_DEVIATIONS} over mean)", 0, max(s.x.max() for s in series))
    return Chart("FMR (dashed) and FNMR", x_axis, y, tuple(series))


def margins(results: Sequence[Result]) -> Chart | None:
    """Charts each finger's worst genuine score less its best impostor's."""
    series = []
    for result, look in _looks(results):
        genuine, impostor = result.owned.genuine, result.owned.impostor
        worst, best = (np.full(len(result.owned.fingers), start) for start in (np.inf, -np.inf))
        np.minimum.at(worst, genuine.first, genuine.scores)
        for fingers in (impostor.first, impostor.second):
            np.maximum.at(best, fingers, impostor.scores)
        gaps = (worst - best)[np.isfinite(worst - best)] / _deviation(result.scores)
        if len(gaps):
            shares = np.linspace(0, 1, np.clip(len(gaps), 2, 1000))
            name = result.name if len(results) > 1 else ""
            series.append(_series(name, look, shares, np.quantile(gaps, shares)))
    if not series:
        return None
    heights = np.concatenate([[0.0], *(one.y for one in series)])
    y = _linear_axis(f"Margin ({_IN_DEVIATIONS})", heights.min(), heights.max())
    return Chart("Margin of each finger", rate_axis("Fingers, the weakest first", 0, 1), y, tuple(series))


def ranks(results: Sequence[Result]) -> Chart | None:
    series, is_alone = [], len(results) == 1
    for result, look in _looks(results):
        if isinstance(result, Evaluation) and result.ranks is not None:
            places = np.arange(1, len(result.ranks) + 1)
            series.append(_series("" if is_alone else result.name, look, places, result.ranks))
            if is_alone and result.ranks_before is not None:
                series.append(Series(_BEFORE, places, result.ranks_before, look.colour, Line.DASHED))
    if all(one.y[0] == 1 for one in series):
        return None
    count = max(len(one.x) for one in series)
    ticks = {float(t): str(t) for t in (1, 2, 5, 10, 20, 50, 100, 200, 1000, 10_000) if t <= count}
    y = rate_axis("Own finger found", min(0.99, *(one.y[0] for one in series)), 1)
    return Chart("Rank curve", Axis("Rank (log scale)", 1, count, ticks, LOG), y, tuple(series))


def _looks(results: Sequence[Result]) -> Iterator[tuple[Result, Look]]:
    return ((result, Look.of(n) if len(results) > 1 else Look(ALONE)) for n, result in enumerate(results))


def _series(name: str, look: Look, x: Array, y: Array) -> Series:
    return Series(name, x, y, look.colour, look.line, marker=look.marker)


def _variants(results: Sequence[Result]) -> list[tuple[str, Look, Scores]]:
    """A result that stands alone has room for a second curve."""
    first, look = results[0], Look(ALONE)
    if len(results) > 1:
        return [(result.name, look, result.scores) for result, look in _looks(results)]
    if isinstance(first, Evaluation) and first.before:
        return [(_BEFORE, Look(ALONE, Line.DASHED), first.before), ("After", look, first.scores)]
    if isinstance(first, Evaluation) and first.development:
        return [("dev", Look(ALONE, Line.DASHED), first.development.scores), ("eval", look, first.scores)]
    if isinstance(first, Evaluation) and first.same_person:
        own = "One person's fingers", Look(ALONE, Line.DOTTED), first.same_person
        return [own, ("All", look, first.scores)]
    return [("", look, first.scores)]


def _error_curves(results: Sequence[Result]) -> list[Series]:
    return [
        _series(name, look, scores.fmr(at := scores.curve_thresholds()), scores.fnmr(at))
        for name, look, scores in _variants(results)
    ]


def _deviation(scores: Scores) -> float:
    """Other tools score on other scales, and this unit is common to all."""
    return float(scores.impostor.std() or scores.genuine.std() or 1)


def _score_axis(result: Result) -> Axis:
    kinds = result.scores.genuine, result.scores.impostor
    low, high = min(scores[0] for scores in kinds), max(scores[-1] for scores in kinds)
    return _linear_axis("Score", *((low, high) if result.threshold is None else (0, 1)))


def _linear_axis(title: str, low: float, high: float) -> Axis:
    span = high - low if high > low else 1.0
    step = min(s for s in 10 ** np.floor(np.log10(span)) * np.array([0.2, 0.5, 1, 2]) if span / s <= 6)
    ticks = (step * np.arange(np.floor(low / step + 1e-9), np.ceil((low + span) / step - 1e-9) + 1)).tolist()
    return Axis(title, ticks[0], ticks[-1], {tick: f"{tick + 0:g}" for tick in ticks})


def _log_axis(title: str, scores: list[Array]) -> Axis:
    low = _smallest_rate(scores)
    return Axis(f"{title} (log scale)", low, 1, _decades(low, 1), LOG)


def _smallest_rate(scores: list[Array]) -> float:
    return 10.0 ** -max(2, np.ceil(np.log10(max(map(len, scores)))))


def _decades(low: float, high: float) -> dict[float, str]:
    """A rate of 0 is drawn at the lowest."""
    exponents = range(round(np.log10(low)), round(np.log10(high)) + 1)
    lowest, *others = (10.0**power for power in exponents)
    return {lowest: f"≤{percent(lowest)}"} | {rate: percent(rate) for rate in others}
