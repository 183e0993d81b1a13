import numpy as np
import pytest

from fvgui.domain.template import TemplateKind
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.templates import building as templates
from tests.fingers import samples


@pytest.fixture(scope="module")
def own(engine):
    return [sample.features for sample in samples(engine, 1, range(7))]


@pytest.fixture(scope="module")
def other(engine):
    return [sample.features for sample in samples(engine, 2)]


def test_a_template_matches_new_placements_better_than_its_samples_do(engine, own, other):
    template = templates.generate(own[:4], other, DEFAULTS).features
    singles = np.mean([engine.scores(own[4:], sample) for sample in own[:4]])
    assert engine.scores(own[4:], template).mean() > singles
    assert engine.scores(other, template).max() < engine.calibration.threshold


def test_the_sample_that_fits_least_weighs_least(own, other):
    weights = templates.generate([*own[:3], other[0]], [], DEFAULTS).weights
    assert weights[3] < 0.9 * min(weights[:3])


def test_one_sample_is_its_own_template(own):
    template = templates.generate(own[:1], [], DEFAULTS).features
    shown = own[0].confidence > 0
    assert np.array_equal(template.bits[shown], own[0].bits[shown])
    assert np.array_equal(template.confidence, own[0].confidence)


@pytest.mark.parametrize(
    ("kind", "expected"), [(TemplateKind.SINGLE, (1, 0, 0)), (TemplateKind.AVERAGE, (1, 1, 1))]
)
def test_plain_kinds_have_plain_weights(own, kind, expected):
    assert templates.generate(own[:3], [], DEFAULTS, kind).weights == expected


def test_the_prototype_is_never_the_odd_one_out(own, other):
    weights = templates.generate([other[0], *own[:2]], [], DEFAULTS, TemplateKind.PROTOTYPE).weights
    assert weights[0] == 0
    assert sum(weights) == 1


def test_improvement_moves_towards_the_probe_and_keeps_the_enrolment_in_charge(engine, own):
    enrolled = templates.generate(own[:3], [], DEFAULTS)
    improved = templates.improve(enrolled, own[3:5], [], DEFAULTS)
    before, after = engine.scores([enrolled.features, improved.features], own[3])
    assert after > before
    assert improved.weights[0] > sum(improved.weights[1:])
    assert improved.sample_count == 3
