"""Runs the network with ONNX Runtime: on CUDA where that loads, and on the CPU otherwise."""

import contextlib
import hashlib
import io
import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.domain.sample import STRIP_SHAPE, Features, Strip
from fvgui.engine.cells import BITS, binarised, cells_shown
from fvgui.engine.glass import frame_places
from fvgui.engine.normalise import network_input

# The runtime reads this once, on import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
OUTPUTS = ["descriptors", "confidence", "veins", "presence", "smear"]
_FATAL_ONLY = 4


class ModelError(FvguiError):
    pass


def runtime_version() -> str:
    return str(onnxruntime.__version__)


class Network:
    def __init__(self, path: Path, threads: int | None) -> None:
        try:
            model = path.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read the model {path}: {error.strerror}") from error
        self.hash = hashlib.sha256(model).hexdigest()
        try:
            self._runner = _load(model, threads)
            shapes = [output.shape[1] for output in self._run(np.zeros((3, *STRIP_SHAPE), np.float32))]
        except Exception as error:  # The runtime's errors share no narrower base.
            raise ModelError(f"{path} is not an fvgui model: {error}") from error
        if shapes != [BITS, 1, 1, 1, 1]:
            raise ModelError(f"{path} is not an fvgui model: its outputs have {shapes} channels")
        # A provider can be listed as available and still fail to load.
        self.device = "CUDA" if _CUDA in self._runner.get_providers() else "CPU"

    def describe(self, strip: Strip, radius: Array) -> tuple[Features, float]:
        """The features, and the logit that the strip shows a finger at all."""
        planes = network_input(strip.brightness, strip.inside)
        descriptors, confidence, veins, presence, smear = self._run(planes)
        weights = confidence[0, 0] * cells_shown(strip)
        features = Features(
            bits=binarised(descriptors[0], weights),
            confidence=np.round(255 * weights).astype(np.uint8),
            veins=np.round(127.5 * (1 + np.tanh(veins[0, 0] / 2)) * strip.inside).astype(np.uint8),
            radius=radius,
            places=frame_places(strip),
            smear=smear.reshape(()),
        )
        return features, float(presence.item())

    def _run(self, planes: Array) -> list[Array]:
        return self._runner.run(OUTPUTS, {"strip": planes[None]})


def _load(model: bytes, threads: int | None) -> onnxruntime.InferenceSession:
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    # The network is so small that more threads gain little, and their busy waiting starves the window.
    options.intra_op_num_threads = threads or 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if _CUDA not in onnxruntime.get_available_providers():
        return onnxruntime.InferenceSession(model, options, providers=[_CPU])
    # The runtime explains a missing CUDA library on standard output, where it would corrupt --json.
    with contextlib.redirect_stdout(io.StringIO()):
        if find_spec("nvidia"):
            onnxruntime.preload_dlls()
        return onnxruntime.InferenceSession(model, options, providers=[_CUDA, _CPU])
