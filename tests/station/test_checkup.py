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
from tests.videos import RATE, lifted, noisy, on_paper, resting, write_video


@pytest.fixture
def check(capsys):
    def check(source):
        assert main(["doctor", "--source", str(source), "--json"]) == 0
        findings = json.loads(capsys.readouterr().out)["sensor_check"]
        return {each["topic"]: each["words"] for each in findings if each["is_good"] is False}, len(findings)

    return check


def test_a_good_sensor_needs_no_change_and_keeps_its_exposure(check, monkeypatch):
    device = ScriptedSensor().install(monkeypatch)
    device.picture = image(1)
    assert check(ADDRESS) == ({}, 7)
    exposure = load_settings(source_for(ADDRESS)).levels[Control.EXPOSURE]
    assert 0.45 < exposure / 100 * np.percentile(image(1)[90:150], 95) / 255 < 0.95
    assert not People().exists


def test_an_exposure_that_does_nothing_is_named(check, monkeypatch):
    device = ScriptedSensor().install(monkeypatch)
    monkeypatch.setattr(ScriptedSensor, "exposure", 150)
    device.picture = image(1)
    assert "ignores its control" in check(ADDRESS)[0]["Exposure"]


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
        ("Finger", lambda: lifted(2), RATE),
    ],
)
def test_each_fault_is_named_alone(check, tmp_path, topic, frames, rate):
    assert list(check(write_video(tmp_path / "clip.mkv", noisy(frames()), rate=rate))[0]) == [topic]
