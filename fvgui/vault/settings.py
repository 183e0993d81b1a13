"""Keeps a vault's own model and calibrations. The fields' names are part of the format."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from fvgui.domain.audit import AuditEntry
from fvgui.domain.calibration import Calibration
from fvgui.files import file_errors, to_json
from fvgui.vault.changes import Changes
from fvgui.vault.errors import DamagedFile, Unreadable, VaultError
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content, read_all, seal_file
from fvgui.vault.sealed_values import Signature, signature

SETTINGS = "settings.h5"
MODELS = "models"


@dataclass(frozen=True)
class VaultModel:
    """A model that a vault uses in place of the shipped one."""

    name: str
    digest: str
    calibration: Calibration
    """The one that came with the model."""


@dataclass(frozen=True)
class VaultCalibration:
    """A calibration that was fitted for this vault."""

    fingerprint: str
    """Identifies the engine that it was fitted with. It means nothing for another."""
    calibration: Calibration
    note: str
    time: datetime


@dataclass(frozen=True)
class Settings:
    """A vault's own model and calibrations."""

    model: VaultModel | None = None
    calibrations: tuple[VaultCalibration, ...] = ()
    """Oldest first."""

    def calibration_for(self, fingerprint: str) -> VaultCalibration | None:
        """The newest calibration that was fitted with this engine."""
        return next((own for own in reversed(self.calibrations) if own.fingerprint == fingerprint), None)


class SettingsFile:
    """Reads and changes settings.h5, and the copy of the model beside it."""

    def __init__(self, folder: Path, key: Key, changes: Changes) -> None:
        self.path, self._models = folder / SETTINGS, folder / MODELS
        self._key, self._changes = key, changes
        self._cached: tuple[Signature | None, Settings] = None, Settings()

    def read(self) -> Settings:
        """Reads the settings, from memory while the file is unchanged."""
        with file_errors("read", self.path):
            if (seen := signature(self.path)) != self._cached[0]:
                try:
                    text = read_all(self._key, self.path)["settings"] if seen else "{}"
                except Unreadable as error:
                    advice = "Remove it to return to the shipped model and threshold."
                    raise DamagedFile(self.path, str(error), advice) from None
                self._cached = seen, msgspec.convert(json.loads(text), Settings)
        return self._cached[1]

    def sealed(self, settings: Settings) -> tuple[Path, Content]:
        return self.path, seal_file(self._key, SETTINGS, {"settings": to_json(settings).encode()})

    def save(self, settings: Settings, entry: AuditEntry, onnx: bytes | None = None) -> None:
        """`onnx` is a new model's file. The vault keeps a copy, so that a backup carries it."""
        used = settings.model and self._model_path(settings.model)
        copy = [(used, Content(onnx))] if used and onnx else []
        unused = [path for path in self._models.glob("*.onnx") if path != used]
        self._changes.commit([*copy, self.sealed(settings)], unused, [entry])

    def model_file(self, model: VaultModel) -> tuple[Path, bytes]:
        """Returns the model's path and its checked bytes. Use those, since the file may change."""
        path = self._model_path(model)
        with file_errors("read", path):
            if path.is_file() and hashlib.sha256(onnx := path.read_bytes()).hexdigest() == model.digest:
                return path, onnx
        raise VaultError(
            f"The vault's model {path} is missing or was altered. "
            "Switch to it again with `fvgui model --use`, or run `fvgui model --reset`."
        )

    def _model_path(self, model: VaultModel) -> Path:
        return self._models / f"{model.digest}.onnx"
