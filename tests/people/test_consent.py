"""A no holds, and a withdrawal lasts, whatever is done on the next day."""

import csv
from datetime import date

import pytest

from fvgui.datasets.exporting import ExportChoice, export_set
from fvgui.datasets.importing import import_set
from fvgui.datasets.progress import Progress
from fvgui.datasets.study_survey import survey_study
from fvgui.datasets.survey import survey_folder
from fvgui.domain.consent import ConsentState
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim
from fvgui.files import FileError
from fvgui.people.gate import NotAllowed, Withdrawn
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.people.study import ListEffect, NotOnFile
from tests.data_sets import filed
from tests.fingers import ANA, contents, enrol, fingers_of, make_read_only, present, samples
from tests.studies import (
    INDEX,
    LONG_AGO,
    RING,
    backup_of,
    captures_of,
    holds_image,
    holds_text,
    study_of,
    visit,
)

PIA, QUINN = Label("Pia-One", INDEX), Label("Quinn-Two", INDEX)


@pytest.fixture
def lab(tmp_path, engine):
    """Pia has finger 1 and Quinn finger 2, and each has had a visit."""
    people = study_of(tmp_path / "lab", engine, PIA.person, QUINN.person)
    visit(people, PIA.person, 1, (1, 0), (1, 1))
    visit(people, QUINN.person, 1, (2, 0), (2, 1))
    return people


def effects(people, *listed):
    return [each.effect for each in people.study.add(listed)]


def consent(people, name):
    return people.study.get(name).person.consent


def imported(people, folder):
    return import_set(people, survey_folder(folder, may_be_one=True))


def exported_people(folder):
    with (folder / "manifest.csv").open(encoding="utf-8-sig") as file:
        return {row["person"] for row in csv.DictReader(file)}


@pytest.mark.parametrize("day", [None, LONG_AGO, date.today()])
def test_the_same_list_restores_neither_consent_nor_a_person(lab, day):
    lab.study.refuse_consent(PIA.person)
    lab.delete(Claim(QUINN.person))
    listed = ListedPerson(PIA.person.upper(), True, day), ListedPerson(QUINN.person.upper(), True, day)
    assert effects(lab, *listed) == [ListEffect.KEPT_NO, ListEffect.LEFT_OUT]
    assert [(each.person.name, each.person.consent) for each in lab.study.everyone()] == [
        (PIA.person, "taken-back")
    ]


def test_a_lists_no_takes_consent_back_and_its_silence_does_not(lab):
    listed = ListedPerson(PIA.person, False), ListedPerson(QUINN.person), ListedPerson("New", False)
    assert effects(lab, *listed) == [ListEffect.TAKEN_BACK, ListEffect.SAME, ListEffect.NEW]
    assert [consent(lab, each.name) for each in listed] == ["taken-back", "given", "refused"]
    # A list that is brought up to date ends its own no, but not one that took a consent back.
    assert effects(lab, ListedPerson("New", True), ListedPerson(PIA.person, True)) == [
        ListEffect.CHANGED,
        ListEffect.KEPT_NO,
    ]


def test_without_consent_no_way_stores_or_learns_an_image(lab, tmp_path):
    enrol(lab, ANA, 5)
    lab.study.refuse_consent(PIA.person)
    folder = filed(tmp_path / "set", {f"{PIA.person}/left-ring/visit-1/1.png": (3, 0)})
    before = {path: content for path, content in contents(lab.path).items() if path.name != "attempts.log"}
    for attempt in (
        lambda: enrol(lab, Label(PIA.person, RING), 3),
        lambda: enrol(lab, PIA, 1, replace=True),
        lambda: lab.enrol(PIA, samples(lab, 1, [5]), add=True),
        lambda: visit(lab, PIA.person, 2, (1, 2)),
        lambda: visit(lab, QUINN.person, 2, (1, 2)),
        lambda: lab.register.move(ANA, RING, PIA.person),
        lambda: lab.register.move(PIA, RING, "Ana"),
        lambda: lab.register.swap(PIA, QUINN),
        lambda: lab.captures.move([captures_of(lab, QUINN.person)[0].id], PIA.person),
        lambda: lab.copies.export_person(PIA.person, tmp_path / "out"),
    ):
        with pytest.raises(NotAllowed, match="Pia-One took back their consent"):
            attempt()
    assert "took back" in "".join(imported(lab, folder).left_out.values())
    verdict = present(lab, PIA.person, 1)
    assert (verdict.accepted, verdict.improved, present(lab, PIA.person, 9).accepted) == (True, False, False)
    assert {
        path: content for path, content in contents(lab.path).items() if path.name != "attempts.log"
    } == before


def test_exports_leave_out_and_name_whoever_has_no_consent(lab, tmp_path):
    visit(lab, QUINN.person, 2, (1, 4))
    present(lab, PIA.person, 1)
    enrol(lab, ANA, 5)
    lab.study.refuse_consent(PIA.person)
    done = export_set(lab, tmp_path / "out", ExportChoice(everyone=True))
    assert (exported_people(tmp_path / "out"), done.images) == ({"Ana", QUINN.person}, 5)
    assert ("Pia-One took back" in done.left_out[0], "1 capture of Quinn" in done.left_out[1]) == (True, True)
    attempts, left_out = lab.copies.export_log(tmp_path / "log.csv")
    assert (attempts, len(left_out)) == ([], 1)
    with pytest.raises(FvguiError, match="fewer than two"):
        survey_study(lab)


def test_only_consent_readmits_a_participant(lab, tmp_path):
    export_set(lab, tmp_path / "out")
    lab.delete(Claim(PIA.person))
    assert "Pia-One withdrew" in "".join(imported(lab, tmp_path / "out").left_out.values())
    for attempt in (
        lambda: enrol(lab, Label("PIA-ONE", INDEX), 1),
        lambda: lab.register.rename(QUINN.person, PIA.person),
        lambda: lab.register.move(QUINN, INDEX, PIA.person),
    ):
        with pytest.raises(Withdrawn):
            attempt()
    assert not (holds_text(lab, "Pia-One") or holds_text(lab, "pia-one") or holds_image(lab, 1, 0))
    lab.access.replace_code()
    assert lab.study.has_withdrawn(PIA.person)
    lab.study.give_consent(PIA.person, date.today())
    assert imported(lab, tmp_path / "out").enrolled == [PIA]
    lab.delete(Claim(PIA.person))
    assert effects(lab, ListedPerson(PIA.person, True)) == [ListEffect.LEFT_OUT]


def test_someone_who_was_never_in_the_study_can_be_enrolled_again_but_not_imported(people, tmp_path):
    export_set(people, tmp_path / "out")
    people.delete(Claim("Ana"))
    assert imported(people, tmp_path / "out").enrolled == []
    assert effects(people, ListedPerson("Ana", True)) == [ListEffect.LEFT_OUT]
    enrol(people, ANA, 1)
    assert present(people, "Ana", 1).improved


def test_consent_adds_nobody_by_a_slip_of_the_keys(lab):
    with pytest.raises(NotOnFile):
        lab.study.give_consent("Pia-Onr", LONG_AGO)
    assert consent(lab, PIA.person) is ConsentState.GIVEN


def test_what_an_import_leaves_out_is_not_kept(people, tmp_path):
    folder = filed(tmp_path / "set", {f"Eve-Three/left-index/visit-1/{n}.png": (1, 4 + n) for n in range(2)})
    assert "already enrolled as Ana" in "".join(imported(people, folder).left_out.values())
    assert not (holds_image(people, 1, 4) or holds_text(people, "Eve-Three"))


@pytest.mark.parametrize("is_enrolled_first", [True, False])
def test_a_finger_that_was_kept_in_another_persons_visit_goes_with_its_owner(lab, is_enrolled_first):
    lab.study.give_consent("Rae-Three", LONG_AGO, may_be_new=True)
    steps = [
        lambda: visit(lab, "Rae-Three", 1, (3, 0), (3, 1)),
        lambda: visit(lab, PIA.person, 2, (3, 4), (9, 0)),
    ]
    for step in steps if is_enrolled_first else reversed(steps):
        step()
    receipt = lab.delete(Claim("Rae-Three"))
    assert (receipt.captures, receipt.misfiled) == (2, 1)
    assert (holds_image(lab, 3, 4), holds_text(lab, "Rae-Three"), holds_image(lab, 9, 0)) == (
        False,
        False,
        True,
    )


def test_no_export_brings_a_withdrawn_finger_back_under_a_pseudonym_or_in_anothers_visit(
    lab, engine, tmp_path
):
    visit(lab, PIA.person, 2, (2, 4))
    export_set(lab, tmp_path / "names")
    export_set(lab, tmp_path / "pseudonyms", ExportChoice(pseudonyms=True))
    lab.delete(Claim(QUINN.person))
    other = study_of(tmp_path / "other", engine, QUINN.person)
    other.delete(Claim(QUINN.person))
    for people, folder in ((lab, "names"), (lab, "pseudonyms"), (other, "names")):
        assert imported(people, tmp_path / folder).left_out
        assert not (holds_image(people, 2, 0) or holds_image(people, 2, 4))
    assert [each.person.name for each in lab.study.everyone()] == [PIA.person]
    imported(whole := People(tmp_path / "whole", engine), tmp_path / "names")
    assert whole.captures.review.items()[0].flag.resembles == QUINN


def test_an_export_and_an_import_keep_what_was_learned_and_what_was_doubted(lab, engine, tmp_path):
    visit(lab, PIA.person, 2, (1, 2))
    lab.captures.delete([each.id for each in captures_of(lab, QUINN.person)[1:]])
    visit(lab, QUINN.person, 1, (9, 0))
    assert present(lab, PIA.person, 1, 5).improved
    export_set(lab, tmp_path / "out")
    imported(other := People(tmp_path / "other", engine), tmp_path / "out")
    assert sorted(each.kind for each in captures_of(other, PIA.person)) == ["captured"] * 3 + ["learned"]
    assert [bool(each.doubt) for each in captures_of(other, QUINN.person)] == [False, True]
    assert [other.register.record(label).summary.samples for label in (PIA, QUINN)] == [2, 1]


def test_the_receipt_says_when_by_whom_what_and_which_copies(lab, tmp_path):
    for name in ("first", "second"):
        export_set(lab, tmp_path / name, ExportChoice(pseudonyms=True, recipient="Other Lab"))
    export_set(lab, tmp_path / "without", ExportChoice([QUINN.person]))
    lab.register.rename(PIA.person, "Pia-Renamed")
    lab.access.set_operator("Dr Who")
    receipt = lab.delete(Claim("Pia-Renamed"))
    [handover] = receipt.person.handovers
    assert handover.pseudonym in exported_people(tmp_path / "first")
    assert [each.path for each in receipt.copies] == [str(tmp_path / "second"), str(tmp_path / "first")]
    for words in (
        "Pia-Renamed",
        str(date.today()),
        "Dr Who",
        "2 captures",
        f"Ask Other Lab to delete {handover.pseudonym}",
    ):
        assert words in receipt.text


def test_a_restored_vault_lists_its_backup_and_its_original(lab, engine, tmp_path):
    moved = backup_of(lab).rename(tmp_path / "moved.zip")
    (restored := People(tmp_path / "restored", engine)).copies.restore(moved)
    copies = {each.path for each in restored.delete(Claim(PIA.person)).copies}
    assert copies == {str(moved), str(tmp_path / "lab.zip"), str(lab.path)}


@pytest.mark.parametrize("change", ["withdraws", "says no"])
def test_an_export_fails_if_someone_in_it_withdraws_meanwhile(lab, engine, tmp_path, change):
    def interfere(_stage, done, _total):
        if done == 2:
            other = People(lab.path, engine)
            other.delete(Claim(PIA.person)) if change == "withdraws" else other.study.refuse_consent(
                PIA.person
            )

    with pytest.raises(NotAllowed, match="Nothing was exported"):
        export_set(lab, tmp_path / "out", progress=Progress(interfere))
    assert [path.name for path in tmp_path.iterdir()] == ["lab"]
    assert holds_text(lab, PIA.person) == (change == "says no")


def test_an_export_that_cannot_be_logged_is_not_made_but_a_backup_is(lab, tmp_path, monkeypatch):
    make_read_only(lab.path, monkeypatch)
    for export in (
        lambda: export_set(lab, tmp_path / "out"),
        lambda: lab.copies.export_person(PIA.person, tmp_path / "out"),
        lambda: lab.copies.export_log(tmp_path / "log.csv"),
    ):
        with pytest.raises(FileError, match="Nothing was exported"):
            export()
    assert "will not list" in lab.copies.backup(tmp_path / "rescue.zip")[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lab", "rescue.zip"]


def test_a_rename_rewrites_no_finger_and_no_capture(lab):
    before = contents(lab.path)
    lab.register.rename(PIA.person, "Pia-Renamed")
    changed = {
        path.parent.name for path, content in contents(lab.path).items() if before.get(path) != content
    }
    assert changed == {"people", "names", "lab"}
    assert (fingers_of(lab, "Pia-Renamed"), holds_text(lab, PIA.person)) == (
        [Label("Pia-Renamed", INDEX)],
        False,
    )


@pytest.mark.parametrize("folder", ["people", "study"])
def test_someone_whose_record_is_damaged_can_still_withdraw(lab, folder):
    (lab.path / folder / lab.study.get(PIA.person).person.id).write_bytes(b"rot")
    assert lab.study.losses().warnings
    lab.delete(Claim(PIA.person))
    assert (lab.study.losses().warnings, holds_image(lab, 1, 0), holds_image(lab, 2, 0)) == ([], False, True)
