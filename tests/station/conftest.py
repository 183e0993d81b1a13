import threading
import time

import pytest

from fvgui.people.people import People
from fvgui.station.demo import demo_vault_path
from fvgui.station.events import PulseAnswer
from fvgui.station.station import Station


class Observed(Station):
    """Keeps every event. Its patience is for a busy test machine, and measures nothing."""

    def __init__(self, people, source):
        super().__init__(people, source)
        self._seen = []
        self.draw = lambda view: None

    @property
    def events(self):
        self._seen += self.take_events()
        return self._seen

    @property
    def kinds(self):
        return [type(event) for event in self.events if not isinstance(event, PulseAnswer)]

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition(view := self.view):
            assert time.monotonic() < deadline, (view.state, view.hint, view.fault, self.kinds)
            time.sleep(0.005)
        return view

    def after_frames(self, count):
        for _ in range(count):
            before = self.view
            self.until(lambda view, before=before: view is not before and view.frame is not None)
        return self.view


@pytest.fixture
def run(engine):
    stations = []

    def run(source, people=None, task=None):
        station = Observed(people or People(demo_vault_path(), engine), source)
        stations.append(station)
        station.task = task
        station.start(lambda view: station.draw(view))
        return station

    yield run
    for station in stations:
        station.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("fvgui-")]
