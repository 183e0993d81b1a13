"""The results that the window keeps from one start to the next."""

import secrets
import time
from dataclasses import replace
from pathlib import Path

import platformdirs

from fvgui.evaluation.result import Evaluation, Result
from fvgui.evaluation.run_file import RUN_SUFFIX, save_run
from fvgui.files import file_errors


def history_folder() -> Path:
    return platformdirs.user_data_path("fvgui", appauthor=False) / "runs"


def kept_runs() -> list[Path]:
    """Lists the files of the kept runs, the oldest first."""
    return sorted(history_folder().glob(f"*{RUN_SUFFIX}"))


def keep(result: Result, path: Path | None = None) -> Path:
    """Saves a run for the next start, and gives its file. `path` is its earlier file, if it has one."""
    path = path or history_folder() / f"{time.time_ns()}-{secrets.token_hex(2)}{RUN_SUFFIX}"
    with file_errors("write", path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    is_of_a_vault = isinstance(result, Evaluation) and any(each.sealed for each in result.survey.entries)
    save_run(_without_names(result) if is_of_a_vault else result, path)
    return path


def forget(path: Path) -> None:
    with file_errors("remove", path):
        path.unlink(missing_ok=True)


def _without_names(result: Result) -> Result:
    """A participant's name must not outlive their withdrawal in a file outside the vault."""
    numbers: dict[str | None, int] = {}
    people = [person and str(numbers.setdefault(person, len(numbers))) for person in result.owned.people]
    owned = replace(
        result.owned, fingers=[str(n) for n in range(len(people))], people=people, are_named=False
    )
    return Result(
        name=result.name,
        scores=result.scores,
        owned=owned,
        eer_interval=result.eer_interval,
        threshold=result.threshold,
    )
