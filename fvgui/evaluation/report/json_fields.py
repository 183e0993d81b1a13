"""A result as the JSON object that scripts read. Rates are fractions."""

from dataclasses import asdict

from fvgui.domain.image import Array
from fvgui.evaluation.attacks import AttackRates
from fvgui.evaluation.comparison import Difference
from fvgui.evaluation.metrics import Scores, rate_bound
from fvgui.evaluation.options import ENROLLING
from fvgui.evaluation.result import QUOTED_RATES, Evaluation, Result


def json_fields(result: Result) -> dict[str, object]:
    """Gives all of a result's figures, under the keys that the manual lists."""
    scores = result.scores
    rates = _rates(scores, result.threshold)
    fields: dict[str, object] = {
        "name": result.name,
        "fingers": len(result.owned.fingers) if result.owned.unit != "pair" else None,
        "genuine": len(scores.genuine),
        "impostors": len(scores.impostor),
        "unscored": result.unscored,
        "eer": result.eer,
        "eer_interval": result.eer_interval,
        "eer_bound": result.eer_bound,
        "eer_threshold": scores.eer_threshold,
        **_rates(scores, scores.eer_threshold, "_at_eer"),
        "auc": scores.auc(),
        "d_prime": scores.d_prime,
        "margin": result.margin,
        "threshold": result.threshold,
        **rates,
        "fmr_bound": rate_bound(len(scores.impostor)) if rates["fmr"] == 0 else None,
        "fnmr_bound": rate_bound(len(scores.genuine)) if rates["fnmr"] == 0 else None,
        "fnmr_at_fmr": {str(rate): scores.fnmr_at(rate) for rate in QUOTED_RATES},
        "best_impostor": result.best_impostor,
    }
    return _folder_fields(result) | fields if isinstance(result, Evaluation) else fields


def difference_fields(difference: Difference) -> dict[str, object]:
    return asdict(difference) | {
        "lower_eer": difference.lower_eer,
        "higher_d_prime": difference.higher_d_prime,
    }


def _rates(scores: Scores | None, threshold: float | None, suffix: str = "") -> dict[str, float | None]:
    if scores is None or threshold is None:
        return {f"fmr{suffix}": None, f"fnmr{suffix}": None}
    return {f"fmr{suffix}": float(scores.fmr(threshold)), f"fnmr{suffix}": float(scores.fnmr(threshold))}


def _folder_fields(evaluation: Evaluation) -> dict[str, object]:
    survey = evaluation.survey
    intake = evaluation.intake
    own = evaluation.same_person
    threshold = evaluation.threshold

    def first(ranks: Array | None) -> float | None:
        return None if ranks is None else float(ranks[0])

    fields = {
        "layout": survey.layout,
        "people": survey.people,
        "visits": survey.visits,
        "images": len(survey.entries),
        "skipped": len(survey.skipped),
        "unusable": len(intake.unusable),
        "misfiled": list(evaluation.misfiled),
        **asdict(evaluation.options),
        "twins": list(evaluation.twins),
        "repeated": list(intake.copies),
        "breakdown": {kind: list(map(asdict, parts)) for kind, parts in evaluation.breakdown.items()},
        "searches": evaluation.searches,
        "same_person_pairs": len(own.impostor) if own else 0,
        "same_person_fmr": _rates(own, threshold)["fmr"],
        "same_person_best": float(own.impostor[-1]) if own else None,
        "rank1": first(evaluation.ranks),
        "marks": evaluation.pattern.share if evaluation.pattern else 0.0,
        "needs_cleaning": bool(evaluation.pattern and evaluation.pattern.needs_cleaning),
        "model": evaluation.model_hash,
        "warning": evaluation.warning or None,
        "hter": evaluation.hter,
    }
    if prints := evaluation.prints:
        fields |= {
            "attacks": prints.attacks,
            "attacks_accepted": list(prints.accepted),
            "iapmr": prints.iapmr,
        }
    if evaluation.development:
        at_dev = _rates(evaluation.scores, evaluation.development.scores.eer_threshold, "_at_dev")
        fields |= {"dev": json_fields(evaluation.development), **at_dev}
    if evaluation.options.protocol in ENROLLING:
        fields |= {
            "refused": len(intake.refused),
            "refused_probes": intake.refused_probes,
            "left_out": intake.left_out,
        }
    if evaluation.before:
        fields |= {"eer_before": evaluation.eer_before, **_rates(evaluation.before, threshold, "_before")}
        fields |= {
            "rank1_before": first(evaluation.ranks_before),
            "offered": intake.offered,
            "learned": intake.learned,
        }
    return fields


def attack_fields(rates: AttackRates) -> dict[str, object]:
    return {
        "apcer": rates.apcer,
        "apcer_by_species": rates.apcer_by_species,
        "bpcer": rates.bpcer,
        "live": len(rates.of(None)),
        "attacks": len(rates.presentations) - len(rates.of(None)),
        "median_seconds": rates.median_seconds,
        "errors": [each.name for each in rates.errors],
        "no_placement": [each.name for each in rates.presentations if not each.has_placement],
    }
