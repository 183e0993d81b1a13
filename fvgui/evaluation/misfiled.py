"""Names the images that seem to lie under the wrong finger. They still count as they are labelled."""

import numpy as np

from fvgui.domain.image import Array
from fvgui.evaluation.pairs import PairSpace
from fvgui.evaluation.survey import Survey


def misfiled_images(survey: Survey, space: PairSpace, accepted: Array) -> dict[str, str]:
    """From the keys of the accepted pairs of single images, among which every genuine pair was tried."""
    entries, fingers = survey.entries, space.probe_fingers
    first, second = space.sides(accepted)
    images, partners = np.concatenate([first, second]), np.concatenate([second, first])
    fits_own = np.isin(np.arange(len(entries)), images[fingers[images] == fingers[partners]])
    # With fewer than three images of a finger, nothing tells which is the odd one.
    is_odd = ~fits_own & (np.bincount(fingers)[fingers] > 2)
    suspect = is_odd[images] & fits_own[partners]
    return {
        entries[image].name: f"matches {survey.fingers[finger].name}, and no image of its own finger"
        for image, finger in sorted(zip(images[suspect], fingers[partners[suspect]], strict=True))
    }
