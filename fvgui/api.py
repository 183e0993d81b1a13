"""The names for notebooks and scripts. They run the same code as the window and the commands."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from os import PathLike, fspath
from pathlib import Path
from typing import Literal

import numpy as np

from fvgui.capture.catalog import source_for
from fvgui.capture.images import MAX_PIXELS, TOO_LARGE, read_image, to_grey
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.person import Label, clean_name
from fvgui.domain.record import Listing
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import ANYONE, Claim, Origin, Verdict
from fvgui.domain.verdict import Decision as Decision
from fvgui.engine.pipeline import SHIPPED_MODEL, Engine
from fvgui.evaluation.evaluate import evaluate as evaluate_folder
from fvgui.evaluation.options import DEFAULT_IMPOSTORS, EVERY, Options, Protocol
from fvgui.evaluation.score_file import read_scores
from fvgui.evaluation.survey import survey_folder
from fvgui.files import file_errors
from fvgui.notebook import Answer, Result
from fvgui.people.compare import compare as compare_samples
from fvgui.people.enrol import Enrolment
from fvgui.people.people import People
from fvgui.people.policy.enrolment import check_sample_count
from fvgui.station.draft import Draft
from fvgui.station.events import Check
from fvgui.station.station import Say, Station

Picture = str | PathLike[str] | Image | Sample | Unusable
"""A file, an array, or what `extract` made of one."""
Model = str | PathLike[str] | None
"""An ONNX file, or None for the shipped model."""


def load(path: str | PathLike[str]) -> Image:
    """An image file as one grey channel of 8 or 16 bits."""
    return read_image(Path(path).expanduser())


def extract(picture: Picture, *, model: Model = None) -> Sample | Unusable:
    """The finger's outline, strip and features, or the reason why the picture has none."""
    engine = _engine(model)
    if isinstance(picture, Sample) and picture.fingerprint != engine.fingerprint:
        picture = picture.image
    return picture if isinstance(picture, Sample | Unusable) else engine.extract(_image(picture))


def compare(a: Picture, b: Picture, *, model: Model = None) -> Verdict:
    """Whether two pictures show the same finger."""
    first, second = extract(a, model=model), extract(b, model=model)
    verdict = compare_samples(_engine(model), first, second)
    return Answer(**vars(verdict), first=first if isinstance(first, Sample) else None)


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
        found = evaluate_folder(_engine(model), survey_folder(path, pattern), options, processes=processes)
        name = name or ", ".join([found.name, *options.departures, *([Path(model).name] if model else [])])
    return Result(replace(found, name=name or found.name))


def open_vault(
    path: str | PathLike[str] | None = None,
    *,
    recovery_code: str | None = None,
    passphrase: str | None = None,
    operator: str = "",
) -> "Vault":
    """The vault in a folder, by default the window's. The first enrolment creates it."""
    people = People(None if path is None else Path(path).expanduser(), _engine())
    if recovery_code is not None:
        people.access.use_code(recovery_code)
    if passphrase is not None:
        people.access.enter(passphrase)
    people.set_operator(operator)
    if people.exists:
        people.access.recovery_code()  # A foreign folder or a missing key fails here, not at some later call.
    return Vault(people)


class Vault:
    """Every change is on disk when its call returns, so there is nothing to close."""

    def __init__(self, people: People) -> None:
        self._people = people

    def __repr__(self) -> str:
        return f"<Vault in {self._people.path}>"

    @property
    def recovery_code(self) -> str:
        """Opens the vault on another machine. Keep it safe, apart from the vault."""
        self._people.access.acknowledge_code()
        return self._people.access.recovery_code()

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
        with _noting_creation(self._people):
            return self._people.enrol(label, samples, replace=replace, allow_duplicate=allow_duplicate)

    def verify(
        self, person: str, picture: Picture, *, finger: str | None = None, improve: bool = True
    ) -> Verdict:
        """Decides against one finger, or all of the person's. A strong accept improves the template."""
        return self._decide(picture, Claim.parse(clean_name(person), finger), learn=improve)

    def identify(self, picture: Picture) -> Verdict:
        """Searches everyone."""
        return self._decide(picture, ANYONE, learn=False)

    def fingers(self) -> Listing:
        """The enrolled fingers as `cards`, and the records that cannot be trusted as `damaged`."""
        return self._people.listing()

    def delete(self, person: str, finger: str | None = None) -> None:
        """Erases one finger, or all of the person's, for good."""
        self._people.delete(person, Claim.parse(person, finger).finger)

    def open_source(self, source: str | PathLike[str], *, on_hint: Say = lambda _hint: None) -> "Sensor":
        """What `--source` takes. `on_hint` is given each new hint and fault, in words for the user."""
        return Sensor(Station(self._people, source_for(fspath(source))), on_hint)

    def _decide(self, picture: Picture, claim: Claim, *, learn: bool) -> Verdict:
        origin = Origin(detail=str(picture) if isinstance(picture, str | PathLike) else "Python")
        return _answer(self._people.decide(self._sample(picture), claim, origin, learn=learn))

    def _sample(self, picture: Picture) -> Sample | Unusable:
        return picture if isinstance(picture, Sample | Unusable) else self._people.extract(_image(picture))


class Sensor:
    """A source that is open on a vault. It looks at frames only while one of its methods waits."""

    def __init__(self, station: Station, on_hint: Say) -> None:
        self._station, self._say = station, on_hint

    def __repr__(self) -> str:
        return f"<Sensor {self._station.source.name}>"

    def __enter__(self) -> "Sensor":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._station.close()

    def verify(
        self, person: str, *, finger: str | None = None, improve: bool = True, timeout: float | None = None
    ) -> Verdict:
        """Waits for one placement. A timeout, or the source's end, gives a retry."""
        return _answer(
            self._station.verify(Check(Claim.parse(clean_name(person), finger), improve), timeout, self._say)
        )

    def identify(self, *, timeout: float | None = None) -> Verdict:
        return _answer(self._station.verify(Check(), timeout, self._say))

    def verdicts(
        self, person: str | None = None, *, finger: str | None = None, improve: bool = True
    ) -> Iterator[Verdict]:
        """One for each placement, until the source ends. With no person, each is a search."""
        return map(_answer, self._station.verdicts(Check(Claim.parse(person, finger), improve), self._say))

    def enrol(
        self,
        person: str,
        finger: str,
        *,
        replace: bool = False,
        allow_duplicate: bool = False,
        timeout: float | None = None,
    ) -> Enrolment:
        """Takes five placements."""
        with _noting_creation(self._station.people):
            return self._station.enrol(
                Draft(Label.parse(person, finger), replace, allow_duplicate), timeout, self._say
            )


def _answer(verdict: Verdict) -> Verdict:
    return Answer(**vars(verdict))


@contextmanager
def _noting_creation(people: People) -> Iterator[None]:
    existed = people.exists
    try:
        yield
    finally:
        if people.exists and not existed:
            # Not the code itself: a notebook's output is saved and shared.
            message = "Created a vault in %s. Read its `recovery_code` and keep that safe."
            logging.getLogger("fvgui").warning(message, people.path)


def _engine(model: Model = None) -> Engine:
    path = SHIPPED_MODEL if model is None else Path(model).expanduser().absolute()
    with file_errors("read", path):
        return _loaded(path, path.stat().st_mtime_ns)


@lru_cache(4)
def _loaded(model: Path, _changed: int) -> Engine:
    """A notebook may train a model again under the same name."""
    return Engine(model)


def _image(picture: str | PathLike[str] | Image) -> Image:
    if isinstance(picture, str | PathLike):
        return load(picture)
    pixels = np.asarray(picture)
    is_image = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)
    if not is_image or pixels.size == 0 or pixels.dtype.kind not in "uif":
        raise FvguiError(f"An array of {pixels.dtype} with shape {pixels.shape} is not an image.")
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise FvguiError(f"{TOO_LARGE.capitalize()}.")
    # A copy, because a camera loop may fill the same array again.
    return to_grey(pixels.copy())


def _several(pictures: Iterable[Picture] | Picture) -> list[Picture]:
    if isinstance(pictures, np.ndarray):
        is_stack = pictures.ndim > 2 and pictures.shape[2] > 4
        return list(pictures) if is_stack else [pictures]
    return [pictures] if isinstance(pictures, str | PathLike | Sample | Unusable) else list(pictures)
