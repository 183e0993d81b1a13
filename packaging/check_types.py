"""Runs `mypy --strict` on the manual's examples, against the fvgui that another Python has installed.

python packaging/check_types.py PATH/TO/python
"""

import doctest
import re
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
VENDOR = """\
import numpy as np
from numpy.typing import NDArray

class Device:
    def next_frame(self, timeout: float) -> NDArray[np.uint8] | None: ...
    def close(self) -> None: ...

def connect() -> Device: ...
"""
"""The camera library that an example makes up."""
SETTINGS = "[mypy]\nstrict = True\n[mypy-onnxruntime.*]\nignore_missing_imports = True\n"
MISTAKE = 'import fvgui\n\nfvgui.compare("a", "b").acepted  # type: ignore[attr-defined]\n'
"""If the package's types were not seen, this comment would be unused, which fails too."""


def examples_of(page: Path) -> str:
    """A page's Python, as one program."""
    parts = []
    for kind, block in re.findall(r"```(python|pycon)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if kind == "pycon":
            parts += [example.source for example in doctest.DocTestParser().get_examples(block)]
        else:
            parts.append(re.sub(r"^%%.*", "", block))
    return "\n".join(parts)


def main() -> int:
    programs = {f"{page.stem.replace('-', '_')}.py": examples_of(page) for page in DOCS.glob("*.md")}
    # The architecture shows sketches of the inside, and no programs.
    programs = {name: text for name, text in programs.items() if text and name != "architecture.py"}
    files = programs | {"acme_sdk.pyi": VENDOR, "mistake.py": MISTAKE, "mypy.ini": SETTINGS}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        command = [sys.executable, "-m", "mypy", "--python-executable", Path(sys.argv[1]).absolute(), "."]
        return subprocess.run(command, cwd=folder, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
