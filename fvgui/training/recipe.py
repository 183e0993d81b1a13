"""Trains the shipped models from nothing, on synthetic fingers alone.

python -m fvgui.training.recipe models/veins.onnx
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch

from fvgui.engine import prints, pulse
from fvgui.engine.describing.features import INPUT, PRESENCE, PRESENCE_OUTPUTS, load_vein_network
from fvgui.engine.finding.finder import LOCATOR, LOCATOR_OUTPUTS, TRACER, TRACER_OUTPUTS, Finder
from fvgui.engine.finding.looks import PLANES
from fvgui.engine.glass.check import CHECKER, CHECKER_INPUT, CHECKER_OUTPUTS
from fvgui.engine.networks import Network
from fvgui.engine.parameters import DEFAULTS
from fvgui.training.checker import checker_examples
from fvgui.training.finder import Locator, Tracer, locator_losses, tracer_losses
from fvgui.training.fit import BATCH, classifier_losses, fit, pair_losses
from fvgui.training.network import Classifier, Model
from fvgui.training.onnx_file import save_model, save_network
from fvgui.training.pairs import synthetic_batches
from fvgui.training.presence import presence_examples
from fvgui.training.prints import PrintNetwork, print_losses
from fvgui.training.pulse import PulseNetwork, pulse_losses

_LOOK = PLANES, *DEFAULTS.close_up_shape
_RATE = 5e-3
Steps = Callable[[int], int]
"""A stage's usual number of steps → the number to take."""


def _veins(output: Path, seed: int, steps: Steps) -> None:
    """Once the descriptors are formed, they learn to bear a region cut at another scale or angle."""
    model, forming = Model(), steps(2000)
    torch.manual_seed(seed)
    fit(
        model.veins,
        pair_losses(model.veins, synthetic_batches(seed, BATCH), forming),
        forming,
        _RATE,
        _report,
    )
    torch.manual_seed(seed + 1)
    miscut = synthetic_batches(seed + 1, BATCH, miscut=0.55)
    fit(model.veins, pair_losses(model.veins, miscut), steps(5000), 3e-3, _report)
    save_model(model, output)


def _locator(output: Path, seed: int, steps: Steps) -> None:
    network = Locator()
    fit(network, locator_losses(network, seed), steps(4000), _RATE, _report)
    save_network(network, output.with_name(LOCATOR), _LOOK, LOCATOR_OUTPUTS, any_size=True)


def _tracer(output: Path, seed: int, steps: Steps) -> None:
    network, locator = Tracer(), Network(output.with_name(LOCATOR), _LOOK, LOCATOR_OUTPUTS)
    losses = tracer_losses(network, lambda planes: locator.run(planes)[0], seed)
    fit(network, losses, steps(18_000), _RATE, _report)
    save_network(network, output.with_name(TRACER), _LOOK, TRACER_OUTPUTS)


def _presence(output: Path, seed: int, steps: Steps) -> None:
    network, random, finder = Classifier(3), np.random.default_rng([seed, 1]), Finder(output.parent, DEFAULTS)
    noes, yeses = (presence_examples(random, finder, has_finger) for has_finger in (False, True))
    fit(network, classifier_losses(network, random, noes, yeses, fresh=2), steps(12_000), _RATE, _report)
    save_network(network, output.with_name(PRESENCE), INPUT, PRESENCE_OUTPUTS)


def _checker(output: Path, seed: int, steps: Steps) -> None:
    network, random, describer = Classifier(4), np.random.default_rng([seed, 4]), load_vein_network(output)
    noes, yeses = (checker_examples(random, describer, are_strangers) for are_strangers in (False, True))
    fit(network, classifier_losses(network, random, noes, yeses, fresh=2), steps(35_000), _RATE, _report)
    save_network(network, output.with_name(CHECKER), CHECKER_INPUT, CHECKER_OUTPUTS)


def _pulse(output: Path, seed: int, steps: Steps) -> None:
    network = PulseNetwork()
    fit(network, pulse_losses(network, np.random.default_rng([seed, 5])), steps(18_000), _RATE, _report)
    save_network(network, output.with_name(pulse.MODEL), pulse.INPUT, pulse.OUTPUTS, any_size=True)


def _prints(output: Path, seed: int, steps: Steps) -> None:
    network, random = PrintNetwork(), np.random.default_rng(seed)
    losses = print_losses(network, random, load_vein_network(output), fingers=steps(1500))
    fit(network, losses, steps(2500), _RATE, _report)
    save_network(network, output.with_name(prints.MODEL), prints.INPUT, prints.OUTPUTS)


STAGES = {
    "veins": _veins,
    "checker": _checker,
    "locator": _locator,
    "tracer": _tracer,
    "presence": _presence,
    "pulse": _pulse,
    "prints": _prints,
}
"""In order: a stage may run the networks that those before it wrote."""


def _report(step: int, loss: float) -> None:
    if step % 100 == 0:
        print(f"step {step}: loss {loss:.3f}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains the models on synthetic fingers.")
    parser.add_argument("output", type=Path, help="the vein model's ONNX file; the others go beside it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--share", type=float, default=1.0, help="of each stage's steps, for a quick trial")
    args = parser.parse_args()
    # One thread makes every sum run in one order, and so the result repeatable.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    for name, stage in STAGES.items():
        if name in args.stages:
            print(f"Training: {name}", file=sys.stderr)
            torch.manual_seed(args.seed)
            stage(args.output, args.seed, lambda usual: max(1, round(usual * args.share)))


if __name__ == "__main__":
    main()
