"""Runs methods under protocols over a surveyed folder."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fvgui.baselines.method import Method
from fvgui.baselines.own import ClassMethod
from fvgui.baselines.settings import OF_TRAINING, plain
from fvgui.datasets.progress import SILENT, Cancelled, Progress
from fvgui.datasets.survey import Survey
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Array
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.breakdown import break_down
from fvgui.evaluation.enrolling import Enrolment, prepare
from fvgui.evaluation.glass import LearnedGlass, learned_glass
from fvgui.evaluation.labels import check_labels
from fvgui.evaluation.methods import check_settings
from fvgui.evaluation.metrics import Scores, rank_curve
from fvgui.evaluation.misfiled import misfiled_images, twin_fingers
from fvgui.evaluation.options import ENROLLING, EVERY, SHIPPED, Options, Protocol, Variant, method_name
from fvgui.evaluation.pairs import PairTable, seeded_choice, union
from fvgui.evaluation.plan import Plan, plan_for
from fvgui.evaluation.prints import PrintCounts, score_attacks
from fvgui.evaluation.resampling import PAIRS_RESAMPLED, OwnedPairs, OwnedScores, eer_interval
from fvgui.evaluation.result import Evaluation
from fvgui.evaluation.scoring import Comparer
from fvgui.evaluation.training_set import TrainingSet
from fvgui.evaluation.workers import Workers, default_processes

HEATMAP_PAIRS = 300


def evaluate(
    engine: Engine,
    survey: Survey,
    options: Options,
    progress: Progress = SILENT,
    processes: int | None = None,
    training: Survey | None = None,
) -> Evaluation:
    """Scores the pairs of the protocol in `options` with its method, and works out the figures.

    A method that can learn is first given the fingers of `training`.
    """
    [found] = evaluate_each(engine, survey, [options], progress, processes, training)
    if isinstance(found, FvguiError):
        raise found
    return found


def evaluate_each(
    engine: Engine,
    survey: Survey,
    choices: Sequence[Options],
    progress: Progress = SILENT,
    processes: int | None = None,
    training: Survey | None = None,
) -> Generator[Evaluation | FvguiError, None, None]:
    """Yields the evaluation of each choice, or why it failed. What they have in common is done once."""
    count = processes or default_processes(len(survey.entries))
    with Workers(engine, count, progress, [options.variant for options in choices]) as workers:
        evaluator = _Evaluator(workers, survey, training)
        for key, options in enumerate(choices, 1):
            try:
                yield evaluator.run(key, options)
            except Cancelled:
                raise
            except FvguiError as error:
                yield error


class _Evaluator:
    """Evaluates one set several times."""

    def __init__(self, workers: Workers, survey: Survey, training: Survey | None) -> None:
        self._workers, self._survey = workers, survey
        self._training = TrainingSet(workers, training) if training else None
        self._has_sound_labels = False

    @cached_property
    def _glass(self) -> LearnedGlass:
        return learned_glass(self._workers, self._survey.fingers)

    def run(self, key: int, options: Options) -> Evaluation:
        """`key` is the place of its method among the workers'."""
        workers, plan = self._workers, plan_for(self._survey, options)
        method = workers.methods[key]
        check_settings(method, options.variant)
        # A published protocol or a list has labels of its own, which are not ours to doubt.
        if options.protocol in list(Protocol) and not self._has_sound_labels:
            check_labels(workers, self._survey)
            self._has_sound_labels = True
        trained_fingers = self._train(key, plan, options)
        named = replace(options, features=method_name(options.features))
        development = (
            _measure(workers, key, plan.development, named, self._glass) if plan.development else None
        )
        result = replace(
            _measure(workers, key, plan, named, self._glass),
            development=development,
            warning=plan.warning,
            settings={name: plain(value) for name, value in method.settings.items() if value is not None},
            trained_fingers=trained_fingers,
            variant=_to_inspect(method, options.variant, is_trained=bool(trained_fingers)),
        )
        attacks = None if options.is_brief else score_attacks(workers, self._survey, key)
        return replace(result, prints=PrintCounts.of(attacks, result.usual_threshold)) if attacks else result

    def _train(self, key: int, plan: Plan, options: Options) -> int:
        """Trains the method if it can learn, and gives the number of fingers that it learned from."""
        method = self._workers.methods[key]
        if not (self._training and method.can_fit):
            if not self._training and (unused := options.settings.only(OF_TRAINING).words):
                raise FvguiError(f"The setting {unused[0]} applies to training. Give fingers to train on.")
            return 0
        for part in filter(None, (plan.development, plan)):
            self._training.check_apart_from(part.survey)
        self._workers.progress.report("Training", 0, 1)
        method.fit(list(self._training.fingers.values()))
        self._workers.share_training(key)
        return len(self._training.fingers)


def _to_inspect(method: Method, variant: Variant, *, is_trained: bool) -> Variant | None:
    if not isinstance(method, ClassMethod):
        return variant
    if not method.has_local_scores:
        return None
    return Variant(method.state) if is_trained else variant


def _measure(workers: Workers, method: int, plan: Plan, options: Options, glass: LearnedGlass) -> Evaluation:
    survey, space = plan.survey, plan.space
    searches, own_columns = plan.searches
    keys = union(plan.genuine, plan.impostor, plan.same_person, searches)
    is_shipped = options.features == SHIPPED
    imprints, pattern = glass
    features, enrolments = prepare(
        workers, plan, options, method, imprints if options.protocol in ENROLLING else ()
    )
    comparer = Comparer(workers, space, features, method)
    outcomes = comparer.outcomes(keys, "Scoring pairs")
    scores, earlier = outcomes["score"], None
    if options.protocol == Protocol.IMPROVEMENT:
        earlier = _before_learning(comparer, enrolments, keys, scores)
    heatmaps = _mean_heatmaps(comparer, plan, options.seed) if is_shipped and not options.is_brief else None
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
    threshold = workers.methods[method].threshold
    is_accepted = scores >= (np.inf if threshold is None else threshold)
    has_all_image_pairs = space.unordered and options.genuine == EVERY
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
        misfiled=misfiled_images(survey, space, keys[is_accepted]) if has_all_image_pairs else {},
        twins=twin_fingers(survey, space, keys, is_accepted),
        heatmaps=heatmaps,
        pattern=pattern,
        before=None if earlier is None else rates(earlier),
        ranks_before=None if earlier is None else ranks(earlier),
        templates={n: r.current for n, each in enrolments.items() if is_shipped for r in each.references},
    )


def _before_learning(
    comparer: Comparer, enrolments: dict[int, Enrolment], keys: Array, scores: Array
) -> Array:
    as_enrolled = [enrolment.before_learning for enrolment in enrolments.values()]
    learners = replace(comparer, features=replace(comparer.features, references=as_enrolled))
    changed = learners.usable(keys)
    before = scores.copy()
    before[changed] = learners.scores(keys[changed], "Scoring the templates as enrolled")
    return before


def _mean_heatmaps(comparer: Comparer, plan: Plan, seed: int) -> tuple[Array, Array]:
    return (
        comparer.mean_heat(seeded_choice(plan.genuine, HEATMAP_PAIRS, seed), "Averaging genuine heatmaps"),
        comparer.mean_heat(seeded_choice(plan.impostor, HEATMAP_PAIRS, seed), "Averaging impostor heatmaps"),
    )
