"""The names for notebooks and scripts. They run the same code as the window and the commands."""

import logging
from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np

from fvgui.capture.images import MAX_PIXELS, read_image, to_grey
from fvgui.domain.decision import Decision
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.person import Finger, Label, clean_name
from fvgui.domain.record import Listing
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import ANYONE, Claim, Origin, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.workflow.compare import compare as compare_samples
from fvgui.workflow.people.enrol import Enrolment
from fvgui.workflow.people.registry import Registry
from fvgui.workflow.policy.enrolment import check_sample_count

__all__ = ["Decision", "FvguiError", "Vault", "compare", "extract", "load", "open_vault"]

Picture = str | PathLike[str] | Image | Sample | Unusable
"""A file, an array, or what `extract` made of one."""


class _Answer(Verdict):
    def __bool__(self) -> bool:
        """Any object counts as true, so `if vault.verify(...):` would otherwise let everyone in."""
        raise TypeError("A verdict has no truth value. Test its `accepted`.")


def load(path: str | PathLike[str]) -> Image:
    """An image file as one grey channel of 8 or 16 bits."""
    return read_image(Path(path).expanduser())


def extract(picture: Picture) -> Sample | Unusable:
    """The finger's outline, strip and features, or the reason why the picture has none."""
    return picture if isinstance(picture, Sample | Unusable) else _engine().extract(_image(picture))


def compare(a: Picture, b: Picture) -> Verdict:
    """Whether two pictures show the same finger, by the shipped model and threshold."""
    return _Answer(**vars(compare_samples(_engine(), extract(a), extract(b))))


def open_vault(path: str | PathLike[str] | None = None, *, recovery_code: str | None = None) -> "Vault":
    """The vault in a folder, by default the window's. The first enrolment creates it."""
    registry = Registry(None if path is None else Path(path).expanduser(), _engine())
    if recovery_code is not None:
        registry.unlock(recovery_code)
    if registry.exists:
        registry.recovery_code()  # A foreign folder or a missing key fails here, not at some later call.
    return Vault(registry)


class Vault:
    """Every change is on disk when its call returns, so there is nothing to close."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def __repr__(self) -> str:
        return f"<Vault in {self._registry.path}>"

    @property
    def recovery_code(self) -> str:
        """Opens the vault on another machine. Keep it safe, apart from the vault."""
        return self._registry.recovery_code()

    def enrol(
        self,
        person: str,
        finger: str,
        pictures: Iterable[Picture] | Picture,
        *,
        replace: bool = False,
        allow_duplicate: bool = False,
    ) -> Enrolment:
        """Builds a weighted template from those pictures that match each other."""
        label, several = Label.parse(person, finger), _several(pictures)
        check_sample_count(len(several))
        samples = [self._sample(picture) for picture in several]
        try:
            return self._registry.enrol(label, samples, replace=replace, allow_duplicate=allow_duplicate)
        finally:
            if self._registry.take_new_recovery_code():
                # Not the code itself: a notebook's output is saved and shared.
                logging.getLogger("fvgui").warning(
                    "Created %r. Read its `recovery_code` and keep that safe.", self
                )

    def verify(
        self, person: str, picture: Picture, *, finger: str | None = None, improve: bool = True
    ) -> Verdict:
        """Decides against one finger, or all of the person's. A strong accept improves the template."""
        claim = Claim(clean_name(person), _finger(finger))
        return self._decide(picture, claim, learn=improve)

    def identify(self, picture: Picture) -> Verdict:
        """Searches everyone."""
        return self._decide(picture, ANYONE, learn=False)

    def fingers(self) -> Listing:
        """The enrolled fingers as `cards`, and the records that cannot be trusted as `damaged`."""
        return self._registry.listing()

    def delete(self, person: str, finger: str | None = None) -> None:
        """Erases one finger, or all of the person's, for good."""
        self._registry.delete(person, _finger(finger))

    def _decide(self, picture: Picture, claim: Claim, *, learn: bool) -> Verdict:
        origin = Origin(detail=str(picture) if isinstance(picture, str | PathLike) else "Python")
        return _Answer(**vars(self._registry.decide(self._sample(picture), claim, origin, learn=learn)))

    def _sample(self, picture: Picture) -> Sample | Unusable:
        return picture if isinstance(picture, Sample | Unusable) else self._registry.extract(_image(picture))


@cache
def _engine() -> Engine:
    return Engine()


def _image(picture: str | PathLike[str] | Image) -> Image:
    if isinstance(picture, str | PathLike):
        return load(picture)
    pixels = np.asarray(picture)
    is_image = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)
    if not is_image or pixels.size == 0 or pixels.dtype.kind not in "uif":
        raise FvguiError(f"An array of {pixels.dtype} with shape {pixels.shape} is not an image.")
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise FvguiError(f"The image is larger than the limit of {MAX_PIXELS // 10**6} megapixels.")
    # A copy, because a camera loop may fill the same array again.
    return to_grey(pixels.copy())


def _several(pictures: Iterable[Picture] | Picture) -> list[Picture]:
    if isinstance(pictures, np.ndarray):
        is_stack = pictures.ndim > 2 and pictures.shape[2] > 4
        return list(pictures) if is_stack else [pictures]
    return [pictures] if isinstance(pictures, str | PathLike | Sample | Unusable) else list(pictures)


def _finger(name: str | None) -> Finger | None:
    return None if name is None else Finger.parse(name)
