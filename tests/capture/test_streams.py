"""Pipes and iterables, from the producer to the verdict."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import closing

import numpy as np
import pytest

import fvgui
from fvgui.capture.catalog import source_for
from fvgui.capture.read_ahead import FrameClock, Pace, Slip
from fvgui.capture.source import SourceError
from fvgui.capture.streams import IterableFrames, StandardInput
from fvgui.cli import main
from fvgui.station import feed as feeds
from fvgui.station.feed import feed_for
from tests.capture.ffmpeg import convert, ffmpeg_line
from tests.videos import RATE, lifted, noisy, on_paper, resting, video

HEADER = f"YUV4MPEG2 W320 H240 F{RATE}:1 Cmono\n".encode()


def y4m(frames):
    return b"".join(b"FRAME\n" + frame.tobytes() for frame in frames)


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    """Ana, a stranger, and a print of Ana's finger."""
    return video(
        tmp_path_factory.mktemp("door") / "door.mkv", resting(1, seconds=4), on_paper(7), on_paper(1)
    )


@pytest.fixture
def piped(monkeypatch):
    """Sends bytes to standard input. The pipe then ends, or stays open and silent."""
    reading, writing = os.pipe()
    is_over, threads = threading.Event(), []
    monkeypatch.setattr(StandardInput, "_shared_reader", None)

    def piped(data, stays_open=False):
        def send():
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(data)
                pipe.flush()
                is_over.wait(60 * stays_open)

        threads.append(threading.Thread(target=send, daemon=True))
        threads[0].start()

    with os.fdopen(reading) as standard_input:
        monkeypatch.setattr(sys, "stdin", standard_input)
        yield piped
        is_over.set()
        if reader := StandardInput._shared_reader:
            reader.stop()
        while os.read(reading, 1 << 20):
            pass


def run(capsys, people, *words):
    status = main([*words, "--person", "Ana", "--no-improve", "--json", "--vault", str(people.path)])
    out, err = capsys.readouterr()
    rows = [row for row in map(json.loads, out.splitlines()) if "error" not in row]
    return status, [(each["decision"], each["score"]) for each in rows], err


def test_a_video_piped_from_ffmpeg_gives_the_verdicts_of_its_file(people, door, capsys):
    _, verdicts, _ = run(capsys, people, "watch", "--source", str(door))
    assert [decision for decision, _ in verdicts] == ["accept", "reject", "retry"]
    line = [
        sys.executable,
        "-m",
        "fvgui",
        "watch",
        "--source",
        "-",
        "--person",
        "Ana",
        "--no-improve",
        "--json",
    ]
    with subprocess.Popen(ffmpeg_line(door, "-c copy -f matroska"), stdout=subprocess.PIPE) as ffmpeg:
        watch = subprocess.run(
            [*line, "--vault", people.path], stdin=ffmpeg.stdout, capture_output=True, text=True
        )
    assert [
        (each["decision"], each["score"]) for each in map(json.loads, watch.stdout.splitlines())
    ] == verdicts
    assert (watch.returncode, watch.stderr.splitlines()[-1]) == (0, "Standard input has ended.")


@pytest.mark.parametrize(
    ("options", "more"),
    [("-f yuv4mpegpipe -pix_fmt gray12le -strict -1", []), ("-f mjpeg -q:v 1 -qmin 1", ["--fps", str(RATE)])],
)
def test_other_kinds_of_stream_give_an_accept(people, door, piped, capsys, tmp_path, options, more):
    piped(convert(door, f"-t 5 {options}", tmp_path / "stream").read_bytes())
    assert run(capsys, people, "verify", "--source", "-", *more)[0] == 0


ARRIVAL = y4m(noisy(lifted() + resting(1, seconds=1)))
"""Ana's finger, for too short a time to show a pulse."""
RUBBISH = np.random.default_rng(0).bytes(300_000)


@pytest.mark.parametrize(
    ("data", "status", "words"),
    [
        (b"", 2, "ended before it sent anything"),
        (RUBBISH, 2, "something that is not video"),
        (HEADER, 2, "ended with no frame"),
        (b"YUV4MPEG2 W30000 H30000 F30:1 Cmono\nFRAME\n" + RUBBISH, 2, "Standard input"),
        (HEADER + ARRIVAL + RUBBISH, 2, "breaks off in data that is not video"),
        (HEADER + ARRIVAL[:-999], 3, ""),
        (HEADER + y4m(noisy(lifted())), 3, "Standard input has ended"),
    ],
    ids=["empty", "rubbish", "no frame", "huge", "rubbish after a finger", "cut", "ended"],
)
def test_a_bad_stream_is_named_and_never_an_accept(people, piped, capsys, data, status, words):
    piped(data)
    got_status, verdicts, messages = run(capsys, people, "verify", "--source", "-")
    assert (got_status, words in messages) == (status, True), messages
    assert all(decision == "retry" for decision, _ in verdicts)


def test_a_stall_is_named_and_ends_the_placement_with_a_retry(people, piped, capsys):
    piped(HEADER + ARRIVAL, stays_open=True)
    status, _, messages = run(capsys, people, "verify", "--source", "-")
    assert (status, "has stalled" in messages) == (3, True)


def test_a_timeout_runs_while_nothing_comes(people, piped, capsys):
    piped(b"", stays_open=True)
    assert run(capsys, people, "verify", "--source", "-", "--timeout", "0.5")[0] == 3


def test_the_stream_is_not_read_as_a_passphrase(people, piped, capsys):
    people.access.set_passphrase("correct horse battery")
    piped(HEADER + ARRIVAL)
    status, _, messages = run(capsys, people, "verify", "--source", "-")
    assert (status, "--passphrase-file" in messages) == (2, True)


@pytest.fixture
def named_pipe(tmp_path):
    """Its path, and a function that waits for a reader and sends it bytes."""
    if sys.platform != "win32":
        os.mkfifo(path := tmp_path / "camera")
        return str(path), path.write_bytes
    import _winapi

    path = rf"\\.\pipe\fvgui-{os.getpid()}-{tmp_path.name}"
    handle = _winapi.CreateNamedPipe(
        path, _winapi.PIPE_ACCESS_DUPLEX, 0, 1, 1 << 16, 1 << 16, 0, _winapi.NULL
    )

    def send(data):
        _winapi.ConnectNamedPipe(handle)
        _winapi.WriteFile(handle, data)
        _winapi.CloseHandle(handle)

    return path, send


def test_a_named_pipe_waits_for_its_writer(people, named_pipe, capsys):
    path, send = named_pipe
    data = HEADER + y4m(noisy(lifted() + resting(1, seconds=5)))
    threading.Thread(target=send, args=(data,), daemon=True).start()
    assert run(capsys, people, "watch", "--source", path)[1][0][0] == "accept"


def test_a_url_is_refused_with_the_way_to_pipe_it_and_without_its_password():
    with pytest.raises(SourceError, match=r"ffmpeg .* -i URL .* \| fvgui --source -") as refusal:
        source_for("rtsp://ana:secret@camera.invalid/1")
    assert "secret" not in str(refusal.value)


def test_the_api_takes_frames_in_a_buffer_that_is_filled_again_and_shows_a_kiosk_what_to_draw(people):
    def camera():
        buffer = np.empty((240, 320, 3), np.uint8)
        for number, frame in enumerate(noisy(lifted() + resting(1, seconds=5))):
            buffer[:] = frame[..., None]
            yield 1e6 + number / RATE, buffer

    views = []
    with fvgui.open_vault(people.path).open_source(camera(), on_view=views.append) as sensor:
        assert sensor.verify("Ana").accepted
        last = sensor.view
    assert (views[0].outline, views[0].pulse_progress, views[0].frame.shape) == (None, 0, (240, 320))
    assert (last.pulse_progress, last.outline.shape[1], len(last.pulse_wave) > 30) == (1, 2, True)
    assert any(0 < view.pulse_progress < 1 for view in views)
    assert (views[0].hint_code, views[-2].hint_code) == ("no-finger", "wait-for-pulse")


def test_a_still_repeated_in_a_list_needs_a_pulse_like_any_sensor(people):
    with fvgui.open_vault(people.path).open_source(noisy(lifted() + on_paper(1, seconds=3))) as sensor:
        assert [verdict.decision for verdict in sensor.verdicts("Ana")] == ["retry"]


def failing():
    yield np.zeros((240, 320), np.uint8)
    raise OSError("the cable")


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        (failing(), "failed: OSError.*the cable"),
        ([np.zeros((240, 320))], "uint8 or uint16"),
        (["a.png"], "is not an image"),
        ([(np.zeros((9, 9), np.uint8), 0.0)], r"pairs of \(seconds, frame\)"),
        ([], "no frame"),
        (7, "not int"),
    ],
)
def test_a_bad_iterable_is_named(people, frames, words):
    with (
        pytest.raises(fvgui.FvguiError, match=words),
        fvgui.open_vault(people.path).open_source(frames) as sensor,
    ):
        sensor.verify("Ana")


def numbered(count, interval=0.0):
    """Tiny frames that hold their own number, 30 a second by their times."""
    started = time.perf_counter()
    for number in range(count):
        time.sleep(max(0.0, started + number * interval - time.perf_counter()))
        yield number / 30, np.full((8, 8), 30_000 + number, np.uint16)


def numbers(frames):
    return [int(frame.image[0, 0]) - 30_000 for frame in frames]


def test_a_recorded_stream_waits_for_its_reader_and_loses_no_frame():
    with closing(feed_for(IterableFrames(numbered(700)), print)) as feed:
        taken = [numbers(feed.take())]
        time.sleep(0.7)
        assert feed.source.reader.waiting < 310
        while not feed.has_ended:
            taken.append(numbers(feed.take()))
    assert [each for each in taken if each] == [[number] for number in range(700)]


def test_a_live_stream_gives_no_frame_from_before_the_question():
    with closing(feed_for(IterableFrames(numbered(9999, 1 / 30)), print)) as feed:
        while not (first := feed.take()):
            pass
        time.sleep(2.5)
        later = feed.take()
    assert numbers(later)[0] > 45
    assert later[0].breaks > first[0].breaks


def test_each_question_to_a_live_stream_waits_its_own_time(people):
    def empty_sensor():
        for seconds, _ in numbered(9999, 1 / 30):
            sent.append(seconds)
            yield seconds, np.full((48, 64), 6, np.uint8)

    sent = []
    with fvgui.open_vault(people.path).open_source(empty_sensor()) as sensor:
        assert sensor.verify("Ana", timeout=1.2).cause == "timeout"
        time.sleep(2)
        asked_at = sent[-1]
        assert sensor.verify("Ana", timeout=1.2).cause == "timeout"
        assert sent[-1] - asked_at > 1.1


def test_a_live_stream_whose_times_are_made_up_is_timed_by_the_clock():
    with closing(feed_for(IterableFrames(numbered(30, interval=0.1)), print)) as feed:
        times = []
        while not feed.has_ended:
            times += [frame.time for frame in feed.take()]
    assert np.diff(times[-8:]).mean() == pytest.approx(0.1, rel=0.2)


@pytest.mark.parametrize(
    ("waits", "idle_share", "stretch"),
    [
        ([0.1], 1, 2.5),
        ([0.05], 1, 1.25),
        ([0.04], 1, 1),
        ([0.12, 0, 0], 1, 1),
        ([0.04] * 99 + [9], 1, 1),
        ([0.1], 0.1, 1),
    ],
    ids=["10 a second", "20 a second", "true", "in bursts", "one stall", "slowly computed"],
)
def test_times_stamped_at_25_a_second_are_stretched_only_if_they_are_off(waits, idle_share, stretch):
    slip = Slip()
    for number in range(102):
        took = waits[number % len(waits)]
        slip.note(1 / 25, took, idle_share * took)
    assert slip.stretch == pytest.approx(stretch)


def test_frames_after_a_stall_are_later_by_its_length(monkeypatch):
    monkeypatch.setattr(feeds, "SILENCE_SECONDS", 0.2)
    resume = threading.Event()

    def stalling():
        for seconds, frame in numbered(4):
            resume.wait(20 * (seconds > 0.05))
            yield seconds, frame

    with closing(feed_for(IterableFrames(stalling()), print)) as feed:
        frames = []
        while not feed.has_ended:
            frames += feed.take()
            if feed.fault:
                resume.set()
    assert (numbers(frames), feed.fault, feed.faults) == ([0, 1, 2, 3], None, 2)  # The stall and the end.
    assert frames[2].time - frames[1].time > 0.2


@pytest.mark.parametrize(
    ("waits", "has_times", "is_live"),
    [
        ([1 / 30], True, True),
        ([0.1, 0, 0], True, True),
        ([0.01], True, False),
        ([0.001] * 50 + [9], True, False),
        ([1 / 60], False, True),
        ([0.004], False, False),
    ],
    ids=["steady", "in bursts", "thrice as fast", "one stall", "60 a second", "fast and bare"],
)
def test_liveness_goes_by_the_pace(waits, has_times, is_live):
    pace = Pace()
    for number in range(60):
        pace.note(number / 30, waits[number % len(waits)], waits[number % len(waits)])
    assert pace.is_live(has_times) is is_live


def test_times_rise_whatever_a_stream_claims():
    clock = FrameClock()
    times = [clock.advance(own, 0.1) for own in (50, 50.5, 50.5, None, 3, 4)]
    assert times == pytest.approx([0, 0.5, 0.6, 0.7, 0.8, 1.8])
