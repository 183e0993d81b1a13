"""Synthetic fingers, and what the tests of vaults do with them. Person `n` owns finger `n`."""

import os
from functools import cache

import numpy as np

from fvgui.domain.person import Finger, FingerId, Label
from fvgui.domain.verdict import Claim
from fvgui.people.people import People
from fvgui.synthetic.frames import synthetic_image
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.key import Key

ANA = Label("Ana", Finger.LEFT_INDEX)
BEN = Label("Ben", Finger.RIGHT_MIDDLE)
BLACK = np.zeros((240, 320), np.uint8)
image = cache(synthetic_image)


@cache
def streaks(layout=0):
    """The share of light that passes eight greasy streaks, which look much like veins."""
    random, (rows, columns) = np.random.default_rng(layout), np.indices(BLACK.shape)
    courses = (
        random.uniform(65, 175) + 22 * np.sin(columns / random.uniform(25, 70) + random.uniform(0, 7))
        for _ in range(8)
    )
    return 1 - 0.35 * np.max([np.exp(-(((rows - course) / 4) ** 2)) for course in courses], axis=0)


def marked(finger, placement=0, layout=0):
    return (image(finger, placement) * streaks(layout)).round().astype(np.uint8)


def lit_and_empty(seed=0):
    """No finger, behind the streaks."""
    return (150 * streaks() + np.random.default_rng(seed).normal(0, 1.5, BLACK.shape)).astype(np.uint8)


def samples(source, finger, placements=range(3)):
    """`source` is an engine or `People`."""
    return [source.extract(image(finger, placement)) for placement in placements]


def enrol(people, label, finger, **choices):
    return people.enrol(label, samples(people, finger), **choices)


def present(people, person, finger, placement=3, **choices):
    return people.decide(people.extract(image(finger, placement)), Claim(person), **choices)


def two_people(folder, engine):
    people = People(folder, engine)
    enrol(people, ANA, 1)
    enrol(people, BEN, 2)
    people.access.acknowledge_code()
    return people


def store_of(people):
    """The vault's files, as another program would open them."""
    return DiskStore(people.path, Key.from_code(people.access.recovery_code()))


def file_of(people, label):
    store = store_of(people)
    return store.files.fingers.path(FingerId(store.person(label.person).id, label.finger))


def fingers_of(people, name):
    return [label for label in people.listing().labels if label.person == name]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def make_read_only(folder, monkeypatch):
    """As a disk would that is mounted so. A file's mode does not stop a test that runs as root."""
    real_open = os.open

    def read_only(path, flags, *rest, **more):
        if flags & (os.O_WRONLY | os.O_RDWR) and str(folder) + os.sep in str(path):
            raise OSError(30, "Read-only file system")
        return real_open(path, flags, *rest, **more)

    monkeypatch.setattr(os, "open", read_only)
