"""frame → outline. One network guesses where fingers lie, and another traces the edges of each guess."""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.domain.sample import Hint, Outline, Unusable
from fvgui.engine.finding.frame import Frame
from fvgui.engine.finding.looks import PLANES, Guess, Look, close_up, guesses, overview, region_guesses
from fvgui.engine.networks import Network
from fvgui.engine.parameters import FeatureParameters

LOCATOR, TRACER = "locator.onnx", "tracer.onnx"
LOCATOR_OUTPUTS = {"maps": 4}
TRACER_OUTPUTS = {"edges": 2, "variances": 2, "seen": 1, "presence": 1}
NO_FINGER = Unusable(Hint.NO_FINGER, "No finger was found")


class Finder:
    """Finds a finger's outline with the locator and the tracer networks."""

    def __init__(self, folder: Path, parameters: FeatureParameters, threads: int | None = None) -> None:
        self._parameters = parameters
        self._locator = Network(
            folder / LOCATOR, (PLANES, *parameters.overview_shapes[0]), LOCATOR_OUTPUTS, threads
        )
        self._tracer = Network(folder / TRACER, (PLANES, *parameters.close_up_shape), TRACER_OUTPUTS, threads)
        self.hashes = self._locator.hash, self._tracer.hash

    def find(self, frame: Frame) -> Outline | Unusable:
        """The outline of the finger that is clearly presented, or the reason why there is none."""
        look = overview(frame, self._parameters)
        [maps] = self._locator.run(look.planes)
        found = self._choose(frame, look, maps)
        if found is NO_FINGER and self._parameters.least_core <= maps[0].max() < self._parameters.sure_core:
            again = self._choose(frame, look, self._with_second_opinions(look.planes, maps))
            # A second try is a second chance for a non-finger too, so it must be sure.
            return (
                again
                if isinstance(again, Outline) and again.presence >= self._parameters.sure_shape
                else found
            )
        return found

    def as_region(self, frame: Frame) -> list[Outline]:
        """The ways in which the whole frame could be a cut region that was resized."""
        outlines = (self._traced(frame, guess) for guess in region_guesses(frame, self._parameters))
        return [outline for outline in outlines if outline]

    def _choose(self, frame: Frame, look: Look, maps: Floats) -> Outline | Unusable:
        outlines: list[Outline] = []
        least = 0.0
        for guess in (
            guesses(look, maps, self._parameters)[: self._parameters.most_guesses]
            if maps[0].max() >= self._parameters.least_core
            else ()
        ):
            if guess.prominence >= least and (outline := self._traced(frame, guess)):
                outlines.append(outline)
                if outline.presence >= self._parameters.sure_shape:
                    least = max(least, self._parameters.rival_share * guess.prominence)
        if not outlines:
            return NO_FINGER
        first, *rivals = [each for each in outlines if each.presence >= self._parameters.sure_shape] or [
            max(outlines, key=lambda each: each.presence)
        ]
        # A dark joint can split one finger into two guesses, which then lie in line.
        if any(
            _offset(_guess_of(first), _guess_of(rival)) > self._parameters.rival_offset for rival in rivals
        ):
            return Unusable(Hint.ONE_FINGER, "More than one finger is in view")
        return first

    def _with_second_opinions(self, planes: Floats, maps: Floats) -> Floats:
        """The locator's maps, averaged with those of the overview end for end and on its side."""
        [turned] = self._locator.run(np.ascontiguousarray(planes[:, ::-1, ::-1]))
        [swapped] = self._locator.run(np.ascontiguousarray(planes.mT))
        opinions = np.array(
            [maps, turned[:, ::-1, ::-1], swapped.mT * np.array([1, -1, 1, 1], np.float32)[:, None, None]]
        )
        cores = opinions[:, :1] + 1e-6
        return np.concatenate([cores.mean(axis=0), (cores * opinions[:, 1:]).sum(axis=0) / cores.sum(axis=0)])

    def _traced(self, frame: Frame, guess: Guess) -> Outline | None:
        outline = self._trace(frame, guess)
        if outline and _misfit(guess, better := _guess_of(outline)) > self._parameters.most_misfit:
            outline = self._trace(frame, better)
        if outline is None or outline.presence < self._parameters.least_shape:
            return None
        if outline.presence < self._parameters.sure_logit:
            return replace(
                outline,
                presence=self._tracer.steady_logit(
                    close_up(frame, _guess_of(outline), self._parameters).planes
                ),
            )
        return outline

    def _trace(self, frame: Frame, guess: Guess) -> Outline | None:
        look = close_up(frame, guess, self._parameters)
        rows, variances, [seen], presence = self._tracer.run(look.planes)
        run = _best_run(seen - 0.5, self._parameters.fewest_traced)
        rows = _smoothed(
            rows[:, run], 1 / (variances[:, run] + self._parameters.edge_doubt), self._parameters
        )
        if (rows[1] <= rows[0]).any():
            return None
        # Each end lies between two columns, as far out as the finger is likely to reach.
        columns, padded = np.arange(run.start, run.stop, dtype=float), [0, *seen.tolist(), 0]
        columns[0] -= sum(padded[run.start : run.start + 2]) - 0.5
        columns[-1] += sum(padded[run.stop : run.stop + 2]) - 0.5
        edges = np.stack([np.broadcast_to(columns, rows.shape), rows], axis=2)
        edges = edges @ look.to_frame[:, :2].T + look.to_frame[:, 2]
        # Which end is the tip is left to matching. Running right or down, most fingers need only one try.
        if (edges[0, -1] - edges[0, 0]).sum() < 0:
            edges = edges[::-1, ::-1]
        in_view = frame.holds(edges[..., 0], edges[..., 1]).mean(axis=1)
        has_edges = bool(in_view.max() >= self._parameters.least_edge_in_view)
        return Outline(edges[0], edges[1], has_edges, presence.item(), guess.stretch)


def _best_run(gains: Floats, fewest: int) -> slice:
    """The stretch with the largest sum, at least `fewest` columns long."""
    totals = np.concatenate([[0], gains.cumsum()])
    stop = int((totals[fewest:] - np.minimum.accumulate(totals)[:-fewest]).argmax())
    return slice(int(totals[: stop + 1].argmin()), stop + fewest)


def _smoothed(edges: Floats, weights: Floats, parameters: FeatureParameters) -> Floats:
    """A stiff curve through each edge, which bridges its unsure stretches."""
    count = edges.shape[1]
    systems = parameters.edge_stiffness * _bending(count) + weights[:, :, None] * np.eye(count)
    return np.linalg.solve(systems, (weights * edges)[:, :, None])[:, :, 0]


@cache
def _bending(count: int) -> Floats:
    second_differences = np.diff(np.eye(count), 2, axis=0)
    return second_differences.T @ second_differences


def _guess_of(outline: Outline) -> Guess:
    centres = (outline.first_edge + outline.second_edge) / 2
    (x, y), (run, rise) = centres.mean(axis=0).tolist(), (centres[-1] - centres[0]).tolist()
    return Guess(x, y, math.atan2(rise, run), outline.width, stretch=outline.stretch)


def _offset(first: Guess, second: Guess) -> float:
    """How far beside the first one's axis the second lies, in widths."""
    beside = (second.y - first.y) * math.cos(first.angle) - (second.x - first.x) * math.sin(first.angle)
    return abs(beside) / first.width


def _misfit(first: Guess, second: Guess) -> float:
    turn, growth = math.sin(second.angle - first.angle), math.log(second.width / first.width)
    return max(_offset(first, second), abs(turn), abs(growth))
