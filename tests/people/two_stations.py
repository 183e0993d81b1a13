"""What the stateful test knows of two stations: who each image really shows, and what staff were told."""

import os
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import digest_of
from fvgui.vault.codec import from_png
from tests.fingers import store_of

digest_of_png = cache(lambda png: digest_of(from_png(png)))


@dataclass(eq=False)
class Decision:
    """A yes, a no, or a withdrawal, of someone whom staff know by one of a family of names."""

    kind: str
    station: "Station" = field(repr=False)
    family: str
    tick: int
    known: frozenset = field(repr=False)
    """The decisions that its station knew of."""
    time: datetime
    ids: set = field(default_factory=set)
    names: set = field(default_factory=set)
    images: set = field(default_factory=set)
    was_participant: bool = True


@dataclass
class Holding:
    """What a vault holds of one person."""

    person: object
    captures: set = field(default_factory=set)
    enrolled: set = field(default_factory=set)
    enrolled_at: list = field(default_factory=list)

    @property
    def images(self):
        return self.captures | self.enrolled

    @property
    def has_consent(self):
        return not self.person.is_participant or self.person.consent == "given"


def holdings(people):
    """By name. It reads the files as another program would, and passes over those that are damaged."""
    store = store_of(people)
    found = {each.id: Holding(each) for each in store.people()}
    for person_id, captures in store.all_captures().items():
        found.get(person_id, Holding(None)).captures.update(each.digest for each in captures)
    for summary in store.all_fingers().cards:
        record = store.load(summary.finger_id)
        found[summary.person_id].enrolled_at.append(summary.enrolled_at)
        stored = record.enrolled_images + record.learned_images
        found[summary.person_id].enrolled.update(digest_of_png(each.png) for each in stored)
    assert len({each.person.name for each in found.values()}) == len(found), "two records have one name"
    return {each.person.name: each for each in found.values()}


def images_on_disk(people):
    """Every image that the key can read, whether or not a list or a person has it."""
    store, found = store_of(people), set()
    for path in (people.path / "captures").glob("*"):
        with suppress(FvguiError):
            found.add(digest_of_png(store.image(path.name).read()))
    for summary in store.some(100):
        record = store.load(summary.finger_id)
        found |= {digest_of_png(each.png) for each in record.enrolled_images + record.learned_images}
    return found


@cache
def _modules_that_ask_the_time(_loaded):
    ours = (module for name, module in sys.modules.items() if name.startswith("fvgui."))
    return [each for each in ours if "datetime.now(" in Path(each.__file__).read_text("utf-8")]


@contextmanager
def local_clock(zone, offset):
    """Gives the program a time zone, where the system lets it, and a clock that is off by `offset`."""

    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + offset

    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(os.environ, "TZ", zone)
            getattr(time, "tzset", bool)()
            for module in _modules_that_ask_the_time(len(sys.modules)) if offset else ():
                patch.setattr(module, "datetime", Clock)
            yield
    finally:
        getattr(time, "tzset", bool)()


@dataclass
class Station:
    """A vault, and what its staff have been told."""

    people: object
    zone: str
    offset: timedelta
    known: set = field(default_factory=set)
    excused: set = field(default_factory=set)
    """Withdrawals that a merge rightly left for staff to decide."""
    renamed: set = field(default_factory=set)
    """The ids of those who were renamed here."""
    backups: list = field(default_factory=list)
    held: dict = field(default_factory=dict)
