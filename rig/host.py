"""The part of a run that is done outside the virtual machine, where it takes a fiftieth of the time."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
_PYTEST = (
    "-m pytest -o addopts= -o testpaths=rig -p no:cacheprovider --disable-plugin-autoload -p pytestqt.plugin"
)
_WARM_UP = "import fvgui.cli, fvgui.ui.main_window, keyring.backends.fail, onnxruntime, rig.usb_camera, sys"


def run_in_guest(arguments, scenes, warm_up):
    """Runs Python with these arguments, and returns its status. `guest_scenes` then gives it the `scenes`.

    Python is first run here with the arguments in `warm_up`, so that the guest need compile nothing.
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scenes").write_bytes(pickle.dumps(scenes))
        environment = {
            **os.environ,
            "PYTHONPYCACHEPREFIX": f"{folder}/bytecode",
            "QT_QPA_PLATFORM": "offscreen",
        }
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        for each in (["-c", _WARM_UP], warm_up):
            subprocess.run([sys.executable, *each], cwd=ROOT, env=environment, stdout=subprocess.DEVNULL)
        guest = ["env", f"FVGUI_RIG_SCENES={folder}/scenes", "python3", *arguments]
        environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
        return subprocess.run(
            [ROOT / "rig/boot.sh", "-s", folder, *guest], cwd=ROOT, env=environment
        ).returncode


def guest_scenes():
    return pickle.loads(Path(os.environ["FVGUI_RIG_SCENES"]).read_bytes())


if __name__ == "__main__":
    from rig.scenes import for_the_suite

    line = [
        *_PYTEST.split(),
        "--color=no",
        "-v",
        "--tb=short",
        "-o",
        "faulthandler_timeout=240",
        "-o",
        "faulthandler_exit_on_timeout=true",
        *sys.argv[1:],
    ]
    sys.exit(run_in_guest(line, for_the_suite(), warm_up=[*line, "--collect-only"]))
