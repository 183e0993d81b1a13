import ast
from pathlib import Path

import pytest

from fvgui.engine import parameters
from fvgui.engine.calibration import load_calibration
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine, method_digest

ENGINE = Path(parameters.__file__).parent
NAMES = [name for name in vars(parameters) if name.isupper()]
ARITHMETIC = {0, 0.25, 0.5, 1, 2, 3, 4, 8, 255, 256}
"""Halves, axes, bits and bytes."""
CACHE_SIZES = {32, 1024}


@pytest.mark.parametrize("name", NAMES)
def test_each_number_changes_the_fingerprint(monkeypatch, name):
    before = method_digest()
    monkeypatch.setattr(parameters, name, (getattr(parameters, name), "changed"))
    assert method_digest() != before


def test_a_changed_number_makes_templates_and_calibrations_stale(engine, monkeypatch):
    monkeypatch.setattr(parameters, "SHIFT_COST", 0.02)
    assert Engine().fingerprint not in (engine.fingerprint, engine.calibration.fingerprint)


def test_the_shipped_threshold_was_fitted_for_this_engine(engine):
    """If this fails, run benchmarks/thresholds.py with --write."""
    assert load_calibration(SHIPPED_MODEL.with_suffix(".json")).fingerprint == engine.fingerprint


@pytest.mark.parametrize("path", sorted(ENGINE.glob("*/*.py")), ids=lambda path: path.stem)
def test_no_stage_keeps_a_tuning_number_to_itself(path):
    constants = (
        node.value for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Constant)
    )
    numbers = {value for value in constants if type(value) in (int, float) and value > 1e-6}
    assert numbers <= ARITHMETIC | CACHE_SIZES
