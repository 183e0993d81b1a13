import json

import numpy as np
import pytest

from fvgui.capture.catalog import source_for
from fvgui.cli import main
from fvgui.domain.errors import FvguiError
from fvgui.station.events import VerifyRequest
from fvgui.station.recorder import Recorder
from fvgui.station.station import Station
from tests.capture.test_video import played
from tests.videos import RATE, on_paper, resting, video


def record(people, source, folder, kind):
    with Station(people, source_for(str(source))) as station:
        recorder = station.tool = Recorder(folder, kind)
        assert list(station.verdicts(VerifyRequest(), print)) == []
        recorder.close()
    return recorder


def test_each_placement_is_saved_without_loss_where_evaluate_reads_it(people, tmp_path, capsys):
    living = video(tmp_path / "living.mkv", resting(1, seconds=4), resting(2, seconds=4))
    first, _ = record(people, living, tmp_path / "set", "live").saved
    record(people, video(tmp_path / "paper.mkv", on_paper(1, seconds=3)), tmp_path / "set", "print")
    times, frames, _ = played(first)
    assert np.array_equal(frames, played(living)[1][: len(frames)])
    assert (times, 4.5 < times[-1] < 5) == (pytest.approx(np.arange(len(frames)) / RATE, abs=0.002), True)
    capsys.readouterr()
    assert main(["evaluate", str(tmp_path / "set"), "--json"]) == 0
    rates = json.loads(capsys.readouterr().out)
    assert (rates["apcer"], rates["bpcer"]) == (0, 0)


def test_a_finger_that_stays_gives_one_video_of_bounded_length(people, tmp_path, monkeypatch):
    monkeypatch.setattr("fvgui.station.recorder.LONGEST_SECONDS", 0.5)
    [saved] = record(people, video(tmp_path / "a.mkv", on_paper(1, seconds=3)), tmp_path, "print").saved
    assert played(saved)[0][-1] < 1.7


def test_a_full_disk_is_named_and_leaves_no_part_of_a_video(people, tmp_path, monkeypatch):
    def sync(_descriptor):
        raise OSError(28, "No space left on device")

    clip = video(tmp_path / "a.mkv", on_paper(1))
    monkeypatch.setattr("fvgui.files.sync", sync)
    recorder = record(people, clip, tmp_path, "print")
    assert ("No space" in recorder.problem, list(recorder.folder.iterdir())) == (True, [])


def test_nothing_is_recorded_into_a_vault(people):
    with pytest.raises(FvguiError, match="inside the vault"):
        Recorder(people.path, "live")
