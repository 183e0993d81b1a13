"""Every image passes one check of consent, withdrawals, prints and duplicates, whichever way it comes."""

from dataclasses import replace

import pytest

from fvgui.capture.images import write_image
from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim, Origin
from fvgui.people.gate import NotAllowed
from fvgui.people.people import People
from fvgui.people.policy.enrolment import AlreadyEnrolled, TryAgain
from fvgui.vault.edit import Edit
from tests.fingers import ANA, BEN, contents, enrol, present, samples, store_of
from tests.people.test_consent import imported
from tests.people.test_prints import paper
from tests.studies import INDEX, LONG_AGO, RING, backup_of, captures_of, holds_image, sample, study_of, visit

ZED = Label("Zed", INDEX)


@pytest.fixture
def lab(tmp_path, engine):
    """Pia has finger 1, which is enrolled. Quinn has finger 2, which has been placed only once."""
    people = study_of(tmp_path / "lab", engine, "Pia", "Quinn")
    visit(people, "Pia", 1, (1, 0), (1, 1))
    visit(people, "Quinn", 1, (2, 0))
    return people


@pytest.mark.parametrize("allow_duplicate", [False, True])
def test_the_files_of_someone_who_withdrew_are_refused_under_any_name(lab, allow_duplicate):
    lab.delete(Claim("Pia"))
    lab.delete(Claim("Quinn"))
    lab.study.give_consent("Quinn", LONG_AGO)  # That readmits Quinn, and nobody else.
    for label in (ZED, Label("Quinn", RING)):
        with pytest.raises(NotAllowed, match="withdrew"):
            lab.enrol(label, samples(lab, 1, [0, 1, 2]), allow_duplicate=allow_duplicate)
    assert lab.listing().labels == []


def test_a_merge_neither_brings_nor_leaves_those_files_under_another_name(lab, tmp_path, engine):
    lab.delete(Claim("Pia"))
    enrol(other := People(tmp_path / "other", engine), ZED, 1)
    assert "withdrew" in lab.copies.merge(backup_of(other)).left_out[0]
    [receipt] = other.copies.merge(backup_of(lab), may_erase=bool).erased
    assert (receipt.labels, holds_image(lab, 1, 0), holds_image(other, 1, 0)) == ([ZED], False, False)


@pytest.mark.parametrize(("name", "finger"), [("Pia", 1), ("Quinn", 2)])
def test_a_duplicate_of_someone_without_consent_is_refused(lab, name, finger):
    lab.study.refuse_consent(name)
    with pytest.raises(NotAllowed, match=f"{name} took back"):
        lab.enrol(ZED, samples(lab, finger, [5, 6]), allow_duplicate=True)


@pytest.mark.parametrize(("label", "choice"), [(ANA, "replace"), (ZED, "allow_duplicate")])
def test_no_choice_lets_prints_in(people, label, choice):
    with pytest.raises(TryAgain, match="printed"):
        people.enrol(label, [people.extract(paper(1, each)) for each in (3, 4)], **{choice: True})
    assert present(people, "Ana", 1).accepted


def test_an_imported_print_never_becomes_a_template(lab, tmp_path):
    (folder := tmp_path / "set/Pia/left-index/visit-2").mkdir(parents=True)
    for number, picture in enumerate([paper(1, 3), paper(1, 4), sample(lab.engine, 1, 5).image]):
        write_image(folder / f"{number}.png", picture)
    imported(lab, tmp_path / "set")
    lab.captures.delete([each.id for each in captures_of(lab, "Pia") if not each.doubt])
    assert ([each.doubt for each in captures_of(lab, "Pia")], lab.listing().labels) == (["print"] * 2, [])


def test_replacing_a_finger_says_whether_the_veins_differ(people):
    for finger, differ in ((1, False), (7, True)):
        with pytest.raises(AlreadyEnrolled) as refusal:
            people.enrol(ANA, samples(people, finger, [5]))
        assert ("veins differ" in str(refusal.value)) == differ
        assert people.enrol(ANA, samples(people, finger, [5]), replace=True).veins_differ == differ


def test_a_guests_finger_is_not_captured(lab):
    enrol(lab, Label("Gus", INDEX, is_guest=True), 9)
    with pytest.raises(NotAllowed, match="guest's finger"):
        visit(lab, "Pia", 2, (9, 4))
    assert not holds_image(lab, 9, 4)


def test_the_vault_takes_no_image_that_was_not_admitted(lab):
    store, before = store_of(lab), contents(lab.path)
    pia, quinn = lab.study.get("Pia"), lab.study.get("Quinn")
    (with_record := Edit()).save(lab.register.record(Label("Pia", INDEX)).relabelled(ZED, quinn.person.id))
    with_capture = Edit(captures={quinn.person.id: (*quinn.captures, replace(pia.captures[0], id="0" * 32))})
    for edit in (with_record, with_capture):
        with pytest.raises(RuntimeError, match="admitted"):
            store.commit(edit)
    assert contents(lab.path) == before


def test_judging_writes_nothing_even_where_templates_are_another_models(people, engine):
    parameters = replace(engine.parameters, feature_revision=engine.parameters.feature_revision + 1)
    newer, before = People(people.path, type(engine)(parameters=parameters)), contents(people.path)
    [probe] = samples(newer, 2, [4])
    for claim in (Claim(), Claim.of(BEN)):
        assert newer.recognition.judge(probe, claim, Origin()).label == BEN
    assert contents(people.path) == before
