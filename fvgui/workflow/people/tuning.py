"""The engine that a vault asks for: the shipped one, or its own model and calibration."""

import threading
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fvgui.domain.calibration import Calibration
from fvgui.domain.errors import FvguiError
from fvgui.engine.pipeline import Engine
from fvgui.files import file_errors
from fvgui.workflow.people.records import Records


@dataclass(frozen=True)
class VaultCalibration:
    calibration: Calibration
    note: str
    time: datetime


@dataclass(frozen=True)
class VaultModel:
    name: str
    digest: str


class Tuning:
    def __init__(self, records: Records, shipped: Engine | None) -> None:
        self._records = records
        self._shipped = shipped
        self._guard = threading.Lock()
        self._built: tuple[dict[str, Any], Engine] | None = None

    def engine(self) -> Engine:
        """Follows what other programs set, too."""
        settings = self._settings()
        with self._guard:
            if self._built is None or self._built[0] != settings:
                engine = self._uncalibrated(settings.get("model"))
                if entry := _latest_for(engine, settings):
                    engine = engine.with_calibration(_calibration(entry["calibration"]))
                self._built = settings, engine
            return self._built[1]

    def calibration(self) -> VaultCalibration | None:
        """None while the model's own holds. A calibration applies only to the model it was fitted with."""
        entry = _latest_for(self.engine(), self._settings())
        if entry is None:
            return None
        time = datetime.fromisoformat(entry["time"])
        return VaultCalibration(_calibration(entry["calibration"]), entry["note"], time)

    def set_calibration(self, calibration: Calibration, note: str = "") -> None:
        entry = {
            "fingerprint": self.engine().fingerprint,
            "calibration": asdict(calibration),
            "note": note,
            "time": datetime.now(UTC).isoformat(),
        }
        vault = self._records.vault(create=True)
        with vault.writing():
            vault.settings.set_calibrations([*self._settings().get("calibrations", []), entry])

    def undo_calibration(self) -> None:
        """Returns to the calibration before, and in the end to the model's own."""
        vault = self._records.vault()
        with vault.writing():
            settings = self._settings()
            latest = _latest_for(self.engine(), settings)
            if latest is None:
                raise FvguiError("This vault has no calibration of its own to undo.")
            vault.settings.set_calibrations(
                [entry for entry in settings["calibrations"] if entry is not latest]
            )

    def model(self) -> VaultModel | None:
        """None for the shipped one."""
        model = self._settings().get("model")
        return model and VaultModel(model["name"], model["digest"])

    def set_model(self, path: Path | None) -> None:
        if path is None:
            if vault := self._records.vault_if_any():
                vault.settings.set_model(None)
            return
        facts = {"name": path.name, "calibration": asdict(Engine(path).calibration)}
        with file_errors("read", path):
            onnx = path.read_bytes()
        self._records.vault(create=True).settings.set_model(onnx, facts)

    def _settings(self) -> dict[str, Any]:
        vault = self._records.vault_if_any()
        return vault.settings.read() if vault else {}

    def _uncalibrated(self, model: dict[str, Any] | None) -> Engine:
        if model:
            path = self._records.vault().settings.model_file(model["digest"])
            return Engine(path, _calibration(model["calibration"]))
        self._shipped = self._shipped or Engine()
        return self._shipped


def _latest_for(engine: Engine, settings: dict[str, Any]) -> dict[str, Any] | None:
    entries = reversed(settings.get("calibrations", []))
    return next((entry for entry in entries if entry["fingerprint"] == engine.fingerprint), None)


def _calibration(values: dict[str, Any]) -> Calibration:
    return replace(Calibration(**values), patch_thresholds=tuple(map(tuple, values["patch_thresholds"])))
