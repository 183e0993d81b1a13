import csv
import multiprocessing
from collections import Counter
from dataclasses import replace
from html import escape

import numpy as np
import pytest

from fvgui.capture.images import read_image, write_image
from fvgui.datasets.progress import Cancelled, Progress
from fvgui.datasets.survey import survey_folder
from fvgui.domain.errors import FvguiError
from fvgui.domain.match import MINIMUM_SCORE
from fvgui.domain.person import Label
from fvgui.domain.template import TemplateKind
from fvgui.domain.verdict import Claim
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.evaluation import scoring
from fvgui.evaluation.comparison import side_by_side
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.options import Gate, Options, Protocol
from fvgui.evaluation.plan import assign_roles
from fvgui.evaluation.report.evaluation_page import write_report
from fvgui.evaluation.report.measures import json_fields
from fvgui.evaluation.score_file import write_scores
from fvgui.people.compare import compare
from fvgui.people.people import People
from tests.data_sets import collection, named
from tests.fingers import BLACK, image, marked
from tests.names import MARKUP

PAIRS, TEMPLATES, IMPROVEMENT = Options(), Options(Protocol.TEMPLATES), Options(Protocol.IMPROVEMENT)
FINGER = "p0/left-index"


@pytest.fixture
def folder(tmp_path):
    """Four fingers of two people, with three images and then two."""
    return collection(tmp_path / "set")


@pytest.fixture
def run(engine, folder):
    return lambda options=PAIRS, **choices: evaluate(engine, survey_folder(folder), options, **choices)


def rows_of(evaluation, folder):
    write_scores(evaluation, folder.parent / "scores.csv")
    with (folder.parent / "scores.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_each_row_is_what_compare_gives(engine, folder, run, monkeypatch):
    monkeypatch.setattr(scoring, "_REFERENCES_PER_JOB", 7)
    monkeypatch.setattr(scoring, "_PAIRS_PER_JOB", (11, 11))
    rows = rows_of(run(Options(impostors=25)), folder)
    assert Counter(row["probe_subject_id"] == row["bio_ref_subject_id"] for row in rows) == {
        True: 40,
        False: 25,
    }
    samples = {
        path.relative_to(folder).as_posix(): engine.extract(read_image(path))
        for path in folder.rglob("*.pgm")
    }
    for row in rows:
        verdict = compare(engine, samples[row["bio_ref_template_id"]], samples[row["probe_template_id"]])
        assert (float(row["score"]), row["decision"]) == (pytest.approx(verdict.score), verdict.decision)


def test_swapped_images_are_named_and_still_count(folder, run):
    assert run().misfiled == {}
    names = f"{FINGER}/visit-1/2.pgm", "p0/right-ring/visit-2/1.pgm"
    first, second = (read_image(folder / name) for name in names)
    write_image(folder / names[0], second)
    write_image(folder / names[1], first)
    evaluation = run()
    assert tuple(evaluation.misfiled) == names
    assert evaluation.misfiled[names[1]].startswith(f"It matches {FINGER},")
    assert evaluation.scores.false_matches(evaluation.threshold) == 8


def test_one_persons_pairs_are_sampled_apart(run):
    assert len(run().same_person.impostor) == 2 * 5 * 5
    evaluation = run(Options(impostors=5, searches=3))
    assert (len(evaluation.scores.impostor), len(evaluation.same_person.impostor)) == (5, 5)
    assert evaluation.searches == 3
    assert evaluation.table.is_counted.sum() == 45 < len(evaluation.table.scores)
    genuine, impostor = map(np.nanmean, evaluation.heatmaps)
    assert genuine > impostor + 0.2


@pytest.mark.parametrize(("options", "times"), [(Options(impostors=5), 1), (IMPROVEMENT, 2)])
def test_an_image_is_extracted_once_and_again_only_to_be_enrolled(engine, run, monkeypatch, options, times):
    seen, extract = [], engine.extract
    monkeypatch.setattr(
        engine, "extract", lambda frame, glass=None: seen.append(frame) or extract(frame, glass)
    )
    run(options)
    assert len(seen) == times * 20


def test_an_unusable_image_is_kept_at_the_minimum_score(folder, run):
    write_image(folder / FINGER / "visit-1/1.pgm", BLACK)
    (folder / "p1/left-index/visit-1/1.pgm").write_bytes(b"")
    evaluation = run()
    fields = json_fields(evaluation)
    assert (fields["images"], fields["unusable"], fields["genuine"], fields["impostors"]) == (20, 2, 40, 150)
    assert (fields["fnmr"], fields["fmr"]) == (8 / 40, 0)
    assert evaluation.intake.unusable["p1/left-index/visit-1/1.pgm"] == "The file is empty."
    retries = [float(row["score"]) for row in rows_of(evaluation, folder) if row["decision"] == "retry"]
    assert retries == [MINIMUM_SCORE] * (19 + 18)


@pytest.mark.parametrize("options", [TEMPLATES, IMPROVEMENT])
def test_templates_score_as_verify_does(engine, folder, run, tmp_path, options):
    people, label = People(tmp_path / "vault", engine), Label.parse("p0", "left-index")
    samples = [people.extract(read_image(path)) for path in sorted((folder / FINGER).rglob("*.pgm"))]
    people.enrol(label, samples[:3])
    if options is IMPROVEMENT:
        assert people.decide(samples[3], Claim("p0")).improved
    verdict = people.decide(samples[4], Claim("p0"), learn=False)
    scores = {
        (row["bio_ref_template_id"], row["probe_template_id"]): row for row in rows_of(run(options), folder)
    }
    assert len(scores) == 4 * 4 * (1 if options is IMPROVEMENT else 2)
    # Other fingers have a 1% say in the weights, and this vault holds none.
    assert float(scores[FINGER, f"{FINGER}/visit-2/2.pgm"]["score"]) == pytest.approx(verdict.score, abs=0.01)


def test_before_is_the_enrolled_template_on_the_same_probes(folder, run):
    improved, plain = run(IMPROVEMENT), rows_of(run(TEMPLATES), folder)
    same = [r for r in plain if r["probe_template_id"].endswith("2.pgm") and r["decision"] == "accept"]
    assert improved.before.genuine.tolist() == sorted(float(row["score"]) for row in same)
    assert improved.scores.genuine.sum() > improved.before.genuine.sum()


def test_the_real_gate_stops_a_mislabelled_probe_that_true_labels_learn(folder, run):
    write_image(folder / FINGER / "visit-2/1.pgm", image(9, 0))
    assert run(IMPROVEMENT).intake.learned == 3
    assert run(replace(IMPROVEMENT, gate=Gate.LABELS)).intake.learned == 4


def test_a_refused_enrolment_costs_its_probes(folder, run):
    for index in (1, 2):
        write_image(folder / FINGER / f"visit-1/{index}.pgm", image(8 + index, 0))
    evaluation = run(TEMPLATES)
    fields = json_fields(evaluation)
    assert (fields["refused"], fields["refused_probes"], fields["fnmr"]) == (1, 2, 2 / 8)
    own = [row for row in rows_of(evaluation, folder) if row["probe_subject_id"] == FINGER]
    assert [float(row["score"]) for row in own] == [MINIMUM_SCORE] * 8
    assert not run(replace(TEMPLATES, keep_all=True)).intake.refused


def test_each_option_changes_the_templates(folder):
    # These fingers hardly move, and the check for marks takes more from their scores than the options do.
    engine = Engine(parameters=replace(DEFAULTS, marks_logit_in_place=DEFAULTS.marks_logit))

    def mean(**options):
        return evaluate(engine, survey_folder(folder), replace(TEMPLATES, **options)).scores.genuine.mean()

    assert mean(template=TemplateKind.SINGLE) < mean()
    assert mean(poor_sample=True, keep_all=True) < mean()


def test_vein_maps_have_no_threshold_to_decide_by(folder, run):
    evaluation = run(replace(IMPROVEMENT, features="vein-maps"))
    fields = json_fields(evaluation)
    assert (fields["threshold"], fields["fmr"], fields["fnmr_before"]) == (None, None, None)
    assert (fields["learned"], fields["rank1"]) == (4, 1)
    assert {row["decision"] for row in rows_of(evaluation, folder)} == {""}


def test_roles_follow_visits_or_halves(tmp_path):
    def counts(names, protocol):
        survey = survey_folder(named(tmp_path / str(len(names)), *names), "{finger}/{visit}/{image}")
        return [(len(r.enrolment), len(r.learning), len(r.probes)) for r in assign_roles(survey, protocol)]

    one_visit = [f"a/1/{n}.png" for n in range(6)] + ["b/1/0.png"]
    assert counts(one_visit, Protocol.TEMPLATES) == [(3, 0, 3), (1, 0, 0)]
    assert counts(one_visit, Protocol.IMPROVEMENT) == [(3, 1, 2), (1, 0, 0)]
    two_visits = [*one_visit, "b/1/1.png", *(f"a/2/{n}.png" for n in range(4))]
    assert counts(two_visits, Protocol.IMPROVEMENT) == [(6, 2, 2), (2, 0, 0)]


def test_options_that_would_be_ignored_are_refused():
    with pytest.raises(FvguiError, match="enrols nobody"):
        Options(poor_sample=True)
    with pytest.raises(FvguiError, match="has a gate"):
        Options(Protocol.TEMPLATES, gate=Gate.LABELS)


def test_worker_processes_give_the_same_scores(run):
    assert run(IMPROVEMENT, processes=2).table.scores == pytest.approx(
        run(IMPROVEMENT).table.scores, abs=1e-6
    )


@pytest.mark.parametrize("processes", [1, 2])
def test_cancelling_leaves_no_process(run, processes):
    stages = []
    progress = Progress(lambda stage, *_: stages.append(stage), lambda: "Scoring pairs" in stages)
    with pytest.raises(Cancelled):
        run(progress=progress, processes=processes)
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("options", [Options(), replace(IMPROVEMENT, features="vein-maps")])
def test_the_report_stands_alone_and_keeps_names_as_text(engine, folder, run, tmp_path, options):
    (folder / "p0").rename(folder / f"p{MARKUP}")
    write_report(side_by_side([run(options)]), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert engine.model_hash in page
    assert escape(f"p{MARKUP}") in page
    assert page.count("<svg") >= 3
    assert not any(text in page for text in (f"p{MARKUP}", "<script", "http", "nan,", ",nan", str(tmp_path)))


def test_a_set_with_nothing_usable_still_gets_its_report(folder, run, tmp_path):
    for path in folder.rglob("*.pgm"):
        path.write_bytes(b"")
    for options in (Options(), IMPROVEMENT):
        evaluation = run(options)
        write_report(side_by_side([evaluation]), tmp_path / "report.html")
        assert (evaluation.eer, json_fields(evaluation)["fnmr"], evaluation.ranks[0]) == (0.5, 1, 0)


def test_real_fingers(engine, real_data):
    fields = json_fields(evaluate(engine, survey_folder(real_data / "utfvp"), Options()))
    assert (fields["genuine"], fields["impostors"], fields["eer"], fields["fmr"]) == (36, 240, 0, 0)


def test_marks_are_reported_and_only_templates_are_cleared_of_them(engine, tmp_path):
    for finger, placement in np.ndindex(16, 2):
        (tmp_path / "set" / str(finger)).mkdir(parents=True, exist_ok=True)
        write_image(tmp_path / "set" / f"{finger}/{placement}.png", marked(finger, placement))
    pairs, templates = (
        evaluate(engine, survey_folder(tmp_path / "set"), each) for each in (PAIRS, TEMPLATES)
    )
    for result in (pairs, templates):
        assert (json_fields(result)["needs_cleaning"], json_fields(result)["fmr"]) == (True, 0)
    assert json_fields(templates)["fnmr"] <= 0.1 < json_fields(pairs)["fnmr"]
    row = next(row for row in rows_of(pairs, tmp_path / "set") if row["decision"] == "retry")
    ids = row["bio_ref_template_id"], row["probe_template_id"]
    assert (
        compare(engine, *(engine.extract(read_image(tmp_path / "set" / each)) for each in ids)).decision
        == "retry"
    )
    write_report(side_by_side([templates]), tmp_path / "report.html")
    assert 'alt="Marks"' in (page := (tmp_path / "report.html").read_text())
    assert "Clean the glass" in page
