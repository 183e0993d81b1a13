"""Which camera an address names, and whose settings it gets. No camera is opened here: rig/ does that."""

import sys
from types import SimpleNamespace

import pytest

from fvgui.capture.catalog import find_devices, source_for
from fvgui.capture.settings import DeviceSettings, load_settings, save_settings
from fvgui.capture.source import SourceError
from fvgui.cli import main
from tests.capture.sysfs_tree import SysfsTree

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="V4L2")
MODEL = "camera:1d6b:0102:Vein camera"
MIRRORED, TURNED = DeviceSettings(flip=True), DeviceSettings(quarter_turns=1)


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setattr("fvgui.capture.catalog.list_usb_devices", list)
    return SysfsTree(tmp_path, monkeypatch)


def ids():
    return [each.id for each in find_devices().sensors]


def number_of(source):
    source.locate()
    return source.plugged.number


def saved_by_an_earlier_release(device_id, settings):
    save_settings(SimpleNamespace(id=device_id, settings_ids=[device_id]), settings)


@pytest.mark.parametrize(("serial", "place"), [("S1", "S1"), ("", "usb-0000:00:14.0-1")])
def test_an_id_is_the_same_alone_and_beside_a_twin(tree, serial, place):
    tree.plug(40, port=1, serial=serial)
    assert ids() == [f"{MODEL}@{place}"]
    tree.plug(30, port=2, serial=serial and "S2")
    assert ids()[1:] == [f"{MODEL}@{place}"]


@pytest.mark.parametrize("serials", [("", ""), ("S1", "S2"), ("0001", "0001")], ids=str)
def test_a_twin_never_takes_the_place_of_an_unplugged_camera(tree, serials):
    tree.plug(40, port=1, serial=serials[0])
    source = source_for("camera:40")
    tree.plug(42, port=2, serial=serials[1])
    assert (number_of(source), len(set(ids()))) == (40, 2)
    tree.unplug(40)
    with pytest.raises(SourceError, match="unplugged"):
        source.locate()
    tree.plug(44, port=1, serial=serials[0])
    assert number_of(source) == 44


def test_the_usb_2_and_usb_3_ports_of_one_number_are_two_places(tree):
    tree.plug(40, port=1, bus=1)
    tree.plug(42, port=1, bus=2)
    assert len(set(ids())) == 2


def test_a_serial_number_is_followed_to_another_port(tree):
    tree.plug(40, port=1, serial="S1")
    save_settings(source := source_for("camera:40"), MIRRORED)
    tree.unplug(40)
    tree.plug(42, port=3, serial="S1")
    assert (number_of(source), load_settings(source_for("camera:42"))) == (42, MIRRORED)


def alone_on(tree, port, saving=None, serial=""):
    """The settings that a camera finds on a port, before it saves any and is unplugged."""
    tree.plug(40, port=port, serial=serial)
    found = load_settings(source := source_for("camera:40"))
    if saving:
        save_settings(source, saving)
    tree.unplug(40)
    return found


def test_a_camera_without_a_serial_number_brings_its_settings_to_another_port(tree):
    saved_by_an_earlier_release(MODEL, TURNED)
    assert alone_on(tree, 1, MIRRORED) == TURNED
    assert [alone_on(tree, 2), alone_on(tree, 3)] == [MIRRORED, MIRRORED]
    tree.plug(40, port=2)
    tree.plug(42, port=4)
    assert [load_settings(source_for(f"camera:{number}")) for number in (40, 42)] == [MIRRORED, TURNED]


@pytest.mark.parametrize("other", [TURNED, DeviceSettings(flip=True, check_pulse=False)])
def test_a_new_port_gets_no_settings_where_two_ports_disagree(tree, other):
    alone_on(tree, 1, MIRRORED)
    alone_on(tree, 2, other)
    assert [alone_on(tree, port) for port in (1, 2, 3)] == [MIRRORED, other, DeviceSettings()]


def test_a_camera_with_a_serial_number_gives_and_takes_no_settings(tree):
    alone_on(tree, 1, TURNED, "S1")
    assert alone_on(tree, 2, MIRRORED) == alone_on(tree, 3, serial="S2") == DeviceSettings()


def test_cameras_that_share_a_serial_number_keep_their_settings_when_alone(tree):
    tree.plug(40, port=1, serial="0001")
    tree.plug(42, port=2, serial="0001")
    first, second = ids()
    save_settings(source_for(first), MIRRORED)
    tree.unplug(42)
    assert (load_settings(source_for("camera:40")), number_of(source_for(first))) == (MIRRORED, 40)
    with pytest.raises(SourceError, match="unplugged"):
        source_for(second).locate()


def test_a_laptops_two_cameras_stay_apart_under_new_numbers(tree):
    tree.plug(40, port=1, interface=0)
    tree.plug(42, port=1, interface=2)
    colour, infrared = find_devices().sensors
    assert (colour.name, infrared.name) == ("Vein camera (#1)", "Vein camera (#2)")
    tree.unplug(40)
    tree.plug(30, port=1, interface=2)
    assert number_of(infrared) == 30
    with pytest.raises(SourceError, match="unplugged"):
        colour.locate()


@pytest.mark.parametrize(
    ("former", "serial", "has_twin"),
    [("", "S1", False), ("", "S1", True), ("@S1", "S1", False), ("@usb-0000:00:14.0-1", "", True)],
)
def test_settings_that_0_3_0_saved_apply_and_a_change_reaches_no_twin(tree, former, serial, has_twin):
    saved_by_an_earlier_release(MODEL + former, MIRRORED)
    tree.plug(40, port=1, serial=serial)
    if has_twin:
        tree.plug(42, port=2)
    source = source_for("camera:40")
    assert load_settings(source) == MIRRORED
    save_settings(source, TURNED)
    tree.plug(44, port=3)
    assert (load_settings(source), load_settings(source_for("camera:44")) != TURNED) == (TURNED, True)


def test_an_id_from_0_3_0_opens_its_camera_unless_it_fits_two(tree):
    tree.plug(40, port=1, interface=0)
    tree.plug(42, port=1, interface=2)
    assert number_of(source_for(f"{MODEL}@#2")) == 42
    tree.unplug(40)
    tree.plug(40, port=1, serial="S1")
    assert source_for(MODEL).id == f"{MODEL}@S1"
    tree.plug(42, port=2, serial="S2")
    with pytest.raises(SourceError, match=r"fits 2 cameras.*@S1.*@S2"):
        source_for(MODEL)


def test_an_unplugged_camera_is_set_by_its_id_rather_than_by_a_number(tree, capsys):
    assert main(["sensor", "--source", "camera:40", "--pulse", "on", "--crop", "9", "0", "0", "0"]) == 0
    assert "not plugged in" in capsys.readouterr().err
    assert main(["sensor", "--source", f"{MODEL}@S1", "--pulse", "off"]) == 0
    tree.plug(40, port=1, serial="S1")
    assert load_settings(source_for("camera:40")) == DeviceSettings(check_pulse=False)
