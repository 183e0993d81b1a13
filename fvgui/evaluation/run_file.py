"""Saves a result whole, and opens it again. The file has names and scores, but no image and no features.

It is a ZIP file of `run.json` and NumPy arrays. Nothing in it is pickled, so opening one runs no code.
"""

import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from fvgui.datasets.progress import SILENT, Progress
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.result import Evaluation, Result
from fvgui.evaluation.score_file import read_scores
from fvgui.files import atomic_file, check_outside_vaults, file_errors

RUN_SUFFIX = ".fvrun"
FORMAT = 1
_CONTENTS = "run.json"
_MAX_BYTES = 4 << 30
_KINDS = {"folder": Evaluation, "scores": Result}


def is_run_file(path: Path) -> bool:
    """Tells a saved run by its name, or else by what it holds."""
    if path.suffix.lower() == RUN_SUFFIX:
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return _CONTENTS in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def check_run_destination(path: Path) -> None:
    check_outside_vaults(path)
    if path.is_file() and not is_run_file(path):
        raise FvguiError(f"{path} exists and is not a saved run. Choose another name.")


def save_run(result: Result, path: Path) -> None:
    check_run_destination(path)
    with (
        atomic_file(path, private=True) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def store(array: Array) -> str:
            with archive.open(name := f"{len(archive.filelist)}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
            return name

        kind = "folder" if isinstance(result, Evaluation) else "scores"
        archive.writestr(
            _CONTENTS, json.dumps({"format": FORMAT, "kind": kind, "result": _plain(result, store)})
        )


def open_result(path: Path, seed: int = 0, progress: Progress = SILENT) -> Result:
    """Reads a saved run or a score file."""
    return open_run(path) if is_run_file(path) else read_scores(path, seed, progress)


def open_run(path: Path) -> Result:
    try:
        with file_errors("read", path), zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.filelist) > _MAX_BYTES:
                raise FvguiError(f"{path} holds more than {_MAX_BYTES >> 30} GB.")
            contents = json.loads(archive.read(_CONTENTS))
            if contents["format"] != FORMAT:
                raise FvguiError(f"{path} was saved by a newer fvgui.")

            def restore(kind: type, value: Any) -> Any:
                if kind is Scores:
                    return Scores(*(restore(np.ndarray, name) for name in value))
                if kind is Path:
                    return Path(value)
                with archive.open(value) as member:
                    return np.lib.format.read_array(member, allow_pickle=False)

            return msgspec.convert(contents["result"], _KINDS[contents["kind"]], dec_hook=restore)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, msgspec.MsgspecError):
        raise FvguiError(f"{path} is damaged, or is not a saved run.") from None


def _plain(value: Any, store: Callable[[Array], str]) -> Any:
    """Fields that do not count for equality are left out: they hold a vault's key, or templates."""
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name), store) for each in fields(value) if each.compare}
    if isinstance(value, Scores):
        return [store(value.genuine), store(value.impostor)]
    if isinstance(value, np.ndarray):
        return store(value)
    if isinstance(value, dict):
        return {key: _plain(each, store) for key, each in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(each, store) for each in value]
    if isinstance(value, Path):
        return str(value)
    return value.item() if isinstance(value, np.generic) else msgspec.to_builtins(value)
