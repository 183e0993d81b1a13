"""What is made of a finished run: its errors, its tables and its file."""

import csv
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from fvgui.capture.images import write_image
from fvgui.datasets.survey import survey_folder
from fvgui.domain.errors import FvguiError
from fvgui.evaluation.comparison import side_by_side
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.failures import Failures, with_images
from fvgui.evaluation.history import keep
from fvgui.evaluation.options import Options
from fvgui.evaluation.report.evaluation_page import write_report
from fvgui.evaluation.report.measures import json_fields, result_rows
from fvgui.evaluation.report.tables import error_table, result_table, write_tables
from fvgui.evaluation.run_file import open_run, save_run
from fvgui.evaluation.score_file import read_scores, write_scores
from tests.data_sets import collection
from tests.fingers import BLACK, image

EMPTY, STRANGER = "p0/left-index/visit-1/1.pgm", "p1/left-index/visit-2/2.pgm"


@pytest.fixture(scope="module")
def run(engine, tmp_path_factory):
    folder = collection(tmp_path_factory.mktemp("runs") / "set")
    write_image(folder / EMPTY, BLACK)
    write_image(folder / STRANGER, image(9))
    return evaluate(engine, survey_folder(folder), Options())


def rows_in(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_every_failed_pair_has_its_cause(run, tmp_path):
    causes = sorted(row["cause"] for row in error_table([run]).records)
    assert causes == ["no-finger"] * 4 + ["no-match"] + ["other-visit"] * 3
    write_scores(run, tmp_path / "s.csv")
    accepted = [row for row in rows_in(tmp_path / "s.csv") if row["decision"] == "accept"]
    assert {row["cause"] for row in accepted} == {"match"}
    assert all(
        float(r["quality"]) > 0.3 and float(r["overlap"]) > 0.5 and float(r["roll"]) < 45 for r in accepted
    )


def test_rates_are_broken_down_within_and_across_visits(run):
    within, across = run.breakdown["visit"]
    assert [(part.genuine, part.non_matches) for part in (within, across)] == [(16, 3), (24, 5)]
    assert dict(result_rows(run))["Across visits"].startswith("FNMR 20.8% (5 of 24)")


def test_another_tools_file_shows_where_it_succeeds_and_the_run_fails(run, tmp_path):
    """That tool has other names for the fingers, longer paths without a suffix, and each pair swapped."""
    write_scores(run, tmp_path / "ours.csv")
    lines = ["probe_key,probe_subject_id,bio_ref_key,bio_ref_subject_id,score"]
    for row in rows_in(tmp_path / "ours.csv"):
        sides = [
            (f"set/{row[f'{side}_template_id'][:-4]}", row[f"{side}_subject_id"].upper())
            for side in ("bio_ref", "probe")
        ]
        lines.append(",".join([*sides[0], *sides[1], str(int(sides[0][1] == sides[1][1]))]))
    (tmp_path / "theirs.csv").write_text("\n".join(lines))
    theirs = read_scores(tmp_path / "theirs.csv")
    [difference] = side_by_side([run, theirs]).differences
    assert (difference.basis, difference.only_first_fails, difference.only_second_fails) == ("pairs", 8, 0)
    assert {row["right_in"] for row in error_table([run, theirs]).records} == {"theirs.csv"}
    assert Failures(with_images(theirs, run.survey.folder)).pair(0).probe.images[0].path.exists()


def test_other_images_under_the_same_names_are_not_the_same_pairs(run):
    other = replace(run, intake=replace(run.intake, digests=dict.fromkeys(run.intake.digests, "other")))
    assert side_by_side([run, other]).differences[0].basis == "fingers"


def test_tables_keep_names_as_text(run, tmp_path):
    comparison = side_by_side([replace(run, name="=a_b & 5% \\input{x}"), run])
    for suffix in ("csv", "tex"):
        assert len(write_tables(comparison, tmp_path / f"t.{suffix}")) == 2
    first = rows_in(tmp_path / "t.csv")[0]
    assert (first["result"][:3], float(first["eer"])) == ("'=a", run.eer)
    assert r"=a\_b \& 5\% \textbackslash{}input\{x\} &" in result_table(comparison).latex()
    assert (tmp_path / "t-differences.tex").read_text(encoding="utf-8").isascii()
    assert rows_in(tmp_path / "t-differences.csv")[0]["basis"] == "pairs"


@pytest.mark.parametrize("protocol", ["pairs", "improvement"])
def test_a_saved_run_opens_whole(engine, run, tmp_path, protocol):
    result = run if protocol == "pairs" else evaluate(engine, run.survey, Options(protocol))
    save_run(result, tmp_path / "a.fvrun")
    again = open_run(tmp_path / "a.fvrun")
    assert json_fields(again) == json_fields(result)
    for name, each in (("first", result), ("again", again)):
        write_report(side_by_side([each]), tmp_path / f"{name}.html")
        write_scores(each, tmp_path / f"{name}.csv")
    for suffix in ("html", "csv"):
        assert (tmp_path / f"first.{suffix}").read_bytes() == (tmp_path / f"again.{suffix}").read_bytes()
    assert (again.table.references, again.templates) == (result.table.references, {})


def test_a_damaged_run_is_refused_and_another_file_is_not_overwritten(run, tmp_path):
    save_run(run, path := tmp_path / "a.fvrun")
    content = path.read_bytes()
    for damaged in (content[: len(content) // 2], content[:200] + bytes(50) + content[250:], b""):
        path.write_bytes(damaged)
        with pytest.raises(FvguiError, match="damaged"):
            open_run(path)
    (tmp_path / "thesis.tex").write_text("...")
    with pytest.raises(FvguiError, match="not a saved run"):
        save_run(run, tmp_path / "thesis.tex")


def test_a_run_of_a_vault_is_kept_without_names_and_never_with_its_key(run, tmp_path):
    fingers = [
        replace(each, entries=tuple(replace(image, sealed=b"the key") for image in each.entries))
        for each in run.survey.fingers
    ]
    of_vault = replace(run, survey=replace(run.survey, fingers=tuple(fingers)))
    save_run(of_vault, tmp_path / "a.fvrun")
    assert b"sealed" not in zipfile.ZipFile(tmp_path / "a.fvrun").read("run.json")
    kept = keep(of_vault)
    assert b"p0" not in zipfile.ZipFile(kept).read("run.json")
    assert np.array_equal(open_run(kept).scores.genuine, run.scores.genuine)
