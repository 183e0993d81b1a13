import doctest
import hashlib
import importlib.metadata
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import fvgui
from fvgui.capture.images import write_image
from fvgui.cli import main
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine
from tests.data_sets import collection, scores_csv
from tests.fingers import BLACK, image
from tests.videos import resting, video


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for placement in range(1, 5):
        write_image(f"ana-{placement}.png", image(1, placement))
    write_image("ben-1.png", image(2, 1))
    write_image("empty.png", BLACK)
    collection(Path("study"))
    scores_csv(Path("bob.csv"), 3)
    video("door.mkv", resting(1, 5), resting(2), resting(1, 6))
    page = (Path(__file__).parents[1] / "docs" / "python-api.md").read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {}, "python-api.md", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted > 10
    assert results.failed == 0


def test_importing_is_light_and_the_api_needs_no_qt():
    script = (
        "import sys, fvgui; assert 'numpy' not in sys.modules; "
        "from fvgui import *; assert 'PySide6' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_reject_cannot_be_mistaken_for_true():
    with pytest.raises(TypeError, match="accepted"):
        bool(fvgui.compare(image(1, 0), image(2, 0)))


def test_arrays_as_other_libraries_give_them(tmp_path):
    grey = image(1, 1)
    for pixels in (grey / 255, grey.astype(int), np.dstack([grey] * 3), np.asfortranarray(grey)):
        assert fvgui.compare(image(1, 0), pixels).accepted
    stack = np.stack([image(1, 0), grey])
    assert fvgui.open_vault(tmp_path).enrol("Ana", "left index", stack).kept == (0, 1)


@pytest.mark.parametrize("thing", [None, np.zeros(5), np.zeros((0, 9)), np.zeros((3, 240, 320)), "gone.png"])
def test_what_is_no_image_is_refused(thing):
    with pytest.raises(fvgui.FvguiError):
        fvgui.extract(thing)


def test_a_foreign_folder_is_refused_on_opening(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(fvgui.FvguiError, match="not a vault"):
        fvgui.open_vault(tmp_path)


def test_an_enrolled_finger_that_is_drawn_in_a_notebook_is_on_the_receipt(tmp_path, monkeypatch):
    notebooks = tmp_path / "notebooks"
    notebooks.mkdir()
    monkeypatch.chdir(notebooks)
    vault = fvgui.open_vault(tmp_path / "vault")
    vault.enrol("Ana", "left-index", image(1, 0))
    stranger = vault.identify(image(2, 0))  # Its picture has the closest finger, which is Ana's.
    assert stranger._repr_png_().startswith(b"\x89PNG")
    assert [Path(each.path) for each in vault.withdraw("Ana").copies] == [Path.cwd()]
    assert stranger._repr_png_() is None


def test_a_participant_without_consent_is_not_drawn_in_a_notebook(tmp_path, caplog):
    vault = fvgui.open_vault(tmp_path / "vault")
    vault.enrol("Ana", "left-index", image(1, 0))
    assert main(["consent", "--person", "Ana", "no", "--vault", str(tmp_path / "vault")]) == 0
    with vault.open_source(video(tmp_path / "door.mkv", resting(1, 5))) as sensor:
        verdicts = [sensor.verify("Ana"), vault.verify("Ana", image(1, 1))]
    verdicts.append(pickle.loads(pickle.dumps(verdicts[-1])))
    assert [(each.accepted, each._repr_png_()) for each in verdicts] == [(True, None)] * 3
    assert caplog.text.count("Ana refused consent") == 2


def test_a_verdict_and_a_result_draw_themselves_and_print_briefly(tmp_path):
    verdict = fvgui.compare(image(1, 0), image(1, 1))
    assert verdict._repr_png_().startswith(b"\x89PNG")
    assert fvgui.compare(image(1, 0), BLACK)._repr_png_() is None
    result = fvgui.evaluate(scores_csv(tmp_path / "scores.csv", 3), name="<b>")
    for shown in (result, result.beside(result)):
        assert ("<svg" in shown._repr_html_(), "<b>" in shown._repr_html_()) == (True, False)
    sample, match = verdict.probe, verdict.match
    values = (
        verdict,
        result,
        sample,
        sample.strip,
        sample.features,
        sample.outline,
        match,
        match.patches,
        match.alignment,
    )
    assert max(len(repr(value)) for value in values) < 160


def test_another_model_is_used_and_a_sample_follows_it(tmp_path):
    for suffix in (".onnx", ".json"):
        shutil.copy(SHIPPED_MODEL.with_suffix(suffix), tmp_path / f"mine{suffix}")
    with (tmp_path / "mine.onnx").open("ab") as file:
        file.write(b"\x32\x01x")  # A doc string, which changes the hash and no weight.
    sample = fvgui.extract(image(1, 0))
    calibration, new_hash = tmp_path / "mine.json", hashlib.sha256((tmp_path / "mine.onnx").read_bytes())
    calibration.write_text(
        calibration.read_text().replace(sample.fingerprint.partition("-")[2], new_hash.hexdigest())
    )
    verdict = fvgui.compare(image(1, 1), sample, model=tmp_path / "mine.onnx")
    assert (verdict.accepted, verdict.probe.fingerprint == sample.fingerprint) == (True, False)
    with pytest.raises(fvgui.FvguiError, match=r"Cannot read .*none"):
        fvgui.extract(sample, model=tmp_path / "none.onnx")


def test_what_the_api_returns_has_a_public_name_and_an_unusable_is_false(tmp_path):
    sample, unusable = fvgui.extract(image(1)), fvgui.extract(BLACK)
    verdict = fvgui.compare(sample, unusable)
    assert (isinstance(sample, fvgui.Sample), bool(sample)) == (True, True)
    assert (isinstance(unusable, fvgui.Unusable), bool(unusable), bool(verdict.probe)) == (True, False, False)
    assert (isinstance(verdict, fvgui.Verdict), verdict.cause) == (True, "no-finger")
    assert isinstance(fvgui.evaluate([1], [0]), fvgui.Result)
    assert list(
        fvgui.open_vault(tmp_path).enrol("Ana", "left-index", [sample, unusable, image(1, 1)]).left_out
    ) == [1]
    assert fvgui.__version__ == importlib.metadata.version("fvgui")


def test_a_kiosk_gets_an_enrolments_progress_as_numbers(tmp_path):
    video(tmp_path / "five.mkv", *(resting(1, placement) for placement in range(5)))
    told, views = [], []
    with fvgui.open_vault(tmp_path / "v").open_source(tmp_path / "five.mkv", on_view=views.append) as sensor:
        sensor.enrol("Ana", "left-index", on_progress=lambda *numbers: told.append(numbers))
        assert sensor.view.placements_needed == 0
    assert told == [(kept, 5) for kept in range(6)]
    assert {(view.placements, view.placements_needed) for view in views} >= set(told[:5])


def test_the_api_works_on_one_thread_and_gives_the_others_back(monkeypatch):
    seen, extract, before = [], Engine.extract, cv2.getNumThreads()

    def threads():
        return cv2.getNumThreads(), {
            pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
        }

    monkeypatch.setattr(Engine, "extract", lambda *given: seen.append(threads()) or extract(*given))
    cv2.setNumThreads(3)
    try:
        with threadpool_limits(2, "blas"):
            outside = threads()
            fvgui.compare(image(1), image(1, 1))
            assert (seen, threads()) == ([(1, {1})] * 2, outside)
    finally:
        cv2.setNumThreads(before)
