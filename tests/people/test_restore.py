"""A restore undoes mistakes, and no withdrawal or refusal."""

import shutil
from datetime import date

import pytest

from fvgui.datasets.exporting import export_set
from fvgui.domain.verdict import Claim
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.people.restore import CANNOT_KNOW
from fvgui.vault.errors import Locked
from tests.fingers import BEN, enrol
from tests.studies import INDEX, backup_of, holds_image, holds_text, study_of, visit
from tests.vault.test_changes import before_each_step


@pytest.fixture
def lab(tmp_path, engine):
    people = study_of(tmp_path / "lab", engine, "Pia-One", "Quinn")
    visit(people, "Pia-One", 1, (1, 0), (1, 1))
    visit(people, "Quinn", 1, (3, 0), (3, 1))
    enrol(people, BEN, 2)
    backup_of(people)
    return people


def restored(lab, name="new", **secrets):
    people = People(lab.path.with_name(name), lab.engine)
    return people, people.copies.restore(lab.path.with_suffix(".zip"), **secrets)


def consents(people):
    return {each.person.name: each.person.consent for each in people.study.everyone()}


@pytest.mark.parametrize("has_a_new_key", [False, True])
def test_later_withdrawals_and_refusals_apply(lab, has_a_new_key):
    code = lab.access.recovery_code()
    lab.register.rename("Pia-One", "Pia-Renamed")
    lab.delete(Claim("Pia-Renamed"))
    lab.study.add([ListedPerson("Quinn", False), ListedPerson("Later", True)])
    lab.study.refuse_consent("Later")
    if has_a_new_key:
        lab.access.replace_code()
    new, done = restored(lab, code=code)
    assert (done.left_out, done.knows_later, done.fingers) == (["Pia-One"], True, 2)
    assert consents(new) == {"Ben": "not-asked", "Quinn": "taken-back", "Later": "taken-back"}
    assert (new.study.has_withdrawn("Pia-One"), holds_image(new, 1, 0), holds_text(new, "Pia-")) == (
        True,
        False,
        False,
    )


def test_mistakes_are_undone(lab):
    whole = lab.listing().labels, consents(lab)
    lab.delete(Claim("Ben"))
    lab.delete(Claim("Quinn", INDEX))
    lab.delete(Claim("Pia-One"))
    lab.study.give_consent("Pia-One", date.today())
    new, done = restored(lab)
    assert ((new.listing().labels, consents(new)), done.warnings) == (whole, [])
    assert export_set(new, new.path.with_name("out")).images == 4


def test_without_its_vault_a_restore_says_what_it_cannot_know(lab, engine):
    lab.delete(Claim("Pia-One"))
    shutil.rmtree(lab.path)
    study_of(lab.path, engine, "Quinn").study.refuse_consent("Quinn")  # Another vault, in the same place.
    for name in ("first", "second"):
        new, done = restored(lab, name)
        assert (done.warnings, done.fingers, consents(new)["Quinn"]) == ([CANNOT_KNOW], 3, "given")


def test_a_receipt_from_a_restored_vault_lists_the_exports_since_the_backup(lab, tmp_path):
    export_set(lab, tmp_path / "out")
    assert str(tmp_path / "out") in [each.path for each in restored(lab)[0].delete(Claim("Quinn")).copies]


def test_a_backup_with_a_passphrase_is_not_restored_unread(lab):
    lab.access.set_passphrase("correct horse")
    backup_of(lab)
    lab.delete(Claim("Pia-One"))
    with pytest.raises(Locked):
        restored(lab)
    new, done = restored(lab, passphrase="correct horse")
    assert (done.left_out, new.access.has_passphrase, len(new.listing().cards)) == (["Pia-One"], True, 2)


def test_a_crash_at_any_step_never_shows_someone_who_withdrew(lab, tmp_path, engine):
    lab.delete(Claim("Pia-One"))
    (tmp_path / "new").mkdir()
    copies = []
    with before_each_step(
        lambda: copies.append(shutil.copytree(tmp_path / "new", tmp_path / f"at-{len(copies)}")),
        ["rename", "replace"],
    ):
        restored(lab)
    assert {len(People(copy, engine).listing().cards) for copy in copies} == {0, 2}
