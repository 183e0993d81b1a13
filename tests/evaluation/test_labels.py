"""Folders whose names do not say what they seem to."""

import shutil
from itertools import product

import pytest

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.short_names import short_name
from fvgui.datasets.survey import survey_folder
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.options import Options, Protocol
from fvgui.evaluation.report.measures import result_rows
from tests.data_sets import collection, filed, named


def measured(engine, folder, pattern="", protocol=Protocol.PAIRS):
    return evaluate(engine, survey_folder(folder, pattern), Options(protocol))


def laid_out(folder, form):
    names = {
        form.format(p=f"p{p}", f=f"f{f}", v=v + 1, i=i): (1 + 2 * p + f, 2 * v + i)
        for p, f, v, i in product(range(2), repeat=4)
    }
    return filed(folder, names)


@pytest.mark.parametrize(
    ("form", "cause", "pattern"),
    [
        ("day{v}/{p}{f}/{i}.png", "several names", "{visit}/{finger}/*"),
        ("{p}/{f}_{v}_{i}.png", "filed as one", "{person}/{finger}_*_*"),
        ("day{v}/{p}_{f}_{i}.png", "several names", "{visit}/{person}_{finger}_*"),
    ],
)
def test_wrong_labels_give_no_rates_but_the_pattern_that_fits(engine, tmp_path, form, cause, pattern):
    with pytest.raises(DataSetError, match=cause) as refusal:
        measured(engine, laid_out(tmp_path, form))
    assert str(refusal.value).endswith(f"The likely pattern is {pattern}")
    result = measured(engine, tmp_path, pattern)
    assert (len(result.survey.fingers), result.eer) == (4, 0)


def test_a_visit_above_the_finger_is_a_visit(tmp_path):
    survey = survey_folder(laid_out(tmp_path, "Session{v}/FingerVein/{p}{f}/{p}{f}_{i}.bmp"))
    assert (len(survey.fingers), survey.visits) == (4, 2)


def test_scut_has_several_fingers_in_a_folder(tmp_path):
    names = (f"real/{p}/{p}_{f}_{v}_0_{light}.bmp" for p, f, v, light in product("12", "123456", "01", "12"))
    survey = survey_folder(named(tmp_path, *names))
    assert (survey.people, len(survey.fingers), survey.visits) == (2, 12, 2)


def test_plusvein_is_read_as_sensors_and_a_finger_has_two_sides(tmp_path):
    kinds = product(("Laser", "LED"), ("PALMAR", "DORSAL"), ("001", "002"))
    names = (f"PLUS-FV3-{k}/{s}/01/{p}/PLUS-FV3-{k}_{s}_{p}_01_02_01.png" for k, s, p in kinds)
    survey = survey_folder(named(tmp_path, *names))
    assert (len(survey.fingers), len({entry.sensor for entry in survey.entries})) == (4, 4)


def test_one_folder_filed_twice_and_its_copies_are_named(engine, tmp_path):
    collection(tmp_path, people=5, visits=(2,))
    shutil.copytree(tmp_path / "p0/left-index", tmp_path / "p9/left-index")
    result = measured(engine, tmp_path)
    assert result.twins == {"p9/left-index": "p0/left-index"}
    assert result.intake.copies["p9/left-index/visit-1/2.pgm"].endswith("as p0/left-index/visit-1/2.pgm")
    erring = {
        kind: {p.name: p.false_matches for p in result.breakdown[kind]} for kind in ("person", "finger")
    }
    assert erring == {"person": {"p0": 4, "p9": 4}, "finger": {"p0/left-index": 4, "p9/left-index": 4}}
    assert sum(part.genuine for part in result.breakdown["quality"]) == 11
    assert result.best_impostor == result.table.scores[~result.table.is_genuine].max()


@pytest.mark.parametrize(
    ("protocol", "genuine"),
    [
        (Protocol.PAIRS, {"Within sensors": 8, "Across sensors": 16, "s1": 4, "s1 × s2": 16, "s2": 4}),
        (Protocol.TEMPLATES, {"Within sensors": 4, "Across sensors": 8, "s1": 4, "s1 × s2": 8}),
    ],
)
def test_rates_within_and_across_sensors_stand_apart(engine, tmp_path, protocol, genuine):
    result = measured(
        engine, laid_out(tmp_path, "s{v}/{p}/{f}_{i}.png"), "{sensor}/{person}/{finger}_*", protocol
    )
    assert {part.name: part.genuine for part in result.breakdown["sensor"]} == genuine
    assert f"of {genuine['Across sensors']})" in dict(result_rows(result))["Across sensors"]


@pytest.mark.parametrize("end", ["Ana/left-index/visit-1/001.png", "001_L_1.png", "any/other/name.png"])
def test_a_shortened_path_keeps_the_person(tmp_path, end):
    assert short_name(tmp_path / end) == end
