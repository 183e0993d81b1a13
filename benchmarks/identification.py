"""Measures how often a search names a stranger, and how often it finds the owner, on real fingers.

    python benchmarks/identification.py DIR

The people are dealt into `--folds` groups. Each group in turn stays out of a vault, and all its images are
searched for as strangers. Everyone else is enrolled from each finger's first visit (or the first half of its
images), and searched for with the rest, in one of the vaults. Nothing is learned, and no image is dropped:
the images of a finger whose enrolment was refused count as not found.
"""

import argparse
from collections import Counter
from pathlib import Path

from scratch import own_keys

from fvgui.capture.images import read_image
from fvgui.datasets.survey import ImageFile, survey_folder
from fvgui.domain.person import Finger, Label
from fvgui.domain.sample import Sample, Unusable
from fvgui.evaluation.options import Protocol
from fvgui.evaluation.plan import Roles, assign_roles
from fvgui.people.people import People
from fvgui.people.policy.enrolment import EnrolmentRefused


def search_one_vault(
    people: People,
    enrolled: list[Roles],
    owners: list[Roles],
    strangers: list[Roles],
) -> Counter[str]:
    def sample(entry: ImageFile) -> Sample | Unusable:
        return people.extract(read_image(entry.path))

    tally: Counter[str] = Counter()
    for finger in enrolled:
        try:
            label = Label(finger.name, Finger.LEFT_INDEX)
            people.enrol(label, list(map(sample, finger.enrolment)), allow_duplicate=True)
        except EnrolmentRefused:
            tally["refused"] += finger in owners
    for finger in strangers:
        for entry in finger.enrolment + finger.probes:
            tally["stranger searches"] += 1
            tally["strangers named"] += people.decide(sample(entry), learn=False).accepted
    for finger in owners:
        label = Label(finger.name, Finger.LEFT_INDEX)
        is_on_file = label in people.listing().labels
        for entry in finger.probes:
            verdict = people.decide(sample(entry), learn=False)
            tally["owner searches"] += 1
            tally["found"] += verdict.label == label
            tally["misnamed"] += verdict.accepted and verdict.label != label
            if is_on_file and verdict.reference is not None:
                tally["rank 1"] += bool(
                    (verdict.reference.bits == people.register.reference(label).bits).all()
                )
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--folds", type=int, default=3)
    args = parser.parse_args()
    survey = survey_folder(args.folder)
    fingers = assign_roles(survey, Protocol.TEMPLATES)
    people = sorted({finger.person or finger.name for finger in survey.fingers})
    if len(people) < args.folds or args.folds < 2:
        parser.error(f"--folds must lie between 2 and the number of people, {len(people)}")
    group = {f.name: people.index(f.person or f.name) % args.folds for f in survey.fingers}
    tally: Counter[str] = Counter()
    with own_keys() as scratch:
        for fold in range(args.folds):
            people = People(scratch / str(fold))
            enrolled = [finger for finger in fingers if group[finger.name] != fold]
            owners = [finger for finger in fingers if group[finger.name] == (fold + 1) % args.folds]
            strangers = [finger for finger in fingers if group[finger.name] == fold]
            tally += search_one_vault(people, enrolled, owners, strangers)
            print(f"Vault {fold + 1}: {len(people.listing().cards)} fingers", flush=True)
    print(f"Enrolments refused: {tally['refused']} of {len(fingers)}")
    for name, count, total in (
        ("Strangers named", "strangers named", "stranger searches"),
        ("Owner ranked first", "rank 1", "owner searches"),
        ("Owner named", "found", "owner searches"),
        ("Owner taken for another finger", "misnamed", "owner searches"),
    ):
        print(f"{name}: {tally[count]} of {tally[total]} ({tally[count] / tally[total]:.2%})")
    print("For vaults larger than these, the threshold is extrapolated from the tail of the impostor scores.")


if __name__ == "__main__":
    main()
