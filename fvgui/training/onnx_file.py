"""Writes a model as ONNX, and reads its weights back to train it further."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path

import onnx
import torch

from fvgui.engine.describing.features import INPUT, OUTPUTS
from fvgui.engine.networks import ModelError
from fvgui.engine.pipeline import Engine
from fvgui.files import write_atomically
from fvgui.training.network import Model


def save_model(model: Model, path: Path) -> None:
    model.veins.make_symmetric()
    save_network(model, path, INPUT, OUTPUTS)


def save_network(
    network: torch.nn.Module,
    path: Path,
    shape: tuple[int, ...],
    outputs: Iterable[str],
    any_size: bool = False,
) -> None:
    """Writes a network that takes planes of `shape`, or with `any_size` of any rows and columns."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # Unfolded, the weights keep their names. ONNX Runtime folds them when it loads the file.
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, *shape),),
            file,
            input_names=["planes"],
            output_names=list(outputs),
            dynamic_axes={"planes": {2: "rows", 3: "columns"}} if any_size else None,
            opset_version=17,
            do_constant_folding=False,
            dynamo=False,
        )
    write_atomically(path, file.getvalue())


def load_model(engine: Engine) -> Model:
    """The engine's vein network, as PyTorch weights."""
    model = Model()
    load_weights(model, engine.onnx, engine.model_path)
    return model.eval()


def load_weights(network: torch.nn.Module, content: bytes, path: Path) -> None:
    """Gives the network the weights of an ONNX file. `path` is for the error, if they do not fit."""
    stored = onnx.load_from_string(content).graph.initializer
    weights = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in stored}
    missing = network.load_state_dict(weights, strict=False).missing_keys
    if any(not name.endswith("num_batches_tracked") for name in missing):
        raise ModelError(f"{path} was not written by `fvgui train`, so it cannot be trained further")
