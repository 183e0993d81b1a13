"""protocol → which images are references, which are probes, and which pairs of them are scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.lists import Group, ListedSurvey, SampleSet
from fvgui.datasets.survey import ImageFile, Survey
from fvgui.domain.image import Array
from fvgui.evaluation.options import ENROLLING, EVERY, LISTS, PUBLISHED, Options, Protocol
from fvgui.evaluation.pairs import PairSpace, check_pair_count, seeded_choice, union
from fvgui.evaluation.published import published_groups


@dataclass(frozen=True)
class Roles:
    """What each image of one finger is used for, where it is enrolled."""

    name: str
    enrolment: tuple[ImageFile, ...]
    learning: tuple[ImageFile, ...]
    probes: tuple[ImageFile, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    """The references, the probes and the pairs that a protocol asks for. Pairs are keys of `space`."""

    survey: Survey
    references: Sequence[SampleSet]
    probes: Sequence[SampleSet]
    space: PairSpace
    genuine: Array
    impostor: Array
    same_person: Array
    """Impostor pairs of one person's fingers. Where impostors are sampled, these are a second sample."""
    searches: tuple[Array, Array]
    """As `PairSpace.searches` gives them."""
    development: "Plan | None" = None
    """The pairs that set the threshold, where a protocol has `dev` and `eval`."""
    warning: str = ""


def plan_for(survey: Survey, options: Options) -> Plan:
    """Applies a protocol to a survey. It reads no image, so what does not fit is refused at once."""
    protocol = options.protocol
    if protocol == LISTS:
        assert isinstance(survey, ListedSurvey)
        return _of_groups(survey, survey.groups)
    if protocol in PUBLISHED:
        groups, warning = published_groups(survey, protocol)
        return replace(_of_groups(survey, groups), warning=warning)
    if protocol in (Protocol.PAIRS, Protocol.FVC):
        references = probes = image_sets(survey)
        space = PairSpace.of_images(survey)
    else:
        references, probes = _first_and_later(survey, protocol)
        space = PairSpace.of_sides(survey, references, probes)
    genuine = seeded_choice(_genuine_pairs(survey, space, protocol), options.genuine, options.seed)
    if protocol == Protocol.FVC:
        firsts = space.probe_fingers.searchsorted(np.arange(len(survey.fingers)))
        check_pair_count(len(firsts) * (len(firsts) - 1) // 2)
        impostor = union(space.keys(*(firsts[side] for side in np.triu_indices(len(firsts), 1))))
        same_person, searches = impostor[np.equal(*space.owners(impostor))], 0
    else:
        impostor = space.impostors(options.impostors, options.seed)
        same_person = seeded_choice(
            space.same_person(), 0 if options.is_brief else options.impostors, options.seed
        )
        searches = _search_count(space, options)
    return Plan(
        survey,
        references,
        probes,
        space,
        genuine,
        impostor,
        same_person,
        space.searches(searches, options.seed),
    )


def image_sets(survey: Survey) -> list[SampleSet]:
    """Every image of a survey, each as one side of a pair."""
    return [SampleSet.of_image(image, finger.name) for finger in survey.fingers for image in finger.entries]


def assign_roles(survey: Survey, protocol: str) -> list[Roles]:
    """Deals each finger's images into those that enrol it, improve it and test it."""
    has_visits = survey.visits > 1
    result = []
    for finger in survey.fingers:
        # As in a vault, a template comes from one sensor, and learns from no other.
        entries = tuple(entry for entry in finger.entries if entry.sensor == finger.entries[0].sensor)
        elsewhere = tuple(entry for entry in finger.entries if entry.sensor != entries[0].sensor)
        split = _first_visit(entries, has_visits)
        tested = split + ((len(entries) - split) // 2 if protocol == Protocol.IMPROVEMENT else 0)
        result.append(
            Roles(finger.name, entries[:split], entries[split:tested], entries[tested:] + elsewhere)
        )
    return result


def _genuine_pairs(survey: Survey, space: PairSpace, protocol: str) -> Array:
    """The keys of all genuine pairs. It raises `DataSetError` if there is none."""
    genuine = space.genuine()
    if not len(genuine):
        needs_visits = protocol in (Protocol.ACROSS_VISITS, *ENROLLING) and survey.visits > 1
        needed = "images from two visits" if needs_visits else "two images"
        raise DataSetError(f"No finger in {survey.folder} has {needed}, so there is no genuine pair.")
    return genuine


def _first_and_later(survey: Survey, protocol: str) -> tuple[list[SampleSet], list[SampleSet]]:
    if protocol in ENROLLING:
        roles = assign_roles(survey, protocol)
        templates = [SampleSet(each.name, each.name, each.enrolment, each.learning) for each in roles]
        return templates, [SampleSet.of_image(image, each.name) for each in roles for image in each.probes]
    references: list[SampleSet] = []
    probes: list[SampleSet] = []
    has_visits = survey.visits > 1
    for finger in survey.fingers:
        sides = [SampleSet.of_image(image, finger.name) for image in finger.entries]
        split = _first_visit(finger.entries, has_visits)
        references += sides[:split]
        probes += sides[split:]
    return references, probes


def _first_visit(entries: Sequence[ImageFile], has_visits: bool) -> int:
    """Counts a finger's images of its first visit. In a set of one visit, that is the first half."""
    return (
        sum(entry.visit == entries[0].visit for entry in entries) if has_visits else max(1, len(entries) // 2)
    )


def _search_count(space: PairSpace, options: Options) -> int:
    if options.is_brief:
        return 0
    if options.searches is not None:
        return options.searches
    return EVERY if options.impostors >= space.impostor_count else options.impostors // len(space.people)


def _of_groups(survey: Survey, groups: Sequence[Group]) -> Plan:
    first, *later = (_of_group(survey, *each) for each in zip(groups, ("dev", "eval"), strict=False))
    return replace(later[0], development=first) if later else first


def _of_group(whole: Survey, group: Group, name: str) -> Plan:
    survey = _narrowed(whole, [*group.references, *group.probes])
    numbers = {finger.name: number for number, finger in enumerate(survey.fingers)}
    # A space has both sides in the order of their fingers.
    sides = group.references, group.probes
    orders = [np.argsort([numbers[each.finger] for each in side], kind="stable") for side in sides]
    references, probes = ([side[i] for i in order] for side, order in zip(sides, orders, strict=True))
    space = PairSpace.of_sides(survey, references, probes)
    if group.pairs is None:
        check_pair_count(len(references) * len(probes))
        keys = np.arange(len(references) * len(probes))
    else:
        listed = np.array(group.pairs, int).reshape(-1, 2).T
        keys = union(space.keys(orders[0].argsort()[listed[0]], orders[1].argsort()[listed[1]]))
    if group.skips_same_image:
        keys = keys[np.not_equal(*space.sides(keys))]
    is_genuine = np.equal(*space.fingers(keys))
    genuine, impostor = keys[is_genuine], keys[~is_genuine]
    if not len(genuine) or not len(impostor):
        raise DataSetError(f"The protocol's {name} has no {'impostor' if len(genuine) else 'genuine'} pair.")
    # A probe that is also enrolled would always find itself.
    can_search = group.pairs is None and not set(references) & set(probes)
    searches = space.searches(EVERY if can_search else 0, 0)
    same_person = impostor[np.equal(*space.owners(impostor))]
    return Plan(survey, references, probes, space, genuine, impostor, same_person, searches)


def _narrowed(survey: Survey, sides: Sequence[SampleSet]) -> Survey:
    """To the images that take part."""
    used = {(side.finger, image.name) for side in sides for image in side.images}
    fingers = (
        replace(finger, entries=tuple(each for each in finger.entries if (finger.name, each.name) in used))
        for finger in survey.fingers
    )
    return Survey(
        survey.folder, survey.layout, tuple(each for each in fingers if each.entries), survey.skipped
    )
