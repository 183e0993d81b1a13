"""Synthetic fingers, and what the tests of vaults do with them. Person `n` owns finger `n`."""

from functools import cache

import numpy as np

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.synthetic.frames import synthetic_image
from fvgui.workflow.people.registry import Registry

ANA = Label("Ana", Finger.LEFT_INDEX)
BEN = Label("Ben", Finger.RIGHT_MIDDLE)
BLACK = np.zeros((240, 320), np.uint8)
image = cache(synthetic_image)


def samples(source, finger, placements=range(3)):
    """`source` is an engine or a registry."""
    return [source.extract(image(finger, placement)) for placement in placements]


def enrol(registry, label, finger, **choices):
    return registry.enrol(label, samples(registry, finger), **choices)


def present(registry, person, finger, placement=3, **choices):
    return registry.decide(registry.extract(image(finger, placement)), Claim(person), **choices)


def two_people(folder, engine):
    registry = Registry(folder, engine)
    enrol(registry, ANA, 1)
    enrol(registry, BEN, 2)
    return registry


def file_of(registry, label):
    from fvgui.vault.finger_files import FingerFiles
    from fvgui.vault.key import Key

    return FingerFiles(registry.path, Key.from_code(registry.recovery_code())).path(label)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
