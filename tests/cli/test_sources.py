"""The commands on a source, as a door or a script would run them."""

import errno
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from usb.core import USBError

from fvgui.capture.images import write_image
from fvgui.cli import main
from fvgui.domain.verdict import Cause, Claim, Origin
from fvgui.people.lockout import FREE_REJECTS
from fvgui.people.people import default_vault_path
from fvgui.station.hints import LiveHint
from tests.capture.scripted_usb import ADDRESS, ScriptedSensor
from tests.fingers import image, two_people
from tests.videos import on_paper, resting, video


@pytest.fixture
def fvgui(capsys, people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main([*line.split(), "--vault", "vault", "--json"])
        output = capsys.readouterr()
        return status, [json.loads(row) for row in output.out.splitlines()], output.err

    return run


def decisions(rows):
    return [row["decision"] for row in rows]


def test_owner_stranger_owner(fvgui, people):
    video("door.mkv", resting(1), on_paper(9), resting(1, 4))
    status, rows, messages = fvgui("watch --source door.mkv --person Ana")
    assert (status, decisions(rows)) == (0, ["accept", "reject", "accept"])
    assert "Place a finger" in messages
    for command in ("verify --person Ana", "identify"):
        status, [row], _ = fvgui(f"{command} --source door.mkv")
        assert (status, row["decision"], row["person"]) == (0, "accept", "Ana")
    assert fvgui("verify --person Ben --source door.mkv")[0] == 1
    assert len(people.logs.attempts()) == 6


@pytest.mark.parametrize(("options", "words"), [("", "has ended"), ("--timeout 0.2", "time ran out")])
def test_no_placement_is_a_retry_that_is_not_logged(fvgui, people, options, words):
    video("door.mkv", *[resting(1)] * bool(options))
    status, [row], _ = fvgui(f"verify --person Ana --source door.mkv {options}")
    assert (status, row["decision"], people.logs.attempts()) == (3, "retry", [])
    assert words in row["reason"]


def test_enroll_takes_five_placements_or_nothing(fvgui):
    stays = [resting(3, 0), *(on_paper(3, placement) for placement in range(1, 5))]
    video("four.mkv", *stays[:4])
    status, _, messages = fvgui("enroll --person Cy --finger left-ring --source four.mkv")
    assert (status, len(fvgui("list")[1])) == (3, 2)
    assert "4 of 5" in messages
    video("six.mkv", *stays[:2], on_paper(9), *stays[2:])
    status, [row], messages = fvgui("enroll --person Cy --finger left-ring --source six.mkv")
    assert (status, row["samples"]) == (0, 5)
    assert "did not match" in messages


def test_a_guesser_must_wait_and_a_new_process_does_not_help(fvgui):
    video("guesses.mkv", *(on_paper(finger, seconds=0.5) for finger in range(10, 16)))
    assert decisions(fvgui("watch --source guesses.mkv --person Ana")[1]) == ["reject"] * 5 + ["retry"]
    video("owner.mkv", resting(1))
    line = [
        sys.executable,
        "-m",
        "fvgui",
        *["verify", "--person", "Ana", "--source", "owner.mkv", "--vault", "vault"],
    ]
    run = subprocess.run(line, capture_output=True, text=True)
    assert (run.returncode, "Too many rejects" in run.stdout) == (3, True)


def test_a_source_that_another_program_holds_is_an_error(fvgui, monkeypatch):
    device = ScriptedSensor().install(monkeypatch)
    device.picture, device.claim_error = image(1, 3), USBError("Resource busy", errno=errno.EBUSY)
    status, rows, messages = fvgui(f"verify --person Ana --source {ADDRESS}")
    assert (status, [row["error"] for row in rows], "busy" in messages) == (2, ["source"], True)
    status, [row], _ = fvgui(f"verify --person Ana --source {ADDRESS} --timeout 0.5")
    assert (status, row["error"], "busy" in row["reason"], device.handles) == (2, "source", True, 0)


@pytest.mark.parametrize(
    "command", ["verify --person Ana", "identify", "enroll --person Cy --finger left-ring"]
)
def test_a_missing_camera_is_an_error_and_no_timeout(fvgui, command):
    status, [row], _ = fvgui(f"{command} --source camera:93 --timeout 1.5")
    assert (status, row["error"]) == (2, "source")


def test_every_error_is_also_a_json_line_with_a_code(fvgui, monkeypatch, capsys, tmp_path):
    status, [row], _ = fvgui(f"verify --person Ana {tmp_path / 'none.png'}")
    assert (status, row["error"], row["image"].endswith("none.png")) == (2, "image", True)
    with pytest.raises(SystemExit, match="2"):
        fvgui("verify --no-such-option")
    assert json.loads(capsys.readouterr().out)["error"] == "usage"
    monkeypatch.setattr("fvgui.cli.recognise.open_people", lambda _args: 1 / 0)
    assert [row["error"] for row in fvgui("identify a.png")[1]] == ["internal"]


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize(
    ("command", "stop", "status"),
    [
        ("watch", signal.SIGTERM, 0),
        ("watch", signal.SIGINT, 0),
        ("enroll --person X --finger left-ring", 15, 130),
    ],
)
def test_a_signal_ends_the_wait_cleanly_and_no_qt_is_loaded(command, stop, status):
    script = (
        "import signal, sys; from fvgui.cli import main; signal.signal(2, signal.default_int_handler); "
        "status = main(sys.argv[1:]); sys.exit(99 if 'PySide6' in sys.modules else status)"
    )
    line = [sys.executable, "-c", script, *command.split(), "--demo"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        first = (process.stdout if command == "watch" else process.stderr).readline()
        process.send_signal(stop)
        messages = process.communicate()[1]
    assert (process.returncode, "Traceback" in messages) == (status, False)
    assert first.startswith("ACCEPT") == (command == "watch")


def test_the_manuals_attendance_sheet(tmp_path, engine):
    two_people(default_vault_path(), engine)
    page = (Path(__file__).parents[2] / "docs" / "other-programs.md").read_text("utf-8")
    script = page.split("```python")[1].split("```")[0]
    clip = video(tmp_path / "door.mkv", resting(2), on_paper(9), resting(1))
    assert subprocess.run([sys.executable, "-c", script, clip], cwd=tmp_path).returncode == 0
    assert [row.split(",")[1] for row in (tmp_path / "attendance.csv").read_text().split()] == ["Ben", "Ana"]


def test_a_door_that_requires_a_pulse_lets_nothing_unchecked_exit_0(fvgui):
    video("print.mkv", on_paper(1))
    write_image("ana.png", image(1, 3))
    assert main(["sensor", "--source", "print.mkv", "--pulse", "off", "--json"]) == 0
    assert fvgui("verify --person Ana --source print.mkv")[0] == 0
    status, [row], _ = fvgui("verify --person Ana --source print.mkv --require-pulse")
    assert (status, row["cause"]) == (3, "no-pulse")
    for stills in ("ana.png", "--source ana.png"):
        status, rows, message = fvgui(f"identify {stills} --require-pulse")
        assert (status, "error" in rows[0], "A pulse is required" in message) == (2, True, True)


def test_hints_come_as_json_with_a_code_only_when_asked_for(fvgui):
    video("door.mkv", on_paper(1))
    *hints, verdict = fvgui("verify --person Ana --source door.mkv --hints")[1]
    assert (hints[0]["hint"], verdict["cause"]) == ("no-finger", "no-pulse")
    assert {"hint": "wait-for-pulse", "words": "Keep still: feeling for a pulse"} in hints
    page = (Path(__file__).parents[2] / "docs" / "other-programs.md").read_text("utf-8")
    assert all(f"`{code}`" in page for code in (*Cause, *LiveHint))


def test_identify_neither_accepts_someone_who_must_wait_nor_ends_the_wait(fvgui, people):
    stranger = people.extract(image(9))
    for _ in range(FREE_REJECTS):
        people.decide(stranger, Claim("Ana"), Origin("door", is_live=True))
    video("ana.mkv", resting(1))
    for command in ("identify", "verify --person Ana"):
        status, [row], _ = fvgui(f"{command} --source ana.mkv")
        assert (status, row["cause"], 0 < row["retry_after"] <= 30) == (3, "locked", True)
