import numpy as np
import pytest

from fvgui.baselines.miura import EXTRACTORS, MiuraMatcher, VeinImage
from fvgui.domain.sample import STRIP_SHAPE
from fvgui.domain.template import TemplateKind
from fvgui.evaluation.methods import load_method
from fvgui.evaluation.options import METHODS
from tests.fingers import image


def test_miuras_score_is_that_of_his_paper():
    reference = np.random.default_rng(0).random((20, 30)) < 0.3
    probe = np.roll(reference, (2, -3), (0, 1)) ^ (np.random.default_rng(1).random((20, 30)) < 0.1)
    scores, shifts = MiuraMatcher((20, 30), (4, 5))([VeinImage(reference)], VeinImage(probe))
    centre, window = reference[4:-4, 5:-5], probe[6:-2, 2:-8]
    assert scores[0] == (centre & window).sum() / (centre.sum() + window.sum())
    assert shifts.tolist() == [[-3, 2]]


@pytest.mark.parametrize("name", EXTRACTORS)
def test_an_extractor_finds_dark_lines_and_not_the_ridges_between(name):
    rows, columns = np.indices(STRIP_SHAPE)
    waves = np.cos((rows + columns / 5) * np.pi / 7).astype(np.float32)
    veins = EXTRACTORS[name](waves / 10, np.ones(STRIP_SHAPE, bool))
    assert veins[waves < -0.98].mean() > max(0.4, 4 * veins[waves > 0.7].mean())


@pytest.mark.parametrize("name", METHODS)
def test_every_method_puts_the_owner_first(engine, name):
    method = load_method(name, engine)
    probe, *references = (
        method.extract(engine.extract(image(*each))) for each in ((1, 1), (1, 0), (2, 0), (3, 0))
    )
    outcomes = method.compare(references, probe)
    assert outcomes["score"].argmax() == 0
    assert 0.5 < outcomes["overlap"][0] <= 1


def test_a_template_of_vein_maps_beats_one_image_and_learning_raises_it(engine):
    method, samples = (
        load_method("vein-maps", engine),
        [engine.extract(image(1, placement)) for placement in range(8)],
    )
    single, weighted, improved = (
        method.enrol(samples[:3], learned, [], kind)
        for learned, kind in (
            ([], TemplateKind.SINGLE),
            ([], TemplateKind.WEIGHTED),
            (samples[3:6], TemplateKind.WEIGHTED),
        )
    )
    scores = sum(
        method.compare(single + weighted + improved, method.extract(s))["score"] for s in samples[6:]
    )
    assert scores[0] < scores[1] < scores[2]
