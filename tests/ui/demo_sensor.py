"""The demo sensor, with each placement made by the test."""

from fvgui.capture.demo import FINGERS, Cue, DemoSensor
from fvgui.capture.source import SourceError
from fvgui.station.draft import EnrolmentDraft, Remark
from fvgui.station.events import Decided, DraftChanged, Enrolled, Failed
from fvgui.station.hints import LiveHint

ALICE, VISITOR = FINGERS[0], FINGERS[-1]


class Sensor(DemoSensor):
    """Placement by the test, and small, to be cheap."""

    is_unplugged = False

    def __init__(self, finger=ALICE):
        super().__init__(seed=3)
        self.scene, self.repeats = Cue(finger), False

    def open(self, mode=None):
        smallest = min(super().open().modes, key=lambda each: each.width)
        self.frames_per_second = 15
        return super().open(smallest)

    def read(self):
        if self.is_unplugged:
            raise SourceError("The sensor was unplugged.")
        return super().read()


def lift(user, sensor):
    sensor.is_placed = False
    user.until(lambda: user.context.live.view.state == "waiting" and user.context.live.view.frame is not None)


def is_outcome(event):
    if isinstance(event, DraftChanged):
        return event.remark is not Remark.COMPLETE
    return isinstance(event, Enrolled | Failed) or (isinstance(event, Decided) and event.is_last)


def place(user, sensor, finger, **effects):
    lift(user, sensor)
    sensor.scene, sensor.is_placed = Cue(finger, **effects), True
    with user.qtbot.waitSignal(user.context.live.event_arrived, timeout=60_000, check_params_cb=is_outcome):
        pass
    if isinstance(task := user.context.live.station.task, EnrolmentDraft) and not task.is_alive:
        user.until(lambda: task.is_alive)
    user.until(lambda: user.context.live.view.hint is not LiveHint.WAIT_FOR_PULSE)
    user.settle()
