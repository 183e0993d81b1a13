"""What Windows does otherwise. Most of it runs anywhere, with the platform's name replaced."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fvgui.capture.images import write_image
from fvgui.cli import main, parser, windows
from fvgui.cli.options import ask_secret
from fvgui.cli.output import prepare_streams, show
from fvgui.domain.errors import FvguiError
from tests.fingers import image

only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def parsed_on_windows(monkeypatch, line):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        return parser.parse(line.split())


def test_wildcards_give_the_files_and_leave_a_name_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("[a]").mkdir()
    for name in ("1.png", "2.png", "notes.txt"):
        Path("[a]", name).touch()
    args = parsed_on_windows(monkeypatch, "verify --person * --no-improve [a]/*.png")
    assert (args.person, list(map(Path, args.images))) == ("*", [Path("[a]/1.png"), Path("[a]/2.png")])
    with pytest.raises(FvguiError, match=r"No file matches \*\.jpg"):
        parsed_on_windows(monkeypatch, "identify *.jpg")


def test_a_pipe_carries_any_name_as_utf8(monkeypatch):
    pipes = [io.BytesIO("\ufeffŻółć\r\n".encode()), io.BytesIO(), io.BytesIO()]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.delenv("PYTHONIOENCODING", raising=False)
        for name, pipe in zip(("stdin", "stdout", "stderr"), pipes, strict=True):
            patch.setattr(sys, name, io.TextIOWrapper(pipe, "cp1252"))
        prepare_streams()
        show("Łukasz")
        assert (pipes[1].getvalue().decode().strip(), ask_secret("Passphrase")) == ("Łukasz", "Żółć")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_passphrase_file_gives_what_was_typed(tmp_path, encoding):
    (file := tmp_path / "secret").write_bytes("zażółć gęślą\r\nmore".encode(encoding))
    assert ask_secret("Passphrase", file) == "zażółć gęślą"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-32"])
def test_a_passphrase_file_that_would_be_misread_is_refused(tmp_path, encoding):
    (file := tmp_path / "secret").write_bytes("crème brûlée\r\n".encode(encoding))
    with pytest.raises(FvguiError, match="not UTF-8"):
        ask_secret("Passphrase", file)


def test_a_missing_visual_cpp_runtime_is_named(monkeypatch, capsys):
    def parse(_argv):
        raise ImportError("DLL load failed while importing cv2: The specified module could not be found.")

    monkeypatch.setattr(parser, "parse", parse)
    assert main([]) == 2
    assert "Visual C++ runtime" in capsys.readouterr().err


@only_on_windows
def test_a_result_that_another_program_holds_is_refused_before_the_work(tmp_path, capsys):
    import _winapi

    for number in (1, 2):
        write_image(tmp_path / f"{number}.png", image(1, number))
    (figure := tmp_path / "figure.pdf").touch()
    shared_for_reading = 1  # As Excel holds a CSV file.
    handle = _winapi.CreateFile(
        str(figure), _winapi.GENERIC_WRITE, shared_for_reading, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    line = ["compare", str(tmp_path / "*.png"), "--figure", str(figure)]
    assert (main(line), "Close it" in capsys.readouterr().err) == (2, True)
    _winapi.CloseHandle(handle)
    assert main(line) == 0


@only_on_windows
def test_the_start_menu_entry_opens_the_launcher_with_the_icon(capsys):
    from comtypes.client import CreateObject
    from comtypes.persist import IPersistFile
    from comtypes.shelllink import IShellLinkW, ShellLink

    assert main(["shortcut", "--json"]) == 0
    path = json.loads(capsys.readouterr().out)["shortcut"]
    assert Path(path).parent == Path(os.environ["WIN_PD_OVERRIDE_PROGRAMS"])
    link = CreateObject(ShellLink, interface=IShellLinkW)
    link.QueryInterface(IPersistFile).Load(path, 0)
    assert Path(link.GetIconLocation()[0]).is_file()
    assert subprocess.run([link.GetPath(), "--version"]).returncode == 0


@only_on_windows
def test_the_launcher_shows_why_it_cannot_start(monkeypatch):
    shown = []
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, None)
    monkeypatch.setattr(sys, "argv", ["fvgui-window", "--source", "missing.png"])
    monkeypatch.setattr(windows.ctypes.windll.user32, "MessageBoxW", lambda *given: shown.append(given[1]))
    assert windows.start_without_terminal() == 2
    assert shown == ["fvgui: missing.png: the file does not exist\n"]
