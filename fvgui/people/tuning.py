"""The engine that a vault asks for: the shipped one, or its own model and calibration."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import structs

from fvgui.domain.calibration import Calibration
from fvgui.domain.errors import FvguiError
from fvgui.engine.calibration import carried_over
from fvgui.engine.describing.features import OutdatedModel
from fvgui.engine.pipeline import Engine
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.settings import Settings, VaultCalibration, VaultModel

LAPSED = (
    "This vault was calibrated with another model or release. Until it is calibrated again, the stricter of "
    "that threshold and the present model's own applies. "
    "Run `fvgui calibrate` again, or `fvgui calibrate --undo` to drop the old calibration."
)
OUTDATED = (
    "This vault's own model was trained for an earlier release, so the shipped one is used in its place. "
    "Run `fvgui model --reset`, or make a new one with `fvgui train`."
)


class Tuning:
    """Builds the vault's engine, and changes its model and calibration."""

    def __init__(self, store: DiskStore, shipped: Engine | None, settings: Callable[[], Settings]) -> None:
        self._store, self._settings = store, settings
        self._shipped = shipped
        self._guard = threading.Lock()
        self._built: tuple[Settings, Engine] | None = None

    def engine(self) -> Engine:
        """The engine for the vault's present settings, which another program may have changed."""
        settings = self._settings()
        with self._guard:
            if self._built is None or self._built[0] != settings:
                engine = self._uncalibrated(settings.model)
                if own := settings.calibration_for(engine.fingerprints.scores):
                    engine = engine.with_calibration(
                        structs.replace(own.calibration, fingerprint=engine.fingerprints.scores)
                    )
                elif settings.calibrations:
                    stale = settings.calibrations[-1].calibration
                    engine = engine.with_calibration(carried_over(stale, engine.calibration))
                self._built = settings, engine
            return self._built[1]

    def calibration(self) -> VaultCalibration | None:
        """The vault's own calibration for its engine. None if it has none."""
        return self._settings().calibration_for(self.engine().fingerprints.scores)

    def has_lapsed(self) -> bool:
        """Whether a new engine has voided the calibration. Its user may count on a stricter threshold."""
        return bool(self._settings().calibrations) and self.calibration() is None

    def has_outdated_model(self) -> bool:
        """Whether the shipped model stands in for the vault's own, which this release cannot use."""
        model = self.model()
        return model is not None and model.digest != self.engine().model_hash

    def warnings(self) -> list[str]:
        """What the vault's settings ask for and do not get."""
        if self._settings() == Settings():
            return []
        states = {LAPSED: self.has_lapsed(), OUTDATED: self.has_outdated_model()}
        return [warning for warning, holds in states.items() if holds]

    def set_calibration(self, calibration: Calibration, note: str = "", engine: Engine | None = None) -> None:
        """Stores a calibration. `engine` is the one that it was fitted with; by default, the vault's."""
        own = VaultCalibration(
            (engine or self.engine()).fingerprints.scores, calibration, note, datetime.now(UTC)
        )
        self._store.create()
        with self._store.writing():
            self._change("calibrated", calibrations=(*self._settings().calibrations, own))

    def undo_calibration(self) -> None:
        """Drops the newest calibration for the present engine. If there is none, it drops all lapsed ones."""
        with self._store.writing():
            calibrations, latest = self._settings().calibrations, self.calibration()
            if not calibrations:
                raise FvguiError("This vault has no calibration of its own to undo.")
            kept = tuple(own for own in calibrations if own != latest) if latest else ()
            self._change("undid a calibration", calibrations=kept)

    def model(self) -> VaultModel | None:
        """The vault's own model. None if it uses the shipped one."""
        return self._settings().model

    def set_model(self, path: Path | None) -> None:
        """Copies a model into the vault and uses it. None returns to the shipped one."""
        if path is not None:
            engine = Engine(path)
            self._store.create()
            model = VaultModel(path.name, engine.model_hash, engine.calibration)
            self._change("switched the model", engine.onnx, model=model)
        elif self._store.exists:
            self._change("returned to the shipped model", model=None)

    def _change(self, action: str, onnx: bytes | None = None, **changes: Any) -> None:
        with (store := self._store).writing():
            store.files.settings.save(replace(self._settings(), **changes), store.entry(action), onnx)

    def _uncalibrated(self, model: VaultModel | None) -> Engine:
        if model:
            path, onnx = self._store.files.settings.model_file(model)
            with suppress(OutdatedModel):
                return Engine(path, model.calibration, onnx=onnx)
        shipped = self._shipped = self._shipped or Engine()
        if model is None:
            return shipped
        # An outdated model's user may still count on its threshold.
        return shipped.with_calibration(carried_over(model.calibration, shipped.calibration))
