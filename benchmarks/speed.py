"""Times all the work that someone waits for, beside another commit and beside bob.bio.vein.

    python benchmarks/speed.py SDUMLA [--beside CHECKOUT] [--peer PYTHON] [--only PART...]

CHECKOUT holds another commit of fvgui, which takes turns with this one. PYTHON belongs to an environment with
bob.bio.vein. Run it on a quiet machine, or else with --cpu. A figure that is taken in rounds is the least of
them, since a busy machine only ever adds time.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

from faults import behind
from scratch import own_keys

from fvgui.capture.images import write_image
from fvgui.datasets.survey import survey_folder

HERE = Path(__file__).resolve().parent
PARTS = "decisions", "marks", "imports", "evaluate", "watch", "compare", "busy", "lists"
FINGERS, MARKED_FINGERS, PEER_IMAGES, ROUNDS, PROCESS_RUNS = 120, 70, 8, 3, 7
Times = dict[str, float]


def report(name: str, seconds: float, *others: tuple[str, float]) -> None:
    def words(seconds: float) -> str:
        return f"{seconds:.2f} s" if seconds >= 1 else f"{1e3 * seconds:.3g} ms"

    ratios = "".join(f"; {seconds / other:.2f} times {what} ({words(other)})" for what, other in others)
    print(f"{name:32}{words(seconds):>9}{ratios}", flush=True)


class Bench:
    """Each of `PARTS` is a method, which prints its rows."""

    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        self.checkouts = [HERE.parent, *filter(None, [args.beside])]
        self.fingers = survey_folder(args.folder).fingers
        self.pairs = [entry.path for finger in self.fingers[:FINGERS] for entry in finger.entries[:2]]

    def decisions(self) -> None:
        ours = self._in_turns("decisions", *self.pairs)
        if self.args.peer:
            command = [self.args.peer, HERE / "peer.py", *self.pairs[:PEER_IMAGES]]
            peer = json.loads(
                subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1]
            )
            for name, seconds in ours.items():
                theirs = peer["pair"] + (0 if name == "one more pair" else peer["image"])
                report("bob.bio.vein", theirs, (f"our {name}", seconds))

    def marks(self) -> None:
        paths = [self.scratch / f"marked-{number}.png" for number in range(MARKED_FINGERS)]
        for path, finger in zip(paths, self.fingers, strict=False):
            write_image(path, behind(finger.entries[0].read(), "scratches"))
        self._in_turns("marks", *paths, rounds=2)

    def imports(self) -> None:
        """The growth is without the program's start, which an import of one person stands for."""
        whole, one, tenth = self.args.folder, self.scratch / "one", self.scratch / "tenth"
        people = sorted(path for path in whole.iterdir() if path.is_dir())
        for part, chosen in ((one, people[:1]), (tenth, people[:1] + people[5::10])):
            for person in chosen:
                shutil.copytree(person, part / person.name)
        times, growths = [], []
        for checkout in self.checkouts:
            start, small = (min(self._import(checkout, each) for _ in range(2)) for each in (one, tenth))
            times.append(self._import(checkout, whole))
            growths.append(
                10 * (times[-1] - start) / (len(people) - 1) / ((small - start) / len(people[5::10]))
            )
        report("import", times[0], *(("the other commit", other) for other in times[1:]))
        beside = "".join(f"; the other commit {growth:.1f}" for growth in growths[1:])
        print(f"{'ten times the fingers':32}{growths[0]:9.1f} times as long{beside}", flush=True)

    def evaluate(self) -> None:
        ours, *others = (
            self._run(each, "-m", "fvgui", "evaluate", self.args.folder) for each in self.checkouts
        )
        report("evaluate", ours, *(("the other commit", other) for other in others))

    def watch(self) -> None:
        self._in_turns("watch", self.pairs[0], rounds=1)

    def compare(self) -> None:
        whole, bare = ("-m", "fvgui", "compare", *self.pairs[:2]), ("-c", "import numpy, cv2, onnxruntime")
        lines = [(HERE.parent, *bare), *((checkout, *whole) for checkout in self.checkouts)]
        runs = [[self._run(*line) for line in lines] for _ in range(PROCESS_RUNS)]
        libraries, ours, *others = map(min, zip(*runs, strict=True))
        beside = (("the other commit", other) for other in others)
        report("fvgui compare", ours, ("the three libraries' import", libraries), *beside)

    def busy(self) -> None:
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other_program:
            try:
                turns = ["API", "command"] * 2
                runs = [self._timed(HERE.parent, "front_end", which, *self.pairs)[which] for which in turns]
            finally:
                other_program.kill()
        report("the API beside a busy program", min(runs[::2]), ("the command", min(runs[1::2])))

    def lists(self) -> None:
        command = [sys.executable, HERE / "large_list.py", self.args.large_vault or self.scratch / "large"]
        subprocess.run(command, env=environment(HERE.parent), check=True)

    def _import(self, checkout: Path, folder: Path) -> float:
        seconds = self._run(checkout, "-m", "fvgui", "import", folder, "--vault", self.scratch / "vault")
        shutil.rmtree(self.scratch / "vault")
        return seconds

    def _in_turns(self, work: str, *arguments: str | Path, rounds: int = ROUNDS) -> Times:
        runs = [[self._timed(each, work, *arguments) for each in self.checkouts] for _ in range(rounds)]
        ours, *others = (
            {name: min(each[name] for each in times) for name in times[0]}
            for times in zip(*runs, strict=True)
        )
        for name, seconds in ours.items():
            report(name, seconds, *(("the other commit", other[name]) for other in others))
        return ours

    def _timed(self, checkout: Path, work: str, *arguments: str | Path) -> Times:
        clock = "process_time" if self.args.cpu else "perf_counter"
        command = [sys.executable, HERE / "timing.py", clock, work, *arguments]
        done = subprocess.run(command, env=environment(checkout), stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout.splitlines()[-1])

    def _run(self, checkout: Path, *arguments: str | Path) -> float:
        """The seconds of a whole Python process."""

        def now() -> float:
            return (
                sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                if self.args.cpu
                else time.perf_counter()
            )

        start, command = now(), [sys.executable, *arguments]
        subprocess.run(command, cwd=checkout, env=environment(checkout), capture_output=True, check=True)
        return now() - start


def environment(checkout: Path) -> dict[str, str]:
    """As a user has it, with no limit on threads."""
    usual = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    return usual | {"PYTHONPATH": os.pathsep.join(filter(None, [str(checkout), usual.get("PYTHONPATH")]))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--beside", type=lambda text: Path(text).resolve())
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cpu", action="store_true", help="count the processor's time, not the clock's")
    parser.add_argument("--large-vault", type=Path, help="keep the large vault here, which saves two minutes")
    args = parser.parse_args()
    with own_keys() as scratch:
        bench = Bench(args, scratch)
        for part in args.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
