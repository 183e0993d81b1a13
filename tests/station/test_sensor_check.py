import json

import cv2
import numpy as np
import pytest

from fvgui.capture.catalog import source_for
from fvgui.capture.settings import load_settings
from fvgui.capture.source import Control
from fvgui.cli import main
from fvgui.people.people import People
from tests.capture.scripted_usb import ADDRESS, ScriptedSensor
from tests.fingers import image
from tests.videos import RATE, UNCOMPRESSED, lifted, noisy, on_paper, resting, video, write_video


@pytest.fixture
def check(capsys, monkeypatch):
    monkeypatch.setattr("fvgui.station.sensor_check.NEXT_PLACEMENT_SECONDS", 1.5)

    def check(source):
        assert main(["doctor", "--source", str(source), "--json"]) == 0
        findings = json.loads(capsys.readouterr().out)["sensor_check"]
        return {each["topic"]: each["words"] for each in findings if each["is_good"] is False}, len(findings)

    return check


def test_a_good_sensor_needs_no_change_and_keeps_its_exposure(check, monkeypatch):
    device = ScriptedSensor().install(monkeypatch)
    device.picture = image(1)
    assert check(ADDRESS) == ({}, 11)
    exposure = load_settings(source_for(ADDRESS)).levels[Control.EXPOSURE]
    assert 0.45 < exposure / 100 * np.percentile(image(1)[90:150], 95) / 255 < 0.95
    assert not People().access.exists


def test_an_exposure_that_does_nothing_is_named(check, monkeypatch):
    device = ScriptedSensor().install(monkeypatch)
    monkeypatch.setattr(ScriptedSensor, "light", 150)
    device.picture = image(1)
    assert "ignores its control" in check(ADDRESS)[0]["Exposure"]


def test_a_lamp_that_is_dimmed_by_pulses_is_named(check, tmp_path):
    rows = np.arange(240)[:, None]
    stay = resting(1, seconds=4)
    banded = [each * (1 - 0.1 * ((rows + 5 * index) % 14 < 7)) for index, each in enumerate(stay)]
    changes = check(write_video(tmp_path / "clip.mkv", noisy(banded), UNCOMPRESSED, RATE))[0]
    assert "dimmer" in changes["Light"]


@pytest.mark.parametrize("name", ["lamp-bands-a.png", "lamp-bands-b.png"])
def test_the_dimmer_is_named_on_a_real_finger(check, real_data, name):
    assert "dimmer" in check(real_data / "cases/refused" / name)[0]["Light"]


def test_mains_flicker_in_a_video_is_named(check, tmp_path):
    rows = np.arange(240)[:, None] / 240
    stay = resting(1, seconds=5)
    lit = [each * (1 + 0.03 * np.sin(2 * np.pi * (100 * n / RATE + 3 * rows))) for n, each in enumerate(stay)]
    changes = check(write_video(tmp_path / "clip.mkv", noisy(lit), UNCOMPRESSED, RATE))[0]
    assert "flickers with the mains" in changes["Light"]


def grainy(picture):
    return picture + np.random.default_rng(int(picture.sum())).normal(0, 4.5, picture.shape)


@pytest.mark.parametrize(
    ("topic", "frames", "rate"),
    [
        ("Focus", lambda: [cv2.GaussianBlur(each, (0, 0), 5) for each in resting(1, seconds=4)], RATE),
        ("Noise", lambda: list(map(grainy, resting(1, seconds=4))), RATE),
        (
            "Framing",
            lambda: [cv2.resize(each, (112, 84), interpolation=3) for each in resting(1, seconds=4)],
            RATE,
        ),
        ("Frames", lambda: on_paper(1), 6),
        ("Pulse", lambda: on_paper(1, seconds=9), RATE),
    ],
)
def test_each_fault_is_named_alone(check, tmp_path, topic, frames, rate):
    assert list(check(write_video(tmp_path / "clip.mkv", noisy(frames()), UNCOMPRESSED, rate))[0]) == [topic]


def without_veins(picture):
    """Blurred inside the finger alone, as if it were lit by visible light."""
    smooth = picture.copy()
    smooth[80:160] = cv2.GaussianBlur(picture[80:160], (0, 0), 9)
    return smooth


@pytest.mark.parametrize(
    ("frames", "topics"),
    [
        (lambda: list(map(without_veins, resting(1, seconds=4))), {"Veins"}),
        (lambda: lifted(2), {"Veins", "Finger"}),
    ],
    ids=["blurred away", "black"],
)
def test_where_no_veins_show_the_likely_causes_are_named(check, tmp_path, frames, topics):
    changes = check(write_video(tmp_path / "clip.mkv", noisy(frames()), UNCOMPRESSED, RATE))[0]
    assert topics <= set(changes) <= topics | {"Focus"}
    assert all(cause in changes["Veins"] for cause in ("infrared-cut filter", "room light", "850 nm"))


@pytest.mark.parametrize(
    ("fingers", "is_good", "words"),
    [
        ((1, 1, 1, 2), True, "+0."),
        ((1, 1, 1, 1), False, "strangers may pass"),
        ((1, 3, 1, 2), False, "did not match itself"),
        ((1, 1, 1), None, "three times"),
    ],
)
def test_the_last_step_shows_the_margin(capsys, tmp_path, fingers, is_good, words):
    stays = [resting(finger, number, 0.6 if number else 3.6) for number, finger in enumerate(fingers)]
    assert main(["doctor", "--source", str(video(tmp_path / "clip.mkv", *stays)), "--json"]) == 0
    output, prompts = capsys.readouterr()
    margin = json.loads(output)["sensor_check"][-1]
    assert (margin["topic"], margin["is_good"], words in margin["words"]) == ("Margin", is_good, True)
    assert prompts.index("a second time") < prompts.index("a third time") < prompts.index("a different one")


def test_a_video_that_ends_at_once_is_not_blamed_on_a_cable(check, tmp_path):
    assert check(write_video(tmp_path / "clip.mkv", [image(1)]))[0] == {"Frames": "clip.mkv has ended."}
