"""A throw-away folder for a benchmark's vaults."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def keep_keys_in(folder: Path) -> None:
    """Keys, settings and the default vault go into the folder, in child processes as well."""
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        os.environ[name] = str(folder.absolute() / "config")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"


@contextmanager
def own_keys() -> Iterator[Path]:
    """A throw-away folder, which has the keys too."""
    with tempfile.TemporaryDirectory() as folder:
        keep_keys_in(Path(folder))
        yield Path(folder)
