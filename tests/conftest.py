import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


def private_environment(home):
    """Variables that put a user's folders under `home` on every system, and switch the keyring off."""
    return {
        **{f"XDG_{name}_HOME": str(home / name.lower()) for name in ("CONFIG", "DATA", "CACHE", "STATE")},
        # Windows ignores those, and has one folder for settings and data.
        **{f"WIN_PD_OVERRIDE_{name}": str(home / "config") for name in ("LOCAL_APPDATA", "APPDATA")},
        "WIN_PD_OVERRIDE_PROGRAMS": str(home / "start menu"),
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }


@pytest.fixture(scope="session", autouse=True)
def isolated_run(tmp_path_factory):
    """Covers the fixtures that are set up before a test's own home exists."""
    os.environ.update(private_environment(tmp_path_factory.mktemp("shared-home")))


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut tells whether a write was synced, and the waits would add minutes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda _descriptor: None)
        yield


@pytest.fixture(autouse=True)
def isolated_user(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's own vault, settings and keyring."""
    home = tmp_path_factory.mktemp("home")
    for name, value in private_environment(home).items():
        monkeypatch.setenv(name, value)
    return home


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("FVGUI_DATA"):
        pytest.skip("set FVGUI_DATA to the folder of real images")
    return Path(os.environ["FVGUI_DATA"])


@pytest.fixture(scope="session")
def engine():
    from fvgui.engine.pipeline import Engine

    return Engine()


@pytest.fixture
def people(tmp_path, engine):
    """A vault in which Ana has finger 1, and Ben finger 2."""
    from tests.fingers import two_people

    return two_people(tmp_path / "vault", engine)
