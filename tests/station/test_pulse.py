"""Whole videos of synthetic fingers, through the station."""

import json
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest

import fvgui
from fvgui.capture.source import Capabilities, Control, Level, Source, SourceKind
from fvgui.cli import main
from fvgui.domain.verdict import Claim
from fvgui.engine.pulse import SURE, PulseReader
from fvgui.engine.small_frames import SmallFrame, small_copy
from fvgui.station.events import VerifyRequest
from fvgui.station.station import Station
from fvgui.synthetic.camera import AutoExposure, Camera, Codec, Mains, RunningCamera
from fvgui.synthetic.pulses import beat
from tests.fingers import ANA, contents, image
from tests.videos import CLEAN, DIM, RATE, lifted, noisy, on_paper, resting, video, with_pulse

TIMES = np.arange(9 * RATE) / RATE
BEATS = beat(1.2 * TIMES + 0.05 * np.sin(TIMES))


@pytest.fixture
def watch(people, tmp_path):
    def watch(path, **choices):
        with fvgui.open_vault(people.path).open_source(path) as sensor:
            return [(each.decision, each.liveness) for each in sensor.verdicts("Ana", **choices)]

    return lambda *stays: watch(
        stays[0] if hasattr(stays[0], "suffix") else video(tmp_path / "v.mkv", *stays)
    )


def shifted(picture, right, down=0.0):
    move = np.float32([[1, 0, right], [0, 1, down]])
    return cv2.warpAffine(picture.astype(np.float32), move, (320, 240), borderMode=cv2.BORDER_REPLICATE)


def test_only_an_accept_waits_and_the_log_says_what_was_seen(watch, people):
    verdicts = watch(resting(1), on_paper(9), on_paper(1, 4), on_paper(1, 5, seconds=9))
    assert verdicts == [("accept", "pulse"), ("reject", "unchecked"), *[("retry", "no-pulse")] * 2]
    assert [(each.decision, each.liveness) for each in people.logs.attempts()[::-1]] == verdicts
    assert people.logs.attempts()[0].score is None


UNEVEN_LIGHT = np.linspace(0.6, 1.4, 320, dtype=np.float32)
TRICKS = {
    "waggled": lambda: [shifted(image(1, 3), 1.5 * each, each) * UNEVEN_LIGHT for each in BEATS],
    "lamp in a sine": lambda: [image(1, 3) * (1 + 0.01 * np.sin(7 * time)) for time in TIMES],
    "exposure steps": lambda: [image(1, 3) * (1 + 0.02 * (int(2.4 * time) % 2)) for time in TIMES],
    "paper, then another's finger": lambda: on_paper(1) + resting(9, seconds=5),
    "a moment of life, then paper": lambda: resting(1, seconds=0.7) + on_paper(1, seconds=8),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_is_neither_accepted_nor_learned(watch, people, trick):
    before = contents(people.path / "fingers") | contents(people.path / "imprints")
    assert watch(TRICKS[trick]()) == [("retry", "no-pulse")]
    assert contents(people.path / "fingers") | contents(people.path / "imprints") == before


def test_a_living_finger_does_not_vouch_for_the_print_that_follows_it(watch):
    assert watch(resting(9, seconds=3) + on_paper(1, seconds=3)) == [("reject", "unchecked")]


@pytest.fixture
def filmed(people, tmp_path):
    def filmed(scene, seconds, **faults):
        """The verdicts on what a camera with these faults makes of a scene."""
        camera, path = replace(CLEAN, **faults), tmp_path / "film.mkv"
        frames = replace(camera, codec=Codec.LOSSLESS).film(scene, seconds, np.random.default_rng(0))
        camera.save(frames, path)
        with fvgui.open_vault(people.path).open_source(path) as sensor:
            return list(sensor.verdicts("Ana"))

    return filmed


def living(time):
    return with_pulse(image(1, 3), time)


@pytest.mark.parametrize(
    "faults",
    [
        {"rate": 10},
        {"rate": 60, "codec": Codec.MJPEG},
        {"mains": Mains(0.04, 100.1)},
        {"tremor": 0.7},
        {"dropped": 0.3},
        {"auto_exposure": AutoExposure(0.1)},
        {"auto_exposure": AutoExposure(0.04, 0.01, step=0.02, interval=0.8)},
    ],
    ids=str,
)
def test_a_pulse_survives_the_camera_and_the_hand(filmed, faults):
    assert [each.cause for each in filmed(living, 4, **faults)] == ["match"]


def glowing(size, glow, course):
    """A finger whose ground shares so much of its beat."""
    share = np.full((240, 1), glow, np.float32)
    share[50:190] = 1
    return lambda time: image(1, 3) * (1 + np.float32(size * course(time)) * share)


PULSES = (0.008, 72, 0.18), (0.15, 72, 0.18), (0.06, 40, 0.14), (0.03, 180, 0.33)


@pytest.mark.parametrize(
    ("size", "beats", "fall", "glow"),
    [(0.002, 72, 0.18, 0), *((*each, glow) for each in PULSES for glow in (0, 0.6, 1))],
)
def test_weak_strong_slow_and_quick_pulses_pass_though_the_ground_glows(filmed, size, beats, fall, glow):
    def course(time):
        return beat(beats / 60 * time + 0.05 * np.sin(time), fall)

    assert [each.cause for each in filmed(glowing(size, glow, course), 5)] == ["match"]


def recording(path):
    values = np.loadtxt(path) / 100
    return lambda time: np.interp(time, np.arange(len(values)) / 30, values)


@pytest.mark.parametrize("glow", [0, 1])
@pytest.mark.parametrize(
    ("name", "size"), [("fingertips/2-left-03", 1), ("fingertips/4-right-05", 1), ("live/02", 2)]
)
def test_a_real_pulse_passes(filmed, real_data, name, size, glow):
    course = recording(real_data / f"pulse/{name}.txt")
    assert [each.cause for each in filmed(glowing(size, glow, course), 4)] == ["match"]


@pytest.mark.parametrize(("name", "size"), [("02", 1), ("05", 5), ("12", 20)])
def test_a_real_prints_trace_does_not_and_the_light_is_not_blamed(filmed, real_data, name, size):
    [verdict] = filmed(glowing(size, 0, recording(real_data / f"pulse/print/{name}.txt")), 8.2)
    assert (verdict.cause, "changes in the light" in verdict.reason) == ("no-pulse", False)


@pytest.mark.parametrize("codec", [Codec.MJPEG, Codec.H264])
def test_a_codec_makes_no_pulse_and_is_named_if_it_can_erase_one(filmed, codec):
    [verdict] = filmed(lambda _: image(1, 3), 8.2, codec=codec, rate=RATE)
    assert (verdict.cause, "compression" in verdict.reason) == ("no-pulse", codec is Codec.H264)


def test_mains_light_on_a_rolling_shutter_is_no_pulse_and_is_named(filmed):
    [verdict] = filmed(lambda _: image(1, 3), 8.2, mains=Mains(0.04, 121.2), rate=RATE)
    assert (verdict.cause, "changes in the light" in verdict.reason) == ("no-pulse", True)


def test_an_exposure_that_steps_back_against_rising_light_is_no_pulse_in_a_cut_region(filmed):
    region, control = image(1, 3)[62:178, 10:310], AutoExposure(0.004, 0.1, step=0.008)
    [verdict] = filmed(lambda time: region * (1 + 0.01 * time), 8.2, auto_exposure=control)
    assert verdict.cause == "no-pulse"


def test_a_dim_camera_decides_on_the_stack_and_a_nudge_gives_no_second_verdict(filmed):
    def scene(time):
        return shifted(with_pulse(image(1, 3), time, size=0.02), 7 * (time > 2), 5 * (time > 2))

    [verdict] = filmed(scene, 7, **vars(DIM))
    assert (verdict.cause, verdict.probe.image.dtype) == ("match", np.uint16)


def test_on_a_dim_camera_another_finger_lends_no_pulse_between_two_showings_of_a_print(filmed):
    def scene(time):
        is_lent = 1.8 < time < 5
        moved = shifted(with_pulse(image(9, 3), time, size=0.02), 6 * (int(2 * time) % 2))
        return moved if is_lent else image(1, 3)

    assert [each.cause for each in filmed(scene, 8.2, **vars(DIM))] == ["no-pulse"]


def test_fvguis_own_exposure_does_not_hide_a_pulse_on_a_camera_with_gamma(people):
    with Station(people, GammaCamera()) as station:
        verdict = station.verify(VerifyRequest(Claim("Ana")), 20, lambda _words: None)
        assert (verdict.cause, station.source.level.value < 90) == ("match", True)


class GammaCamera(Source):
    """Too bright at first. A new exposure shows two frames late."""

    kind, id, name = SourceKind.CAMERA, "gamma", "Gamma"

    def __init__(self):
        self.level, self.seconds, self._pending = Level(100, 1, 1000), 0.0, [1.0, 1.0]
        self._camera = RunningCamera(Camera(gamma=2.2, noise=1.5), np.random.default_rng(0))

    def open(self, mode=None):
        self._start = time.perf_counter()
        return Capabilities(levels={Control.EXPOSURE: self.level})

    def read(self):
        time.sleep(0.03)
        self.seconds = now = time.perf_counter() - self._start
        self._pending.append(self.level.value / 100)
        scene = 3.6 * living(now) if now > 1 else lifted()[0]
        return self._camera.frame(scene, now, self._pending.pop(0))

    def set_level(self, control, value):
        self.level = replace(self.level, value=value)
        return self.level

    def close(self):
        pass


def test_a_camera_that_lights_every_other_frame_gives_a_pulse(watch):
    frames = [frame * (0.15 if number % 2 else 1) for number, frame in enumerate(resting(1, seconds=5))]
    assert watch(frames) == [("accept", "pulse")]


def test_dropped_frames_are_read_by_their_own_times(engine):
    times = np.sort(np.random.default_rng(0).choice(120, 75, replace=False)) / 30
    frames = noisy([with_pulse(image(1), time) for time in times])
    reader = PulseReader(engine.extract(frames[0]))
    reader.follow(map(SmallFrame, times, map(small_copy, frames)))
    pulse = reader.read()
    # The wave is filtered from the past alone, which delays it by half a point.
    truth = -beat(1.2 * (at := times[0] + (np.arange(len(pulse.wave)) - 0.5) / 30) + 0.05 * np.sin(at))
    assert pulse.logit > SURE
    assert np.corrcoef(pulse.wave, truth)[0, 1] > 0.85


def test_a_timeout_during_the_wait_is_a_logged_retry(people, tmp_path):
    with fvgui.open_vault(people.path).open_source(
        video(tmp_path / "v.mkv", resting(1, seconds=5))
    ) as sensor:
        assert sensor.verify("Ana", timeout=1.2).liveness == "no-pulse"
        assert sensor.verify("Ben").reason.endswith("Nothing was decided.")
    assert [each.liveness for each in people.logs.attempts()] == ["no-pulse"]


def test_an_enrolment_needs_one_pulse_of_its_own(tmp_path):
    vault, prints = fvgui.open_vault(tmp_path / "vault"), [on_paper(1, each) for each in range(6)]
    clip = video(tmp_path / "a.mkv", prints[0], resting(9), *prints[1:])
    with vault.open_source(clip) as sensor, pytest.raises(fvgui.FvguiError, match="4 of 5"):
        sensor.enrol("Ana", "left-index")
    assert vault.fingers().cards == ()
    with vault.open_source(video(tmp_path / "b.mkv", *prints[:5], resting(1, 7))) as sensor:
        assert sensor.enrol("Ana", "left-index").summary.label == ANA


def test_the_check_is_turned_off_for_one_sensor_alone(watch, people, tmp_path):
    watched, other = (video(tmp_path / name, on_paper(1)) for name in ("watched.mkv", "other.mkv"))
    assert main(["sensor", "--source", str(watched), "--pulse", "off"]) == 0
    assert watch(watched) + watch(other) == [("accept", "unchecked"), ("retry", "no-pulse")]
    assert people.logs.attempts()[1].liveness == "unchecked"


def test_evaluate_gives_the_rates_of_a_folder_of_videos(tmp_path, capsys):
    stays = {"Live/1": resting(1), "Live/2": on_paper(2), "Live/3": lifted(), "paper/1": on_paper(1)}
    for name, stay in (stays | {"replay/1": resting(1), "replay/2": on_paper(1)}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        video(tmp_path / f"{name}.mkv", stay)
    assert main(["evaluate", str(tmp_path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["apcer"], found["apcer_by_species"]) == (0.5, {"paper": 0, "replay": 0.5})
    assert (found["bpcer"], found["no_placement"]) == (0.5, ["Live/3.mkv"])
    assert (found["bpnrr"], found["apnrr"], found["live"]) == (pytest.approx(1 / 3), 0, 3)
