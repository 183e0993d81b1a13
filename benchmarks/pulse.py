"""Measures the check for a pulse on composite videos: real images and traces, through a simulated camera.

    python benchmarks/pulse.py DATA owners      real pulses at three sizes, cut out and with a glowing ground
    python benchmarks/pulse.py DATA faults      real pulses under each fault of the camera
    python benchmarks/pulse.py DATA attacks     stills, and real prints' traces at three sizes, in all those
    python benchmarks/pulse.py DATA tricks      what a forger does to a print
    python benchmarks/pulse.py DATA sweep       procedural pulses, with one number at a time taken to extremes

DATA holds pulse/, sdumla, vera, vera-masks and fvusm. Each video goes through the station, from frames
to a verdict. Every attack shows the owner's own image, so that the pulse alone stands in its way.
"""

import argparse
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from composites import FAULTS, HELD_OUT, SWEEPS, TRICKS, Fault, Film, Subject, film, subjects, traces
from scratch import own_keys

from fvgui.capture.images import read_image
from fvgui.domain.person import Finger, Label
from fvgui.domain.sample import Obstacle, Sample
from fvgui.domain.verdict import Claim, Verdict
from fvgui.engine import pulse
from fvgui.engine.pipeline import Engine
from fvgui.engine.small_frames import SmallFrame, small_copy
from fvgui.people.people import People
from fvgui.station.events import VerifyRequest
from fvgui.station.station import Station, limit_thread_pools

SECONDS = pulse.LONGEST + 0.3
EMPTY_SECONDS = 0.8
"""The sensor is dark and empty for so long before the finger rests on it."""
CUT = None
GLOWS = CUT, 0, 0.3, 0.6, 1
LIVING = {"live": "live/*", "fingertips": "fingertips/[24]-*"}
THIRD_PERSON = {"held-out fingertips": "fingertips/6-*"}
"""No setting was chosen on these."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One video."""

    subject: Subject
    trace: np.ndarray | None
    fault: Fault
    glow: float | None
    seed: int

    def source(self, empty_seconds: float = EMPTY_SECONDS) -> Film:
        random, camera = np.random.default_rng(self.seed), self.fault.camera
        dark = np.full_like(self.subject.picture, 6)
        empty = [
            (time, camera.photograph(dark, random)) for time in camera.frame_times(random, empty_seconds)
        ]
        frames = film(self.subject, self.trace, self.fault, SECONDS, random, self.glow or 0)
        return Film(itertools.chain(empty, ((time + empty_seconds, each) for time, each in frames)), camera)


class Trials:
    """Deals out subjects, recordings and the glows in turn."""

    def __init__(self, data: Path, seed: int) -> None:
        self._data, self._random = data, np.random.default_rng(seed)
        self._numbers = itertools.count(1000 * seed)

    def of(self, trace: np.ndarray | None, fault: Callable[..., Fault], glow: float | None) -> Trial:
        everyone = subjects(self._data, has_ground=glow is not CUT)
        if trace is not None:
            trace = trace[self._random.integers(max(1, len(trace) - round(30 * SECONDS))) :]
        subject = everyone[self._random.integers(len(everyone))]
        return Trial(subject, trace, fault(self._random), glow, next(self._numbers))

    def living(self, pattern: str, size=1.0, fault=FAULTS["clean"], glows=GLOWS) -> list[Trial]:
        """Twenty of the recordings that match."""
        recordings = traces(self._data, pattern)
        chosen = self._random.permutation(len(recordings))[:20]
        return [self.of(size * recordings[i], fault, glow) for i, glow in zip(chosen, itertools.cycle(glows))]

    def attacks(self, fault: Callable[..., Fault], rounds: int) -> Iterator[Trial]:
        """In each round, a still and three sizes of a print's trace, for each glow."""
        recordings = traces(self._data, "print/*")
        for _, size, glow in itertools.product(range(rounds), (None, 1, 5, 20), GLOWS):
            recording = recordings[self._random.integers(len(recordings))]
            yield self.of(size and size * recording, fault, glow)


class Bench:
    """Decides trials as a station does, each against a vault that holds its subject alone."""

    def __init__(self, home: Path) -> None:
        self._home, self._engine = home, Engine()
        self._vaults: dict[Path, People] = {}
        self.waits: list[float] = []

    def decide(self, trial: Trial) -> Verdict:
        label, enrolled = Label("Owner", Finger.LEFT_INDEX), trial.subject.enrolled
        if enrolled not in self._vaults:
            people = self._vaults[enrolled] = People(self._home / str(len(self._vaults)), self._engine)
            people.enrol(label, [people.extract(read_image(enrolled))])
        with Station(self._vaults[enrolled], trial.source()) as station:
            verdict = station.verify(VerifyRequest(Claim.of(label), learn=False), None, lambda _words: None)
            if verdict.accepted:
                self.waits.append(station.feed.now() - EMPTY_SECONDS)
        return verdict

    def report(self, name: str, trials) -> None:
        before = len(self.waits)
        verdicts = [self.decide(trial) for trial in trials]
        waits = self.waits[before:]
        median = f"{np.median(waits):.2f} s" if waits else ""
        causes = Counter(_cause(each) for each in verdicts if not each.accepted)
        print(f"{name:52}{f'{len(waits)} of {len(verdicts)}':12}{median:8}{dict(causes) or ''}", flush=True)


def _cause(verdict: Verdict) -> str:
    return next((each.name.lower() for each in Obstacle if each in verdict.reason), str(verdict.cause))


def owners(trials: Trials, args: argparse.Namespace) -> Iterator[tuple[str, list[Trial]]]:
    for (name, pattern), size, glow in itertools.product(args.living.items(), (1, 0.25, 2), GLOWS):
        view = "cut" if glow is CUT else f"glow {glow}"
        yield f"{name}, size {size}, {view}", trials.living(pattern, size, glows=[glow])


def faults(trials: Trials, args: argparse.Namespace) -> Iterator[tuple[str, list[Trial]]]:
    for (name, fault), (kind, pattern) in itertools.product(args.faults.items(), args.living.items()):
        yield f"{name}, {kind}", trials.living(pattern, fault=fault)


def attacks(trials: Trials, args: argparse.Namespace) -> Iterator[tuple[str, list[Trial]]]:
    for name, fault in args.faults.items():
        yield name, list(trials.attacks(fault, args.rounds))


def tricks(trials: Trials, _args: argparse.Namespace) -> Iterator[tuple[str, list[Trial]]]:
    for name, trick in TRICKS.items():
        yield name, [trials.of(None, trick, glow) for glow in GLOWS * 8]


def sweep(trials: Trials, _args: argparse.Namespace) -> Iterator[tuple[str, list[Trial]]]:
    for name, (values, make) in SWEEPS.items():
        for value in values:
            cases = [make(value, np.random.default_rng(number)) for number in range(10)]
            pairs = zip(cases, itertools.cycle(GLOWS))
            yield (
                f"{name} {value}",
                [trials.of(trace, lambda _, f=fault: f, glow) for (trace, fault), glow in pairs],
            )


def highest_logit(engine: Engine, trial: Trial) -> float:
    """The most that the video looks like a pulse at any time, through the reader alone."""
    source, frames = trial.source(empty_seconds=0), []
    while (image := source.read()) is not None and source.seconds <= pulse.LONGEST:
        frames.append(SmallFrame(source.seconds, small_copy(image)))
    sample = engine.extract(trial.subject.picture.astype(np.uint8))
    assert isinstance(sample, Sample)
    reader = pulse.PulseReader(sample, is_compressed=source.has_interframe_compression)
    reader.follow(frames)
    return float(pulse.judge(pulse.planes(reader.trace())[0])[0].max())


TABLES = {table.__name__: table for table in (owners, faults, attacks, tricks, sweep)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--rounds", type=int, default=3, help="of twenty attacks under each fault")
    parser.add_argument("--held-out", action="store_true", help="add the third person, and daylight")
    parser.add_argument("--seed", type=int, default=0, help="1 set the limit")
    args = parser.parse_args()
    args.living = LIVING | (THIRD_PERSON if args.held_out else {})
    args.faults = FAULTS | (HELD_OUT if args.held_out else {})
    limit_thread_pools()
    with own_keys() as home:
        bench = Bench(home)
        print(f"{'':52}{'accepted':12}{'median':8}the rest")
        for name, row in TABLES[args.table](Trials(args.data, args.seed), args):
            bench.report(name, row)
        print(f"Accepted: {len(bench.waits)}, after a median of {np.median(bench.waits or [np.nan]):.2f} s")
