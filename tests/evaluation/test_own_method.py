import json
import pickle

import cv2
import numpy as np
import pytest

import fvgui
from fvgui.capture.images import read_image, write_image
from fvgui.cli import main
from tests.data_sets import OWN_METHOD, collection
from tests.fingers import BLACK, image


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    collection(tmp_path / "set", visits=(1, 1))
    (tmp_path / "mine.py").write_text(OWN_METHOD)
    return tmp_path


def test_each_method_gives_one_result_in_order_in_any_number_of_processes(home, capsys):
    methods = ["--features", "mine.py:Mine", "--features", "wide-line"]
    assert main(["evaluate", "set", "--json", *methods]) == 0
    assert main(["evaluate", "set", "--json", *methods[:2], "--processes", "2"]) == 0
    own, classic, parallel = map(json.loads, capsys.readouterr().out.splitlines())
    assert (own["features"], classic["features"], own["threshold"]) == ("mine.py:Mine", "wide-line", None)
    assert own["d_prime"] == pytest.approx(parallel["d_prime"])
    assert classic["differences"][0]["basis"] == "pairs"


def test_an_unusable_image_never_outranks_negative_scores(home):
    write_image(home / "set/p0/left-index/visit-1/1.pgm", BLACK)
    result = fvgui.evaluate("set", features="mine.py:Mine")
    assert result.impostor.max() < 0
    assert result.genuine[0] == result.impostor[0] == result.impostor[5]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("return -", "return 1 / 0 - ", 'mine.py", line 16, in score\n    return 1 / 0'),
        ("return -", "raise SystemExit(0) #", "Mine.score failed"),
        ("return -", "return None #", "gave None. It must give one finite number"),
        ("return -", "return np.nan * ", "It must give one finite number"),
        ("return Profile", "return lambda: ", "Pickling the result of Mine.extract failed"),
        ("import numpy", "import nosuchthing", "line 3, in <module>"),
        ("class Mine:", "class Mine", "SyntaxError"),
        ("class Mine:", "class Ours:", "as in mine.py:Ours"),
        ("def score", "def compare", "Mine has no score"),
    ],
)
def test_a_fault_in_the_class_is_shown_where_it_lies(home, capsys, old, new, told):
    (home / "mine.py").write_text(OWN_METHOD.replace(old, new))
    assert main(["evaluate", "set", "--features", "mine.py:Mine"]) == 2
    errors = capsys.readouterr().err
    assert (told in errors, "own.py" in errors) == (True, False)


def test_two_arrays_are_a_result():
    result = fvgui.evaluate([2, 4, 5, 6, np.nan], np.array([[0, 1], [1, 3]]))
    assert (result.eer, result.unscored, result.table.records[0]["genuine"]) == (0.25, 1, 4)
    [curve] = result.plots()["det"].axes[0].lines
    assert (0.25, 0.25) in map(tuple, curve.get_xydata().tolist())
    for arrays in ([[], [1]], [[1], ["x"]], [[1], [np.inf]], [[1]]):
        with pytest.raises(fvgui.FvguiError):
            fvgui.evaluate(*arrays)


def test_extract_writes_each_stage(home, engine):
    (home / "loose").mkdir()
    for name, pixels in (("a.png", image(1)), ("a.tif", image(1).astype(np.uint16) * 257), ("b.png", BLACK)):
        write_image(home / "loose" / name, pixels)
    arguments = [
        "extract",
        "loose",
        "out",
        "--size",
        "96x40",
        "--features",
        "wide-line",
        "--features",
        "mine.py:Mine",
    ]
    assert main(arguments) == 0
    sample, out = engine.extract(image(1)), home / "out"
    assert sorted(path.name for path in out.glob("*mask*")) == ["a.png-mask.png", "a.tif-mask.png"]
    mask, strip = read_image(out / "a.png-mask.png") > 0, sample.strip
    assert mask[strip.frame_y[32, 8:-8].astype(int), strip.frame_x[32, 8:-8].astype(int)].all()
    assert 0.2 < mask.mean() < 0.8
    region, deep = read_image(out / "a.png-region.png"), read_image(out / "a.tif-region.png")
    assert (region.shape, deep.dtype, read_image(out / "a.png-veins.png").shape) == (
        (40, 96),
        np.uint16,
        (40, 96),
    )
    assert (
        np.corrcoef(region.ravel(), cv2.resize(strip.brightness * strip.inside, (96, 40)).ravel())[0, 1]
        > 0.97
    )
    assert np.array_equal(np.load(out / "a.png-features.npz")["bits"], sample.features.bits)
    assert pickle.loads((out / "a.png-Mine.pickle").read_bytes()).values.shape == (8, 9)
    assert (out / "images.csv").read_text().splitlines()[3].startswith("b.png,,,")
    assert main(arguments) == main(["extract", "loose", "loose/out"]) == 2
