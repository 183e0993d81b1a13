"""Every figure of a result, stated once. The JSON, the terminal, the tables and the window all read this."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from fvgui.baselines.settings import NAMES, title_of
from fvgui.domain.wording import counted, glass_words, percent
from fvgui.evaluation.attacks import AttackRates
from fvgui.evaluation.breakdown import SENSORS, VISITS
from fvgui.evaluation.metrics import Scores, pairs_needed, rate_bound
from fvgui.evaluation.options import ENROLLING, Protocol
from fvgui.evaluation.report.summary import (
    NONE,
    PART_HEADER,
    Rows,
    decimal,
    eer_range,
    part_cells,
    result_notes,
)
from fvgui.evaluation.result import QUOTED_RATES, Evaluation, Result

_count, _score = "{:,}".format, "{:.3f}".format


@dataclass(frozen=True)
class Measure:
    """One figure. With no key it is for readers alone, and with no label for programs alone."""

    key: str
    """In the JSON, where `a/b` is `b` inside `a`. Rates are fractions there."""
    value: Any
    label: str = ""
    format: Callable[[Any], str] = str
    note: str = ""
    """Follows the value, where there is room."""
    is_told: bool = True
    """False where it would tell a reader nothing."""

    @property
    def cell(self) -> str:
        return NONE if self.value is None else self.format(self.value)


def measures_of(result: Result) -> dict[str, Measure]:
    """A result's figures by their keys."""
    return {each.key: each for each in _all(result) if each.key}


def json_fields(result: Result) -> dict[str, Any]:
    return fields_of(_all(result))


def result_rows(result: Result) -> Rows:
    return rows_of(_figures(result)) + [("Note", note) for note in result_notes(result)]


def setting_rows(result: Result) -> Rows:
    return rows_of(_settings(result)) if isinstance(result, Evaluation) else []


def fields_of(measures: Iterable[Measure]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for each in measures:
        outer, _, inner = each.key.partition("/")
        if inner:
            fields.setdefault(outer, {})[inner] = each.value
        elif outer:
            fields[outer] = each.value
    return fields


def rows_of(measures: Iterable[Measure]) -> Rows:
    told = (each for each in measures if each.label and each.is_told)
    return [(each.label, each.cell + each.note) for each in told if each.value is not None]


def _all(result: Result) -> Iterator[Measure]:
    yield Measure("name", result.name)
    yield from _settings(result) if isinstance(result, Evaluation) else ()
    yield from _figures(result)


def _figures(result: Result) -> Iterator[Measure]:
    yield from _of_scores(result)
    if prints := result.prints:
        through = f" ({prints.accepted_pairs:,} of {prints.pairs:,})"
        yield Measure(
            "attacks", prints.attacks, "Attacks", _count, f", of which {len(prints.accepted):,} pass"
        )
        yield Measure("attacks_accepted", list(prints.accepted))
        yield Measure("iapmr", prints.iapmr, "IAPMR", percent, through)
    if isinstance(result, Evaluation):
        for part in (_of_development, _of_groups, _of_learning, _of_intake):
            yield from part(result)


def _of_scores(result: Result) -> Iterator[Measure]:
    scores, threshold = result.scores, result.threshold
    genuine, impostors = len(scores.genuine), len(scores.impostor)
    yield Measure("fingers", None if result.owned.unit == "pair" else len(result.owned.fingers))
    yield Measure("genuine", genuine, "Pairs", _count, f" genuine, {impostors:,} impostor")
    yield Measure("impostors", impostors)
    yield Measure("unscored", result.unscored)
    yield Measure("eer", result.eer, "EER", percent, _eer_doubt(result))
    yield Measure("eer_interval", result.eer_interval)
    yield Measure("eer_bound", result.eer_bound)
    yield Measure("auc", scores.auc(), "AUC", "{:.5f}".format)
    yield Measure("d_prime", scores.d_prime, "d′", decimal)
    yield Measure(
        "margin", result.margin, "Margin", _score, " (the worst genuine score less the best impostor's)"
    )
    is_told = threshold is None
    yield Measure("eer_threshold", scores.eer_threshold, "EER threshold", "{:.6g}".format, is_told=is_told)
    yield from _rates(scores, scores.eer_threshold, "_at_eer", " there" if is_told else None)
    yield Measure("threshold", threshold, "Threshold", _score)
    for rate, trials in zip(_rates(scores, threshold), (impostors, genuine), strict=True):
        yield rate
        yield Measure(f"{rate.key}_bound", rate_bound(trials) if rate.value == 0 else None)
    for quoted in QUOTED_RATES:
        fnmr = scores.fnmr_at(quoted)
        label = f"FNMR at FMR {percent(quoted)}"
        yield Measure(f"fnmr_at_fmr/{quoted}", fnmr, label, percent)
        yield Measure("", f"needs {pairs_needed(quoted):,} impostor pairs", label, is_told=fnmr is None)
    yield Measure("best_impostor", result.best_impostor, "Best impostor", _score)


def _eer_doubt(result: Result) -> str:
    span = eer_range(result)
    if result.eer_bound is not None:
        trial = "pair" if result.owned.unit == "pair" else "finger"
        return f" ({span} at 95%, from {counted(result.owned.trials, trial)})"
    return f" (95% interval {span}, by {result.owned.unit})" if span else ""


def _rates(
    scores: Scores, threshold: float | None, suffix: str = "", when: str | None = ""
) -> Iterator[Measure]:
    """The FMR and the FNMR. `when` ends their labels, and with None they have none."""
    for name, count_errors, total in (
        ("FMR", scores.false_matches, len(scores.impostor)),
        ("FNMR", scores.false_non_matches, len(scores.genuine)),
    ):
        key, label = name.lower() + suffix, "" if when is None else name + when
        if threshold is None:
            yield Measure(key, None, label)
            continue
        errors = int(count_errors(threshold))
        bound = "" if errors else f", under {percent(rate_bound(total))} at 95%"
        yield Measure(key, errors / total, label, percent, f" ({errors:,} of {total:,}){bound}")


def _settings(evaluation: Evaluation) -> Iterator[Measure]:
    options, survey = evaluation.options, evaluation.survey
    enrols = options.protocol in ENROLLING
    yield Measure("layout", survey.layout, "Layout")
    yield Measure("people", survey.people)
    yield Measure("visits", survey.visits)
    yield Measure("images", len(survey.entries))
    yield Measure("skipped", len(survey.skipped))
    yield Measure("protocol", options.protocol, "Protocol")
    yield Measure("features", options.features, "Features")
    for name in NAMES:
        label = title_of(name)
        yield Measure(name, evaluation.settings.get(name), label, is_told=name in options.settings.given)
    trained = evaluation.trained_fingers
    yield Measure("trained_fingers", trained, "Trained on", _count, " fingers", is_told=trained > 0)
    notes = ", one poor sample in six" if options.poor_sample else ""
    notes += ", all samples kept" if options.keep_all else ""
    yield Measure("template", options.template, "Template", note=notes, is_told=enrols)
    yield Measure("poor_sample", options.poor_sample)
    yield Measure("keep_all", options.keep_all)
    yield Measure("gate", options.gate, "Gate", is_told=options.protocol == Protocol.IMPROVEMENT)
    yield Measure("seed", options.seed, "Seed")
    yield Measure("model", evaluation.model_hash, "Model")
    yield Measure("warning", evaluation.warning or None)


def _of_development(evaluation: Evaluation) -> Iterator[Measure]:
    development = evaluation.development
    yield Measure("hter", evaluation.hter, "HTER", percent, " on eval, at dev's threshold")
    if development:
        scores = development.scores
        pairs = f"{len(scores.genuine):,} genuine and {len(scores.impostor):,} impostor pairs"
        yield from _rates(evaluation.scores, scores.eer_threshold, "_at_dev", " at dev's")
        yield Measure(
            "", scores.eer(), "EER on dev", percent, f" at {scores.eer_threshold:.6g}, from {pairs}"
        )
        yield Measure("dev", json_fields(development))


def _of_groups(evaluation: Evaluation) -> Iterator[Measure]:
    own, threshold = evaluation.same_person, evaluation.threshold
    fmr = next(_rates(own, threshold)) if own else Measure("", None)
    yield Measure("same_person_pairs", len(own.impostor) if own else 0)
    yield Measure("same_person_fmr", fmr.value)
    rate = "" if fmr.value is None else f", FMR {fmr.cell}{fmr.note}"
    best = float(own.impostor[-1]) if own else None
    yield Measure("same_person_best", best, "One person's fingers", "best score {:.3f}".format, rate)
    breakdown = evaluation.breakdown
    yield Measure("breakdown", {kind: list(map(asdict, parts)) for kind, parts in breakdown.items()})
    for part in (*breakdown.get("visit", ()), *breakdown.get("sensor", ())):
        if part.name in (*VISITS, *SENSORS):
            cells = zip(PART_HEADER[1:], part_cells(part)[1:], strict=True)
            yield Measure("", ", ".join(map(" ".join, cells)), part.name)
    yield Measure("searches", evaluation.searches)
    if (ranks := evaluation.ranks) is None:
        yield Measure("rank1", None)
    else:
        among = f" of {counted(evaluation.searches, 'search', 'searches')} among {len(ranks):,} fingers"
        yield Measure("rank1", float(ranks[0]), "Rank 1", percent, among)


def _of_learning(evaluation: Evaluation) -> Iterator[Measure]:
    if evaluation.before:
        intake, ranks = evaluation.intake, evaluation.ranks_before
        yield Measure("learned", intake.learned, "Probes learned", _count, f" of {intake.offered:,}")
        yield Measure("offered", intake.offered)
        yield Measure("eer_before", evaluation.before.eer(), "EER before", percent)
        yield from _rates(evaluation.before, evaluation.threshold, "_before", " before")
        yield Measure("rank1_before", None if ranks is None else float(ranks[0]), "Rank 1 before", percent)


def _of_intake(evaluation: Evaluation) -> Iterator[Measure]:
    intake, pattern = evaluation.intake, evaluation.pattern
    yield Measure("unusable", len(intake.unusable), "Unusable images", _count)
    yield Measure("marks", pattern.share if pattern else 0.0, "Glass", lambda _share: glass_words(pattern))
    yield Measure("needs_cleaning", bool(pattern and pattern.needs_cleaning))
    for key, label, names in (
        ("misfiled", "Images misfiled?", evaluation.misfiled),
        ("twins", "Fingers filed twice?", evaluation.twins),
        ("repeated", "Images repeated", intake.copies),
    ):
        yield Measure(key, list(names), label, lambda found: _count(len(found)), is_told=bool(names))
    if evaluation.options.protocol in ENROLLING:
        lost = f", with {counted(intake.refused_probes, 'probe')}"
        yield Measure("refused", len(intake.refused), "Enrolments refused", _count, lost)
        yield Measure("refused_probes", intake.refused_probes)
        yield Measure("left_out", intake.left_out, "Samples left out", _count)


def video_measures(rates: AttackRates) -> Iterator[Measure]:
    """The figures of the check for a pulse, on a folder of videos."""
    live = len(rates.of(None))
    yield Measure("bpcer", rates.bpcer, "BPCER", percent, f" of {counted(live, 'live video')} refused")
    yield Measure("apcer", rates.apcer)
    yield Measure("apcer_by_species", rates.apcer_by_species)
    for species, rate in rates.apcer_by_species.items():
        passed = f" of {counted(len(rates.of(species)), 'video')} passed"
        yield Measure("", rate, f"APCER, {species}", percent, passed)
    yield Measure("bpnrr", rates.non_response_rate(are_attacks=False), "No response, live", percent)
    yield Measure("apnrr", rates.non_response_rate(are_attacks=True), "No response, attacks", percent)
    yield Measure("live", sum(each.species is None for each in rates.presentations))
    yield Measure("attacks", sum(each.species is not None for each in rates.presentations))
    yield Measure("median_seconds", rates.median_seconds, "Rest to pulse", "median {:.1f} s".format)
    yield Measure("errors", [each.name for each in rates.errors])
    yield from (Measure("", each.name, "Passed" if each.species else "Refused") for each in rates.errors)
    unanswered = [each.name for each in rates.presentations if not each.has_placement]
    yield Measure("no_placement", unanswered)
    yield from (Measure("", name, "No placement") for name in unanswered)
