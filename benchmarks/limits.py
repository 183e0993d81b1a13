"""The rule by which real images and recordings set each of the networks' limits. thresholds.py runs them."""

import math
from itertools import combinations
from pathlib import Path

import numpy as np
from composites import FAULTS
from faults import GLASS, HELD_OUT, behind, smeared
from pulse import Trials, highest_logit

from fvgui.capture.images import read_image
from fvgui.datasets.survey import survey_folder
from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import Features, Sample
from fvgui.engine.glass.check import CHECKER, CHECKER_INPUT, CHECKER_OUTPUTS, pair_planes
from fvgui.engine.matching.patches import matched_cells, patch_layout
from fvgui.engine.networks import Network
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine, FoundFinger

LABELLED = "sdumla", "fvusm", "vera", "two-devices", "home-made"
UNLABELLED = "webcam-unlabelled", "hkpu-unlabelled"
PRESENCE_MARGINS = {"presence": 2.5, "presence_if_cut": 1.5}
"""Below the least likely real finger, for other sensors. Among the regions, that one is already badly cut."""
STRANGERS_BEHIND_SMEARS = 1e-4
STRANGERS_BEHIND_SHIFTED_MARKS = 5e-4
"""If every pair counted as moved, as after two different crops. On a sensor, hardly any does."""
OWNERS_TAKEN_FOR_PRINTS = 5e-4
OWNERS_NOT_LEARNED_FROM = 0.02
CASE_MARGIN = 0.1
SMEAR_LAYOUTS = range(10)
"""benchmarks/smears.py measures on others."""
MARKS_LAYOUT = 3
"""benchmarks/dirt.py measures on others."""
PULSE_SEED, PULSE_ROUNDS, PULSE_STEP = 1, 3, 0.25


def presence(engine: Engine, data: Path) -> dict[str, float]:
    """Every real image passes, with a margin."""
    paths = (path for name in LABELLED + UNLABELLED for path in (data / name).rglob("*.*"))
    found = (engine.find(read_image(path)) for path in paths if path.suffix in (".png", ".jpg", ".bmp"))
    lowest = dict.fromkeys(PRESENCE_MARGINS, math.inf)
    for finger in found:
        if isinstance(finger, FoundFinger):
            name = "presence" if finger.outline.has_edges else "presence_if_cut"
            lowest[name] = min(lowest[name], finger.presence)
    return {name: lowest[name] - margin for name, margin in PRESENCE_MARGINS.items()}


def marks(engine: Engine, data: Path) -> dict[str, float]:
    """Few strangers pass behind visible marks, wherever those lie, and fewer behind smears that stay put."""
    sdumla, fvusm = (survey_folder(data / name).fingers for name in ("sdumla", "fvusm"))
    kinds = [kind for kind in GLASS if kind not in (*HELD_OUT, "smear")]
    behind_marks = [
        [behind(finger.entries[0].read(), kind, MARKS_LAYOUT) for finger in fingers[number % 6 :: 6]]
        for number, kind in enumerate(kinds)
        for fingers in (sdumla, fvusm)
    ]
    behind_smears = [
        [smeared(finger.entries[end].read(), layout) for finger in sdumla[layout % 6 :: 6]]
        for layout in SMEAR_LAYOUTS
        for end in (0, -1)
    ]
    return {
        "marks": _marks_limit(engine, behind_marks, STRANGERS_BEHIND_SHIFTED_MARKS),
        "marks_in_place": _marks_limit(engine, behind_smears, STRANGERS_BEHIND_SMEARS),
    }


def _marks_limit(engine: Engine, groups: list[list[np.ndarray]], rate: float) -> float:
    """The limit at which that share of pairs pass. Each group shows different people behind one glass."""
    checker = Network(SHIPPED_MODEL.with_name(CHECKER), CHECKER_INPUT, CHECKER_OUTPUTS)
    parameters, threshold = engine.parameters, engine.calibration.threshold
    layout = patch_layout(MatchSettings(), parameters)
    passes_from = []
    for images in groups:
        fingers = _features(engine, images)
        for count, probe in enumerate(fingers[1:], 1):
            matches = engine.matches(fingers[:count], probe)
            found = matches.registered
            for i in np.flatnonzero(matches.unchecked >= threshold):
                sources = matched_cells(layout, found.grid.shifts[i], found.transforms[i])
                logit = checker.run(pair_planes(*found.pairings[i].pair, sources, parameters))[0].item()
                spare = 1 - threshold / matches.unchecked[i]
                passes_from.append(logit - spare * parameters.marks_logit_span)
    pairs = sum(math.comb(len(images), 2) for images in groups)
    return float(np.sort(passes_from)[int(rate * pairs)])


def prints(engine: Engine, data: Path) -> dict[str, float]:
    """Few owners are taken for a print, and none that a release once refused. Real prints are too few."""
    logits = [
        engine.matches([first], second).print_logits.max()
        for name in LABELLED
        for finger in survey_folder(data / name).fingers
        for first, second in combinations(_features(engine, [each.read() for each in finger.entries]), 2)
    ]
    descending = np.sort(logits)[::-1]
    cases = (sorted((data / "cases/refused").glob(f"*-{side}.png")) for side in "ab")
    once_refused = (_features(engine, list(map(read_image, pair))) for pair in zip(*cases, strict=True))
    hardest = max(engine.matches([first], second).print_logits.max() for first, second in once_refused)
    return {
        "print": float(max(descending[int(OWNERS_TAKEN_FOR_PRINTS * len(logits))], hardest + CASE_MARGIN)),
        "suspect_print": float(descending[int(OWNERS_NOT_LEARNED_FROM * len(logits))]),
    }


def pulse(engine: Engine, data: Path) -> dict[str, float]:
    """No still and no real print's trace passes, under any fault of the camera, with a step to spare."""
    trials = Trials(data, PULSE_SEED)
    attacks = (trial for fault in FAULTS.values() for trial in trials.attacks(fault, PULSE_ROUNDS))
    highest = max(highest_logit(engine, trial) for trial in attacks)
    return {"pulse": (math.ceil(highest / PULSE_STEP) + 1) * PULSE_STEP}


def _features(engine: Engine, images: list[np.ndarray]) -> list[Features]:
    return [each.features for each in map(engine.extract, images) if isinstance(each, Sample)]


RULES = {rule.__name__: rule for rule in (presence, marks, prints, pulse)}
