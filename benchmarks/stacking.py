"""Enrols and verifies real fingers live, through a dim and noisy simulated camera.

    python benchmarks/stacking.py DIR [--fingers 40]

The camera has a gain of 0.2, noise of 4 grey levels, fixed noise and a little tremor. Each finger is enrolled
from a film of its first five images, which come once more if a placement is asked for again. It is verified
on a film of its sixth, which then claims to be every other finger. All share one vault.
The check for a pulse is off: pulse.py measures it.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from composites import DIM, Film
from scratch import own_keys

from fvgui.datasets.survey import survey_folder
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import FROM_FILES, Claim
from fvgui.people.people import People
from fvgui.station.draft import PLACEMENTS, EnrolmentDraft
from fvgui.station.events import VerifyRequest
from fvgui.station.station import Station, limit_thread_pools

CAMERA = replace(DIM, tremor=0.25)
EMPTY, RESTING = 0.5, 2.0
"""Seconds, of each placement."""
RANDOM = np.random.default_rng(2027)


def station_for(people: People, images: list[np.ndarray]) -> Station:
    def scene(time: float) -> np.ndarray:
        number, since = divmod(time, EMPTY + RESTING)
        return images[int(number)] if since >= EMPTY else np.full(images[0].shape, 6.0)

    station = Station(people, Film(CAMERA.film(scene, len(images) * (EMPTY + RESTING), RANDOM)))
    station.feed.use_defaults()
    station.feed.change(check_pulse=False)
    return station


def measure(people: People, folder: Path, count: int) -> None:
    fingers = [each for each in survey_folder(folder).fingers if len(each.entries) > PLACEMENTS]
    chosen = RANDOM.permutation(len(fingers))[:count]
    images = {
        Label(f"{n}", Finger.LEFT_INDEX): [each.read() for each in fingers[n].entries[:6]] for n in chosen
    }
    causes, strangers, waits, enrolled = Counter[str](), [], [], []
    again = 0
    for label, (*first, _) in images.items():
        draft = EnrolmentDraft(label)
        with station_for(people, first * 2) as station:
            try:
                station.enrol(draft, None, lambda _words: None)
                enrolled.append(label)
                again += station.feed.now() > PLACEMENTS * (EMPTY + RESTING)
            except FvguiError as error:
                causes["not enrolled"] += 1
                print(f"{fingers[int(label.person)].name}: {error}")
    for label in enrolled:
        with station_for(people, images[label][-1:]) as station:
            verdict = station.verify(VerifyRequest(Claim.of(label), learn=False), None, lambda _words: None)
        causes[str(verdict.cause)] += 1
        waits.append(station.feed.now() - EMPTY)
        strangers += [
            people.recognition.judge(verdict.probe, Claim.of(each), FROM_FILES)
            for each in enrolled
            if each != label
        ]
    print(f"Owners accepted: {causes['match']} of {len(images)}; {dict(causes)}")
    print(f"Enrolments that took more than {PLACEMENTS} placements: {again}")
    print(f"Rest to capture: median {np.median(waits):.2f} s")
    best = max(each.score or 0 for each in strangers)
    passed = sum(each.accepted for each in strangers)
    print(f"Strangers accepted: {passed} of {len(strangers):,}; best {best:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fingers", type=int, default=40)
    args = parser.parse_args()
    limit_thread_pools()
    with own_keys() as home:
        measure(People(home / "vault"), args.folder, args.fingers)
