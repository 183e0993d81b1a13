"""The TIFF layouts that OpenCV turns into a wrong picture without complaint."""

import io
import logging
from collections.abc import Callable

import numpy as np
import tifffile

from fvgui.domain.image import Array, white_level

logging.getLogger("tifffile").disabled = True  # A bad file gets a message of our own.


def decode_tiff(data: bytes, decode: Callable[[bytes], Array], max_pixels: int) -> Array:
    """Grey or BGR pixels. `decode` is OpenCV's, which gets all it can, as it knows more compressions."""
    file = io.BytesIO(data)
    try:
        page = tifffile.TiffFile(file).pages.first
        is_inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
        is_unusual = page.bitspersample > 8 and (
            is_inverted or page.samplesperpixel == 2 or page.axes == "SYX"
        )
        is_too_large = page.size > 4 * max_pixels or page.imagewidth * page.imagelength > max_pixels
        if page.extrasamples == (tifffile.EXTRASAMPLE.UNASSALPHA,):
            # OpenCV darkens each pixel by its transparency, unless the file says that this was done.
            page.tags["ExtraSamples"].overwrite(int(tifffile.EXTRASAMPLE.ASSOCALPHA))
    except Exception:  # Damage takes many forms, and OpenCV refuses them all.
        return decode(data)
    if is_too_large or not is_unusual or not page.size:
        return decode(file.getvalue())
    try:
        pixels = page.asarray()
    except Exception:
        raise ValueError(
            "the TIFF is truncated, or compressed in a way that cannot be read in its layout; save it as PNG"
        ) from None
    if pixels.ndim == 3:
        channels = np.moveaxis(pixels, page.axes.index("S"), -1)
        pixels = channels[..., 2::-1] if channels.shape[2] > 2 else channels[..., 0]
    if is_inverted:
        pixels = (white_level(pixels) if pixels.dtype == np.uint16 else pixels.max()) - pixels
    return np.ascontiguousarray(_as_shown(pixels, page.tags.valueof("Orientation")))


def _as_shown(pixels: Array, orientation: object) -> Array:
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
