"""Gathers the licence of everything that went into the bundle, on Debian, Ubuntu or Windows."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from itertools import chain
from pathlib import Path

_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_COMMON_TEXTS = Path("/usr/share/common-licenses")
_PREFACE = """\
fvgui is under the MIT licence. This bundle also holds the software listed below, unmodified, under its
own terms. Each part's notices are in the folder of its name. The GNU licences are at
https://www.gnu.org/licenses/ and, on Linux, in common/.

These libraries are under the GNU Lesser General Public License. Each is a separate file under _internal/,
which you may replace with a build of your own:

  Qt, PySide6, shiboken6   LGPL-3     source: https://download.qt.io/official_releases/
  libusb                   LGPL-2.1   source: https://github.com/libusb/libusb
  FFmpeg, inside OpenCV    LGPL-2.1   source: https://ffmpeg.org/download.html
  FFmpeg, inside PyAV      LGPL-3     source, with its codecs: https://github.com/PyAV-Org/pyav-ffmpeg

PyAV's FFmpeg is linked to x264 and x265, which are under the GNU General Public License, version 2 or later.
If you pass this bundle on, that licence's terms apply to it.

Qt carries ICU and other parts, whose notices are at https://doc.qt.io/qt-6/licenses-used-in-qt.html
`apt source NAME=VERSION` fetches the source of a system library.
"""


def write_notices(sources: list[Path], folder: Path) -> None:
    """`sources` are the files that were bundled, at their places on this machine."""
    unclaimed = {source.resolve() for source in sources if source.is_file()}
    python = Path(sysconfig.get_path("stdlib"))
    interpreter = Path(sys.base_prefix).resolve()
    _copy(next(chain(python.glob("LICENSE*"), interpreter.glob("LICENSE*"))), folder / "python/LICENSE.txt")
    lines = [f"python {sys.version.split()[0]}"]

    for _, package in sorted({each.name.lower(): each for each in metadata.distributions()}.items()):
        files = {Path(file.locate()).resolve(): file for file in package.files or ()}
        if unclaimed & files.keys() or package.name == "pyinstaller":  # Its loader starts the program.
            unclaimed -= files.keys()
            lines.append(f"{package.name} {package.version}")
            for source, name in files.items():
                if _is_notice(name):
                    _copy(source, folder / package.name / name)

    system = {file for file in unclaimed if not _is_python(file, python.resolve(), interpreter)}
    if sys.platform == "win32":
        lines += ["", "From the Python and the Windows that built it:", *sorted(file.name for file in system)]
    else:
        shutil.copytree(_COMMON_TEXTS, folder / "common")
        for name in sorted({_debian_package(file) for file in system}):
            _copy(Path("/usr/share/doc", name, "copyright"), folder / name / "copyright")
            lines.append(_dpkg_query("--show", name).splitlines()[0].replace("\t", " "))
    (folder / "README.txt").write_text("\n".join([_PREFACE, *lines, ""]), encoding="utf-8")


def _is_notice(name: metadata.PackagePath) -> bool:
    in_metadata = name.parts[0].endswith(".dist-info")
    if in_metadata and (name.name == "METADATA" or "licenses" in name.parts):
        return True
    return bool(_NOTICE.search(name.name)) and name.suffix not in (".py", ".pyc")


def _is_python(file: Path, library: Path, prefix: Path) -> bool:
    return file.is_relative_to(library) or (file.name.startswith("libpython") and file.is_relative_to(prefix))


def _debian_package(file: Path) -> str:
    """Raises for a file of unknown origin, so that nothing ships without its notice."""
    # dpkg knows some of the files in /usr/lib by their older place in /lib.
    return _dpkg_query("--search", "*" + str(file).removeprefix("/usr")).split(":")[0]


def _dpkg_query(*words: str) -> str:
    return subprocess.run(["dpkg-query", *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
