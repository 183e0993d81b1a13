"""What a vault would learn of the sensor from a data set's fingers."""

from collections.abc import Sequence

from fvgui.datasets.survey import FingerImages
from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, FingerId
from fvgui.domain.sample import Pattern, Sample
from fvgui.engine.glass.pattern import Glass
from fvgui.evaluation.reading import extract, load
from fvgui.evaluation.workers import WorkerContext, Workers
from fvgui.people.policy.imprints import MOST_ENROLLED, admit, with_admitted

LearnedGlass = tuple[tuple[Imprint, ...], Pattern | None]


def owner_of(finger: str) -> FingerId:
    """An id that stands for a data set's finger, as the owner of its imprint."""
    return FingerId(finger, Finger.LEFT_INDEX)


def learned_glass(workers: Workers, fingers: Sequence[FingerImages]) -> LearnedGlass:
    """The imprints of as many fingers as a vault keeps, if they share marks, and the best view of those."""
    if len(fingers) <= workers.engine.parameters.fewest_peers:
        return (), None
    spread = [fingers[i * len(fingers) // MOST_ENROLLED] for i in range(MOST_ENROLLED)]
    jobs = [(list(dict.fromkeys(spread)), 1)]
    [found] = workers.run("Looking at the sensor's glass", 1, _learn, jobs)
    return found


def _learn(context: WorkerContext, fingers: Sequence[FingerImages]) -> LearnedGlass:
    glass, patterns = Glass(), list[Pattern]()
    for finger in fingers:
        if isinstance(sample := extract(context, load(finger.entries[0]), glass), Sample):
            glass = with_admitted(glass, admit(context.engine, glass, sample, owner_of(finger.name)))
            patterns += filter(None, [sample.pattern])
    best = max(patterns, key=lambda pattern: pattern.imprints, default=None)
    return glass.imprints if glass.marked_sizes(context.engine.parameters) else (), best
