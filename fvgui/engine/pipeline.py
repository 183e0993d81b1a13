"""The engine as the other layers see it: frame → sample, and samples → scores."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fvgui.assets import asset
from fvgui.domain.arrays import Floats
from fvgui.domain.calibration import Calibration
from fvgui.domain.image import Image, unstuck
from fvgui.domain.match import Match, MatchSettings
from fvgui.domain.sample import Features, Hint, Outline, Pattern, Quality, Sample, Strip, Unusable
from fvgui.engine.calibration import CalibrationError, at_default_rate, carried_over, load_calibration
from fvgui.engine.describing.features import (
    INPUT,
    PRESENCE,
    PRESENCE_OUTPUTS,
    Reading,
    check_symmetry,
    describe,
    load_vein_network,
)
from fvgui.engine.describing.quality import measure_quality, placement_hint
from fvgui.engine.describing.strip import unwrap
from fvgui.engine.finding.finder import NO_FINGER, Finder
from fvgui.engine.finding.frame import Frame
from fvgui.engine.fingerprints import fingerprints_of
from fvgui.engine.glass.check import MarkChecker
from fvgui.engine.glass.pattern import Glass, divided, painted_share
from fvgui.engine.lamp_bands import without_bands
from fvgui.engine.matching import matcher
from fvgui.engine.networks import Network, runtime_version
from fvgui.engine.parameters import DEFAULTS, Parameters

__all__ = ["SHIPPED_MODEL", "Engine", "EngineRecipe", "FoundFinger", "runtime_version"]

SHIPPED_MODEL = asset("models/veins.onnx")


@dataclass(frozen=True, eq=False)
class FoundFinger:
    """A finger as far as it is known before any network has described its veins."""

    image: Image
    outline: Outline
    strip: Strip
    quality: Quality
    reading: Reading
    texture: float
    """The presence network's logit that the strip has a finger's texture."""

    @property
    def presence(self) -> float:
        """The log odds of a finger, by its shape and its texture together."""
        return self.outline.presence + self.texture


class Engine:
    """Turns images into samples, and compares them. It is safe to share between threads.

    A model's calibration is the JSON file of the same name beside it.
    """

    def __init__(
        self,
        model: Path | None = None,
        calibration: Calibration | None = None,
        threads: int | None = None,
        onnx: bytes | None = None,
        parameters: Parameters = DEFAULTS,
    ) -> None:
        self.model_path, self.parameters = model or SHIPPED_MODEL, parameters
        veins = load_vein_network(self.model_path, threads, onnx)
        if self.model_path != SHIPPED_MODEL:
            check_symmetry(veins, self.model_path)
        self._presence = Network(SHIPPED_MODEL.with_name(PRESENCE), INPUT, PRESENCE_OUTPUTS, threads)
        self._finder = Finder(SHIPPED_MODEL.parent, parameters, threads)
        self._checker = MarkChecker(SHIPPED_MODEL.parent, parameters, threads)
        self._veins, self.model_hash, self.onnx = veins, veins.hash, veins.onnx
        finders = *self._finder.hashes, self._presence.hash
        self.fingerprints = fingerprints_of(parameters, self.model_hash, finders, [self._checker.hash])
        self.calibration = calibration or load_calibration(self.model_path.with_suffix(".json"))
        fitted_for = self.calibration.fingerprint
        if calibration is None and fitted_for and not fitted_for.endswith(self.model_hash):
            raise CalibrationError(
                f"{self.model_path.with_suffix('.json')} belongs to another model. "
                f"Fit its own with: fvgui calibrate DIR --model {self.model_path}"
            )
        if fitted_for != self.fingerprints.scores:
            shipped = load_calibration(SHIPPED_MODEL.with_suffix(".json"))
            self.calibration = carried_over(self.calibration, shipped)
        self.strict = at_default_rate(self.calibration, self.calibration)
        """For searching, enrolling and learning, which no lenient calibration may loosen."""

    @property
    def device(self) -> str:
        return self._veins.device

    def with_calibration(self, calibration: Calibration) -> "Engine":
        """The same engine with another threshold."""
        engine = copy.copy(self)
        engine.calibration, engine.strict = calibration, at_default_rate(calibration, self.strict)
        return engine

    def recipe(self) -> "EngineRecipe":
        """What another process needs to build this engine."""
        return EngineRecipe(self.model_path, self.onnx, self.parameters, self.calibration, self.strict)

    def find(self, image: Image) -> FoundFinger | Unusable:
        """frame → outline → strip, for a method that describes the veins itself."""
        return _too_small(image, self.parameters) or self._found(image, unstuck(image))

    def extract(self, image: Image, glass: Glass | None = None) -> Sample | Unusable:
        """frame → outline → strip → features, or the reason why the frame is of no use."""
        if refusal := _too_small(image, self.parameters):
            return refusal
        pixels = unstuck(image)
        pattern = glass.pattern_in(image, self.parameters) if glass else None
        if pattern is None:
            return self._sample(image, pixels)
        # A pattern also holds what fingers have in common. Divided out of an empty frame, it paints one in.
        witness = self._sample(image, divided(pixels, pattern, self.parameters.witness_share))
        if isinstance(witness, Unusable):
            return witness
        sample = self._sample(image, divided(pixels, pattern), pattern)
        painted = painted_share(sample, pattern, self.parameters) if isinstance(sample, Sample) else 0
        return NO_FINGER if painted > self.parameters.most_painted else sample

    def match(self, reference: Features, probe: Features, settings: MatchSettings = MatchSettings()) -> Match:
        """Compares one pair."""
        return self.matches([reference], probe, settings)[0]

    def matches(
        self, references: Sequence[Features], probe: Features, settings: MatchSettings = MatchSettings()
    ) -> matcher.Matches:
        """Compares a probe with many references at once, which is far quicker than one by one."""
        return matcher.Matches(references, probe, settings, self.parameters, self.calibration, self._checker)

    def scores(
        self, references: Sequence[Features], probe: Features, settings: MatchSettings = MatchSettings()
    ) -> Floats:
        """The probe's fused score against each reference."""
        return self.matches(references, probe, settings).scores

    def _found(self, image: Image, pixels: Image | Floats) -> FoundFinger | Unusable:
        """The finger that the finder sees or, if that is in doubt and this is likelier, a resized region."""
        parameters, frame = self.parameters, Frame(without_bands(pixels))
        outline = self._finder.find(frame)
        found = outline if isinstance(outline, Unusable) else self._inside(image, frame, outline)
        if isinstance(found, Unusable):
            if found.hint is not Hint.NO_FINGER:
                return found
            to_beat = parameters.least_presence_if_resized
        elif min(found.outline.presence, found.texture) >= parameters.sure_logit:
            return found
        else:
            to_beat = max(found.presence + parameters.resizing_cost, parameters.least_presence_if_resized)
        for outline in self._finder.as_region(frame):
            region = self._inside(image, frame, outline)
            if isinstance(region, FoundFinger) and region.presence > to_beat:
                found, to_beat = region, region.presence
        return found

    def _inside(self, image: Image, frame: Frame, outline: Outline) -> FoundFinger | Unusable:
        parameters = self.parameters
        strip = unwrap(frame, outline, parameters)
        if strip.inside.mean() < parameters.least_inside:
            hint = placement_hint(image, strip, parameters) or Hint.TOO_CLOSE
            return _refusal(outline, hint, "Too little of the finger is in view", parameters)
        quality = measure_quality(image, strip, parameters)
        if not quality.is_usable:
            return _without_veins(outline, quality, parameters)
        reading = Reading.of(strip.brightness, strip.inside, parameters)
        texture = self._presence.run(reading.planes)[0].item()
        if texture < parameters.sure_logit:
            texture = self._presence.steady_logit(reading.planes)
        return FoundFinger(image, outline, strip, quality, reading, texture)

    def _sample(
        self, image: Image, pixels: Image | Floats, pattern: Pattern | None = None
    ) -> Sample | Unusable:
        found = self._found(image, pixels)
        if isinstance(found, Unusable):
            return found
        if found.presence < _least_presence(found.outline, self.parameters):
            return _without_veins(found.outline, found.quality, self.parameters)
        imprints = pattern.imprints if pattern else 0
        features = describe(self._veins, found.strip, found.reading, self.parameters, imprints)
        return Sample(
            image, found.outline, found.strip, features, found.quality, self.fingerprints.features, pattern
        )


@dataclass(frozen=True)
class EngineRecipe:
    """All that makes an engine what it is. Unlike the engine, it can be sent to another process."""

    model_path: Path
    onnx: bytes
    parameters: Parameters
    calibration: Calibration
    strict: Calibration

    def build(self, threads: int | None = None) -> Engine:
        engine = Engine(self.model_path, self.calibration, threads, self.onnx, self.parameters)
        engine.calibration, engine.strict = self.calibration, self.strict
        return engine


def _too_small(image: Image, parameters: Parameters) -> Unusable | None:
    short, long = sorted(image.shape)
    if short >= parameters.fewest_pixels and long <= parameters.most_oblong * short:
        return None
    return Unusable(Hint.NO_FINGER, f"No finger fits in an image of {image.shape[1]}×{image.shape[0]} pixels")


def _least_presence(outline: Outline, parameters: Parameters) -> float:
    return parameters.least_presence if outline.has_edges else parameters.least_presence_if_cut


def _without_veins(outline: Outline, quality: Quality, parameters: Parameters) -> Unusable:
    return _refusal(outline, quality.hint or Hint.NO_VEINS, "No veins can be seen", parameters)


def _refusal(outline: Outline, hint: Hint, cause: str, parameters: Parameters) -> Unusable:
    """A hint must be true. Glare hides a finger's shape as well as its veins, so it needs less of one."""
    least = _least_presence(outline, parameters) if hint is Hint.TOO_BRIGHT else parameters.sure_shape
    if outline.presence >= least:
        return Unusable(hint, f"{cause}. {hint}")
    return NO_FINGER
