"""Counts how many of a set's printed attacks get through, as image files."""

from dataclasses import dataclass

from fvgui.capture.images import ImageFileError
from fvgui.datasets.survey import FingerImages, ImageFile, Survey
from fvgui.domain.sample import Hint, Sample, Unusable
from fvgui.evaluation.workers import WorkerContext, Workers
from fvgui.people.compare import compare


@dataclass(frozen=True)
class PrintCounts:
    """Each attack meets every live image of the finger that it copies."""

    attacks: int
    pairs: int
    accepted_pairs: int
    accepted: tuple[str, ...]
    """The attacks that pass against at least one."""

    @property
    def iapmr(self) -> float:
        """The share of pairs accepted: the impostor attack presentation match rate of ISO/IEC 30107-3."""
        return self.accepted_pairs / self.pairs


def count_prints(workers: Workers, survey: Survey) -> PrintCounts | None:
    """Compares each attack with the live images of its finger. None for a set with no attacks."""
    jobs = [(finger, len(finger.attacks)) for finger in survey.fingers if finger.attacks]
    if not jobs:
        return None
    parts = workers.run("Trying the attacks", sum(size for _, size in jobs), _accepts, jobs)
    accepts = {name: row for part in parts for name, row in part.items()}
    return PrintCounts(
        attacks=len(accepts),
        pairs=sum(map(len, accepts.values())),
        accepted_pairs=sum(map(sum, accepts.values())),
        accepted=tuple(name for name, row in accepts.items() if any(row)),
    )


def _accepts(context: WorkerContext, finger: FingerImages) -> dict[str, list[bool]]:
    def extracted(file: ImageFile) -> Sample | Unusable:
        context.check()
        try:
            return context.engine.extract(file.read())
        except ImageFileError as error:
            return Unusable(Hint.NO_FINGER, str(error))

    references = list(map(extracted, finger.entries))
    probes = {attack.name: extracted(attack) for attack in finger.attacks}
    return {
        name: [compare(context.engine, reference, probe).accepted for reference in references]
        for name, probe in probes.items()
    }
