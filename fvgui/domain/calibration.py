"""What a score means: the rate at which different fingers reach it."""

import math

import msgspec

DEFAULT_FALSE_MATCH_RATE = 1e-5
RULE_OF_THREE = 3
"""No false match in n pairs shows a rate below 3/n, with 95% confidence."""


class Calibration(msgspec.Struct, frozen=True, omit_defaults=True):
    """Turns a score into a false-match rate and back, by a straight line through the log of that rate."""

    threshold: float
    false_match_rate: float
    """The rate that `threshold` aims at."""
    score_per_decade: float = msgspec.field(name="decade")
    """The rise in score that makes a false match ten times rarer."""
    supported_rate: float
    """The smallest rate that the measured pairs can vouch for. Anything below is extrapolated."""
    vote_threshold: float
    patch_thresholds: tuple[tuple[float, ...], ...]
    """The fixed-FAR thresholds, as a coarse map that is stretched over the strip."""
    fingerprint: str = ""
    """Identifies the engine that it was fitted with. Empty if that is not known."""

    def threshold_for(self, false_match_rate: float) -> float:
        """The score that different fingers reach at this rate."""
        return self.threshold + self.score_per_decade * math.log10(self.false_match_rate / false_match_rate)

    def rate_at(self, score: float) -> float:
        """Estimates the false-match rate at a score. It is never below `supported_rate`."""
        exponent = math.log10(self.false_match_rate) + (self.threshold - score) / self.score_per_decade
        return max(self.supported_rate, 10 ** min(0.0, exponent))
