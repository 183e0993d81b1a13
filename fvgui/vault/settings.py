"""Keeps a vault's own model and calibrations. Every key in the JSON is part of the format."""

import hashlib
import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from fvgui.domain.calibration import Calibration
from fvgui.domain.tuning import Settings, VaultCalibration, VaultModel
from fvgui.files import file_errors
from fvgui.vault.changes import Changes
from fvgui.vault.errors import Unreadable, VaultError
from fvgui.vault.finger_files import Signature, signature
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content, read_all, seal_file

SETTINGS = "settings.h5"
MODELS = "models"


class SettingsFile:
    def __init__(self, folder: Path, key: Key, changes: Changes) -> None:
        self._path = folder / SETTINGS
        self._models = folder / MODELS
        self._key = key
        self._changes = changes
        self._cached: tuple[Signature | None, Settings] = None, Settings()

    def read(self) -> Settings:
        self._changes.settle()
        cached, settings = self._cached
        with file_errors("read", self._path):
            if (seen := signature(self._path)) != cached:
                try:
                    settings = _decode(read_all(self._key, self._path)["settings"]) if seen else Settings()
                except Unreadable as error:
                    raise VaultError(
                        f"{self._path} {error}. Remove it to return to the shipped model and threshold."
                    ) from None
                self._cached = seen, settings
        return settings

    def set_calibrations(self, *calibrations: VaultCalibration) -> None:
        with self._changes.writing():
            self._changes.commit(self._sealed(replace(self.read(), calibrations=calibrations)))

    def set_model(self, name: str, onnx: bytes, calibration: Calibration) -> None:
        """The vault keeps a copy, so that a backup carries it."""
        model = VaultModel(name, hashlib.sha256(onnx).hexdigest(), calibration)
        self._commit_model(model, {self._model_path(model): Content(onnx)})

    def reset_model(self) -> None:
        self._commit_model(None, {})

    def model_file(self, model: VaultModel) -> Path:
        path = self._model_path(model)
        with file_errors("read", path):
            if path.is_file():
                with path.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() == model.digest:
                        return path
        raise VaultError(
            f"The vault's model {path} is missing or was altered. "
            "Switch to it again with `fvgui model --use`, or run `fvgui model --reset`."
        )

    def _model_path(self, model: VaultModel) -> Path:
        return self._models / f"{model.digest}.onnx"

    def _commit_model(self, model: VaultModel | None, copy: dict[Path, Content]) -> None:
        with self._changes.writing():
            unused = [path for path in self._models.glob("*.onnx") if path not in copy]
            self._changes.commit(copy | self._sealed(replace(self.read(), model=model)), unused)

    def _sealed(self, settings: Settings) -> dict[Path, Content]:
        return {self._path: seal_file(self._key, SETTINGS, {"settings": _encode(settings)})}


def _encode(settings: Settings) -> bytes:
    calibrations = [
        {
            "fingerprint": own.fingerprint,
            "calibration": _encode_calibration(own.calibration),
            "note": own.note,
            "time": own.time.isoformat(),
        }
        for own in settings.calibrations
    ]
    model = settings.model and {
        "name": settings.model.name,
        "digest": settings.model.digest,
        "calibration": _encode_calibration(settings.model.calibration),
    }
    return json.dumps({"model": model, "calibrations": calibrations}).encode()


def _decode(data: bytes) -> Settings:
    values = json.loads(data)
    calibrations = tuple(
        VaultCalibration(
            own["fingerprint"],
            _decode_calibration(own["calibration"]),
            own["note"],
            datetime.fromisoformat(own["time"]),
        )
        for own in values["calibrations"]
    )
    model = values["model"]
    return Settings(
        model and VaultModel(model["name"], model["digest"], _decode_calibration(model["calibration"])),
        calibrations,
    )


def _encode_calibration(calibration: Calibration) -> dict[str, Any]:
    return {
        "threshold": calibration.threshold,
        "false_match_rate": calibration.false_match_rate,
        "decade": calibration.decade,
        "supported_rate": calibration.supported_rate,
        "vote_threshold": calibration.vote_threshold,
        "patch_thresholds": calibration.patch_thresholds,
    } | ({"fingerprint": calibration.fingerprint} if calibration.fingerprint else {})


def _decode_calibration(values: dict[str, Any]) -> Calibration:
    return Calibration(
        threshold=values["threshold"],
        false_match_rate=values["false_match_rate"],
        decade=values["decade"],
        supported_rate=values["supported_rate"],
        vote_threshold=values["vote_threshold"],
        patch_thresholds=tuple(map(tuple, values["patch_thresholds"])),
        fingerprint=values.get("fingerprint", ""),
    )
