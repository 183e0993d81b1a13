"""Images as a record keeps them: PNG, which loses nothing at 8 or 16 bits."""

from datetime import UTC, datetime

import cv2
import numpy as np

from fvgui.domain.image import Image
from fvgui.domain.record import StoredImage


def to_png(image: Image) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def store_image(image: Image, sensor: str) -> StoredImage:
    return StoredImage(to_png(image), sensor, datetime.now(UTC))


def pixels_of(stored: StoredImage) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(stored.png, np.uint8), cv2.IMREAD_UNCHANGED))
