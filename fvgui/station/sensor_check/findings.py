"""The sensor check's lines: each turns one measurement into a mark and plain advice."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from fvgui.capture.source import LEAST_FRAME_RATE, Automatic, Grip, Level, SourceKind
from fvgui.domain.sample import Hint, Sample
from fvgui.domain.wording import glass_words
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from fvgui.engine.pulse import LONGEST
from fvgui.station.events import Finding
from fvgui.station.sensor_check.light import LightWatch
from fvgui.station.sensor_check.meter import LEAST_CONTRAST, LEAST_SHARPNESS, LEAST_THINNESS, Clarity
from fvgui.station.shutter import keeps_out

SAME_PLACEMENTS = 3
"""Of one finger. One of another finger follows them."""
_GOOD_RATE = 14.5
_MOST_NOISE = 0.035
_LEAST_WIDTH = 60
"""In pixels: a strip is 64 around."""
_WHY_NO_VEINS = (
    "The likely causes are an infrared-cut filter in the camera (take it out), room light on the finger "
    "(shield it, or add a filter that passes only infrared), a lamp of the wrong wavelength (use 850 nm, "
    "shining through the finger), and poor focus."
)


def _finding(topic: str, measured: str, advice: Sequence[str]) -> Finding:
    """Good if there is no advice."""
    return Finding(topic, not advice, " ".join([measured, *advice]))


def of_frames(rate: float, mode: object) -> Finding:
    words = f"{rate:.0f} a second at {mode}."
    if rate < _GOOD_RATE:
        words += " Choose a smaller mode, or add light and shorten the exposure."
    return Finding("Frames", rate >= LEAST_FRAME_RATE, words)


def of_automatics(grips: Mapping[Automatic, Grip], kind: SourceKind) -> Finding:
    """What the camera would change by itself, and whether fvgui could stop it."""
    held, refused, out_of_reach = (
        ", ".join(automatic for automatic, its_grip in grips.items() if its_grip is grip)
        for grip in (Grip.HELD, Grip.REFUSED, Grip.OUT_OF_REACH)
    )
    words = []
    if refused:
        words.append(f"Could not hold: {refused}. The camera refused, and that can hide a pulse.")
    if out_of_reach:
        words.append(f"Could not hold, as this system has no switch: {out_of_reach}.")
    if words:
        words.append("Switch that off in the camera's own program, if it has one.")
    if held:
        words.append(f"Held still: {held}.")
    if words:
        return Finding("Automatics", False if refused else None if out_of_reach else True, " ".join(words))
    if kind is SourceKind.STREAM:
        advice = "Hold the exposure, gain, white balance and focus in the program that sends it."
        return Finding("Automatics", None, f"fvgui cannot hold the camera behind a stream. {advice}")
    return Finding("Automatics", None, "This source has no switch for any.")


def of_light(light: LightWatch, mains_hertz: int | None, exposure: Level | None) -> Finding:
    if light.has_bands:
        words = (
            "Bands cross the picture. They come from the lamp's dimmer, which switches it on and off while "
            "the shutter rolls. Run the lamp at full power, or dim it with a resistor or a steady current."
        )
        return Finding("Light", False, words)
    if light.flickers:
        words = (
            "It flickers with the mains. Shield the sensor from room light, and feed its lamp a steady "
            "current. Or dim the lamp, so that the exposure can be 10 ms at 50 Hz, or 8.33 ms at 60 Hz."
        )
        return Finding("Light", False, words)
    if mains_hertz and exposure and keeps_out(mains_hertz, exposure.value):
        words = (
            f"An exposure of {exposure.value / 10:.1f} ms keeps the flicker of {mains_hertz} Hz mains out."
        )
        return Finding("Light", True, words)
    if not light.has_reading:
        return Finding("Light", None, "No bands were seen. There were too few frames to see flicker.")
    return Finding("Light", True, "No flicker or bands were seen.")


def of_veins(clarity: Clarity | None) -> Finding:
    if clarity is None:
        return Finding("Veins", False, f"No veins show, and no finger was recognised. {_WHY_NO_VEINS}")
    contrast = f"{clarity.contrast:.2%}, where {LEAST_CONTRAST:.2%} is the least"
    if not clarity.has_contrast:
        return Finding("Veins", False, f"No veins show: their contrast is {contrast}. {_WHY_NO_VEINS}")
    if clarity.thinness < LEAST_THINNESS:
        return Finding("Veins", False, f"No veins show, only broad shadows. {_WHY_NO_VEINS}")
    return Finding("Veins", True, f"They show. Their contrast is {contrast}.")


def of_focus(clarity: Clarity | None) -> Finding:
    if clarity is None or (clarity.is_sharp and not clarity.has_contrast):
        return Finding("Focus", None, "There is too little detail to judge it by.")
    measured = f"Fine detail is {clarity.sharpness:.2f} of the coarse, where {LEAST_SHARPNESS} is the least."
    advice = [] if clarity.is_sharp else ["Focus on the finger's surface, and clean the lens."]
    return _finding("Focus", measured, advice)


def of_exposure(sample: Sample, brightness: float, has_control: bool, response: float | None) -> Finding:
    """`response` is how the brightness changed when the exposure was halved or doubled, as a factor."""
    measured, advice = f"The finger is at {brightness:.0%} of white.", []
    if sample.quality.hint is Hint.TOO_BRIGHT:
        advice.append("Dim the lamp.")
    elif brightness < DEFAULTS.darkest:
        advice.append("Add light.")
    if not has_control:
        measured += " The camera offers no control, so set the lamp by hand."
    elif response is None:
        measured += " The camera's control was not tried."
    elif 0.8 < response < 1.25:
        advice.append("The camera ignores its control. Turn off its automatic exposure and gain.")
    else:
        measured += " The camera follows its control."
    return _finding("Exposure", measured, advice)


def of_noise(noise: float) -> Finding:
    advice = ["Add light, and lower the gain."] if noise > _MOST_NOISE else []
    return _finding("Noise", f"{noise:.1%} of the finger's brightness.", advice)


def of_framing(sample: Sample) -> Finding:
    advice = []
    if sample.outline.width < _LEAST_WIDTH:
        advice.append("Move the camera closer, or choose a larger mode.")
    if not sample.outline.has_edges:
        advice.append("Neither edge shows: move the camera back if you can.")
    if sample.quality.hint in (Hint.MOVE_IN, Hint.CENTRE):
        advice.append(f"{sample.quality.hint}.")
    return _finding("Framing", f"The finger is {sample.outline.width:.0f} pixels wide.", advice)


def of_glass(sample: Sample) -> Finding:
    pattern = sample.pattern
    return Finding("Glass", not (pattern and pattern.needs_cleaning), f"{glass_words(pattern)}.")


def of_pulse(has_pulse: bool, has_waited: bool, obstacle: str | None) -> Finding:
    if has_pulse:
        return Finding("Pulse", True, "It shows one.")
    if not has_waited:
        return Finding("Pulse", None, f"That needs a moving picture of a finger that stays {LONGEST:.0f} s.")
    advice = "Press less, warm the hand, shield stray light, and turn off the camera's own corrections."
    return Finding(
        "Pulse", False, f"None in {LONGEST:.0f} s, so nobody would be accepted. {obstacle or advice}"
    )


def of_margin(engine: Engine, samples: Sequence[Sample]) -> Finding:
    """From one finger's placements, followed by another finger's."""
    if len(samples) <= SAME_PLACEMENTS:
        return Finding("Margin", None, "That needs one finger three times, and then another finger.")
    *same, other = (sample.features for sample in samples[: SAME_PLACEMENTS + 1])
    worst_own = min(float(engine.scores([first], second)[0]) for first, second in combinations(same, 2))
    best_other, threshold = float(engine.scores(same, other).max()), engine.calibration.threshold
    advice = []
    if worst_own < threshold:
        advice.append("The finger did not match itself. Add a guide, so that it lies alike each time.")
    if best_other >= threshold:
        advice.append(
            "If that was another finger, the camera sees something that stays in place, and strangers may "
            "pass. Clean the glass, and diffuse the lamp."
        )
    measured = (
        f"{worst_own - best_other:+.2f}. The same finger scored {worst_own:.2f} or more, and the other "
        f"{best_other:.2f} at most. The threshold is {threshold:.2f}."
    )
    return _finding("Margin", measured, advice)
