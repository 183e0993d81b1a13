"""Gives the tables of docs/accuracy.md again, by running the commands that stand above each.

    python benchmarks/accuracy.py DATA [--only HEADING...]

DATA is the folder that holds the sets. Commands that need bob.bio.vein run only if `--peer` names its Python.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "accuracy.md"


def commands_by_heading() -> dict[str, list[list[str]]]:
    """The words of each indented line of the page, but for those before its first heading."""
    found = {}
    for section in PAGE.read_text("utf-8").replace("\\\n", "").split("\n## ")[1:]:
        heading, *lines = section.splitlines()
        found[heading] = [shlex.split(line) for line in lines if line.startswith("    ")]
    return found


def filled_in(words: list[str], data: Path, peer: Path | None) -> list[str]:
    """The command, with this checkout's programs and the given paths in place of the page's names."""
    programs = {"fvgui": [sys.executable, "-m", "fvgui"], "python": [sys.executable], "PYTHON": [str(peer)]}
    folders = {"DATA": data, "benchmarks": ROOT / "benchmarks"}
    command = []
    for word in words:
        first, _, rest = word.partition("/")
        command += programs.get(word) or [str(folders[first] / rest) if first in folders else word]
    return command


def main() -> None:
    sections = commands_by_heading()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections), metavar="HEADING")
    parser.add_argument("--peer", type=Path, metavar="PYTHON")
    args = parser.parse_args()
    for heading in args.only:
        print(f"## {heading}", flush=True)
        if not args.peer and any("PYTHON" in words for words in sections[heading]):
            print("Left out, since it needs --peer.")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            for words in sections[heading]:
                print(f"\n$ {shlex.join(words)}", flush=True)
                subprocess.run(filled_in(words, args.data.resolve(), args.peer), cwd=scratch, check=True)


if __name__ == "__main__":
    main()
