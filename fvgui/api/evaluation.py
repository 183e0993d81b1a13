"""Measures error rates."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal

from fvgui.api.pictures import Model, engine_for
from fvgui.datasets.survey import survey_folder
from fvgui.domain.errors import FvguiError
from fvgui.evaluation.evaluate import evaluate as evaluate_folder
from fvgui.evaluation.options import DEFAULT_IMPOSTORS, EVERY, Options, Protocol
from fvgui.evaluation.score_file import read_scores
from fvgui.notebook import Result


def evaluate(
    source: str | PathLike[str],
    *,
    protocol: str = "pairs",
    model: Model = None,
    pattern: str = "",
    impostors: int | Literal["all"] = DEFAULT_IMPOSTORS,
    seed: int = 0,
    name: str = "",
    processes: int = 1,
) -> Result:
    """The error rates of a folder of labelled images, or of a score file."""
    path = Path(source).expanduser()
    if protocol not in list(Protocol):
        raise FvguiError(f"There is no protocol {protocol!r}. Choose from: {', '.join(Protocol)}.")
    options = Options(Protocol(protocol), EVERY if impostors == "all" else impostors, seed=seed)
    if path.is_file():
        found = read_scores(path, seed)
    else:
        found = evaluate_folder(engine_for(model), survey_folder(path, pattern), options, processes=processes)
        name = name or ", ".join([found.name, *options.departures, *([Path(model).name] if model else [])])
    return Result(replace(found, name=name or found.name))
