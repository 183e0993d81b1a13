"""Frames from every sensor that we can imagine, with the truth of where each finger lies.

`frames.py` draws one tidy sensor, the same each time. These are never the same twice, and train the finder.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from fvgui.domain.image import Array, Image
from fvgui.synthetic.anatomy import DEGREES_PER_ROW, MAP_SHAPE, training_finger
from fvgui.synthetic.camera import Camera, as_jpeg
from fvgui.synthetic.decoys import bare_skin, decoy, surface
from fvgui.synthetic.fields import Random, Shape, blur, log_uniform, smooth_noise
from fvgui.synthetic.marks import lamp_bands, random_marks

_ALONG = np.linspace(-6, 6, 145, dtype=np.float32)
"""The places along a finger at which its truth is kept, in finger widths."""
_REGION_SHARE = 0.9
"""The share of a finger's width that a cut region usually holds."""
_CORE = 0.6


@dataclass(frozen=True, eq=False)
class TrueFinger:
    """Where a scene's finger really lies."""

    edges: Array
    """2 × places × (x, y) in frame pixels, also where they are out of view."""
    seen: Array
    """For each place, whether the frame shows the finger there."""
    core: Array
    """uint8 per frame pixel: 255 on the middle of the finger's width, so that neighbours never touch."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A procedural frame, with the truth about it."""

    image: Image
    fingers: tuple[TrueFinger, ...]
    is_region: bool = False
    """It was cut to the inside of its finger."""


@dataclass(frozen=True)
class _Place:
    """Where a finger lies in the sensor's window, in pixels and radians."""

    x: float
    y: float
    angle: float
    width: float


def finger_scene(random: Random, zoom: float = 1.0, in_visible_light: bool = False) -> Scene:
    """One finger or a few: whole, cut by the frame's border, or already cut to a region.

    A finger is about 46 pixels wide, times `zoom`. In visible light it shows its skin, and nothing beneath.
    """
    shape, place, is_region = _window(random, zoom)
    light, is_bright = _ground(random, shape, place)
    fingers = []
    for other in _neighbours(random, place):
        light, finger = _with_finger(random, light, other, is_bright, False, in_visible_light)
        fingers.append(finger)
    light, finger = _with_finger(random, light, place, is_bright, is_region, in_visible_light)
    level = float(np.median(light[finger.core > 0])) if finger.core.any() else 1.0
    scene = Scene(_photographed(random, light, level, is_region), (finger, *fingers), is_region)
    if is_region:
        return _resized(random, scene) if random.random() < 0.3 else scene
    return _repacked(random, _behind_an_aperture(random, scene) if random.random() < 0.25 else scene, 0.35)


def empty_scene(random: Random, zoom: float = 1.0) -> Scene:
    """No finger: an empty sensor, however dirty, or whatever a camera sees by mistake."""
    if random.random() < 0.6:
        long = 320 if random.random() < 0.8 else 560
        short = round(long / log_uniform(random, 1, 3.3))
        image = decoy(random, (short, long) if random.random() < 0.75 else (long, short))
        shrink = min(1.0, zoom * random.uniform(0.45, 1))
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        return _repacked(random, Scene(image, ()), 0.1)
    shape, place, _ = _window(random, zoom * log_uniform(random, 1, 2))
    light = _ground(random, shape, place)[0] if random.random() < 0.45 else _bare_light(random, shape)
    if random.random() < 0.3:
        light *= np.exp(-random_marks(random, shape))
    level = float(np.quantile(light[::4, ::4], random.uniform(0.3, 1))) * log_uniform(random, 0.7, 3)
    return _repacked(random, Scene(_photographed(random, light, level), ()), 0.15)


def _bare_light(random: Random, shape: Shape) -> Array:
    """Lamps and nothing else: a spot, an even glow, a ramp or a vignette."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, size, dtype=np.float32) for size in shape), indexing="ij")
    if random.random() < 0.3:
        middle, reach = random.normal(0, 0.12, 2), random.uniform(0.7, 1.6, 2)
        distances = np.abs([(x - middle[0]) / reach[0], (y - middle[1]) / reach[1]]).clip(max=1)
        spot = np.cos(np.pi / 2 * distances).prod(axis=0) ** random.uniform(1, 4)
        return (spot + log_uniform(random, 0.01, 1)).astype(np.float32)
    kind = random.random()
    if kind < 0.3:
        ramp = random.normal() * x + random.normal() * y
        return (ramp - ramp.min()) / np.ptp(ramp) + log_uniform(random, 0.002, 2)
    falloff = random.uniform(0, 0.7, 2) @ np.square([x, y]).swapaxes(0, 1) * (kind < 0.55)
    glow = np.exp(log_uniform(random, 0.003, 0.25) * smooth_noise(random, shape, (2, 3)) - falloff)
    return glow.astype(np.float32)


def _window(random: Random, zoom: float) -> tuple[Shape, _Place, bool]:
    width, kind = zoom * random.uniform(38, 54), random.random()
    length = log_uniform(random, 1.4, 5.5) if random.random() < 0.5 else random.uniform(2.1, 3.4)
    is_region = kind < 0.26
    if is_region:
        length = random.uniform(1.15, 3.6) if random.random() < 0.3 else random.uniform(1.8, 3.1)
        is_miscut = random.random() < 0.25
        breadth, offset = _REGION_SHARE, random.normal(0, 0.1 if is_miscut else 0.015)
        angle = random.normal(0, 0.12 if is_miscut else 0.012)
    elif kind < 0.43:
        breadth, offset, angle = random.uniform(0.95, 1.45), random.normal(0, 0.07), random.normal(0, 0.04)
    elif kind < 0.55:
        breadth, angle = random.uniform(1.05, 2.2), random.normal(0, 0.05)
        offset = (breadth / 2 - 0.5 + random.uniform(0, 0.27)) * random.choice((-1, 1))
    else:
        breadth = log_uniform(random, 1.3, 4.2)
        offset = random.normal(0, 0.2) * (breadth - 1)
        angle = random.uniform(-0.8, 0.8) if random.random() < 0.25 else random.normal(0, 0.07)
    shape = round(breadth * width), round(length * width)
    place = _Place(shape[1] / 2, shape[0] / 2 + float(offset) * width, float(angle), width)
    return shape, place, is_region


def _neighbours(random: Random, place: _Place) -> list[_Place]:
    if random.random() > 0.13:
        return []
    return [
        replace(
            place,
            y=place.y + side * place.width * random.uniform(1.05, 1.8) / np.cos(place.angle),
            angle=place.angle + random.normal(0, 0.06),
            width=place.width * random.uniform(0.85, 1.1),
        )
        for side in random.permutation((-1, 1))[: random.integers(1, 3)].tolist()
    ]


def _ground(random: Random, shape: Shape, place: _Place) -> tuple[Array, bool]:
    """The sensor behind the finger, where the finger's own brightness is about 1."""
    kind = random.random()
    level = log_uniform(random, *((0.02, 0.5) if kind < 0.62 else (0.5, 1.5) if kind < 0.8 else (1.8, 9)))
    light = level * np.exp(random.uniform(0, 0.45) * smooth_noise(random, shape, (3, 4)))
    rows, columns = shape
    if random.random() < 0.55:
        # Walls and light guides run beside the finger, with a gap that looks like a dark finger.
        for side in (-1, 1):
            for _ in range(random.integers(3)):
                near = place.y + side * place.width * (0.45 + log_uniform(random, 0.04, 1))
                far = near + side * place.width * log_uniform(random, 0.04, 1.5)
                ends = np.where(
                    random.random(2) < 0.6, (0, columns), random.uniform((0, 0.6), (0.4, 1)) * columns
                )
                _panel(random, light, sorted((near, far)), ends.tolist(), level)
    for _ in range(random.integers(5) if random.random() < 0.6 else 0):
        top, left = random.uniform(-0.2, 0.9) * rows, random.uniform(-0.05, 1) * columns
        height, width = rows * log_uniform(random, 0.03, 1.2), place.width * log_uniform(random, 0.05, 0.9)
        _panel(random, light, [top, top + height], [left, left + width], level)
    for _ in range(random.integers(9) if random.random() < 0.4 else 0):
        centre, radii = random.integers((columns, rows)).tolist(), random.integers(1, (12, 5)).tolist()
        cv2.ellipse(light, centre, radii, random.uniform(0, 180), 0, 360, (log_uniform(random, 0.1, 3),), -1)
    if random.random() < 0.08:
        light *= 2 * surface(random, shape).clip(0.05, 1)
    grain = log_uniform(random, 1.2, 8)
    mottle = smooth_noise(random, shape, (2 + int(rows / grain), 2 + int(columns / grain)))
    light *= np.exp(log_uniform(random, 0.005, 0.2) * mottle)
    return blur(light, log_uniform(random, 0.35, 1.8)), level > 1.5


def _panel(random: Random, light: Array, rows: list[float], columns: list[float], ground: float) -> None:
    area = light[tuple(slice(max(0, round(start)), max(0, round(stop))) for start, stop in (rows, columns))]
    if area.size:
        level = (
            log_uniform(random, 0.03, 3) if random.random() < 0.7 else ground * log_uniform(random, 0.3, 3)
        )
        curve = np.linspace(-1, 1, len(area), dtype=np.float32)[:, None] - random.uniform(-1, 1)
        shading = random.uniform(0, 0.5) * smooth_noise(random, area.shape, (2, int(random.integers(2, 9))))
        area[:] = level * np.exp(shading - random.uniform(-0.1, 0.6) * curve**2)


def _with_finger(
    random: Random, ground: Array, place: _Place, is_bright: bool, is_region: bool, in_visible_light: bool
) -> tuple[Array, TrueFinger]:
    rows, columns = ground.shape
    cosine, sine = float(np.cos(place.angle)), float(np.sin(place.angle))
    y = (np.arange(rows, dtype=np.float32)[:, None] - float(place.y)) / place.width
    x = (np.arange(columns, dtype=np.float32) - place.x) / place.width
    along, across = x * cosine + y * sine, y * cosine - x * sine
    half_length = min(columns / max(cosine, 0.1), rows / max(abs(sine), 0.1)) / place.width / 2

    sides, tip = _silhouette(random, half_length, is_region)
    lit = _lengthwise_light(random, half_length, is_region)
    profiles = np.stack(
        [sides.mean(axis=0), (sides[1] - sides[0]) / 2, lit, *_rims(random, is_bright)], axis=1
    )
    station = (along - _ALONG[0]) / (_ALONG[1] - _ALONG[0])
    centre, radius, lighting, first_rim, second_rim = (
        _sampled(np.ascontiguousarray(profile[None]), station, np.zeros_like(station))
        for profile in profiles.T
    )
    side = (across - centre) / radius
    reach = np.hypot(side, np.maximum(along - tip, 0) / random.uniform(0.45, 0.8))
    within = np.minimum(reach, 1)

    if in_visible_light:
        light = _sampled(bare_skin(random), 64 * along + 160, 32 * side + 40)
        first_rim = second_rim = np.zeros_like(light)
    else:
        light = np.exp(-_tissue(random, along, side.clip(-1, 1), is_region))
    light *= lighting * np.exp(
        random.normal(-0.15, 0.4) * within**2 + random.normal(0, 0.18) * side.clip(-1, 1)
    )
    if is_region:
        light *= np.exp(
            -random.uniform(0, 0.5) * (within**2 + random.uniform(0, 1) * (along / half_length) ** 2)
        )
    rim = np.where(side < 0, first_rim, second_rim) * lighting ** random.uniform(0, 1)
    light += rim * np.exp((within - 1) / log_uniform(random, 0.025, 0.22))
    if random.random() < 0.3:
        light *= 1 - random.uniform(0.2, 0.8) * np.exp((within - 1) / log_uniform(random, 0.03, 0.2))
    if random.random() < 0.5:
        halo = np.exp(np.minimum(1 - reach, 0) / log_uniform(random, 0.05, 0.8))
        ground = ground + log_uniform(random, 0.03, 0.45) * halo * (lighting + rim)
    cover = ((1 - reach) * (place.width / 2 / log_uniform(random, 0.8, 2.5)) + 0.5).clip(0, 1)

    edges = np.stack([_ALONG * cosine - sides * sine, _ALONG * sine + sides * cosine], axis=-1)
    edges = edges * place.width + (place.x, place.y)
    is_lit = 0.1
    seen = (lit > is_lit) & (tip + 0.4 > _ALONG) & _is_in_view(edges, ground.shape)
    core = (np.abs(side) < _CORE) & (along < tip + 0.4) & (lighting > is_lit)
    return ground + (light - ground) * cover, TrueFinger(edges, seen, core * np.uint8(255))


def _silhouette(random: Random, half_length: float, is_region: bool) -> tuple[Array, float]:
    """Both edges' offsets in widths, and the place where the tip starts to round."""

    def wave(knots: int) -> Array:
        return smooth_noise(random, (1, len(_ALONG)), (1, knots))[0]

    calm = 0.35 if is_region else 1.0
    taper = random.uniform(-0.01, 0.11) * calm
    radius = 0.5 * np.exp(-taper * _ALONG.clip(-2.5, 2.5) + calm * random.uniform(0.01, 0.04) * wave(18))
    centre = calm * (random.normal(0, 0.018) * _ALONG.clip(-3, 3) ** 2 + random.uniform(0, 0.02) * wave(14))
    sides = np.stack([centre + side * radius + 0.005 * wave(45) for side in (-1, 1)])
    has_tip = not is_region and random.random() < (0.3 if half_length < 2 else 0.85)
    return sides, max(0.2, half_length * random.uniform(0.45, 1.1) - 0.6) if has_tip else 99.0


def _lengthwise_light(random: Random, half_length: float, is_region: bool) -> Array:
    """The lamps light one stretch of the finger, which may fade to black at either end."""
    light = np.exp(random.uniform(0.03, 0.35) * smooth_noise(random, (1, len(_ALONG)), (1, 12))[0])
    for end in (-1, 1):
        if random.random() < (0.1 if is_region else 0.35):
            start = max(0.5, half_length * random.uniform(0.5, 1.05))
            light *= 0.5 - 0.49 * np.tanh((end * _ALONG - start) / random.uniform(0.15, 0.7))
    if random.random() < 0.2:
        # All the light comes from one end.
        light *= np.exp(random.choice((-1, 1)) * random.uniform(0.2, 0.9) * _ALONG.clip(-2, 2))
    return light


def _rims(random: Random, is_bright: bool) -> list[Array]:
    """Light that creeps round each side of the finger."""
    strength = log_uniform(random, 0.15, 3) if is_bright or random.random() < 0.7 else 0.0
    return [
        strength * np.exp(random.normal(0, 0.5) + 0.6 * smooth_noise(random, (1, len(_ALONG)), (1, 13))[0])
        for _ in range(2)
    ]


def _tissue(random: Random, along: Array, side: Array, is_region: bool) -> Array:
    """Absorbance. Its scale varies freely, so that the finder takes a finger's size from its edges alone."""
    body, *others = (training_finger(random) for _ in range(4))
    contrast = log_uniform(random, 0.025, 0.3) if random.random() < 0.85 else random.uniform(0.3, 1.2)
    gains = (contrast * np.exp(random.normal(0, 0.5, 4)) * (0.4, 0.9, 1.2, 0.6)).tolist()
    layers = [*(other.veins[depth] for depth, other in enumerate(others)), body.skin + body.build]
    if random.random() < 0.3:
        layers[3] = layers[3] + random.uniform(0.1, 0.6) * smooth_noise(random, MAP_SHAPE, (14, 18))
    veins = sum(gain * layer for gain, layer in zip(gains, layers, strict=True))
    # Veins often show best in the glow of a joint, and fade in the shade of the bones.
    flat = body.bones * log_uniform(random, 0.25, 1.7) + veins * np.exp(
        -random.uniform(0, 1.3) * (body.bones + 0.25)
    )
    flat = blur(flat - float(flat.mean()), log_uniform(random, 0.5, 2.0))
    zoom = log_uniform(random, 0.5 if is_region else 0.65, 1.25)
    around = np.arcsin(side * 0.97) * (zoom * 57.3 / DEGREES_PER_ROW) + random.normal(MAP_SHAPE[0] / 2, 7)
    return _sampled(
        flat, along * (56 * zoom * log_uniform(random, 0.85, 1.2)) + random.normal(105, 14), around
    )


def _sampled(plane: Array, x: Array, y: Array) -> Array:
    x, y = np.asarray(x, np.float32), np.asarray(y, np.float32)
    return cv2.remap(plane.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _is_in_view(edges: Array, shape: tuple[int, ...]) -> Array:
    """At least a third of the finger's width lies in the frame."""
    points = edges[0] + np.linspace(0.05, 0.95, 9)[:, None, None] * (edges[1] - edges[0])
    return ((points > -0.5) & (points < np.array(shape[::-1]) - 0.5)).all(axis=2).sum(axis=0) >= 3


def _photographed(random: Random, light: Array, level: float, is_region: bool = False) -> Image:
    """Glass, lens, exposure, noise, and what software does to a picture. `level` is exposed for."""
    shape = light.shape[0], light.shape[1]
    if random.random() < (0.5 if is_region else 0.35):
        light = light * np.exp(-random_marks(random, shape))
    if random.random() < (0.15 if is_region else 0.06):
        light = light * _half_light(random, shape)
    if random.random() < 0.05:  # Stronger ones are removed before any network sees them.
        light = light * np.exp(-log_uniform(random, 0.005, 0.05) * lamp_bands(random, shape))
    exposure = random.uniform(0.15, 0.65 if is_region else 0.8)
    if random.random() < (0.12 if is_region else 0.2):
        is_burnt = not is_region and random.random() < 0.5
        exposure = log_uniform(random, *((0.7, 3) if is_burnt else (0.02, 0.3)))
    picture = blur(light.astype(np.float32), log_uniform(random, 0.3, 1.0)) * (exposure / max(level, 1e-3))
    if random.random() < 0.3:
        picture = picture / (1 + np.square(np.square(picture))) ** 0.25
    picture = np.minimum(picture + 1e-5, 1) ** log_uniform(random, 0.7, 1.4)
    if random.random() < (0.08 if is_region else 0.27):
        # A steep tone curve, on which the dim parts are black.
        black = min(exposure, 0.7) * random.uniform(0.1, 0.85)
        picture = np.minimum(np.maximum(picture - black, 0) * (log_uniform(random, 1, 2.2) / (1 - black)), 1)
    white = 255 if random.random() < 0.75 else random.uniform(130, 240)
    haze = random.uniform(0, 0.25) ** 2 * 255
    picture = picture * (white - haze) + haze
    noise = log_uniform(random, 0.04, 1.5) if random.random() < 0.85 else random.uniform(1.5, 7)
    camera = Camera(noise=noise, shot_noise=log_uniform(random, 0.5, 4) * (random.random() < 0.15))
    image = np.minimum(camera.photograph(picture, random), int(white))
    if random.random() < 0.12:
        image = as_jpeg(image, round(log_uniform(random, 18, 85)))
    if random.random() < 0.06:
        return cv2.createCLAHE(random.uniform(1.5, 4), (int(random.integers(1, 6)),) * 2).apply(image)
    return image


def _half_light(random: Random, shape: Shape) -> Array:
    """The share of light where a shadow with a straight border lies over one side of the frame."""
    axis = random.integers(2)
    place = np.linspace(-1, 1, shape[axis]) * random.choice((-1, 1)) - random.uniform(-0.15, 0.6)
    shadow = 0.5 + 0.5 * np.tanh(place / log_uniform(random, 0.003, 0.4))
    return np.expand_dims(1 - (1 - log_uniform(random, 0.025, 0.45)) * shadow, 1 - axis).astype(np.float32)


def _resized(random: Random, scene: Scene) -> Scene:
    """A region that was given another shape, as for a network's input."""
    rows, columns = scene.image.shape
    size = round(rows * log_uniform(random, 0.65, 1.7)), rows
    scale = np.array([size[0] / columns, 1])

    def resize(image: Array) -> Array:
        return cv2.resize(image, size, interpolation=cv2.INTER_AREA)

    fingers = (
        TrueFinger((each.edges + 0.5) * scale - 0.5, each.seen, resize(each.core)) for each in scene.fingers
    )
    return Scene(resize(scene.image), tuple(fingers), is_region=True)


def _behind_an_aperture(random: Random, scene: Scene) -> Scene:
    """The sensor's own body hides one end of the finger, or both."""
    image, columns = scene.image.copy(), scene.image.shape[1]
    start, stop = (round(columns * random.uniform(0.01, 0.17)) * (random.random() < 0.65) for _ in range(2))
    hidden = np.ones(columns, bool)
    hidden[start : columns - stop] = False
    body = log_uniform(random, 3, 130) * np.exp(0.2 * smooth_noise(random, image.shape, (4, 6)))
    image[:, hidden] = (body + random.standard_normal(image.shape, np.float32)).clip(0, 255)[:, hidden]
    fingers = []
    for finger in scene.fingers:
        x = finger.edges[..., 0].mean(axis=0)
        seen = finger.seen & (x > start - 0.5) & (x < columns - stop - 0.5)
        fingers.append(TrueFinger(finger.edges, seen, finger.core * ~hidden))
    return Scene(image, tuple(fingers))


def _repacked(random: Random, scene: Scene, chance: float) -> Scene:
    """Turned by any angle or laid in a larger frame, as a lab's own software might leave it."""
    if random.random() > chance:
        return scene
    rows, columns = scene.image.shape
    degrees = random.uniform(-90, 90) if random.random() < 0.65 else 0.0
    move = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, 1)
    size = np.array([columns, rows], float)
    held = np.abs(move[:, :2]) @ size
    if not degrees or random.random() < 0.6 or columns > 2 * rows:
        size = held * (log_uniform(random, 1.05, 3.6) if not degrees or random.random() < 0.35 else 1)
        size = np.minimum(size if random.random() < 0.6 else size.max() * np.array([1, 0.8]), 560)
    move[:, 2] += (size - (columns, rows)) / 2 + random.uniform(-0.4, 0.4, 2) * np.maximum(size - held, 0)
    width, height = size.astype(int).tolist()
    fill = (0, 0, float(np.median(scene.image[0])), log_uniform(random, 3, 255))[random.integers(4)]
    border = cv2.BORDER_REPLICATE if size.prod() < 2.5 * rows * columns and random.random() < 0.2 else 0
    image = cv2.warpAffine(scene.image, move, (width, height), borderMode=border, borderValue=(fill,))
    fingers = []
    for finger in scene.fingers:
        edges = finger.edges @ move[:, :2].T + move[:, 2]
        core = cv2.warpAffine(finger.core, move, (width, height))
        fingers.append(TrueFinger(edges, finger.seen & _is_in_view(edges, image.shape), core))
    return Scene(image, tuple(fingers))
