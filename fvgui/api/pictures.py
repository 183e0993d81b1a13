"""Loads, describes and compares pictures, with no vault."""

from collections.abc import Iterable
from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np

from fvgui.capture.images import image_from_array, read_image
from fvgui.domain.image import Image
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Verdict
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine
from fvgui.files import file_errors
from fvgui.notebook import Answer
from fvgui.people.compare import compare as compare_samples

Picture = str | PathLike[str] | Image | Sample | Unusable
"""A file, an array, or what `extract` made of one."""
Model = str | PathLike[str] | None
"""An ONNX file, or None for the shipped model."""


def load(path: str | PathLike[str]) -> Image:
    """Reads an image file as rows × columns of uint8 or uint16."""
    return read_image(Path(path).expanduser())


def extract(picture: Picture, *, model: Model = None) -> Sample | Unusable:
    """Finds and describes the finger. It returns a `Sample`, or `Unusable` with the reason."""
    engine = engine_for(model)
    if isinstance(picture, Sample) and picture.fingerprint != engine.fingerprints.features:
        picture = picture.image
    return picture if isinstance(picture, Sample | Unusable) else engine.extract(image_of(picture))


def compare(a: Picture, b: Picture, *, model: Model = None) -> Verdict:
    """Decides whether two pictures show the same finger."""
    first, second = extract(a, model=model), extract(b, model=model)
    verdict = compare_samples(engine_for(model), first, second)
    return Answer(**vars(verdict), first=first if isinstance(first, Sample) else None)


def answer_of(verdict: Verdict) -> Verdict:
    """Wraps a verdict so that it draws itself in Jupyter."""
    return Answer(**vars(verdict))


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
