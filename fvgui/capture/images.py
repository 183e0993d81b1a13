"""Image files, read as one grey channel at their full depth."""

import re
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import simplejpeg

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array, Image
from fvgui.files import check_outside_vaults, file_errors, write_atomically

_DEEP_SUFFIXES = {".pgm", ".png", ".tif", ".tiff"}
_WRITTEN_SUFFIXES = _DEEP_SUFFIXES | {".bmp", ".jpeg", ".jpg", ".webp"}
IMAGE_SUFFIXES = frozenset(_WRITTEN_SUFFIXES | {".dib", ".jfif", ".jpe", ".pnm", ".ppm"})
MAX_PIXELS = 50_000_000
"""OpenCV refuses more from the header alone if `OPENCV_IO_MAX_IMAGE_PIXELS` was set before its import."""
_MAX_BYTES = 9 * MAX_PIXELS  # Four uncompressed 16-bit channels, and room for metadata.
_TOO_LARGE = f"the image is larger than the limit of {MAX_PIXELS // 10**6} megapixels"
_DAMAGED = "the image is truncated, damaged, or stored in a rare way that cannot be read"
_JPEG = b"\xff\xd8"
_PNG = b"\x89PNG\r\n\x1a\n"
_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|BM|II[*+]\0|MM\0[*+]|P[1-7]\s|RIFF....WEBP", re.DOTALL)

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
        data = _read_bytes(path)
        if data.startswith(_JPEG):
            _check_jpeg(data)
        return decode_image(data)
    except FileNotFoundError:
        raise ImageFileError(path, "the file does not exist") from None
    except OSError as error:
        raise ImageFileError(path, f"the file cannot be read ({error.strerror})") from None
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


def list_images(folder: Path | str) -> list[Path]:
    """The images directly in a folder, with `2.png` before `10.png`."""
    try:
        paths = [path for path in Path(folder).iterdir() if has_image_name(path) and not path.is_dir()]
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


def decode_image(data: bytes) -> Image:
    """Raises ValueError with the cause."""
    if data.startswith((b"II", b"MM")):
        from fvgui.capture.tiff import decode_tiff  # Here, to spare other types its import.

        return to_grey(decode_tiff(data, _decode, MAX_PIXELS))
    return to_grey(_decode(_essential_png(data) if data.startswith(_PNG) else data))


def to_grey(pixels: Array) -> Image:
    if pixels.dtype not in (np.uint8, np.uint16):
        # Analysis tools save floats and signed numbers, with no agreed white.
        values = np.nan_to_num(pixels.astype(np.float32), posinf=0).clip(min=0)
        pixels = (values * (65535 / (float(values.max()) or 1))).round().astype(np.uint16)
    if pixels.ndim == 2:
        return pixels
    if pixels.shape[2] < 3:
        return np.ascontiguousarray(pixels[..., 0])
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def _decode(data: bytes) -> Array:
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    except cv2.error as error:
        raise ValueError(_TOO_LARGE if "CV_IO_MAX_IMAGE" in str(error) else _DAMAGED) from None
    if pixels is None:
        raise ValueError(_DAMAGED)
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise ValueError(_TOO_LARGE)
    return pixels


def _check_jpeg(data: bytes) -> None:
    """OpenCV fills in what it cannot decode, and only prints a note. A wrong picture must not be decided."""
    try:
        height, width, *_ = simplejpeg.decode_jpeg_header(data)
        if height * width <= MAX_PIXELS:
            simplejpeg.decode_jpeg(data, "GRAY", min_factor=8, strict=True)
    except (ValueError, KeyError):
        raise ValueError(_DAMAGED) from None


def _read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise ValueError("this is a folder, not an image")
    with path.open("rb") as file:
        start = file.read(16)
        if not start:
            raise ValueError("the file is empty")
        if not _SIGNATURE.match(start):
            raise ValueError("the file is not an image (BMP, PNG, JPEG, TIFF, PGM or WebP)")
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(_TOO_LARGE)
        return start + file.read()


def _essential_png(data: bytes) -> bytes:
    """Only intact pixel chunks: libpng prints to the terminal about damage and about colour profiles."""
    kept, start = [_PNG], len(_PNG)
    while start + 12 <= len(data):
        length, name = struct.unpack_from(">I4s", data, start)
        chunk = data[start : start + length + 12]
        start += length + 12
        if name in (b"IHDR", b"PLTE", b"eXIf", b"IDAT", b"IEND"):
            if zlib.crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
                break
            kept.append(chunk)
        if name == b"IEND":
            return b"".join(kept)
    raise ValueError(_DAMAGED)
