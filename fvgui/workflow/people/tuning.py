"""The engine that a vault asks for: the shipped one, or its own model and calibration."""

import threading
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from fvgui.domain.calibration import Calibration
from fvgui.domain.errors import FvguiError
from fvgui.domain.tuning import Settings, VaultCalibration, VaultModel
from fvgui.engine.calibration import carried_over
from fvgui.engine.pipeline import Engine
from fvgui.files import file_errors
from fvgui.workflow.people.records import Records

LAPSED = (
    "This vault was calibrated with another model or release. Until it is calibrated again, the stricter of "
    "that threshold and the present model's own applies. "
    "Run `fvgui calibrate` again, or `fvgui calibrate --undo` to drop the old calibration."
)


class Tuning:
    def __init__(self, records: Records, shipped: Engine | None) -> None:
        self._records = records
        self._shipped = shipped
        self._guard = threading.Lock()
        self._built: tuple[Settings, Engine] | None = None

    def engine(self) -> Engine:
        """Follows what other programs set, too."""
        settings = self._settings()
        with self._guard:
            if self._built is None or self._built[0] != settings:
                engine = self._uncalibrated(settings.model)
                if own := settings.calibration_for(engine.fingerprint):
                    engine = engine.with_calibration(replace(own.calibration, fingerprint=engine.fingerprint))
                elif settings.calibrations:
                    stale = settings.calibrations[-1].calibration
                    engine = engine.with_calibration(carried_over(stale, engine.calibration))
                self._built = settings, engine
            return self._built[1]

    def calibration(self) -> VaultCalibration | None:
        """None while the model's own holds."""
        return self._settings().calibration_for(self.engine().fingerprint)

    def has_lapsed(self) -> bool:
        """Whether a new engine has voided the calibration. Its user may count on a stricter threshold."""
        return bool(self._settings().calibrations) and self.calibration() is None

    def set_calibration(self, calibration: Calibration, note: str = "", engine: Engine | None = None) -> None:
        """`engine` is the one that it was fitted with; by default, the vault's."""
        own = VaultCalibration((engine or self.engine()).fingerprint, calibration, note, datetime.now(UTC))
        vault = self._records.vault(create=True)
        with vault.writing():
            vault.settings.set_calibrations(*self._settings().calibrations, own)

    def undo_calibration(self) -> None:
        """Returns to the calibration before, and in the end to the model's own. Then it drops the lapsed."""
        vault = self._records.vault()
        with vault.writing():
            calibrations, latest = self._settings().calibrations, self.calibration()
            if not calibrations:
                raise FvguiError("This vault has no calibration of its own to undo.")
            vault.settings.set_calibrations(*(own for own in calibrations if latest and own != latest))

    def model(self) -> VaultModel | None:
        """None for the shipped one."""
        return self._settings().model

    def set_model(self, path: Path | None) -> None:
        if path is not None:
            calibration = Engine(path).calibration
            with file_errors("read", path):
                onnx = path.read_bytes()
            self._records.vault(create=True).settings.set_model(path.name, onnx, calibration)
        elif vault := self._records.vault_if_any():
            vault.settings.reset_model()

    def _settings(self) -> Settings:
        vault = self._records.vault_if_any()
        return vault.settings.read() if vault else Settings()

    def _uncalibrated(self, model: VaultModel | None) -> Engine:
        if model:
            return Engine(self._records.vault().settings.model_file(model), model.calibration)
        self._shipped = self._shipped or Engine()
        return self._shipped
