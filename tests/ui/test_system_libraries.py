import ctypes
import sys

import pytest

from fvgui.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems need no packages")


@pytest.fixture
def missing(monkeypatch):
    libraries = set()

    def load(name):
        if name in libraries:
            raise OSError(name)

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr(ctypes, "CDLL", load)
    return libraries


def test_missing_libraries_are_named_by_package(missing, capsys):
    missing |= {"libEGL.so.1", "libxcb-cursor.so.0"}
    assert main([]) == 2
    assert "apt install libegl1 libxcb-cursor0\n" in capsys.readouterr().err


def test_wayland_has_its_own(missing, capsys, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "wayland")
    missing |= {"libwayland-cursor.so.0", "libxcb-cursor.so.0"}
    assert main([]) == 2
    assert "apt install libwayland-cursor0\n" in capsys.readouterr().err


def test_no_display_is_a_message(missing, capsys):
    assert main(["--demo"]) == 2
    assert "no display" in capsys.readouterr().err


def test_a_source_that_does_not_exist_is_named(missing, capsys, tmp_path):
    assert main(["--source", str(tmp_path / "gone.png")]) == 2
    assert "gone.png" in capsys.readouterr().err
