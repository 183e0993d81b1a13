"""A simulated sensor, on which procedural fingers slide in, settle, pulse, roll and lift."""

import functools
import math
import time
from dataclasses import dataclass, replace

import numpy as np

from fvgui.capture.source import Capabilities, Control, Encoding, Level, Mode, Source, SourceKind
from fvgui.domain.image import Array, Image
from fvgui.domain.person import Finger
from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.camera import Camera, RunningCamera
from fvgui.synthetic.frames import Pose, Rig, picture, render
from fvgui.synthetic.pulses import beat

RIG = Rig(width=640, height=480)
_MODES = (Mode(RIG.width, RIG.height, Encoding.GREY), Mode(320, 240, Encoding.GREY))
_EMPTY, _SLIDING, _STILL, _ROLLING, _LIFTING = 0.7, 0.5, 3.6, 1.6, 0.3  # Seconds.
_PRINT_STILL = 10
"""Long enough for the wait for a pulse to run out."""
_BEAT_SIZE, _BEATS_A_SECOND = 0.008, 1.2
_NORMAL_EXPOSURE = 100
_LAMP = 1.9
_AGE = 0.5
"""How much an aged finger has changed. With much more, the check for marks often gives a retry."""
_GLARE = 3.8
"""How much too bright an overexposed finger is. It is more than automatic exposure can make up for."""

_anatomy = functools.cache(grow_finger)


@dataclass(frozen=True)
class DemoFinger:
    """One of the demo's synthetic fingers. `is_enrolled` tells whether the demo's vault starts with it."""

    person: str
    finger: Finger
    seed: int
    is_enrolled: bool


FINGERS = (
    DemoFinger("Demo Alice", Finger("right-index"), 101, is_enrolled=True),
    DemoFinger("Demo Alice", Finger("left-index"), 102, is_enrolled=True),
    DemoFinger("Demo Bob", Finger("right-index"), 103, is_enrolled=True),
    DemoFinger("Demo Carol", Finger("left-middle"), 104, is_enrolled=True),
    DemoFinger("Demo Dave", Finger("right-index"), 105, is_enrolled=False),
    DemoFinger("Demo Fay", Finger("left-index"), 107, is_enrolled=False),
    DemoFinger("Demo Fay", Finger("right-index"), 108, is_enrolled=False),
    DemoFinger("Demo Erin", Finger("left-index"), 106, is_enrolled=False),
)


@dataclass(frozen=True)
class Cue:
    """What the next placements show."""

    finger: DemoFinger = FINGERS[0]
    is_crooked: bool = False
    is_overexposed: bool = False
    is_aged: bool = False
    is_print: bool = False

    @property
    def still_seconds(self) -> float:
        """How long the finger rests before it rolls and lifts."""
        return _PRINT_STILL if self.is_print else _STILL


class DemoSensor(Source):
    """The simulated sensor. Any thread may assign `scene`, `repeats` and `is_placed`."""

    kind = SourceKind.DEMO
    id = "demo"
    name = "Demo sensor (simulated)"

    def __init__(self, seed: int | None = None) -> None:
        self.scene = Cue()
        """What is shown. A change lifts the finger, and places it anew."""
        self.repeats = True
        """Whether it places and lifts the finger by itself. If not, `is_placed` decides."""
        self.is_placed = True
        self.settled_at = math.inf
        """When the finger now on the sensor comes to rest, by `time.monotonic`."""
        self._random = np.random.default_rng(seed)
        self._camera = RunningCamera(Camera(noise=1.3), self._random)
        self._levels = {Control.EXPOSURE: Level(_NORMAL_EXPOSURE, 40, 300), Control.GAIN: Level(0, 0, 100)}
        self._due = 0.0
        self.frames_per_second = 30
        self._rig = RIG
        self._shown: Cue | None = None
        self._resting_pose = Pose()
        self._lifted_at = -math.inf

    def open(self, mode: Mode | None = None) -> Capabilities:
        mode = mode if mode in _MODES and mode else _MODES[0]
        self._rig = replace(RIG, width=mode.width, height=mode.height)
        return Capabilities(mode, _MODES, dict(self._levels))

    def read(self) -> Image:
        time.sleep(max(0.0, self._due - time.monotonic()))
        now, interval = time.monotonic(), 1 / self.frames_per_second
        self._due = max(self._due, now - interval) + interval
        self._advance(now)
        exposure = self._levels[Control.EXPOSURE].value / _NORMAL_EXPOSURE
        exposure *= 1 + self._levels[Control.GAIN].value / 50
        return self._camera.frame(self._picture(now), now, exposure)

    def _picture(self, now: float) -> Array:
        if (scene := self._shown) is None:
            return picture(None, rig=self._rig, light=_LAMP)
        light = _LAMP * (_GLARE if scene.is_overexposed else 1)
        blood = 0 if scene.is_print else beat(now * _BEATS_A_SECOND + 0.05 * math.sin(now))
        passed = 1 + _BEAT_SIZE * float(blood)
        finger = _anatomy(scene.finger.seed)
        age = _AGE if scene.is_aged else 0.0
        return picture(finger, self._pose(now, scene), self._rig, light, age, passed)

    def set_level(self, control: Control, value: float) -> Level:
        level = self._levels[control]
        self._levels[control] = replace(level, value=round(min(max(value, level.minimum), level.maximum)))
        return self._levels[control]

    def close(self) -> None:
        """There is no device to give back."""

    def _advance(self, now: float) -> None:
        """Starts or ends a placement when it is time."""
        if self._shown is None:
            if (self.repeats or self.is_placed) and now >= self._lifted_at + _LIFTING + _EMPTY:
                self._shown = self.scene
                self._resting_pose = _random_pose(self._random, self._shown.is_crooked)
                self.settled_at, self._lifted_at = now + _SLIDING, math.inf
        elif now >= self._lifted_at + _LIFTING:
            self._shown, self.settled_at = None, math.inf
        elif self._shown != self.scene or self._is_due_to_lift(now):
            self._lifted_at = min(self._lifted_at, now)

    def _is_due_to_lift(self, now: float) -> bool:
        if self.repeats:
            return now >= self.settled_at + self.scene.still_seconds + _ROLLING
        return not self.is_placed

    def _pose(self, now: float, scene: Cue) -> Pose:
        arriving = max(0.0, self.settled_at - now) / _SLIDING
        leaving = max(0.0, now - self._lifted_at) / _LIFTING
        rolling = max(0.0, now - self.settled_at - scene.still_seconds) / _ROLLING
        return replace(
            self._resting_pose,
            slide=self._resting_pose.slide - min(1.0, arriving**1.5 + leaving**1.5),
            roll=self._resting_pose.roll + 10 * math.sin(math.pi * rolling) * math.sin(2 * math.pi * rolling),
        )


def enrolment_frames(finger: DemoFinger, count: int) -> list[Image]:
    """Renders separate placements of a finger, the same ones each time."""
    random = np.random.default_rng(finger.seed)
    return [
        render(_anatomy(finger.seed), _random_pose(random), RIG, _LAMP, seed=each) for each in range(count)
    ]


def _random_pose(random: np.random.Generator, is_crooked: bool = False) -> Pose:
    roll, slide, offset, angle, lift = random.uniform(-1, 1, 5) * (7, 0.03, 0.02, 2.5, 0.02)
    return Pose(roll, slide, offset, math.copysign(16, angle) if is_crooked else angle, lift)
