"""A vault's own model and calibration."""

import hashlib
import json
from pathlib import Path
from typing import Any

from fvgui.files import file_errors
from fvgui.vault.changes import Changes
from fvgui.vault.errors import Unreadable, VaultError
from fvgui.vault.finger_files import Signature, signature
from fvgui.vault.key import Key
from fvgui.vault.sealed_file import Content, read_all, seal_file

SETTINGS = "settings.h5"
MODELS = "models"


class Settings:
    def __init__(self, folder: Path, key: Key, changes: Changes) -> None:
        self._path = folder / SETTINGS
        self._models = folder / MODELS
        self._key = key
        self._changes = changes
        self._cached: tuple[Signature | None, dict[str, Any]] = None, {}

    def read(self) -> dict[str, Any]:
        self._changes.settle()
        with file_errors("read", self._path):
            if (seen := signature(self._path)) != self._cached[0]:
                try:
                    values = json.loads(read_all(self._key, self._path)["settings"]) if seen else {}
                except Unreadable as error:
                    raise VaultError(
                        f"{self._path} {error}. Remove it to return to the shipped model and threshold."
                    ) from None
                self._cached = seen, values
        return self._cached[1]

    def set_calibrations(self, calibrations: list[dict[str, Any]]) -> None:
        with self._changes.writing():
            self._changes.commit(self._with("calibrations", calibrations))

    def set_model(self, onnx: bytes | None, facts: dict[str, Any] | None = None) -> None:
        """The vault keeps a copy, so that a backup carries it."""
        with self._changes.writing():
            if onnx is None:
                writes = self._with("model", None)
            else:
                digest = hashlib.sha256(onnx).hexdigest()
                writes = self._with("model", {**(facts or {}), "digest": digest})
                writes[self._models / f"{digest}.onnx"] = Content(onnx)
            self._changes.commit(writes, [path for path in self._models.glob("*.onnx") if path not in writes])

    def model_file(self, digest: str) -> Path:
        path = self._models / f"{digest}.onnx"
        with file_errors("read", path):
            if path.is_file():
                with path.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() == digest:
                        return path
        raise VaultError(
            f"The vault's model {path} is missing or was altered. "
            "Switch to it again with `fvgui model --use`, or run `fvgui model --reset`."
        )

    def _with(self, name: str, value: object) -> dict[Path, Content]:
        values = json.dumps(self.read() | {name: value}).encode()
        return {self._path: seal_file(self._key, SETTINGS, {"settings": values})}
