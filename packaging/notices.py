"""Gathers the licence of everything that went into the bundle, on Debian, Ubuntu or Windows.

A file's notice comes from its wheel, from Python, or from its Debian package. A wheel seldom accounts for the
native libraries that it carries, so each of those also needs an entry in libraries.toml.
"""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from importlib import metadata
from itertools import chain
from pathlib import Path

_HERE = Path(__file__).resolve().parent
_NOTICE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_LIBRARY = re.compile(r"\.(dll|so(\.\d+)*)$", re.IGNORECASE)
_PYTHON_MODULE = re.compile(r"\.(abi3|cpython-[^.]+)\.so$")
_PYTHON_ITSELF = re.compile(r"(lib)?python\d.*|.*\.pyd")
_PREFACE = """\
fvgui is under the MIT licence. This bundle also holds the software listed below, unmodified, under its
own terms. Each package's notices are in the folder of its name, and the native libraries' are in texts/.

Each library under the GNU Lesser General Public License is, or is part of, a separate file under
_internal/, which you may replace with a build of your own.

PyAV's FFmpeg is linked to x264 and x265, which are under the GNU General Public License, version 2 or later.
If you pass this bundle on, that licence's terms apply to it.

Code that is linked into another's file is covered as far as that package's notices, or this list, name it.
A library is listed as in "python" if some builds of Python have it linked in.
"""


class NoNotice(Exception):
    """The bundle holds something that may not be passed on as it is."""


@dataclass
class Library:
    """An entry of libraries.toml, which explains the fields."""

    name: str
    files: list[str] = field(default_factory=list)
    inside: list[str] = field(default_factory=list)
    wheel: str = ""
    texts: list[str] = field(default_factory=list)
    licence: str = ""
    holder: str = ""
    source: str = ""

    def claims(self, file: Path) -> bool:
        stem = re.split(r"[-.]", file.name.lower().removeprefix("lib"))[0]
        if {"PySide6", "plugins"} <= set(file.parts):  # Qt's plugins are too many to name.
            stem = "qt6plugin"
        return any(fnmatchcase(stem, pattern) for pattern in self.files)


def known_libraries() -> list[Library]:
    table = tomllib.loads((_HERE / "libraries.toml").read_text("utf-8"))
    return [Library(name, **entry) for name, entry in table.items()]


def write_notices(sources: Iterable[Path], folder: Path) -> None:
    """`sources` are the files that were bundled, at their places on this machine."""
    libraries = known_libraries()
    # The bundle's own scripts are fvgui's, whose licence lies beside the program.
    files = {file for source in sources if not (file := source.resolve()).is_relative_to(_HERE)}
    versions = {"python": _add_python(folder)}
    native, bare = set(), set()

    for name, package in sorted({_folder_name(each): each for each in metadata.distributions()}.items()):
        paths = {Path(path.locate()).resolve(): path for path in package.files or ()}
        if bundled := files & paths.keys():
            files -= bundled
            versions[name] = package.version
            native |= {file for file in bundled if _is_library(file)}
            has_licence = _add_wheel(paths, folder / name)
            if not has_licence and not any(name in each.inside for each in libraries):
                bare.add(min(bundled))

    system = {file: _debian_package(file) for file in files if not _is_python(file)}
    native |= {file for file, package in system.items() if not package}
    bare |= {
        file for file in native if not (_is_library(file) and any(each.claims(file) for each in libraries))
    }
    if bare:
        raise NoNotice("\n  ".join(["No notice covers these. See libraries.toml:", *map(str, sorted(bare))]))

    lines = [_PREFACE, "PYTHON AND ITS PACKAGES\n", *(f"{name} {each}" for name, each in versions.items())]
    lines.append("\nNATIVE LIBRARIES")
    for library in libraries:
        places = sorted({file.name for file in native if library.claims(file)})
        places += [name for name in library.inside if name in versions]
        if places:
            lines += ["", library.name, *_add_library(library, folder), f"  In: {', '.join(places)}"]
    if packages := sorted(set(filter(None, system.values()))):
        shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
        lines.append("\nSYSTEM LIBRARIES\n\n`apt source NAME=VERSION` fetches the source of one.\n")
        lines += [_add_debian_package(name, folder) for name in packages]
    (folder / "README.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")


def _add_python(folder: Path) -> str:
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    _copy(next(chain(*(place.glob("LICENSE*") for place in places))), folder / "python/LICENSE.txt")
    return sys.version.split()[0]


def _add_wheel(paths: dict[Path, metadata.PackagePath], folder: Path) -> bool:
    """Copies a wheel's notices and lists of parts, and says whether a licence was among them."""
    has_licence = False
    for source, path in paths.items():
        is_licence = bool(_NOTICE.search(path.name)) and path.suffix not in (".py", ".pyc")
        has_licence |= is_licence
        in_metadata = path.parts[0].endswith(".dist-info")
        if is_licence or (in_metadata and {"METADATA", "licenses", "sboms"} & set(path.parts)):
            _copy(source, folder / path)
    return has_licence


def _add_library(library: Library, folder: Path) -> list[str]:
    if library.wheel:
        notices = [file for file in (folder / library.wheel).rglob("*") if file.is_file()]
        if not any(library.name.lower().encode() in file.read_bytes().lower() for file in notices):
            raise NoNotice(f"The notices of {library.wheel} do not name {library.name}. See libraries.toml.")
        return [f"  Text: in {library.wheel}/"]
    for text in library.texts:
        _copy(_HERE / f"licenses/{text}.txt", folder / f"texts/{text}.txt")
    facts = {
        "Copyright": library.holder,
        "Licence": library.licence,
        "Text": ", ".join(f"texts/{text}.txt" for text in library.texts),
        "Source": library.source,
    }
    return [f"  {label}: {fact}" for label, fact in facts.items() if fact]


def _add_debian_package(name: str, folder: Path) -> str:
    _copy(Path("/usr/share/doc", name, "copyright"), folder / name / "copyright")
    return _dpkg_query("--show", name).splitlines()[0].replace("\t", " ")


def _folder_name(package: metadata.Distribution) -> str:
    return re.sub(r"[_.]", "-", package.name.lower())


def _is_library(file: Path) -> bool:
    return bool(_LIBRARY.search(file.name)) and not _PYTHON_MODULE.search(file.name)


def _is_python(file: Path) -> bool:
    if file.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve()):
        return "site-packages" not in file.parts
    return file.is_relative_to(Path(sys.base_prefix).resolve()) and bool(_PYTHON_ITSELF.fullmatch(file.name))


def _debian_package(file: Path) -> str:
    """Empty if no package installed it."""
    if not shutil.which("dpkg-query"):
        return ""
    # dpkg knows some of the files in /usr/lib by their older place in /lib.
    return _dpkg_query("--search", "*" + str(file).removeprefix("/usr")).split(":")[0]


def _dpkg_query(*words: str) -> str:
    return subprocess.run(["dpkg-query", *words], check=False, capture_output=True, text=True).stdout


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
