"""An evaluation in words. The terminal, the window and the report all say the same."""

from collections import defaultdict
from collections.abc import Mapping

from fvgui.domain.image import Array
from fvgui.domain.wording import counted, glass_words, percent
from fvgui.evaluation.attacks import AttackRates
from fvgui.evaluation.metrics import Scores, pairs_needed
from fvgui.evaluation.options import Protocol
from fvgui.evaluation.result import QUOTED_RATES, Evaluation
from fvgui.evaluation.survey import Survey

Rows = list[tuple[str, str]]


def share(count: int | Array, total: int) -> str:
    return f"{percent(count / total)} ({int(count):,} of {total:,})"


def describe_survey(survey: Survey) -> str:
    people = [counted(survey.people, "person", "people")] if survey.people else []
    counts = [(len(survey.fingers), "finger"), (survey.visits, "visit"), (len(survey.entries), "image")]
    return ", ".join(people + [counted(*count) for count in counts])


def by_reason(reasons: Mapping[str, str], listed: int = 3) -> list[str]:
    """A line for each reason, with the first few names."""
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason.rstrip(".")].append(name)
    return [
        f"{reason}: {', '.join(found[:listed])}"
        + (f" and {len(found) - listed:,} more" * (len(found) > listed))
        for reason, found in names.items()
    ]


def setting_rows(evaluation: Evaluation) -> Rows:
    options = evaluation.options
    rows = [
        ("Layout", evaluation.survey.layout),
        ("Protocol", options.protocol.value),
        ("Features", options.features.value),
    ]
    if options.protocol != Protocol.PAIRS:
        notes = ", one poor sample in six" * options.poor_sample + ", all samples kept" * options.keep_all
        rows.append(("Template", options.template + notes))
    if options.protocol == Protocol.IMPROVEMENT:
        rows.append(("Gate", options.gate.value))
    return [*rows, ("Seed", str(options.seed)), ("Model", evaluation.model_hash)]


def result_rows(evaluation: Evaluation) -> Rows:
    scores, threshold, interval = evaluation.scores, evaluation.threshold, evaluation.eer_interval
    unit = "person" if evaluation.survey.people else "finger"
    spread = (
        f" (95% interval {percent(interval[0])} to {percent(interval[1])}, by {unit})" if interval else ""
    )
    rows = [
        ("Pairs", f"{len(scores.genuine):,} genuine, {len(scores.impostor):,} impostor"),
        ("EER", percent(evaluation.eer) + spread),
        ("AUC", f"{scores.auc():.5f}"),
    ]
    if threshold is not None:
        rows += [("Threshold", f"{threshold:.3f}"), *_at_threshold(scores, threshold)]
    for rate in QUOTED_RATES:
        fnmr = scores.fnmr_at(rate)
        text = f"needs {pairs_needed(rate):,} impostor pairs" if fnmr is None else percent(fnmr)
        rows.append((f"FNMR at FMR {percent(rate)}", text))
    rows.append(("Best impostor", f"{scores.impostor[-1]:.3f}"))
    if own := evaluation.same_person:
        fmr = "" if threshold is None else f"FMR {share(own.false_matches(threshold), len(own.impostor))}, "
        rows.append(("One person's fingers", f"{fmr}best score {own.impostor[-1]:.3f}"))
    if evaluation.ranks is not None:
        searches = (
            f"{counted(evaluation.searches, 'search', 'searches')} among {len(evaluation.ranks):,} fingers"
        )
        rows.append(("Rank 1", f"{percent(evaluation.ranks[0])} of {searches}"))
    return rows + _improvement_rows(evaluation) + _failure_rows(evaluation)


def _at_threshold(scores: Scores, threshold: float, when: str = "") -> Rows:
    return [
        (f"FMR{when}", share(scores.false_matches(threshold), len(scores.impostor))),
        (f"FNMR{when}", share(scores.false_non_matches(threshold), len(scores.genuine))),
    ]


def _improvement_rows(evaluation: Evaluation) -> Rows:
    if evaluation.before is None or evaluation.eer_before is None:
        return []
    rows = [
        ("Probes learned", f"{evaluation.sides.learned:,} of {evaluation.sides.offered:,}"),
        ("EER before", percent(evaluation.eer_before)),
    ]
    if evaluation.threshold is not None:
        rows += _at_threshold(evaluation.before, evaluation.threshold, " before")
    if evaluation.ranks_before is not None:
        rows.append(("Rank 1 before", percent(evaluation.ranks_before[0])))
    return rows


def _failure_rows(evaluation: Evaluation) -> Rows:
    sides = evaluation.sides
    rows = [("Unusable images", f"{len(sides.unusable):,}"), ("Glass", glass_words(evaluation.pattern))]
    if evaluation.misfiled:
        rows.append(("Perhaps misfiled", counted(len(evaluation.misfiled), "image")))
    if evaluation.options.protocol != Protocol.PAIRS:
        rows.append(
            ("Enrolments refused", f"{len(sides.refused):,}, with {counted(sides.refused_probes, 'probe')}")
        )
        rows.append(("Samples left out", f"{sides.left_out:,}"))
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
