"""Results in words. The terminal, the window and the report all say the same."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array
from fvgui.domain.wording import counted, glass_words, percent
from fvgui.evaluation.attacks import AttackRates
from fvgui.evaluation.breakdown import SENSORS, VISITS, Part
from fvgui.evaluation.comparison import Basis, Comparison, Difference
from fvgui.evaluation.metrics import Scores, pairs_needed, rate_bound
from fvgui.evaluation.misfiled import twin_reasons
from fvgui.evaluation.options import ENROLLING, Protocol
from fvgui.evaluation.resampling import Interval
from fvgui.evaluation.result import QUOTED_RATES, Evaluation, Result

Rows = list[tuple[str, str]]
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


def setting_rows(evaluation: Result) -> Rows:
    if not isinstance(evaluation, Evaluation):
        return []
    options = evaluation.options
    rows = [
        ("Layout", evaluation.survey.layout),
        ("Protocol", str(options.protocol)),
        ("Features", options.features),
    ]
    if options.protocol in ENROLLING:
        notes = ", one poor sample in six" if options.poor_sample else ""
        notes += ", all samples kept" if options.keep_all else ""
        rows.append(("Template", options.template + notes))
    if options.protocol == Protocol.IMPROVEMENT:
        rows.append(("Gate", options.gate.value))
    return [*rows, ("Seed", str(options.seed)), ("Model", evaluation.model_hash)]


def result_rows(result: Result) -> Rows:
    scores, threshold = result.scores, result.threshold
    rows = [
        ("Pairs", f"{len(scores.genuine):,} genuine, {len(scores.impostor):,} impostor"),
        ("EER", percent(result.eer) + (f" ({doubt})" if (doubt := _eer_doubt(result)) else "")),
        ("AUC", f"{scores.auc():.5f}"),
        ("d′", decimal(scores.d_prime)),
        ("Margin", f"{result.margin:.3f} (the worst genuine score less the best impostor's)"),
    ]
    if threshold is None:
        rows += [
            ("EER threshold", f"{scores.eer_threshold:.6g}"),
            *_at_threshold(scores, scores.eer_threshold, " there"),
        ]
    else:
        rows += [("Threshold", f"{threshold:.3f}"), *_at_threshold(scores, threshold)]
    for rate in QUOTED_RATES:
        fnmr = scores.fnmr_at(rate)
        text = f"needs {pairs_needed(rate):,} impostor pairs" if fnmr is None else percent(fnmr)
        rows.append((f"FNMR at FMR {percent(rate)}", text))
    rows.append(("Best impostor", f"{result.best_impostor:.3f}"))
    if isinstance(result, Evaluation):
        rows += _development_rows(result) + _folder_rows(result) + _improvement_rows(result)
        rows += _failure_rows(result)
    return rows + [("Note", note) for note in result_notes(result)]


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


def _eer_doubt(result: Result) -> str:
    span = eer_range(result)
    if result.eer_bound is not None:
        trial = "pair" if result.owned.unit == "pair" else "finger"
        return f"{span} at 95%, from {counted(result.owned.trials, trial)}"
    return f"95% interval {span}, by {result.owned.unit}" if span else ""


def decimal(value: float | None) -> str:
    """A figure with two decimals, or a dash for None."""
    return "–" if value is None else f"{value:.2f}"


def part_cells(part: Part) -> tuple[str, ...]:
    return (
        part.name,
        share(part.non_matches, part.genuine) if part.genuine else "–",
        share(part.false_matches, part.impostors) if part.impostors else "–",
        "–" if part.eer is None else percent(part.eer),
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


def _development_rows(evaluation: Evaluation) -> Rows:
    if evaluation.development is None or evaluation.hter is None:
        return []
    scores = evaluation.development.scores
    pairs = f"{len(scores.genuine):,} genuine and {len(scores.impostor):,} impostor pairs"
    return [
        ("EER on dev", f"{percent(scores.eer())} at {scores.eer_threshold:.6g}, from {pairs}"),
        ("HTER on eval", f"{percent(evaluation.hter)} at that threshold"),
        *_at_threshold(evaluation.scores, scores.eer_threshold, " at dev's"),
    ]


def _folder_rows(evaluation: Evaluation) -> Rows:
    rows, threshold = [], evaluation.threshold
    if own := evaluation.same_person:
        fmr = "" if threshold is None else f"FMR {share(own.false_matches(threshold), len(own.impostor))}, "
        rows.append(("One person's fingers", f"{fmr}best score {own.impostor[-1]:.3f}"))
    if prints := evaluation.prints:
        through = f"{len(prints.accepted):,} of {prints.attacks:,} get through"
        rows.append(("Attacks", f"{through}; IAPMR {share(prints.accepted_pairs, prints.pairs)}"))
    for part in (*evaluation.breakdown.get("visit", ()), *evaluation.breakdown.get("sensor", ())):
        if part.name in (*VISITS, *SENSORS):
            cells = zip(PART_HEADER[1:], part_cells(part)[1:], strict=True)
            rows.append((part.name, ", ".join(map(" ".join, cells))))
    if evaluation.ranks is not None:
        searches = counted(evaluation.searches, "search", "searches")
        rows.append(
            (
                "Rank 1",
                f"{percent(evaluation.ranks[0])} of {searches} among {len(evaluation.ranks):,} fingers",
            )
        )
    return rows


def _at_threshold(scores: Scores, threshold: float, when: str = "") -> Rows:
    return [
        (
            f"{name}{when}",
            share(errors, total) + ("" if errors else f", under {percent(rate_bound(total))} at 95%"),
        )
        for name, errors, total in (
            ("FMR", scores.false_matches(threshold), len(scores.impostor)),
            ("FNMR", scores.false_non_matches(threshold), len(scores.genuine)),
        )
    ]


def _improvement_rows(evaluation: Evaluation) -> Rows:
    if evaluation.before is None or evaluation.eer_before is None:
        return []
    rows = [
        ("Probes learned", f"{evaluation.intake.learned:,} of {evaluation.intake.offered:,}"),
        ("EER before", percent(evaluation.eer_before)),
    ]
    if evaluation.threshold is not None:
        rows += _at_threshold(evaluation.before, evaluation.threshold, " before")
    if evaluation.ranks_before is not None:
        rows.append(("Rank 1 before", percent(evaluation.ranks_before[0])))
    return rows


def _failure_rows(evaluation: Evaluation) -> Rows:
    intake = evaluation.intake
    rows = [("Unusable images", f"{len(intake.unusable):,}"), ("Glass", glass_words(evaluation.pattern))]
    if evaluation.misfiled:
        rows.append(("Perhaps misfiled", counted(len(evaluation.misfiled), "image")))
    if evaluation.twins:
        rows.append(("Perhaps filed twice", counted(len(evaluation.twins), "finger")))
    if copies := intake.copies:
        rows.append(("Repeated", counted(len(copies), "image")))
    if evaluation.options.protocol in ENROLLING:
        rows.append(
            ("Enrolments refused", f"{len(intake.refused):,}, with {counted(intake.refused_probes, 'probe')}")
        )
        rows.append(("Samples left out", f"{intake.left_out:,}"))
    return rows


def attack_rows(rates: AttackRates) -> list[tuple[str, str]]:
    rows = [("BPCER", f"{percent(rates.bpcer or 0)} of {counted(len(rates.of(None)), 'live video')} refused")]
    for species, rate in rates.apcer_by_species.items():
        rows.append(
            (f"APCER, {species}", f"{percent(rate)} of {counted(len(rates.of(species)), 'video')} passed")
        )
    if rates.median_seconds is not None:
        rows.append(("Rest to pulse", f"median {rates.median_seconds:.1f} s"))
    rows += [("Passed" if each.species else "Refused", each.name) for each in rates.errors]
    return rows + [("No placement", each.name) for each in rates.presentations if not each.has_placement]
