import pytest

from fvgui.domain.verdict import Cause, Verdict
from fvgui.ui.wording import score_meaning, sensor_words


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
    assert words in meaning(0.2, rate)


def meaning(score, rate):
    cause = Cause.MATCH if score >= 0.32 else Cause.NO_MATCH
    return score_meaning(Verdict(cause, "", score, 0.32, None, None, false_match_rate=rate))


def test_a_strong_accept_a_narrow_one_and_a_reject_read_differently():
    assert meaning(0.61, 1e-3) == "A strong match. Fewer than 1 in 1,000 strangers would score this."
    assert meaning(0.33, 1e-3) == "A narrow match. Up to 1 in 1,000 strangers could score this."
    assert meaning(0.29, 1 / 700) == "Not enough: up to 1 in 700 strangers score this too."


def test_a_sensor_is_named_without_its_id():
    assert sensor_words("camera:046d:0825:Bench: left") == "camera Bench: left"
    assert sensor_words("image files") == "image files"
