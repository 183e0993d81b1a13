import errno
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from usb.core import USBError

from fvgui.capture.catalog import source_for
from fvgui.capture.source import BrokenFrameError, Control, Encoding, Level, Mode, SourceError
from tests.capture.scripted_usb import ADDRESS, CAMERA, NAME, PACKET, SMALL, ScriptedSensor

RAMP = np.add.outer(np.arange(240) // 2, np.arange(320) // 3).astype(np.uint8)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The sensor's clock, which only a test moves. On a busy machine the real one would end a read early."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr("fvgui.capture.uvc.sensor.time", clock)
    return clock


@pytest.fixture
def connect(monkeypatch):
    def connect(**options):
        device = ScriptedSensor(**options).install(monkeypatch)
        device.picture, device.noise = RAMP, 0
        return device, source_for(ADDRESS)

    return connect


@pytest.mark.parametrize(
    ("encoding", "scale", "tolerance"),
    [(Encoding.GREY, 1, 0), (Encoding.GREY_16, 16, 0), (Encoding.YUY2, 1, 0), (Encoding.MJPEG, 1, 2)],
)
def test_streams_every_encoding(connect, encoding, scale, tolerance):
    modes = tuple(Mode(320, 240, each) for each in map(Encoding, ("8-bit", "16-bit", "YUY2", "MJPEG")))
    _, sensor = connect(modes=modes)
    capabilities = sensor.open(Mode(320, 240, encoding))
    assert (capabilities.mode.encoding, capabilities.modes, sensor.name) == (encoding, modes, NAME)
    assert np.abs(sensor.read() - RAMP.astype(int) * scale).max() <= tolerance


@pytest.mark.parametrize("version", [0x0100, 0x0110, 0x0150])
def test_probe_block_has_the_size_of_each_version(connect, version):
    device, sensor = connect(version=version)
    sensor.open()
    assert device.streaming == SMALL


def test_prefers_an_uncompressed_mode_of_moderate_size(connect):
    best = Mode(640, 480, Encoding.GREY_16)
    others = (Mode(640, 480, Encoding.MJPEG), Mode(1920, 1080, Encoding.GREY), Mode(640, 480, Encoding.YUY2))
    _, sensor = connect(modes=(*others, best))
    assert sensor.open(Mode(1, 1, Encoding.GREY)).mode == best


def test_frames_end_at_the_toggle_without_an_end_bit(connect):
    device, sensor = connect()
    device.marks_frame_end = False
    sensor.open()
    assert all(np.array_equal(sensor.read(), RAMP) for _ in range(3))


def test_joins_a_payload_that_a_timeout_cut_in_two(connect, clock):
    device, sensor = connect()
    sensor.open()
    first, *rest = device.payloads(RAMP[::-1].tobytes())

    def until_timeout(timeout):
        clock.now += timeout / 1000
        return first[: 3 * PACKET]

    device.queue.extend([until_timeout, first[3 * PACKET :], *rest])
    assert sensor.read() is None
    assert np.array_equal(sensor.read(), RAMP[::-1])


def test_exposure_and_gain_are_read_back_within_the_devices_range(connect):
    device, sensor = connect()
    assert sensor.open().levels == {Control.EXPOSURE: Level(100, 5, 1000), Control.GAIN: Level(0, 0, 63)}
    assert sensor.set_level(Control.EXPOSURE, 49.7).value == device.exposure == 50
    assert np.array_equal(sensor.read(), RAMP // 2)
    assert sensor.set_level(Control.GAIN, 500).value == 63


def test_streams_from_a_device_without_controls(connect):
    _, sensor = connect(has_controls=False)
    assert sensor.open().levels == {}
    assert np.array_equal(sensor.read(), RAMP)


def test_leaves_the_device_as_it_was_found(connect):
    device, sensor = connect()
    with closing(sensor):
        sensor.open()
        assert (device.driver_on, device.controls[CAMERA, 2][1]) == (set(), 1)
    sensor.close()
    assert (device.driver_on, device.controls[CAMERA, 2][1]) == ({0, 1}, 8)
    assert (device.claimed, device.handles, device.streaming) == (set(), 0, None)


@pytest.mark.parametrize(
    ("encoding", "damage", "cause"),
    [
        (Encoding.GREY, lambda device: setattr(device, "alter", lambda data: data[:-9]), "76,791 bytes"),
        (Encoding.GREY, lambda device: setattr(device, "alter", lambda data: data + b"x"), "76,801 bytes"),
        (Encoding.GREY, lambda device: setattr(device, "extra_flags", 0x40), "transfer error"),
        (Encoding.GREY, lambda device: device.queue.append(b"\x20\x80"), "no valid header"),
        (Encoding.GREY, lambda device: device.queue.append(bytes(1 << 20)), "larger than was agreed"),
        (Encoding.MJPEG, lambda device: setattr(device, "alter", lambda data: data[:-200]), "JPEG"),
    ],
)
def test_a_broken_frame_is_named_and_the_next_is_whole(connect, encoding, damage, cause):
    device, sensor = connect(modes=(Mode(320, 240, encoding),))
    sensor.open()
    damage(device)
    with pytest.raises(BrokenFrameError, match=cause):
        sensor.read()
    device.alter, device.extra_flags = bytes, 0
    assert sensor.read().shape == RAMP.shape


@pytest.mark.parametrize(
    ("field", "error", "remedy"),
    [
        ("open_error", USBError("Access denied", errno=errno.EACCES), "No permission.*udev"),
        ("open_error", NotImplementedError("Operation not supported"), "no driver.*WinUSB"),
        ("claim_error", USBError("Resource busy", errno=errno.EBUSY), "busy in another program"),
    ],
)
def test_explains_why_it_cannot_open(connect, monkeypatch, field, error, remedy):
    monkeypatch.setattr("sys.platform", "linux")
    device, sensor = connect()
    setattr(device, field, error)
    with closing(sensor), pytest.raises(SourceError, match=remedy):
        sensor.open()
    assert (device.driver_on, device.handles) == ({0, 1}, 0)
