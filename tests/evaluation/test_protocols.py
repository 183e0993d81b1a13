import csv

import numpy as np
import pytest

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.lists import survey_lists
from fvgui.datasets.survey import survey_folder
from fvgui.domain.errors import FvguiError
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.options import LISTS, Options
from fvgui.evaluation.plan import plan_for
from fvgui.evaluation.report.measures import json_fields
from fvgui.evaluation.score_file import read_scores, write_scores
from tests.data_sets import collection, filed, named

VERA_PEOPLE = sorted(set(range(1, 125)) - {7, 41, *range(43, 50), 61, 64, 68, 88, 100})
HEADER = "path,subject_id,template_id\n"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    vera = (f"full/bf/{p:03}-F/{p:03}_{hand}_{n}.png" for p in VERA_PEOPLE for hand in "LR" for n in (1, 2))
    utfvp = (f"{p + 1:04}_{f + 1}_{n + 1}_120509-141536.png" for p, f, n in np.ndindex(60, 6, 4))
    sets = {"vera": vera, "utfvp": utfvp}
    return {name: survey_folder(named(tmp_path_factory.mktemp(name), *sets[name])) for name in sets}


@pytest.mark.parametrize(
    ("protocol", "counts"),
    [
        ("vera-nom", [(220, 48_180)]),
        ("vera-fifty", [(100, 9_900)]),
        ("vera-b", [(432, 46_224)]),
        ("vera-full", [(880, 192_720)]),
        ("utfvp-nom", [(108 * 4, 216 * 214), (192 * 4, 384 * 382)]),
        ("utfvp-nom-left-ring", [(18 * 4, 36 * 34), (32 * 4, 64 * 62)]),
        ("utfvp-full", [(1440 * 4, 1440 * 1436)]),
        ("utfvp-full-right-index", [(240 * 4, 240 * 236)]),
        ("utfvp-1vsall", [(1300 * 3, 1300 * 1296)]),
    ],
)
def test_a_published_protocol_has_its_published_pairs(published, protocol, counts):
    plan = plan_for(published[protocol.split("-")[0]], Options(protocol))
    assert [(len(each.genuine), len(each.impostor)) for each in (plan.development, plan) if each] == counts
    assert not plan.warning


def test_a_part_of_a_set_is_measured_with_a_warning_and_another_set_is_refused(tmp_path, published):
    part = survey_folder(named(tmp_path, "001_L_1.png", "001_L_2.png", "001_R_1.png"))
    assert "440 images, and this folder gives it 3" in plan_for(part, Options("vera-nom")).warning
    with pytest.raises(DataSetError, match="needs the images of UTFVP"):
        plan_for(published["vera"], Options("utfvp-nom"))
    with pytest.raises(FvguiError, match="names its own pairs"):
        Options("vera-nom", impostors=100)


def test_fvc_and_across_visits(tmp_path):
    names = (f"f{finger}/visit-{visit}/{n}.png" for finger, visit, n in np.ndindex(4, 2, 2))
    survey = survey_folder(named(tmp_path, *names))
    fvc, across = (plan_for(survey, Options(protocol)) for protocol in ("fvc", "across-visits"))
    assert (len(fvc.genuine), len(fvc.impostor)) == (4 * 6, 6)
    firsts = {fvc.probes[side].name for side in np.concatenate(fvc.space.sides(fvc.impostor))}
    assert firsts == {f"f{finger}/visit-0/0.png" for finger in range(4)}
    assert (len(across.genuine), len(across.impostor)) == (4 * 4, 8 * 6)
    assert {side.images[0].visit for side in across.probes} == {"1"}


def write_lists(home, person):
    """Each finger has a template of two images and one of one, and two probes. No path has a suffix."""
    home.mkdir(parents=True)
    fingers = [f"p{person}/{finger}" for finger in ("right-ring", "left-index")]
    enrolled = (f"{f}/visit-1/{n},{f},{f}-{n // 3}\n" for f in fingers for n in (1, 2, 3))
    (home / "for_enrolling.csv").write_text(HEADER + "".join(enrolled))
    probes = (f"{f}/visit-2/{n},{f},{f}+{n}\n" for f in fingers for n in (1, 2))
    (home / "for_probing.csv").write_text(HEADER.replace("path", "key") + "".join(probes))


@pytest.fixture
def lists(tmp_path):
    collection(tmp_path / "set")
    for person, group in enumerate(("dev", "eval")):
        write_lists(tmp_path / "lists" / group, person)
    return tmp_path / "lists"


@pytest.mark.parametrize("features", ["descriptors", "wide-line"])
def test_eval_is_judged_at_the_threshold_from_dev(engine, lists, tmp_path, features):
    result = evaluate(engine, survey_lists(tmp_path / "set", lists), Options(LISTS, features=features))
    fields, threshold = json_fields(result), result.development.scores.eer_threshold
    assert (fields["genuine"], fields["impostors"], fields["dev"]["genuine"]) == (8, 8, 8)
    errors = (result.scores.genuine < threshold).mean(), (result.scores.impostor >= threshold).mean()
    assert fields["hter"] == np.mean(errors)
    assert [side.finger[:2] for side in result.table.probes] == ["p1"] * 4
    assert [len(side.images) for side in result.table.references] == [2, 1, 2, 1]
    assert [path.name for path in write_scores(result, tmp_path / "s.csv")] == ["s.csv", "s-dev.csv"]


def test_listed_pairs_and_a_probe_of_several_images(engine, lists, tmp_path):
    ring, index = "p1/right-ring", "p1/left-index"
    every = evaluate(engine, survey_lists(tmp_path / "set", lists), Options(LISTS)).table
    rows = (f"{ring}/visit-2/{n}.PGM,{ring},both\n".replace("/visit", "\\visit") for n in (1, 2))
    (lists / "eval/for_probing.csv").write_text(HEADER + "".join(rows))
    (lists / "eval/for_matching.csv").write_text(
        f"enroll_template_id;probe_template_id\n{index}-1;both\n{ring}-0;both\n"
    )
    scores = evaluate(engine, survey_lists(tmp_path / "set", lists), Options(LISTS)).scores
    of_template = every.is_genuine & every.values(lambda side: side.name == f"{ring}-0")[0]
    assert (len(scores.impostor), scores.genuine.tolist()) == (
        1,
        [pytest.approx(every.scores[of_template].max())],
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("for_probing.csv", HEADER + "p0/gone,a,b\n", "Line 2 .* names p0/gone, which is not in"),
        ("for_probing.csv", HEADER + "visit-2/1,a,b\n", "visit-2/1 could be"),
        ("for_probing.csv", HEADER + "../lists/x,a,b\n", "which is not in"),
        ("for_probing.csv", HEADER + "p0/left-index/visit-2/1,,b\n", "Line 2 .* no subject_id"),
        ("for_probing.csv", HEADER, "lists no image"),
        ("for_matching.csv", "enroll_template_id,probe_template_id\nx,y\n", "Line 2 .* x, which no list has"),
    ],
)
def test_a_bad_list_is_refused_with_its_line(lists, tmp_path, name, text, cause):
    (lists / "dev" / name).write_text(text)
    with pytest.raises(FvguiError, match=cause):
        survey_lists(tmp_path / "set", lists)


def test_across_visits_takes_halves_where_there_is_one_visit(tmp_path):
    survey = survey_folder(named(tmp_path, *(f"f{finger}/{n}.png" for finger, n in np.ndindex(2, 5))))
    plan = plan_for(survey, Options("across-visits"))
    assert [side.name for side in plan.references] == ["f0/0.png", "f0/1.png", "f1/0.png", "f1/1.png"]
    assert len(plan.genuine) == 2 * 2 * 3


@pytest.mark.parametrize("features", ["descriptors", "wide-line"])
def test_a_score_file_holds_the_attacks_and_keeps_them_out_of_the_rates(engine, tmp_path, features):
    live = {f"bf/00{finger}_L_{n}.png": (finger, n) for finger in (1, 2) for n in (1, 2)}
    folder = filed(tmp_path / "set", live | {"pa/001_L_1.png": (1, 3), "pa/002_L_1.png": (5, 0)})
    result = evaluate(engine, survey_folder(folder), Options(features=features))
    write_scores(result, tmp_path / "s.csv")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    attacks = [row["probe_template_id"] for row in rows if row["probe_attack_type"]]
    assert attacks == ["pa/001_L_1.png"] * 2 + ["pa/002_L_1.png"] * 2
    for fields in map(json_fields, (result, read_scores(tmp_path / "s.csv"))):
        assert (fields["genuine"], fields["attacks_accepted"], fields["iapmr"]) == (
            2,
            ["pa/001_L_1.png"],
            0.5,
        )
