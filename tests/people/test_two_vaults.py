"""Random sequences of all that staff can do, on two vaults. `FVGUI_SEQUENCES` asks for more of them.

After each step nobody has another person's image, nobody has lost one unasked, and no refusal is undone.
"""

import csv
import itertools
import os
import shutil
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from fvgui.capture.images import read_image
from fvgui.datasets.exporting import ExportChoice, export_set
from fvgui.datasets.importing import import_set
from fvgui.datasets.survey import survey_folder
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import digest_of
from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim
from fvgui.people.merge import WouldErase
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.vault.errors import NotEnrolled, VaultError
from tests.fingers import contents
from tests.people.test_prints import paper
from tests.people.two_stations import Decision, Station, holdings, images_on_disk, local_clock
from tests.studies import INDEX, RING, holds_text, sample, study_of, visit

RENAMED = {"Pia-One": "Wanda-Uno", "Quinn-Two": "Xaver-Dos", "Rae-Three": "Yuki-Tres"}
"""Each family of names: the first, and the one that a rename gives."""
FAMILY = {name: first for first, second in RENAMED.items() for name in (first, second)}
NAMESAKES = "Rae-Three"
"""Each station has another human of this name."""
HUMANS = [{"Pia-One": 1, "Quinn-Two": 2, NAMESAKES: 3}, {"Pia-One": 1, "Quinn-Two": 2, NAMESAKES: 4}]
FAMILY_OF_HUMAN = {human: family for station in HUMANS for family, human in station.items()}
GUEST, GUESTS_FINGER, RING_FINGERS = Label("Gus-Guest", INDEX, is_guest=True), 9, 10
ZONES = "UTC", "<+14>-14", "<-12>+12"
families, sides, picks = st.sampled_from(list(RENAMED)), st.sampled_from([0, 1]), st.integers(0, 999)
print_of = cache(lambda engine, finger: engine.extract(paper(finger)))
TALLY = Counter()


class TwoVaults(RuleBasedStateMachine):
    def __init__(self, folder, engine):
        super().__init__()
        self.folder, self.engine, self.ticks = folder, engine, itertools.count()
        self.shows, self.samples, self.misfiled = {}, {}, set()
        """By an image's digest: the human that it really shows, and its sample."""
        self.placements = Counter()
        self.exports = []

    @initialize(
        zones=st.permutations(ZONES),
        minutes_ahead=st.sampled_from([0, 0, 0, 90, -90]),
        listed=st.lists(st.tuples(sides, families, st.integers(0, 2)), min_size=3, max_size=6),
    )
    def begin(self, zones, minutes_ahead, listed):
        self.clocks_agree = not minutes_ahead
        self.stations = [
            Station(study_of(self.folder / name, self.engine), zone, timedelta(minutes=minutes))
            for name, zone, minutes in zip("ab", zones, (minutes_ahead, 0), strict=False)
        ]
        for side, family, placements in listed:
            self.say_yes(side, family)
            if placements:
                self.capture(side, family, 1, placements)

    # What the model knows

    def name_at(self, side, family):
        """The name under which staff find this person."""
        return RENAMED[family] if RENAMED[family] in self.stations[side].held else family

    def human_at(self, side, name):
        """Who comes when this name is called: the one whose images are on file, or else the local one."""
        held = self.stations[side].held.get(name)
        shown = {self.shows[each] for each in held.images - self.misfiled} if held else ()
        return next(iter(shown), HUMANS[side][FAMILY[name]])

    def placed(self, human, finger=INDEX):
        number = human + (RING_FINGERS if finger is RING else 0)
        self.placements[number] += 1
        found = sample(self.engine, number, self.placements[number])
        self.shows[digest := digest_of(found.image)], self.samples[digest] = human, found
        return number, self.placements[number]

    def decided(self, station, kind, name, **facts):
        known, now = frozenset(station.known), datetime.now(UTC) + station.offset
        station.known.add(
            decision := Decision(kind, station, FAMILY[name], next(self.ticks), known, now, **facts)
        )
        return decision

    def yeses(self, known, no):
        return [each for each in known if each.kind == "yes" and each.family == no.family]

    def may_be_ended(self, station, no):
        """Whether a yes may have come later. If clocks differ, nobody knows unless one was heard first."""
        for yes in self.yeses(station.known, no):
            # A merge that left a namesake out has not told this vault when they said yes.
            was_heard = yes in no.known and (yes.station is no.station or not yes.ids.isdisjoint(no.ids))
            if yes.tick > no.tick or not (self.clocks_agree or was_heard):
                return True
        return False

    def standing(self, station, kind):
        found = (
            each for each in station.known - station.excused if each.kind == kind and each.was_participant
        )
        return sorted((each for each in found if not self.may_be_ended(station, each)), key=lambda e: e.tick)

    # The promises

    @contextmanager
    def step(self, side, *losers):
        """Runs one operation, which may be refused. `losers` and `self.losers` are asked to lose images."""
        station, self.losers = self.stations[side], set(losers)
        before = station.held
        try:
            with local_clock(station.zone, station.offset):
                yield station
        except FvguiError as refusal:
            assert isinstance(refusal, NotEnrolled) or not isinstance(refusal, VaultError)
        station.held = holdings(station.people)
        TALLY["steps"] += 1
        self.check_whose_images(station.held)
        self.check_losses(before, station.held)
        self.check_refusals(station, before)

    def check_whose_images(self, held):
        for name, each in held.items():
            assert each.images <= self.shows.keys(), "PRINT: a print or a guest's image is on file"
            humans = {self.shows[image] for image in each.images - self.misfiled}
            assert len(humans) <= 1, f"MIXED: {name} has another person's image"
            assert not each.enrolled & self.misfiled, f"MIXED: the template of {name} has a misfiled image"

    def check_losses(self, before, after):
        kept = set().union(*(each.images for each in after.values()))
        for name, each in before.items():
            lost = each.images - kept if name not in self.losers else ()
            leaving = {FAMILY.get(loser) for loser in self.losers}
            is_asked = (
                image in self.misfiled and FAMILY_OF_HUMAN[self.shows[image]] in leaving for image in lost
            )
            assert all(is_asked), f"LOST: {name} lost an image"

    def check_refusals(self, station, before):
        on_disk = images_on_disk(station.people)
        for withdrawal in self.standing(station, "withdrawal"):
            assert not withdrawal.images & on_disk, "BACK: an image of someone who withdrew is on file"
            for name, each in station.held.items():
                assert withdrawal.ids.isdisjoint(each.person.ids), f"BACK: {name} withdrew"
                assert name not in withdrawal.names, f"BACK: {name} withdrew, perhaps under another name"
        for no in self.standing(station, "no"):
            for name, each in station.held.items():
                if not no.ids.isdisjoint(each.person.ids):
                    no.ids |= set(each.person.ids)
                    assert not each.has_consent, f"UNDONE: the no of {name}"
        known = set().union(*(each.images for each in before.values()))
        for name, each in station.held.items():
            assert each.has_consent or each.images <= known, f"UNDONE: {name} gained an image"

    # Consent

    @rule(side=sides, family=families)
    def add_list(self, side, family):
        """The list is an old one. It has the first name, and says yes."""
        with self.step(side) as station:
            station.people.study.add([ListedPerson(family, True)])

    @rule(side=sides, family=families)
    def say_yes(self, side, family):
        with self.step(side) as station:
            name = self.name_at(side, family)
            person = station.people.study.give_consent(name, date.today(), may_be_new=True)
            self.decided(station, "yes", name, ids={person.id})

    @rule(side=sides, family=families)
    def say_no(self, side, family):
        with self.step(side) as station:
            person = station.people.study.refuse_consent(name := self.name_at(side, family))
            self.decided(station, "no", name, ids=set(person.ids))

    @rule(side=sides, family=families)
    def withdraw(self, side, family):
        with self.step(side, name := self.name_at(side, family)) as station:
            human = self.human_at(side, name)
            station.people.delete(Claim(name))
            gone, left = station.held[name], holdings(station.people)
            elsewhere = set().union(*(each.images - self.misfiled for each in left.values()))
            own = {each for each in gone.images if self.shows[each] == human} - elsewhere
            assert not own & images_on_disk(station.people), "LEFT: a withdrawal left an image"
            assert not holds_text(station.people, name), "LEFT: a withdrawal left the name"
            names = ({name, family} if gone.person.id in station.renamed else {name}) - left.keys()
            facts = {"ids": set(gone.person.ids), "names": names, "images": own}
            self.decided(station, "withdrawal", name, was_participant=gone.person.is_participant, **facts)

    @rule(side=sides, family=families)
    def rename(self, side, family):
        with self.step(side) as station:
            station.people.register.rename(family, RENAMED[family])
            station.renamed.add(station.held[family].person.id)

    # Ways in

    @rule(side=sides, family=families, finger=st.sampled_from([INDEX, RING]))
    def enrol(self, side, family, finger):
        name = self.name_at(side, family)
        # Nothing could tell two namesakes apart who have no finger in common.
        finger = INDEX if family == NAMESAKES else finger
        with self.step(side) as station:
            placed = self.placed(self.human_at(side, name), finger)
            station.people.enrol(Label(name, finger), [sample(self.engine, *placed)])

    @rule(side=sides, family=families)
    def verify(self, side, family):
        with self.step(side, name := self.name_at(side, family)) as station:  # Learning retires old images.
            station.people.decide(sample(self.engine, *self.placed(self.human_at(side, name))), Claim(name))

    @rule(side=sides, family=families, number=st.sampled_from([1, 2]), placements=st.sampled_from([1, 2]))
    def capture(self, side, family, number, placements):
        """One placement enrols nothing yet."""
        with self.step(side) as station:
            human = self.human_at(side, name := self.name_at(side, family))
            visit(station.people, name, number, *(self.placed(human) for _ in range(placements)), keep=False)

    @rule(side=sides, is_pia=st.booleans())
    def keep_the_wrong_finger(self, side, is_pia):
        name, other = (self.name_at(side, each) for each in list(RENAMED)[:2][:: 1 if is_pia else -1])
        with self.step(side) as station:
            if {Label(name, INDEX), Label(other, INDEX)} <= set(station.people.listing().labels):
                placed = self.placed(self.human_at(side, other))
                self.misfiled.add(digest_of(sample(self.engine, *placed).image))
                visit(station.people, name, 2, placed)

    @rule(side=sides, pick=picks)
    def enrol_the_files_of_someone_who_withdrew(self, side, pick):
        """This station may not have heard of it yet."""
        found = [each for station in self.stations for each in self.standing(station, "withdrawal")]
        if files := sorted(image for each in found for image in each.images - self.misfiled):
            image = files[pick % len(files)]
            with self.step(side) as station:
                station.people.enrol(Label(f"Other-{self.shows[image]}", INDEX), [self.samples[image]])

    @rule(side=sides, family=families)
    def enrol_someone_without_consent_under_another_name(self, side, family):
        name = self.name_at(side, family)
        with self.step(side) as station:
            if Label(name, INDEX) in station.people.listing().labels and not station.held[name].has_consent:
                placed = sample(self.engine, *self.placed(self.human_at(side, name)))
                station.people.enrol(Label("Alias", INDEX), [placed], allow_duplicate=True)
                raise AssertionError("ALIAS: a finger without consent was stored under another name")

    @rule(side=sides, family=families, replaces=st.booleans())
    def enrol_a_print(self, side, family, replaces):
        label = Label(self.name_at(side, family), INDEX)
        with self.step(side) as station:
            if label in station.people.listing().labels:
                copy = print_of(self.engine, self.human_at(side, label.person))
                label = label if replaces else Label("Forger", INDEX)
                station.people.enrol(label, [copy], replace=replaces, allow_duplicate=not replaces)

    @rule(side=sides, pick=picks)
    def import_an_export(self, side, pick):
        with self.step(side) as station:
            if self.exports:
                import_set(
                    station.people, survey_folder(self.exports[pick % len(self.exports)], may_be_one=True)
                )

    @rule(side=sides, crashes=st.booleans())
    def guest(self, side, crashes):
        with self.step(side) as station:
            people, before = station.people, contents(station.people.path / "imprints")
            people.decide(sample(self.engine, GUESTS_FINGER, 0))
            people.enrol(GUEST, [sample(self.engine, GUESTS_FINGER, 1)])
            people.decide(sample(self.engine, GUESTS_FINGER, 2))
            with suppress(FvguiError):
                visit(people, self.name_at(side, "Pia-One"), 2, (GUESTS_FINGER, 3))
            assert contents(people.path / "imprints").items() <= before.items()
            assert not holds_text(people, GUEST.person)
            if crashes:
                station.people = People(people.path, self.engine)
            else:
                people.register.forget_guests()

    # Corrections

    @rule(side=sides, family=families, is_whole_finger=st.booleans())
    def delete_some(self, side, family, is_whole_finger):
        with self.step(side, name := self.name_at(side, family)) as station:
            if is_whole_finger:
                station.people.delete(Claim(name, INDEX))
            else:
                station.people.captures.delete(
                    [each.id for each in station.people.study.get(name).captures[:1]]
                )

    @rule(side=sides, family=families)
    def move_a_finger_and_back(self, side, family):
        with self.step(side) as station:
            if (held := station.held.get(name := self.name_at(side, family))) and held.person.is_participant:
                station.people.register.move(Label(name, INDEX), RING, "Someone-Else")
                station.people.register.move(Label("Someone-Else", RING), INDEX, name)

    # Ways out

    @rule(side=sides)
    def export(self, side):
        with self.step(side) as station:
            export_set(station.people, folder := self.folder / f"export-{next(self.ticks)}")
            has_a_study = any(each.person.is_participant for each in station.held.values())
            for name, images in exported(folder).items():
                held = station.held[name]
                assert held.has_consent and images <= held.images, f"EXPORTED: {name}, without consent"
                assert held.person.is_participant or not has_a_study, f"EXPORTED: {name}, who is in no study"
            # Only its veins could tell an import that a name is another human's here.
            if NAMESAKES not in map(FAMILY.get, exported(folder)):
                self.exports.append(folder)

    def backup(self, station):
        station.people.copies.backup(file := self.folder / f"backup-{next(self.ticks)}.zip")
        station.backups.append((file, station.held))
        return file

    @rule(side=sides)
    def back_up(self, side):
        with self.step(side) as station:
            self.backup(station)

    @rule(side=sides, pick=picks)
    def restore(self, side, pick):
        if not (station := self.stations[side]).backups:
            return
        file, station.held = station.backups[pick % len(station.backups)]
        with self.step(side):
            station.people = People(self.folder / f"restored-{next(self.ticks)}", self.engine)
            station.people.copies.restore(file)
            station.renamed.clear()
            for withdrawal in (e for e in station.known if e.kind == "withdrawal" and e.was_participant):
                self.losers |= {
                    n for n in station.held if FAMILY.get(n, withdrawal.family) == withdrawal.family
                }
                self.excuse(station, withdrawal, station.held.values())
            TALLY["restores"] += 1

    def excuse(self, station, withdrawal, holdings):
        """Staff must decide on someone who has enrolled since, or who has another name and id here."""
        for each in (each for each in holdings if FAMILY.get(each.person.name) == withdrawal.family):
            has_come = any(time > withdrawal.time or not self.clocks_agree for time in each.enrolled_at)
            is_known = each.person.name in withdrawal.names or not withdrawal.ids.isdisjoint(each.person.ids)
            if has_come or not is_known:
                station.excused.add(withdrawal)

    @rule(side=sides, agrees=st.sampled_from([True, True, False]))
    def merge(self, side, agrees):
        other = self.stations[1 - side]
        with local_clock(other.zone, other.offset):
            file = self.backup(other)
        with self.step(side) as station:
            copies, before = station.people.copies, contents(station.people.path)
            try:
                report = copies.merge(file, may_erase=lambda _: agrees)
            except WouldErase:
                assert written(contents(station.people.path)) == written(before)
                TALLY["merges refused"] += 1
                return
            TALLY.update(
                {"merges": 1, "merges that erased": bool(report.erased), "conflicts": len(report.conflicts)}
            )
            is_here = {FAMILY.get(name) for name in station.held}
            news, station.known = other.known - station.known, station.known | other.known
            for receipt in report.erased:
                self.losers.add(receipt.person.name)
                assert receipt.finger or self.is_due(station, other, receipt.person), "ERASED: without cause"
                assert agrees, "UNASKED: a merge erased someone"
            for decision in (each for each in news if each.kind == "withdrawal" and each.family in is_here):
                self.excuse(station, decision, [*station.held.values(), *other.held.values()])
            settled = contents(station.people.path)
            assert not copies.merge(file).changes_something
            assert contents(station.people.path) == settled

    def is_due(self, station, other, person):
        """Whether a withdrawal is surely this person's, and later than their last consent and enrolment."""
        records = [each.held[person.name] for each in (station, other) if person.name in each.held]
        for withdrawal in (each for each in station.known if each.kind == "withdrawal"):
            is_theirs = withdrawal.was_participant and withdrawal.family == FAMILY.get(person.name)
            if is_theirs or not withdrawal.ids.isdisjoint(person.ids):
                times = [time for each in records for time in each.enrolled_at]
                times += [
                    c.recorded_at
                    for e in records
                    for c in e.person.consents
                    if c.is_given and c.source == "staff"
                ]
                if not self.clocks_agree or all(time < withdrawal.time for time in times):
                    return True
        return False

    # Damage

    @rule(
        side=sides,
        kind=st.sampled_from(["people", "names", "study", "captures", "fingers", "imprints"]),
        pick=picks,
        is_missing=st.booleans(),
        family=families,
    )
    def damage(self, side, kind, pick, is_missing, family):
        """It is done to copies of both vaults, so that the sequence goes on with sound ones."""
        station, scratch = self.stations[side], self.folder / f"damage-{next(self.ticks)}"
        hurt, sound = (
            People(shutil.copytree(each.people.path, scratch / name), self.engine)
            for name, each in (("hurt", station), ("sound", self.stations[1 - side]))
        )
        if not (paths := sorted((hurt.path / kind).glob("*"))):
            return
        path = paths[pick % len(paths)]
        path.unlink() if is_missing else path.write_bytes(path.read_bytes()[:-5])
        TALLY["damaged files"] += 1
        with local_clock(station.zone, station.offset):
            self.check_damaged_export(station, hurt, scratch)
            self.check_damaged_merges(station, hurt, sound, scratch)
            self.check_damaged_withdrawal(station, hurt, self.name_at(side, family))
        shutil.rmtree(scratch)

    def check_damaged_export(self, station, hurt, scratch):
        choice = ExportChoice(everyone=True)
        whole = People(shutil.copytree(station.people.path, scratch / "whole"), self.engine)
        try:
            usual = export_set(whole, scratch / "usual", choice)
        except FvguiError:
            return
        try:
            done = export_set(hurt, scratch / "out", choice)
        except FvguiError as error:
            assert len(exported(scratch / "usual")) == 1, f"STOPPED: an export, by {error}"
            return
        assert exported(scratch / "out").keys() <= exported(scratch / "usual").keys(), (
            "EXPORTED: through damage"
        )
        assert done.people == usual.people or done.left_out != usual.left_out, (
            "SILENT: an export dropped someone"
        )

    def check_damaged_merges(self, station, hurt, sound, scratch):
        target = People(shutil.copytree(hurt.path, scratch / "target"), self.engine)
        refusing = {key for each in station.held.values() if not each.has_consent for key in each.person.ids}
        try:
            hurt.copies.backup(scratch / "hurt.zip")
            sound.copies.backup(scratch / "sound.zip")
            for into, file in ((sound, "hurt.zip"), (target, "sound.zip")):
                into.copies.merge(scratch / file, may_erase=bool)
                self.check_whose_images(held := holdings(into))
        except FvguiError as error:
            assert "cannot be told what is theirs" in str(error), f"STOPPED: a backup or a merge, by {error}"
            return
        for no in self.standing(station, "no"):
            if not any(self.may_be_ended(each, no) for each in self.stations):
                ids = no.ids & refusing
                assert not any(e.has_consent for e in held.values() if e.person.id in ids), (
                    "UNDONE: by damage"
                )

    def check_damaged_withdrawal(self, station, hurt, name):
        before = images_on_disk(hurt)
        try:
            hurt.delete(Claim(name))
        except FvguiError:
            assert images_on_disk(hurt) == before
            return
        others = set().union(*(each.images for key, each in station.held.items() if key != name))
        after = images_on_disk(hurt)
        assert not (station.held[name].images - others) & after, "UNTRUE: a receipt, though an image is left"
        assert not holds_text(hurt, name), "UNTRUE: a receipt, though the name is left"
        assert (others - self.misfiled) & before <= after, "SPREAD: a withdrawal erased another's image"


def exported(folder):
    """The digests of an export's images, by name."""
    found = {}
    with (folder / "manifest.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            found.setdefault(row["person"], set()).add(digest_of(read_image(folder / row["file"])))
    return found


def written(files):
    return {path: content for path, content in files.items() if content}


def test_a_no_holds_and_nobody_gains_or_loses_an_image_wrongly(tmp_path, engine):
    def machine():
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        (tmp_path / "run").mkdir()
        TALLY["sequences"] += 1
        return TwoVaults(tmp_path / "run", engine)

    sequences = int(os.environ.get("FVGUI_SEQUENCES", 4))
    chosen = settings(max_examples=sequences, stateful_step_count=25, suppress_health_check=list(HealthCheck))
    # Shrinking would take many minutes.
    run_state_machine_as_test(machine, settings=settings(chosen, phases=[Phase.generate]))
    print(dict(TALLY))
