"""Writes a model as ONNX, and reads its weights back to train it further."""

import io
import warnings
from pathlib import Path

import onnx
import torch

from fvgui.domain.sample import STRIP_SHAPE
from fvgui.engine.network import OUTPUTS, ModelError
from fvgui.files import write_atomically
from fvgui.training.network import Model


def save_model(model: Model, path: Path) -> None:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # Unfolded, the weights keep their names. ONNX Runtime folds them when it loads the file.
        torch.onnx.export(
            model.eval(),
            (torch.zeros(1, 3, *STRIP_SHAPE),),
            file,
            input_names=["strip"],
            output_names=OUTPUTS,
            opset_version=17,
            do_constant_folding=False,
            dynamo=False,
        )
    write_atomically(path, file.getvalue())


def load_model(path: Path) -> Model:
    stored = onnx.load(path).graph.initializer
    model = Model()
    weights = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in stored}
    missing = model.load_state_dict(weights, strict=False).missing_keys
    if any(not name.endswith("num_batches_tracked") for name in missing):
        raise ModelError(f"{path} was not written by `fvgui train`, so it cannot be trained further")
    return model.eval()
