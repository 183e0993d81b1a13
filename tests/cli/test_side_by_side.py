import json
import subprocess
import sys
from html import escape

import pytest

from fvgui.cli import main
from tests.data_sets import collection, filed, scores_csv
from tests.names import MARKUP

SCORES = f"$a_1$ {MARKUP}.csv"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scores_csv(tmp_path / SCORES, 3)


def test_protocols_and_a_score_file_share_one_report(tmp_path, capsys):
    collection(tmp_path / "set")
    protocols = "--protocol pairs --protocol templates --template average"
    assert (
        main(["evaluate", "set", SCORES, *f"{protocols} --report r.html --plots p.svg --json".split()]) == 0
    )
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(line["name"], len(line["differences"])) for line in lines] == [
        ("set, pairs", 0),
        ("set, templates", 1),
        (SCORES, 2),
    ]
    assert lines[1]["template"] == "average"
    assert SCORES not in (tmp_path / "r.html").read_text(encoding="utf-8")
    plot = (tmp_path / "p-det.svg").read_text(encoding="utf-8")
    assert all(text in plot for text in (escape(SCORES), "set, templates", "FMR (probit scale)"))


@pytest.mark.parametrize(("kind", "start"), [("pdf", b"%PDF"), ("PNG", b"\x89PNG")])
def test_plots_are_what_their_names_say(tmp_path, kind, start):
    assert main(["evaluate", SCORES, "--plots", f"p.{kind}"]) == 0
    assert [path.read_bytes()[:4] for path in tmp_path.glob("p-*")] == [start] * 5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--report r.pdf", "a report is HTML"),
        ("--plots p.jpg", ".pdf, .svg or .png"),
        ("--scores s.csv", "one folder"),
    ],
)
def test_a_wrong_output_is_refused_before_the_work(tmp_path, capsys, options, cause):
    assert main(["evaluate", SCORES, *options.split()]) == 2
    assert cause in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 1


def test_one_bad_input_does_not_lose_the_others(tmp_path, capsys):
    (tmp_path / "bad.csv").write_text("probe_subject_id,bio_ref_subject_id,score\na,a,x\n")
    assert main(["evaluate", "bad.csv", SCORES]) == 2
    told = capsys.readouterr()
    assert "Line 2" in told.err
    assert "300 genuine" in told.out


def test_calibrate_applies_nothing_where_the_labels_are_wrong(tmp_path, capsys):
    filed(
        tmp_path / "set",
        {f"day{v}/{f}/{i}.pgm": (f, 2 * v + i) for f in range(1, 11) for v in (0, 1) for i in (0, 1)},
    )
    assert main(["calibrate", "set", "--fmr", "1%", "--vault", "vault"]) == 2
    assert "The likely pattern is {visit}/{finger}/*" in capsys.readouterr().err
    assert not (tmp_path / "vault").exists()


def test_matplotlib_is_loaded_only_to_draw():
    code = f"import sys, fvgui; fvgui.evaluate({SCORES!r}); sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
