"""Runs one method under one protocol over a surveyed folder."""

from dataclasses import replace

import numpy as np

from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.breakdown import break_down
from fvgui.evaluation.enrolling import Enrolment, prepare
from fvgui.evaluation.glass import learned_glass
from fvgui.evaluation.labels import check_labels
from fvgui.evaluation.metrics import Scores, rank_curve
from fvgui.evaluation.misfiled import misfiled_images, twin_fingers
from fvgui.evaluation.options import ENROLLING, SHIPPED, Options, Protocol, method_name
from fvgui.evaluation.pairs import PairTable, seeded_choice, union
from fvgui.evaluation.plan import Plan, plan_for
from fvgui.evaluation.prints import count_prints
from fvgui.evaluation.resampling import PAIRS_RESAMPLED, OwnedPairs, OwnedScores, eer_interval
from fvgui.evaluation.result import Evaluation
from fvgui.evaluation.scoring import Comparer, scorer_of
from fvgui.evaluation.workers import Workers, default_processes

HEATMAP_PAIRS = 300


def evaluate(
    engine: Engine,
    survey: Survey,
    options: Options,
    progress: Progress = SILENT,
    processes: int | None = None,
) -> Evaluation:
    """Scores the pairs of the protocol in `options` with its method, and works out the figures."""
    plan, named = plan_for(survey, options), replace(options, features=method_name(options.features))
    with Workers(
        engine, processes or default_processes(len(survey.entries)), progress, options.features
    ) as workers:
        # A published protocol or a list has labels of its own, which are not ours to doubt.
        if options.protocol in list(Protocol):
            check_labels(workers, survey)
        development = _measure(workers, plan.development, named) if plan.development else None
        prints = count_prints(workers, survey) if named.features == SHIPPED else None
        result = _measure(workers, plan, named)
        return replace(result, development=development, warning=plan.warning, prints=prints)


def _measure(workers: Workers, plan: Plan, options: Options) -> Evaluation:
    survey, space, (searches, own_columns) = plan.survey, plan.space, plan.searches
    keys, is_shipped = (
        union(plan.genuine, plan.impostor, plan.same_person, searches),
        options.features == SHIPPED,
    )
    imprints, pattern = learned_glass(workers, survey.fingers)
    features, enrolments = prepare(workers, plan, options, imprints if options.protocol in ENROLLING else ())
    comparer = Comparer(workers, space, features)
    outcomes = comparer.outcomes(keys, "Scoring pairs", scorer_of(options.features))
    scores, earlier = outcomes["score"], None
    if options.protocol == Protocol.IMPROVEMENT:
        earlier = _before_learning(comparer, enrolments, keys, scores, options.features)
    heatmaps = _mean_heatmaps(comparer, plan, options.seed) if is_shipped else None
    workers.progress.report("Working out the rates", 0, 0)

    def of(pairs: Array, among: Array = scores) -> Array:
        return among[keys.searchsorted(pairs)]

    def rates(among: Array, impostor: Array = plan.impostor) -> Scores:
        return Scores(of(plan.genuine, among), of(impostor, among))

    def ranks(among: Array) -> Array | None:
        return rank_curve(of(searches, among), own_columns) if len(searches) else None

    def owned_scores(pairs: Array) -> OwnedScores:
        drawn = seeded_choice(pairs, PAIRS_RESAMPLED, options.seed)
        return OwnedScores(of(drawn), *space.fingers(drawn))

    names, people = [finger.name for finger in survey.fingers], [finger.person for finger in survey.fingers]
    owned = OwnedPairs(owned_scores(plan.genuine), owned_scores(plan.impostor), names, people)
    listed, measured = union(plan.genuine, plan.impostor, plan.same_person), rates(scores)
    table = PairTable(
        [enrolments[n].side if n in enrolments else side for n, side in enumerate(plan.references)],
        plan.probes,
        np.array(space.sides(listed), np.int32),
        of(listed, outcomes),
        np.isin(listed, union(plan.genuine, plan.impostor), assume_unique=True),
    )
    threshold = workers.methods[options.features].threshold
    is_accepted = scores >= (np.inf if threshold is None else threshold)
    return Evaluation(
        name=survey.folder.name,
        survey=survey,
        options=options,
        model_hash=workers.engine.model_hash,
        threshold=threshold,
        intake=features.intake,
        table=table,
        scores=measured,
        owned=owned,
        eer_interval=eer_interval(measured, owned, options.seed),
        breakdown=break_down(
            survey, features.intake, table, measured.eer_threshold if threshold is None else threshold
        ),
        same_person=rates(scores, plan.same_person) if len(plan.same_person) else None,
        searches=len(searches),
        ranks=ranks(scores),
        misfiled=misfiled_images(survey, space, keys[is_accepted]) if space.unordered else {},
        twins=twin_fingers(survey, space, keys, is_accepted),
        heatmaps=heatmaps,
        pattern=pattern,
        before=None if earlier is None else rates(earlier),
        ranks_before=None if earlier is None else ranks(earlier),
        templates={n: r.current for n, each in enrolments.items() if is_shipped for r in each.references},
    )


def _before_learning(
    comparer: Comparer, enrolments: dict[int, Enrolment], keys: Array, scores: Array, method: str
) -> Array:
    as_enrolled = [enrolment.before_learning for enrolment in enrolments.values()]
    learners = replace(comparer, features=replace(comparer.features, references=as_enrolled))
    changed = learners.usable(keys)
    before = scores.copy()
    before[changed] = learners.scores(keys[changed], "Scoring the templates as enrolled", scorer_of(method))
    return before


def _mean_heatmaps(comparer: Comparer, plan: Plan, seed: int) -> tuple[Array, Array]:
    return (
        comparer.mean_heat(seeded_choice(plan.genuine, HEATMAP_PAIRS, seed), "Averaging genuine heatmaps"),
        comparer.mean_heat(seeded_choice(plan.impostor, HEATMAP_PAIRS, seed), "Averaging impostor heatmaps"),
    )
