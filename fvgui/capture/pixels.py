"""Turns a camera's bytes into a grey frame. Formats go by their V4L2 codes."""

from dataclasses import dataclass

import cv2
import numpy as np

from fvgui.capture.source import BrokenFrameError, Encoding, Mode
from fvgui.capture.video import decode_jpeg_frame
from fvgui.domain.image import Image

_BAYER = Encoding.BAYER, Encoding.BAYER_10, Encoding.BAYER_12, Encoding.BAYER_16


@dataclass(frozen=True)
class PixelFormat:
    encoding: Encoding
    dtype: str = "u1"
    channels: int = 1
    """The values that each pixel has in the first plane. Later planes hold only colour."""
    luma: int = 0
    """Which of them is the brightness."""
    to_grey: int | None = None
    """Or OpenCV's conversion of them all."""

    def row_bytes(self, width: int) -> int:
        return width * self.channels * np.dtype(self.dtype).itemsize

    def decode(self, data: bytes, mode: Mode, stride: int = 0) -> Image:
        """`stride` is the bytes from row to row, if rows are padded. Raises BrokenFrameError."""
        if self.encoding is Encoding.MJPEG:
            return decode_jpeg_frame(data)
        used = self.row_bytes(mode.width)
        stride = max(stride, used)
        if len(data) < stride * mode.height:
            raise BrokenFrameError(f"a frame has {len(data):,} bytes, not {stride * mode.height:,}.")
        rows = np.frombuffer(data, np.uint8, stride * mode.height).reshape(mode.height, stride)
        pixels = rows[:, :used].view(self.dtype).reshape(mode.height, mode.width, self.channels)
        if self.to_grey is not None:
            return cv2.cvtColor(pixels, self.to_grey)
        grey = pixels[..., self.luma].astype(pixels.dtype.newbyteorder("="))
        # These weights take a quarter of red, a half of green and a quarter of blue at every pixel.
        return cv2.GaussianBlur(grey, (3, 3), 0) if self.encoding in _BAYER else grey


def _each(codes: str, pixel_format: PixelFormat) -> dict[bytes, PixelFormat]:
    return {code.ljust(4).encode(): pixel_format for code in codes.split()}


PIXEL_FORMATS = {
    **_each("GREY", PixelFormat(Encoding.GREY)),
    **_each("Y10", PixelFormat(Encoding.GREY_10, "<u2")),
    **_each("Y12", PixelFormat(Encoding.GREY_12, "<u2")),
    **_each("Y16", PixelFormat(Encoding.GREY_16, "<u2")),
    b"Y16\xa0": PixelFormat(Encoding.GREY_16, ">u2"),
    **_each("YUYV", PixelFormat(Encoding.YUY2, channels=2)),
    **_each("YVYU", PixelFormat(Encoding.YUV, channels=2)),
    **_each("UYVY VYUY", PixelFormat(Encoding.YUV, channels=2, luma=1)),
    **_each("NV12 NV21 NV16 NV61 YU12 YV12 411P 422P NM12 NM21 YM12 YM21", PixelFormat(Encoding.YUV)),
    **_each("RGB3", PixelFormat(Encoding.RGB, channels=3, to_grey=cv2.COLOR_RGB2GRAY)),
    **_each("BGR3", PixelFormat(Encoding.RGB, channels=3, to_grey=cv2.COLOR_BGR2GRAY)),
    **_each("BGR4 XR24 AR24", PixelFormat(Encoding.RGB, channels=4, to_grey=cv2.COLOR_BGRA2GRAY)),
    **_each("BA81 GBRG GRBG RGGB", PixelFormat(Encoding.BAYER)),
    **_each("BG10 GB10 BA10 RG10", PixelFormat(Encoding.BAYER_10, "<u2")),
    **_each("BG12 GB12 BA12 RG12", PixelFormat(Encoding.BAYER_12, "<u2")),
    **_each("BYR2 GB16 GR16 RG16", PixelFormat(Encoding.BAYER_16, "<u2")),
    **_each("MJPG JPEG", PixelFormat(Encoding.MJPEG)),
}
