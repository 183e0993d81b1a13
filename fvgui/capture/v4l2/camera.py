"""A camera under Linux's own drivers, as a source."""

import contextlib
import errno
import os
from collections.abc import Iterator

from fvgui.capture.identity import PluggedSource
from fvgui.capture.source import Capabilities, Mode, SourceError, best_mode
from fvgui.capture.v4l2.knobs import V4l2Knobs
from fvgui.capture.v4l2.nodes import Node, list_nodes, no_permission, opened
from fvgui.capture.v4l2.stream import Stream
from fvgui.domain.image import Image


class V4l2Camera(PluggedSource[Node]):
    """One descriptor gives its frames and its controls, so both are from the camera that was checked."""

    @staticmethod
    def list_plugged() -> list[Node]:
        return list_nodes()

    def read(self) -> Image | None:
        with self._explained():
            frame = self._stream.read()
        self.seconds = self._stream.seconds
        return frame

    def _start(self, plugged: Node, mode: Mode | None) -> Capabilities:
        with self._explained():
            node = self._undo.enter_context(opened(plugged.path))
            # Another camera may have taken the number since it was listed. None can while it is open.
            if self._find().path != plugged.path:
                raise SourceError(self._why_missing())
            self._stream = Stream(node)
            self._undo.callback(self._stream.close)
            offers = self._stream.offers()
            if not offers:
                self._find()  # One that has just gone lists no formats either.
                raise SourceError(
                    f"{self.name} offers no grey, YUV, RGB, Bayer or MJPEG video. Pipe it in through FFmpeg."
                )
            too_slow = [each.mode for each in offers.values() if each.is_too_slow]
            taken = self._stream.start(offers[best_mode(offers, mode, too_slow)])
        # Not before: the controls of a busy camera belong to the program that has it.
        hold = self._hold_still(
            V4l2Knobs(node), plugged.usb.device_id + plugged.part if plugged.usb else self.id
        )
        return hold.capabilities(taken, tuple(dict.fromkeys([*offers, taken])))

    def _why_missing(self) -> str:
        path = self.id.replace("camera:", "/dev/video")
        if self.plugged is None and os.path.exists(path):  # noqa: PTH110  (Path raises for a long id.)
            return f"{path} gives no pictures. `fvgui devices` lists the cameras."
        return super()._why_missing()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SourceError(self._explain(error)) from None

    def _explain(self, error: OSError) -> str:
        assert self.plugged
        if error.errno in (errno.ENODEV, errno.ENXIO):
            return self._why_missing()
        if error.errno == errno.ENOENT:
            return f"{self.name} is unplugged, or {self.plugged.path} is hidden from this program."
        if error.errno == errno.EACCES:
            return no_permission(self.plugged.path)
        if error.errno == errno.EBUSY:
            return f"{self.name} is busy in another program. Close that program."
        if error.errno == errno.ENOSPC:
            return f"USB has no room for the video of {self.name}. Try another port, or a smaller mode."
        return f"{self.name} has stopped ({error.strerror}), or is unplugged. Check its cable."
