"""Writes each image's stages to files, for use in other tools."""

import pickle
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import ImageFile, list_image_files
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array, Image
from fvgui.domain.sample import STRIP_SHAPE, Sample, Unusable
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.options import METHODS, PATCH_CNN, SHIPPED, MethodChoice, Variant, method_name
from fvgui.evaluation.reading import Intake, extract, load
from fvgui.evaluation.workers import WorkerContext, Workers, default_processes
from fvgui.files import atomic_folder, write_csv

Size = tuple[int, int]
"""Width and height in pixels: along the finger, and around it."""
DEFAULT_SIZE = (256, 128)
MAX_SIDE = 4096
INDEX = "images.csv"
_IMAGES_PER_JOB = 8


@dataclass(frozen=True)
class _Job:
    images: Sequence[tuple[ImageFile, Path]]
    """Each with the path that its files' names start with."""
    size: Size
    methods: Sequence[str]


def finger_mask(sample: Sample) -> Array:
    """Fills the outline, as a boolean image of the frame's shape."""
    corners = (
        np.vstack([sample.outline.first_edge, sample.outline.second_edge[::-1]]).round().astype(np.int32)
    )
    return cv2.fillPoly(np.zeros(sample.image.shape, np.uint8), [corners], 1).astype(bool)


def region(sample: Sample, size: Size = DEFAULT_SIZE) -> Image:
    """The unwrapped finger in the image's own grey levels, at (width, height). It is 0 off the finger."""
    check_size(size)
    strip = sample.strip
    # Sampled at the frame's own detail first, so that shrinking it averages and does not skip.
    step = float(np.hypot(np.diff(strip.frame_x), np.diff(strip.frame_y)).mean())
    detail = min(MAX_SIDE // STRIP_SHAPE[1], int(np.ceil(step)))
    fine = max(size[0], detail * STRIP_SHAPE[1]), max(size[1], detail * STRIP_SHAPE[0])
    x, y = (cv2.resize(place, fine) for place in (strip.frame_x, strip.frame_y))
    pixels = cv2.remap(sample.image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.resize(strip.inside.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) * inside


def check_size(size: Size) -> None:
    if len(size) != 2 or not all(isinstance(side, int) and 1 <= side <= MAX_SIDE for side in size):
        raise FvguiError(f"A size is a width and a height, each from 1 to {MAX_SIDE} pixels, and not {size}.")


def extract_folder(
    engine: Engine,
    folder: Path,
    destination: Path,
    size: Size = DEFAULT_SIZE,
    methods: Sequence[MethodChoice] = (),
    progress: Progress = SILENT,
    processes: int | None = None,
) -> Intake:
    """Writes the stages of every image under `folder`, which needs no labels.

    `methods` add their features to the shipped method's.
    """
    check_size(size)
    root, paths, _ = list_image_files(folder, progress)
    if destination.resolve().is_relative_to(root):
        raise FvguiError(
            f"{destination} lies inside {folder}, where its files would pass for images of the set."
        )
    entries = [ImageFile(path, path.relative_to(root).as_posix(), "") for path in paths]
    stems = _stems(entries)
    variants = {method_name(choice): Variant(choice) for choice in methods if choice != SHIPPED}
    names = [SHIPPED, *variants]
    intake = Intake()
    with (
        atomic_folder(destination) as staging,
        Workers(
            engine, processes or default_processes(len(entries)), progress, [*variants.values()]
        ) as workers,
    ):
        images = [(entry, staging / stem) for entry, stem in zip(entries, stems, strict=True)]
        batches = (images[i : i + _IMAGES_PER_JOB] for i in range(0, len(images), _IMAGES_PER_JOB))
        jobs = ((_Job(batch, size, names), len(batch)) for batch in batches)
        for part in workers.run("Extracting", len(images), _extract, jobs):
            intake.add(part)
        rows = (
            (
                name,
                None if name in intake.unusable else stem,
                intake.qualities.get(name),
                intake.unusable.get(name),
            )
            for name, stem in zip((entry.name for entry in entries), stems, strict=True)
        )
        write_csv(staging / INDEX, ("image", "files", "quality", "unusable"), rows)
    return intake


def _stems(entries: Sequence[ImageFile]) -> list[str]:
    """Without the suffix, unless two images would then share a name."""
    stems = [entry.name.rpartition(".")[0] for entry in entries]
    counts = Counter(stem.casefold() for stem in stems)
    return [stem if counts[stem.casefold()] == 1 else e.name for e, stem in zip(entries, stems, strict=True)]


def _extract(context: WorkerContext, job: _Job) -> Intake:
    intake = Intake()
    for entry, stem in job.images:
        intake.note(entry, sample := extract(context, load(entry)))
        if not isinstance(sample, Unusable):
            stem.parent.mkdir(parents=True, exist_ok=True)
            _write_stages(context, job, sample, stem)
    return intake


def _write_stages(context: WorkerContext, job: _Job, sample: Sample, stem: Path) -> None:
    def write_png(name: str, pixels: Array) -> None:
        levels = pixels * np.uint8(255) if pixels.dtype == bool else pixels
        Path(f"{stem}-{name}.png").write_bytes(cv2.imencode(".png", levels)[1].tobytes())

    write_png("mask", finger_mask(sample))
    write_png("region", region(sample, job.size))
    write_png("veins", cv2.resize(sample.features.veins, job.size))
    for key, name in enumerate(job.methods):
        features = context.methods[key].extract(sample)
        if name not in METHODS or name == PATCH_CNN:
            Path(f"{stem}-{name.rpartition(':')[2]}.pickle").write_bytes(pickle.dumps(features))
        elif name == SHIPPED:
            outline, strip = sample.outline, sample.strip
            arrays = {"first_edge": outline.first_edge, "second_edge": outline.second_edge, **vars(strip)}
            arrays |= sample.features.arrays
            np.savez_compressed(f"{stem}-features.npz", allow_pickle=False, **arrays)
        else:
            write_png(name, features.veins)
