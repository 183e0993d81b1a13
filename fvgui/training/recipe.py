"""Trains the shipped models from nothing, on synthetic fingers alone.

python -m fvgui.training.recipe models/veins.onnx
"""

import argparse
import copy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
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
from fvgui.training.chance import BATCHES, fit_chance
from fvgui.training.checker import checker_examples
from fvgui.training.finder import Locator, Tracer, locator_losses, tracer_losses
from fvgui.training.fit import BATCH, classifier_losses, fit, pair_losses
from fvgui.training.network import Classifier, Model
from fvgui.training.onnx_file import load_weights, save_model, save_network
from fvgui.training.pairs import Pair, replayed, synthetic_batches
from fvgui.training.presence import presence_examples
from fvgui.training.prints import PrintNetwork, print_losses
from fvgui.training.pulse import Panel, PulseNetwork, pulse_losses

_LOOK = PLANES, *DEFAULTS.close_up_shape
_RATE = 5e-3
_FURTHER_RATE = 2e-3


@dataclass(frozen=True)
class Run:
    """What was asked of the recipe."""

    output: Path
    """The vein model's file. The other networks lie beside it."""
    seed: int
    share: float
    """Of each stage's usual steps."""
    further: bool
    """Each network starts from the weights in its file, and not from nothing."""

    def steps(self, usual: int) -> int:
        return max(1, round(usual * self.share))

    def train(self, network: torch.nn.Module, losses: Iterator[torch.Tensor], steps: int, name: str) -> Path:
        """Trains the network that belongs in the file of that name, and gives the file's path."""
        path = self.output.with_name(name)
        if self.further:
            load_weights(network, path.read_bytes(), path)
        fit(network, losses, self.steps(steps), _FURTHER_RATE if self.further else _RATE, _report)
        return path


def _veins(run: Run) -> None:
    """Once the descriptors are formed, they learn to bear a region cut at another scale or angle."""
    model = Model()

    def batches(seed: int, miscut: float) -> Iterator[list[Pair]]:
        return replayed(synthetic_batches(seed, BATCH // 2, miscut), run.seed)

    if run.further:
        load_weights(model, run.output.read_bytes(), run.output)
    else:
        forming = pair_losses(model.veins, batches(run.seed + 1, 0), softened_steps=run.steps(1000))
        fit(model, forming, run.steps(8000), _RATE, _report)
    fit(model, pair_losses(model.veins, batches(run.seed, 0.35)), run.steps(18_000), _FURTHER_RATE, _report)
    fit_chance(model, run.seed, run.steps(BATCHES))
    save_model(model, run.output)


def _locator(run: Run) -> None:
    network = Locator()
    path = run.train(network, locator_losses(network, run.seed), 4000, LOCATOR)
    save_network(network, path, _LOOK, LOCATOR_OUTPUTS, any_size=True)


def _tracer(run: Run) -> None:
    network, locator = Tracer(), Network(run.output.with_name(LOCATOR), _LOOK, LOCATOR_OUTPUTS)
    losses = tracer_losses(network, lambda planes: locator.run(planes)[0], run.seed)
    save_network(network, run.train(network, losses, 18_000, TRACER), _LOOK, TRACER_OUTPUTS)


def _presence(run: Run) -> None:
    network, random = Classifier(3), np.random.default_rng([run.seed, 1])
    finder = Finder(run.output.parent, DEFAULTS)
    noes, yeses = (presence_examples(random, finder, has_finger) for has_finger in (False, True))
    losses = classifier_losses(network, random, noes, yeses, fresh=1)
    save_network(network, run.train(network, losses, 12_000, PRESENCE), INPUT, PRESENCE_OUTPUTS)


def _checker(run: Run) -> None:
    network, random = Classifier(CHECKER_INPUT[0]), np.random.default_rng([run.seed, 4])
    describer = load_vein_network(run.output)
    noes, yeses = (checker_examples(random, describer, are_strangers) for are_strangers in (False, True))
    losses = classifier_losses(network, random, noes, yeses, fresh=2)
    save_network(network, run.train(network, losses, 35_000, CHECKER), CHECKER_INPUT, CHECKER_OUTPUTS)


def _pulse(run: Run) -> None:
    network = PulseNetwork()
    losses = pulse_losses(network, np.random.default_rng([run.seed, 5]))
    path = run.train(network, losses, 36_000, pulse.MODEL)
    wary = copy.deepcopy(network)
    losses = pulse_losses(wary, np.random.default_rng([run.seed, 7]), close_calls=0.3)
    fit(wary, losses, run.steps(9000), 7e-4, _report)
    save_network(Panel(network, wary), path, pulse.INPUT, pulse.OUTPUTS, any_size=True)


def _prints(run: Run) -> None:
    network, random = PrintNetwork(), np.random.default_rng(run.seed)
    losses = print_losses(network, random, load_vein_network(run.output), fingers=run.steps(1500))
    save_network(network, run.train(network, losses, 2500, prints.MODEL), prints.INPUT, prints.OUTPUTS)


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
    parser.add_argument("--further", action="store_true", help="start from the weights in the files")
    args = parser.parse_args()
    # One thread makes every sum run in one order, and so the result repeatable.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    for name, stage in STAGES.items():
        if name in args.stages:
            print(f"Training: {name}", file=sys.stderr)
            torch.manual_seed(args.seed)
            stage(Run(args.output, args.seed, args.share, args.further))


if __name__ == "__main__":
    main()
