"""Work that a station breaks off, or that fails, leaves nothing behind and is not kept quiet."""

import pytest

from fvgui.capture.catalog import source_for
from fvgui.domain.verdict import Claim
from fvgui.station.events import Failed, VerifyRequest
from fvgui.station.hints import LiveHint
from fvgui.station.station import Station
from tests.ui.demo_sensor import Sensor
from tests.videos import resting, video


def test_an_accept_that_was_broken_off_does_not_answer_the_next_question(people, tmp_path):
    def break_off(words):
        if words == LiveHint.WAIT_FOR_PULSE.words:
            raise KeyboardInterrupt

    with Station(people, source_for(str(video(tmp_path / "v.mkv", resting(1, seconds=6))))) as station:
        with pytest.raises(KeyboardInterrupt):
            station.verify(VerifyRequest(Claim("Ana")), None, break_off)
        assert not station.verify(VerifyRequest(Claim("Ben")), None, lambda _words: None).accepted


def test_a_fault_between_placements_is_reported_once(run, monkeypatch):
    calls = []

    def fail(_station):
        calls.append(None)
        raise ZeroDivisionError

    monkeypatch.setattr(Station, "_follow_vault", fail)
    sensor = Sensor()
    sensor.is_placed = False
    station = run(sensor)
    station.until(lambda _view: len(calls) > 1)
    assert [type(each.error) for each in station.events if isinstance(each, Failed)] == [ZeroDivisionError]
