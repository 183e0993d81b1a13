import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from fvgui.capture.images import write_image
from fvgui.cli import main
from tests.fingers import BLACK, image

ANA = "--person Ana --finger left-index"


class Run(NamedTuple):
    status: int
    rows: list
    messages: str


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for letter, finger in (("a", 1), ("b", 2)):
        for placement in range(4):
            write_image(f"{letter}{placement}.png", image(finger, placement))
    write_image("black.png", BLACK)


@pytest.fixture
def fvgui(capsys):
    def run(line):
        status = main([*line.split(), "--json"])
        output = capsys.readouterr()
        return Run(status, [json.loads(row) for row in output.out.splitlines()], output.err)

    return run


@pytest.fixture
def enrolled(fvgui):
    return fvgui(f"enroll {ANA} a0.png b0.png a1.png black.png a2.png")


@pytest.mark.parametrize(
    ("pair", "status", "decision"),
    [("a0.png a1.png", 0, "accept"), ("a0.png b0.png", 1, "reject"), ("black.png black.png", 3, "retry")],
)
def test_compare(fvgui, pair, status, decision):
    run = fvgui(f"compare {pair}")
    assert (run.status, run.rows[0]["decision"]) == (status, decision)
    assert {"score", "threshold", "reason"} <= run.rows[0].keys()


def test_compare_loads_neither_the_vault_nor_qt():
    script = "import sys, fvgui.cli; fvgui.cli.main(['compare', 'a0.png', 'a1.png']); print(*sys.modules)"
    words = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert words[0] == "ACCEPT"
    assert not {"h5py", "cryptography", "keyring", "PySide6", "usb", "torch"} & set(words)


def test_enroll_names_what_it_left_out_and_shows_the_recovery_code(fvgui, enrolled):
    assert (enrolled.status, enrolled.rows[0]["images"]) == (0, ["a0.png", "a1.png", "a2.png"])
    assert "Left out b0.png" in enrolled.messages and "Left out black.png" in enrolled.messages
    assert fvgui("recovery").rows[0]["recovery_code"] in enrolled.messages


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        (f"enroll {ANA} b0.png", 2, "--replace"),
        ("enroll --person Cy --finger left-ring a3.png", 2, "--allow-duplicate"),
        ("enroll --person Cy --finger left-ring a3.png b0.png", 2, "No majority"),
        ("enroll --person Cy --finger left-ring b0.png gone.png", 2, "gone.png"),
        ("enroll --person Cy --finger left-ring black.png", 3, "black.png"),
        ("enroll --person Cy --finger toe b0.png", 2, "not a finger"),
        ("verify --person Cy a3.png", 2, "Cy is not enrolled"),
        ("verify --person= a3.png", 2, "empty"),
        ("delete --person Ana", 2, "--yes"),
        ("delete --person Ana --finger= --yes", 2, "not a finger"),
        (f"undo {ANA}", 2, "nothing to undo"),
        ("backup a0.png", 2, "--overwrite"),
        ("restore a0.png --vault new", 2, "not a backup"),
        ("export --person Ana .", 2, "not an empty folder"),
        ("list --vault a0.png", 2, "not a vault"),
        ("identify a3.png --vault new", 2, "No finger is enrolled"),
        ("log --csv no/such/folder.csv", 2, "Cannot write"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(fvgui, enrolled, line, status, message):
    before = fvgui("list").rows
    run = fvgui(line)
    assert (run.status, run.rows) == (status, [])
    assert message in run.messages and "Traceback" not in run.messages
    assert fvgui("list").rows == before


@pytest.mark.parametrize(
    ("names", "status", "decisions"),
    [
        ("a3.png", 0, ["accept"]),
        ("black.png a3.png", 3, ["retry", "accept"]),
        ("b3.png black.png", 1, ["reject", "retry"]),
        ("gone.png b3.png", 2, ["reject"]),
        (f"empty {'x' * 300} a3.png", 2, ["accept"]),
    ],
)
def test_the_worst_of_several_images_sets_the_status(fvgui, enrolled, names, status, decisions):
    Path("empty").mkdir()
    for command in ("verify --person ana", "identify"):
        run = fvgui(f"{command} {names}")
        assert (run.status, [row["decision"] for row in run.rows]) == (status, decisions)


def test_the_life_of_a_finger(fvgui, enrolled):
    assert [row["person"] for row in fvgui("identify a3.png b3.png").rows] == ["Ana", None]
    assert fvgui(f"verify {ANA} --no-improve a3.png").rows[0]["improved"] is False
    assert fvgui(f"verify {ANA} a3.png").rows[0]["improved"] is True
    [row] = fvgui("list").rows
    assert (row["person"], row["finger"], row["samples"], row["improvements"]) == ("Ana", "left-index", 3, 1)
    assert fvgui(f"undo {ANA} --all").rows[0]["improvements"] == 0
    assert [row["change"] for row in fvgui(f"history {ANA}").rows] == ["enrolled", "learned", "undone"]
    assert fvgui(f"relabel {ANA} --to right-index").status == 0
    assert fvgui("rename --person Ana --to 李雷").status == 0
    [last] = fvgui("log --last 1").rows
    assert (last["claimed"], last["finger"], last["source"]) == ("李雷", "right-index", "a3.png")
    assert fvgui("model").rows[0]["shipped"] is True
    assert fvgui("delete --person 李雷 --yes").status == 0
    assert fvgui("list").rows == []
    assert [row["source"] for row in fvgui("log").rows] == ["b3.png"]


def test_moving_to_another_machine(fvgui, enrolled, isolated_user):
    code = fvgui("recovery").rows[0]["recovery_code"]
    assert fvgui("backup lab.zip").status == 0
    shutil.rmtree(isolated_user / "config")
    assert "--code" in fvgui("restore lab.zip --vault new").messages
    assert fvgui(f"restore lab.zip --vault new --code {code}").rows[0]["fingers"] == 1
    shutil.rmtree(isolated_user / "config")
    assert fvgui("list --vault new").status == 2
    assert fvgui(f"recovery --use {code} --vault new").status == 0
    assert fvgui("verify --person Ana a3.png --vault new").status == 0


def test_the_log_tells_of_an_altered_entry(fvgui):
    fvgui(f"enroll {ANA} a0.png --vault v")
    fvgui("identify a3.png b3.png --vault v")
    log = Path("v/attempts.log")
    log.write_bytes(log.read_bytes()[:-9])
    assert [row["source"] for row in fvgui("log --vault v").rows] == ["a3.png"]
    for line in ("log", "log --csv log.csv"):
        assert "altered log entries, left out: 1" in fvgui(f"{line} --vault v").messages


def test_an_exported_folder_enrols_again(fvgui, enrolled):
    assert fvgui("export --person Ana out").status == 0
    assert fvgui(f"enroll {ANA} out/left-index --vault second").rows[0]["samples"] == 3


def test_plain_output_is_for_people(enrolled, capsys):
    shutil.copy("a3.png", "odd\x1b[2J\n.png")
    assert main(["verify", "--person", "Ana", "odd\x1b[2J\n.png"]) == main(["list"]) == 0
    verdict, heading, row = capsys.readouterr().out.splitlines()
    assert verdict.startswith(r"odd\x1b[2J\n.png: ACCEPT")
    assert (heading.split()[:2], row.split()[:2]) == (["person", "finger"], ["Ana", "left-index"])
