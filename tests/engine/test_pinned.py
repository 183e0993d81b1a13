"""What each stage gives for seeded fingers. The margins allow for another processor's rounding, and no more.

After a change that is meant, raise its revision in parameters.py, and copy the new values here.
"""

import numpy as np
import pytest

from fvgui.engine.describing.features import decoded_contrast, unpack
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.templates.building import generate
from fvgui.people.policy.imprints import admit, with_admitted
from tests.fingers import image, marked, samples

# fmt: off
PINNED = {
    "outline": (0.5, [158.3, 49.7, 159.8, 185.6, 136.0]),
    "strip": (0.02, [0.603, 0.684, 0.455, 0.605, 0.578, 0.977]),
    "contrast": (0.001, [0.0366, 0.0631, 0.059, 0.0377]),
    "bits": (0.02, [0.535, 0.527, 0.453, 0.555, 0.438, 0.582]),
    "confidence and veins": (0.005, [0.7799, 0.2454]),
    "quality": (0.01, [0.776, 0.725]),
    "alignment": (0.3, [59.9, 35.8]),
    "patch scores": (0.02, [0.719, 0.841, 0.9]),
    "fused scores": (0.015, [0.833, 0.047]),
    "check for marks": (0.03, [0.357, 0.0]),
    "pattern": (0.004, [-0.2626, 0.0657, 0.215]),
    "template": (0.015, [0.779, 0.784, 0.782, 0.851]),
}
# fmt: on


def stages(engine):
    first, again, third = samples(engine, 1)
    outline, strip, features = first.outline, first.strip, first.features
    genuine, impostor = (engine.match(features, each.features) for each in (again, engine.extract(image(2))))
    shared = engine.matches([engine.extract(marked(1)).features], engine.extract(marked(34)).features)
    template, glass = generate([each.features for each in (first, again, third)], [], DEFAULTS), Glass()
    for finger in range(10, 16):
        glass = with_admitted(glass, admit(engine, glass, engine.extract(marked(finger))))
    return {
        "outline": [*outline.first_edge.mean(axis=0), *outline.second_edge.mean(axis=0), outline.width],
        "strip": [*strip.brightness[16::16, 32::32].ravel()[::2], strip.inside.mean()],
        "contrast": decoded_contrast(features.contrast).reshape(4, -1).std(axis=1),
        "bits": unpack(features.bits)[8:24, 16:32].mean(axis=(0, 1))[:6],
        "confidence and veins": [features.shown, features.veins.mean() / 255],
        "quality": [first.quality.value, again.quality.value],
        "alignment": genuine.alignment.transform @ (64, 32, 1),
        "patch scores": np.quantile(genuine.patches.scores, (0.1, 0.5, 0.9)),
        "fused scores": [genuine.score, impostor.score],
        "check for marks": [shared.unchecked[0], shared.scores[0]],
        "pattern": np.quantile(glass.pattern_in(marked(1), DEFAULTS).shading[80:160], (0.05, 0.5, 0.95)),
        "template": [*template.weights, engine.match(template.features, third.features).score],
    }


@pytest.fixture(scope="module")
def results(engine):
    return stages(engine)


@pytest.mark.parametrize("stage", PINNED)
def test_a_stage_gives_what_it_gave(results, stage):
    margin, expected = PINNED[stage]
    assert list(results[stage]) == pytest.approx(expected, abs=margin)
