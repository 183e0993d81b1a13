"""Forgeries: a finger's picture, printed on paper and laid on the sensor."""

import numpy as np

from fvgui.domain.image import Array
from fvgui.synthetic.fields import Random, blur, log_uniform, smooth_noise


def printed(random: Random, picture: Array, across: Array, width: float) -> Array:
    """The picture as the sensor sees its print, at about the same brightness.

    `across` runs from −1 to 1 between the finger's edges, and `width` is the finger's, in pixels.
    """
    is_finger = np.abs(across) <= 1
    level = float(np.median(picture[is_finger]))

    def noise(grain: float) -> Array:
        rows, columns = (2 + int(side / (grain * width)) for side in picture.shape)
        return smooth_noise(random, picture.shape, (rows, columns))

    # The forger evens out the shading and raises the contrast. Nothing prints brighter than bare paper.
    ink = np.log(picture.astype(np.float32) / level + 0.02)
    ink -= random.uniform(0.3, 1) * blur(np.where(is_finger, ink, 0), 0.25 * width)
    bare = float(np.quantile(ink[is_finger], random.uniform(0.45, 0.95)))
    ink = np.minimum(ink - bare, 0) * log_uniform(random, 0.85, 2.4)
    light = blur(np.exp(ink), width * random.uniform(0.006, 0.02))
    # Paper is mottled and flat. It is brightest over the lamps, and no light creeps round its sides.
    # A forger sets the contrast by eye, so the mottle is always about as strong as the veins.
    veins = np.median(np.abs(blur(ink, 0.025 * width) - blur(ink, 0.08 * width))[is_finger])
    mottle = sum(log_uniform(random, 6, 18) * veins * grain * noise(grain) for grain in (0.03, 0.08, 0.2))
    # The lamp may lie off the middle, and may glare through a patch of the paper.
    beside = np.abs(across.clip(-1, 1) - random.normal(0, random.choice([0.1, 0.35])))
    lamps = random.uniform(0.05, 0.25) * noise(0.6)
    lamps -= random.uniform(0.15, 0.9) * beside ** random.uniform(1, 3)
    if random.random() < 0.3:
        patch = np.exp(-((beside / random.uniform(0.15, 0.5)) ** 2)) * np.maximum(noise(0.8) + 0.5, 0)
        lamps += random.uniform(0.1, 0.5) * patch
    light *= np.exp(mottle + lamps)
    return light * (level / float(np.median(light[is_finger])))
