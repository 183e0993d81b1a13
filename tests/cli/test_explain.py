import csv
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fvgui.capture.images import read_image, write_image
from fvgui.cli import main
from tests.fingers import BLACK, image, samples
from tests.names import MARKUP


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frame in {"a.png": image(1, 0), f"{MARKUP}.png": image(1, 1), "black.png": BLACK}.items():
        write_image(name, frame)


def test_a_figure_needs_no_display():
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, "-m", "fvgui", "compare", "a.png", f"{MARKUP}.png", "--figure", "f.SVG"]
    assert subprocess.run(command, env=bare, check=False).returncode == 0
    text = "".join(ElementTree.parse("f.SVG").getroot().itertext())
    assert all(part in text for part in (f"{MARKUP}.png", "ACCEPT", "Patch score", "The veins agree"))


def test_the_png_and_the_patch_scores(engine, qapp):
    assert main(["compare", "a.png", f"{MARKUP}.png", "--figure", "f.png", "--patches", "p.csv"]) == 0
    assert read_image("f.png").std() > 30
    patches = engine.match(*(sample.features for sample in samples(engine, 1, (0, 1)))).patches
    rows = list(csv.DictReader(Path("p.csv").read_text().splitlines()))
    assert [float(row["score"]) for row in rows] == pytest.approx(patches.scores, abs=1e-6)
    assert [row["vote"] == "1" for row in rows] == patches.votes.tolist()
    assert [int(row["reference_x"]) for row in rows] == patches.reference_boxes[:, 0].tolist()


def test_a_retry_writes_nothing():
    assert main(["compare", "a.png", "black.png", "--patches", "p.csv"]) == 3
    assert not Path("p.csv").exists()


@pytest.mark.parametrize(
    ("figure", "cause"),
    [("a.png", "one of the two images"), ("f.gif", ".svg or .png"), ("absent/f.png", "does not exist")],
)
def test_a_bad_destination_names_its_cause(figure, cause, capsys, qapp):
    before = Path("a.png").read_bytes()
    assert main(["compare", "a.png", f"{MARKUP}.png", "--figure", figure]) == 2
    assert cause in capsys.readouterr().err
    assert Path("a.png").read_bytes() == before


def test_a_plain_compare_loads_no_other_command_and_no_evaluation():
    code = (
        "import sys; from fvgui.cli import main; main(['compare', 'a.png', 'a.png']); "
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stderr.split()
    assert "fvgui.engine.pipeline" in loaded
    assert not {"fvgui.cli.evaluate", "fvgui.evaluation", "fvgui.vault", "h5py", "av"} & set(loaded)
