"""Random sequences of all that staff can do, on two vaults. `FVGUI_SEQUENCES` asks for more of them."""

import csv
import itertools
import os
import shutil
from contextlib import contextmanager, suppress
from datetime import date

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from fvgui.capture.images import read_image
from fvgui.datasets.exporting import export_set
from fvgui.datasets.importing import import_set
from fvgui.datasets.survey import survey_folder
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import digest_of
from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim
from fvgui.people import gate
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.vault.codec import from_png
from fvgui.vault.errors import VaultError
from tests.fingers import contents, fingers_of, store_of
from tests.studies import INDEX, RING, backup_of, plain_contents, sample, study_of, visit

NAMES = ["Pia-One", "Quinn-Two", "Rae-Three"]
GUEST, GUESTS_FINGER = Label("Gus-Guest", INDEX, is_guest=True), 9
names, sides = st.sampled_from(NAMES), st.sampled_from([0, 1])


def finger_of(name):
    return 1 + NAMES.index(name)


class Station:
    """A vault, with what the test itself knows of it."""

    def __init__(self, people):
        self.people = people
        self.withdrawn, self.readmitted = set(), set()
        self.erased_images = {}
        """The name of the person who withdrew, by each image's digest."""
        self.said_no = set()

    def readmit(self, name):
        if name in self.withdrawn:
            self.withdrawn.remove(name)
            self.readmitted.add(name)
            self.erased_images = {key: each for key, each in self.erased_images.items() if each != name}

    def images(self):
        """The digests that are filed under each name."""
        found = {each.person.name: {c.digest for c in each.captures} for each in self.people.study.everyone()}
        for record in (
            self.people.register.record(label) for label in self.people.listing().labels if not label.is_guest
        ):
            stored = record.enrolled_images + record.learned_images
            found[record.summary.label.person] |= {digest_of(from_png(each.png)) for each in stored}
        return found

    def barred(self):
        return {each.person.name for each in self.people.study.everyone() if gate.objection_to(each.person)}


class TwoVaults(RuleBasedStateMachine):
    def __init__(self, folder, engine):
        super().__init__()
        self.folder, self.engine, self.numbers = folder, engine, itertools.count()
        self.owners = {}
        """Whose finger each image truly shows. One that staff gave to someone else is nobody's."""
        self.placements = {name: itertools.count() for name in NAMES}
        self.exports = []

    @initialize()
    def begin(self):
        self.stations = [Station(study_of(self.folder / name, self.engine, *NAMES[:2])) for name in "ab"]
        for side, name in enumerate(NAMES[:2]):
            self.capture(side, name, 1)

    def placed(self, name):
        found = finger_of(name), next(self.placements[name])
        self.owners[digest_of(sample(self.engine, *found).image)] = name
        return found

    @contextmanager
    def step(self, side, losers=()):
        """Runs one operation, which may be refused, and then checks every promise."""
        station = self.stations[side]
        before = station.images()
        try:
            yield station
        except FvguiError as refusal:
            assert not isinstance(refusal, VaultError) or "not enrolled" in str(refusal)
        after, barred = station.images(), station.barred()
        for name in station.withdrawn & before.keys():
            station.erased_images |= {each: name for each in before[name] if self.owners.get(each) == name}
        self.check_nothing_is_left(station)
        assert station.said_no & after.keys() <= barred
        for name in barred:
            assert after[name] <= before.get(name, set()), f"{name} gained an image without consent"
        for name in before.keys() - station.withdrawn - set(losers):
            lost = before[name] - after.get(name, set())
            assert all(self.owners.get(each, "") in {*station.withdrawn, *losers, None} for each in lost), (
                f"{name} lost one"
            )

    def check_nothing_is_left(self, station):
        gone = [name.encode() for name in (*station.withdrawn, GUEST.person)]
        for path, part in plain_contents(station.people):
            if part.startswith(b"\x89PNG"):
                digest = digest_of(from_png(part))
                assert digest in self.owners, f"{path} is a guest's"
                assert (
                    self.owners[digest] is None or station.erased_images.get(digest) not in station.withdrawn
                )
            else:
                assert not any(name.lower() in part.lower() for name in gone), path
        store = store_of(station.people)
        imprints, guest = store.imprints(None), sample(self.engine, GUESTS_FINGER, 0)
        assert all(each.owner is None or store.person_with(each.owner.person_id) for each in imprints)
        scores = self.engine.scores([each.features for each in imprints], guest.features)
        assert all(score < self.engine.calibration.threshold for score in scores)

    @rule(side=sides, name=names, answer=st.sampled_from([True, False, None]))
    def add_list(self, side, name, answer):
        with self.step(side) as station:
            station.people.study.add([ListedPerson(name, answer)])

    @rule(side=sides, name=names)
    def say_yes(self, side, name):
        with self.step(side) as station:
            station.people.study.give_consent(name, date.today(), may_be_new=True)
            station.readmit(name)
            station.readmitted.add(name)
            station.said_no.discard(name)

    @rule(side=sides, name=names)
    def say_no(self, side, name):
        with self.step(side) as station:
            station.people.study.refuse_consent(name)
            station.said_no.add(name)

    @rule(side=sides, name=names)
    def withdraw(self, side, name):
        with self.step(side) as station:
            station.people.delete(Claim(name))
            station.withdrawn.add(name)
            station.said_no.discard(name)

    @rule(side=sides, name=names)
    def enrol(self, side, name):
        with self.step(side) as station:
            station.people.enrol(Label(name, INDEX), [sample(self.engine, *self.placed(name))])
            if name in station.withdrawn:
                assert not station.people.study.get(name).person.is_participant
                station.readmit(name)

    @rule(side=sides, name=names)
    def verify(self, side, name):
        with self.step(side) as station:
            station.people.decide(sample(self.engine, *self.placed(name)), Claim(name))

    @rule(side=sides, name=names, number=st.sampled_from([1, 2]))
    def capture(self, side, name, number):
        with self.step(side) as station:
            visit(station.people, name, number, self.placed(name), self.placed(name), keep=False)

    @rule(side=sides, name=names, other=names)
    def keep_the_wrong_finger(self, side, name, other):
        with self.step(side) as station:
            if Label(other, INDEX) in fingers_of(station.people, other):
                visit(station.people, name, 2, self.placed(other))

    @rule(side=sides, name=names, other=names, is_whole_finger=st.booleans())
    def move(self, side, name, other, is_whole_finger):
        with self.step(side, [name]) as station:
            self.owners |= dict.fromkeys(station.images().get(name, ()))
            if is_whole_finger:
                station.people.register.move(Label(name, INDEX), RING, other)
                station.readmit(other)
            else:
                station.people.captures.move(
                    [each.id for each in station.people.study.get(name).captures[:1]], other, RING
                )

    @rule(side=sides, name=names)
    def delete_a_capture(self, side, name):
        with self.step(side, [name]) as station:
            station.people.captures.delete([each.id for each in station.people.study.get(name).captures[:1]])

    @rule(side=sides, name=names)
    def rename_and_back(self, side, name):
        with self.step(side) as station:
            station.people.register.rename(name, "Someone-Else")
            station.people.register.rename("Someone-Else", name)

    @rule(side=sides, crashes=st.booleans())
    def guest(self, side, crashes):
        with self.step(side) as station:
            people = station.people
            people.decide(sample(self.engine, GUESTS_FINGER, 0))
            people.enrol(GUEST, [sample(self.engine, GUESTS_FINGER, 1)])
            for claim in (Claim.of(GUEST), Claim(), Claim(NAMES[0])):
                with suppress(FvguiError):
                    people.decide(sample(self.engine, GUESTS_FINGER, 2), claim)
            with suppress(FvguiError):
                visit(people, NAMES[0], 2, (GUESTS_FINGER, 3))
            if crashes:
                station.people = People(people.path, self.engine)
            else:
                people.register.forget_guests()

    @rule(side=sides)
    def export(self, side):
        with self.step(side) as station:
            export_set(station.people, folder := self.folder / f"export-{next(self.numbers)}")
            self.exports.append(folder)
            with (folder / "manifest.csv").open(encoding="utf-8-sig") as file:
                rows, images = list(csv.DictReader(file)), station.images()
            assert not {row["person"] for row in rows} & (station.barred() | station.withdrawn)
            assert all(digest_of(read_image(folder / row["file"])) in images[row["person"]] for row in rows)

    @rule(side=sides, which=st.integers(0, 3))
    def import_an_export(self, side, which):
        with self.step(side) as station:
            if self.exports:
                folder = self.exports[which % len(self.exports)]
                import_set(station.people, survey_folder(folder, may_be_one=True))

    @rule(side=sides)
    def merge(self, side):
        other = self.stations[1 - side]
        with self.step(side, other.readmitted) as station:
            file, known = (
                backup_of(other.people),
                {each.person.name for each in station.people.study.everyone()},
            )
            report = station.people.copies.merge(file, may_erase=bool)
            # Who wins is left open only where one station has since readmitted them.
            here, there = (set(each.images()) for each in (station, other))
            assert not (other.withdrawn - station.readmitted) & here
            assert not (station.withdrawn - other.readmitted) & here
            station.withdrawn = (
                station.withdrawn | other.withdrawn | {e.person.name for e in report.erased}
            ) - here
            station.readmitted |= other.readmitted
            station.said_no = {name for name in station.said_no if name in other.said_no or name not in there}
            station.said_no |= (other.said_no - known) & set(report.added)
            station.erased_images = {k: each for k, each in station.erased_images.items() if each not in here}
            settled = contents(station.people.path)
            assert not station.people.copies.merge(file).changes_something
            assert contents(station.people.path) == settled


def test_a_no_holds_and_nobody_else_loses_an_image(tmp_path, engine):
    def machine():
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        (tmp_path / "run").mkdir()
        return TwoVaults(tmp_path / "run", engine)

    sequences = int(os.environ.get("FVGUI_SEQUENCES", 4))
    chosen = settings(max_examples=sequences, stateful_step_count=30, suppress_health_check=list(HealthCheck))
    # Shrinking would take many minutes.
    run_state_machine_as_test(machine, settings=settings(chosen, phases=[Phase.generate]))
