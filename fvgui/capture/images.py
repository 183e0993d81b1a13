"""Image files, read as one grey channel at their full depth."""

import io
import re
import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageFile, ImageOps, ImageSequence, TiffImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from fvgui.capture.source import BrokenFrameError
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array, Image, white_level
from fvgui.files import check_outside_vaults, file_errors, write_atomically

_DEEP_SUFFIXES = {".pgm", ".png", ".tif", ".tiff"}
_WRITTEN_SUFFIXES = _DEEP_SUFFIXES | {".bmp", ".jpeg", ".jpg", ".webp"}
IMAGE_SUFFIXES = frozenset(_WRITTEN_SUFFIXES | {".dib", ".jfif", ".jpe", ".pnm", ".ppm"})
_FORMATS = "BMP", "PNG", "JPEG", "PPM", "TIFF", "WEBP"
MAX_PIXELS = 50_000_000
TOO_LARGE = f"the image is larger than the limit of {MAX_PIXELS // 10**6} megapixels"
_DAMAGED = "the image is truncated or damaged"
_UNKNOWN = (
    "the file is not an image (BMP, PNG, JPEG, TIFF, PGM or WebP), is truncated, or has a rare layout. "
    "If other programs open it, save it as PNG"
)
_PAGES_SEARCHED = 4

warnings.filterwarnings("ignore", module=r"PIL\.")  # A bad file gets a message of our own.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class ImageFileError(FvguiError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def read_image(path: Path | str) -> Image:
    """Goes by the file's content, whatever its name."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            if not file.peek(1):
                raise ValueError("the file is empty")
            return decode_image(file if file.seekable() else io.BytesIO(file.read()))
    except FileNotFoundError:
        raise ImageFileError(path, "the file does not exist") from None
    except OSError as error:
        cause = "this is a folder, not an image" if path.is_dir() else f"it cannot be read ({error.strerror})"
        raise ImageFileError(path, cause) from None
    except ValueError as error:
        raise ImageFileError(path, str(error)) from None


def write_image(path: Path | str, image: Image) -> None:
    """Writes the type that the suffix names. PNG, TIFF and PGM keep every bit."""
    path = Path(path)
    if path.suffix.lower() not in _WRITTEN_SUFFIXES:
        raise ImageFileError(path, "the name must end in a type for grey images, such as .png")
    if image.dtype != np.uint8 and path.suffix.lower() not in _DEEP_SUFFIXES:
        raise ImageFileError(path, "a 16-bit image needs PNG, TIFF or PGM")
    check_outside_vaults(path)
    write_atomically(path, cv2.imencode(path.suffix, image)[1].tobytes(), private=True)


def has_image_name(path: Path) -> bool:
    """False for hidden files, such as the `._x.png` that macOS leaves beside `x.png`."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def is_image_file(path: Path) -> bool:
    """Not a folder, nor a pipe, which would never end. A broken link counts, so that it gets named."""
    return has_image_name(path) and (path.is_file() or not path.exists())


def list_images(folder: Path | str) -> list[Path]:
    """The images directly in a folder, with `2.png` before `10.png`."""
    try:
        paths = [path for path in Path(folder).iterdir() if is_image_file(path)]
    except OSError as error:
        raise ImageFileError(Path(folder), f"the folder cannot be read ({error.strerror})") from None
    return sorted(paths, key=natural_order)


def image_paths(given: Iterable[Path]) -> list[Path]:
    """The files themselves, and the images directly in each folder."""
    found = []
    for path in given:
        with file_errors("read", path):
            images = list_images(path) if path.is_dir() else [path]
        if not images:
            raise FvguiError(f"The folder {path} holds no images.")
        found += images
    return found


def natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path).casefold()), str(path)


def decode_image(file: BinaryIO) -> Image:
    """Raises ValueError with the cause."""
    try:
        picture = _opened(file)
        if picture.width * picture.height > MAX_PIXELS:
            raise Pillow.DecompressionBombError
        tags = picture.tag_v2 if isinstance(picture, TiffImagePlugin.TiffImageFile) else {}
        is_colour = picture.mode.startswith("RGB")
        is_deep_colour = is_colour and picture.format != "BMP" and ";16" in str(picture.tile)
        is_deep_planes = tags.get(Tag.PlanarConfiguration) == 2 and 16 in tags[Tag.BitsPerSample]
        if is_colour and (is_deep_planes or "'ppm'" in str(picture.tile)):
            raise UnidentifiedImageError  # Their low bytes cannot be had.
        # Pillow turns only 8-bit negatives round.
        is_negative = picture.mode.startswith("I") and tags.get(Tag.PhotometricInterpretation) == 0
        pixels = _pixels(picture)
        if is_deep_colour:
            pixels = pixels.astype(np.uint16) << 8 | _low_bytes(_opened(file))
    except UnidentifiedImageError:
        raise ValueError(_UNKNOWN) from None
    except Pillow.DecompressionBombError:
        raise ValueError(TOO_LARGE) from None
    except MemoryError:
        raise
    except Exception:  # Damage takes many forms.
        raise ValueError(_DAMAGED) from None
    grey = to_grey(pixels)
    if picture.format == "JPEG" and has_lost_data(grey):
        raise ValueError(_DAMAGED)
    return white_level(grey) - np.minimum(grey, white_level(grey)) if is_negative else grey


def decode_frame(jpeg: bytes) -> Image:
    try:
        return decode_image(io.BytesIO(jpeg))
    except ValueError:
        raise BrokenFrameError("a JPEG frame is damaged.") from None


def has_lost_data(decoded_jpeg: Image) -> bool:
    """Where a JPEG's data runs out early, its decoder quietly fills the remaining blocks with mid-grey."""
    rows, columns = (max(1, side // 8) for side in decoded_jpeg.shape)
    corners = decoded_jpeg[:8, :8], decoded_jpeg[8 * rows - 8 :, 8 * columns - 8 :]
    first, last = (bool((corner == 128).all()) for corner in corners)
    return last and not first


def to_grey(pixels: Array) -> Image:
    if pixels.ndim == 3:
        if pixels.shape[2] < 3:
            pixels = pixels[..., 0]
        elif pixels.dtype in (np.uint8, np.uint16):
            return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        else:
            pixels = pixels[..., :3].mean(axis=2)
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        return np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))
    # Analysis tools save floats and signed numbers, with no agreed black or white.
    values = pixels.astype(np.float32)
    is_known = np.isfinite(values)
    darkest, brightest = (values[is_known].min(), values[is_known].max()) if is_known.any() else (0, 0)
    black = min(0, darkest)
    return (
        (np.where(is_known, values - black, 0) * (65535 / (brightest - black or 1))).round().astype(np.uint16)
    )


def _opened(file: BinaryIO) -> ImageFile.ImageFile:
    """From its header alone. A TIFF may start with a thumbnail."""
    picture = Pillow.open(file, formats=_FORMATS)
    if isinstance(picture, TiffImagePlugin.TiffImageFile):
        pages = islice(ImageSequence.Iterator(picture), _PAGES_SEARCHED)
        picture.seek(int(np.argmax([page.width for page in pages])))
    return picture


def _pixels(picture: Pillow.Image) -> Array:
    """Grey, or blue, green and red."""
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode == "I" and picture.format == "PPM":
        return np.asarray(picture).astype(np.uint16)
    if picture.mode[0] in "IF" or picture.mode == "L":
        return np.array(picture)
    return np.ascontiguousarray(np.asarray(picture.convert("RGB"))[..., ::-1])


def _low_bytes(picture: ImageFile.ImageFile) -> Array:
    """Pillow keeps only the high bytes of 16-bit colour, and a 10-bit picture lies in the low ones."""

    def other_end(layout: str) -> str:
        return "ARGB" if layout == "LA;16B" else layout[:-1] + ("L" if layout[-1] == "B" else "B")

    is_grey = "LA;16B" in str(picture.tile)
    picture.tile = [
        tile._replace(
            args=other_end(tile.args)
            if isinstance(tile.args, str)
            else (other_end(tile.args[0]), *tile.args[1:])
        )
        for tile in picture.tile
        if tile.args
    ]
    return _pixels(picture)[..., 2:] if is_grey else _pixels(picture)
