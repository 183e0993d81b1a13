"""Pipes composite videos through `ffmpeg`: are the verdicts the file's, and does a long run drift?

    python benchmarks/stream.py DATA                 # twelve placements, from a file and from two pipes
    python benchmarks/stream.py DATA --minutes 20    # a live stream of 1280×720 at 30 frames a second

DATA holds `vera`, `vera-masks` and `pulse`. A composite is a real image times a real brightness trace.
Linux only, for /proc and the named pipe.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from scratch import own_keys

import fvgui
from fvgui.capture.catalog import source_for
from fvgui.capture.video import LosslessWriter

RATE = 30
FFMPEG = "ffmpeg", "-nostdin", "-v", "error"
PIPES = {"Matroska": "-c copy -f matroska", "Y4M": f"-r {RATE} -f yuv4mpegpipe"}


def picture(data: Path, folder: str, name: str, size: tuple[int, int] | None) -> np.ndarray:
    """A VERA image or mask. With a size, it is enlarged to that width and set on a black ground."""
    image = fvgui.load(next((data / folder).rglob(f"{name}.*")))
    if size is None:
        return image
    image = cv2.resize(image, (size[0], image.shape[0] * size[0] // image.shape[1]))
    spare = size[1] - len(image)
    return np.pad(image, ((spare // 2, spare - spare // 2), (0, 0)))


def placement(
    data: Path, name: str, trace: Path, seconds: float, size: tuple[int, int] | None = None
) -> Iterator[np.ndarray]:
    """The finger for so long, with 0.8 s of an empty sensor after it."""
    image, mask = (picture(data, folder, name, size) for folder in ("vera", "vera-masks"))
    random = np.random.default_rng(0)
    lit = (image * (1 + (mask > 127) * value / 100) for value in np.loadtxt(trace)[: round(seconds * RATE)])
    for scenes in (lit, [np.full(image.shape, 6.0)] * round(0.8 * RATE)):
        for scene in scenes:
            yield (scene + 1.5 * random.standard_normal(image.shape, "f4")).round().clip(0, 255).astype("u1")


def write_y4m(path: Path, size: tuple[int, int], frames: Iterable[np.ndarray]) -> None:
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{size[0]} H{size[1]} F{RATE}:1 Cmono\n".encode())
        file.writelines(b"FRAME\n" + frame.tobytes() for frame in frames)


def compare_with_file(data: Path, folder: Path) -> None:
    vault, video = fvgui.open_vault(folder / "vault"), folder / "door.mkv"
    live, prints = (sorted((data / "pulse" / kind).iterdir()) for kind in ("live", "print"))
    stays = []
    for person in range(1, 5):
        vault.enrol(str(person), "left-index", picture(data, "vera", f"{person:03}_L_1", None))
        stays += [
            (f"{person:03}_L_2", live[person], 5),
            (f"{person + 50:03}_L_2", live[person + 5], 2),
            (f"{person:03}_L_2", prints[person], 3),
        ]
    with video.open("wb") as file:
        writer = LosslessWriter(file, picture(data, "vera", "001_L_1", None))
        for number, frame in enumerate(frame for stay in stays for frame in placement(data, *stay)):
            writer.add(frame, number / RATE)
        writer.close()

    def watch(source: str, stdin: object = None) -> list[tuple[str, float | None]]:
        words = sys.executable, "-m", "fvgui", "watch", "--json", "--vault", folder / "vault", "--source"
        started = time.perf_counter()
        lines = subprocess.run([*words, source], stdin=stdin, capture_output=True, check=True).stdout
        print(f"{time.perf_counter() - started:5.1f} s  ", end="")
        return [(each["decision"], each["score"]) for each in map(json.loads, lines.splitlines())]

    verdicts = watch(str(video))
    print(f"File: {dict(Counter(decision for decision, _ in verdicts))}")
    for name, options in PIPES.items():
        with subprocess.Popen([*FFMPEG, "-i", video, *options.split(), "-"], stdout=subprocess.PIPE) as pipe:
            piped = watch("-", pipe.stdout)
        same = sum(one == other for one, other in zip(verdicts, piped, strict=False))
        print(f"{name} pipe: {len(piped)} verdicts, {same} with the file's decision and score")


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def run_long(data: Path, folder: Path, minutes: float) -> None:
    size, loop, pipe = (1280, 720), folder / "loop.y4m", folder / "camera"
    trace = data / "pulse" / "live" / "02.txt"
    stays = ("001_L_2", trace, 5, size), ("051_L_2", trace, 2, size)
    write_y4m(loop, size, (frame for stay in stays for frame in placement(data, *stay)))
    vault = fvgui.open_vault(folder / "vault")
    vault.enrol("Owner", "left-index", picture(data, "vera", "001_L_1", size))
    os.mkfifo(pipe)
    source, notes, faults = source_for(str(pipe)), array("d"), Counter()

    def note(_view: object) -> None:
        notes.extend((source.seconds, time.perf_counter() - source.seconds, resident_megabytes()))

    def hint(words: str) -> None:
        faults.update([words] if words.startswith(source.name) else [])

    options = f"-t {60 * minutes} -f yuv4mpegpipe -y"
    with (
        subprocess.Popen([*FFMPEG, "-re", "-stream_loop", "-1", "-i", loop, *options.split(), pipe]),
        vault.open_source(source, on_view=note, on_hint=hint) as sensor,
    ):
        decisions = Counter(str(verdict.decision) for verdict in sensor.verdicts("Owner"))
    seconds, delays, memory = np.array(notes).reshape(-1, 3).T
    # FFmpeg sends each frame when it is due, so the quickest frame of the run shows the stream's start.
    delays = 1000 * (delays - delays.min())
    print(f"Verdicts {dict(decisions)}, of {60 * minutes / 8.6:.0f} owners and as many strangers")
    print(f"Frames dropped {source.reader.dropped}; messages {dict(faults)}")
    print("Minutes      memory, MB   delay beyond the quickest frame's, ms: median, 99th percentile")
    for quarter in range(4):
        part = (seconds * 4 // (60 * minutes)) == quarter
        median, high = np.percentile(delays[part], (50, 99))
        span = f"{quarter * minutes / 4:g} to {(quarter + 1) * minutes / 4:g}"
        print(f"{span:12} {np.median(memory[part]):6.0f} {median:12.0f} {high:6.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, help="run the live stream for so long")
    args = parser.parse_args()
    with own_keys() as folder:
        if args.minutes:
            run_long(args.data, folder, args.minutes)
        else:
            compare_with_file(args.data, folder)


if __name__ == "__main__":
    main()
