"""VERA's and UTFVP's protocols, as bob.db.verafinger and bob.bio.vein describe them."""

from collections.abc import Iterable
from dataclasses import dataclass

from fvgui.datasets.layouts import KNOWN_LAYOUTS, DataSetError
from fvgui.datasets.lists import Group, SampleSet
from fvgui.datasets.survey import Survey
from fvgui.evaluation.options import UTFVP_FINGERS


@dataclass(frozen=True)
class _Capture:
    person: int
    finger: str
    """`l` or `r` in VERA, and `1` to `6` in UTFVP."""
    trial: int
    side: SampleSet


def published_groups(survey: Survey, protocol: str) -> tuple[list[Group], str]:
    """Lists a published protocol's `dev` and perhaps `eval`.

    It also gives a warning, which is empty if the folder holds just the published images.
    """
    data_set, scheme, *finger = protocol.split("-", 2)
    captures = _captures(survey, data_set.upper())
    if not captures:
        raise DataSetError(
            f"{protocol} needs the images of {data_set.upper()}, and {survey.folder} has none."
        )
    groups, published = _vera(captures, scheme) if data_set == "vera" else _utfvp(captures, scheme, *finger)
    if not all(group.references and group.probes for group in groups):
        raise DataSetError(f"{survey.folder} lacks the people or the images that {protocol} compares.")
    found = len({side.name for group in groups for side in (*group.references, *group.probes)})
    warning = f"{protocol} has {published:,} images, and this folder gives it {found:,}."
    return groups, "" if found == published else f"{warning} Do not set its figures beside published ones."


def _vera(captures: list[_Capture], scheme: str) -> tuple[list[Group], int]:
    """The groups, and how many images they have in the whole set. The people's numbers have gaps."""
    if scheme == "nom":
        return [_first_against_later(captures, 1)], 440
    if scheme == "fifty":
        return [_first_against_later([c for c in captures if c.person <= 59], 1)], 200
    if scheme == "b":
        hands = dict.fromkeys(range(58), "lr") | dict.fromkeys(range(58, 66), "l")
        hands |= dict.fromkeys(range(66, 73), "r")
        return [_all_against_all(c for c in captures if c.finger in hands.get(c.person, ""))], 216
    return [_all_against_all(captures)], 440


def _utfvp(captures: list[_Capture], scheme: str, finger: str = "") -> tuple[list[Group], int]:
    if finger:
        captures = [each for each in captures if int(each.finger) == UTFVP_FINGERS.index(finger) + 1]
    per_person = 4 if finger else 24
    if scheme == "nom":
        # People 1 to 10 are kept for training.
        parts = ([c for c in captures if c.person in people] for people in (range(11, 29), range(29, 61)))
        return [_first_against_later(part, 2) for part in parts], 50 * per_person
    if scheme == "1vsall":
        # One finger each of people 1 to 35 is kept for training, in turn.
        tested = (c for c in captures if c.person > 35 or int(c.finger) != (c.person - 1) % 6 + 1)
        return [_all_against_all(tested, skips_same_image=True)], 1300
    return [_all_against_all(captures)], 60 * per_person


def _first_against_later(captures: list[_Capture], enrolled: int) -> Group:
    references = [each.side for each in captures if each.trial <= enrolled]
    return Group(references, [each.side for each in captures if each.trial > enrolled])


def _all_against_all(captures: Iterable[_Capture], *, skips_same_image: bool = False) -> Group:
    sides = [each.side for each in captures]
    return Group(sides, sides, skips_same_image=skips_same_image)


def _captures(survey: Survey, data_set: str) -> list[_Capture]:
    layout = next(each for each in KNOWN_LAYOUTS if each.name == data_set)
    return [
        _Capture(int(found.person), found.finger.rpartition("/")[2], int(found.image), side)
        for finger in survey.fingers
        for side in (SampleSet.of_image(image, finger.name) for image in finger.entries)
        if (found := layout.identify(side.images[0].path)) and found.person
    ]
