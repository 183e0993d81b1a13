"""Trains the shipped model from nothing, on synthetic fingers alone.

python -m fvgui.training.recipe models/veins.onnx
"""

import argparse
import sys
from pathlib import Path

import cv2
import torch

from fvgui.training.fit import BATCH, fit, pair_losses
from fvgui.training.network import Model
from fvgui.training.onnx_file import save_model
from fvgui.training.pairs import synthetic_batches
from fvgui.training.presence import presence_losses

STEPS = 2000
MISCUT_STEPS = 5000
PRESENCE_STEPS = 6000


def untrained_model(seed: int) -> Model:
    # One thread makes every sum run in one order, and so the result repeatable.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    return Model()


def train_veins(model: Model, seed: int, steps: int) -> None:
    torch.manual_seed(seed)
    losses = pair_losses(model.veins, synthetic_batches(seed, BATCH), softened_steps=steps)
    fit(model.veins, losses, steps, 5e-3, _report)


def train_on_miscuts(model: Model, seed: int, steps: int) -> None:
    """Once the descriptors are formed, they learn to bear a region cut at another scale or angle."""
    torch.manual_seed(seed + 1)
    losses = pair_losses(model.veins, synthetic_batches(seed + 1, BATCH, miscut=0.55))
    fit(model.veins, losses, steps, 3e-3, _report)


def train_presence(model: Model, seed: int, steps: int) -> None:
    fit(model.presence, presence_losses(model.presence, seed, examples=3 * steps), steps, 5e-3, _report)


def _report(step: int, loss: float) -> None:
    if step % 100 == 0:
        print(f"step {step}: loss {loss:.3f}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a model on synthetic fingers.")
    parser.add_argument("output", type=Path, help="the ONNX file to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=STEPS, help=f"batches of {BATCH} pairs")
    parser.add_argument("--miscut-steps", type=int, default=MISCUT_STEPS)
    parser.add_argument("--presence-steps", type=int, default=PRESENCE_STEPS)
    args = parser.parse_args()
    model = untrained_model(args.seed)
    train_veins(model, args.seed, args.steps)
    train_on_miscuts(model, args.seed, args.miscut_steps)
    train_presence(model, args.seed, args.presence_steps)
    save_model(model, args.output)


if __name__ == "__main__":
    main()
