"""What each plot shows, apart from how it is drawn: the window and the reports share these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.wording import percent
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.result import Evaluation

# Apart for every kind of colour blindness, and readable on a light and on a dark ground.
BLUE, ORANGE, GREY = "#2f80ed", "#e8790c", "#8a94a3"
_BINS = 100
_FMR, _FNMR = "False matches (FMR)", "Non-matches (FNMR)"


@dataclass(frozen=True, eq=False)
class Axis:
    title: str
    low: float
    high: float
    ticks: Mapping[float, str]
    scale: Callable[[Array], Array] = np.asarray

    def place(self, values: Array | float) -> Array:
        """From 0 to 1 along the axis. What lies outside, such as 0 on a log scale, is at its end."""
        low, high = self.scale(np.array([self.low, self.high]))
        return (self.scale(np.clip(values, self.low, self.high)) - low) / (high - low)


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array
    y: Array
    colour: str = BLUE
    filled: bool = False
    dotted: bool = False
    """With a dot at each point."""


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    rule: float | None = None
    """An x to mark, such as the threshold."""


def rate_axis(title: str, low: float, high: float) -> Axis:
    """A linear axis of percentages, widened to round ticks."""
    span = max(high - low, 0.004)
    step = next(s for s in np.outer(10.0 ** np.arange(-3, 1), [1, 2, 5]).ravel() if span / s <= 5)
    top = min(1.0, np.ceil(max(high, span) / step - 1e-9) * step)
    bottom = max(0.0, np.floor(min(low, top - span) / step + 1e-9) * step)
    ticks = np.arange(bottom, top + step / 2, step).round(6)
    return Axis(title, bottom, top, {tick: percent(tick) for tick in ticks.tolist()})


def histograms(evaluation: Evaluation) -> Chart:
    edges = np.linspace(0, 1, _BINS + 1)
    series = []
    for name, scores, colour in (
        ("Impostor", evaluation.scores.impostor, ORANGE),
        ("Genuine", evaluation.scores.genuine, BLUE),
    ):
        counts = np.diff([0, *scores.searchsorted(edges[1:-1]), len(scores)])
        heights = np.pad(np.repeat(counts / len(scores), 2), 1)
        series.append(Series(name, np.repeat(edges, 2), heights, colour, filled=True))
    # A root scale keeps the tails in sight, where the errors are, beside the impostors' tall peak.
    top = 1.15 * max(one.y.max() for one in series)
    ticks = {tick: percent(tick) for tick in (0, 0.01, 0.05, 0.1, 0.2, 0.5, 1) if tick <= top}
    x = Axis("Score", 0, 1, {tick / 5: f"{tick / 5:g}" for tick in range(6)})
    return Chart(
        "Scores", x, Axis("Share of pairs", 0, top, ticks, np.sqrt), tuple(series), evaluation.threshold
    )


def roc(evaluation: Evaluation) -> Chart:
    curves = _curves(evaluation, lambda fnmr: 1 - fnmr)
    low = _smallest_rate(evaluation.scores.impostor)
    x = Axis(_FMR, low, 1, _decades(low, 1), np.log10)
    lowest = min(curve.y[curve.x > 0].min() for curve in curves)
    return Chart("ROC", x, rate_axis("Genuine accepted", min(lowest, 0.99), 1), curves)


def det(evaluation: Evaluation) -> Chart:
    probit = np.vectorize(NormalDist().inv_cdf, otypes=[float])

    def axis(title: str, scores: Array) -> Axis:
        low = _smallest_rate(scores)
        return Axis(title, low, 0.5, _decades(low, 0.1) | {0.5: "50%"}, probit)

    x, y = axis(_FMR, evaluation.scores.impostor), axis(_FNMR, evaluation.scores.genuine)
    curves = _curves(evaluation, np.asarray)
    return Chart("DET", x, y, tuple(replace(c, x=c.x[c.x <= x.high], y=c.y[c.x <= x.high]) for c in curves))


def ranks(evaluation: Evaluation) -> Chart | None:
    if evaluation.ranks is None:
        return None
    count = len(evaluation.ranks)
    series = [Series("", np.arange(1, count + 1), evaluation.ranks)]
    if evaluation.ranks_before is not None:
        before = Series("Before", series[0].x, evaluation.ranks_before, GREY)
        series = [before, Series("After", before.x, evaluation.ranks)]
    ticks = {
        float(tick): str(tick) for tick in (1, 2, 5, 10, 20, 50, 100, 200, 1000, 10_000) if tick <= count
    }
    y = rate_axis("Own finger found", min(0.99, *(one.y[0] for one in series)), 1)
    return Chart("Rank curve", Axis("Rank", 1, count, ticks, np.log10), y, tuple(series))


EVALUATION_CHARTS = (histograms, det, roc, ranks)


def _curves(evaluation: Evaluation, height: Callable[[Array], Array]) -> tuple[Series, ...]:
    def curve(name: str, scores: Scores, colour: str) -> Series:
        thresholds = scores.curve_thresholds()
        return Series(name, scores.fmr(thresholds), height(scores.fnmr(thresholds)), colour)

    if evaluation.before:
        return curve("Before", evaluation.before, GREY), curve("After", evaluation.scores, BLUE)
    if evaluation.same_person:
        return curve("One person's fingers", evaluation.same_person, ORANGE), curve(
            "All", evaluation.scores, BLUE
        )
    return (curve("", evaluation.scores, BLUE),)


def _smallest_rate(scores: Array) -> float:
    return 10.0 ** -max(2, np.ceil(np.log10(len(scores))))


def _decades(low: float, high: float) -> dict[float, str]:
    exponents = range(round(np.log10(low)), round(np.log10(high)) + 1)
    return {10.0**exponent: percent(10.0**exponent) for exponent in exponents}
