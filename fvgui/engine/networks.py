"""Runs the networks with ONNX Runtime: on CUDA where that loads, and on the CPU otherwise."""

import contextlib
import hashlib
import io
import os
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from fvgui.domain.arrays import Floats
from fvgui.domain.errors import FvguiError
from fvgui.files import file_errors

# The runtime reads this once, on import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_CUDA_OPTIONS = {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}
"""By default it rounds to 10 bits, and times every kernel for each new size, so scores would vary."""
_FATAL_ONLY = 4


class ModelError(FvguiError):
    """A file that cannot serve as a model."""

    code = "model"


def runtime_version() -> str:
    return str(onnxruntime.__version__)


class Network:
    """One ONNX model, checked and ready to run."""

    cuda_may_load = True
    """Until it has once failed to. Each try maps a library of 180 MB, which Wine never gives back."""

    def __init__(
        self,
        path: Path,
        shape: tuple[int, ...],
        outputs: Mapping[str, int],
        threads: int | None = None,
        onnx: bytes | None = None,
    ) -> None:
        """It must take planes of `shape`, and give each of `outputs` with that many channels.

        `onnx` is the file's content, where the caller has read and checked it.
        """
        with file_errors("read the model", path):
            self.onnx = onnx or path.read_bytes()
        self.hash = hashlib.sha256(self.onnx).hexdigest()
        self._outputs, self._threads = list(outputs), threads
        try:
            self._load(Network.cuda_may_load and _wants_cuda())
            channels = [len(output) for output in self.run(np.zeros(shape, np.float32))]
        except MemoryError:
            raise
        except Exception as error:  # The runtime's errors share no narrower base.
            raise ModelError(f"{path} is not an fvgui model: {error}") from error
        if channels != list(outputs.values()):
            raise ModelError(f"{path} is not an fvgui model: its outputs have {channels} channels")

    @property
    def device(self) -> str:
        """Where it runs, CUDA or CPU. A provider can be listed as available and still fail to load."""
        return "CUDA" if _CUDA in self._runner.get_providers() else "CPU"

    def run(self, planes: Floats) -> list[Floats]:
        """The outputs for one input, each without the batch axis."""
        runner = self._runner
        try:
            return [output[0] for output in runner.run(self._outputs, {self._input: planes[None]})]
        except Exception:  # cuDNN loads only at the first run, and a GPU can fail at any later one.
            if _CUDA not in runner.get_providers():
                raise
        self._load(on_cuda=False)
        return self.run(planes)

    def steady_logit(self, planes: Floats) -> float:
        """The last output, averaged over the four mirror images, each of which errs in its own way."""
        mirrors = planes, planes[:, ::-1], planes[:, :, ::-1], planes[:, ::-1, ::-1]
        return sum(self.run(np.ascontiguousarray(each))[-1].item() for each in mirrors) / len(mirrors)

    def _load(self, on_cuda: bool) -> None:
        onnxruntime.set_default_logger_severity(_FATAL_ONLY)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        # The networks are so small that more threads gain little, and their busy waiting starves the window.
        options.intra_op_num_threads = self._threads or 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [(_CUDA, _CUDA_OPTIONS), _CPU] if on_cuda else [_CPU]
        try:
            # The runtime's own fallback prints to standard output, where it would corrupt --json.
            self._runner = onnxruntime.InferenceSession(
                self.onnx, options, providers=providers, enable_fallback=0
            )
        except Exception:
            if not on_cuda:
                raise
            self._load(on_cuda=False)
        if on_cuda and self.device != "CUDA":
            Network.cuda_may_load = False
        self._input = self._runner.get_inputs()[0].name


def _wants_cuda() -> bool:
    if (
        os.environ.get("FVGUI_DEVICE", "").lower() == "cpu"
        or _CUDA not in onnxruntime.get_available_providers()
    ):
        return False
    if find_spec("nvidia"):
        with contextlib.redirect_stdout(io.StringIO()):
            onnxruntime.preload_dlls()
    return True
