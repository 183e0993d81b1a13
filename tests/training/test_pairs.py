import cv2
import numpy as np

from fvgui.capture.images import read_image, write_image
from fvgui.datasets.progress import SILENT
from fvgui.datasets.survey import survey_folder
from fvgui.domain.sample import GRID_SHAPE
from fvgui.training.pairs import synthetic_batches
from fvgui.training.real_pairs import real_batches, trusted_pairs
from tests.data_sets import collection


def agreement(pair):
    """How well the first vein map, moved by the pair's origins, predicts the second."""
    first, second = (cv2.resize(veins.astype(np.float32), GRID_SHAPE[::-1]) for veins in pair.veins)
    x, y = ((pair.origins + 1) / 2 * GRID_SHAPE[::-1] - 0.5).astype(np.float32).transpose(2, 0, 1)
    moved = cv2.remap(first, x, y, cv2.INTER_LINEAR, borderValue=np.nan)
    shared = np.isfinite(moved)
    return np.corrcoef(moved[shared], second[shared])[0, 1]


def test_synthetic_pairs_are_seeded_and_their_origins_true():
    batch, again = (next(synthetic_batches(3, 8)) for _ in range(2))
    assert all(np.array_equal(a.inputs, b.inputs) for a, b in zip(batch, again, strict=True))
    assert np.mean([agreement(pair) for pair in batch]) > 0.7


def test_real_pairs_are_aligned_and_leave_out_a_misfiled_image(engine, tmp_path):
    folder = collection(tmp_path, people=1, visits=(3,))
    misfiled, stranger = sorted(folder.rglob("3.pgm"))
    misfiled.write_bytes(stranger.read_bytes())
    fingers = trusted_pairs(engine, survey_folder(folder).fingers, SILENT)
    assert [len(pairs) for pairs in fingers] == [1, 3]
    batches = real_batches(fingers, 0, 2)
    assert min(agreement(pair) for _ in range(4) for pair in next(batches)) > 0.7


def test_a_finger_that_lies_end_for_end_is_not_paired_the_wrong_way(engine, tmp_path):
    folder = collection(tmp_path, people=1, visits=(3,))
    turned = min(folder.rglob("3.pgm"))
    write_image(turned, np.rot90(read_image(turned), 2))
    fingers = trusted_pairs(engine, survey_folder(folder).fingers, SILENT)
    batches = real_batches(fingers, 0, 2)
    assert min(agreement(pair) for _ in range(8) for pair in next(batches)) > 0.7
