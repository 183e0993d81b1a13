import pytest

from fvgui.domain.person import Finger, LabelError, clean_name, name_key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Zoë O'Neil", "  ZOE\u0308   o’neil "),
        ("Strauß", "STRAUSS"),
        ("Ana", "Ａｎａ"),
        ("Ana Li", "\ufeffAna\u00a0Li\u200b"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(clean_name(one)) == name_key(clean_name(other))


def test_an_accent_makes_another_name():
    assert name_key("Zoë") != name_key("Zoe")


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a\0b", "a\x1b[2J", "a\udcff", "a\u202eb", "x" * 201])
def test_what_is_no_name_is_refused(name):
    with pytest.raises(LabelError):
        clean_name(name)


def test_fingers_are_read_however_they_are_written():
    assert {Finger.parse(text) for text in ("left-index", " Left Index", "LEFT_INDEX")} == {Finger.LEFT_INDEX}
    with pytest.raises(LabelError, match="right-little"):
        Finger.parse("index")
