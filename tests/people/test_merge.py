"""Two stations become one."""

import shutil
from datetime import date, timedelta

import pytest

from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim
from fvgui.people.merge import WouldErase
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.people.study import ListEffect
from fvgui.vault.errors import MissingKey
from tests.fingers import ANA, contents, enrol, fingers_of, present, samples
from tests.people.two_stations import local_clock
from tests.studies import (
    INDEX,
    RING,
    backup_of,
    captures_of,
    file_unchecked,
    holds_image,
    holds_text,
    study_of,
    visit,
)

PIA, QUINN = "Pia-One", "Quinn-Two"


@pytest.fixture
def here(tmp_path, engine):
    people = study_of(tmp_path / "here", engine, PIA, QUINN)
    visit(people, PIA, 1, (1, 0), (1, 1))
    return people


@pytest.fixture
def there(tmp_path, engine):
    """With a key and ids of its own."""
    people = study_of(tmp_path / "there", engine, PIA, QUINN)
    visit(people, PIA, 2, (1, 2), (1, 3))
    visit(people, QUINN, 1, (2, 0), (2, 1))
    return people


def merge(into, other, **choices):
    return into.copies.merge(backup_of(other), may_erase=bool, **choices)


def stored(people):
    return {path: content for path, content in contents(people.path).items() if content}


def test_a_merge_adds_people_notes_captures_and_templates_once(here, there):
    there.study.add(
        [ListedPerson("Rae", True, notes={"Age": "30"}), ListedPerson(PIA, notes={"Hand": "left"})]
    )
    before, file = stored(here), backup_of(there)
    preview = here.copies.merge(file, preview=True)
    assert stored(here) == before
    report = here.copies.merge(file)
    assert report == preview
    assert (report.added, report.fingers, report.captures, report.conflicts) == (["Rae"], 1, 4, [])
    assert ([each.visit for each in captures_of(here, PIA)], here.study.get(PIA).person.notes) == (
        [1, 1, 2, 2],
        {"Hand": "left"},
    )
    assert present(here, QUINN, 2, 4, learn=False).accepted
    before = stored(here)
    assert not here.copies.merge(file).changes_something
    assert stored(here) == before


def test_the_other_stations_code_is_needed_and_not_kept(there, engine, tmp_path, isolated_user):
    file, code = backup_of(there), there.access.recovery_code()
    shutil.rmtree(isolated_user / "config")
    new = People(tmp_path / "new", engine)
    with pytest.raises(MissingKey):
        new.copies.merge(file)
    assert (new.copies.merge(file, code, preview=True).captures, new.access.exists) == (4, False)
    new.copies.merge(file, code)
    assert [path.read_text().strip() for path in isolated_user.rglob("*.key")] == [new.access.recovery_code()]
    assert new.study.plan().placements == 2


def test_nothing_is_unencrypted_on_disk_during_a_merge(here, there, tmp_path):
    seen = []
    merge(here, there, on_progress=lambda *_: seen.extend(contents(tmp_path).items()))
    assert any(".partial" in str(path) for path, _ in seen)
    assert not [path for path, content in seen if b"\x89PNG\r\n" in content or PIA.encode() in content]
    assert not list(here.path.glob("*.partial"))


@pytest.mark.parametrize("no_is_here", [True, False])
def test_the_later_decision_on_consent_wins(here, there, no_is_here):
    first, second = (here, there) if no_is_here else (there, here)
    first.study.refuse_consent(QUINN)
    second.study.add([ListedPerson(QUINN, True)])
    report = merge(here, there)
    assert (here.study.get(QUINN).person.consent, holds_image(here, 2, 0)) == ("taken-back", False)
    assert "Quinn-Two took back" in report.left_out[0]
    second.study.give_consent(QUINN, date.today())
    merge(here, there)
    assert (here.study.get(QUINN).person.consent, holds_image(here, 2, 0)) == ("given", True)


@pytest.mark.parametrize("withdraws_here", [True, False])
def test_a_withdrawal_at_either_station_holds(here, there, withdraws_here):
    visit(there, QUINN, 2, (1, 5))
    old = shutil.copy(backup_of(there), there.path.with_name("old.zip"))
    (here if withdraws_here else there).delete(Claim(PIA))
    report = merge(here, there)
    assert PIA in report.lines[0][1]
    here.copies.merge(old)
    assert not (holds_text(here, PIA) or any(holds_image(here, 1, placement) for placement in (0, 2, 5)))
    assert (here.study.has_withdrawn(PIA), len(captures_of(here, QUINN))) == (True, 2)


def test_a_readmitted_person_stays_at_both_stations_and_what_was_erased_does_not_return(here, there):
    merge(there, here)
    here.delete(Claim(PIA))
    here.study.give_consent(PIA, date.today())
    visit(here, PIA, 1, (1, 6), (1, 7))
    assert merge(here, there).erased == merge(there, here).erased == []
    assert [holds_image(here, 1, placement) for placement in (0, 2, 6)] == [False, True, True]
    assert [holds_image(there, 1, placement) for placement in (0, 2, 6)] == [True, True, True]


def test_a_withdrawal_after_a_merge_lists_the_other_stations_copies(here, there):
    merge(here, there)
    assert {each.path for each in here.delete(Claim(QUINN)).copies} == {str(there.path), f"{there.path}.zip"}


def test_one_name_with_two_fingers_is_listed_and_not_merged(here, there):
    visit(here, QUINN, 1, (3, 0), (3, 1))
    there.study.refuse_consent(QUINN)
    [conflict] = merge(here, there).conflicts
    assert conflict.startswith("One name has two fingers: Quinn-Two (left index)")
    assert (holds_image(here, 2, 0), here.study.get(QUINN).person.consent) == (False, "taken-back")


def test_one_finger_under_two_names_is_listed_and_not_merged(here, there):
    enrol(here, ANA, 2)
    [conflict] = merge(here, there).conflicts
    assert "Ana (left index) here, and Quinn-Two (left index) there" in conflict
    assert (fingers_of(here, QUINN), captures_of(here, QUINN)) == ([], ())


def test_two_strangers_of_one_name_do_not_become_one_person(here, there):
    enrol(here, ANA, 5)
    enrol(there, Label("Ana", RING), 6)
    assert "Ana has none in common" in merge(here, there).conflicts[0]
    assert not present(here, "Ana", 6).accepted


def test_what_was_mended_here_stays_mended(here, there):
    merge(here, there)
    here.register.rename(PIA, "Pia-Renamed")
    here.captures.delete([captures_of(here, "Pia-Renamed")[-1].id])
    here.delete(Claim(QUINN, INDEX))
    report = merge(here, there)
    assert (report.added, report.fingers, report.captures, report.conflicts) == ([], 0, 0, [])
    assert len(report.left_out) == 3


def test_a_note_that_differs_is_a_conflict(here, there):
    here.study.set_notes(PIA, {"Age": "34"})
    there.study.set_notes(PIA, {"Age": "43"})
    assert "'34' here, and '43' there" in merge(here, there).conflicts[0]
    assert here.study.get(PIA).person.notes == {"Age": "34"}


def test_a_merge_erases_nobody_unless_that_is_agreed(here, there):
    there.delete(Claim(PIA))
    before, file = stored(here), backup_of(there)
    with pytest.raises(WouldErase, match=PIA):
        here.copies.merge(file)
    assert [each.person.name for each in here.copies.merge(file, preview=True).erased] == [PIA]
    assert stored(here) == before


@pytest.mark.parametrize("is_participant", [True, False])
def test_the_name_of_someone_who_was_never_in_a_study_erases_nobody(here, there, is_participant):
    if is_participant:
        here.study.give_consent("Ana", date.today(), may_be_new=True)
    enrol(here, ANA, 5)
    enrol(there, ANA, 6)
    there.delete(Claim("Ana"))
    assert (merge(here, there).erased, fingers_of(here, "Ana")) == ([], [ANA])
    assert merge(there, here).added == ["Ana"] * is_participant


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_readmission_and_a_consent_elsewhere_keep_the_person_and_their_captures(here, there, is_shared):
    if is_shared:
        merge(there, here)
    here.delete(Claim(PIA))
    here.study.give_consent(PIA, date.today())
    there.study.give_consent(PIA, date.today())
    file_unchecked(there, PIA, 1, 8, visit=2)
    report = merge(there, here)
    assert (report.erased, merge(here, there).erased, "come back" in report.updated[0]) == ([], [], True)
    assert holds_image(here, 1, 8) and holds_image(there, 1, 8)


def test_someone_who_was_deleted_and_enrolled_again_keeps_a_finger_from_since(here, there):
    enrol(here, ANA, 5)
    merge(there, here)
    there.delete(Claim("Ana"))
    there.enrol(ANA, samples(there, 5, [4, 5]))
    enrol(here, Label("Ana", RING), 6)
    assert (merge(here, there).erased, len(fingers_of(here, "Ana"))) == ([], 2)


def test_a_participant_who_enrolled_after_withdrawing_elsewhere_is_left_to_staff(here, there):
    there.delete(Claim(PIA))
    enrol(here, Label(PIA, RING), 6)
    report = merge(here, there)
    assert (report.erased, "may be the participant who withdrew" in report.conflicts[0]) == ([], True)
    assert "Pia-One withdrew" in merge(there, here).left_out[0]


def test_captures_alone_tell_two_people_of_one_name_apart(here, there):
    visit(here, QUINN, 1, (3, 0))
    for into, other in ((here, there), (there, here)):
        assert merge(into, other).conflicts[0].startswith("One name has two fingers: Quinn-Two")
    assert (present(here, None, 2).accepted, holds_image(there, 3, 0)) == (False, False)


def test_a_withdrawal_covers_earlier_names_but_not_one_that_is_now_anothers(here, there):
    for old, new in ((PIA, "Slip"), (QUINN, PIA), ("Slip", "Pia-Renamed"), (PIA, QUINN)):
        here.register.rename(old, new)
    here.delete(Claim("Pia-Renamed"))
    assert (merge(here, there).added, holds_image(here, 1, 2), holds_image(here, 2, 0)) == ([], False, True)
    assert here.study.add([ListedPerson(PIA, True)])[0].effect is ListEffect.LEFT_OUT
    assert [each.person.name for each in merge(there, here).erased] == [PIA]


@pytest.mark.parametrize(("zone", "hours"), [("<+14>-14", 0), ("UTC", 30)])
def test_a_no_beats_an_earlier_yes_from_a_station_that_is_ahead(here, there, zone, hours):
    with local_clock(zone, timedelta(hours=hours)):
        here.study.give_consent(QUINN, date.today())
    with local_clock("<-12>+12", timedelta()):
        there.study.refuse_consent(QUINN)
    for into, other in ((here, there), (there, here)):
        merge(into, other)
        assert into.study.get(QUINN).person.consent == "taken-back"


def test_a_withdrawal_on_a_slow_clock_still_comes_after_the_consent_that_it_knew_of(here, there):
    merge(here, there)
    with local_clock("UTC", timedelta(hours=-30)):
        here.delete(Claim(QUINN))
    assert [each.person.name for each in merge(there, here).erased] == [QUINN]
