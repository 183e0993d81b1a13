# A folder that runs without Python. build-bundle.sh and .cmd run this in the environment that it needs.

import sys
from importlib import metadata
from pathlib import Path
from sysconfig import get_config_var

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from notices import write_notices

# Parts of Qt that the window never uses. The GTK theme alone would bring in most of a desktop.
UNUSED_FOLDERS = {"egldeviceintegrations", "generic", "networkinformation", "tls", "translations"}
UNUSED_FILES = ("libQt6Egl", "libqeglfs", "libqgtk3", "libqlinuxfb", "libqminimalegl", "libqvkkhr", "libqvnc")
UNWANTED_FILES = (
    "libstdc++.so", "libgcc_s.so",  # The machine's graphics drivers need its own.
    "libfontconfig.so", "libfreetype.so",  # The machine's own bring a font, without which all text is boxes.
    "opengl32sw.dll",  # The window draws nothing through OpenGL.
    "api-ms-win-", "ucrtbase.dll",  # Windows 10 has its own, and would not load these.
    "direct_url.json",  # It names the folder of the build.
)


def without_unused(entries):
    return [
        (name, source, kind)
        for name, source, kind in entries
        if not Path(name).name.startswith(UNUSED_FILES + UNWANTED_FILES)
        and not (name.startswith("PySide6") and UNUSED_FOLDERS.intersection(Path(name).parts))
    ]


def without_orphans(binaries):
    """Drops the system libraries that only the unused parts had asked for."""
    system = {name for name, source, _ in binaries if Path(source).parent.name == get_config_var("MULTIARCH")}
    own = [source for name, source, _ in binaries if name not in system or name.startswith("libpython")]
    needed = {Path(source).name for source in own} | {name for source in own for name, _ in get_imports(source)}
    return [entry for entry in binaries if entry[0] not in system - needed]


# `fvgui doctor` and the About box read versions from the metadata.
installed = {canonicalize_name(each.name) for each in metadata.distributions()}
required = {canonicalize_name(Requirement(each).name) for each in metadata.requires("fvgui")}
versions = [entry for name in ("fvgui", *sorted(required & installed)) for entry in copy_metadata(name)]

analysis = Analysis(
    [str(Path(SPECPATH) / "bundle_main.py")],
    binaries=collect_dynamic_libs("libusb_package"),
    datas=collect_data_files("fvgui") + versions,
    # Some of these are imported by name, where the analysis cannot see it.
    hiddenimports=collect_submodules("fvgui", lambda name: not name.startswith("fvgui.training"))
    + collect_submodules("keyring.backends")
    + [f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")],
    hooksconfig={"matplotlib": {"backends": "Agg"}},
    # readline is under the GPL.
    excludes=["fvgui.training", "onnx", "torch", "readline", "setuptools", "tkinter"],
)
binaries = without_unused(analysis.binaries)
if sys.platform == "linux":
    binaries = without_orphans(binaries)
datas = without_unused(analysis.datas)

archive, options = PYZ(analysis.pure), {"exclude_binaries": True, "upx": False}
has_terminal = {"fvgui": True}
if sys.platform == "win32":
    has_terminal["fvgui-window"] = False
    options["icon"] = str(Path(SPECPATH).parent / "resources/fvgui.ico")
programs = [EXE(archive, analysis.scripts, name=name, console=has_terminal[name], **options) for name in has_terminal]
bundle = Path(COLLECT(*programs, binaries, datas, name="fvgui", upx=False).name)

# A link and a namespace package have no source, and PyInstaller makes base_library.zip of Python's own modules.
contents = analysis.scripts + analysis.pure + binaries + datas
sources = [source for name, source, kind in contents if kind != "SYMLINK" and name != "base_library.zip"]
write_notices([Path(source) for source in sources if source not in (None, "-")], bundle / "licenses")
