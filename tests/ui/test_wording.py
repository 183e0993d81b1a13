import pytest

from fvgui.domain.match import Doubts
from fvgui.ui.wording import deductions, score_meaning, sensor_words, shares


@pytest.mark.parametrize(
    ("rate", "words"),
    [
        (1e-5, "1 in 100,000 "),
        (1.01e-5, "1 in 90,000 "),
        (4e-6, "1 in 200,000 "),
        (0.1, "1 in 10 "),
        (1, "often"),
    ],
)
def test_a_rate_never_sounds_safer_than_it_is(rate, words):
    assert words in score_meaning(rate)


def test_a_sensor_is_named_without_its_id():
    assert sensor_words("camera:046d:0825:Bench: left") == "camera Bench: left"
    assert sensor_words("image files") == "image files"


def test_weights_are_shown_as_shares():
    assert shares((0.9, 0.3)) == ["75.0%", "25.0%"]


@pytest.mark.parametrize(
    ("doubts", "words"),
    [
        (Doubts(glass=0.01, richness=0.9, extent=1), ""),
        (Doubts(glass=0.2, richness=1, extent=1), "Lowered for marks on the glass."),
        (Doubts(glass=0, richness=0.5, extent=0.5), "Lowered for a plain pattern and a small overlap."),
    ],
)
def test_only_doubts_that_matter_are_named(doubts, words):
    assert deductions(doubts) == words
