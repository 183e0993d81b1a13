"""What docs/security.md promises, where no other test holds it."""

import subprocess
import sys
from pathlib import Path

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.people.people import People
from fvgui.people.policy.learning import MAX_LEARNED
from tests.data_sets import collection
from tests.fingers import ANA, present

WATCHED = """
import sys
EVENTS = "socket.connect", "socket.sendto", "socket.bind", "socket.getaddrinfo"
sys.addaudithook(lambda event, args: event in EVENTS and print("NETWORK", event))
from fvgui.cli import main
image = "set/p0/left-index/visit-1/1.pgm"
sys.exit(any(main(line.split()) for line in (
    "import set --vault v",
    f"verify --person p0 {image} --vault v",
    f"compare {image} {image} --figure f.pdf",
    "evaluate set --report r.html",
    "backup b.zip --vault v",
    "doctor",
)))
"""


def test_no_command_opens_a_connection_and_the_window_loads_no_network_module(tmp_path):
    collection(tmp_path / "set", visits=(2,))
    run = subprocess.run([sys.executable, "-c", WATCHED], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, "NETWORK" in run.stdout) == (0, False), run.stderr
    sources = (Path(__file__).parents[1] / "fvgui").rglob("*.py")
    assert not [path for path in sources if "QtNetwork" in path.read_text("utf-8")]


def test_an_earlier_backup_opens_with_the_old_code_alone(people, engine, tmp_path):
    old = people.access.recovery_code()
    people.copies.backup(tmp_path / "before.zip")
    new = people.access.replace_code()
    with pytest.raises(FvguiError):
        People(tmp_path / "wrong", engine).copies.restore(tmp_path / "before.zip", new)
    (restored := People(tmp_path / "restored", engine)).copies.restore(tmp_path / "before.zip", old)
    assert present(restored, "Ana", 1).accepted


def test_the_newest_eight_learned_images_are_kept(people):
    learned = sum(present(people, "Ana", 1, placement).improved for placement in range(3, 15))
    assert learned > len(people.register.record(ANA).learned_images) == MAX_LEARNED == 8
