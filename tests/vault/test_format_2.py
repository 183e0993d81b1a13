"""0.3.0-study.zip is a backup that commit 14c2208 wrote, of synthetic fingers. Never rewrite it.

Participant n has finger n. P3 took consent back, P4 withdrew, and P5 came by a merge, as did a capture of P1.
P2's second visit has P1's finger. Zoë has finger 6, and is not in the study. A stranger was rejected.
"""

import zipfile
from pathlib import Path

import pytest

from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.gate import NotAllowed
from fvgui.people.people import People
from tests.fingers import present, samples, store_of
from tests.studies import INDEX, captures_of

BACKUP, CODE = Path(__file__).with_name("0.3.0-study.zip"), "QSEU-GPEE-E3MJ-4NK2-RHMZ-MKOX-W4IE-G4BF"
PEOPLE = [
    ("P1", "given", 3),
    ("P2", "given", 4),
    ("P3", "taken-back", 1),
    ("P5", "given", 2),
    ("Zoë", "not-asked", 0),
]


def summary(people):
    return [(each.person.name, each.person.consent, len(each.captures)) for each in people.study.everyone()]


@pytest.fixture
def old(tmp_path, engine):
    with zipfile.ZipFile(BACKUP) as archive:
        archive.extractall(tmp_path / "vault")
    (people := People(tmp_path / "vault", engine)).access.use_code(CODE)
    return people


def test_it_opens_whole(old):
    store = store_of(old)
    assert (summary(old), store.damage(is_thorough=True).warnings, store.damaged_fingers()) == (
        PEOPLE,
        [],
        [],
    )
    assert (old.study.get("P1").person.notes, old.study.plan().placements) == ({"Age": "34"}, 2)
    assert (len(old.logs.attempts()), len(old.logs.changes())) == (2, 27)
    assert len(old.register.record(Label("Zoë", Finger.RIGHT_INDEX)).learned_images) == 1
    assert [present(old, None, finger, 7).person for finger in range(1, 7)] == [
        "P1",
        "P2",
        None,
        None,
        "P5",
        "Zoë",
    ]


def test_its_stored_sentences_become_codes(old):
    assert [(each.doubt, each.flaw) for each in captures_of(old, "P2")[2:]] == [
        ("other-finger", ""),
        ("", "too-dark"),
    ]
    assert [item.flag.words for item in old.captures.review.items()] == [
        "It matches P1 (left index).",
        "The image is poor: too dark.",
    ]


def test_opening_it_erases_the_imprints_of_probes_alone(old):
    names = {path.name for path in (old.path / "imprints").iterdir()}
    old.listing()
    [gone] = names - {path.name for path in (old.path / "imprints").iterdir()}
    assert (gone.endswith("unnamed"), len(old.recognition.glass().imprints)) == (True, 3)


def test_its_promises_hold(old):
    assert old.study.has_withdrawn("P4")
    for finger, reason in ((4, "withdrew"), (3, "P3 took back")):
        with pytest.raises(NotAllowed, match=reason):
            old.enrol(Label("New", INDEX), samples(old, finger, [0]))
    receipt = old.delete(Claim("P1"))
    assert (receipt.misfiled, "Ask Other Lab to delete pseudonym-" in receipt.text) == (1, True)
    assert {"/srv/lab/export", "/srv/lab/b.zip"} <= {each.path for each in receipt.copies}


@pytest.mark.parametrize("way", ["restore", "merge"])
def test_it_is_restored_or_merged(tmp_path, engine, way):
    people = People(tmp_path / "new", engine)
    getattr(people.copies, way)(BACKUP, CODE)
    assert summary(people) == [(*e[:2], 0) if (e[0], way) == ("P3", "merge") else e for e in PEOPLE]
    assert not list((people.path / "imprints").glob("*unnamed"))
