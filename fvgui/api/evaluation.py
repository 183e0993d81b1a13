"""Measures error rates, and writes the stages of a folder's images."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal, Unpack

from numpy.typing import ArrayLike

from fvgui.api.pictures import Matching, Model, Picture, engine_for, extract
from fvgui.api.threads import one_thread
from fvgui.baselines.settings import Settings
from fvgui.datasets.lists import survey_lists, survey_training_list
from fvgui.datasets.survey import Survey, survey_folder, survey_training
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.template import TemplateKind
from fvgui.evaluation import extraction
from fvgui.evaluation.evaluate import evaluate as evaluate_folder
from fvgui.evaluation.methods import check_any_can_fit
from fvgui.evaluation.options import DEFAULT_IMPOSTORS, EVERY, LISTS, SHIPPED, Gate, MethodChoice, Options
from fvgui.evaluation.run_file import open_result
from fvgui.evaluation.score_file import result_of_scores
from fvgui.notebook import Result

AnyPath = str | PathLike[str]


class AllSettings(Matching, total=False):
    """With those of training and of templates."""

    patch_far: float | str | None
    steps: int | None
    alpha: float | None


@one_thread
def evaluate(
    source: AnyPath | ArrayLike,
    impostor: ArrayLike | None = None,
    *,
    protocol: str | None = None,
    features: MethodChoice = SHIPPED,
    lists: AnyPath | None = None,
    train: AnyPath | None = None,
    model: Model = None,
    pattern: str = "",
    impostors: int | Literal["all"] = DEFAULT_IMPOSTORS,
    template: str = TemplateKind.WEIGHTED,
    gate: str = Gate.REAL,
    seed: int = 0,
    name: str = "",
    processes: int = 1,
    **settings: Unpack[AllSettings],
) -> Result:
    """Measures the error rates of a folder of labelled images, or reads a score file or a saved run.

    Two arrays are taken as the genuine and the impostor scores. The options are those of `fvgui evaluate`.
    """
    if isinstance(source, str | PathLike) == (impostor is not None):
        raise FvguiError("Give a folder, a file, or two arrays: the genuine scores and the impostor scores.")
    if lists and protocol:
        raise FvguiError("Lists are a protocol of their own, so give one or the other.")
    for given, choices in ((template, TemplateKind), (gate, Gate)):
        if given not in list(choices):
            raise FvguiError(f"There is no choice {given!r}. Choose from: {', '.join(choices)}.")
    count = EVERY if impostors == "all" else impostors
    protocol = LISTS if lists else (protocol or "pairs")
    options = Options(protocol, count, None, seed, features, TemplateKind(template), Gate(gate))
    options = replace(options, settings=Settings.parse(**settings))
    if not isinstance(source, str | PathLike):
        assert impostor is not None
        found = result_of_scores(source, impostor, seed)
    elif (path := Path(source).expanduser()).is_file():
        found = open_result(path, seed)
    else:
        survey = survey_lists(path, Path(lists).expanduser()) if lists else survey_folder(path, pattern)
        engine = engine_for(model)
        if train:
            check_any_can_fit([options.variant], engine)
            training: Survey | None = survey_training(Path(train).expanduser(), pattern)
        else:
            training = survey_training_list(path, Path(lists).expanduser()) if lists else None
        found = evaluate_folder(engine, survey, options, processes=processes, training=training)
        model_name = [Path(model).name] if model else []
        name = name or ", ".join([found.name, *options.departures, *model_name])
    return Result(replace(found, name=name or found.name))


def region(picture: Picture, size: extraction.Size = extraction.DEFAULT_SIZE) -> Image:
    """Unwraps the finger to an image of `size`, as (width, height), in the picture's own grey levels."""
    sample = picture if isinstance(picture, Sample) else extract(picture)
    if isinstance(sample, Unusable):
        raise FvguiError(sample.reason)
    return extraction.region(sample, size)


@one_thread
def save_stages(
    folder: AnyPath,
    destination: AnyPath,
    *,
    size: extraction.Size = extraction.DEFAULT_SIZE,
    features: Sequence[MethodChoice] | MethodChoice = (),
    model: Model = None,
    processes: int = 1,
) -> dict[str, str]:
    """Writes each image's mask, region, vein map and features, as `fvgui extract` does.

    It returns the reason for each image that was unusable.
    """
    source, target = Path(folder).expanduser(), Path(destination).expanduser()
    methods = features if isinstance(features, list | tuple) else [features]
    return extraction.extract_folder(
        engine_for(model), source, target, size, methods, processes=processes
    ).unusable
