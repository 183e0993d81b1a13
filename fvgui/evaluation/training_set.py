"""The fingers that a method learns from. Nobody may be both among them and among those tested."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.survey import FingerImages, Survey
from fvgui.domain.sample import Sample, Unusable
from fvgui.evaluation.pairs import seeded_choice
from fvgui.evaluation.reading import load, read_images
from fvgui.evaluation.workers import Workers
from fvgui.people.policy.scoring import accept_threshold

_STAGE = "Reading the training images"
_FINGERS_SEARCHED = 200
"""So many training fingers are looked for among the tested ones by their veins."""


def halves(survey: Survey, seed: int) -> tuple[Survey, Survey]:
    """Splits a set's people at random, into those to train on and those to test."""
    people = list(dict.fromkeys(map(_owner, survey.fingers)))
    trained = {people[number] for number in np.random.default_rng(seed).permutation(len(people))[1::2]}
    first = tuple(finger for finger in survey.fingers if _owner(finger) in trained)
    second = tuple(finger for finger in survey.fingers if _owner(finger) not in trained)
    if min(len(first), len(second)) < 2:
        raise DataSetError(
            "A method is trained on other people than it is tested on, and this set has too few for two "
            "halves. Add people, or give --train."
        )
    return replace(survey, fingers=first), replace(survey, fingers=second)


class TrainingSet:
    """Reads the training fingers once, for any number of methods."""

    def __init__(self, workers: Workers, survey: Survey) -> None:
        self._workers, self._survey = workers, survey
        self._checked: set[str] = set()

    @cached_property
    def fingers(self) -> dict[str, list[Sample]]:
        """The usable samples of each finger that has any."""
        found = {}
        for done, finger in enumerate(self._survey.fingers):
            self._workers.progress.report(_STAGE, done, len(self._survey.fingers))
            if samples := list(self._samples(finger)):
                found[finger.name] = samples
        if len(found) < 2:
            raise DataSetError(
                f"Training needs two usable fingers, and {self._survey.folder} has {len(found)}."
            )
        return found

    def check_apart_from(self, tested: Survey) -> None:
        """Refuses a set that has one of the training people, by their name or by their veins."""
        fingers = [finger for finger in tested.fingers if finger.name not in self._checked]
        if not fingers:
            return
        # Two collections may both count their people from 001.
        if tested.layout == self._survey.layout or tested.folder == self._survey.folder:
            shared = {*map(_owner, fingers)} & {*map(_owner, self._survey.fingers)}
            if shared:
                _refuse(f"Both have the name {min(shared)}", " If that stands for two people, rename one.")
        firsts = read_images(self._workers, [finger.entries[0] for finger in fingers]).probes
        known = {finger.name: each[0].current for finger, each in zip(fingers, firsts, strict=True) if each}
        names = seeded_choice(np.array(list(self.fingers)), _FINGERS_SEARCHED, 0).tolist() if known else []
        for name in names:
            self._workers.progress.check()
            scores = self._workers.engine.scores(list(known.values()), self.fingers[name][0].features)
            if scores.max() >= accept_threshold(self._workers.engine, len(known) * len(names), anyone=True):
                _refuse(f"Its finger {name} matches the tested {list(known)[scores.argmax()]}")
        self._checked.update(finger.name for finger in fingers)

    def _samples(self, finger: FingerImages) -> Iterator[Sample]:
        for image in map(load, finger.entries):
            self._workers.progress.check()
            sample = image if isinstance(image, Unusable) else self._workers.engine.extract(image)
            if isinstance(sample, Sample):
                yield sample


def _owner(finger: FingerImages) -> str:
    return finger.person or finger.name


def _refuse(sign: str, advice: str = "") -> NoReturn:
    raise DataSetError(
        f"The training set has people who are also tested, which would flatter the method. {sign}.{advice}"
    )
