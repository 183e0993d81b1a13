"""Finds the files that ship with the program."""

from pathlib import Path


def asset(relative: str) -> Path:
    """The path of a file under `models/`, `resources/` or `docs/`, in a wheel or in a checkout."""
    package = Path(__file__).parent
    return (package if (package / "models").is_dir() else package.parent) / relative
