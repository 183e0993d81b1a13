import pytest
from cv2_enumerate_cameras.camera_info import CameraInfo

from fvgui.capture.camera import Camera
from fvgui.capture.catalog import find_devices, source_for
from fvgui.capture.source import SourceKind
from fvgui.domain.errors import FvguiError
from tests.capture.scripted_usb import ADDRESS, ID, NAME, PRODUCT, VENDOR, ScriptedSensor


def test_listing_names_a_sensor_without_taking_it_from_its_driver(monkeypatch):
    device = ScriptedSensor().install(monkeypatch)
    assert [(each.id, each.name) for each in find_devices().sensors] == [(ID, NAME)]
    assert (device.driver_on, device.handles) == ({0, 1}, 0)


def test_an_isochronous_sensor_goes_to_opencv(monkeypatch):
    ScriptedSensor(is_isochronous=True).install(monkeypatch)
    with pytest.raises(FvguiError, match=r"isochronously.*camera driver"):
        source_for(ADDRESS)
    listed = [CameraInfo(4, NAME, None, VENDOR, PRODUCT, 0)]
    monkeypatch.setattr("fvgui.capture.catalog._SystemCamera", Camera)
    monkeypatch.setattr("fvgui.capture.camera.enumerate_cameras", lambda backend: listed)
    assert (source_for(ADDRESS).kind, source_for(ADDRESS).plugged.number) == (SourceKind.CAMERA, 4)
    assert [each.kind for each in find_devices().sensors] == [SourceKind.CAMERA]


def test_a_sensor_may_be_named_before_it_is_plugged_in(monkeypatch):
    ScriptedSensor().install(monkeypatch).is_plugged = False
    assert source_for("USB:0x1209:1").id == ADDRESS


@pytest.mark.parametrize(
    ("address", "cause"),
    [("camera:x", "not like camera:0"), ("usb:12", "not like"), ("none.mp4", "not exist"), (".", "no image")],
)
def test_a_bad_source_is_an_error_and_never_the_demo(monkeypatch, tmp_path, address, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FvguiError, match=cause):
        source_for(address)
