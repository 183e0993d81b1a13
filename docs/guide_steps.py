"""Photographs every step of the guide in the real window, on the demo's simulated fingers.

    xvfb-run -s "-screen 0 1366x768x24" python docs/guide_steps.py FOLDER
    QT_SCALE_FACTOR=2 xvfb-run -s "-screen 0 1920x1080x24" python docs/guide_steps.py FOLDER

It writes each step in both themes and in English and Chinese, and a sheet of all steps for each of the four.
With --wordless it writes the guide alone, with its text hidden. With no folder, it makes the manual's sheet.
"""

import argparse
import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

from PIL import Image
from PySide6.QtWidgets import QApplication
from screenshots import IMAGES, throw_away_home, wait_for

from fvgui.capture.demo import FINGERS, DemoSensor, enrolment_frames
from fvgui.engine.pipeline import Engine
from fvgui.station.gathered import Gathered
from fvgui.station.guide.guidance import Guidance, Prompt
from fvgui.ui.application import new_window
from fvgui.ui.guide.guide import Guide
from fvgui.ui.guide.scenes import SCENES

IN_THE_MANUAL = "place", "centre", "hold", "lift", "try-again", "change-finger", "done", "recognised"


def every_step(engine: Engine) -> dict[str, tuple[Guidance, float]]:
    """Each step's guidance, and how many seconds into it the picture is taken."""
    demo = FINGERS[4]
    samples = [engine.extract(frame) for frame in enrolment_frames(demo, 5)]

    def enrolling(prompt: Prompt, taken: int, ring: float = 0.0, is_placed: bool = False) -> Guidance:
        gathered = Gathered.of(engine, samples[:taken])
        live = samples[min(taken, 4)] if is_placed else None
        return Guidance(prompt, ring, live, finger=demo.finger, gathered=gathered, taken=taken, wanted=5)

    enrolled_veins = Gathered.of(engine, samples[:2]).layers[0]
    recognised = Guidance(Prompt.RECOGNISED, 1.0, samples[1], enrolled_veins, demo.person)
    steps = {
        "invite": Guidance(Prompt.INVITE),
        "newcomer": Guidance(Prompt.NEWCOMER, 1.0, samples[0]),
        "choose": Guidance(Prompt.CHOOSE),
        "place": enrolling(Prompt.PLACE, 0),
        "hold": enrolling(Prompt.HOLD, 0, 0.6, is_placed=True),
        "lift": enrolling(Prompt.LIFT, 2, 1.0),
        "place-again": enrolling(Prompt.PLACE, 3),
        "done": enrolling(Prompt.DONE, 5, 1.0),
        "sliding": recognised,
        "recognised": recognised,
        "change-finger": replace(enrolling(Prompt.CHANGE_FINGER, 0), finger=FINGERS[1].finger),
        "not-recognised": Guidance(Prompt.NOT_RECOGNISED, sample=samples[0]),
    }
    for prompt in (Prompt.LIFT_FIRST, Prompt.TRY_AGAIN, Prompt.NO_PULSE, Prompt.BAD_LIGHT):
        steps[prompt.name.lower()] = enrolling(prompt, 1, is_placed=True)
    for prompt in (Prompt.MOVE_IN, Prompt.CENTRE, Prompt.TOO_CLOSE, Prompt.ONE_FINGER, Prompt.WRONG_FINGER):
        steps[prompt.name.lower()] = enrolling(prompt, 1)
    shown = {each.prompt for each in steps.values()}
    steps |= {prompt.name.lower(): Guidance(prompt) for prompt in Prompt if prompt not in shown}
    return {
        name.replace("_", "-"): (each, 0.5 if each.prompt in SCENES or name == "sliding" else 2.0)
        for name, each in steps.items()
    }


def show_after(guide: Guide, guidance: Guidance, seconds: float) -> float:
    """Shows a step from its start, and gives the time of the clock at which to photograph it."""
    guide.show_guidance(Guidance(), is_simulated=True)
    guide.grab()
    guide.show_guidance(guidance, is_simulated=True)
    return time.monotonic() + seconds


def write_sheet(files: list[Path], path: Path, columns: int = 4, width: int = 360) -> None:
    pictures = [Image.open(each) for each in files]
    height = pictures[0].height * width // pictures[0].width
    sheet = Image.new(
        "RGB", (columns * width, -(-len(files) // columns) * height), pictures[0].getpixel((0, 0))
    )
    for number, picture in enumerate(pictures):
        corner = number % columns * width, number // columns * height
        sheet.paste(picture.resize((width, height), Image.Resampling.LANCZOS), corner)
    sheet.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--wordless", action="store_true")
    args = parser.parse_args()
    with throw_away_home() as home:
        folder = args.folder or Path(home)
        folder.mkdir(parents=True, exist_ok=True)
        application = QApplication([])
        window = new_window(None, DemoSensor())
        window.show()
        wait_for(lambda: window.context.live.station)
        window.menus.present.trigger()
        window.setGeometry(window.screen().geometry())  # Xvfb has no window manager to do this.
        wait_for(lambda: window.size() == window.screen().size())
        window.context.live.stop()
        guide = window.pages.built["verify"].presentation.guide
        enrol = window.pages.built["verify"].presentation.enrol
        steps = every_step(window.context.people.engine)
        is_of_window = args.folder and not args.wordless
        looks = product(("light", "dark"), ("en", "zh")) if is_of_window else [("dark", "en")]
        if not args.folder:
            steps = {name: steps[name] for name in IN_THE_MANUAL}
        if not is_of_window:
            guide.setFixedSize(900, 580)
        if args.wordless:
            patch.object(Guide, "_write").start()
        for theme, language in looks:
            window.menus.themes[theme].trigger()
            window.menus.languages[language].trigger()
            application.processEvents()
            files = [folder / f"{theme}-{language}-{name}.png" for name in steps]
            for file, step in zip(files, steps.values(), strict=True):
                enrol.setVisible(step[0].prompt in (Prompt.INVITE, Prompt.NEWCOMER))
                with patch("time.monotonic", return_value=show_after(guide, *step)):
                    (window if is_of_window else guide).grab().save(str(file))
            sheet = folder / f"sheet-{theme}-{language}.png" if args.folder else IMAGES / "guide.png"
            write_sheet(files, sheet)
        window.close()


if __name__ == "__main__":
    main()
