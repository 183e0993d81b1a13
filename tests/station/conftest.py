import threading
import time

import pytest


class Observed(LiveRunner):
    """Keeps every event. Its patience is for a busy test machine, and measures nothing."""

    def __init__(self, engine, source):
        super().__init__(engine, source)
        self._seen = []

    @property
    def events(self):
        self._seen += self.take_events()
        return self._seen

    @property
    def kinds(self):
        return [type(event) for event in self.events]

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition(view := self.latest()):
            assert time.monotonic() < deadline, (view.state, view.hint, view.fault, self.kinds)
            time.sleep(0.005)
        return view

    def after_frames(self, count):
        for _ in range(count):
            before = self.latest()
            self.until(lambda view, before=before: view is not before and view.frame is not None)
        return self.latest()


@pytest.fixture
def run(engine):
    runners = []

    def run(source):
        runners.append(Observed(engine, source))
        runners[-1].start()
        return runners[-1]

    yield run
    for runner in runners:
        runner.stop()
    assert not [thread for thread in threading.enumerate() if thread.name in ("fvgui-feed", "fvgui-live")]
