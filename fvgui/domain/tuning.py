"""What a vault can have in place of the shipped model and calibration."""

from dataclasses import dataclass
from datetime import datetime

from fvgui.domain.calibration import Calibration


@dataclass(frozen=True)
class VaultModel:
    name: str
    digest: str
    calibration: Calibration
    """The one that came with the model."""


@dataclass(frozen=True)
class VaultCalibration:
    fingerprint: str
    """Of the engine that it was fitted with. It means nothing for another."""
    calibration: Calibration
    note: str
    time: datetime


@dataclass(frozen=True)
class Settings:
    model: VaultModel | None = None
    calibrations: tuple[VaultCalibration, ...] = ()
    """Oldest first."""

    def calibration_for(self, fingerprint: str) -> VaultCalibration | None:
        return next((own for own in reversed(self.calibrations) if own.fingerprint == fingerprint), None)
