"""Small studies of synthetic fingers, and a look at a vault with its key."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache

from fvgui.domain.person import Finger
from fvgui.domain.study import Plan
from fvgui.domain.verdict import FROM_FILES
from fvgui.people.captures import NewCapture
from fvgui.people.people import People
from fvgui.station.visit_capture import VisitCapture
from fvgui.vault.codec import from_png
from fvgui.vault.errors import DamagedFile, Unreadable
from fvgui.vault.sealed_file import read_all
from fvgui.vault.sealed_values import SealedBytes
from tests.fingers import image, store_of

INDEX, RING = Finger.LEFT_INDEX, Finger.LEFT_RING
LONG_AGO = date(2025, 1, 1)


@cache
def sample(engine, finger, placement):
    return engine.extract(image(finger, placement))


def study_of(folder, engine, *names, fingers=(INDEX,)):
    """Everyone has given consent. A visit takes two placements of each finger."""
    people = People(folder, engine)
    people.study.set_plan(Plan(fingers, visits=2, placements=2))
    for name in names:
        people.study.give_consent(name, LONG_AGO, may_be_new=True)
    people.access.acknowledge_code()
    return people


def visit(people, name, number, *placed, keep=True):
    """Each of `placed` is a finger's number and its placement. A doubted one is kept anyway."""
    walk = VisitCapture(people, name, number)
    for finger, placement in placed:
        walk.place(sample(people.engine, finger, placement), FROM_FILES)
        if keep:
            walk.keep_anyway()
    return walk


def file_unchecked(people, name, finger, placement, which=INDEX, visit=1, **facts):
    """Keeps a capture as no walk would."""
    found = sample(people.engine, finger, placement)
    shot = NewCapture.of(found.image, found, which, visit, "camera")
    return people.captures.keep(
        people.study.get(name).person.id, replace(shot, capture=replace(shot.capture, **facts))
    )


def captures_of(people, name):
    return people.study.get(name).captures


def plain_contents(people):
    """All that the key can read, as pairs of a path and some bytes. A file of an unknown kind fails."""
    files = store_of(people).files
    for path in filter(lambda each: each.is_file() and each.stat().st_size, people.path.rglob("*")):
        place = path.parent.name
        if place in ("people", "names", "study", "captures", "fingers", "imprints"):
            with suppress(DamagedFile, Unreadable):
                if place == "fingers":
                    yield from ((path, part) for part in read_all(files.key, path).values())
                elif place == "imprints":
                    yield path, files.key.unseal(path.read_bytes(), path.name)
                else:
                    yield path, SealedBytes(files.key, path).read()
        elif path.suffix == ".log":
            log = files.attempts if path == files.attempts.path else files.audit
            yield path, repr(list(log.newest_first())).encode()
        else:
            assert path.name == "vault.h5" or path.name.startswith("passphrase-"), path


def holds_text(people, text):
    return any(text.encode() in part for _, part in plain_contents(people) if not part.startswith(b"\x89PNG"))


def holds_image(people, finger, placement):
    pictures = (from_png(part) for _, part in plain_contents(people) if part.startswith(b"\x89PNG"))
    return any((each == image(finger, placement)).all() for each in pictures)


def backup_of(people):
    people.copies.backup(file := people.path.with_suffix(".zip"))
    return file
