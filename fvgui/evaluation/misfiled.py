"""Names the few images and fingers that seem to be filed wrongly. They still count as they are labelled."""

import numpy as np

from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array
from fvgui.evaluation.pairs import PairSpace


def misfiled_images(survey: Survey, space: PairSpace, accepted: Array) -> dict[str, str]:
    """Finds images that match another finger and not their own, each with the reason.

    `accepted` has the keys of the accepted pairs of single images. Every genuine pair must have been tried.
    """
    entries, fingers = survey.entries, space.probe_fingers
    first, second = space.sides(accepted)
    images, partners = np.concatenate([first, second]), np.concatenate([second, first])
    fits_own = np.isin(np.arange(len(entries)), images[fingers[images] == fingers[partners]])
    # With fewer than three images of a finger, nothing tells which is the odd one.
    is_odd = ~fits_own & (np.bincount(fingers)[fingers] > 2)
    suspect = is_odd[images] & fits_own[partners]
    return {
        entries[image].name: f"It matches {survey.fingers[finger].name}, and no image of its own finger"
        for image, finger in sorted(zip(images[suspect], fingers[partners[suspect]], strict=True))
    }


def twin_fingers(survey: Survey, space: PairSpace, keys: Array, is_accepted: Array) -> dict[str, str]:
    """Maps each finger that seems filed twice to its other name.

    Most of the two's scored pairs must be accepted, and at least three.
    """
    count = len(survey.fingers)
    low, high = np.sort(space.fingers(keys), axis=0)
    meetings = low * count + high
    found, accepts = np.unique(meetings[is_accepted & (low != high)], return_counts=True)
    tries = np.unique(meetings[np.isin(meetings, found)], return_counts=True)[1]
    return {
        survey.fingers[second].name: survey.fingers[first].name
        for first, second in zip(
            *np.divmod(found[(accepts >= 3) & (2 * accepts > tries)], count), strict=True
        )
    }


def twin_reasons(twins: dict[str, str]) -> dict[str, str]:
    return {finger: f"It matches {other}, and may be the same finger" for finger, other in twins.items()}
