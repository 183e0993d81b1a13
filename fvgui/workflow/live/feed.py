"""The thread that owns a source: it reads, applies settings, notices faults and reconnects."""

import threading
import time
from dataclasses import dataclass, replace

from fvgui.capture.health import StreamHealth
from fvgui.capture.settings import DeviceSettings, load_settings, save_settings
from fvgui.capture.source import BrokenFrameError, Capabilities, Control, Source, SourceError
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image

RECONNECT_SECONDS = 0.5
RECOVERY_SECONDS = 0.7
"""Frames must be sound for this long before one is captured. A fault's message stays until then."""
SILENCE_SECONDS = 1.5
_PAUSE_POLL_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Frame:
    image: Image
    time: float
    breaks: int
    """How often the stream had been interrupted before it. No placement settles across an interruption."""


class Feed:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.settings = load_settings(source)
        self.capabilities = Capabilities()
        self.faults = 0
        self.is_paused = False
        """A recording or the demo then rests. A device is still read, or it would queue old frames."""
        self._notice: str | None = None
        self._fault: str | None = None
        self._saved = self.settings
        self._requested: dict[Control, float] = {}
        self._breaks = 0
        self._heard_at: float | None = None
        self._newest: Frame | None = None
        self._arrival = threading.Condition()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fvgui-feed", daemon=True)

    @property
    def fault(self) -> str | None:
        """Judged by the caller's clock, because a driver may block this thread for longer."""
        heard_at = self._heard_at
        if self._fault or heard_at is None or time.monotonic() - heard_at < SILENCE_SECONDS:
            return self._fault
        return f"{self.source.name} sends no frames. Check its cable."

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        with self._arrival:
            self._arrival.notify_all()
        if self._thread.is_alive():
            self._thread.join()

    def take(self, timeout: float) -> Frame | None:
        """The newest frame, once. Older ones are dropped, so a slow reader never sees the past."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._newest or self._stopping.is_set(), timeout)
            frame, self._newest = self._newest, None
            self._arrival.notify_all()
        return frame

    def take_notice(self) -> str | None:
        """A problem that does not stop the frames, once."""
        notice, self._notice = self._notice, None
        return notice

    def change(self, **changes: object) -> None:
        with self._arrival:
            self.settings = replace(self.settings, **changes)  # type: ignore[arg-type]

    def set_level(self, control: Control, value: float) -> None:
        with self._arrival:
            self.change(levels={**self.settings.levels, control: value})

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
            self._remember()
            if self._fault:
                self._stopping.wait(RECONNECT_SECONDS)

    def _stream(self) -> None:
        """Returns when stopped, or to open again in another mode."""
        mode = self.settings.mode
        self.capabilities = self.source.open(mode)
        self._requested = {}
        health = StreamHealth(self.source, time.monotonic())
        self._heard_at = time.monotonic()
        while not self._stopping.is_set() and self.settings.mode == mode:
            self._apply_levels(self.settings)
            self._remember()
            if self.is_paused and not self.source.is_device:
                self._heard_at = None
                self._stopping.wait(_PAUSE_POLL_SECONDS)
                continue
            try:
                image = self.source.read()
            except BrokenFrameError as error:
                self._breaks += 1
                health.count_broken(error, time.monotonic())
                continue
            now = time.monotonic()
            if self.source.has_ended:
                self._heard_at = None
            elif health.admits(image, now) and image is not None:
                self._heard_at = None if self.source.path else now  # A recording may be kept waiting.
                if health.sound_for(now) >= RECOVERY_SECONDS:
                    self._fault = None
                elif self.source.is_device:  # It may yet prove to cycle through old frames, or break again.
                    self._breaks += 1
                if not self._fault:
                    self._publish(Frame(self.settings.orient(image), now, self._breaks))

    def _publish(self, frame: Frame) -> None:
        with self._arrival:
            self._newest = frame
            self._arrival.notify_all()
            if self.source.path:  # A recording waits for a busy machine, which would skip placements.
                self._arrival.wait_for(lambda: self._newest is None or self._stopping.is_set())

    def _apply_levels(self, settings: DeviceSettings) -> None:
        for control, value in settings.levels.items():
            if control in self.capabilities.levels and self._requested.get(control) != value:
                self._requested[control] = value
                try:
                    levels = {**self.capabilities.levels, control: self.source.set_level(control, value)}
                except SourceError as error:  # If the device is gone, the next read says so.
                    self._notice = str(error)
                else:
                    self.capabilities = replace(self.capabilities, levels=levels)

    def _remember(self) -> None:
        settings = self.settings
        # Automatic exposure changes levels all the time; they are saved when the stream ends.
        is_minor = self._heard_at is not None and replace(settings, levels=self._saved.levels) == self._saved
        if settings != self._saved and not (is_minor and settings.auto_exposure):
            self._saved = settings
            try:
                save_settings(self.source, settings)
            except FvguiError as error:
                self._notice = str(error)
