"""Says what to install where Qt would fail to import, or would abort the process."""

import ctypes
import os
import sys

from fvgui.domain.errors import FvguiError

_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_XCB_VERSIONS = {
    "cursor": 0,
    "icccm": 4,
    "image": 0,
    "keysyms": 1,
    "randr": 0,
    "render": 0,
    "render-util": 0,
    "shape": 0,
    "shm": 0,
    "sync": 1,
    "util": 1,
    "xfixes": 0,
    "xkb": 1,
}
_FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    **{f"libxcb-{name}.so.{version}": f"libxcb-{name}{version}" for name, version in _XCB_VERSIONS.items()},
}
_FOR_WAYLAND = {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
}


def check_window_can_open() -> None:
    """Raises `FvguiError` on a Linux that lacks a display, or a library that Qt needs."""
    if sys.platform != "linux":
        return
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    platform = os.environ.get("QT_QPA_PLATFORM") or usual
    needed = _ALWAYS | {"xcb": _FOR_X11, "wayland": _FOR_WAYLAND}.get(platform, {})
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise FvguiError(
            "Qt needs system libraries that are not installed. On Debian or Ubuntu: "
            f"sudo apt install {' '.join(missing)}"
        )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        raise FvguiError(
            "There is no display to open the window on (DISPLAY is not set). "
            "The commands need none: see `fvgui --help`."
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
