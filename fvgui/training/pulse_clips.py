"""Tiny procedural clips of a resting finger or a print, filmed by a camera with random faults.

Each pixel stands for many, so noise is far smaller than a real pixel's. No clip shows daylight: that fault
is kept back, to measure how the network bears what it has never seen.
"""

from dataclasses import dataclass, replace

import numpy as np

from fvgui.domain.image import Array
from fvgui.engine.pulse import RATE, LightMeter, Trace, planes
from fvgui.synthetic.camera import WHITE, AutoExposure, Camera, Mains, RunningCamera
from fvgui.synthetic.fields import Random, log_uniform, smooth_noise
from fvgui.synthetic.pulses import disturbance, heartbeats, lifeless, living, wander

_SHAPE = 14, 14
_UNSTEADY = 0.0007
"""Light that changes a finger by this much within a third of a second is as strong as a weak pulse."""
_NOISY = 0.001
"""The noise of a finger's mean from which a weak pulse is lost."""


@dataclass(frozen=True, eq=False)
class Example:
    """The network's input for one clip, and what it should tell of it."""

    planes: Array
    own_steps: Array
    """What the finger or the print itself did at each point, relative to its usual size."""
    is_unsteady: bool
    is_noisy: bool


@dataclass(frozen=True, eq=False)
class _Scene:
    picture: Array
    inside: Array
    ground: Array
    """Both as the reader would take them from an outline."""
    cover: Array
    """Per pixel, the share that the finger covers."""
    through_finger: Array
    """Per pixel, the share of the light that has passed the finger. Some of it glows on the ground."""
    from_lamp: Array
    """Per pixel, the share of the light that is the sensor's own lamp's."""


def pulse_example(random: Random, is_alive: bool, seconds: float, is_close_call: bool = False) -> Example:
    """Films a random finger or print with a random camera.

    In a close call the camera has a fault that looks like a pulse, and is about as strong as what it films.
    """
    scene = _scene(random)
    level = float(scene.picture[scene.inside].mean())
    noise = log_uniform(random, 1.5e-5, 5e-4) if random.random() < 0.8 else log_uniform(random, 5e-4, 2.5e-3)
    camera, drift = _camera(random, noise * level * np.sqrt(scene.inside.sum()), is_alive, noise > _NOISY)
    if is_close_call:
        camera, drift = _like_a_pulse(random, camera, is_alive)
    times = camera.frame_times(random, seconds + 1)
    times = np.append(times[times < seconds], seconds)
    points = round(seconds * RATE)

    own = _own_course(random, times, is_alive, noise)
    if is_close_call:
        least = 0.001 if is_alive and (camera.mains or camera.auto_exposure) else 0.0002
        own *= log_uniform(random, least if is_alive else 0.00003, 0.01) / (_unrest(times, own) + 1e-9)
    lamp = drift * times + _lamp(random, times, is_alive)
    changes = [(own, scene.through_finger), (lamp, scene.from_lamp)]
    if random.random() < (0.12 if is_alive else 0.15):
        changes.append(_waggle(random, times, scene.picture, is_alive))
    if random.random() < 0.15:  # The rest of the hand shades the ground.
        shade = log_uniform(random, 0.001, 0.03) * disturbance(random, times)
        changes.append((shade, 1 - scene.cover))
    courses, shares = (np.array(each, np.float32) for each in zip(*changes, strict=True))
    clip = scene.picture * np.exp(np.tensordot(courses.T, shares, 1))

    asked, applied = _set_exposure(random, times)
    frames = RunningCamera(camera, random).expose(clip, times + random.uniform(0, 100), applied)
    is_compressed = random.random() < 0.1
    if is_compressed and random.random() < 0.85:
        frames = _compressed(random, frames)
    rest = frames.mean(axis=0) / WHITE
    if random.random() < 0.25:  # The picture was turned, so the shutter rolls along its columns.
        frames, rest, inside, ground = frames.mT, rest.T, scene.inside.T, scene.ground.T
    else:
        inside, ground = scene.inside, scene.ground
    meter = LightMeter(rest, inside, ground)
    readings = meter.readings(frames, asked)
    stamps = times + random.choice([0, 0, 0.004, 0.01]) * random.random(len(times)) * (times > 0)
    inputs = planes(Trace(stamps, readings, meter.ground_level, is_compressed))[0][..., :points]

    steps = np.convolve(np.diff(np.interp(np.arange(points + 1) / RATE, times, own)), (1, 2, 2, 1))[:points]
    own_steps = np.arcsinh(steps / (np.abs(steps).mean() + 1e-4))
    has_own_light = camera.mains or camera.auto_exposure or _unrest(times, lamp) > _UNSTEADY
    least_unrest = _UNSTEADY + 2.5 * noise + 0.2 * _unrest(times, own)
    is_unsteady = bool(has_own_light) and _unrest(times, readings[:, 0] - own) > least_unrest
    return Example(inputs, own_steps, is_unsteady, noise > _NOISY)


def _own_course(random: Random, times: Array, is_alive: bool, noise: float) -> Array:
    """What the finger or the print itself does. A pulse that the noise would bury teaches nothing."""
    if not is_alive:
        return lifeless(random, times) * (random.random() < 0.78)
    own = living(random, times)
    while _unrest(times, own) < 0.7 * noise:
        own = living(random, times)
    return own


def _unrest(times: Array, course: Array) -> float:
    """How far a course bends within a third of a second."""
    return float(np.abs(np.diff(np.interp(np.arange(1, 3 * times[-1]) / 3, times, course), 2)).mean())


def _compressed(random: Random, frames: Array) -> Array:
    """As H.264 leaves them: a block lags until it is far from right, and longer in the cheaper frames."""
    tolerances = log_uniform(random, 0.2, 3) * np.exp(0.5 * random.standard_normal(_SHAPE, np.float32))
    efforts = np.exp(0.4 * random.standard_normal(len(frames)))
    efforts[:: random.integers(2, 6)] *= log_uniform(random, 1, 8)
    leak = log_uniform(random, 0.003, 0.15)
    targets = frames + random.uniform(0, 0.2) * tolerances * random.standard_normal(frames.shape, np.float32)
    for index, effort in enumerate(efforts.tolist()[1:], 1):
        error = targets[index] - frames[index - 1]
        frames[index] = targets[index] - error * np.exp(-effort * (leak + (error / tolerances) ** 2))
    return frames


def _scene(random: Random) -> _Scene:
    has_ground = random.random() < 0.65
    across = np.indices(_SHAPE, np.float32)[int(random.random() < 0.35)] - random.uniform(5.5, 7.5)
    reach = np.abs(across) / (random.uniform(3.2, 5) if has_ground else random.uniform(7, 10))
    cover = np.clip((1 - reach) * 4 + 0.5, 0, 1)
    shading = random.uniform(0.08, 0.35) * smooth_noise(random, _SHAPE, (4, 4))
    shading += random.uniform(0.02, 0.1) * smooth_noise(random, _SHAPE, (9, 9))
    finger = random.uniform(35, 110) * np.exp(shading + random.normal(0, 0.3) * np.minimum(reach, 1) ** 2)
    ground = log_uniform(random, 5, 110) * np.exp(0.3 * smooth_noise(random, _SHAPE, (4, 4)))
    picture = np.minimum(cover * finger + (1 - cover) * ground, 205).astype(np.float32)

    unevenness = random.choice([0, 0.1, 0.3]) * smooth_noise(random, _SHAPE, (3, 3))
    if random.random() < 0.2:  # Pressure, or a bright rim, keeps the beat from the finger's sides.
        unevenness -= 4 * np.clip((reach - random.uniform(0.45, 0.75)) * 5, 0, 1)
    glow = random.choice([0, 1, *random.uniform(0, 1.1, 3)]) * np.exp(
        random.choice([0, 0.15]) * smooth_noise(random, _SHAPE, (3, 3))
    )
    # The lamp may hardly reach the ground, and a room's lamp reaches little else.
    lit = 1.0 if random.random() < 0.7 else log_uniform(random, 0.2, 4)
    return _Scene(
        picture,
        inside=reach < 0.8,
        ground=(reach > 1.15) & has_ground,
        cover=cover,
        through_finger=cover * np.exp(unevenness) + (1 - cover) * glow,
        from_lamp=cover + (1 - cover) * lit,
    )


def _camera(random: Random, noise: float, is_alive: bool, is_dim: bool) -> tuple[Camera, float]:
    """A camera, and the change of the light in a second that keeps its automatic exposure busy."""
    rate = random.choice([10, 10, 10, 15, 20, 25, 30, 30, 30, 30, 30, 30, 30, 60]) * random.uniform(
        0.98, 1.02
    )
    # In dim light, an automatic exposure mostly rests at its limit.
    has_control = random.random() < (0.3 if is_alive else 0.4) * (0.4 if is_dim else 1)
    control, drift = _auto_exposure(random, is_alive) if has_control else (None, 0.0)
    camera = Camera(
        gamma=random.choice([1, 1, 2.2]),
        black=random.choice([0, 0, random.uniform(0, 20)]),
        noise=noise,
        mains=_mains(random, rate) if random.random() < 0.23 else None,
        auto_exposure=control,
        tremor=log_uniform(random, 0.003, 0.06) if random.random() < 0.2 else 0.0,
        rate=rate,
        dropped=random.choice([0, 0, 0, 0.1, 0.25]),
    )
    return camera, drift


def _like_a_pulse(random: Random, camera: Camera, is_alive: bool) -> tuple[Camera, float]:
    """The camera with flicker at a heart's rate, or an exposure that hunts or saws, and the light's drift."""
    camera = replace(camera, mains=None, auto_exposure=None)
    match random.choice(4, p=(0.3, 0.2, 0.05, 0.45) if is_alive else (0.2, 0.1, 0.55, 0.15)):
        case 0:
            hertz = camera.rate * round(100 / camera.rate) + random.choice([-1, 1]) * random.uniform(0.7, 2.5)
            return replace(
                camera, mains=Mains(log_uniform(random, 0.015, 0.08), hertz, random.uniform(0.5, 3))
            ), 0.0
        case 1:
            step, seconds = log_uniform(random, 0.007, 0.04), log_uniform(random, 0.01, 0.5)
            control = AutoExposure(step / 2, seconds, step, 1.0, random.uniform(0.3, 1.2))
            return replace(camera, auto_exposure=control), 0.0
        case 2:
            step = log_uniform(random, *((0.004, 0.02) if random.random() < 0.4 else (0.0005, 0.2)))
            control = AutoExposure(step * random.uniform(-0.5, 1), random.uniform(0.03, 0.16), step)
            return replace(camera, auto_exposure=control), step / random.uniform(0.5, 1.4)
        case _:  # A pulse that merely looks like a sawtooth must still pass.
            return camera, 0.0


def _mains(random: Random, rate: float) -> Mains:
    like_a_heart, any_rate = random.uniform(-3.2, 3.2), random.uniform(-0.5, 0.5) * rate
    third_of_the_rate = rate / 3 + random.normal(0, 0.1)  # As 100 Hz is at 30 frames a second.
    alias = random.choice([like_a_heart, any_rate, third_of_the_rate], p=(0.55, 0.2, 0.25))
    cycles = random.choice([0, random.uniform(0, 0.6), *random.uniform(0.5, 4, 3)])
    # A skewed ripple has a pulse's very shape, so only the bands of a rolling shutter can tell it from one.
    skew = log_uniform(random, 0.35, 1) if cycles > 0.3 and random.random() < 0.3 else 1.0
    hertz = rate * round(100 / rate) + alias
    return Mains(log_uniform(random, 0.004, 0.15), hertz, cycles, random.choice([1, 1, 2]), skew)


def _auto_exposure(random: Random, is_alive: bool) -> tuple[AutoExposure, float]:
    start = random.choice([-1, 1]) * log_uniform(random, 0.01, 0.2)
    step, seconds = (
        log_uniform(random, 0.004, 0.1),
        random.choice([0.01, 0.01, *random.uniform(0.03, 0.14, 3)]),
    )
    match random.choice(4, p=(0.3, 0.15, 0.37, 0.18) if is_alive else (0.17, 0.08, 0.25, 0.5)):
        case 0:  # It settles.
            return AutoExposure(start, log_uniform(random, 0.15, 2.5)), 0.0
        case 1:  # It makes a step or a few.
            step = log_uniform(random, 0.01, 0.1)
            start = np.sign(start) * step * random.uniform(1, 4)
            return AutoExposure(start, seconds, step, interval=log_uniform(random, 0.2, 3)), 0.0
        case 2:  # It hunts.
            seconds = seconds if random.random() < 0.6 else random.uniform(0.15, 0.6)
            return AutoExposure(step / 2, seconds, step, 1.0, log_uniform(random, 0.25, 1.5)), 0.0
        case _:  # It steps against drifting light, which gives a sawtooth much like a pulse.
            step = log_uniform(random, 0.003, 0.02 if random.random() < 0.7 else 0.08)
            drift = random.choice([1, 1, 1, 1, -1]) * step / random.uniform(0.4, 1.7)
            return AutoExposure(step * random.uniform(-0.5, 1), seconds, step), drift


def _lamp(random: Random, times: Array, is_alive: bool) -> Array:
    kind = random.random()
    if kind < 0.12:
        return log_uniform(random, 0.002, 0.06) * disturbance(random, times)
    if kind < 0.22:  # One step, or two.
        moments = random.uniform(0, (3, 16))[:, None]
        steps = random.choice([-1, 1], (2, 1)) * log_uniform(random, 0.01, 0.3)
        return (steps * np.clip((times - moments) / random.choice([0.01, 0.01, 0.1]), 0, 1)).sum(axis=0)
    if kind < 0.3:  # It warms up.
        return random.normal(0, 0.08) * np.exp(-times / log_uniform(random, 0.15, 2))
    if kind < 0.35 and not is_alive:  # An exposure that overshoots, and so swings for ever.
        return log_uniform(random, 0.002, 0.1) * np.sin(
            log_uniform(random, 2, 20) * times + random.uniform(0, 7)
        )
    return random.choice([0, 0, 0.005]) * wander(random, times, 6)


def _waggle(random: Random, times: Array, picture: Array, is_alive: bool) -> tuple[Array, Array]:
    """A shift in pixels, and what each pixel gains by it, also from moving through uneven light."""
    is_like_a_heart = random.random() < 0.6
    course = heartbeats(random, times) if is_like_a_heart and not is_alive else disturbance(random, times)
    down, right = np.gradient(np.log(picture))
    angle = random.uniform(0, 2 * np.pi)
    gains = np.cos(angle) * down + np.sin(angle) * right + random.normal(0, 0.035)
    return log_uniform(random, 0.01, 0.1 if is_alive else 0.4) * course, gains


def _set_exposure(random: Random, times: Array) -> tuple[Array, Array]:
    """The exposure as fvgui asks for it, and as it reaches the frames a little later."""
    if random.random() > 0.08:
        return np.ones(len(times)), np.ones(len(times))
    moments = np.cumsum(random.uniform(0.12, 0.3, (random.integers(1, 5), 1)), axis=0) - 0.15
    moments += random.choice([0, 0, 0, random.uniform(0, 5)])
    steps = random.choice([-1, -1, 1]) * random.uniform(0.05, 0.4) * 0.55 ** np.arange(len(moments))[:, None]
    delays = 0, random.uniform(0, 0.12)
    asked, applied = (np.exp((steps * (times > moments + delay)).sum(axis=0)) for delay in delays)
    return asked, applied
