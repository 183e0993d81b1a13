"""Kills a writer at random moments, or lets its disk run full, and checks the vault each time.

    python benchmarks/vault_faults.py --rounds 200
    python benchmarks/vault_faults.py --rounds 200 --fault full-disk

The full disk is a limit on file size, so the system itself cuts a write short. The fingers are synthetic.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from scratch import own_keys

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.synthetic.frames import synthetic_image
from fvgui.workflow.people.registry import Registry
from fvgui.workflow.policy.learning import MAX_LEARNED

State = dict[str, int]
"""Each person's number of improvements."""


def report(*message: object) -> None:
    print(json.dumps(message), flush=True)


def write_until_stopped(folder: Path, seed: int, fault: str) -> None:
    chance, registry = random.Random(seed), Registry(folder)
    state = {card.label.person: card.improvements for card in registry.listing().cards}
    registry.extract(synthetic_image(0))
    if fault == "full-disk":
        import resource

        limit = int(2 ** chance.uniform(6, 18.5))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    report("ready")
    for _ in range(10 if fault == "full-disk" else 10_000):
        action = "enrol" if len(state) < 2 else chance.choice(["enrol", "improve", "improve", "delete"])
        action = "delete" if len(state) > 5 else action
        person = str(chance.randrange(10**9)) if action == "enrol" else chance.choice(sorted(state))
        samples = [registry.extract(synthetic_image(int(person), chance.randrange(10**9))) for _ in range(3)]
        report("begin", action, person)
        try:
            if action == "enrol":
                registry.enrol(Label(person, Finger.LEFT_INDEX), samples)
                state[person] = 0
            elif action == "improve":
                improved = registry.decide(samples[0], Claim(person)).improved
                state[person] = min(MAX_LEARNED, state[person] + improved)
            else:
                registry.delete(person)
                del state[person]
        except FvguiError:
            report("refused", action)
        else:
            report("done", action, state)


def run_writer(folder: Path, seed: int, fault: str) -> list[list]:
    command = [sys.executable, __file__, "--writer", str(folder), "--seed", str(seed), "--fault", fault]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        assert writer.stdout and writer.stdout.readline(), "the writer could not open the vault"
        if fault == "kill":
            time.sleep(random.Random(seed).uniform(0, 0.4))
            writer.kill()
        lines = [line for line in writer.stdout if line.endswith("\n")]
    assert writer.returncode != 1, "the writer crashed"
    return [json.loads(line) for line in lines]


def checked_state(folder: Path) -> State:
    registry = Registry(folder)
    listing = registry.listing()
    assert not listing.damaged, listing.damaged
    state = {card.label.person: len(registry.record(card.label).learned_images) for card in listing.cards}
    assert all(attempt.person in state for attempt in registry.attempts()), "the log names an erased finger"
    return state


def finished(state: State, action: str, person: str) -> State:
    if action == "delete":
        return {name: count for name, count in state.items() if name != person}
    return state | {person: 0 if action == "enrol" else min(MAX_LEARNED, state[person] + 1)}


def run(folder: Path, rounds: int, fault: str) -> Counter[str]:
    state: State = {}
    tally: Counter[str] = Counter()
    for seed in range(rounds):
        messages = run_writer(folder, seed, fault)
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
