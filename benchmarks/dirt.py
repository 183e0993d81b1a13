"""Puts a set's fingers behind each fault of a sensor, and counts who gets in.

    python benchmarks/dirt.py DIR [FAULT...]

Each fault is tried in three layouts, each with other people. In the last, the marks also lie up to three
pixels off in every image. One finger of each person is used, and no image is dropped: a finger that cannot be
enrolled is tried once more after the others, and then counts as refused.

    pairs     two images alone, as `compare` decides them
    one       a vault of one finger, which strangers claim to be
    vault     a vault of `ENROLLED` fingers. Each probe is verified, and scored against every other finger
    cleaned   the same vault's owners, once the glass is clean
    soiled    a vault enrolled on clean glass, at its owners' second try behind the fault
    empty     no finger: how many frames get as far as a sample
"""

import argparse
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from faults import GLASS, HELD_OUT, NOISE, OTHER, behind
from scratch import own_keys

from fvgui.capture.images import read_image
from fvgui.datasets.survey import ImageFile, survey_folder
from fvgui.domain.person import Finger, Label
from fvgui.domain.record import Listing
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Claim
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.options import Protocol
from fvgui.evaluation.plan import Roles, assign_roles
from fvgui.people.people import People
from fvgui.people.policy.enrolment import EnrolmentRefused
from fvgui.people.search import Ranking

ENROLLED, STRANGERS = 20, 20
JITTERS = (0, 0, 3)
Reader = Callable[[ImageFile], np.ndarray]


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, bool]] = Counter()

    def add(self, name: str, *outcomes: bool) -> None:
        self._counts.update((name, bool(outcome)) for outcome in outcomes)

    def __str__(self) -> str:
        names = dict.fromkeys(name for name, _ in self._counts)
        counts = ((name, self._counts[name, True], self._counts[name, False]) for name in names)
        return "; ".join(f"{name} {yes}/{yes + no}" for name, yes, no in sorted(counts))


def clean(entry: ImageFile) -> np.ndarray:
    return read_image(entry.path)


def measure_pairs(engine: Engine, fingers: list[Roles], read: Reader, tally: Tally) -> None:
    firsts = [engine.extract(read(finger.enrolment[0])) for finger in fingers]
    for own, finger in enumerate(fingers):
        probe, accepted = engine.extract(read(finger.probes[0])), np.zeros(len(fingers), bool)
        usable = [i for i, first in enumerate(firsts) if isinstance(first, Sample)]
        if isinstance(probe, Sample):
            scores = engine.scores([firsts[i].features for i in usable], probe.features)
            accepted[usable] = scores >= engine.calibration.threshold
        tally.add("pairs: owners refused", not accepted[own])
        tally.add("pairs: strangers in", *np.delete(accepted, own))


def label_of(name):
    return Label(name, Finger.LEFT_INDEX)


def enrolled(people: People, fingers: list[Roles], read: Reader) -> People:
    for finger in fingers + fingers:
        if label_of(finger.name) not in people.listing().labels:
            with suppress(EnrolmentRefused):
                people.enrol(label_of(finger.name), [people.extract(read(each)) for each in finger.enrolment])
    return people


def is_accepted(people: People, finger: Roles, image: np.ndarray, learn: bool = True) -> bool:
    is_on_file = label_of(finger.name) in people.listing().labels
    return is_on_file and people.decide(people.extract(image), Claim(finger.name), learn=learn).accepted


def measure_one(people: People, owner: Roles, strangers: list[Roles], read: Reader, tally: Tally) -> None:
    with suppress(EnrolmentRefused):
        people.enrol(label_of(owner.name), [people.extract(read(owner.enrolment[0]))])
    tally.add("one: strangers in", *(is_accepted(people, owner, read(each.probes[0])) for each in strangers))


def measure_claims(people: People, image: np.ndarray, own_name: str | None, tally: Tally) -> None:
    """The image claims to be each other finger. Only a score that would pass needs the whole decision."""
    claims = [Claim.of(label) for label in people.listing().labels if label.person != own_name]
    others = Listing(tuple(people.recognition.candidates(claim).cards[0] for claim in claims))
    probe = people.extract(image)
    ranked = Ranking(people.engine, others, probe.features).best_first if isinstance(probe, Sample) else []
    for score, summary in ranked:
        would_pass = score >= people.engine.calibration.threshold
        verdict = people.decide(probe, Claim(summary.label.person)) if would_pass else None
        tally.add("vault: strangers who would pass with no cohort", would_pass)
        tally.add("vault: strangers in", verdict and verdict.accepted)
        tally.add("vault: learned from a stranger", verdict and verdict.improved)


def measure_vault(
    people: People, owners: list[Roles], strangers: list[Roles], read: Reader, tally: Tally
) -> None:
    for finger in owners + strangers:
        image = read(finger.probes[0])
        measure_claims(people, image, finger.name, tally)
        if finger in owners:
            tally.add("vault: owners refused", not is_accepted(people, finger, image))
    for finger in owners:
        tally.add(
            "cleaned: owners refused",
            not is_accepted(people, finger, clean(finger.probes[-1]), learn=False),
        )


def measure_soiled(people: People, owners: list[Roles], read: Reader, tally: Tally) -> None:
    for finger in owners:
        is_accepted(people, finger, read(finger.probes[0]))
    refusals = (not is_accepted(people, finger, read(finger.probes[-1])) for finger in owners)
    tally.add("soiled: owners refused", *refusals)


def empty_frame(shape: tuple[int, int]) -> np.ndarray:
    glow = cv2.resize(
        NOISE.normal(0, NOISE.uniform(0, 0.1), (2, 3)), shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    return (NOISE.uniform(60, 190) * np.exp(glow) + NOISE.normal(0, 1.5, shape)).clip(0, 255).astype(np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "faults", nargs="*", metavar="FAULT", help=f"{', '.join(GLASS | OTHER)}; all by default"
    )
    parser.add_argument(
        "--rotate",
        type=int,
        metavar="N",
        help="give each fault one layout, in turn from the Nth: a third of the time",
    )
    args = parser.parse_args()
    if unknown := set(args.faults) - set(GLASS | OTHER):
        parser.error(f"no such fault: {', '.join(unknown)}")
    engine, survey = Engine(), survey_folder(args.folder)
    roles = [
        (f.person, each)
        for f, each in zip(survey.fingers, assign_roles(survey, Protocol.TEMPLATES), strict=True)
    ]
    for fault in args.faults or GLASS | OTHER:
        tally, turn = Tally(), list(GLASS | OTHER).index(fault)
        for layout, jitter in enumerate(JITTERS):
            if args.rotate is not None and layout != (args.rotate + turn) % len(JITTERS):
                continue
            random = np.random.default_rng(layout)
            by_person = dict(roles[i] for i in random.permutation(len(roles)) if roles[i][1].probes)
            fingers = list(by_person.values())[: ENROLLED + STRANGERS]
            owners, strangers = fingers[:ENROLLED], fingers[ENROLLED:]

            def read(entry: ImageFile, glass: tuple[str, int, int] = (fault, layout, jitter)) -> np.ndarray:
                return behind(clean(entry), *glass)

            measure_pairs(engine, fingers, read, tally)
            with own_keys() as scratch:
                measure_one(People(scratch / "one", engine), owners[0], strangers, read, tally)
                people = enrolled(People(scratch / "dirty", engine), owners, read)
                measure_vault(people, owners, strangers, read, tally)
                if layout == 0:
                    measure_soiled(
                        enrolled(People(scratch / "clean", engine), owners, clean), owners, read, tally
                    )
                shape = clean(owners[0].enrolment[0]).shape
                for frame in (behind(empty_frame(shape), fault, layout, jitter) for _ in range(10)):
                    tally.add(
                        "empty: samples",
                        *(isinstance(by.extract(frame), Sample) for by in (engine, people)),
                    )
        print(f"{fault}{' (held out)' * (fault in HELD_OUT)}: {tally}", flush=True)


if __name__ == "__main__":
    main()
