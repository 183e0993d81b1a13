"""Times a large study, and the import of a folder.

    python benchmarks/study_scale.py [--people 1000] [--folder DIR]

Each participant has 60 captures of a small synthetic image. The timed capture is 640×480.
"""

import argparse
import time
from datetime import date
from pathlib import Path

from scratch import own_keys
from vault_scale import label, milliseconds, samples

from fvgui.datasets.importing import import_set
from fvgui.datasets.survey import survey_folder
from fvgui.domain.person import Finger
from fvgui.domain.study import Participant
from fvgui.domain.verdict import Claim
from fvgui.people.people import People
from fvgui.people.study import shot
from fvgui.synthetic.frames import Rig, synthetic_image

CAPTURES = 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--folder", type=Path)
    args = parser.parse_args()
    with own_keys() as home:
        if args.folder:
            start = time.perf_counter()
            import_set(People(home / "imported"), survey := survey_folder(args.folder))
            print(f"import of {len(survey.entries):,} images: {time.perf_counter() - start:.0f} s")
        people = People(home / "vault")
        people.enrol(label(0), samples(people, 0, 5))
        probe, small, large = (
            people.extract(synthetic_image(0, 9)),
            synthetic_image(0)[::8, ::8],
            synthetic_image(0, 0, Rig(640, 480)),
        )

        def verify() -> object:
            return people.decide(probe, Claim(label(0).person), learn=False)

        print(f"verify, with no study: {milliseconds(verify, 41):.1f} ms")
        names = [label(number).person for number in range(args.people)]
        people.study.add([Participant(name, date.today()) for name in names])
        for name in names:
            people.study.keep(
                name, [shot(small, Finger.LEFT_INDEX, 1 + n % 2, "", 1) for n in range(CAPTURES)]
            )
        print(f"{args.people:,} people, {CAPTURES * args.people:,} captures")
        for name, work in {
            "open": lambda: People(people.path, people.engine).study.participants(),
            "save a capture": lambda: people.study.keep(names[1], [shot(large, Finger.LEFT_RING, 1, "", 1)]),
            "verify": verify,
        }.items():
            print(f"  {name}: {milliseconds(work, 3 if name == 'open' else 41):.1f} ms")


if __name__ == "__main__":
    main()
