"""Brings a source's frames, each with its time: a sensor's on a thread, and others' on demand.

Times come from `perf_counter`, because `monotonic` ticks only every 15.6 ms on Windows.
"""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from fvgui.capture.health import StreamHealth, Strobe
from fvgui.capture.read_ahead import STALE_SECONDS
from fvgui.capture.settings import DeviceSettings, load_settings, save_settings
from fvgui.capture.source import (
    BrokenFrameError,
    Capabilities,
    Control,
    Level,
    Mode,
    Recording,
    Source,
    SourceError,
    SourceKind,
)
from fvgui.capture.streams import Stream
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.station.shutter import Shutter

RECONNECT_SECONDS = 0.5
RECOVERY_SECONDS = 0.7
"""Frames must be sound for this long before one is captured. A fault's message stays until then."""
SILENCE_SECONDS = 1.5
POLL_SECONDS = 0.05
_UNREAD_FRAMES = 64
_FIRST_STREAM_FRAME_SECONDS = 15.0
_BROKEN_STREAM_FRAMES = 3
_SETTINGS_SECONDS = 0.5
"""How often the saved settings are read, which another program may have changed."""
_CLOCK_SLIP_SECONDS = 1.0
"""A sensor's own clock that gets this far from the computer's has been reset."""


@dataclass(frozen=True, eq=False)
class TimedFrame:
    image: Image
    time: float
    breaks: int = 0
    """How often the stream had been interrupted before it. No placement settles across an interruption."""
    exposure: float | None = None
    """Exposure times gain, in any unit, or None where fvgui controls neither.

    Most cameras show a change one to three frames after this number does. Few name their gain's unit, so a
    change of gain shows here by its direction more than by its size.
    """


class Feed(ABC):
    has_ended = False
    has_delivered = False
    is_paused = False
    """The demo then rests. A device is still read, or it would queue old frames."""
    faults = 0
    """Counts what ends a placement: faults, and changes of the frames' size or orientation."""

    def __init__(self, source: Source, warn: Callable[[str], object]) -> None:
        """`warn` is told of problems that do not stop the frames."""
        self.source = source
        self.settings = self._saved = load_settings(source)
        self._unsavable: DeviceSettings | None = None
        self._is_remembered, self._is_pulse_required = True, False
        self._synchronised_at = time.perf_counter()
        self.capabilities = Capabilities()
        self.device_levels: dict[Control, Level] = {}
        """As the device is set. Automatic exposure may trade the exposure in `capabilities` for gain."""
        self._warn = warn
        self._strobe = Strobe()
        self._breaks = 0
        self._geometry: object = None
        self.whole_frame: Image | None = None
        """The newest frame as the source gave it, for choosing a crop."""
        self._fault: str | None = None
        self._guard = threading.Condition()

    @property
    def fault(self) -> str | None:
        return self._fault

    @abstractmethod
    def now(self) -> float:
        """By the clock that times the frames."""

    @abstractmethod
    def take(self) -> list[TimedFrame]:
        """The frames since the last call, oldest first. It waits a moment for one."""

    @abstractmethod
    def close(self) -> None:
        """Returns when the source is free."""

    def change(self, **changes: object) -> None:
        with self._guard:
            self.settings = replace(self.settings, **changes)  # type: ignore[arg-type]

    @property
    def checks_pulse(self) -> bool:
        return self._is_pulse_required or self.settings.check_pulse

    def require_pulse(self) -> None:
        """From now on an accept waits for a pulse, whatever the sensor's settings say."""
        if self.source.kind is SourceKind.IMAGES:
            raise SourceError(f"A pulse is required, and the still images of {self.source.name} show none.")
        self._is_pulse_required = True

    def use_defaults(self) -> None:
        """For a measurement. What is saved for the source stays as it is."""
        self.settings, self._is_remembered = DeviceSettings(), False

    def set_level(self, control: Control, value: float) -> None:
        with self._guard:
            self.change(levels={**self.settings.levels, control: value})

    def _oriented(self, frames: list[TimedFrame]) -> list[TimedFrame]:
        """Crops, turns and mirrors. Frames that are given together, or join one placement, are all alike."""
        if not frames:
            return []
        settings, newest = self.settings, frames[-1].image
        layout, self.whole_frame = (newest.shape, newest.dtype), newest
        geometry = layout, settings.crop, settings.quarter_turns, settings.flip
        # The images of a folder may differ in size, and each is a placement of its own.
        if self._geometry not in (None, geometry) and self.source.kind is not SourceKind.IMAGES:
            self.faults += 1
        self._geometry = geometry
        alike = (frame for frame in frames if (frame.image.shape, frame.image.dtype) == layout)
        return [replace(frame, image=settings.orient(frame.image)) for frame in alike]

    def _note_mode(self, image: Image) -> None:
        if self.capabilities.mode != Mode.of(image):
            self.capabilities = Capabilities(Mode.of(image))

    def _synchronise_if_due(self) -> None:
        if time.perf_counter() - self._synchronised_at > _SETTINGS_SECONDS:
            # Automatic exposure changes the levels all the time, so they are saved only at the end.
            self._synchronise(saves_levels=not self.settings.auto_exposure)

    def _synchronise(self, saves_levels: bool = True) -> None:
        """Takes over the settings that another program has changed, and saves those changed here."""
        self._synchronised_at = time.perf_counter()
        if not (self._is_remembered and self.source.is_identified):
            return
        stored = load_settings(self.source)
        with self._guard:
            self.change(**stored.changes_since(self._saved))
            wanted = self.settings if saves_levels else replace(self.settings, levels=stored.levels)
        self._saved = stored
        if wanted not in (stored, self._unsavable):
            try:
                save_settings(self.source, wanted)
                self._saved = wanted
            except FvguiError as error:
                self._unsavable = wanted
                self._warn(str(error))


def feed_for(source: Source, warn: Callable[[str], object], is_paced: bool = False) -> Feed:
    """The feed that suits a source. `is_paced` plays what was recorded at its own speed."""
    if isinstance(source, Recording):
        return Playback(source, warn, is_paced)
    if isinstance(source, Stream):
        return StreamFeed(source, warn, is_paced)
    return SensorFeed(source, warn)


class _Pacer:
    """Holds recorded frames back until they are due."""

    def __init__(self) -> None:
        self._started_at = -math.inf

    def wait_for(self, seconds: float) -> None:
        # After a pause or a stall, play goes on from here and does not race to catch up.
        self._started_at = max(self._started_at, time.perf_counter() - seconds - POLL_SECONDS)
        time.sleep(min(1.0, max(0.0, self._started_at + seconds - time.perf_counter())))


class Playback(Feed):
    """Skips no frame, so a recording gives the same placements on any machine, paced or not."""

    source: Recording

    def __init__(self, source: Recording, warn: Callable[[str], object], is_paced: bool) -> None:
        super().__init__(source, warn)
        self._pacer = _Pacer() if is_paced else None
        self._is_open = False
        self._last_warning = ""

    def now(self) -> float:
        return self.source.seconds

    def take(self) -> list[TimedFrame]:
        self._synchronise_if_due()
        if self.has_ended:
            time.sleep(POLL_SECONDS)
            return []
        try:
            if not self._is_open:
                self.capabilities, self._is_open = self.source.open(), True
            image = self.source.read()
        except BrokenFrameError as error:
            self._breaks += 1
            if str(error) != self._last_warning:
                self._last_warning = str(error)
                self._warn(str(error))
            return []
        except SourceError as error:
            image, self._fault = None, str(error)
        if image is None:
            self.has_ended = True
            return []
        if self._pacer:
            self._pacer.wait_for(self.now())
        if self.source.kind is SourceKind.VIDEO:
            self._note_mode(image)
        self.has_delivered = True
        return (
            []
            if self._strobe.is_unlit(image)
            else self._oriented([TimedFrame(image, self.now(), self._breaks)])
        )

    def close(self) -> None:
        self.source.close()
        self._synchronise()


class StreamFeed(Feed):
    """Gives a recorded stream frame by frame, as its file would, and of a live one all that has arrived."""

    source: Stream

    def __init__(self, source: Stream, warn: Callable[[str], object], is_paced: bool) -> None:
        super().__init__(source, warn)
        self._pacer = _Pacer() if is_paced else None
        self._is_open = False
        self._now = self._stalled_for = self._silent_for = 0.0
        """A stall stops the stream's own clock, so its length is added to the times that follow."""
        self._dropped = self._broken_in_a_row = 0

    def now(self) -> float:
        if self._is_open and self.source.reader.is_live:  # It has gone on while nobody asked.
            return max(self._now, self.source.reader.newest_seconds + self._stalled_for)
        return self._now

    def take(self) -> list[TimedFrame]:
        self._synchronise_if_due()
        if self.has_ended:
            time.sleep(POLL_SECONDS)
            return []
        if not self._is_open:
            self.capabilities, self._is_open = self.source.open(), True
        try:
            frames = self._read()
            reader, until = self.source.reader, self._now + STALE_SECONDS
            while reader.is_live and reader.waiting and self._now < until and not self._fault:
                frames += self._read()
        except SourceError as error:
            self._fault, self.has_ended = str(error), True
            return []
        if frames and self._pacer and not reader.is_live:
            self._pacer.wait_for(self._now)
        return self._oriented(frames)

    def close(self) -> None:
        self.source.close()
        self._synchronise()

    def _read(self) -> list[TimedFrame]:
        """One frame, or none."""
        asked_at = time.perf_counter()
        try:
            image = self.source.read()
        except BrokenFrameError:
            self._breaks += 1
            self._broken_in_a_row += 1
            self._now = max(self._now, self.source.seconds + self._stalled_for)
            if self._broken_in_a_row >= _BROKEN_STREAM_FRAMES:
                self._report(f"{self.source.name} sends damaged frames.")
            return []
        if image is None:
            self._note_silence(time.perf_counter() - asked_at)
            return []
        self._note_mode(image)
        if self._dropped != self.source.reader.dropped:
            self._dropped = self.source.reader.dropped
            self._breaks += 1
        self._fault, self._silent_for, self._broken_in_a_row = None, 0.0, 0
        self._now, self.has_delivered = self.source.seconds + self._stalled_for, True
        return [] if self._strobe.is_unlit(image) else [TimedFrame(image, self._now, self._breaks)]

    def _note_silence(self, seconds: float) -> None:
        if self.source.reader.has_ended:
            if not self.has_delivered:
                raise SourceError(f"{self.source.name} ended with no frame that can be read.")
            self._fault, self.has_ended = None, True
            self.faults += 1  # Its sender may have died, so no verdict may stay standing.
            return
        self._silent_for += seconds
        # A timeout runs from the start, but a slow start is no fault: ssh may be asking for a password.
        if self._silent_for > (SILENCE_SECONDS if self.has_delivered else _FIRST_STREAM_FRAME_SECONDS):
            self._report(
                f"{self.source.name} has stalled: it sends no frames. Check the program that feeds it."
            )
        if self._silent_for > SILENCE_SECONDS:
            is_first = self._silent_for - seconds <= SILENCE_SECONDS
            self._stalled_for += self._silent_for if is_first else seconds
            self._now = self.source.seconds + self._stalled_for

    def _report(self, fault: str) -> None:
        if fault != self._fault:
            self._fault = fault
            self.faults += 1
            self._breaks += 1


class SensorFeed(Feed):
    """Its thread makes every call to the sensor. It applies settings, notices faults and reconnects."""

    def __init__(self, source: Source, warn: Callable[[str], object]) -> None:
        super().__init__(source, warn)
        self._clock_offset = math.inf
        """From the sensor's own clock to the computer's."""
        self._last_time = -math.inf
        self._heard_at: float | None = None
        self._unread: deque[tuple[float, TimedFrame]] = deque(maxlen=_UNREAD_FRAMES)
        """Each with the time of its arrival."""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fvgui-feed", daemon=True)

    @property
    def fault(self) -> str | None:
        """Judged by the caller's clock, because a driver may block this thread for longer."""
        heard_at = self._heard_at
        if self._fault or heard_at is None or time.perf_counter() - heard_at < SILENCE_SECONDS:
            return self._fault
        return f"{self.source.name} sends no frames. Check its cable."

    def now(self) -> float:
        return time.perf_counter()

    def take(self) -> list[TimedFrame]:
        if self._thread.ident is None:
            self._thread.start()
        with self._guard:
            self._guard.wait_for(lambda: self._unread, POLL_SECONDS)
            frames = list(self._unread)
            self._unread.clear()
        # What has waited long was seen before the caller asked, and must not answer it.
        return self._oriented([frame for arrival, frame in frames if self.now() - arrival < STALE_SECONDS])

    def close(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._stream()
            except Exception as error:  # A driver may raise anything, and none of it may end the feed.
                known = isinstance(error, FvguiError)
                self._fault = str(error) if known else f"{self.source.name} failed: {error!r}"
                self.faults += 1
            finally:
                self._heard_at = None
                self._breaks += 1
                self.source.close()
            self._synchronise()
            if self._fault:
                self._stopping.wait(RECONNECT_SECONDS)

    def _stream(self) -> None:
        """Returns when stopped, or to open again in another mode."""
        self.source.locate()
        self._synchronise()  # A camera that was plugged in only now brings its settings.
        mode = self.settings.mode
        self.capabilities = self.source.open(mode)
        shutter = Shutter(self.source, self.capabilities, self._warn)
        self._clock_offset = math.inf
        health = StreamHealth(self.source, time.perf_counter())
        self._heard_at = time.perf_counter() + SILENCE_SECONDS  # The first frame may take twice as long.
        if mode and self.capabilities.mode != mode:
            self._warn(f"{self.source.name} does not offer {mode}, and runs at {self.capabilities.mode}.")
        while not self._stopping.is_set() and self.settings.mode == mode:
            self._synchronise_if_due()
            if shutter.apply(self.settings):
                self.device_levels = shutter.device_levels
                self.capabilities = replace(self.capabilities, levels=shutter.levels)
            if self.is_paused and not self.source.is_device:
                self._heard_at = None
                self._stopping.wait(POLL_SECONDS)
                continue
            try:
                image = self.source.read()
                is_sound = health.admits(image, time.perf_counter())
            except BrokenFrameError as error:
                self._breaks += 1
                health.count_broken(error, time.perf_counter())
                continue
            now = time.perf_counter()
            if is_sound and image is not None:
                self._heard_at = now
                if health.sound_for(now) >= RECOVERY_SECONDS:
                    self._fault = None
                elif self.source.is_device:  # It may yet prove to cycle through old frames, or break again.
                    self._breaks += 1
                if not (self._strobe.is_unlit(image) or self._fault):
                    self._deliver(image, now, shutter)

    def _deliver(self, image: Image, arrival: float, shutter: Shutter) -> None:
        taken_at = self._time_taken(arrival)
        exposure = shutter.light if self.source.exposure is None else self.source.exposure
        frame = TimedFrame(image, taken_at, self._breaks, exposure)
        if mains_hertz := shutter.watch(image, taken_at, self.settings.mains_hertz):
            self.change(mains_hertz=mains_hertz)
        with self._guard:
            self._unread.append((arrival, frame))
            self.has_delivered = True
            self._guard.notify_all()

    def _time_taken(self, arrival: float) -> float:
        """A sensor's own times keep their spacing, which is free of the jitter of the way here."""
        own = self.source.seconds
        if own is None:
            return arrival
        taken_at = own + self._clock_offset
        if taken_at <= self._last_time or abs(taken_at - arrival) > _CLOCK_SLIP_SECONDS:
            taken_at = max(arrival, self._last_time + 0.001)
            self._clock_offset = taken_at - own
            self._breaks += 1
        self._last_time = taken_at
        return taken_at
