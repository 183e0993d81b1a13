"""The TIFF layouts that OpenCV turns into a wrong picture without complaint."""

import io
import logging

import numpy as np
import tifffile

from fvgui.domain.image import Array, white_level

logging.getLogger("tifffile").disabled = True  # A bad file gets a message of our own.


def decode_unusual_tiff(data: bytes, max_pixels: int) -> Array | None:
    """Grey or BGR pixels. None for the rest, which stay with OpenCV because it knows more compressions."""
    try:
        page = tifffile.TiffFile(io.BytesIO(data)).pages.first
        is_inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
        is_unusual = page.bitspersample > 8 and (
            is_inverted or page.samplesperpixel == 2 or page.axes == "SYX"
        )
        if not is_unusual or page.size > 4 * max_pixels or page.imagewidth * page.imagelength > max_pixels:
            return None
    except Exception:  # Damage takes many forms, and OpenCV refuses them all.
        return None
    try:
        pixels = page.asarray()
    except Exception:
        raise ValueError(
            "the TIFF is truncated, or compressed in a way that cannot be read in its layout; save it as PNG"
        ) from None
    if pixels.ndim == 3:
        channels = np.moveaxis(pixels, page.axes.index("S"), -1)
        pixels = np.ascontiguousarray(channels[..., 2::-1] if channels.shape[2] > 2 else channels[..., 0])
    if not is_inverted:
        return pixels
    return (white_level(pixels) if pixels.dtype == np.uint16 else pixels.max()) - pixels
