import numpy as np

from fvgui.synthetic.anatomy import grow_finger
from fvgui.synthetic.frames import Pose, Rig, render, synthetic_image


def test_the_same_numbers_give_the_same_image():
    assert np.array_equal(synthetic_image(5, 2), synthetic_image(5, 2))
    assert not np.array_equal(synthetic_image(5, 2), synthetic_image(5, 3))


def test_a_withdrawn_finger_leaves_the_empty_sensor():
    rig = Rig(400, 300, upright=True)
    withdrawn = render(grow_finger(1), Pose(slide=-1), rig)
    assert withdrawn.shape == (300, 400)
    assert np.abs(withdrawn.astype(int) - render(None, rig=rig)).max() <= 2


def test_age_lowers_the_score_but_keeps_the_identity(engine):
    finger = grow_finger(1)
    young, again, aged = (
        engine.extract(render(finger, age=age, seed=seed)).features for seed, age in enumerate((0, 0, 1))
    )
    fresh_score, aged_score = engine.scores([again, aged], young)
    assert engine.calibration.threshold < aged_score < fresh_score
