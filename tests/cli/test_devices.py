import errno
import io
import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from usb.core import USBError

from fvgui.capture.images import write_image
from fvgui.cli import main
from fvgui.people.people import People
from tests.capture.scripted_usb import ID, NAME, ScriptedSensor
from tests.fingers import ANA, image, samples


def test_devices_lists_a_sensor_by_name_and_the_demo(monkeypatch, capsys):
    ScriptedSensor().install(monkeypatch)
    assert main(["devices", "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["source"], row["usable"]) for row in rows] == [(ID, True), ("--demo", True)]
    assert rows[0]["name"] == NAME


def test_both_commands_report_a_missing_permission_and_exit_zero(monkeypatch, capsys):
    ScriptedSensor().install(monkeypatch).open_error = USBError("Access denied", errno=errno.EACCES)
    for command in ("devices", "doctor"):
        assert main([command]) == 0
        assert "No permission to open" in capsys.readouterr().out


def test_both_commands_work_without_libusb(monkeypatch, capsys):
    monkeypatch.setattr("libusb_package.get_libusb1_backend", lambda: None)
    for command in ("devices", "doctor"):
        assert main([command]) == 0
        assert "libusb did not start" in "".join(capsys.readouterr())


def test_without_libusbs_package_as_on_windows_on_arm_only_direct_usb_is_missing(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "libusb_package", None)
    assert main(["devices"]) == 0
    assert "Windows on Arm" in capsys.readouterr().err
    assert main(["sensor", "--source", "camera:7"]) == 0


def test_doctor_names_the_model_device_and_creates_no_vault(monkeypatch, capsys, tmp_path, engine):
    ScriptedSensor().install(monkeypatch)
    assert main(["doctor", "--json", "--vault", str(tmp_path / "vault")]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["Model device"], report["Vault"], report["problems"]) == (engine.device, "none yet", [])
    assert not (tmp_path / "vault").exists()


def test_doctor_finds_a_video_library_that_loads_but_decodes_nothing(monkeypatch, capsys):
    ScriptedSensor().install(monkeypatch)
    assert main(["doctor", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["Video"] == "decodes"
    monkeypatch.setattr("fvgui.capture.video._ANY_TAGS", {"an_argument_that_was_removed": 1})
    assert main(["doctor", "--json"]) == 0
    [problem] = json.loads(capsys.readouterr().out)["problems"]
    assert problem.startswith("Video: ")


@pytest.mark.parametrize("library", ["onnxruntime", "cv2", "h5py", "usb", "av"])
def test_doctor_reports_a_library_that_fails_to_load(tmp_path, library):
    (tmp_path / f"{library}.py").write_text("raise ImportError('DLL load failed')")
    command = [sys.executable, "-m", "fvgui", "doctor", "--json"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True)
    report = json.loads(done.stdout)
    assert (done.returncode, report["fvgui"]) == (0, version("fvgui"))
    assert any("DLL load failed" in problem for problem in report["problems"])


def test_a_wrong_passphrase_stops_a_sensor_check_at_once(engine, monkeypatch, capsys, tmp_path):
    people = People(tmp_path / "vault", engine)
    people.enrol(ANA, samples(engine, 1, [0]))
    people.access.set_passphrase("several good words")
    write_image(tmp_path / "finger.png", image(1))
    monkeypatch.setattr(sys, "stdin", io.StringIO("a wrong one\nseveral good words\n"))
    assert main(["doctor", "--vault", str(people.path), "--source", str(tmp_path / "finger.png")]) == 2
    assert "not this vault's passphrase" in capsys.readouterr().err


def test_a_crop_is_set_shown_and_taken_back(capsys):
    line = ["sensor", "--source", "camera:7", "--crop"]
    assert (main([*line, "10", "20", "0", "5"]), main(line[:-1])) == (0, 0)
    assert capsys.readouterr().out.count("by 10%, 20%, 0%, 5%.") == 2
    assert (main([*line, "60", "0", "60", "0"]), main([*line, "0", "0", "0", "0"])) == (2, 0)
    assert "cropped" not in capsys.readouterr().out
