"""The finder's two networks, and what they learn from procedural scenes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fvgui.domain.image import Array
from fvgui.engine.finding.frame import Frame
from fvgui.engine.finding.looks import PLANES, Guess, Look, close_up, guesses, overview, region_guesses
from fvgui.engine.parameters import DEFAULTS
from fvgui.synthetic.fields import Random, log_uniform
from fvgui.synthetic.scenes import Scene, TrueFinger, empty_scene, finger_scene
from fvgui.training.fit import Pool, quick_precision
from fvgui.training.network import layer

BATCH = 32
_FRESH = 8
"""New scenes for each batch. The rest of it comes from those made before."""
_FEWEST_PLACES = 8
Example = tuple[Array, Array]
"""A look's planes, and the truth."""
Locate = Callable[[Array], Array]


class _UNet(nn.Module):
    """Gives maps at half the size of its input, and a summary of the whole."""

    def __init__(self, maps: int, finest_kernel: int) -> None:
        super().__init__()
        sizes = [16, 32, 48, 64]
        kernels = [finest_kernel, 3, 3, 3]
        self.down = nn.ModuleList(
            nn.Sequential(layer(inputs, outputs, 4, 2), nn.ReLU(), layer(outputs, outputs, kernel), nn.ReLU())
            for inputs, outputs, kernel in zip([PLANES, *sizes], sizes, kernels, strict=False)
        )
        self.whole = nn.Sequential(nn.Conv2d(sizes[-1], sizes[-1], 1), nn.ReLU())
        self.narrow = nn.ModuleList(layer(sizes[level + 1], sizes[level], 1) for level in (2, 1, 0))
        self.up = nn.ModuleList(
            nn.Sequential(layer(sizes[level], sizes[level], kernels[level]), nn.ReLU()) for level in (2, 1, 0)
        )
        self.head = nn.Conv2d(sizes[0], maps, 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        levels = []
        for down in self.down:
            levels.append(planes := down(planes))
        whole = self.whole(functional.adaptive_avg_pool2d(planes, 1))
        planes = levels.pop() + whole
        for narrow, up in zip(self.narrow, self.up, strict=True):
            planes = up(levels.pop() + functional.interpolate(narrow(planes), scale_factor=2.0))
        return self.head(planes), whole


class Locator(nn.Module):
    """Reads an overview. `fvgui.engine.finding.looks.guesses` describes its maps."""

    def __init__(self) -> None:
        super().__init__()
        self.body = _UNet(4, finest_kernel=1)

    def forward(self, planes: Tensor) -> Tensor:
        maps = self.body(planes)[0]
        return torch.cat([maps[:, :1].sigmoid(), maps[:, 1:]], dim=1)

    def loss(self, planes: Tensor, truth: Tensor) -> Tensor:
        maps, core = self.body(planes)[0].float(), truth[:, :1]
        area = core.sum((1, 2, 3), keepdim=True)
        # A small finger counts as much as a large one.
        overlap = (2 * (maps[:, :1].sigmoid() * core).sum((1, 2, 3), keepdim=True) + 1) / (
            maps[:, :1].sigmoid().sum((1, 2, 3), keepdim=True) + area + 1
        )
        pose = (functional.smooth_l1_loss(maps[:, 1:], truth[:, 1:], reduction="none", beta=0.1) * core) / (
            area + 1
        )
        return (
            3 * functional.binary_cross_entropy_with_logits(maps[:, :1], core)
            + ((1 - overlap) * (area > 0)).mean()
            + 1.5 * pose.sum() / len(planes)
        )


class Tracer(nn.Module):
    """Reads a close-up: at each column both edges' rows, how unsure they are, and whether finger is seen."""

    def __init__(self) -> None:
        super().__init__()
        self.body, self.presence = _UNet(3, finest_kernel=3), nn.Conv2d(64, 1, 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, ...]:
        logits, seen, presence = self._logits(planes)
        likelihood, rows = logits.softmax(2), torch.arange(logits.shape[2])[:, None]
        edges = (likelihood * rows).sum(2)
        return edges, (likelihood * rows**2).sum(2) - edges**2, seen.sigmoid()[:, None], presence[:, None]

    def loss(self, planes: Tensor, truth: Tensor) -> Tensor:
        logits, seen, presence = (each.float() for each in self._logits(planes))
        rows = torch.arange(logits.shape[2])[:, None]
        edges, is_seen = truth[:, :2].clamp(0, len(rows) - 1), truth[:, 2:]
        has_finger = is_seen.amax((1, 2))
        between = (1 - (rows - edges[:, :, None]).abs()).clamp(min=0)
        surprise = -(between * logits.log_softmax(2)).sum(2)
        error = ((logits.softmax(2) * rows).sum(2) - edges).abs()
        ends = functional.binary_cross_entropy_with_logits(seen, is_seen[:, 0], reduction="none")
        return (
            ((0.5 * surprise + error) * is_seen).sum() / (2 * is_seen.sum() + 1)
            + 2 * (ends.mean(1) * has_finger).mean()
            + 3 * functional.binary_cross_entropy_with_logits(presence, has_finger)
        )

    def _logits(self, planes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        maps, whole = self.body(planes)
        return maps[:, :2], 4 * maps[:, 2].mean(1), self.presence(whole).flatten()


def locator_losses(network: Locator, seed: int) -> Iterator[Tensor]:
    """The locator's loss on each of endless batches of scenes."""
    random = np.random.default_rng([seed, 2])
    for planes, truth in _batches(random, lambda scene: [_overview_example(scene)], empty_share=0.1):
        for axis in (2, 3):
            if random.random() < 0.5:
                planes = planes.flip(axis)
                truth = truth.flip(axis) * torch.tensor([1, 1, -1, 1])[:, None, None]
        if planes.shape[2] == planes.shape[3] and random.random() < 0.5:
            planes, truth = planes.mT, truth.mT * torch.tensor([1, -1, 1, 1])[:, None, None]
        yield _loss(network, planes, truth)


def tracer_losses(network: Tracer, locate: Locate, seed: int) -> Iterator[Tensor]:
    """The tracer's loss on endless batches. `locate` runs the locator, whose mistakes it must mend."""
    random = np.random.default_rng([seed, 3])
    for planes, truth in _batches(random, lambda scene: _close_up_examples(random, scene, locate), 0.45):
        if random.random() < 0.5:
            planes, truth = planes.flip(3), truth.flip(2)
        if random.random() < 0.5:
            edges = planes.shape[2] // 2 - 1 - truth[:, :2].flip(1)
            planes, truth = planes.flip(2), torch.cat([edges, truth[:, 2:]], dim=1)
        yield _loss(network, planes, truth)


def _loss(network: Locator | Tracer, planes: Tensor, truth: Tensor) -> Tensor:
    with quick_precision():
        return network.loss(planes.contiguous(memory_format=torch.channels_last), truth)


def _batches(
    random: Random, examples_of: Callable[[Scene], list[Example]], empty_share: float
) -> Iterator[list[Tensor]]:
    """Endless. The looks in one batch have one shape."""
    pools: dict[tuple[int, ...], Pool] = defaultdict(Pool)
    while True:
        for _ in range(_FRESH if pools else Pool().wanted(_FRESH)):
            scene = empty_scene(random) if random.random() < empty_share else finger_scene(random)
            for planes, truth in examples_of(scene):
                (pool := pools[planes.shape]).add(planes, truth)
        yield pool.draw(random, BATCH)


def _true_guess(finger: TrueFinger) -> Guess | None:
    if finger.seen.sum() < _FEWEST_PLACES:
        return None
    first, second = finger.edges[:, finger.seen]
    centres = (first + second) / 2
    (x, y), (run, rise) = centres.mean(axis=0).tolist(), (centres[-1] - centres[0]).tolist()
    return Guess(x, y, math.atan2(rise, run), float(np.hypot(*(second - first).T).mean()))


def _overview_example(scene: Scene) -> Example:
    look = overview(Frame(scene.image), DEFAULTS)
    rows, columns = (size // 2 for size in look.planes.shape[1:])
    truth = np.zeros((4, rows, columns), np.float32)
    (a, _, _), (c, _, _) = look.to_frame.tolist()
    for finger in scene.fingers:
        if guess := _true_guess(finger):
            core = Frame(finger.core).view(look.to_frame, (rows, columns)) / 255 * look.planes[3, ::2, ::2]
            angle = 2 * (guess.angle - math.atan2(c, a))
            pose = math.cos(angle), math.sin(angle), math.log(guess.width / math.hypot(a, c))
            truth[1:, core > truth[0]] = np.array(pose)[:, None]
            truth[0] = np.maximum(truth[0], core)
    return look.planes, truth


def _close_up_examples(random: Random, scene: Scene, locate: Locate) -> list[Example]:
    frame = Frame(scene.image)
    whole = overview(frame, DEFAULTS)
    tried = guesses(whole, locate(whole.planes), DEFAULTS)[:2]
    # The engine tries these only where it is in doubt, which is on few whole frames with a finger.
    if random.random() < (0.3 if scene.fingers and not scene.is_region else 0.7):
        tried += region_guesses(frame, DEFAULTS)
    if scene.fingers and (true := _true_guess(scene.fingers[0])):
        tried.append(_nudged(true, *random.normal(0, (0.25, 0.08, 0.06, 0.11)) * random.choice((0.4, 1.4))))
        if random.random() < 0.15:
            beside = random.choice((-1, 1)) * random.uniform(0.75, 1.3)
            tried.append(_nudged(true, 0, beside, 0, math.log(log_uniform(random, 0.3, 1))))
    looks = (close_up(frame, guess, DEFAULTS) for guess in tried)
    return [(look.planes, truth) for look in looks if (truth := _truth(look, scene)) is not None]


def _nudged(guess: Guess, along: float, across: float, turn: float, growth: float) -> Guess:
    cosine, sine = math.cos(guess.angle) * guess.width, math.sin(guess.angle) * guess.width
    x, y = guess.x + along * cosine - across * sine, guess.y + along * sine + across * cosine
    return replace(guess, x=x, y=y, angle=guess.angle + turn, width=guess.width * math.exp(growth))


def _truth(look: Look, scene: Scene) -> Array | None:
    """Both edges' rows and whether finger is seen, at each column. None if the look half hits a finger."""
    rows, columns = (size // 2 for size in look.planes.shape[1:])
    to_look = cv2.invertAffineTransform(look.to_frame)
    truth: Array | None = np.zeros((3, columns))
    for finger in scene.fingers:
        if not finger.seen.any():
            continue
        edges, seen = finger.edges @ to_look[:, :2].T + to_look[:, 2], finger.seen
        if edges[0, -1, 0] < edges[0, 0, 0]:
            edges, seen = edges[::-1, ::-1], seen[::-1]
        first, second = edges[:, seen, 1].mean(axis=1) / rows - 0.5
        run, rise = np.ptp(edges.mean(axis=0)[seen], axis=0)
        if abs(first + second) < 0.5 and 0.28 < second - first < 0.85 and rise < 0.7 * run:
            x = np.arange(columns)
            is_seen = np.interp(x, edges[..., 0].mean(axis=0), seen) > 0.5
            if is_seen.sum() >= _FEWEST_PLACES:
                return np.stack([*(np.interp(x, *edge.T) for edge in edges), is_seen])
        is_crosswise = rise > 2 * run
        if first < 0.05 and second > -0.05 and not is_crosswise:
            truth = None
    return truth
