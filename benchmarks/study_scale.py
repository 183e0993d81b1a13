"""Times the Study page with a large study, and the import of a folder.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/study_scale.py [--people 1000] [--folder DIR]

Each participant has 60 captures and two enrolled fingers, all copies of synthetic ones. The people who are
looked at have images of 640×480. The others' are tiny, since nothing opens them.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication
from scratch import own_keys
from vault_scale import label, milliseconds, samples

from fvgui.datasets.importing import import_set
from fvgui.datasets.survey import survey_folder
from fvgui.domain.person import Finger, Label, new_id
from fvgui.domain.study import Plan
from fvgui.domain.verdict import Claim
from fvgui.people.captures import NewCapture
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People
from fvgui.synthetic.frames import Rig, synthetic_image
from fvgui.ui.application import new_window
from fvgui.vault.admitted import Admitted
from fvgui.vault.codec import image_digests, to_png
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.edit import Edit

PLAN = Plan((Finger.LEFT_INDEX, Finger.RIGHT_INDEX), visits=3, placements=10)
LOOKED_AT = 12


def fill(people: People, count: int) -> None:
    """One capture in 500 is poor, so that there is something to review."""
    people.study.set_plan(PLAN)
    people.access.acknowledge_code()
    people.study.add([ListedPerson(label(number).person, True, date.today()) for number in range(count)])
    everyone, store, large = (
        people.study.everyone(),
        DiskStore(people.path),
        synthetic_image(0, 9, Rig(640, 480)),
    )
    model = people.captures.keep(
        everyone[0].person.id, NewCapture.of(large, people.extract(large), Finger.LEFT_INDEX, 1, "")
    )
    record, pngs = people.register.record(label(0)), (to_png(large), to_png(large[::16, ::16]))
    places = [
        (finger, visit) for finger in PLAN.fingers for visit in range(1, PLAN.visits + 1)
    ] * PLAN.placements
    for number, person in enumerate(each.person for each in everyone):
        captures = tuple(
            replace(
                model,
                id=new_id(),
                finger=finger,
                visit=visit,
                flaw="" if (60 * number + n) % 500 else "Too dark",
            )
            for n, (finger, visit) in enumerate(places)
        )
        edit = Edit(
            captures={person.id: captures}, images=[(each.id, pngs[number >= LOOKED_AT]) for each in captures]
        )
        for finger in PLAN.fingers:
            edit.save(record.relabelled(Label(person.name, finger), person.id))
        edit.admitted = {
            Admitted(person.id, each) for each in (model.digest, *image_digests(record).values())
        }
        store.commit(edit)


class Stopwatch:
    """Notes the longest time for which the window could not have drawn or answered."""

    def __init__(self) -> None:
        self.longest, self._last = 0.0, time.perf_counter()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self) -> None:
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def seconds(self, action: Callable[[], object], is_done: Callable[[], object]) -> float:
        start = self._last = time.perf_counter()
        action()
        loop, poll = QEventLoop(), QTimer(interval=2)
        poll.timeout.connect(lambda: is_done() and loop.quit())
        poll.start()
        loop.exec()
        poll.stop()
        return time.perf_counter() - start


def time_window(vault: Path) -> None:
    window, watch = new_window(vault, None), Stopwatch()
    watch.seconds(window.show, lambda: window.context.contents.engine)

    def step(name: str, action: Callable[[], object]) -> None:
        def is_idle() -> bool:
            page = window.pages.built["study"]
            return not any(each.is_busy for each in (window.context.worker, page.reader, page.comparer))

        watch.longest = 0.0
        seconds = watch.seconds(action, is_idle)
        print(f"  {name}: {seconds:.2f} s, longest stall {1000 * watch.longest:.0f} ms")

    step("open the page", lambda: window.show_page("study"))
    page = window.pages.built["study"]
    gallery, in_view, whole, watch.longest = page.panel.gallery, [], [], 0.0
    for row in range(1, LOOKED_AT):
        in_view.append(
            watch.seconds(
                lambda r=row: page.grid.selectRow(r),
                lambda: all(each.id in gallery.thumbnails for each in gallery.in_view),
            )
        )
        whole.append(
            in_view[-1]
            + watch.seconds(lambda: None, lambda: len(gallery.thumbnails) == len(gallery.captures))
        )
    for name, times in (("the thumbnails in view", in_view), ("all 60 thumbnails", whole)):
        print(f"  {name}: median {statistics.median(times):.2f} s, most {max(times):.2f} s")
    print(f"  longest stall meanwhile: {1000 * watch.longest:.0f} ms")
    step("search", lambda: page.search.setText("son 9"))
    step("clear the search", page.search.clear)
    step("sort", lambda: page.grid.horizontalHeader().setSortIndicator(2, Qt.SortOrder.DescendingOrder))
    step("open To review", lambda: page.tabs.setCurrentIndex(1))
    step("approve a capture", page.panel.approve.click)
    step("open the export's dialog", page.data_actions.export)
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--folder", type=Path)
    args = parser.parse_args()
    application = QApplication([])
    with own_keys() as home:
        if args.folder:
            start = time.perf_counter()
            import_set(People(home / "imported"), survey := survey_folder(args.folder))
            print(f"import of {len(survey.entries):,} images: {time.perf_counter() - start:.0f} s")
        people = People(home / "vault")
        people.enrol(label(0), samples(people, 0, 1))
        probe = people.extract(synthetic_image(0, 9))

        def verify() -> object:
            return people.decide(probe, Claim(label(0).person, Finger.LEFT_INDEX), learn=False)

        print(f"verify, with no study: {milliseconds(verify, 41):.1f} ms")
        with patch("os.fsync"):
            fill(people, args.people)
        owner = people.study.get(label(args.people - 1).person)
        print(f"{args.people:,} people, {len(owner.captures) * args.people:,} captures")
        print(f"  verify: {milliseconds(verify, 41):.1f} ms")
        shots = (NewCapture.of(probe.image, probe, Finger.LEFT_INDEX, 3, "") for _ in range(9))
        saving = milliseconds(lambda: people.captures.keep(owner.person.id, next(shots)))
        print(f"  save a capture: {saving:.0f} ms")
        time_window(home / "vault")
    application.quit()


if __name__ == "__main__":
    main()
