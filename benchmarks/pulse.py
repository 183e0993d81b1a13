"""Measures the check for a pulse on composite videos: real images and traces, through a simulated camera.

    python benchmarks/pulse.py DATA [FAULT...]      through the station, from frames to a verdict
    python benchmarks/pulse.py DATA --thresholds    through the reader alone, for choosing `SURE`

DATA holds pulse/, vera, vera-masks and fvusm. Each fault is tried with ground in view (VERA) and without
(FV-USM), on `--count` living fingers and as many attacks. Half of those are stills, and half have a real
print's trace. All show the owner's own image, so that the pulse alone stands in their way.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from composites import FAULTS, HELD_OUT, TRICKS, Film, Subject, film, subjects, traces
from scratch import own_keys

from fvgui.capture.images import read_image
from fvgui.domain.person import Finger, Label
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Claim
from fvgui.engine import pulse
from fvgui.engine.pipeline import Engine
from fvgui.engine.small_frames import SmallFrame, small_copy
from fvgui.people.people import People
from fvgui.station.events import VerifyRequest
from fvgui.station.station import Station, limit_thread_pools

SECONDS = pulse.LONGEST + 0.3
CASES = FAULTS | HELD_OUT | TRICKS


@dataclass(frozen=True)
class Trial:
    data: Path
    fault: str
    has_ground: bool
    is_alive: bool
    number: int
    seed: int

    @property
    def subject(self) -> Subject:
        everyone = subjects(self.data, self.has_ground)
        return everyone[(self.number + 20 * self.seed) % len(everyone)]

    def source(self) -> Film:
        place = list(CASES).index(self.fault)
        random = np.random.default_rng([self.seed, place, self.has_ground, self.is_alive, self.number])
        recordings = traces(self.data, "live" if self.is_alive else "print")
        trace = recordings[(self.number + 7 * place + 10 * self.has_ground) % len(recordings)]
        trace = trace[random.integers(max(1, len(trace) - round(30 * SECONDS))) :]
        fault, is_still = CASES[self.fault](random), not self.is_alive and self.number % 2
        return Film(film(self.subject, None if is_still else trace, fault, SECONDS, random), fault.camera)


def trials(args: argparse.Namespace, fault: str, has_ground: bool, is_alive: bool) -> list[Trial]:
    count = 0 if is_alive and fault in TRICKS else args.count
    return [Trial(args.data, fault, has_ground, is_alive, number, args.seed) for number in range(count)]


def decided(people: People, trial: Trial) -> tuple[str, float]:
    """The verdict's cause, and the seconds of video that it took."""
    label = Label(trial.subject.enrolled.parent.name + trial.subject.enrolled.stem, Finger.LEFT_INDEX)
    if label not in (summary.label for summary in people.listing().cards):
        people.enrol(label, [people.extract(read_image(trial.subject.enrolled))], allow_duplicate=True)
    with Station(people, trial.source()) as station:
        verdict = station.verify(VerifyRequest(Claim.of(label), learn=False), None, lambda _words: None)
        return verdict.cause, station.feed.now()


def end_to_end(args: argparse.Namespace) -> None:
    engine, totals = Engine(), Counter[str]()
    print(f"{'':22}{'ground':8}{'living accepted':17}{'median':8}{'attacks accepted':18}other causes")
    with own_keys() as home:
        for fault in args.faults or CASES:
            for has_ground in (True, False):
                people = People(home / f"{fault} {has_ground}", engine)
                living, attacks = (
                    [decided(people, trial) for trial in trials(args, fault, has_ground, is_alive)]
                    for is_alive in (True, False)
                )
                waits = [seconds for cause, seconds in living if cause == "match"]
                passed = sum(cause == "match" for cause, _ in attacks)
                others = Counter(
                    str(cause) for cause, _ in living + attacks if cause not in ("match", "no-pulse")
                )
                median = f"{np.median(waits):.2f} s" if waits else ""
                print(
                    f"{fault:22}{'yes' if has_ground else 'no':8}{f'{len(waits)} of {len(living)}':17}"
                    f"{median:8}{f'{passed} of {len(attacks)}':18}{dict(others) or ''}",
                    flush=True,
                )
                if fault in FAULTS:
                    totals.update(
                        living=len(living), accepted=len(waits), attacks=len(attacks), passed=passed
                    )
    print("Without the held-out faults and the tricks:", dict(totals))


def logits(engine: Engine, trial: Trial) -> np.ndarray:
    """The reader's answer after each tenth of a second."""
    source, frames = trial.source(), []
    while (image := source.read()) is not None and source.seconds <= pulse.LONGEST:
        frames.append(SmallFrame(source.seconds, small_copy(image)))
    sample = engine.extract(trial.subject.picture.astype(np.uint8))
    assert isinstance(sample, Sample)
    reader, answers = pulse.PulseReader(sample), np.full(round(10 * pulse.LONGEST), -np.inf)
    reader.follow(frames)
    course = pulse.judge(pulse.planes(*reader.trace())[0])[0]
    answers[1 : len(course) + 1] = course
    return answers


def thresholds(args: argparse.Namespace) -> None:
    engine, names = Engine(), args.faults or FAULTS
    living, attacks = (
        np.array(
            [
                logits(engine, t)
                for name in names
                for has in (True, False)
                for t in trials(args, name, has, alive)
            ]
        )
        for alive in (True, False)
    )
    print("SURE  attacks passed  living refused  median seconds")
    for sure in np.arange(-1, 3, 0.25):
        passed, found = attacks >= sure, living >= sure
        seconds = np.median(np.where(found.any(1), found.argmax(1) / 10, np.inf))
        print(f"{sure:4}{passed.any(1).mean():16.1%}{1 - found.any(1).mean():16.1%}{seconds:16.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=f"of: {'; '.join(CASES)}")
    parser.add_argument("--thresholds", action="store_true")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="`SURE` was chosen with 1")
    args = parser.parse_args()
    limit_thread_pools()
    (thresholds if args.thresholds else end_to_end)(args)
