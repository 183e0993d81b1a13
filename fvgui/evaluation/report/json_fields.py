"""An evaluation as the JSON object that scripts read. Rates are fractions."""

from dataclasses import asdict

from fvgui.domain.image import Array
from fvgui.evaluation.attacks import AttackRates
from fvgui.evaluation.metrics import Scores
from fvgui.evaluation.options import Protocol
from fvgui.evaluation.result import QUOTED_RATES, Evaluation


def json_fields(evaluation: Evaluation) -> dict[str, object]:
    survey, sides, threshold = evaluation.survey, evaluation.sides, evaluation.threshold
    scores, own = evaluation.scores, evaluation.same_person

    def rates(of: Scores | None, suffix: str = "") -> dict[str, float | None]:
        if of is None or threshold is None:
            return {f"fmr{suffix}": None, f"fnmr{suffix}": None}
        return {f"fmr{suffix}": float(of.fmr(threshold)), f"fnmr{suffix}": float(of.fnmr(threshold))}

    def first(ranks: Array | None) -> float | None:
        return None if ranks is None else float(ranks[0])

    fields = {
        "layout": survey.layout,
        "people": survey.people,
        "fingers": len(survey.fingers),
        "visits": survey.visits,
        "images": len(survey.entries),
        "skipped": len(survey.skipped),
        "unusable": len(sides.unusable),
        "misfiled": list(evaluation.misfiled),
        **asdict(evaluation.options),
        "genuine": len(scores.genuine),
        "impostors": len(scores.impostor),
        "searches": evaluation.searches,
        "eer": evaluation.eer,
        "eer_interval": evaluation.eer_interval,
        "auc": scores.auc(),
        "threshold": threshold,
        **rates(scores),
        "fnmr_at_fmr": {str(rate): scores.fnmr_at(rate) for rate in QUOTED_RATES},
        "best_impostor": float(scores.impostor[-1]),
        "same_person_pairs": len(own.impostor) if own else 0,
        "same_person_fmr": rates(own)["fmr"],
        "same_person_best": float(own.impostor[-1]) if own else None,
        "rank1": first(evaluation.ranks),
        "marks": evaluation.pattern.share if evaluation.pattern else 0.0,
        "needs_cleaning": bool(evaluation.pattern and evaluation.pattern.needs_cleaning),
        "model": evaluation.model_hash,
    }
    if evaluation.options.protocol != Protocol.PAIRS:
        fields |= {
            "refused": len(sides.refused),
            "refused_probes": sides.refused_probes,
            "left_out": sides.left_out,
        }
    if evaluation.before:
        fields |= {"eer_before": evaluation.eer_before, **rates(evaluation.before, "_before")}
        fields |= {
            "rank1_before": first(evaluation.ranks_before),
            "offered": sides.offered,
            "learned": sides.learned,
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
