"""Counts the strangers who get in behind faint, smooth smears, which look like a finger's own tissue.

    python benchmarks/smears.py DIR

Each layout is smooth noise of 2% to 4%, with a sigma of 5 to 8 pixels, and four of five are also blurred by 4
pixels. In each, twenty fingers are enrolled, and other people's images claim to be each of them.
"""

import argparse
from pathlib import Path

import numpy as np
from dirt import ENROLLED, Tally, enrolled, is_accepted, measure_claims, measure_pairs
from faults import smeared
from scratch import own_keys

from fvgui.datasets.survey import ImageFile, survey_folder
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.options import Protocol
from fvgui.evaluation.plan import assign_roles
from fvgui.people.people import People
from fvgui.station.station import limit_thread_pools

STRANGERS = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--layouts", type=int, nargs="+", default=range(10, 15), help="0 to 9 chose the rule")
    args = parser.parse_args()
    limit_thread_pools()
    engine, survey, tally = Engine(), survey_folder(args.folder), Tally()
    roles = zip(survey.fingers, assign_roles(survey, Protocol.TEMPLATES), strict=True)
    everyone = [(finger.person, each) for finger, each in roles if each.probes]
    for layout in args.layouts:

        def read(entry: ImageFile, layout: int = layout) -> np.ndarray:
            return smeared(entry.read(), layout)

        shuffled = [everyone[i] for i in np.random.default_rng(layout).permutation(len(everyone))]
        by_person = dict(shuffled)
        known = list(by_person)[:ENROLLED]
        owners = [by_person[person] for person in known]
        strangers = [image for person, each in shuffled if person not in known for image in each.probes]
        measure_pairs(engine, list(by_person.values()), read, tally)
        with own_keys() as scratch:
            people = enrolled(People(scratch / "vault", engine), owners, read)
            for finger in owners:
                tally.add("vault: owners refused", not is_accepted(people, finger, read(finger.probes[0])))
            for entry in strangers[:STRANGERS]:
                measure_claims(people, read(entry), None, tally)
        print(f"After layout {layout}: {tally}", flush=True)


if __name__ == "__main__":
    main()
