"""Sources that other people write: given to the API, or offered by an installed package's entry point."""

import logging
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from fvgui.capture.source import Capabilities, Control, Level, Mode, Source, SourceError
from fvgui.capture.streams import sensor_frame
from fvgui.domain.image import Image

ENTRY_POINT_GROUP = "fvgui.sources"


class ThirdPartySource(Source):
    """Wraps someone's own `Source`, and checks and copies each of its frames as one grey channel."""

    def __init__(self, driver: Source, default_name: str = "") -> None:
        self._driver = driver
        self.name = str(getattr(driver, "name", default_name or type(driver).__name__))
        self.id = f"driver:{getattr(driver, 'id', default_name or type(driver).__name__)}"

    @property
    def model(self) -> str:
        return f"driver:{self._driver.model}" if hasattr(self._driver, "id") else self.id

    def open(self, mode: Mode | None = None) -> Capabilities:
        return self._driver.open(mode) or Capabilities()

    def read(self) -> Image | None:
        driver = self._driver
        pixels = driver.read()
        self.seconds, self.exposure = driver.seconds, driver.exposure
        self.has_interframe_compression = driver.has_interframe_compression
        return None if pixels is None else sensor_frame(pixels)

    def set_level(self, control: Control, value: float) -> Level:
        return self._driver.set_level(control, value)

    def close(self) -> None:
        try:
            self._driver.close()
        except Exception as error:  # The feed must live on, to open it again.
            logging.getLogger("fvgui").warning("%s failed to close: %r", self.name, error)


@dataclass(frozen=True)
class InstalledDriver:
    """A source that an installed package offers."""

    entry_point: EntryPoint

    @property
    def address(self) -> str:
        return f"driver:{self.entry_point.name}"

    def create(self) -> Source:
        """Imports the package and makes its source, which touches no device. Raises SourceError."""
        try:
            driver = self.entry_point.load()()
        except Exception as error:
            raise SourceError(
                f"{self.address} failed to load from {self.entry_point.value}: {error!r}"
            ) from None
        if not isinstance(driver, Source):
            raise SourceError(f"{self.address} names {self.entry_point.value}, which makes no fvgui.Source.")
        return ThirdPartySource(driver, self.entry_point.name)


@cache
def installed_drivers() -> tuple[InstalledDriver, ...]:
    """Lists the installed drivers. It looks only once, since it reads every package's metadata."""
    return tuple(InstalledDriver(each) for each in entry_points(group=ENTRY_POINT_GROUP))
