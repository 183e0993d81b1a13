"""Runs one protocol over a surveyed folder."""

from dataclasses import replace

import numpy as np

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import Survey
from fvgui.domain.image import Array
from fvgui.domain.record import Reference
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.breakdown import break_down
from fvgui.evaluation.enrolling import assign_roles, template_sides
from fvgui.evaluation.glass import learned_glass
from fvgui.evaluation.labels import check_labels
from fvgui.evaluation.metrics import Scores, rank_curve
from fvgui.evaluation.misfiled import misfiled_images, twin_fingers
from fvgui.evaluation.options import EVERY, FeatureKind, Options, Protocol
from fvgui.evaluation.pairs import PairSpace, PairTable, seeded_choice, union
from fvgui.evaluation.resampling import PAIRS_RESAMPLED, OwnedPairs, OwnedScores, interval, resampled
from fvgui.evaluation.result import Evaluation, ScoredPair
from fvgui.evaluation.scoring import Comparer, Scorer, score_as_decided, score_vein_maps
from fvgui.evaluation.sides import image_sides
from fvgui.evaluation.workers import Workers, default_processes
from fvgui.people.policy.scoring import accept_threshold

WORST_LISTED = 20
HEATMAP_PAIRS = 300


def evaluate(
    engine: Engine,
    survey: Survey,
    options: Options,
    progress: Progress = SILENT,
    processes: int | None = None,
) -> Evaluation:
    roles = assign_roles(survey, options.protocol)
    of_images = options.protocol == Protocol.PAIRS
    probe_counts = [len(finger.probes) for finger in roles]
    space = PairSpace.of_images(survey) if of_images else PairSpace.of_templates(survey, probe_counts)
    genuine = genuine_pairs(survey, space, options.protocol)
    impostor = space.impostors(options.impostors, options.seed)
    same_person = seeded_choice(space.same_person(), options.impostors, options.seed)
    searches, own_columns = space.searches(_search_count(space, options), options.seed)
    keys = union(genuine, impostor, same_person, searches)

    calibrated = options.features == FeatureKind.DESCRIPTORS
    scorer: Scorer = score_as_decided if calibrated else score_vein_maps
    with Workers(engine, processes or default_processes(len(survey.entries)), progress) as workers:
        check_labels(workers, survey)
        imprints, pattern = learned_glass(workers, survey.fingers)
        sides = (
            image_sides(workers, survey, options.features)
            if of_images
            else template_sides(workers, roles, options, imprints)
        )
        comparer = Comparer(workers, space, sides)
        scores, retries = comparer.outcomes(keys, "Scoring pairs", scorer)
        earlier = (
            _before_learning(comparer, keys, scores, scorer)
            if options.protocol == Protocol.IMPROVEMENT
            else None
        )
        heatmaps = _mean_heatmaps(comparer, genuine, impostor, options.seed) if calibrated else None
    progress.report("Working out the rates", 0, 0)

    def of(pairs: Array, among: Array = scores) -> Array:
        return among[keys.searchsorted(pairs)]

    def ranks(among: Array) -> Array | None:
        return rank_curve(of(searches, among), own_columns) if len(searches) else None

    rates = Scores(of(genuine), of(impostor))
    before = None if earlier is None else Scores(of(genuine, earlier), of(impostor, earlier))
    measured = union(genuine, impostor)
    threshold = accept_threshold(engine) if calibrated else None
    table = PairTable(space, measured, of(measured), of(measured, retries))
    drawn = (seeded_choice(pairs, PAIRS_RESAMPLED, options.seed) for pairs in (genuine, impostor))
    kinds = [OwnedScores(of(pairs), *space.fingers(pairs)) for pairs in drawn]
    owned = OwnedPairs(
        kinds[0], kinds[1], [f.name for f in survey.fingers], [f.person for f in survey.fingers]
    )
    return Evaluation(
        name=survey.folder.name,
        survey=survey,
        options=options,
        model_hash=engine.model_hash,
        threshold=threshold,
        sides=replace(sides, references=[], probes=[]),
        table=table,
        scores=rates,
        owned=owned,
        eer_interval=interval(resampled([owned], options.seed)[0, 0]),
        breakdown=break_down(survey, sides, table, rates.eer_threshold if threshold is None else threshold),
        same_person=Scores(of(genuine), of(same_person)) if len(same_person) else None,
        searches=len(searches),
        ranks=ranks(scores),
        worst_genuine=_worst(comparer, genuine, of(genuine), lowest=True),
        worst_impostor=_worst(comparer, risky := union(impostor, same_person), of(risky), lowest=False),
        misfiled=misfiled_images(survey, space, keys[scores >= threshold]) if of_images and threshold else {},
        twins=twin_fingers(survey, space, keys, scores >= threshold) if threshold else {},
        heatmaps=heatmaps,
        pattern=pattern,
        before=before,
        ranks_before=None if earlier is None else ranks(earlier),
    )


def genuine_pairs(survey: Survey, space: PairSpace, protocol: Protocol = Protocol.PAIRS) -> Array:
    genuine = space.genuine()
    if not len(genuine):
        needed = (
            "images from two visits" if protocol != Protocol.PAIRS and survey.visits > 1 else "two images"
        )
        raise DataSetError(f"No finger in {survey.folder} has {needed}, so there is no genuine pair.")
    return genuine


def _search_count(space: PairSpace, options: Options) -> int:
    if options.searches is not None:
        return options.searches
    return EVERY if options.impostors >= space.impostor_count else options.impostors // len(space.people)


def _before_learning(comparer: Comparer, keys: Array, scores: Array, scorer: Scorer) -> Array:
    enrolments = [Reference(r.enrolled) if r and r.enrolled else None for r in comparer.sides.references]
    learners = replace(comparer, sides=replace(comparer.sides, references=enrolments))
    changed = learners.usable(keys)
    before = scores.copy()
    before[changed] = learners.scores(keys[changed], "Scoring the templates as enrolled", scorer)
    return before


def _mean_heatmaps(comparer: Comparer, genuine: Array, impostor: Array, seed: int) -> tuple[Array, Array]:
    return (
        comparer.mean_heat(seeded_choice(genuine, HEATMAP_PAIRS, seed), "Averaging genuine heatmaps"),
        comparer.mean_heat(seeded_choice(impostor, HEATMAP_PAIRS, seed), "Averaging impostor heatmaps"),
    )


def _worst(comparer: Comparer, keys: Array, scores: Array, *, lowest: bool) -> tuple[ScoredPair, ...]:
    """Pairs without features are left out: they are listed by their cause, and would fill the list."""
    space, sides = comparer.space, comparer.sides
    usable = np.flatnonzero(comparer.usable(keys))
    rows = usable[np.argsort(scores[usable] if lowest else -scores[usable], kind="stable")[:WORST_LISTED]]
    pairs = []
    for score, reference, probe in zip(scores[rows].tolist(), *space.sides(keys[rows]), strict=True):
        template = sides.references[reference]
        assert template is not None
        source = sides.probe_entries[reference] if space.unordered else template.current
        pairs.append(ScoredPair(score, sides.reference_names[reference], source, sides.probe_entries[probe]))
    return tuple(pairs)
