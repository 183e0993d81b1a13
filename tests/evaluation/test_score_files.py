import numpy as np
import pytest

from fvgui.domain.errors import FvguiError
from fvgui.evaluation import score_file
from fvgui.evaluation.comparison import side_by_side
from fvgui.evaluation.report.charts import GENUINE, IMPOSTOR, charts_of
from fvgui.evaluation.report.measures import json_fields
from fvgui.evaluation.report.summary import difference_lines, result_notes
from fvgui.evaluation.score_file import read_scores
from tests.data_sets import scores_csv

HEADER = "probe_subject_id,bio_ref_subject_id,score\n"
CLEAN = HEADER + "Zoë,Zoë,0.75\nb,b,0.25\nZoë,b,0.5\nb,Zoë,0.125\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "s.csv").write_bytes(text.encode(encoding))
    return read_scores(tmp_path / "s.csv")


@pytest.mark.parametrize(
    ("genuine", "impostor", "eer", "auc", "margin"),
    [
        ([2], [1], 0, 1, 1),
        ([1], [2], 1, 0, -1),
        ([1, 1], [1, 1, 1], 0.5, 0.5, 0),
        ([3, 4, 5], [0, 1, 2], 0, 1, 1),
        # At 3, one of four genuine pairs fails, and one of four impostors passes.
        ([2, 4, 5, 6], [0, 1, 1, 3], 0.25, 15 / 16, -1),
        # At 2, none of two fails and one of three passes. At 3, one of two fails and none passes.
        ([2, 3], [0, 1, 2], 1 / 6, 5.5 / 6, 0),
    ],
)
def test_tiny_tied_and_separated_samples(tmp_path, genuine, impostor, eer, auc, margin):
    text = HEADER + "".join([*(f"a,a,{s}\n" for s in genuine), *(f"a,b,{s}\n" for s in impostor)])
    result = read(tmp_path, text)
    fields = json_fields(result)
    assert (fields["eer"], fields["auc"], fields["margin"]) == pytest.approx((eer, auc, margin))
    assert (fields["fmr_at_eer"] + fields["fnmr_at_eer"]) / 2 == pytest.approx(eer)
    assert bool(result_notes(result)) == (auc < 0.5)
    for chart in (*charts_of([result]).values(), *charts_of([result, result]).values()):
        assert all(np.isfinite([*chart.x.place(s.x), *chart.y.place(s.y)]).all() for s in chart.series)


def test_d_prime(tmp_path):
    # Means of 5 and 1, and both variances 1.
    assert read(tmp_path, HEADER + "a,a,4\na,a,6\na,b,0\na,b,2\n").scores.d_prime == 4
    assert read(tmp_path, HEADER + "a,a,4\na,b,0\n").scores.d_prime is None


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ","), "cp1252"),
        (CLEAN.replace(",", ", ").replace("score", "Score") + "\n,,\n", "utf-8"),
        (CLEAN.replace("b,b", HEADER + "b,b"), "utf-8"),
        (CLEAN.replace("0.75", "7.5E-01").replace("\n", ",\n"), "utf-8"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    scores = read(tmp_path, text, encoding).scores
    assert (scores.genuine.tolist(), scores.impostor.tolist()) == ([0.25, 0.75], [0.125, 0.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,c\n1,2,3\n", "needs a row of headings"),
        (HEADER, "has no scores"),
        (HEADER + "a,b,1\n", "no scored genuine pair"),
        (HEADER + "a,a,1\n", "no scored impostor pair"),
        (CLEAN + "a,b,high\n", "Line 6 .* 'high' for a score"),
        (CLEAN + "a,b,inf\n", "Line 6 .* 'inf' for a score"),
        (CLEAN + ",,0.5\n", "Line 6 .* no subject id"),
        (CLEAN + "a,b", "Line 6 .* 2 cells"),
        (CLEAN.replace(".", ","), "Line 2 .* 4 cells"),
        (HEADER + 'a,a,"1,250"\na,b,900\n', "decimals or thousands"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(FvguiError, match=cause):
        read(tmp_path, text)


def test_rows_without_a_score_are_counted_and_told(tmp_path):
    result = read(tmp_path, CLEAN + "a,b,nan\na,a,\na,b,NA\n")
    assert result_notes(result) == ["Left out: 3 rows with no score."]
    assert result.eer == 0.5


def test_every_score_counts_though_only_a_sample_keeps_its_fingers(tmp_path, monkeypatch):
    whole = read_scores(scores_csv(tmp_path / "s.csv", 2))
    monkeypatch.setattr(score_file, "PAIRS_RESAMPLED", 500)
    monkeypatch.setattr(score_file, "_ROWS_AT_ONCE", 300)
    sampled = read_scores(tmp_path / "s.csv")
    assert (sampled.eer, len(sampled.owned.impostor.scores)) == (whole.eer, 500)
    assert len(np.unique(sampled.owned.impostor.second)) == 30
    monkeypatch.setattr(score_file, "MAX_SCORES", 1000)
    with pytest.raises(FvguiError, match="more than 1,000 rows"):
        read_scores(tmp_path / "s.csv")


def test_a_real_difference_is_told_from_chance(tmp_path):
    poor, good, again = (
        read_scores(scores_csv(tmp_path / f"{name}.csv", gap, seed))
        for name, gap, seed in (("poor", 1.5, 0), ("good", 4, 1), ("again", 1.5, 2))
    )
    comparison = side_by_side([poor, good, again, poor])
    assert [result.name for result in comparison.results][2:] == ["again.csv", "poor.csv (2)"]
    winners = [(each.lower_eer, each.higher_d_prime) for each in comparison.differences[:3]]
    assert winners == [("good.csv", "good.csv"), (None, None), (None, None)]
    assert "good.csv is better by more than chance" in difference_lines(comparison)[0]
    colours = {series.colour for chart in charts_of(comparison.results).values() for series in chart.series}
    assert len(colours - {GENUINE, IMPOSTOR}) == 4


def test_results_without_errors_are_still_ranked(tmp_path):
    results = [read_scores(scores_csv(tmp_path / f"{gap}.csv", gap)) for gap in (12, 16)]
    assert [json_fields(result)["eer_bound"] for result in results] == [
        pytest.approx(1 - 0.05 ** (1 / 30))
    ] * 2
    [difference] = side_by_side(results).differences
    assert (difference.lower_eer, difference.higher_d_prime) == (None, "16.csv")
    charts = charts_of(results)
    assert list(charts) == ["rates", "margins"]
    lower, higher = charts["margins"].series
    assert (higher.y > lower.y).all()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("model", ["", "m1 "])
def test_bobs_files_without_headings_are_read(tmp_path, encoding, model):
    rows = ("Zoë {}Zoë z/2 0.75", "b {}b b/2 2.5e-1", "", "Zoë {}b\tb/2  0.5", "b {}Zoë z/2 0.125")
    result = read(tmp_path, "# scores\r\n" + "\r\n".join(row.format(model) for row in rows), encoding)
    assert (result.scores.genuine.tolist(), result.scores.impostor.tolist()) == ([0.25, 0.75], [0.125, 0.5])
    assert [probe.name for probe in result.table.probes] == ["z/2", "b/2"]


def test_results_on_different_fingers_have_no_winner(tmp_path):
    poor, good = (scores_csv(tmp_path / f"{gap}.csv", gap) for gap in (1.5, 4))
    good.write_text(good.read_text().replace("f", "g").replace("reg", "ref"))
    comparison = side_by_side([read_scores(poor), read_scores(good)])
    assert (comparison.differences[0].lower_eer, comparison.differences[0].higher_d_prime) == (None, None)
    assert "no pair or finger in common" in difference_lines(comparison)[0]


def test_only_common_fingers_count_in_a_difference(tmp_path):
    text = scores_csv(tmp_path / "some.csv", 4).read_text()
    hard = "".join(f"x{n},x{n},-9\nx{n},f0,9\n" for n in range(40))
    [difference] = side_by_side([read_scores(tmp_path / "some.csv"), read(tmp_path, text + hard)]).differences
    assert (difference.basis, difference.eer, difference.lower_eer) == ("fingers", 0, None)


def test_curves_can_be_told_apart_in_grey_and_a_small_det_has_ticks(tmp_path):
    results = [read_scores(scores_csv(tmp_path / f"{n}.csv", 2, n, fingers=5)) for n in range(6)]
    det = charts_of(results)["det"]
    assert len({(series.line, series.marker) for series in det.series}) == 6
    assert min(len(det.x.ticks), len(det.y.ticks)) >= 6


LABELLED = [
    ("a1", "a1", True, 1.0),
    ("a1", "a2", True, 0.75),
    ("b1", "b2", True, 0.25),
    ("a1", "b2", False, 0.5),
    ("b1", "a2", False, 0.125),
]


@pytest.mark.parametrize("labels", [("0", "1"), ("nontarget", "Target"), ("-1", "1")])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{0} {1} {2} {3}"),
        ("", "{0}\t{1}\t{3}\t{2}"),
        ("", "{2} {3}"),
        ("", "{3},{2}"),
        ("reference probe label score\n", "{0} {1} {2} {3}"),
        ("Reference;Probe;Label;Score\n", "{0};{1};{2};{3}"),
        (",reference,probe,label,score\n", "1,{0},{1},{2},{3}"),
        ("score,label\n", "{3},{2}"),
    ],
)
def test_a_label_column_is_read(tmp_path, header, row, labels):
    rows = (
        row.format(first, second, labels[is_genuine], score) for first, second, is_genuine, score in LABELLED
    )
    result = read(tmp_path, header + "\r\n".join(rows), "utf-8-sig")
    assert (result.scores.genuine.tolist(), result.scores.impostor.tolist()) == (
        [0.25, 0.75, 1],
        [0.125, 0.5],
    )
    assert json_fields(result)["fingers"] == (2 if "{0}" in row else None)


def test_labels_hold_though_they_contradict_each_other_and_a_strange_one_is_named(tmp_path):
    result = read(tmp_path, "a b 1 0.9\nb c 1 0.8\na c 0 0.1\n")
    assert (result.scores.impostor.tolist(), result.table) == ([0.1], None)
    with pytest.raises(FvguiError, match=r"Line 3 .* 'maybe' for a label"):
        read(tmp_path, "label,score\n1,0.5\nmaybe,0.2\n")


def test_bobs_probes_may_be_numbered_0_and_1(tmp_path):
    result = read(tmp_path, "a a 0 0.9\na a 1 0.8\na b 0 0.1\na b 1 0.2\n")
    assert result.scores.genuine.tolist() == [0.8, 0.9]
