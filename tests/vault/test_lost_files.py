"""One damaged or missing file is named, stops no copy, and never gets a receipt that is untrue."""

import zipfile

import pytest

from fvgui.datasets.exporting import export_set
from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.vault.errors import VaultError
from tests.fingers import file_of, store_of
from tests.people.test_consent import exported_people
from tests.people.two_stations import images_on_disk
from tests.studies import INDEX, backup_of, captures_of, holds_image, holds_text, study_of, visit

HARMS = {"damaged": lambda path: path.write_bytes(b"rot"), "missing": lambda path: path.unlink()}


@pytest.fixture
def lab(tmp_path, engine):
    people = study_of(tmp_path / "lab", engine, "Pia-One", "Quinn")
    visit(people, "Pia-One", 1, (1, 0), (1, 1))
    visit(people, "Pia-One", 2, (8, 0))  # No template could tell that this one is filed under her.
    visit(people, "Quinn", 1, (2, 0), (2, 1))
    return people


def file_of_pia(lab, kind):
    person = lab.study.get("Pia-One").person
    record, name = store_of(lab).files.people.paths(person)
    return {
        "people": record,
        "names": name,
        "study": lab.path / "study" / person.id,
        "captures": lab.path / "captures" / captures_of(lab, "Pia-One")[0].id,
        "fingers": file_of(lab, Label("Pia-One", INDEX)),
    }[kind]


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("kind", ["people", "study", "captures", "fingers"])
def test_it_is_named_and_the_rest_is_copied(lab, tmp_path, engine, kind, harm):
    HARMS[harm](path := file_of_pia(lab, kind))
    assert path.name in "".join(export_set(lab, tmp_path / "out").left_out)
    assert "Quinn" in exported_people(tmp_path / "out")
    file = tmp_path / "lab.zip"
    assert path.name in "".join(lab.copies.backup(file))
    report = (other := People(tmp_path / "other", engine)).copies.merge(file)
    assert path.name in "".join(text for _, text in report.lines)
    assert len(captures_of(other, "Quinn")) == 2
    assert path.name in "".join(People(tmp_path / "restored", engine).copies.restore(file).warnings)


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("kind", ["people", "names", "study", "captures", "fingers"])
def test_a_receipt_is_given_only_when_nothing_is_left(lab, kind, harm):
    quinns = {each.digest for each in captures_of(lab, "Quinn")}
    HARMS[harm](file_of_pia(lab, kind))
    lab.study.add([ListedPerson("Pia-One", True)])
    receipt = lab.delete(Claim("Pia-One"))
    assert (images_on_disk(lab), holds_text(lab, "Pia-One"), lab.study.losses().warnings) == (
        quinns,
        False,
        [],
    )
    assert bool(receipt.gaps) == (kind == "people")


def test_images_whose_list_is_lost_stay_when_another_withdraws(lab):
    file_of_pia(lab, "study").unlink()
    lab.delete(Claim("Quinn"))
    assert holds_image(lab, 8, 0)


def test_nothing_is_erased_where_it_cannot_be_told_whose_an_image_is(lab):
    for path in (lab.path / "study").glob("?" * 32):
        path.unlink()
    before = images_on_disk(lab)
    for whose in (Claim("Pia-One"), Claim("Pia-One", INDEX)):
        with pytest.raises(VaultError, match="Nothing was erased"):
            lab.delete(whose)
    assert images_on_disk(lab) == before


@pytest.mark.parametrize("harm", HARMS)
def test_a_lost_record_is_not_replaced_by_an_older_one_that_says_yes(lab, harm):
    old = backup_of(lab)
    lab.study.refuse_consent("Pia-One")
    HARMS[harm](file_of_pia(lab, "people"))
    assert "damaged or missing" in lab.copies.merge(old).conflicts[0]
    assert [each.person.name for each in lab.study.everyone()] == ["Quinn"]


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", ["people/erasures", "study/plan", "changes.log"])
def test_the_vaults_own_files_stop_nothing_and_undo_no_withdrawal(lab, tmp_path, name, harm):
    old = backup_of(lab)
    lab.delete(Claim("Pia-One"))
    HARMS[harm](lab.path / name)
    assert (lab.copies.merge(old).added, export_set(lab, tmp_path / "out").people) == ([], 1)
    lab.copies.backup(tmp_path / "later.zip")


@pytest.mark.parametrize("harm", [None, *HARMS])
def test_a_backup_has_the_withdrawals_once_and_a_restore_twice(lab, tmp_path, engine, harm):
    lab.delete(Claim("Pia-One"))
    erasures = store_of(lab).erasures()
    if harm:
        HARMS[harm](lab.path / "people/erasures")
    with zipfile.ZipFile(file := backup_of(lab)) as archive:  # 0.3.0 refuses a backup with the spare.
        assert [name for name in archive.namelist() if "erasures" in name] == ["people/erasures"]
    (restored := People(tmp_path / "restored", engine)).copies.restore(file)
    (restored.path / "people/erasures").unlink()
    assert store_of(restored).erasures() == erasures


def test_a_backup_whose_withdrawals_have_rotted_is_not_merged(lab, tmp_path, engine):
    lab.delete(Claim("Pia-One"))
    with zipfile.ZipFile(file := backup_of(lab)) as archive:
        sealed = archive.read("people/erasures")
    file.write_bytes(file.read_bytes().replace(sealed, bytes(len(sealed))))
    with pytest.raises(VaultError, match=r"lab\.zip is damaged"):
        People(tmp_path / "other", engine).copies.merge(file)


def test_damaged_settings_stop_no_export_or_merge(lab, tmp_path):
    old = backup_of(lab)
    (lab.path / "settings.h5").write_bytes(b"rot")
    done = export_set(lab, tmp_path / "out")
    assert (done.people, "settings.h5" in done.left_out[0]) == (2, True)
    assert "settings.h5" in lab.copies.merge(old).damage[0]


def test_rot_in_one_member_of_a_backup_costs_only_that_one(lab, tmp_path, engine):
    file, name = backup_of(lab), f"captures/{captures_of(lab, 'Quinn')[0].id}"
    with zipfile.ZipFile(file) as archive:
        sealed = archive.read(name)
    file.write_bytes(file.read_bytes().replace(sealed, bytes(len(sealed))))
    report = People(tmp_path / "other", engine).copies.merge(file)
    assert (report.captures, "Quinn" in "".join(text for _, text in report.lines)) == (4, True)


@pytest.mark.parametrize("share_an_id", [True, False])
def test_a_damaged_capture_lets_no_stranger_take_its_finger(tmp_path, engine, share_an_id):
    here, there = (study_of(tmp_path / name, engine, "Rae") for name in ("here", "there"))
    if share_an_id:
        here.copies.merge(backup_of(there))
    visit(here, "Rae", 1, (3, 0))
    visit(there, "Rae", 1, (4, 0), (4, 1))
    (here.path / "captures" / captures_of(here, "Rae")[0].id).write_bytes(b"rot")
    report = here.copies.merge(backup_of(there))
    assert ("damaged file" in report.conflicts[0], report.gains) == (True, {})
