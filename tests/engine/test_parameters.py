import ast
import pickle
import re
from collections import Counter
from dataclasses import asdict, fields, make_dataclass, replace
from pathlib import Path

import pytest
from msgspec import structs

import fvgui.engine
from fvgui.engine import fingerprints
from fvgui.engine.calibration import load_calibration
from fvgui.engine.parameters import DEFAULTS, FeatureParameters, ScoreParameters, ShortlistParameters
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine
from tests.fingers import image

ENGINE = Path(fvgui.engine.__file__).parent
STAGES = sorted([*ENGINE.glob("*/[!_]*.py"), ENGINE / "pipeline.py"])
GROUPS = {"features": FeatureParameters, "scores": ScoreParameters, "shortlist": ShortlistParameters}
LITERALS = {
    "duplicates": {4: 1},
    "features": {0.01: 1, 0.5: 1, 3: 1, 8: 3, 85: 1, 255: 2, 256: 1},
    "quality": {0.5: 1, 8: 1},
    "strip": {0.25: 1, 0.5: 2, 3: 3, 4: 2},
    "finder": {0.5: 3, 4: 1},
    "frame": {0.25: 2, 0.5: 15},
    "looks": {0.5: 2, 3: 4, 4: 1},
    "check": {0.5: 2, 3: 5, 4: 2, 5: 1, 6: 1, 8: 1, 127: 1},
    "pattern": {0.5: 2, 3: 2, 4: 1},
    "shifts": {0.5: 3, 3: 2, 8: 1},
    "coarse": {8: 1, 256: 1},
    "patches": {0.5: 2, 3: 1, 8: 1, 27: 1, 32: 1, 255: 1},
    "search": {0.5: 2, 3: 2, 32: 2},
    "building": {3: 2},
    "gallery": {0.5: 1, 3: 1, 96: 1},
    "weighting": {0.5: 1, 8: 1},
}
"""How often each stage spells out a number but 0, 1 and 2: a pixel's middle, an axis, a byte, a cache's size.
A new one that tunes a result belongs in parameters.py, and any other here."""


def stale_after(parameters=DEFAULTS, model="v", finders=("f",), judges=("j",)):
    before = asdict(fingerprints.fingerprints_of(DEFAULTS, "v", ("f",), ("j",)))
    after = asdict(fingerprints.fingerprints_of(parameters, model, finders, judges))
    return {kind for kind in before if before[kind] != after[kind]}


def nudged(value):
    return (*value[:-1], nudged(value[-1])) if isinstance(value, tuple) else value + 1e-6


def test_each_number_changes_the_fingerprints_of_its_groups_and_no_other():
    for name, value in asdict(DEFAULTS).items():
        own = {kind for kind, group in GROUPS.items() if hasattr(group, name)}
        assert stale_after(replace(DEFAULTS, **{name: nudged(value)})) == own, name


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ({"parameters": replace(DEFAULTS, half_angle=60)}, set(GROUPS)),
        ({"parameters": replace(DEFAULTS, shift_cost=0.03)}, {"scores"}),
        ({"parameters": replace(DEFAULTS, shortlist=50)}, {"shortlist"}),
        ({"parameters": replace(DEFAULTS, darkest=0.1)}, set()),
        ({"parameters": replace(DEFAULTS, half_angle=66.0, mark_bands=[2, 5])}, set()),
        ({"model": "other"}, set(GROUPS)),
        ({"finders": ["other"]}, set(GROUPS)),
        ({"judges": ["other"]}, {"scores"}),
    ],
)
def test_a_change_makes_stale_only_what_depends_on_it(change, stale):
    assert stale_after(**change) == stale


def test_renaming_every_number_changes_no_fingerprint(monkeypatch):
    before = fingerprints.fingerprints_of(DEFAULTS, "v", (), ())
    for group in GROUPS.values():
        renamed = make_dataclass("Renamed", [f"new_{field.name}" for field in fields(group)])
        monkeypatch.setattr(fingerprints, group.__name__, renamed)
    values = {f"new_{name}": value for name, value in asdict(DEFAULTS).items()}
    assert fingerprints.fingerprints_of(make_dataclass("All", values)(**values), "v", (), ()) == before


def test_engines_in_one_program_keep_to_their_own_numbers(engine):
    other = Engine(parameters=replace(DEFAULTS, bend_sizes=(0.3,), enough_overlap=2))
    first, second = (engine.extract(image(1, placement)).features for placement in (0, 1))
    before, changed, after = (each.match(first, second).score for each in (engine, other, engine))
    assert changed < before - 0.1
    assert after == before


def test_a_recipe_gives_the_same_engine_in_another_process(engine):
    tuned = Engine(parameters=replace(DEFAULTS, shift_cost=0.03))
    lenient = tuned.with_calibration(
        structs.replace(engine.calibration, threshold=0.16, false_match_rate=1e-3)
    )
    twin = pickle.loads(pickle.dumps(lenient.recipe())).build()
    assert (twin.calibration.threshold, twin.strict.threshold) == (0.16, engine.calibration.threshold)
    assert (twin.fingerprints, twin.parameters) == (tuned.fingerprints, tuned.parameters)


def test_the_shipped_threshold_was_fitted_for_this_engine(engine):
    """If this fails, run benchmarks/thresholds.py with --write."""
    assert load_calibration(SHIPPED_MODEL.with_suffix(".json")).fingerprint == engine.fingerprints.scores


def test_every_number_is_used_and_no_stage_takes_the_defaults():
    code = {path: path.read_text("utf-8") for path in STAGES}
    used = set(re.findall(r"parameters\.(\w+)", "".join(code.values())))
    assert asdict(DEFAULTS).keys() - used == {"feature_revision", "score_revision"}
    assert [path.name for path, text in code.items() if "DEFAULTS" in text] == ["pipeline.py"]


def numbers(nodes):
    """All but those so small that they only keep a quotient defined."""
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return [value for value in values if type(value) in (int, float) and value > 1e-6 and value not in (1, 2)]


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text("utf-8")))


def test_no_stage_keeps_a_tuning_number_to_itself():
    found = {path.stem: Counter(numbers(nodes_of(path))) for path in STAGES}
    assert {stage: counts for stage, counts in found.items() if counts} == LITERALS


def test_every_threshold_has_a_name():
    """Also in the pulse and the check for prints. Nothing stored depends on those, so they name their own."""
    comparisons = (
        node for path in ENGINE.rglob("*.py") for node in nodes_of(path) if isinstance(node, ast.Compare)
    )
    assert [ast.unparse(node) for node in comparisons if numbers([node.left, *node.comparators])] == []
