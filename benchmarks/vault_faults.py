"""Kills a writer at random moments, or lets its disk run full, and checks the vault each time.

    python benchmarks/vault_faults.py --rounds 200
    python benchmarks/vault_faults.py --rounds 200 --fault full-disk

The full disk is a limit on file size, so the system itself cuts a write short. The fingers are synthetic.
"""

import argparse
import io
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
from scratch import own_keys

from fvgui.capture.images import decode_image
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.captures import NewCapture
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.synthetic.frames import synthetic_image
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.key import Key

ROOM = {
    **dict.fromkeys(("enrol", "improve", "add samples", "move", "swap", "new code"), (14, 21)),
    **dict.fromkeys(("merge", "migrate"), (14, 21)),
    "capture": (12, 17),
    "delete": (7, 17),
}
"""The range of the size limit for each action, in powers of two: some of its writes fit and some do not."""
State = dict[str, list[int]]
"""For each person: their finger's side, a checksum, its samples, improvements and captures."""
SIDES = Finger.LEFT_INDEX, Finger.RIGHT_INDEX
OLD_BACKUP = Path(__file__).parents[1] / "tests" / "vault" / "0.2.0-study.zip"
OLD_KEY = Key.from_code("ST4H-J4UK-2W5V-JX3G-L4BF-5GAO-3OCT-UWJK")
OLD_COUNTS = 6, 3, 7, 3, 3
"""Its people, fingers, captures, imprints and attempts."""


def report(*message: object) -> None:
    os.write(sys.stdout.fileno(), f"{json.dumps(message)}\n".encode())


def change(people: People, action: str, label: Label, other: Label, samples: list) -> None:
    if action == "enrol":
        people.enrol(label, samples)
    elif action == "improve":
        if (verdict := people.decide(samples[0], Claim(label.person))).warnings:
            raise FvguiError(verdict.learning)
    elif action == "add samples":
        people.enrol(label, samples[:1], add=True)
    elif action == "capture":
        shot = NewCapture.of(samples[0].image, samples[0], label.finger, 2, "")
        people.captures.keep(people.study.get(label.person).person.id, shot)
    elif action == "merge":
        people.copies.merge(people.path.with_name("other.zip"), may_erase=bool)
    elif action == "migrate":
        DiskStore(people.path.with_name("old"), OLD_KEY).people()
    elif action == "move":
        people.register.move(label, other.finger)
    elif action == "swap":
        people.register.swap(label, other)
    elif action == "new code":
        people.access.replace_code()
    else:
        people.delete(Claim(label.person))


def prepare_merge(people: People, new: Label, samples: list, leaving: str) -> None:
    """Writes the backup of another station, which has a new person and at which one of ours has withdrawn."""
    with tempfile.TemporaryDirectory(dir=people.path.parent) as scratch:
        other = People(Path(scratch, "vault"), people.engine)
        other.captures.import_finger(
            new.person, [NewCapture.of(each.image, each, new.finger, 1, "") for each in samples]
        )
        other.study.add([ListedPerson(leaving)])
        other.delete(Claim(leaving))
        other.copies.backup(people.path.with_name("other.zip"))


def prepare_migration(folder: Path) -> None:
    """The old vault appears and goes by a rename, so that a kill here leaves no part of one."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, zipfile.ZipFile(OLD_BACKUP) as archive:
        archive.extractall(Path(scratch, "new"))
        if folder.exists():
            folder.rename(Path(scratch, "used"))
        Path(scratch, "new").rename(folder)


def check_migration(folder: Path) -> None:
    store = DiskStore(folder, OLD_KEY)
    records = [store.load(summary.finger_id) for summary in store.all_fingers().cards]
    images = [store.image(each.id).read() for captures in store.all_captures().values() for each in captures]
    found = store.people(), records, images, store.imprints(None), list(filter(None, store.attempts()))
    assert tuple(map(len, found)) == OLD_COUNTS, "the migration lost something"


def write_until_stopped(folder: Path, seed: int, fault: str) -> None:
    """Each change is made on a copy first, which shows what the vault must hold once it is done."""
    chance, people = random.Random(seed), People(folder)
    hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    for _ in range(10 if fault == "full-disk" else 10_000):
        state = checked_state(people)
        wanted = target_of(seed) if fault == "kill" and chance.random() < 0.6 else chance.choice(list(ROOM))
        action = "enrol" if len(state) < 2 else "delete" if len(state) > 4 else wanted
        labels = people.listing().labels
        new = Label(str(chance.randrange(10**9)), SIDES[0])
        label, other = (new, new) if action == "enrol" else chance.sample(labels, 2)
        other = Label(label.person, SIDES[label.finger is SIDES[0]]) if action == "move" else other
        # After a swap, a person has another's finger. So its own first image stands for it.
        frames = (synthetic_image(int(new.person), placement) for placement in range(3))
        if action not in ("enrol", "merge"):
            frames = (np.roll(first_image(people, label), chance.randint(1, 9), axis) for axis in (0, 1))
        samples = [people.extract(frame) for frame in frames]
        if action == "merge":
            prepare_merge(people, new, samples, label.person)
        elif action == "migrate":
            prepare_migration(folder.with_name("old"))
        with suppress(FvguiError):
            shutil.rmtree((twin := People(folder.with_name("twin"), people.engine)).path, ignore_errors=True)
            if people.access.exists:
                shutil.copytree(folder, twin.path)
            if action not in ("new code", "migrate"):
                change(twin, action, label, other, samples)
                state = checked_state(twin)
        if fault == "full-disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (int(2 ** chance.uniform(*ROOM[action])), hard_limit))
        report("begin", action, state)
        try:
            change(people, action, label, other, samples)
        except FvguiError:
            report("refused", action)
        else:
            report("done", action, state)
        resource.setrlimit(resource.RLIMIT_FSIZE, (hard_limit, hard_limit))


def first_image(people: People, label: Label) -> np.ndarray:
    return decode_image(io.BytesIO(people.register.record(label).enrolled_images[0].png))


def target_of(seed: int) -> str:
    return list(ROOM)[seed % len(ROOM)]


def run_writer(folder: Path, seed: int, fault: str, durations: dict[str, float]) -> list[list]:
    """A kill aims at each action in turn, at a random moment of the time that it last took."""
    command = [sys.executable, __file__, "--writer", str(folder), "--seed", str(seed), "--fault", fault]
    target, messages, begun = target_of(seed), [], 0.0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        for line in writer.stdout or ():
            messages.append(json.loads(line))
            event, action, *_ = messages[-1]
            if event == "done":
                durations[action] = time.perf_counter() - begun
            begun = time.perf_counter()
            if fault == "kill" and (event, action) == ("begin", target) and target in durations:
                time.sleep(random.Random(seed).uniform(0, durations[target]))
                writer.kill()
                messages += map(json.loads, writer.stdout or ())
    assert writer.returncode != 1, "the writer crashed"
    return messages


def checked_state(people: People) -> State:
    """It reads every record and every capture."""
    listing, state = people.listing(), {}
    assert not listing.damaged and not people.study.losses().warnings, listing.damaged
    for summary in listing.cards:
        record, found = people.register.record(summary.label), people.study.find(summary.label.person)
        captures = [people.captures.file(each).read() for each in (found.captures if found else ())]
        pixels = zlib.crc32(record.enrolled_images[0].png)
        state[summary.label.person] = [
            SIDES.index(summary.label.finger),
            pixels,
            len(record.enrolled_images),
            len(record.learned_images),
            len(captures),
        ]
    assert [each.person.name for each in people.study.everyone() if each.person.name not in state] == []
    if people.path.with_name("old").exists():
        check_migration(people.path.with_name("old"))
    assert all(attempt.person in state for attempt in people.logs.attempts()), (
        "the log names an erased finger"
    )
    return state


def run(folder: Path, rounds: int, fault: str) -> Counter[str]:
    state: State = {}
    durations: dict[str, float] = {}
    tally: Counter[str] = Counter()
    for seed in range(rounds):
        messages = run_writer(folder, seed, fault, durations)
        tally.update(f"{message[1]} {message[0]}" for message in messages if message[0] != "begin")
        state = next((message[2] for message in reversed(messages) if message[0] == "done"), state)
        allowed = [state]
        if messages and messages[-1][0] == "begin":
            tally[f"{messages[-1][1]} killed"] += 1
            allowed.append(messages[-1][2])
        state = checked_state(People(folder))
        assert state in allowed, f"round {seed}: the vault holds {state}, not one of {allowed}"
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--fault", choices=["kill", "full-disk"], default="kill")
    parser.add_argument("--writer", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.writer:
        write_until_stopped(args.writer, args.seed, args.fault)
        return
    with own_keys() as folder:
        tally = run(folder / "vault", args.rounds, args.fault)
    print(f"{args.rounds} rounds: the vault opened each time, with every change that was reported done.")
    for event, count in sorted(tally.items()):
        print(f"{count:6} {event}")


if __name__ == "__main__":
    main()
