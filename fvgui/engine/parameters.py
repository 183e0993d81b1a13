"""Every number that features or scores depend on, each with its reason.

The engine's fingerprint is a hash of these and of its models. Change one, and vaults rebuild their templates
and notice that their calibrations are stale. Lengths on a finger are in its own widths unless stated.
"""

from fvgui.domain.match import MatchSettings
from fvgui.domain.sample import CELL, STRIP_SHAPE

REVISION = 3
"""Raise this when the code changes a result and no number here does. The pinned stages then fail, too."""
SHARED = STRIP_SHAPE, CELL, MatchSettings()
"""The numbers that the window needs too, and that are therefore kept in `fvgui.domain`."""

# Finding

FEWEST_PIXELS = 32
MOST_OBLONG = 8
"""No finger fits in a smaller or a longer frame."""
OVERVIEW_SHAPES = ((80, 80), (64, 96), (48, 128))
"""The frame is shrunk into the one that it fills best. A finger a tenth as wide still spans 8 pixels."""
CLOSE_UP_SHAPE = (64, 96)
CLOSE_UP_SPAN = (2.0, 4.2)
"""Across and along. It holds both edges though the first guess is off by a third of a width."""
VIEW_BLACK = 0.02
"""Added before the logarithm, so that noise in a black ground makes no edges."""
VIEW_DETAIL = (5, 0.05)
"""The side of the mean that detail is taken against, and the log contrast of a plain vein in it."""
LEAST_CORE = 0.1
SURE_CORE = 0.95
"""Below the first peak probability the overview holds nothing worth a close-up. Below the second, a
guess that comes to nothing is made again from three views."""
MOST_GUESSES = 3
"""A sensor shows at most so many fingers side by side."""
RIVAL_SHARE = 0.6
"""A second finger with this much of the first one's prominence is presented just as clearly."""
LEAST_SHAPE = -3.0
SURE_SHAPE = 3.0
"""The tracer's logit under which a close-up shows no finger, and that over which it plainly shows one."""
SURE_LOGIT = 4.0
"""Below this, that logit or the one for the strip's texture is averaged over the mirror images."""
LEAST_PRESENCE = {True: 2.3, False: -1.5}
"""The sum of the two, with an edge in view and without. It parts real fingers from procedural non-fingers. A
cut region has no edges to speak for it."""
MOST_MISFIT = 0.17
"""A close-up that was off by more, in widths, radians or log width, is taken again from what it found."""
FEWEST_TRACED = 6
"""Close-up columns, half a width, from which an axis can be told."""
EDGE_STIFFNESS = 6.0
"""How firmly an edge keeps its course, against a column that is sure to within a row."""
EDGE_DOUBT = 0.3
"""Added to each column's variance, so that no one column can bend an edge."""
LEAST_EDGE_IN_VIEW = 0.3
"""With less of either edge in the frame, the image is a cut region."""

# Describing

HALF_ANGLE = 66
"""Degrees round the finger that a strip reaches either way. Beyond, the skin is seen at too flat a slant."""
STRIP_LENGTHS = (2.4, 3.0)
"""A strip holds the finger's visible length, kept within these. A sensor's window is a steadier measure than
the width, which changes as the finger rolls, and the search absorbs the stretch between these two."""
FINE_BLUR = 0.7
"""Evens out the frame's own pixels, on a strip of twice the final size."""
SPECK_SIZE = 9
SPECK_HALO = 5
"""The widest mark that is painted over and its soft border, in those fine pixels."""
SPECK_BLACK = 0.1
"""Added to the brightness, so that noise in the dark is no speck."""
SPECK_CURVATURE = 0.025
SPECK_ABOVE_USUAL = 6
"""Tissue blurs every vein. A speck's relative curvature exceeds both this and so many times the median."""
STRIP_BLACK = 0.03
"""Added before the logarithm, which would amplify the noise of dark parts."""
LIGHTING_SIGMA = 5.5
"""Strip pixels. Anything broader is lighting."""
CONTRAST_SIGMA = 8.0
"""The surroundings that a vein's contrast is taken against."""
BLUR_REACH = 2.5
"""In sigmas. The networks were trained with this."""
FAINTEST_CONTRAST = 0.004
"""Contrast below this is noise, and is not amplified further."""
RELATIVE_VEIN = 3
PLAIN_VEIN = 0.06
"""A plain vein's contrast against its surroundings', and as it is. The network's inputs saturate there."""
CONTRAST_UNIT = 0.02
CONTRAST_LEVELS = 28
"""A contrast c is kept in a byte as LEVELS × asinh(c / UNIT): in steps of 0.07% near 0, and up to 0.9."""
BITS = 32
COARSE_BITS = 8
"""The leading bits are trained to work alone at half resolution."""
CENTRING = 0.7
CENTRING_REACH = 15
"""This share of the mean over so many cells either way is taken off. Where noise or blur hides the veins,
all fingers get much the same descriptor, and would match on it."""
CENTRING_FLOOR = 1e-3
"""Keeps that mean defined where no cell counts."""
BURNT_LEVEL = 0.995
BURNT_SIDE = 9
"""Every finger looks the same in a square this large, in strip pixels, that is all this bright."""

# Quality

NOISE_SIGMA = 0.7
VEIN_SIGMA = 1.2
VEIN_SURROUND = 13
"""In strip pixels: finer detail is noise, and veins lie between the other two."""
CLEAR_CONTRAST = 12.0
"""The ratio of vein contrast to noise in the clearest images."""
LEAST_NOISE = 0.0008
"""A smoothed file is no better than a quiet sensor."""
GOOD_QUALITY = 0.5
"""What a template may learn from. Nearly all match errors lie below it."""
LEAST_QUALITY = 0.2
"""Below this no decision is made."""
LEAST_INSIDE = 0.33
"""The share of the strip that must show finger for a decision: a piece about as long as it is wide."""
SATURATED_LEVEL = 0.98
MOST_SATURATED = 0.25
DARKEST = 0.06
"""As shares of white and of the finger: where the hints on exposure start."""
WELL_IN_VIEW = 0.7
"""Of the finger's length and width that the frame has room for. With less, the hint is to move it."""
SAME_PICTURE = 0.011
SHADING_SIDE = 32
"""Saving or rescaling changes a frame's shading, at this size, by less. A new placement changes it more."""

# Matching

ICP_ROUNDS = 2
ICP_FEWEST_POINTS = 16
ICP_DAMPING = 0.6
"""Straight edges say nothing about a slide. This keeps the answer near 0 unless a joint or a tip speaks."""
PART = 4
"""The search compares the finger in parts this many steps long. A bend moves each by its own amount."""
BEND_SIZES = (0.08, 0.17, 0.28, 0.42)
"""The stretches and twists tried, either way. A lifted finger or a badly cut region needs the large ones."""
BEND_COST = 0.25
"""A bend is one more chance for a stranger, so it must gain this share of its size."""
LEAST_OVERLAP = (3, 8)
"""Steps around and along that two fingers must share, however wide a range is asked for."""
SURE_OF_DIRECTION = 0.35
"""A search that peaks this high is hardly ever bettered end for end, so that is not tried."""
WORTH_MOVING_PATCHES = 0.19
"""Most different fingers peak lower in the search, and are settled sooner. No accepted pair was seen to."""
SHIFT_COST = 0.015
"""What a patch must gain for each cell that it moves."""
NEIGHBOURHOOD = (7.0, 10.0)
"""A patch takes the shift that suits its surroundings, this many cells down and along. Patches that move
freely find chance agreement between different fingers."""
WORTH_REFINING = (0.2, 0.6)
"""Nearly all different fingers agree less than the first, and above the second nothing is in doubt."""
REFINING_ROUNDS = 5
CLEAR_GAIN = 0.025
"""A patch pulls towards each of its moves by a softmax of their scores, on this scale."""
PULL_STRIDE = 2.4
"""A pull reaches no further than a move, so it understates the error."""
PULL_STIFFNESS = 0.02
"""Keeps the fit defined where the patches that count lie in one line."""
ENOUGH_OVERLAP = 0.35
"""The patches' mean weight when two clear images share half the strip."""
ENOUGH_SHOWN = 0.7
"""A finger that shows less than this has more places where it can fit another by chance."""
RICH_PATTERN = 0.0105
"""The product of the power spectra of two usual, clear fingers."""

# The sensor's pattern. Lengths are in pixels of a frame that is at most `DETAIL_LENGTH` long.

DETAIL_LENGTH = 320
"""Veins hold no finer detail than that, so finer marks do not matter."""
DETAIL_SIGMA = 16
"""Broader shading is lighting, which the strip loses anyway."""
DETAIL_BLACK = 0.002
"""Of the brightest part, added before the logarithm."""
IMPRINT_WIDTH = 0.92
"""An imprint keeps this share of the finger's width, which is what a strip holds."""
SKETCH_MARGIN = 3
"""Its sketch keeps further in. Fingers' edges lie alike in most frames, and are no marks."""
SKETCH_LENGTH = 80
SKETCH_SIGMA = 1.5
"""The size at which a frame is tried against every imprint, and the surroundings taken off, in its pixels."""
SKETCH_CONTRAST = 0.02
"""A sketch saturates here, so that no one edge or highlight decides what it is like."""
ALIKE = 0.25
"""Different fingers on clean glass hardly ever correlate this much at the same pixels."""
PEER_SHARE = 0.7
"""An imprint that correlates less than this share of a typical one has lost or gained marks."""
FEWEST_PEERS = 5
MOST_PEERS = 32
"""Imprints for one pattern. Fewer leave their own veins in it, and more add nothing."""
OUTLIER = 0.04
"""The most that one finger's vein or edge counts against the imprints' median."""
MARK_REACH = 8
"""Glass or camera may shift by almost this much, and their marks are still found."""
SHIFT_GAIN = 0.04
"""They are taken to have shifted only if that adds this much to their correlation."""
MARK_BANDS = (2, 5)
"""The pattern is split at these sigmas. Fine marks are then kept where the fingers' broad shading is not."""
GAIN_SIGMA = 24
LEAST_GAIN = 0.4
FULL_GAIN = 0.75
"""The pattern is fitted to each frame over this neighbourhood. With a lesser gain, the frame has none.
Noise in the pattern lowers the fit, so from the last on the marks are taken to be there in full."""
WITNESS_SHARE = 0.25
"""A finger must also be found with only this much of the pattern divided out."""
PAINTED_BAND = (3, 16)
"""Sigmas in strip pixels: the scale of what fingers have in common, such as their joints."""
MOST_PAINTED = 0.3
"""The share of that detail which dividing may have made. Fingers reach 0.12, and empty frames pass 0.5."""
LEAST_SHARE = 0.04
DIRTY_SHARE = 0.2
"""The marks' share of the detail from which they are divided out, and from which the glass needs cleaning."""

# The check for shared marks

FLOW_BLOCK = 8
FLOW_ROUNDS = 2
FLOW_REACH = 1.5
"""The pair is aligned again in blocks of so many strip pixels, each round moving a block at most so far."""
FLOW_DAMPING = 0.05
"""Of the mean squared gradient. It holds still the blocks that show nothing."""
MARKS_LOGIT = (-3.0, 10.0)
"""The checker's logits between which none, and all, of a pair's agreement is put down to marks. The more a
pair agrees, the surer the checker must be: this line parts real owners from real strangers behind marks."""
TRUSTED_PATTERN = (6, 16)
TRUSTED_LOGIT = 1.0
"""A pattern from the first number of imprints leaves their veins in both pictures, as faint marks. One from
the second leaves too little to admit a stranger. Doubt then starts at this logit, for new marks."""

# Templates

ALPHA = 0.99
"""The paper's weight of a sample's likeness to its own finger, against its unlikeness to others."""
OTHERS_SAMPLED = 3
"""Other fingers make 1% of a weight, so a few of them tell as much as all."""
SHORTLIST = 90
SHORTLIST_SHIFTS = 7
SHORTLIST_STRETCHES = (-0.12, 0.0, 0.12)
"""The shortlist tries so many steps of roll and of slide either way, at each of these stretches."""
SHORTLIST_STRIDE = 4
"""Veins run lengthwise, so every fourth column is enough. Every row is needed."""
SHORTLIST_SPREAD = 40
"""The root mean square of a sketch's bytes, which leaves room for three times that."""
