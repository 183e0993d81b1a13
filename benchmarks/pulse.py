"""Measures the check for a pulse on composite videos: real brightness traces, laid over real images.

    python benchmarks/pulse.py DATA [CASE...]       through `fvgui watch`
    python benchmarks/pulse.py DATA --thresholds    on the traces alone, for choosing `SURE`

DATA holds pulse/live, pulse/print, vera, vera-masks and vera-prints. Each case makes one video for each
recording, of another person's finger, which is enrolled from its other image.
"""

import argparse
import contextlib
import io
import json
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from scratch import own_keys

from fvgui.assets import asset
from fvgui.capture.images import read_image
from fvgui.cli import main as fvgui
from fvgui.engine import pulse
from fvgui.engine.networks import Network
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.attacks import Presentation, play

SECONDS = 8.6
CASES = {
    "live": {},
    "print": {"kind": "print"},
    "live, later": {"start": 6},
    "print, later": {"kind": "print", "start": 6},
    "live, 10 a second": {"rate": 10},
    "print, 10 a second": {"kind": "print", "rate": 10},
    "live, 60 a second": {"rate": 60},
    "live, MJPEG": {"codec": "MJPG"},
    "live, flicker": {"lamp": lambda times, _beats: 0.02 * np.sin(2 * np.pi * 100.07 * times)},
    "live, tremor": {"motion": lambda times, _beats: 0.4 * np.sin(50 * times + np.sin(3 * times))},
    "print, MPEG-4": {"kind": "print", "codec": "mp4v"},
    "print, waggled": {"kind": "print", "motion": lambda _times, beats: 2 * beats},
    "print, lamp in a sine": {"kind": "print", "lamp": lambda times, _beats: 0.01 * np.sin(7.5 * times)},
    "print, lamp as a heart": {"kind": "print", "lamp": lambda _times, beats: 0.02 * beats},
    "print, exposure steps": {"kind": "print", "lamp": lambda times, _beats: 0.02 * (2.4 * times // 1 % 2)},
    "print, then a stranger": {"swap_at": 1.0},
}


def traces(data: Path, kind: str) -> list[np.ndarray]:
    return [np.loadtxt(path) / 100 for path in sorted((data / "pulse" / kind).iterdir())]


def halved(path: Path) -> np.ndarray:
    return cv2.resize(read_image(path), (332, 124), interpolation=cv2.INTER_AREA)


def write(path, finger, stranger, trace, beats, kind="live", start=0, rate=30, codec="FFV1", **tricks):
    """`finger` and `stranger` are each an image and its mask."""
    random, times = np.random.default_rng(0), np.arange(0, SECONDS, 1 / rate)
    trace, beats = (np.interp(times + start, np.arange(len(each)) / 30, each) for each in (trace, beats))
    beats = (beats - np.convolve(beats, np.ones(rate) / rate, "same")) / 0.006
    lamp, motion = (
        tricks[name](times, beats) if name in tricks else 0 * times for name in ("lamp", "motion")
    )
    size, light = finger[0].shape[::-1], np.linspace(0.85, 1.15, finger[0].shape[1], dtype=np.float32)
    grain = 1.5 * random.standard_normal((size[1] + 64, size[0] + 64), np.float32)
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), rate, size, False)

    def add(picture):
        top, left = random.integers(64, size=2)
        writer.write(
            (picture + grain[top : top + size[1], left : left + size[0]]).round().clip(0, 255).astype("u1")
        )

    for _ in range(round(0.8 * rate)):
        add(6)
    for index, time in enumerate(times):
        image, mask = stranger if time >= tricks.get("swap_at", np.inf) else finger
        value = trace[index] * (time >= tricks.get("swap_at", 0))
        picture = (image * (1 + value * mask)).astype(np.float32)
        if "motion" in tricks:
            move = np.float32([[1, 0, motion[index]], [0, 1, motion[index] / 2]])
            picture = cv2.warpAffine(picture, move, size, borderMode=cv2.BORDER_REPLICATE) * light
        add(picture * (1 + lamp[index]))
    for _ in range(round(0.8 * rate)):
        add(6)
    writer.release()


def run(*words: object) -> tuple[int, list[dict]]:
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(io.StringIO()):
        status = fvgui([*map(str, words), "--json"])
    return status, [json.loads(line) for line in output.getvalue().splitlines()]


def end_to_end(data: Path, names: list[str], count: int) -> None:
    live, engine = traces(data, "live"), Engine()
    files = sorted((data / "vera").rglob("*_L_2.*"))[: len(live)]
    masks = {path.stem: path for path in (data / "vera-masks").rglob("*.*")}
    fingers = [(halved(path), halved(masks[path.stem]) > 127) for path in files]
    with own_keys() as home:
        vault, clip = ("--vault", home / "vault"), home / "clip.avi"
        for number, path in enumerate(files):
            first = path.with_stem(path.stem[:-1] + "1")
            run("enroll", "--person", number, "--finger", "left-index", first, *vault)
        for name in names:
            case, verdicts, waits = CASES[name], [], []
            for number, trace in enumerate(traces(data, case.get("kind", "live"))[:count]):
                write(clip, fingers[number], fingers[number - 1], trace, live[number], **case)
                rows = run("watch", "--person", number, "--source", clip, *vault)[1]
                verdicts.append(" and ".join(f"{row['decision']} ({row['liveness']})" for row in rows))
                if name == "live":
                    waits.append(play(engine, clip, Presentation("", None)).seconds or np.inf)
            wait = f"; rest to pulse, median {np.median(waits):.2f} s" if waits else ""
            print(f"{name:24}{dict(Counter(verdicts))}{wait}", flush=True)
        for number, path in enumerate(sorted((data / "vera-prints").rglob("*.png"))):
            write(clip, (halved(path), 0), None, live[0], live[0])
            person = "--person", f"print {number}", "--vault", home / f"prints {number}"
            run("enroll", "--finger", "left-index", path, *person)
            print(
                path.name,
                [(row["decision"], row["liveness"]) for row in run("watch", "--source", clip, *person)[1]],
            )


def thresholds(data: Path) -> None:
    """Each recording is started every second, and listened to as a placement is."""
    network, logits = Network(asset(f"models/{pulse.MODEL}"), pulse.INPUT, pulse.OUTPUTS), {}
    lengths = np.arange(round(30 * pulse.SHORTEST) + 1, round(30 * pulse.LONGEST) + 1, 3)
    for kind in ("live", "print"):
        logits[kind] = np.array(
            [
                [
                    network.run(pulse.planes(pulse.resampled(times, trace[start : start + length]), times))[
                        0
                    ].item()
                    for length, times in ((length, np.arange(length) / 30) for length in lengths)
                ]
                for trace in traces(data, kind)
                for start in range(0, 211, 30)
            ]
        )
    print("SURE  prints passed  live refused  median seconds")
    for sure in (0, 1, 2, 2.5, 3, 4, 5, 6):
        passed, found = ((logits[kind] >= sure) for kind in ("print", "live"))
        seconds = np.where(found.any(1), lengths[found.argmax(1)] / 30, np.inf)
        print(
            f"{sure:4}{passed.any(1).mean():15.1%}{1 - found.any(1).mean():14.1%}{np.median(seconds):16.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of: {'; '.join(CASES)}")
    parser.add_argument("--thresholds", action="store_true")
    parser.add_argument("--count", type=int, default=20, help="recordings for each case")
    args = parser.parse_args()
    if args.thresholds:
        thresholds(args.data)
    else:
        end_to_end(args.data, args.cases or list(CASES), args.count)
