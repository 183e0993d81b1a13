"""Loads, describes and compares pictures, with no vault."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from fvgui.api.threads import one_thread
from fvgui.baselines.settings import Settings
from fvgui.capture.images import image_from_array, read_image
from fvgui.domain.image import Image
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Verdict
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine
from fvgui.evaluation.inspection import inspect_verdict
from fvgui.evaluation.methods import load_method
from fvgui.evaluation.options import SHIPPED, MethodChoice, Variant
from fvgui.files import file_errors
from fvgui.notebook import Answer, Refusal, VaultDrawings
from fvgui.people.compare import compare as compare_samples

Picture = str | PathLike[str] | NDArray[Any] | Sample | Unusable
"""A file, an array, or what `extract` made of one."""
Model = str | PathLike[str] | None
"""An ONNX file, or None for the shipped model."""


class Matching(TypedDict, total=False):
    """A method's settings, as the options of the same names take them."""

    fusion: str | None
    patch: tuple[int, int] | str | None
    overlap: float | str | None
    registration: str | None
    global_range: tuple[int, int] | str | None
    local_range: int | None


def load(path: str | PathLike[str]) -> Image:
    """Reads an image file as rows × columns of uint8 or uint16."""
    return read_image(Path(path).expanduser())


@one_thread
def extract(picture: Picture, *, model: Model = None) -> Sample | Unusable:
    """Finds and describes the finger. It returns a `Sample`, or an `Unusable`, which is false."""
    return Refusal.if_unusable(_sample(picture, engine_for(model)))


@one_thread
def compare(
    a: Picture,
    b: Picture,
    *,
    model: Model = None,
    features: MethodChoice = SHIPPED,
    **settings: Unpack[Matching],
) -> Verdict:
    """Decides whether two pictures show the same finger.

    With another method or other settings, `score` and `match` are theirs. The decision stays the product's.
    """
    engine, variant = engine_for(model), Variant(features, Settings.parse(**settings))
    first, second = _sample(a, engine), _sample(b, engine)
    verdict = compare_samples(engine, first, second)
    if isinstance(first, Unusable) or verdict.match is None:
        load_method(features, engine, variant.settings)  # A wrong setting is an error with any picture.
        return answer_of(verdict)
    inspection = inspect_verdict(verdict, "Reference", "Probe", first).varied(engine, variant)
    return Answer(**vars(inspection.as_verdict(verdict)), inspection=inspection)


def answer_of(verdict: Verdict, drawings: VaultDrawings | None = None) -> Verdict:
    """Wraps a verdict so that it draws itself in Jupyter."""
    return replace(Answer(**vars(verdict), drawings=drawings), probe=Refusal.if_unusable(verdict.probe))


def as_extracted(given: Sample | Unusable) -> Sample | Unusable:
    """Undoes `Refusal`. Below the API, an `Unusable` counts as a reason that was found, and so as true."""
    return given if isinstance(given, Sample) else Unusable(given.hint, given.reason)


def _sample(picture: Picture, engine: Engine) -> Sample | Unusable:
    if isinstance(picture, Sample) and picture.fingerprint != engine.fingerprints.features:
        picture = picture.image
    return (
        as_extracted(picture) if isinstance(picture, Sample | Unusable) else engine.extract(image_of(picture))
    )


def engine_for(model: Model = None) -> Engine:
    """The engine of a model, which is loaded once for as long as its file is unchanged."""
    path = SHIPPED_MODEL if model is None else Path(model).expanduser().absolute()
    with file_errors("read", path):
        return _loaded(path, path.stat().st_mtime_ns)


@lru_cache(4)
def _loaded(model: Path, _changed: int) -> Engine:
    """Loads a model. The file's time is part of the cache's key, since a notebook may train it again."""
    return Engine(model)


def image_of(picture: str | PathLike[str] | Image) -> Image:
    """Reads a file, or converts an array, to one grey channel."""
    return load(picture) if isinstance(picture, str | PathLike) else image_from_array(picture)


def as_list(pictures: Iterable[Picture] | Picture) -> list[Picture]:
    """Turns one picture, several, or an array of pictures × rows × columns into a list."""
    if isinstance(pictures, np.ndarray):
        is_stack = pictures.ndim > 2 and pictures.shape[2] > 4  # Up to 4 are one image's colours.
        return list(pictures) if is_stack else [pictures]
    return [pictures] if isinstance(pictures, str | PathLike | Sample | Unusable) else list(pictures)
