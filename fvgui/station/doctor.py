"""What a bug report needs to say about this installation. It names no person and changes nothing."""

import io
import platform
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fvgui.people.people import People

_LIBRARIES = (
    "fvgui",
    "numpy",
    "opencv-python-headless",
    "av",
    "PySide6-Essentials",
    "pyqtgraph",
    "h5py",
    "cryptography",
    "pyusb",
    "libusb-package",
)
_RIVALS = (("opencv-python", "opencv-python-headless"), ("onnxruntime", "onnxruntime-gpu"))

Facts = dict[str, str]


def examine(open_people: Callable[[], "People"]) -> tuple[Facts, list[str]]:
    """The facts, and the problems."""
    facts = {"Python": platform.python_version(), "System": platform.platform()}
    problems: list[str] = []
    checks: dict[str, Callable[[], list[str]]] = {
        "Libraries": lambda: _libraries(facts),
        "Model": lambda: _model(facts),
        "Video": lambda: _video(facts),
        "Vault": lambda: _vault(facts, open_people()),
        "Sensors": lambda: _sensors(facts),
    }
    for part, check in checks.items():
        try:
            problems += check()
        except Exception as error:  # The report is needed most where something is broken.
            problems.append(f"{part}: {error}")
    return facts, [problem.replace(str(Path.home()), "~") for problem in problems]


def _libraries(facts: Facts) -> list[str]:
    for name in _LIBRARIES:
        facts[name] = _version(name) or "not found"
    return [
        f"Both {first} and {second} are installed, and they clash. Uninstall both, then install {second}."
        for first, second in _RIVALS
        if _version(first) and _version(second)
    ]


def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


# Each check imports what it needs, so that one library that fails to load leaves the rest of the report.


def _model(facts: Facts) -> list[str]:
    from fvgui.engine.pipeline import Engine, runtime_version

    facts["ONNX Runtime"] = runtime_version()
    engine = Engine()
    facts["Model"] = f"{engine.model_path.name} ({engine.model_hash[:12]})"
    facts["Model device"] = engine.device
    return []


def _video(facts: Facts) -> list[str]:
    import numpy as np

    from fvgui.capture.video import LosslessWriter, decode_video

    picture = np.arange(256, dtype=np.uint8).reshape(16, 16)
    file = io.BytesIO()
    with LosslessWriter(file, picture) as writer:
        writer.add(picture, 0.0)
    file.seek(0)
    (frame,) = decode_video(file, "A test video")
    if frame.image is None or not np.array_equal(frame.image, picture):
        return ["A test video came back changed. Install the `av` library again."]
    facts["Video"] = "decodes"
    return []


def _vault(facts: Facts, people: "People") -> list[str]:
    listing = people.listing()
    facts["Vault"] = f"{len(listing.cards)} enrolled" if people.access.exists else "none yet"
    damaged = len(listing.damaged)
    return [f"Damaged records in the vault: {damaged}. `fvgui list` names them."] if damaged else []


def _sensors(facts: Facts) -> list[str]:
    from fvgui.capture.catalog import find_devices

    found = find_devices()
    facts["Sensors"] = (
        "; ".join(f"{each.name} ({each.address})" for each in found.devices if each.source) or "none"
    )
    return [problem for problem in (*(each.problem for each in found.devices), found.usb_problem) if problem]
