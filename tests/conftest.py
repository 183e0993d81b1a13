import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The workers already fill every core, and these libraries' idle threads would spin on them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Containers often set this, and each of the tests' subprocesses would then compile every library again.
if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
    bytecode = Path(__file__).parents[1] / ".bytecode_cache"
    sys.pycache_prefix = os.environ["PYTHONPYCACHEPREFIX"] = str(bytecode)
    sys.dont_write_bytecode = False

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests of live sensors spend much of their time waiting."""
    return (yield) + 1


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


@pytest.fixture(scope="session")
def saved_vaults():
    return {}


@pytest.fixture
def build_once(saved_vaults, isolated_user, tmp_path_factory):
    """Calls `build` in the first test that names a vault, and gives later tests a copy, with its key."""
    from fvgui.vault.key_store import key_file
    from fvgui.vault.manifest import read_manifest

    def build_once(name, folder, build):
        if name in saved_vaults:
            saved, key_files, result = saved_vaults[name]
            shutil.copytree(saved, folder)
            for path, content in key_files.items():
                (isolated_user / path).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                (isolated_user / path).touch(0o600)
                (isolated_user / path).write_bytes(content)
            return result
        result = build()
        key = key_file(read_manifest(folder).key_id)
        kept = filter(Path.exists, (key, key.with_suffix(".unseen")))
        key_files = {path.relative_to(isolated_user): path.read_bytes() for path in kept}
        saved = shutil.copytree(folder, tmp_path_factory.mktemp("saved") / name)
        saved_vaults[name] = saved, key_files, result
        return result

    return build_once


@pytest.fixture
def people(tmp_path, engine, build_once):
    """A vault in which Ana has finger 1, and Ben finger 2."""
    from fvgui.people.people import People
    from tests.fingers import two_people

    folder = tmp_path / "vault"
    build_once("two people", folder, lambda: two_people(folder, engine))
    people = People(folder, engine)
    people.listing()  # Opens it.
    return people
