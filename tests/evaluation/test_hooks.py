"""A class that learns, enrols, takes settings and gives local scores."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import fvgui
from fvgui.cli import main
from tests.data_sets import collection, filed
from tests.fingers import image

LEARNER = """\
import numpy as np


class Learner:
    offset = 0

    def __init__(self, alpha=0.5):
        self.alpha = alpha

    def fit(self, fingers):
        self.offset = 100 * len(fingers) + 10 * len(fingers[0])

    def extract(self, sample):
        return 1.0

    def enrol(self, features):
        return self.alpha * len(features)

    def score(self, reference, probe):
        return self.offset + reference

    def local_scores(self, reference, probe):
        return [[0.25, np.nan], [0.5, 0.75]]
"""
METHOD = "learner.py:Learner"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    collection(Path("set"), visits=(2, 1))
    filed(Path("others"), {f"{finger}/{n}.pgm": (finger, n) for finger in (7, 8, 9) for n in (0, 1)})
    Path("learner.py").write_text(LEARNER)


@pytest.mark.parametrize("processes", [1, 2])
def test_fit_is_given_the_training_fingers_and_what_it_learns_reaches_every_process(processes):
    result = fvgui.evaluate("set", features=METHOD, train="others", processes=processes)
    assert (set(result.genuine), result.trained_fingers) == ({321}, 3)


def test_enrol_fuses_by_the_classes_own_rule_with_its_own_setting():
    for settings, score in (({}, 1), ({"alpha": 0.25}, 0.5), ({"template": "single"}, 0.5)):
        assert set(fvgui.evaluate("set", features=METHOD, protocol="templates", **settings).genuine) == {
            score
        }


def test_a_person_in_both_sets_is_refused_by_name_or_by_their_veins():
    shutil.copytree("set/p1", "named/p1")
    with pytest.raises(fvgui.FvguiError, match=r"also tested.*name p1"):
        fvgui.evaluate("set", features=METHOD, train="named")
    filed(Path("others"), {"renamed/0.pgm": (2, 5)})
    with pytest.raises(fvgui.FvguiError, match="renamed matches the tested p0/right-ring"):
        fvgui.evaluate("set", features=METHOD, train="others")


def test_bobs_training_list_is_used_and_checked():
    def write(name, person, images):
        fingers = f"p{person}/left-index", f"p{person}/right-ring"
        rows = (f"{finger}/{each},{finger},{finger}{each}\n" for finger in fingers for each in images)
        Path("lists", name).parent.mkdir(parents=True, exist_ok=True)
        Path("lists", name).write_text("path,subject_id,template_id\n" + "".join(rows))

    write("dev/for_enrolling.csv", 0, ["visit-1/1"])
    write("dev/for_probing.csv", 0, ["visit-2/1"])
    write("train/for_background_model.csv", 1, ["visit-1/1", "visit-1/2", "visit-2/1"])
    assert set(fvgui.evaluate("set", features=METHOD, lists="lists").genuine) == {231}
    assert fvgui.evaluate("set", lists="lists").trained_fingers == 0
    write("train/for_background_model.csv", 0, ["visit-1/2"])
    with pytest.raises(fvgui.FvguiError, match="also tested"):
        fvgui.evaluate("set", features=METHOD, lists="lists")


def test_training_goes_to_the_methods_that_learn_and_one_must(capsys):
    assert main(["evaluate", "set", "--train", "others", "--features", "wide-line"]) == 2
    assert "does not learn" in capsys.readouterr().err
    assert main(f"evaluate set --train others --features wide-line --features {METHOD} --json".split()) == 0
    assert [json.loads(line)["trained_fingers"] for line in capsys.readouterr().out.splitlines()] == [0, 3]


def test_local_scores_are_drawn_in_place_of_ours():
    pair = "set/p0/left-index/visit-1/1.pgm set/p0/left-index/visit-1/2.pgm"
    assert main(f"compare {pair} --features {METHOD} --patches p.csv --figure f.svg".split()) == 0
    rows = list(csv.DictReader(Path("p.csv").read_text().splitlines()))
    assert [(row["probe_x"], row["probe_y"], float(row["score"])) for row in rows] == [
        ("0", "0", 0.25),
        ("0", "32", 0.5),
        ("64", "32", 0.75),
    ]
    assert "Learner" in Path("f.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["vein-maps", "patch-cnn"])
def test_the_papers_methods_show_where_an_owner_agrees(name):
    owner, stranger = (fvgui.compare(image(1), each, features=name) for each in (image(1, 1), image(2)))
    assert owner.match.patches.scores.mean() > stranger.match.patches.scores.mean() + 0.2
    assert owner._repr_png_().startswith(b"\x89PNG")


def test_a_method_with_no_local_scores_still_compares():
    verdict = fvgui.compare(image(1), image(1, 1), features="wide-line")
    assert (len(verdict.match.patches.scores), 0 < verdict.score < 0.5) == (0, True)
    assert verdict._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("given", ["[1, 2]", "'high'", "fvgui.PatchScores([[0, 0, 8, 8]], [], [1])"])
def test_local_scores_that_are_no_map_are_refused(given):
    source = "import fvgui\n" + LEARNER.replace("[[0.25, np.nan], [0.5, 0.75]]", given)
    Path("learner.py").write_text(source)
    with pytest.raises(fvgui.FvguiError, match=r"local_scores|PatchScores"):
        fvgui.compare(image(1), image(1, 1), features=METHOD)
