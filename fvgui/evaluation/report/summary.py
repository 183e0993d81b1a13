"""The words around the figures. The terminal, the window and the report all say the same."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array
from fvgui.domain.wording import counted, percent
from fvgui.evaluation.breakdown import Part
from fvgui.evaluation.comparison import Basis, Comparison, Difference
from fvgui.evaluation.misfiled import twin_reasons
from fvgui.evaluation.resampling import Interval
from fvgui.evaluation.result import Evaluation, Result

Rows = list[tuple[str, str]]
NONE = "–"
BREAKDOWNS = {
    "visit": "By visit",
    "sensor": "By sensor",
    "quality": "By the poorer image's quality",
    "finger_type": "By type of finger",
    "person": "People with errors",
    "finger": "Fingers with errors",
}
PART_HEADER = ("Group", "FNMR", "FMR", "EER", "d′")
CHANCE_METHOD = "Each interval holds 95% of 400 draws of the people, the same draws for every result."


def share(count: int | Array, total: int) -> str:
    """A rate with its counts, such as "2% (1 of 50)"."""
    return f"{percent(count / total)} ({int(count):,} of {total:,})"


def describe_survey(survey: Survey) -> str:
    """Counts a survey's people, fingers, visits and images, in words."""
    people = [counted(survey.people, "person", "people")] if survey.people else []
    counts = [(len(survey.fingers), "finger"), (survey.visits, "visit"), (len(survey.entries), "image")]
    return ", ".join(people + [counted(*count) for count in counts])


def describe(result: Result) -> str:
    """Says what a result was measured on."""
    if isinstance(result, Evaluation):
        return describe_survey(result.survey)
    if not result.owned.are_named:
        return "scores without names"
    return f"a score file of {counted(len(result.owned.fingers), 'finger')}"


def named_files(evaluation: Evaluation) -> dict[str, dict[str, str]]:
    """What the user should look at, each with its reason."""
    return {
        "Unusable": evaluation.intake.unusable,
        "Not enrolled": evaluation.intake.refused,
        "Perhaps misfiled": twin_reasons(evaluation.twins) | evaluation.misfiled,
        "Repeated": evaluation.intake.copies,
    }


def by_reason(reasons: Mapping[str, str], listed: int = 3) -> list[str]:
    """A line for each reason, with the first few names."""
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason.rstrip(".")].append(name)
    lines = []
    for reason, found in names.items():
        some = ", ".join(found[:listed])
        if len(found) > listed:
            some += f" and {len(found) - listed:,} more"
        lines.append(f"{some}: {reason}")
    return lines


def result_notes(result: Result) -> list[str]:
    """What a reader of the figures must not miss."""
    notes = [f"Left out: {counted(result.unscored, 'row')} with no score."] if result.unscored else []
    if result.threshold is None and result.scores.auc() < 0.5:
        notes.append("Genuine pairs score lower than impostors. If these are distances, change their sign.")
    return notes + ([result.warning] if isinstance(result, Evaluation) and result.warning else [])


def eer_range(result: Result) -> str:
    """Where the EER lies, with 95% confidence. Empty where the people are too few to say."""
    if result.eer_bound is not None:
        return f"under {percent(result.eer_bound)}"
    return " to ".join(map(percent, result.eer_interval or ()))


def decimal(value: float | None) -> str:
    """A figure with two decimals, or a dash for None."""
    return NONE if value is None else f"{value:.2f}"


def part_cells(part: Part) -> tuple[str, ...]:
    return (
        part.name,
        share(part.non_matches, part.genuine) if part.genuine else NONE,
        share(part.false_matches, part.impostors) if part.impostors else NONE,
        NONE if part.eer is None else percent(part.eer),
        decimal(part.d_prime),
    )


def basis_words(difference: Difference) -> str:
    if difference.basis is Basis.PAIRS:
        return f"{difference.genuine + difference.impostors:,} common pairs"
    return "Common fingers only" if difference.basis is Basis.FINGERS else "Nothing in common"


def difference_lines(comparison: Comparison) -> list[str]:
    return [_difference_line(each) for each in comparison.differences]


def _difference_line(each: Difference) -> str:
    def told(change: float, span: Interval | None, better: str | None, number: Callable[[float], str]) -> str:
        if each.basis is Basis.NOTHING:
            return number(change)
        if span is None:
            return f"{number(change)}, with too few people or errors to tell it from chance"
        finding = f"{better} is better by more than chance" if better else "within chance"
        return f"{number(change)} ({number(span[0])} to {number(span[1])}): {finding}"

    eer = told(each.eer, each.eer_interval, each.lower_eer, lambda rate: f"{100 * rate:+.2f}")
    line = f"From {each.first} to {each.second}, the EER in points changes by {eer}."
    if each.d_prime is not None:
        gain = told(each.d_prime, each.d_prime_interval, each.higher_d_prime, "{:+.2f}".format)
        line += f" d′ changes by {gain}."
    if each.basis is Basis.PAIRS:
        return (
            f"{line} That is on their {basis_words(each)}, of which {each.only_first_fails:,} fail in the "
            f"first alone and {each.only_second_fails:,} in the second."
        )
    if each.basis is Basis.FINGERS:
        return f"{line} That is on the fingers that have the same name in both, but not on the same pairs."
    return f"{line} They have no pair or finger in common, so this does not show that either is better."
