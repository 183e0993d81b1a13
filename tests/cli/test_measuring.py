import json
from pathlib import Path

import pytest

from fvgui.cli import main
from fvgui.engine.pipeline import SHIPPED_MODEL
from fvgui.evaluation.sweeps import SWEEPS
from tests.data_sets import collection


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def results(capsys):
    def results(line):
        assert main([*line.split(), "--json"]) == 0
        return [json.loads(row) for row in capsys.readouterr().out.splitlines()]

    return results


@pytest.fixture
def refusal(capsys):
    def refusal(line):
        assert main(line.split()) == 2
        output = capsys.readouterr()
        assert not output.out
        return output.err

    return refusal


def test_evaluate_prints_one_object_and_writes_its_files(results):
    collection(Path("set"))
    [fields] = results("evaluate set --protocol improvement --impostors 7 --scores s.csv --report r.html")
    assert (fields["images"], fields["fingers"], fields["unusable"], fields["impostors"]) == (20, 4, 0, 7)
    assert [fields[key] for key in ("eer", "fmr", "fnmr", "eer_before", "fnmr_before", "auc")] == [0] * 5 + [
        1
    ]
    header, *rows = Path("s.csv").read_text().splitlines()
    assert (
        header == "probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score,decision"
        ",quality,roll,overlap,cause,turned"
    )
    assert len(rows) == 4 + 7
    assert "Evaluation of set" in Path("r.html").read_text(encoding="utf-8")


def test_evaluate_says_what_it_found_on_standard_error(capsys):
    (collection(Path("set"), visits=(2,)) / "Thumbs.db").touch()
    assert main(["evaluate", "set"]) == 0
    output = capsys.readouterr()
    assert "2 people, 4 fingers, 1 visit, 8 images" in output.err
    assert "Thumbs.db: not an image" in output.err
    assert "0% (0 of 24)" in output.out


def test_evaluate_refuses_before_the_work(refusal):
    collection(Path("set"), visits=(1,))
    assert "no genuine pair" in refusal("evaluate set")
    assert "its folder does not exist" in refusal("evaluate set --scores absent/s.csv")
    assert "at least one impostor" in refusal("evaluate set --impostors 0")


def test_a_vault_that_is_still_to_be_made_stands_for_the_shipped_model(capsys):
    collection(Path("set"), visits=(2,))
    assert main(["evaluate", "set", "--vault", "absent"]) == 0
    assert "no vault" in capsys.readouterr().err
    assert not Path("absent").exists()


def test_study_measures_and_plots_every_sweep_without_replacing_an_earlier_one(results):
    collection(Path("set"), people=4, visits=(2,))
    Path("fvgui-study.html").write_text("earlier")
    rows = results("study set --impostors 12 --table t.csv")
    assert [(row["sweep"], row["value"]) for row in rows] == [(s.name, v) for s in SWEEPS for v in s.values]
    assert {row["eer"] for row in rows if row["default"]} == {0}
    assert Path("fvgui-study.html").read_text() == "earlier"
    page = Path("fvgui-study-2.html").read_text(encoding="utf-8")
    assert (page.count("<svg"), "The paper: Large beats small" in page) == (len(SWEEPS), True)
    assert len(Path("t.csv").read_text(encoding="utf-8").splitlines()) == 1 + len(rows)


def test_a_studys_trial_is_that_evaluation(results):
    collection(Path("set"), visits=(2,))
    icp = results("study set --sweep registration --scores study.csv")[0]
    [alone] = results("evaluate set --registration icp --scores alone.csv")
    assert (icp["value"], icp["d_prime"], icp["eer_bound"]) == ("icp", alone["d_prime"], alone["eer_bound"])
    assert Path("study-1.csv").read_bytes() == Path("alone.csv").read_bytes()


def test_calibration_holds_for_one_vault_and_can_be_undone(results, engine):
    collection(Path("set"), people=10, visits=(2,))
    pair = "compare set/p0/left-index/visit-1/1.pgm set/p0/left-index/visit-1/2.pgm"
    [fit] = results("calibrate set --fmr 1% --vault v")
    assert (fit["calibrated"], fit["false_match_rate"], fit["impostors"]) == (True, 0.01, 760)
    assert 0 < fit["fmr"] <= 0.01
    assert results("calibrate --show --vault v")[0]["threshold"] == fit["threshold"]
    assert results(f"{pair} --vault v")[0]["threshold"] == fit["threshold"]
    assert results(pair)[0]["threshold"] == engine.calibration.threshold != fit["threshold"]
    [undone] = results("calibrate --undo --vault v")
    assert (undone["calibrated"], undone["threshold"]) == (False, engine.calibration.threshold)


def test_another_models_calibration_is_refused_until_it_has_its_own(results, refusal):
    collection(Path("set"), people=10, visits=(2,))
    # A doc string, which changes the hash and no weight.
    Path("mine.onnx").write_bytes(SHIPPED_MODEL.read_bytes() + b"\x32\x01x")
    Path("mine.json").write_bytes(SHIPPED_MODEL.with_suffix(".json").read_bytes())
    pair = "compare set/p0/left-index/visit-1/1.pgm set/p0/left-index/visit-1/2.pgm --model mine.onnx"
    assert "belongs to another model" in refusal(pair)
    [fit] = results("calibrate set --fmr 1% --model mine.onnx")
    assert results(pair)[0]["threshold"] == fit["threshold"]
    assert "leave out --model" in refusal("calibrate set --model shipped")


def test_calibrate_refuses_a_set_too_small_and_changes_nothing(refusal):
    collection(Path("set"), people=10, visits=(2,))
    assert "needs 3,000 usable impostor pairs" in refusal("calibrate set --fmr 0.001 --vault v")
    for path in Path("set/p0").rglob("*.pgm"):
        path.write_bytes(b"")
    assert "has 612 from 18" in refusal("calibrate set --fmr 1% --vault v")
    assert not Path("v").exists()
