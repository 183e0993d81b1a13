import ctypes
import sys
from pathlib import Path

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.ui.system_libraries import check_window_can_open

LISTED = (Path(__file__).parents[2] / "packaging/debian-packages.txt").read_text().split()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems need no packages")
@pytest.mark.parametrize("platform", ["xcb", "wayland", "offscreen"])
def test_the_list_holds_every_package_that_the_window_asks_for(platform, monkeypatch):
    def missing(name):
        raise OSError(name)

    monkeypatch.setenv("QT_QPA_PLATFORM", platform)
    monkeypatch.setattr(ctypes, "CDLL", missing)
    with pytest.raises(FvguiError) as refusal:
        check_window_can_open()
    asked = str(refusal.value).split("apt install ")[1].split()
    assert "libegl1" in asked
    assert set(asked) <= set(LISTED)
