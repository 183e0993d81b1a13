from fvgui.engine.gallery import SHORTLIST, Gallery
from tests.fingers import image


def test_the_shortlist_holds_the_right_finger(engine):
    strangers = [engine.extract(image(finger)).features for finger in range(2, 12)] * 20
    gallery = Gallery([*strangers[:150], engine.extract(image(1)).features, *strangers[150:]])
    shortlist = gallery.shortlist(engine.extract(image(1, 1)).features)
    assert len(shortlist) == SHORTLIST
    assert 150 in shortlist


def test_a_small_gallery_is_searched_whole(engine):
    features = engine.extract(image(1)).features
    assert Gallery([features] * 3).shortlist(features).tolist() == [0, 1, 2]
    assert Gallery([]).shortlist(features).tolist() == []
