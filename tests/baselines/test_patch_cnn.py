from itertools import permutations

import numpy as np
import pytest

from fvgui.baselines import patch_cnn
from fvgui.baselines.patch_cnn import PatchCnn
from fvgui.baselines.patch_pairs import INPUT_SHAPE, PatchCutter
from fvgui.domain.errors import FvguiError
from fvgui.domain.match import Fusion, MatchSettings, Registration
from fvgui.domain.sample import STRIP_SHAPE
from tests.fingers import image


@pytest.fixture(scope="module")
def fingers(engine):
    return [[engine.extract(image(finger, placement)) for placement in range(3)] for finger in (1, 2, 3)]


def moved(cutter, strip, slide, roll):
    planes = (np.roll(each, (roll, slide), (0, 1)) for each in (strip.brightness, strip.inside))
    return cutter.scaled(*planes, strip.radius)


@pytest.mark.parametrize("patch", [(4, 4), (12, 20), (8, 36), (32, 64)])
def test_patches_of_any_size_are_scaled_to_the_input_and_face_each_other(fingers, patch):
    cutter = PatchCutter(MatchSettings(*patch, registration=Registration.GLOBAL))
    reference, probe = (moved(cutter, fingers[0][0].strip, *shift) for shift in ((0, 0), (10, -8)))
    shift = cutter.shifts(reference, probe)[:1]
    pairs = cutter.pairs(reference, probe, cutter.corners(reference, probe, shift, cutter.positions), shift)
    assert (shift.tolist(), pairs.shape) == ([[10, -8]], (2, len(cutter.positions), *INPUT_SHAPE))
    assert np.corrcoef(pairs[0].ravel(), pairs[1].ravel())[0, 1] > 0.7


def test_patches_lie_inside_both_fingers(fingers):
    method = PatchCnn(patch=(8, 16))
    local = method.local_scores(*map(method.extract, fingers[0][:2]))
    for boxes in (local.probe_boxes, local.reference_boxes):
        assert boxes[:, :2].min() >= 0
        assert (boxes[:, :2] + boxes[:, 2:] <= STRIP_SHAPE[::-1]).all()


def test_each_level_of_registration_raises_the_networks_score(fingers):
    def scores(registration):
        method = PatchCnn(registration=registration)
        probe = moved(method._cutter, fingers[0][0].strip, 0, 12)
        return method.score_many([method.extract(each[0]) for each in fingers], probe)[0]

    icp, whole, local = map(scores, Registration)
    assert whole[0] > icp[0] + 0.3
    assert (local >= whole).all()
    assert local[1:].sum() > whole[1:].sum()


@pytest.mark.parametrize("fusion", Fusion)
def test_each_rule_fuses_the_patches_that_are_drawn(fingers, fusion):
    method = PatchCnn(fusion=fusion, patch=(8, 16))
    pair = [method.extract(sample) for sample in fingers[0][:2]]
    local = method.local_scores(*pair)
    counted = local.scores if fusion is Fusion.MEAN else local.scores > local.thresholds
    assert method.score(*pair) == pytest.approx(counted.mean())
    assert (np.ptp(local.thresholds) > 0) == (fusion is Fusion.FIXED_FAR)


def test_fitted_thresholds_let_the_chosen_share_of_impostor_patches_vote(fingers):
    method = PatchCnn(fusion=Fusion.FIXED_FAR, patch_far=0.3, steps=0)
    method.fit(fingers)
    scaled = [[method.extract(sample) for sample in samples] for samples in fingers]
    shares = [method.score_many(one, probe)[0] for one, other in permutations(scaled, 2) for probe in other]
    assert np.mean(shares) == pytest.approx(0.3, abs=0.15)


def test_training_fits_the_network_to_a_new_patch_size(fingers):
    pytest.importorskip("torch", reason="needs the train extra")

    def gap(method):
        probe, *references = map(method.extract, (fingers[0][1], *(samples[0] for samples in fingers)))
        own, *others = method.score_many(references, probe)[0]
        return own - max(others)

    trained = PatchCnn(patch=(8, 8), overlap=0, steps=30)
    trained.fit(fingers)
    assert gap(trained) > gap(PatchCnn(patch=(8, 8), overlap=0))


def test_training_without_pytorch_says_what_to_install(fingers, monkeypatch):
    monkeypatch.setattr(patch_cnn, "find_spec", lambda _name: None)
    with pytest.raises(FvguiError, match=r"pip install '\.\[train\]'"):
        PatchCnn().fit(fingers)
