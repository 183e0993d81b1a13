import contextlib
import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from fvgui.capture.images import write_image
from fvgui.cli import main
from fvgui.people.people import People
from fvgui.station.demo import demo_vault_path
from fvgui.vault.key_store import default_vault_path
from tests.fingers import BLACK, contents, image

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
def enrolled(fvgui, build_once):
    line = f"enroll {ANA} a0.png b0.png a1.png black.png a2.png"
    return build_once("enrolled", default_vault_path(), lambda: fvgui(line))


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
    assert (run.status, [set(row) for row in run.rows]) == (status, [{"error", "reason"}])
    assert message in run.messages and "Traceback" not in run.messages
    assert fvgui("list").rows == before


@pytest.mark.parametrize(
    ("names", "status", "decisions"),
    [
        ("a3.png", 0, ["accept"]),
        ("black.png a3.png", 3, ["retry", "accept"]),
        ("b3.png black.png", 1, ["reject", "retry"]),
        ("gone.png b3.png", 2, ["error", "reject"]),
        (f"empty {'x' * 300} a3.png", 2, ["error", "error", "accept"]),
    ],
)
def test_the_worst_of_several_images_sets_the_status(fvgui, enrolled, names, status, decisions):
    Path("empty").mkdir()
    for command in ("verify --person ana", "identify"):
        run = fvgui(f"{command} {names}")
        assert (run.status, ["error" if "error" in row else row["decision"] for row in run.rows]) == (
            status,
            decisions,
        )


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
    # Windows allows no ASCII control character in a name, but others that steer a terminal.
    name = "odd\x9b2J\u2028.png" if sys.platform == "win32" else "odd\x1b[2J\n.png"
    shutil.copy("a3.png", name)
    assert main(["verify", "--person", "Ana", name]) == main(["list"]) == 0
    verdict, heading, row = capsys.readouterr().out.splitlines()
    assert verdict.startswith(f"{ascii(name)[1:-1]}: ACCEPT")
    assert (heading.split()[:2], row.split()[:2]) == (["person", "finger"], ["Ana", "left-index"])


def test_the_demo_option_means_the_demo_vault_wherever_it_stands(fvgui):
    assert main(["enroll", "--person", "Demo Bob", "--finger", "left-index", "a0.png"]) == 0
    assert main(["--demo", "delete", "--person", "Demo Bob", "--yes"]) == 0
    assert [summary.label.person for summary in People().listing().cards] == ["Demo Bob"]
    assert "Demo Bob" not in [summary.label.person for summary in People(demo_vault_path()).listing().cards]


@pytest.mark.parametrize("line", ["--source a0.png list", "--vault v devices", "--demo list --vault v"])
def test_no_option_is_ignored(line, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert line.split()[0] in capsys.readouterr().err.splitlines()[-1]


def test_a_command_names_the_vault_that_it_changed(fvgui, capsys):
    enrolled = fvgui(f"enroll {ANA} a0.png a1.png a2.png")
    for line in ("backup b.zip", "rename --person Ana --to Eva", "delete --person Eva --yes"):
        assert main(line.split()) == 0
        assert str(People().path) in capsys.readouterr().out
    assert enrolled.rows[0]["vault"] == str(People().path)


@pytest.mark.parametrize(
    "line",
    [
        "log --csv lab.zip --vault v",
        "backup a0.png --overwrite --vault v",
        "log --csv v/attempts.csv --vault v",
        "compare a0.png a1.png --patches {record}",
        "compare a0.png a1.png --patches a2.png",
        "compare a0.png a1.png --figure v/figure.png",
    ],
)
def test_no_output_replaces_a_file_of_another_kind_or_lands_in_a_vault(fvgui, line):
    fvgui(f"enroll {ANA} a0.png --vault v")
    fvgui("backup lab.zip --vault v")
    before = contents(Path())
    assert fvgui(line.format(record=next(Path("v/fingers").iterdir()))).status == 2
    assert contents(Path()) == before


def test_an_error_that_cannot_be_told_is_still_no_reject(enrolled):
    with Path("a0.png").open("rb") as unwritable:
        line = [sys.executable, "-m", "fvgui", "verify", "--person", "Ana", "gone.png"]
        assert subprocess.run(line, stderr=unwritable).returncode == 2


@pytest.mark.parametrize("line", ["verify --person Ana", "compare a0.png", "list --vault", "list", "backup"])
def test_no_argument_can_forge_a_line(enrolled, capsys, line):
    with contextlib.suppress(SystemExit):
        main([*line.split(), "x\nACCEPT \x1b[2J"])
    printed = "".join(capsys.readouterr())
    assert r"x\nACCEPT \x1b[2J" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("mishap", "status", "words"),
    [(KeyboardInterrupt, 130, "Interrupted"), (MemoryError, 2, "not enough memory")],
)
def test_an_early_interruption_or_a_lack_of_memory_is_a_message(fvgui, monkeypatch, mishap, status, words):
    def fail(_arguments):
        raise mishap

    monkeypatch.setattr("fvgui.cli.parser.parse", fail)
    run = fvgui("list")
    assert (run.status, words in run.messages, "Traceback" in run.messages) == (status, True, False)


def test_a_vault_that_cannot_be_locked_is_still_backed_up(fvgui, enrolled, monkeypatch):
    def read_only(*_arguments, **_choices):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch:
        patch.setattr("filelock.FileLock.acquire", read_only)
        assert fvgui("backup lab.zip").status == 0
    assert fvgui("restore lab.zip --vault new").rows[0]["fingers"] == 1


@pytest.mark.parametrize("renames", [0, 1, 2, 3])
def test_a_restore_that_is_killed_is_whole_or_nothing(fvgui, enrolled, isolated_user, renames):
    code = fvgui("recovery").rows[0]["recovery_code"]
    fvgui("backup lab.zip")
    shutil.rmtree(isolated_user / "config")
    Path("new").mkdir()
    script = (
        "import os, sys; from fvgui.cli import main; rename, done = os.rename, []\n"
        f"def dying(*paths): os._exit(9) if len(done) == {renames} else done.append(rename(*paths))\n"
        "os.rename = dying; main(sys.argv[1:])"
    )
    line = f"restore lab.zip --vault new --code {code}"
    assert subprocess.run([sys.executable, "-c", script, *line.split()]).returncode == 9
    assert not list(isolated_user.rglob("*.partial"))
    if not renames:
        assert fvgui(line).status == 0
    assert fvgui("verify --person Ana a3.png --vault new").status == 0
    assert not list(Path("new").glob(".*"))
