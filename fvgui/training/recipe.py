"""Trains the shipped models from nothing, on procedural data alone.

python -m fvgui.training.recipe models/veins.onnx

After a stop, the same command goes on from its last checkpoint.
"""

import argparse
import copy
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from fvgui.baselines import patch_cnn
from fvgui.baselines.patch_pairs import PatchCutter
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
from fvgui.training.fit import BATCH, Checkpoint, classifier_losses, fit, pair_losses
from fvgui.training.network import Classifier, Model
from fvgui.training.onnx_file import save_model, save_network
from fvgui.training.pairs import replayed, synthetic_batches
from fvgui.training.patch_cnn import (
    PatchNetwork,
    patch_losses,
    procedural_examples,
    save_patch_network,
)
from fvgui.training.presence import presence_examples
from fvgui.training.prints import PrintNetwork, print_losses
from fvgui.training.pulse import Panel, PulseNetwork, pulse_losses

_LOOK = PLANES, *DEFAULTS.close_up_shape
_RATE = 5e-3
_FORMED_RATE = 2e-3
Losses = Callable[[int], Iterator[torch.Tensor]]
"""Gives a network's endless losses for a seed."""


@dataclass(frozen=True)
class Run:
    """What was asked of the recipe."""

    output: Path
    """The vein model's file. The other networks lie beside it."""
    seed: int
    share: float
    """Of each stage's usual steps."""

    @property
    def checkpoints(self) -> Path:
        return self.output.with_name(f"checkpoints-{self.seed}-{self.share}")

    def beside(self, name: str) -> Path:
        return self.output.with_name(name)

    def steps(self, usual: int) -> int:
        return max(1, round(usual * self.share))

    def train(
        self, name: str, network: torch.nn.Module, losses: Losses, steps: int, rate: float = _RATE
    ) -> None:
        """Trains a network, or goes on where its checkpoint left off."""
        checkpoint = Checkpoint(self.checkpoints / f"{name}.pt")
        # After a stop it must not meet the same examples again.
        seed = self.seed + checkpoint.step
        fit(network, losses(seed), self.steps(steps), rate, _report, checkpoint)


def _veins(run: Run) -> None:
    """Once the descriptors are formed, they learn to bear a region cut at another scale or angle."""
    model = Model()

    def losses(seed: int, miscut: float, softened_steps: int = 0) -> Iterator[torch.Tensor]:
        batches = replayed(synthetic_batches(seed, BATCH // 2, miscut), seed)
        return pair_losses(model.veins, batches, softened_steps)

    run.train("forming", model, lambda seed: losses(seed + 1, 0, run.steps(500)), 3000)
    run.train("veins", model, lambda seed: losses(seed, 0.35), 21_000, _FORMED_RATE)
    fit_chance(model, run.seed, run.steps(BATCHES))
    save_model(model, run.output)


def _locator(run: Run) -> None:
    network = Locator()
    run.train("locator", network, partial(locator_losses, network), 4000)
    save_network(network, run.beside(LOCATOR), _LOOK, LOCATOR_OUTPUTS, any_size=True)


def _tracer(run: Run) -> None:
    network, locator = Tracer(), Network(run.beside(LOCATOR), _LOOK, LOCATOR_OUTPUTS)
    run.train(
        "tracer", network, partial(tracer_losses, network, lambda planes: locator.run(planes)[0]), 12_000
    )
    save_network(network, run.beside(TRACER), _LOOK, TRACER_OUTPUTS)


def _presence(run: Run) -> None:
    network, finder = Classifier(INPUT[0]), Finder(run.output.parent, DEFAULTS)

    def losses(seed: int) -> Iterator[torch.Tensor]:
        random = np.random.default_rng([seed, 1])
        noes, yeses = (presence_examples(random, finder, has_finger) for has_finger in (False, True))
        return classifier_losses(network, random, noes, yeses, fresh=2)

    run.train("presence", network, losses, 18_000)
    save_network(network, run.beside(PRESENCE), INPUT, PRESENCE_OUTPUTS)


def _checker(run: Run) -> None:
    network, describer = Classifier(CHECKER_INPUT[0]), load_vein_network(run.output)

    def losses(seed: int) -> Iterator[torch.Tensor]:
        random = np.random.default_rng([seed, 4])
        noes, yeses = (checker_examples(random, describer, are_strangers) for are_strangers in (False, True))
        return classifier_losses(network, random, noes, yeses, fresh=2)

    run.train("checker", network, losses, 14_000)
    save_network(network, run.beside(CHECKER), CHECKER_INPUT, CHECKER_OUTPUTS)


def _pulse(run: Run) -> None:
    """A copy goes on to the close calls, and the two then answer together."""

    def losses(network: PulseNetwork, close_calls: float, seed: int) -> Iterator[torch.Tensor]:
        return pulse_losses(network, np.random.default_rng([seed, 5]), close_calls)

    network = PulseNetwork()
    run.train("pulse", network, partial(losses, network, 0.0), 36_000)
    wary = copy.deepcopy(network)
    run.train("close-calls", wary, lambda seed: losses(wary, 0.3, seed + 1), 13_000, rate=7e-4)
    save_network(Panel(network, wary), run.beside(pulse.MODEL), pulse.INPUT, pulse.OUTPUTS, any_size=True)


def _prints(run: Run) -> None:
    network, describer = PrintNetwork(), load_vein_network(run.output)

    def losses(seed: int) -> Iterator[torch.Tensor]:
        return print_losses(network, np.random.default_rng(seed), describer, fingers=run.steps(1500))

    run.train("prints", network, losses, 2500)
    save_network(network, run.beside(prints.MODEL), prints.INPUT, prints.OUTPUTS)


def _patch_cnn(run: Run) -> None:
    network, cutter = PatchNetwork(), PatchCutter(patch_cnn.SETTINGS)
    examples = procedural_examples(cutter, run.seed, groups=max(4, run.steps(2500)))

    def losses(seed: int) -> Iterator[torch.Tensor]:
        return patch_losses(network, cutter, examples, np.random.default_rng([seed, 7]))

    run.train("patch-cnn", network, losses, 14_000)
    save_patch_network(network, cutter, examples, run.beside(patch_cnn.MODEL))


STAGES = {
    "veins": _veins,
    "checker": _checker,
    "locator": _locator,
    "tracer": _tracer,
    "presence": _presence,
    "pulse": _pulse,
    "prints": _prints,
    "patch-cnn": _patch_cnn,
}
"""In order: a stage may run the networks that those before it wrote."""


def _report(step: int, loss: float) -> None:
    if step % 100 == 0:
        print(f"step {step}: loss {loss:.3f}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Trains the models on procedural data.")
    parser.add_argument("output", type=Path, help="the vein model's ONNX file; the others go beside it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--share", type=float, default=1.0, help="of each stage's steps, for a quick trial")
    args = parser.parse_args(argv)
    # One thread makes every sum run in one order, and so the result repeatable.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    run = Run(args.output, args.seed, args.share)
    run.checkpoints.mkdir(parents=True, exist_ok=True)
    for name, stage in STAGES.items():
        if name in args.stages:
            print(f"Training: {name}", file=sys.stderr)
            torch.manual_seed(args.seed)
            started = time.monotonic()
            stage(run)
            print(f"Trained {name} in {(time.monotonic() - started) / 60:.1f} minutes", file=sys.stderr)
    shutil.rmtree(run.checkpoints)


if __name__ == "__main__":
    torch.set_flush_denormal(True)
    main()
