"""Every setting works in `compare`, `evaluate` and Python, and repeats."""

import json
from pathlib import Path

import pytest

import fvgui
from fvgui.cli import main
from fvgui.domain.match import Fusion, MatchSettings, Registration
from tests.data_sets import collection

A, B, STRANGER = (
    f"set/p0/{name}.pgm" for name in ("left-index/visit-1/1", "left-index/visit-1/2", "right-ring/visit-1/1")
)
CHANGES = "--fusion vote --patch 12x24 --overlap 25% --registration global"
CHANGED = MatchSettings(12, 24, 0.25, Fusion.VOTE, Registration.GLOBAL)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    collection(Path("set"), visits=(3, 1))


@pytest.fixture
def results(capsys):
    def results(line, status=0):
        assert main([*line.split(), "--json"]) == status
        return [json.loads(row) for row in capsys.readouterr().out.splitlines()]

    return results


def test_the_three_front_ends_give_the_engines_score(results, engine):
    expected = engine.match(*(fvgui.extract(each).features for each in (A, B)), CHANGED).score
    settings = {"fusion": "vote", "patch": (12, 24), "overlap": 0.25, "registration": "global"}
    pairs = fvgui.evaluate("set", **settings).pairs.records
    [scored] = (p["score"] for p in pairs if (f"set/{p['reference']}", f"set/{p['probe']}") == (A, B))
    [compared] = results(f"compare {A} {B} {CHANGES}")
    assert [scored, compared["score"], fvgui.compare(A, B, **settings).score] == pytest.approx([expected] * 3)
    [evaluated] = results(f"evaluate set {CHANGES}")
    assert (evaluated["patch"], evaluated["fusion"], evaluated["threshold"]) == ("12x24", "vote", None)


def test_no_setting_changes_a_decision(results):
    """One small patch that may move far makes any two fingers look alike."""
    [row] = results(f"compare {A} {STRANGER} --fusion vote --patch 4x4 --local-range 8", status=1)
    assert (row["decision"], row["threshold"], row["false_match_rate"]) == ("reject", None, None)
    usual, vote = results(f"compare {A} {B} --fusion mean --fusion vote")
    assert (usual["threshold"] > 0, usual["score"] != vote["score"]) == (True, True)


def test_settings_repeat_and_go_to_the_methods_and_protocols_that_have_them(results):
    rows = results("evaluate set --features descriptors --features wide-line --fusion mean --fusion vote")
    assert [row["name"] for row in rows] == [
        "set, descriptors, mean",
        "set, descriptors, vote",
        "set, wide-line",
    ]
    rows = results("evaluate set --protocol pairs --protocol templates --alpha 0 --alpha 1")
    assert [row["name"] for row in rows] == [
        "set, pairs",
        "set, templates, alpha 0.0",
        "set, templates, alpha 1.0",
    ]
    assert rows[1]["d_prime"] != rows[2]["d_prime"]


def test_alpha_changes_the_template_papers_templates():
    low, high = (fvgui.evaluate("set", protocol="templates", features="vein-maps", alpha=a) for a in (0, 1))
    assert (low.alpha, low.genuine.tolist() != high.genuine.tolist()) == (0, True)


def test_templates_repeat_and_results_take_names(results):
    line = "evaluate set --protocol templates --template single --template average --template weighted"
    rows = results(f"{line} --name a --name b --name c --scores s.csv")
    assert [(row["name"], row["template"]) for row in rows] == [
        ("a", "single"),
        ("b", "average"),
        ("c", "weighted"),
    ]
    assert Path("s-1.csv").read_bytes() != Path("s-3.csv").read_bytes()
    assert "There are 3" in results(f"{line} --name a", status=2)[0]["reason"]


def test_a_saved_run_keeps_its_settings(results):
    [first] = results(f"evaluate set {CHANGES} --save run.fvrun")
    assert results("evaluate run.fvrun") == [first]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--patch 87x210", "from 4x4 to 32x64"),
        ("--patch 8", "a height and a width"),
        ("--overlap 1", "from 0 to 0.9"),
        ("--overlap nan", "from 0 to 0.9"),
        ("--fusion best", "mean, vote, fixed-far"),
        ("--alpha 0.5", "makes no template"),
        ("--features wide-line --fusion vote", "wide-line has no setting fusion"),
        ("--features patch-cnn --steps 5", "applies to training"),
    ],
)
def test_a_setting_that_cannot_hold_is_refused(results, options, cause):
    assert cause in results(f"evaluate set {options}", status=2)[0]["reason"]


def test_enrol_is_spelled_either_way(results):
    assert results(f"enrol --person Ana --finger left-index {A} {B} --vault v")[0]["samples"] == 2
