import json
import sys

import pytest

import fvgui
from fvgui.capture.catalog import find_devices, source_for
from fvgui.capture.drivers import installed_drivers
from fvgui.cli import main

DRIVER = """
import time
import numpy as np
from fvgui import Capabilities, Source
from tests.fingers import image
from tests.videos import with_pulse

class Acme(Source):
    name = "Acme vein camera"

    def open(self, mode=None):
        self.buffer, self.random = np.empty((240, 320, 3), np.uint8), np.random.default_rng(0)
        return Capabilities()

    def read(self):
        time.sleep(1 / 30)
        self.seconds = time.perf_counter() + 500
        light = with_pulse(image(1, 3), self.seconds) + 3 * self.random.random((240, 320), np.float32)
        self.buffer[:] = light.clip(0, 255)[..., None]
        return self.buffer

    def close(self):
        raise OSError("already closed")
"""
ENTRY_POINTS = "[fvgui.sources]\nacme = acme_camera:Acme\nbroken = missing_module:X\nwrong = builtins:dict\n"


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """As pip leaves it."""
    (record := tmp_path / "site" / "acme_camera-1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-camera\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(ENTRY_POINTS)
    (record.parent / "acme_camera.py").write_text(DRIVER)
    monkeypatch.syspath_prepend(record.parent)
    installed_drivers.cache_clear()
    yield
    installed_drivers.cache_clear()
    sys.modules.pop("acme_camera", None)


def test_an_installed_driver_is_listed_and_a_broken_one_says_why(capsys):
    assert main(["devices", "--json"]) == 0
    rows = {each["source"]: each for each in map(json.loads, capsys.readouterr().out.splitlines())}
    assert (rows["driver:acme"]["name"], rows["driver:acme"]["usable"]) == ("Acme vein camera", True)
    assert "missing_module" in rows["driver:broken"]["note"]
    assert "no fvgui.Source" in rows["driver:wrong"]["note"]
    assert "driver:acme" in [each.id for each in find_devices().sensors]
    with pytest.raises(fvgui.FvguiError, match="not installed"):
        source_for("driver:other")


def test_a_driver_gives_an_accept_by_its_address_and_as_an_object(people):
    from acme_camera import Acme

    for source in ("driver:acme", Acme()):
        with fvgui.open_vault(people.path).open_source(source) as sensor:
            assert sensor.verify("Ana", improve=False, timeout=30).accepted
