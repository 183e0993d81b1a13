"""Which physical camera a source stands for: the one with its serial number, or else the one on its port."""

import contextlib
import re
import zlib
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from fvgui.capture.hold import Hold, Knobs
from fvgui.capture.source import Capabilities, Control, Level, Mode, Source, SourceError

_WHOLE_ID = re.compile(r"(?P<model>.+)@[^#]+(#\d+\.\d+)?")


@dataclass(frozen=True, kw_only=True)
class Plugged:
    """A camera that is plugged in, as the system lists it."""

    model: str
    """Such as `camera:1d6b:0102:Vein camera` or `usb:1d6b:0102`."""
    name: str
    port: str
    serial: str = ""
    part: str = ""
    """Which camera of its device it is, where that has several. Empty for the first."""
    number: int | None = None
    """The N of `camera:N`. It changes with the order in which cameras are plugged in."""
    problem: str | None = None
    """Why it cannot be opened, with the remedy."""
    shares_serial: bool = False
    """Cheap cameras may all have one serial number. Their ports then tell them apart."""
    has_twin: bool = False
    """Another camera of its model is plugged in."""
    former_ids: tuple[str, ...] = ()
    """The ids that fvgui 0.3.0 gave it, as in saved settings and scripts. The last is its model's."""

    @property
    def place(self) -> str:
        return self.serial or self.port

    @property
    def id(self) -> str:
        return self.id_with_port if self.shares_serial else self._id_at(shortened(self.place))

    @property
    def ids(self) -> tuple[str, ...]:
        """Every id that names it, the most particular first."""
        own = self.id_with_port, self._id_at(shortened(self.place))
        return tuple(dict.fromkeys((*own, *self.former_ids)))

    def answers_to(self, address: str) -> bool:
        return address in self.ids or (self.number is not None and address == f"camera:{self.number}")

    def is_known_as(self, other: "Plugged") -> bool:
        """Whether the two have one identity."""
        return (self.model, self.place, self.part) == (other.model, other.place, other.part)

    @property
    def id_with_port(self) -> str:
        return self._id_at("/".join(shortened(each) for each in (self.serial, self.port) if each))

    def _id_at(self, place: str) -> str:
        return f"{self.model}@{place}{self.part}"


AnyPlugged = TypeVar("AnyPlugged", bound=Plugged)


def shortened(place: str) -> str:
    """Turns a long path, as Windows and macOS give, into a checksum."""
    return place if len(place) <= 24 and "#" not in place else f"{zlib.crc32(place.encode()):08x}"


def told_apart(cameras: Sequence[AnyPlugged]) -> list[AnyPlugged]:
    """Gives cameras of one model names that differ, and marks those that share a serial number."""
    listed = []
    for camera in cameras:
        alike = [each for each in cameras if each.model == camera.model]
        siblings = [each for each in alike if each.port == camera.port]
        shares_serial = sum(each.is_known_as(camera) for each in alike) > 1
        has_twin = len(siblings) < len(alike)
        marks = []
        if has_twin:
            marks.append(shortened(camera.port if shares_serial else camera.place))
        if len(siblings) > 1:
            marks.append(f"#{siblings.index(camera) + 1}")
        name = f"{camera.name} ({' '.join(marks)})" if marks else camera.name
        listed.append(replace(camera, name=name, shares_serial=shares_serial, has_twin=has_twin))
    return listed


def with_former_ids(cameras: Sequence[AnyPlugged]) -> list[AnyPlugged]:
    """Adds the two ids that 0.3.0 gave a system's camera: beside another of its model, and alone."""
    listed = []
    for camera in cameras:
        siblings = [each for each in cameras if (each.model, each.port) == (camera.model, camera.port)]
        order = f"#{siblings.index(camera) + 1}" if len(siblings) > 1 else ""
        # It took a port as V4L2 names it: in 31 letters, and alike for USB 2 and 3.
        is_v4l2_port = not camera.serial and camera.port.startswith(("usb-", "usb3-"))
        place = camera.port.replace("usb3-", "usb-")[:31] if is_v4l2_port else camera.place
        alone = f"{camera.model}@{order}" if order else camera.model
        listed.append(replace(camera, former_ids=(f"{camera.model}@{shortened(place)}{order}", alone)))
    return listed


class PluggedSource(Source, Generic[AnyPlugged]):
    """A source that keeps to one camera: the first that answers to its address, whenever that comes."""

    def __init__(self, address: str, name: str = "", plugged: AnyPlugged | None = None) -> None:
        self.id = self._address = address
        self.name = name or address
        self.plugged: AnyPlugged | None = None
        """The camera, as it was last listed."""
        self._keeps_to_port = False
        self._undo = contextlib.ExitStack()
        """What `close` does."""
        if plugged:
            self._take(plugged)

    @staticmethod
    @abstractmethod
    def list_plugged() -> list[AnyPlugged]:
        """The cameras of this kind that are plugged in now."""

    @abstractmethod
    def _start(self, plugged: AnyPlugged, mode: Mode | None) -> Capabilities:
        """Opens the camera and starts its stream."""

    @property
    def model(self) -> str:
        return self.plugged.model if self.plugged else self.id

    @property
    def is_identified(self) -> bool:
        return bool(self.plugged or _WHOLE_ID.fullmatch(self.id))

    @property
    def settings_ids(self) -> tuple[str, ...]:
        """What was saved for its address, while no camera was there, counts last."""
        if self.plugged:
            return *self.plugged.ids, self._address
        whole_id = _WHOLE_ID.fullmatch(self.id)
        return (self.id, whole_id["model"]) if whole_id else (self.id,)

    def locate(self) -> None:
        self._find()

    def open(self, mode: Mode | None = None) -> Capabilities:
        plugged = self._find()
        if plugged.problem:
            raise SourceError(plugged.problem)
        capabilities = self._start(plugged, mode)
        self._undo.callback(self._look_for_namesakes)
        return capabilities

    def set_level(self, control: Control, value: float) -> Level:
        if level := self._hold.set_level(control, value):
            return level
        raise SourceError(f"{self.name} does not answer to its {control} control.")

    def close(self) -> None:
        self._undo.close()

    def choose_from(self, listed: Sequence[AnyPlugged]) -> AnyPlugged | None:
        """This source's camera, if it is listed. Raises SourceError if the address fits several."""
        if own := self.plugged:
            fitting = [each for each in listed if each.is_known_as(own)]
            self._keeps_to_port |= len(fitting) > 1
            if self._keeps_to_port:
                fitting = [each for each in fitting if each.port == own.port]
        else:
            fitting = [each for each in listed if each.answers_to(self.id)]
        if len(fitting) > 1:
            ids = " or ".join(f"`{each.id}`" for each in fitting)
            raise SourceError(f"{self.id} fits {len(fitting)} cameras. Name one: {ids}.")
        if fitting:
            self._take(fitting[0])
        return fitting[0] if fitting else None

    def _find(self) -> AnyPlugged:
        if found := self.choose_from(self.list_plugged()):
            return found
        raise SourceError(self._why_missing())

    def _why_missing(self) -> str:
        if self.plugged:
            return f"{self.name} is unplugged. Plug it in again."
        return f"{self.name} is unplugged. Plug it in, or see `fvgui devices`."

    def _hold_still(self, knobs: Knobs, device_id: str = "") -> Hold:
        self._hold = Hold(knobs, device_id)
        self._undo.callback(self._hold.give_back)
        return self._hold

    def _look_for_namesakes(self) -> None:
        """One with this serial number that is on another port as the stream ends is not this one, moved."""
        assert self.plugged
        with contextlib.suppress(SourceError):
            for each in self.list_plugged():
                self._keeps_to_port |= each.is_known_as(self.plugged) and each.port != self.plugged.port

    def _take(self, plugged: AnyPlugged) -> None:
        if self.plugged is None:
            names_port = plugged.serial and self.id == plugged.id_with_port
            self._keeps_to_port = bool(plugged.shares_serial or names_port)
            self.id = plugged.id_with_port if self._keeps_to_port else plugged.id
        self.plugged = plugged
        self.name = plugged.name
