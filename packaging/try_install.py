"""Uses an installed fvgui as a person would, on synthetic fingers, away from the user's own vault.

python packaging/try_install.py PATH/TO/fvgui
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import openpyxl

from fvgui.domain.image import Array
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.camera import Camera, Codec
from fvgui.synthetic.frames import picture, synthetic_image
from fvgui.synthetic.pulses import beat

ACCEPT, REJECT, RETRY = 0, 1, 3
PATIENCE_SECONDS = 600
"""It only ends a hang. Under Wine on a busy machine, the first figure takes minutes."""
SUFFIXES = ("png", "jpg", "tif", "bmp")
"""One for each placement, since different libraries read them."""


class Trial:
    def __init__(self, program: Path, home: Path) -> None:
        self.program, self.home = program, home
        self.environment = {
            **os.environ,
            **{f"XDG_{name}_HOME": str(home / name.lower()) for name in ("CONFIG", "DATA", "CACHE", "STATE")},
            "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(home / "data"),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "QT_QPA_PLATFORM": "offscreen",
        }

    def start(self, *words: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.program, *words],
            cwd=self.home,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *words: str, status: int = 0) -> list[dict]:
        command = self.start(*words, "--json")
        output, messages = command.communicate(timeout=PATIENCE_SECONDS)
        expect(command.returncode == status, f"fvgui {' '.join(words)}", output + messages)
        return [json.loads(line) for line in output.splitlines()]


def expect(holds: bool, claim: str, evidence: object = "") -> None:
    if not holds:
        sys.exit(f"FAILED  {claim}\n{evidence}")
    print(f"ok  {claim}", flush=True)


def image(person: int, placement: int) -> str:
    return f"set/p{person}/left-index/visit-1/{placement}.{SUFFIXES[placement - 1]}"


def write_fingers(home: Path) -> None:
    for person in (1, 2, 3):
        for placement in (1, 2, 3, 4):
            path = home / image(person, placement)
            path.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(path), synthetic_image(person, placement))


def write_video(path: Path, person: int, pulse: float, codec: Codec) -> None:
    """`pulse` is the share of the light that each beat takes away."""
    finger, camera = grow_finger(person), Camera(noise=1)

    def scene(seconds: float) -> Array:
        return picture(finger, passed=1 + pulse * float(beat(1.2 * seconds)))

    Camera(codec=codec).save(camera.film(scene, 6, np.random.default_rng(0)), path)


def try_commands(trial: Trial) -> None:
    trial.run("compare", image(1, 1), image(1, 2), "--figure", "match.png", status=ACCEPT)
    expect((trial.home / "match.png").exists(), "the figure is written")
    trial.run("compare", image(1, 1), image(2, 1), status=REJECT)
    trial.run("enroll", "--person", "Zoë", "--finger", "left-index", *(image(1, each) for each in (1, 2, 3)))
    trial.run("verify", "--person", "Zoë", image(1, 4), status=ACCEPT)
    trial.run("verify", "--person", "Zoë", image(2, 4), status=REJECT)
    trial.run(
        "evaluate",
        "set",
        "--processes",
        "2",
        "--report",
        "report.html",
        "--plots",
        "p.pdf",
        "--scores",
        "s.csv",
    )
    trial.run("evaluate", "s.csv")
    book = openpyxl.Workbook()
    for row in (["id", "consent"], ["007", "yes"]):
        book.worksheets[0].append(row)
    book.save(trial.home / "people.xlsx")
    trial.run("participants", "--add", "people.xlsx")
    [facts] = trial.run("doctor")
    expect("not found" not in facts.values(), "every library is there", facts)


def try_videos(trial: Trial) -> None:
    for name, person, pulse, codec, status, liveness in (
        ("owner.mkv", 1, 0.03, Codec.H264, ACCEPT, "pulse"),
        ("stranger.mkv", 2, 0.03, Codec.MJPEG, REJECT, None),
        ("still.mkv", 1, 0, Codec.LOSSLESS, RETRY, "no-pulse"),
    ):
        write_video(trial.home / name, person, pulse, codec)
        [verdict] = trial.run("verify", "--person", "Zoë", "--source", name, status=status)
        if liveness:
            expect(verdict["liveness"] == liveness, f"{name} shows: {liveness}", verdict)


def try_demo(trial: Trial) -> None:
    vault = trial.home / "data/fvgui/demo-vault"
    window = trial.start("--demo")
    deadline = time.monotonic() + PATIENCE_SECONDS
    attempts: list[dict] = []
    try:
        while not attempts and window.poll() is None and time.monotonic() < deadline:
            time.sleep(4)
            attempts = trial.run("log", "--vault", str(vault)) if vault.exists() else []
        was_open = window.poll() is None
        window.terminate()  # The window takes this as a request to close, but Windows just ends it.
        _, messages = window.communicate(timeout=PATIENCE_SECONDS)
    finally:
        window.kill()
    has_closed = was_open and (window.returncode == 0 or sys.platform == "win32")
    expect(has_closed and "Traceback" not in messages, "fvgui --demo opens and closes", messages)
    expect(any(each["decision"] == "accept" for each in attempts), "the demo accepts its finger", attempts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.absolute()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(program, Path(folder))
        write_fingers(trial.home)
        try_commands(trial)
        try_videos(trial)
        try_demo(trial)
