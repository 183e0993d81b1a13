"""Runs a small study through the real window, on two stations, with mistakes that are then mended.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/study_rehearsal.py DATA/sdumla PICTURES

Each visit plays a folder of that person's images as the sensor. The set has one visit, so its first images
stand for visit 1, dated two weeks back, and later ones for visit 2. Station A takes every first visit and
half of the second ones. PICTURES gets screenshots, which show the set's fingers: do not pass them on.
"""

import argparse
import csv
import itertools
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import cv2
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton
from scratch import own_keys

import fvgui
from fvgui.capture.catalog import source_for
from fvgui.capture.images import read_image, write_image
from fvgui.domain.image import digest_of
from fvgui.domain.person import Finger
from fvgui.domain.study import Plan
from fvgui.people.review import Concern
from fvgui.ui.application import new_window
from fvgui.ui.widgets.dialogs import Dialog

FINGERS = Finger.LEFT_INDEX, Finger.RIGHT_INDEX
PLACEMENTS, PATIENCE_SECONDS = 2, 120
Placement = tuple[str, Finger, int]


class TwoWeeksAgo(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) - timedelta(14)


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "the window did not get there"
        loop = QEventLoop()
        QTimer.singleShot(15, loop.quit)
        loop.exec()


class Images:
    """Knows whose finger each image truly shows."""

    def __init__(self, data: Path, count: int, scratch: Path) -> None:
        self.folders = {f"P{n:02}": path for n, path in enumerate(sorted(data.iterdir())[:count], 1)}
        self.truth: dict[str, tuple[str, Finger]] = {}
        self._places = (scratch / f"sensor-{number}" for number in itertools.count())

    def planned(self, name: str, visit: int) -> list[Placement]:
        return [
            (name, finger, PLACEMENTS * (visit - 1) + n + 1) for finger in FINGERS for n in range(PLACEMENTS)
        ]

    def as_folder(self, placements: list[Placement], overexposed: int | None = None) -> Path:
        (folder := next(self._places)).mkdir()
        for index, (name, finger, number) in enumerate(placements):
            image = read_image(self.folders[name] / f"{finger.replace('-', '/')}_{number}.png")
            image = cv2.convertScaleAbs(image, alpha=2.5) if index == overexposed else image
            self.truth[digest_of(image)] = name, finger
            write_image(folder / f"{index}.png", image)
        return folder


class Staff:
    """Works one station's window."""

    def __init__(self, vault: Path, pictures: Path) -> None:
        self.window, self._pictures = new_window(vault, None), pictures
        self.window.setGeometry(0, 0, 1366, 768)
        self.window.show()
        self.people, self.page = self.window.context.people, self.go_to("study")
        self.unplanned_doubts = 0

    @property
    def dialog(self) -> Dialog | None:
        return next((each for each in self.window.findChildren(Dialog)[::-1] if each.isVisible()), None)

    def go_to(self, name: str):
        self.window.show_page(name)
        return self.window.pages.built[name]

    def settle(self) -> None:
        page = self.page
        workers = self.window.context.worker, page.reader, page.comparer, page.panel.gallery.worker
        wait_for(lambda: not any(each.is_busy for each in workers))

    def look(self, name: str) -> None:
        """Saves the first screenshot of each name."""
        if not (path := self._pictures / f"{name}.png").exists():
            QTest.qWait(150)
            QApplication.primaryScreen().grabWindow(0).save(str(path))

    def answer(self, text: str, picture: str = "", file: Path | None = None) -> None:
        def found() -> list[QPushButton]:
            buttons = self.dialog.findChildren(QPushButton) if self.dialog else []
            return [each for each in buttons if each.text().strip() == text and each.isEnabled()]

        wait_for(found)
        if picture:
            self.look(picture)
        self.with_file(file, found()[0].click)
        self.settle()

    def with_file(self, file: Path | None, action: Callable[[], object]) -> None:
        with patch.multiple(QFileDialog, exec=lambda _: True, selectedFiles=lambda _: [str(file)]):
            action()

    def choose(self, button: QPushButton, text: str) -> None:
        next(each for each in button.menu().actions() if each.text().startswith(text)).trigger()

    def set_up(self, participants: Path) -> None:
        self.people.study.set_plan(Plan(FINGERS, 2, PLACEMENTS, gap_days=7))
        self.people.access.acknowledge_code()
        self.page.open_paths([participants])
        self.answer("Add", "list")

    def select(self, name: str) -> None:
        self.settle()
        self.page.grid.selectRow([row.cells[0] for row in self.page.grid.rows].index(name))

    def visit(self, name: str, number: int, folder: Path, mistakes: int = 0) -> None:
        self.window.sources.use(source_for(str(folder)))
        self.select(name)
        self.page.panel.visit.setValue(number)
        QTest.keyClick(self.page.grid, Qt.Key.Key_Return)
        if self.dialog:
            self.answer("Start", "not-due")
        self.unplanned_doubts += self.walk() - mistakes

    def walk(self) -> int:
        """Keeps whatever is doubted, as hurried staff would, and gives how often that was."""
        panel, doubts, live = self.page.visit_panel, 0, self.window.context.live
        wait_for(lambda: panel.state)
        walk = panel.state.visit_capture
        while panel.state:
            progress = walk.progress
            if progress.is_held:
                wait_for(panel.keep.isEnabled)
                self.look("recognised" if progress.recognised else "doubted")
                panel.keep.click()
                doubts += 1
            elif live.view.has_ended or not progress.finger:
                self.settle()
                panel.stop.click()
            elif progress.has_changed:
                self.look("change-of-finger")
            wait_for(
                lambda s=progress: (
                    walk.progress is not s or not panel.state or (live.view.has_ended and not s.is_held)
                )
            )
        self.settle()
        return doubts

    def mend(self, images: Images) -> None:
        """Works through To review. Where the window cannot know, the truth stands for staff's own eyes."""
        page, panel = self.page, self.page.panel
        page.tabs.setCurrentIndex(1)
        self.settle()
        while page.snapshot.to_review:
            item = page.review.selected
            first, concern = item.captures[0], item.flag.concern
            self.look(f"review-{concern}")
            if concern is Concern.VISIT:
                self.choose(panel.edit, "Renumber")
                self.answer("Renumber", "renumber")
                self.answer("Exchange")
            elif concern is Concern.OTHER_FINGER:
                panel.refile.click()
                self.answer("Move", "move")
            elif images.truth[first.digest] != (item.person.name, first.finger):
                panel.delete.click()
                self.answer("Delete")
            elif item.person.name == "P06" and first.visit == 2:
                self.window.sources.use(source_for(str(images.as_folder([("P06", first.finger, 5)]))))
                self.settle()
                panel.retake.click()
                self.walk()
            else:
                panel.approve.click()
            self.settle()
            print(f"  {item.person.name}, {concern}: {item.flag.words} → {page.notice.text()}", flush=True)
        page.tabs.setCurrentIndex(0)

    def export(self, folder: Path) -> dict[str, set[str]]:
        """Gives the digests of each pseudonym's images, by its fingers."""
        self.choose(self.page.data, "Export")
        wait_for(lambda: self.dialog)
        self.dialog.recipient.setCurrentText("Partner Lab")
        self.dialog.notes.item(0).setCheckState(Qt.CheckState.Checked)
        self.answer("Export…", "export", folder)
        wait_for(lambda: "Wrote" in self.page.notice.text())
        found: dict[str, set[str]] = {}
        with (folder / "manifest.csv").open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                found.setdefault(f"{row['person']}/{row['finger']}", set()).add(
                    digest_of(read_image(folder / row["file"]))
                )
        return found


def second_visit(images: Images, name: str) -> tuple[Path, int]:
    """The sensor's folder, and how many of its placements are wrong."""
    planned = images.planned(name, 2)
    wrong = {
        "P02": ("P02", FINGERS[1], 5),
        "P03": ("P04", FINGERS[0], 5),
        "P05": ("P05", Finger.LEFT_RING, 1),
    }
    planned[1] = wrong.get(name, planned[1])
    return images.as_folder(planned, overexposed=1 if name == "P06" else None), name in wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--people", type=int, default=30)
    args = parser.parse_args()
    args.pictures.mkdir(exist_ok=True)
    application = QApplication([])
    with own_keys() as home:
        images, participants = Images(args.data, args.people, home), home / "participants.csv"
        names, half = list(images.folders), max(7, args.people // 2)
        rows = (f"{name},2026-03-31,{20 + number},right\n" for number, name in enumerate(names))
        participants.write_text("Participant ID,Consent date,Age,Handedness\n" + "".join(rows))

        other = Staff(home / "station-b", args.pictures)
        other.set_up(participants)
        for name in names[half:]:
            other.visit(name, 2, *second_visit(images, name))
        other.with_file(home / "station-b.zip", other.go_to("vault").back_up.click)
        other.settle()
        other.window.close()

        staff = Staff(home / "station-a", args.pictures)
        staff.set_up(participants)
        # P07's two visits get each other's numbers.
        with patch("fvgui.people.captures.datetime", TwoWeeksAgo):
            for name in names:
                staff.visit(name, 2 if name == "P07" else 1, images.as_folder(images.planned(name, 1)))
        staff.look("due")
        for name in names[:half]:
            staff.visit(name, 1 if name == "P07" else 2, *second_visit(images, name))
        print(f"Doubts that were no planned mistake: {staff.unplanned_doubts + other.unplanned_doubts}")
        staff.with_file(home / "station-b.zip", staff.go_to("vault").commands.merge)
        staff.answer("Merge", "merge")
        wait_for(lambda: "Added" in staff.window.pages.built["vault"].notice.text())
        print(staff.window.pages.built["vault"].notice.text())
        staff.go_to("study")
        staff.mend(images)

        first = staff.export(home / "first")
        staff.select(names[-1])
        staff.choose(staff.page.panel.edit, "Withdraw")
        staff.answer("Withdraw")
        print(staff.dialog.receipt.toPlainText())
        staff.answer("Close", "receipt")
        staff.answer("Close anyway")
        second = staff.export(home / "second")
        staff.window.menus.themes["dark"].trigger()
        staff.look("done")
        staff.window.close()

        owners = {key: {images.truth[digest] for digest in digests} for key, digests in second.items()}
        misfiled = [
            key for key, each in owners.items() if len(each) > 1 or not key.endswith(next(iter(each))[1])
        ]
        print((home / "second" / "README.txt").read_text("utf-8"))
        print(f"Fingers in the two exports: {len(first)} and {len(second)}")
        print(f"Pseudonyms that changed: {sum(first.get(key) != digests for key, digests in second.items())}")
        print(f"Fingers with a misfiled image: {len(misfiled)}")
        print(fvgui.evaluate(home / "second"))
    application.quit()


if __name__ == "__main__":
    main()
