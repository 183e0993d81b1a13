"""Crashes, full disks and writers side by side."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from fvgui.capture.images import write_image
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.people import People
from fvgui.people.policy.enrolment import DuplicateFinger
from tests.fingers import ANA, enrol, image, present
from tests.studies import backup_of, study_of, visit

CHANGES = {
    "enrol": lambda people: enrol(people, Label("Cy", Finger.LEFT_RING), 3),
    "improve": lambda people: people.upkeep.learn(replace(people.logs.recent()[0], warnings=())),
    "delete": lambda people: people.delete(Claim("Ana")),
    "rename": lambda people: people.register.rename("Ana", "Anna"),
    "merge": lambda people: people.copies.merge(people.path.with_name("other.zip")),
}


def state(folder, engine):
    """With the log of changes, which must never be ahead of a change or behind it."""
    people = People(folder, engine)
    listing = people.listing()
    assert not listing.damaged
    fingers = [(label, len(people.register.record(label).learned_images)) for label in listing.labels]
    captures = [len(people.captures.image(each)) for one in people.study.everyone() for each in one.captures]
    changes = [(each.entry.action, each.person) for each in people.logs.changes()]
    return fingers, captures, changes, [attempt.person for attempt in people.logs.attempts()]


@contextmanager
def before_each_step(action, names=("fsync", "replace", "unlink")):
    def preceded(call):
        return lambda *args, **options: (action(), call(*args, **options))[1]

    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.setattr(os, name, preceded(getattr(os, name)))
        yield


@pytest.fixture
def used(people, engine, change):
    if change == "merge":
        other = study_of(people.path.with_name("other"), engine, "Cy")
        visit(other, "Cy", 1, (3, 0), (3, 1))
        backup_of(other)
    enrol(people, Label("Ana", Finger.RIGHT_INDEX), 4)
    present(people, "Ana", 1, learn=False)
    return people


@pytest.mark.parametrize("change", CHANGES)
def test_a_crash_at_any_step_leaves_the_state_before_or_after(used, engine, tmp_path, change):
    before, copies = state(used.path, engine), []
    with before_each_step(lambda: copies.append(shutil.copytree(used.path, tmp_path / str(len(copies))))):
        CHANGES[change](used)
    after = state(used.path, engine)
    # On Windows, which cannot sync a folder, the step that makes a change may be its last.
    states = [*(state(copy, engine) for copy in copies), after]
    assert [key for key, _ in itertools.groupby(states)] == [before, after]


@pytest.mark.parametrize("change", CHANGES)
def test_a_disk_that_fills_at_any_step_loses_nothing(used, engine, tmp_path, change):
    before, outcomes = state(used.path, engine), []
    pristine = shutil.copytree(used.path, tmp_path / "pristine")
    for steps_allowed in range(80):
        steps = itertools.count()

        def fill(steps=steps, steps_allowed=steps_allowed):
            if next(steps) >= steps_allowed:
                raise OSError(errno.ENOSPC, "No space left on device")

        with before_each_step(fill, ["fsync", "replace"]):
            try:
                complaint = "".join(getattr(CHANGES[change](used), "warnings", ()))
            except FvguiError as error:
                complaint = str(error)
        outcomes.append(state(used.path, engine))
        if not complaint:
            break
        assert "No space left" in complaint
        shutil.rmtree(used.path)
        shutil.copytree(pristine, used.path)
    assert not complaint
    assert [key for key, _ in itertools.groupby(outcomes)] == [before, outcomes[-1]]


def test_delete_also_erases_what_a_killed_writer_left(people):
    leftover = people.path / "pending" / "0"
    leftover.write_bytes(b"half a record")
    people.delete(Claim("Ana"))
    assert not leftover.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize(("fault", "rounds"), [("kill", 3), ("full-disk", 1)])
def test_real_kills_and_writes_cut_short(fault, rounds):
    script = Path(__file__).parents[2] / "benchmarks" / "vault_faults.py"
    command = [sys.executable, script, "--rounds", str(rounds), "--fault", fault]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_commands_and_an_open_people_write_at_once_from_creation_on(tmp_path, engine):
    folder, commands = tmp_path / "vault", []
    for number in (11, 12, 13):
        write_image(tmp_path / f"{number}.png", image(number, 0))
        words = ["enroll", "--person", f"P{number}", "--finger", "left-ring", "--vault", folder]
        commands.append(subprocess.Popen([sys.executable, "-m", "fvgui", *words, tmp_path / f"{number}.png"]))
    window, attempts = People(folder, engine), 0
    enrol(window, ANA, 1)
    while attempts == 0 or any(command.poll() is None for command in commands):
        present(window, "Ana", 1)
        attempts += 1
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert [label.person for label in window.listing().labels] == ["Ana", "P11", "P12", "P13"]
    assert len(window.logs.attempts()) == attempts
    assert present(window, None, 12, 1).person == "P12"


def test_improvements_made_side_by_side_are_all_kept(people, engine):
    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(lambda n: present(People(people.path, engine), "Ana", 1, n), range(3, 9)))
    assert (
        len(people.register.record(ANA).learned_images) == sum(verdict.improved for verdict in verdicts) > 1
    )


def test_one_finger_enrolled_twice_at_once_gets_one_name(tmp_path, engine):
    def try_as(name):
        with suppress(DuplicateFinger):
            enrol(People(tmp_path, engine), Label(name, Finger.LEFT_INDEX), 1)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(try_as, "ABC"))
    assert len(People(tmp_path, engine).listing().labels) == 1


def test_each_new_file_is_on_the_disk_before_it_takes_its_place(people, monkeypatch):
    synced, placed, rename = set(), [], os.replace

    def replace_and_note(source, target):
        placed.append(os.stat(source).st_ino in synced)  # noqa: PTH116
        rename(source, target)

    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(os, "replace", replace_and_note)
    CHANGES["enrol"](people)
    assert len(placed) >= 4 and all(placed)
