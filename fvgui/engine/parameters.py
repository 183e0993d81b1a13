"""The numbers that finding, describing and scoring are tuned by, each with its reason.

They are grouped by what a change makes stale, and each stage takes the narrowest group that it needs.
Lengths on a finger are in its own widths unless stated.
"""

from dataclasses import dataclass

from fvgui.engine.limits import LIMITS

# The form of a finger's arrays. The networks and the vault's files share it, so it cannot be tuned.

BITS = 32
COARSE_BITS = 8
"""The leading bits are trained to work alone at half resolution."""
CONTRAST_UNIT = 0.02
CONTRAST_LEVELS = 28
"""A contrast c is kept in a byte as LEVELS × asinh(c / UNIT): in steps of 0.07% near 0, and up to 0.9."""


@dataclass(frozen=True)
class FeatureParameters:
    """What features and templates depend on. After a change, vaults rebuild theirs from the images."""

    feature_revision: int = 6
    """Raise this when the code changes features and no number does. The pinned stages then fail, too."""

    # Finding

    fewest_pixels: int = 32
    most_oblong: int = 8
    """No finger fits in a smaller or a longer frame."""
    overview_shapes: tuple[tuple[int, int], ...] = ((80, 80), (64, 96), (48, 128))
    """The frame is shrunk into the one that it fills best. A finger a tenth as wide still spans 8 pixels."""
    close_up_shape: tuple[int, int] = (64, 96)
    close_up_span: tuple[float, float] = (2.0, 4.2)
    """Across and along. It holds both edges though the first guess is off by a third of a width."""
    view_black: float = 0.02
    """Added before the logarithm, so that noise in a black ground makes no edges."""
    view_detail: tuple[int, float] = (5, 0.05)
    """The side of the mean that detail is taken against, and the log contrast of a plain vein in it."""
    least_core: float = 0.1
    sure_core: float = 0.95
    """Below the first peak probability the overview holds nothing worth a close-up. Below the second, a guess
    that comes to nothing is made again from three views."""
    core_share: float = 0.5
    """Pixels with this share of the peak probability make up the guesses."""
    off_centre_cost: float = 2.0
    """A guess at the frame's border is less prominent than in the middle, by this factor plus one."""
    most_guesses: int = 3
    """A sensor shows at most so many fingers side by side."""
    rival_share: float = 0.6
    """A second finger with this much of the first one's prominence is presented just as clearly."""
    rival_offset: float = 0.5
    """A guess that lies no further beside the first one's axis is a part of the same finger."""
    least_shape: float = -3.0
    sure_shape: float = 3.0
    """The tracer's logit under which a close-up shows no finger, and that over which it plainly shows one."""
    sure_logit: float = 4.0
    """Below this, that logit or the one for the strip's texture is averaged over the mirror images."""
    most_misfit: float = 0.17
    """A close-up that was off by more, in widths, radians or log width, is taken again from what it found."""
    fewest_traced: int = 6
    """Close-up columns, half a width, from which an axis can be told."""
    edge_stiffness: float = 6.0
    """How firmly an edge keeps its course, against a column that is sure to within a row."""
    edge_doubt: float = 0.3
    """Added to each column's variance, so that no one column can bend an edge."""
    least_edge_in_view: float = 0.3
    """With less of either edge in the frame, the image is a cut region."""
    region_share: float = 0.9
    region_length: float = 2.6
    """A cut region usually holds this share of the finger's width, and so many widths of its length."""
    oblong_region: float = 1.8
    """A region that is so many times as long as it is wide has the finger along its length."""
    least_presence_if_resized: float = 3.5
    resizing_cost: float = 1.5
    """A frame counts as a resized region only with this presence, and this much more than it has as it is."""

    # Describing

    half_angle: float = 66
    """Degrees round the finger that a strip reaches either way. Beyond, the skin is seen at too flat a
    slant."""
    strip_lengths: tuple[float, float] = (2.4, 3.0)
    """A strip holds the finger's visible length, kept within these. A sensor's window is a steadier measure
    than the width, which changes as the finger rolls, and the search absorbs the stretch between these
    two."""
    fine_blur: float = 0.7
    """Evens out the frame's own pixels, on a strip of twice the final size."""
    speck_size: int = 9
    speck_halo: int = 5
    """The widest mark that is painted over and its soft border, in those fine pixels."""
    speck_black: float = 0.1
    """Added to the brightness, so that noise in the dark is no speck."""
    speck_curvature: float = 0.025
    speck_above_usual: float = 6
    """Tissue blurs every vein. A speck's relative curvature exceeds both this and so many times the
    median."""
    strip_black: float = 0.03
    """Added before the logarithm, which would amplify the noise of dark parts."""
    lighting_sigma: float = 5.5
    """Strip pixels. Anything broader is lighting."""
    contrast_sigma: float = 8.0
    """The surroundings that a vein's contrast is taken against."""
    blur_reach: float = 2.5
    """In sigmas. The networks were trained with this."""
    faintest_contrast: float = 0.004
    """Contrast below this is noise, and is not amplified further."""
    relative_vein: float = 3
    plain_vein: float = 0.06
    """A plain vein's contrast against its surroundings', and as it is. The network's inputs saturate
    there."""
    centring: float = 0.7
    centring_reach: int = 15
    """This share of the mean over so many cells either way is taken off. Where noise or blur hides the veins,
    all fingers get much the same descriptor, and would match on it."""
    centring_floor: float = 1e-3
    """Keeps that mean defined where no cell counts."""
    burnt_level: float = 0.995
    burnt_side: int = 9
    """Every finger looks the same in a square this large, in strip pixels, that is all this bright."""

    # The sensor's pattern. Lengths are in pixels of a frame that is at most `detail_length` long.

    detail_length: int = 320
    """Veins hold no finer detail than that, so finer marks do not matter."""
    detail_sigma: float = 16
    """Broader shading is lighting, which the strip loses anyway."""
    detail_black: float = 0.002
    """Of the brightest part, added before the logarithm."""
    imprint_width: float = 0.92
    """An imprint keeps this share of the finger's width, which is what a strip holds."""
    sketch_margin: int = 3
    """Its sketch keeps further in. Fingers' edges lie alike in most frames, and are no marks."""
    sketch_length: int = 80
    sketch_sigma: float = 1.5
    """The size at which a frame is tried against every imprint, and the surroundings taken off, in its
    pixels."""
    sketch_contrast: float = 0.02
    """A sketch saturates here, so that no one edge or highlight decides what it is like."""
    alike: float = 0.25
    """Different fingers on clean glass hardly ever correlate this much at the same pixels."""
    peer_share: float = 0.7
    """An imprint that correlates less than this share of a typical one has lost or gained marks."""
    fewest_peers: int = 5
    most_peers: int = 32
    """Imprints for one pattern. Fewer leave their own veins in it, and more add nothing."""
    fade_cover: float = 0.5
    """Beyond what imprints show, the pattern fades where they cover less of the surroundings than this."""
    outlier: float = 0.04
    """The most that one finger's vein or edge counts against the imprints' median."""
    mark_reach: int = 8
    """Glass or camera may shift by almost this much, and their marks are still found."""
    shift_gain: float = 0.04
    """They are taken to have shifted only if that adds this much to their correlation."""
    mark_bands: tuple[int, int] = (2, 5)
    """The pattern is split at these sigmas. Fine marks are then kept where the fingers' broad shading is
    not."""
    gain_sigma: float = 24
    least_gain: float = 0.4
    full_gain: float = 0.75
    """The pattern is fitted to each frame over this neighbourhood. With a lesser gain, the frame has none.
    Noise in the pattern lowers the fit, so from the last on the marks are taken to be there in full."""
    witness_share: float = 0.25
    """A finger must also be found with only this much of the pattern divided out."""
    painted_band: tuple[int, int] = (3, 16)
    """Sigmas in strip pixels: the scale of what fingers have in common, such as their joints."""
    most_painted: float = 0.3
    """The share of that detail which dividing may have made. Fingers reach 0.12, and empty frames pass
    0.5."""
    least_share: float = 0.04
    dirty_share: float = 0.2
    """The marks' share of the detail from which they are divided out, and from which the glass needs
    cleaning."""

    # Templates

    alpha: float = 0.99
    """The paper's weight of a sample's likeness to its own finger, against its unlikeness to others."""
    others_sampled: int = 3
    """Other fingers make 1% of a weight, so a few of them tell as much as all."""


@dataclass(frozen=True)
class ScoreParameters(FeatureParameters):
    """Which images are scored, and how. A change voids calibrations, and leaves templates as they are."""

    score_revision: int = 2
    """Raise this when the code changes scores and no number does."""

    # Quality

    least_presence: float = LIMITS.presence
    least_presence_if_cut: float = LIMITS.presence_if_cut
    """The least sum of the logits for shape and for texture. It parts real fingers from procedural
    non-fingers. A cut region has no edges to speak for it."""
    noise_sigma: float = 0.7
    vein_sigma: float = 1.2
    vein_surround: int = 13
    """In strip pixels: finer detail is noise, and veins lie between the other two."""
    clear_contrast: float = 12.0
    """The ratio of vein contrast to noise in the clearest images."""
    least_noise: float = 0.0008
    """A smoothed file is no better than a quiet sensor."""
    least_quality: float = 0.2
    """Below this, before blur and compression are allowed for, no decision is made."""
    least_inside: float = 0.33
    """The share of the strip that must show finger for a decision: a piece about as long as it is wide."""
    saturated_level: float = 0.98
    """Of white. A brighter pixel shows no veins."""

    # Matching

    icp_rounds: int = 2
    icp_fewest_points: int = 16
    icp_damping: float = 0.6
    """Straight edges say nothing about a slide. This keeps the answer near 0 unless a joint or a tip
    speaks."""
    part: int = 4
    """The search compares the finger in parts this many steps long. A bend moves each by its own amount."""
    bend_sizes: tuple[float, ...] = (0.08, 0.17, 0.28, 0.42)
    """The stretches and twists tried, either way. A lifted finger or a badly cut region needs the large
    ones."""
    bend_cost: float = 0.15
    """A bend is one more chance for a stranger, so it must gain this share of its size."""
    cut_scales: tuple[tuple[float, float], ...] = ((1, 0.8), (1, 1.25), (0.72, 1), (1.4, 1))
    sure_of_cut: float = 0.28
    """A cut region whose search peaks lower is also tried at these multiples of its length and width."""
    least_overlap: tuple[int, int] = (3, 8)
    """Steps around and along that two fingers must share, however wide a range is asked for."""
    sure_of_direction: float = 0.18
    """A rigid fit that peaks this high is hardly ever bettered end for end, so that is not tried."""
    clearly_turned: float = 0.015
    """Most fingers lie the same way each time, so a fit must gain this much end for end."""
    rigid_wavelength: float = 7
    """That fit reads no shorter waves along the finger, in steps. Veins run lengthwise."""
    worth_moving_patches: float = 0.11
    """Most different fingers peak lower in the search, and are settled sooner. No accepted pair was seen
    to."""
    agreement_gain: float = 2.95
    """Spreads the patches' scores over their scale. An owner's bits agree about a third above chance."""
    shift_cost: float = 0.05
    """What a patch must gain for each cell that it moves."""
    neighbourhood: tuple[float, float] = (5.0, 7.0)
    """A patch takes the shift that suits its surroundings, this many cells down and along. Patches that move
    freely find chance agreement between different fingers."""
    worth_refining: tuple[float, float] = (0.25, 0.6)
    """Nearly all different fingers agree less than the first, and above the second nothing is in doubt."""
    refining_rounds: int = 5
    clear_gain: float = 0.025
    """A patch pulls towards each of its moves by a softmax of their scores, on this scale."""
    pull_stride: float = 1.8
    """A pull reaches no further than a move, so it understates the error."""
    pull_stiffness: float = 0.02
    """Keeps the fit defined where the patches that count lie in one line."""
    enough_overlap: float = 0.3
    """The patches' mean weight when two clear images share half of the strip."""
    enough_shown: float = 0.62
    """A finger that shows less than this, as in half the light, has more places to fit another by chance."""

    # The check for shared marks

    flow_block: int = 8
    flow_rounds: int = 2
    flow_reach: float = 1.5
    """The pair is aligned again in blocks of so many strip pixels, each round moving a block at most so
    far."""
    flow_sigma: float = 1.0
    """In blocks. Each moves as its surroundings do."""
    flow_damping: float = 0.05
    """Of the mean squared gradient. It holds still the blocks that show nothing."""
    marks_logit: float = LIMITS.marks
    marks_logit_in_place: float = LIMITS.marks_in_place
    """The checker's logit from which some of a pair's agreement is put down to marks: if the finger has
    moved between the two frames, and if not."""
    marks_logit_span: float = 14
    """So much further on, all of it is. The more a pair agrees, the surer the checker must thus be."""
    moved: tuple[float, float] = (0.015, 0.027)
    """In lengths of a strip. Strangers that match on marks lie closer than the first, also if those have
    shifted by a few pixels. From the second on, the finger counts as moved."""
    trusted_pattern: tuple[int, int] = (6, 16)
    trusted_logit: float = 0.0
    """A pattern from the first number of imprints leaves their veins in both pictures, as faint marks. One
    from the second leaves too little to admit a stranger. This logit then applies, for new marks."""


@dataclass(frozen=True)
class ShortlistParameters(FeatureParameters):
    """Which of many fingers are scored. A change leaves templates and calibrations as they are."""

    shortlist: int = 90
    """So many fingers get the full comparison."""
    shortlist_shifts: int = 7
    """The shortlist tries so many steps of roll and of slide either way."""
    first_pass: tuple[int, tuple[float, ...]] = (4, (-0.12, 0.0, 0.12))
    second_pass: tuple[int, tuple[float, ...]] = (2, (-0.24, -0.12, 0.0, 0.12, 0.24))
    """The step between the slides that each pass tries, and its stretches."""
    second_pass_size: tuple[int, float] = (1000, 0.1)
    """So many fingers get the second pass, or this share if that is more."""
    shortlist_blur: int = 3
    """Columns that are averaged first. With that, every fourth slide finds as many owners as all without."""
    shortlist_frequencies: int = 6
    """Of the 12 around the finger. The others hold mostly noise."""
    shortlist_stride: int = 4
    """Veins run lengthwise, so every fourth column is enough."""
    shortlist_spread: float = 25
    """The root mean square of a sketch's bytes, which leaves room for five times that."""


@dataclass(frozen=True)
class Parameters(ScoreParameters, ShortlistParameters):
    """All three groups, and the numbers behind advice, which make nothing stale."""

    good_quality: float = 0.5
    """What a template may learn from. Nearly all match errors lie below it."""
    thin_vein: int = 5
    thin_share: tuple[float, float] = (0.07, 0.15)
    """The share of the veins' contrast that is finer than so many strip pixels: what blur leaves of any
    finger, and what nearly every sharp one has. An image is called blurred below the middle of the two."""
    block_vein: float = 3.0
    """A vein's width in strip pixels. JPEG's blocks do less harm where they are smaller than that."""
    most_saturated: float = 0.25
    darkest: float = 0.06
    """As shares of white and of the finger: where the hints on exposure start."""
    well_in_view: float = 0.7
    """Of the finger's length and width that the frame has room for. With less, the hint is to move it."""
    same_picture: float = 0.011
    shading_side: int = 32
    """Saving or rescaling changes a frame's shading, at this size, by less. A new placement changes it
    more."""


DEFAULTS = Parameters()
