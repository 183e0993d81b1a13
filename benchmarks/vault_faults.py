"""Kills a writer at random moments, or lets its disk run full, and checks the vault each time.

    python benchmarks/vault_faults.py --rounds 200
    python benchmarks/vault_faults.py --rounds 200 --fault full-disk

The full disk is a limit on file size, so the system itself cuts a write short. The fingers are synthetic.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from scratch import own_keys

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.people import People
from fvgui.people.policy.learning import MAX_LEARNED
from fvgui.synthetic.frames import synthetic_image

ROOM = {"enrol": (14, 21), "improve": (14, 21), "delete": (5, 12)}
"""The range of the size limit for each action, in powers of two: some of its writes fit and some do not."""
State = dict[str, int]
"""Each person's number of improvements."""


def report(*message: object) -> None:
    os.write(sys.stdout.fileno(), f"{json.dumps(message)}\n".encode())


def write_until_stopped(folder: Path, seed: int, fault: str) -> None:
    chance, people = random.Random(seed), People(folder)
    state = {card.label.person: card.improvements for card in people.listing().cards}
    hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    for _ in range(10 if fault == "full-disk" else 10_000):
        action = "enrol" if len(state) < 2 else chance.choice(["enrol", "improve", "improve", "delete"])
        action = "delete" if len(state) > 5 else action
        person = str(chance.randrange(10**9)) if action == "enrol" else chance.choice(sorted(state))
        samples = [people.extract(synthetic_image(int(person), chance.randrange(10**9))) for _ in range(3)]
        if fault == "full-disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (int(2 ** chance.uniform(*ROOM[action])), hard_limit))
        report("begin", action, person)
        try:
            if action == "enrol":
                people.enrol(Label(person, Finger.LEFT_INDEX), samples)
                state[person] = 0
            elif action == "improve":
                verdict = people.decide(samples[0], Claim(person))
                if verdict.warnings:
                    raise FvguiError(verdict.learning)
                state[person] = min(MAX_LEARNED, state[person] + verdict.improved)
            else:
                people.delete(person)
                del state[person]
        except FvguiError:
            report("refused", action)
        else:
            report("done", action, state)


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


def checked_state(folder: Path) -> State:
    people = People(folder)
    listing = people.listing()
    assert not listing.damaged, listing.damaged
    state = {card.label.person: len(people.record(card.label).learned_images) for card in listing.cards}
    assert all(attempt.person in state for attempt in people.attempts()), "the log names an erased finger"
    return state


def finished(state: State, action: str, person: str) -> State:
    if action == "delete":
        return {name: count for name, count in state.items() if name != person}
    return state | {person: 0 if action == "enrol" else min(MAX_LEARNED, state[person] + 1)}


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
            allowed.append(finished(state, *messages[-1][1:]))
        state = checked_state(folder)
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
