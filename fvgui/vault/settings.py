"""Keeps a vault's own model and calibrations. The fields' names are part of the format."""

import hashlib
import json
from dataclasses import dataclass, replace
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
        self._path = folder / SETTINGS
        self._models = folder / MODELS
        self._key = key
        self._changes = changes
        self._cached: tuple[Signature | None, Settings] = None, Settings()

    def read(self) -> Settings:
        """Reads the settings, from memory while the file is unchanged."""
        self._changes.settle()
        cached, settings = self._cached
        with file_errors("read", self._path):
            if (seen := signature(self._path)) != cached:
                try:
                    settings = msgspec.convert(
                        json.loads(read_all(self._key, self._path)["settings"] if seen else "{}"), Settings
                    )
                except Unreadable as error:
                    advice = "Remove it to return to the shipped model and threshold."
                    raise DamagedFile(self._path, str(error), advice) from None
                self._cached = seen, settings
        return settings

    def set_calibrations(self, calibrations: tuple[VaultCalibration, ...], entry: AuditEntry) -> None:
        with self._changes.writing():
            writes = self._sealed(replace(self.read(), calibrations=calibrations))
            self._changes.commit(writes.items(), entries=[entry])

    def set_model(self, name: str, onnx: bytes, calibration: Calibration, entry: AuditEntry) -> None:
        """Switches to a model. The vault keeps a copy, so that a backup carries it."""
        model = VaultModel(name, hashlib.sha256(onnx).hexdigest(), calibration)
        self._commit_model(model, {self._model_path(model): Content(onnx)}, entry)

    def reset_model(self, entry: AuditEntry) -> None:
        """Returns to the shipped model, and removes the copy."""
        self._commit_model(None, {}, entry)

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

    def under(self, other: "SettingsFile") -> dict[Path, Content]:
        """The same settings under another key."""
        return other._sealed(self.read()) if self._path.exists() else {}

    def _model_path(self, model: VaultModel) -> Path:
        return self._models / f"{model.digest}.onnx"

    def _commit_model(self, model: VaultModel | None, copy: dict[Path, Content], entry: AuditEntry) -> None:
        with self._changes.writing():
            unused = [path for path in self._models.glob("*.onnx") if path not in copy]
            writes = copy | self._sealed(replace(self.read(), model=model))
            self._changes.commit(writes.items(), unused, [entry])

    def _sealed(self, settings: Settings) -> dict[Path, Content]:
        return {self._path: seal_file(self._key, SETTINGS, {"settings": to_json(settings).encode()})}
