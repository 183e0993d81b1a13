"""Image files, read as one grey channel at their full depth."""

import io
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL.ExifTags import Base as Tag

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array, Image
from fvgui.files import check_outside_vaults, file_errors, write_atomically

_DEEP_SUFFIXES = {".pgm", ".png", ".tif", ".tiff"}
_WRITTEN_SUFFIXES = _DEEP_SUFFIXES | {".bmp", ".jpeg", ".jpg", ".webp"}
IMAGE_SUFFIXES = frozenset(_WRITTEN_SUFFIXES | {".dib", ".jfif", ".jpe", ".pnm", ".ppm"})
_FORMATS = "BMP", "PNG", "JPEG", "PPM", "TIFF", "WEBP"
MAX_PIXELS = 50_000_000
TOO_LARGE = f"the image is larger than the limit of {MAX_PIXELS // 10**6} megapixels"
_DAMAGED = "the image is truncated or damaged, or has a rare compression"
_UNKNOWN = (
    "the file is not an image (BMP, PNG, JPEG, TIFF, PGM or WebP), is truncated, or has a rare layout. "
    "If other programs open it, save it as PNG"
)

warnings.filterwarnings("ignore", module=r"PIL\.")  # A bad file gets a message of our own.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class ImageFileError(FvguiError):
    """An image file or a folder that cannot be read or written."""

    code = "image"

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def read_image(path: Path | str) -> Image:
    """Reads an image file as rows × columns of uint8 or uint16. It goes by the content, not the name."""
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
    """Writes an image in the type that the suffix names. PNG, TIFF and PGM keep every bit."""
    path = Path(path)
    if path.suffix.lower() not in _WRITTEN_SUFFIXES:
        raise ImageFileError(path, "the name must end in a type for grey images, such as .png")
    if image.dtype != np.uint8 and path.suffix.lower() not in _DEEP_SUFFIXES:
        raise ImageFileError(path, "a 16-bit image needs PNG, TIFF or PGM")
    check_outside_vaults(path)
    write_atomically(path, cv2.imencode(path.suffix, image)[1].tobytes(), private=True)


def has_image_name(path: Path) -> bool:
    """Whether the name is an image's. Hidden files, such as macOS's `._x.png`, do not count."""
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def is_image_file(path: Path) -> bool:
    """Whether the path is a file with an image's name.

    A pipe does not count, since it would never end. A broken link does, so that it gets reported.
    """
    return has_image_name(path) and (path.is_file() or not path.exists())


def list_images(folder: Path | str) -> list[Path]:
    """The images directly in a folder, with `2.png` before `10.png`."""
    try:
        paths = [path for path in Path(folder).iterdir() if is_image_file(path)]
    except OSError as error:
        raise ImageFileError(Path(folder), f"the folder cannot be read ({error.strerror})") from None
    return sorted(paths, key=natural_order)


def image_paths(given: Iterable[Path]) -> list[Path]:
    """Replaces each folder by the images directly in it."""
    found = []
    for path in given:
        with file_errors("read", path):
            images = list_images(path) if path.is_dir() else [path]
        if not images:
            raise FvguiError(f"The folder {path} holds no images.")
        found += images
    return found


def natural_order(path: Path) -> tuple[str, str]:
    """A sort key that ignores letter case, and puts `2.png` before `10.png`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path).casefold()), str(path)


def decode_image(file: BinaryIO) -> Image:
    """Decodes an open image file to one grey channel, or raises `ValueError` with the cause."""
    kind = _check_header(file)
    file.seek(0)
    try:
        pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise ValueError(_DAMAGED)
    grey = to_grey(pixels)
    if kind == "JPEG" and has_lost_data(grey):
        raise ValueError(_DAMAGED)
    return grey


def _check_header(file: BinaryIO) -> str | None:
    """Refuses what is too large or would be misread, with no pixel decoded. Returns the file's type."""
    try:
        header = Pillow.open(file, formats=_FORMATS)
    except Pillow.DecompressionBombError:
        raise ValueError(TOO_LARGE) from None
    except Exception:  # Damage takes many forms.
        raise ValueError(_UNKNOWN) from None
    if header.width * header.height > MAX_PIXELS:
        raise ValueError(TOO_LARGE)
    if header.format == "TIFF" and _is_misread_by_opencv(header):
        raise ValueError(_UNKNOWN)
    return header.format


def _is_misread_by_opencv(tiff: Any) -> bool:
    tags = tiff.tag_v2
    is_deep = max(tags.get(Tag.BitsPerSample, [1])) > 8
    is_negative = tags.get(Tag.PhotometricInterpretation) == 0
    has_colour_planes = tags.get(Tag.PlanarConfiguration) == 2 and len(tiff.getbands()) > 1
    starts_with_thumbnail = tags.get(Tag.NewSubfileType, 0) & 1
    has_turned_tiles = Tag.TileWidth in tags and tags.get(Tag.Orientation, 1) != 1
    return bool((is_deep and (is_negative or has_colour_planes)) or starts_with_thumbnail or has_turned_tiles)


def has_lost_data(decoded_jpeg: Image) -> bool:
    """Whether a decoded JPEG was cut short. Its decoder then fills the last blocks with mid-grey."""
    rows, columns = (max(1, side // 8) for side in decoded_jpeg.shape)
    corners = decoded_jpeg[:8, :8], decoded_jpeg[8 * rows - 8 :, 8 * columns - 8 :]
    first, last = (bool((corner == 128).all()) for corner in corners)
    return last and not first


def image_from_array(pixels: Array) -> Image:
    """Checks an array, and returns a grey copy. A camera loop may fill the same array again."""
    pixels = np.asarray(pixels)
    is_image = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)
    if not is_image or pixels.size == 0 or pixels.dtype.kind not in "uif":
        raise FvguiError(f"An array of {pixels.dtype} with shape {pixels.shape} is not an image.")
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise FvguiError(f"{TOO_LARGE.capitalize()}.")
    return to_grey(pixels.copy())


def to_grey(pixels: Array) -> Image:
    """Converts rows × columns, or rows × columns × BGR(A), to rows × columns of uint8 or uint16."""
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
    scale = 65535 / (brightest - black or 1)
    return (np.where(is_known, values - black, 0) * scale).round().astype(np.uint16)
