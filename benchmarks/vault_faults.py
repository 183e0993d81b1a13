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
from fvgui.people.people import People
from fvgui.people.study import shot
from fvgui.synthetic.frames import synthetic_image

ROOM = {
    **dict.fromkeys(("enrol", "improve", "add samples", "move", "swap", "new code"), (14, 21)),
    "capture": (12, 17),
    "delete": (7, 17),
}
"""The range of the size limit for each action, in powers of two: some of its writes fit and some do not."""
State = dict[str, list[int]]
"""For each person: their finger's side, a checksum, its samples, improvements and captures."""
SIDES = Finger.LEFT_INDEX, Finger.RIGHT_INDEX


def report(*message: object) -> None:
    os.write(sys.stdout.fileno(), f"{json.dumps(message)}\n".encode())


def change(people: People, action: str, label: Label, other: Label, samples: list) -> None:
    if action == "enrol":
        people.enrol(label, samples)
    elif action == "improve":
        if (verdict := people.decide(samples[0], Claim(label.person))).warnings:
            raise FvguiError(verdict.learning)
    elif action == "add samples":
        people.add_samples(label, samples[:1])
    elif action == "capture":
        people.study.keep(label.person, [shot(samples[0].image, label.finger, 1, "", 1)], is_import=True)
    elif action == "move":
        people.relabel(label, other.finger)
    elif action == "swap":
        people.swap(label, other)
    elif action == "new code":
        people.access.replace_code()
    else:
        people.delete(label.person)


def write_until_stopped(folder: Path, seed: int, fault: str) -> None:
    """Each change is made on a copy first, which shows what the vault must hold once it is done."""
    chance, people = random.Random(seed), People(folder)
    hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    for _ in range(10 if fault == "full-disk" else 10_000):
        state = checked_state(people)
        action = "enrol" if len(state) < 2 else "delete" if len(state) > 4 else chance.choice(list(ROOM))
        labels = people.listing().labels
        new = Label(str(chance.randrange(10**9)), SIDES[0])
        label, other = (new, new) if action == "enrol" else chance.sample(labels, 2)
        other = Label(label.person, SIDES[label.finger is SIDES[0]]) if action == "move" else other
        # After a swap, a person has another's finger. So its own first image stands for it.
        frames = (synthetic_image(int(new.person), placement) for placement in range(3))
        if action != "enrol":
            frames = (np.roll(first_image(people, label), chance.randint(1, 9), axis) for axis in (0, 1))
        samples = [people.extract(frame) for frame in frames]
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, suppress(FvguiError):
            twin = People(Path(scratch, "vault"), people.engine)
            if people.exists:
                shutil.copytree(folder, twin.path)
            if action != "new code":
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
    return decode_image(io.BytesIO(people.record(label).enrolled_images[0].png))


def run_writer(folder: Path, seed: int, fault: str, durations: dict[str, float]) -> list[list]:
    """A kill aims at each action in turn, at a random moment of the time that it last took."""
    command = [sys.executable, __file__, "--writer", str(folder), "--seed", str(seed), "--fault", fault]
    target, messages, begun = list(ROOM)[seed % len(ROOM)], [], 0.0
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
    assert not listing.damaged and not people.study.damage(), listing.damaged
    for card in listing.cards:
        record, found = people.record(card.label), people.study.find(card.label.person)
        captures = [people.study.image(each).png() for each in (found.captures if found else ())]
        pixels = zlib.crc32(record.enrolled_images[0].png)
        state[card.label.person] = [
            SIDES.index(card.label.finger),
            pixels,
            len(record.enrolled_images),
            len(record.learned_images),
            len(captures),
        ]
    assert all(attempt.person in state for attempt in people.attempts()), "the log names an erased finger"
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
