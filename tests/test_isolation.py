"""No test may reach the user's own folders or keyring, on any system."""

import os
import posixpath
from pathlib import Path

import keyring
import pytest
from keyring.errors import NoKeyringError
from platformdirs import macos, unix, windows


@pytest.mark.parametrize("system", [unix.Unix, macos.MacOS])
def test_folders_on_linux_and_macos(system, isolated_user, monkeypatch):
    monkeypatch.setattr(posixpath, "isabs", os.path.isabs)  # On Windows, a path starts with its drive.
    folders = system("fvgui", appauthor=False)
    for folder in (folders.user_data_dir, folders.user_config_dir):
        assert Path(folder).is_relative_to(isolated_user)


@pytest.mark.parametrize("name", ["CSIDL_LOCAL_APPDATA", "CSIDL_APPDATA"])
def test_folders_on_windows(name, isolated_user, monkeypatch):
    monkeypatch.setattr(windows, "_is_fully_qualified", bool)  # Elsewhere, a path has no drive.
    assert Path(windows.get_win_folder(name)).is_relative_to(isolated_user)


def test_the_keyring_is_switched_off():
    with pytest.raises(NoKeyringError):
        keyring.get_password("fvgui", "any")
