"""The patch paper's experiments, as a list of evaluations. Each sweep changes one setting at a time."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from fvgui.baselines.settings import Settings
from fvgui.datasets.progress import SILENT, Progress
from fvgui.datasets.survey import Survey
from fvgui.domain.errors import FvguiError
from fvgui.engine.pipeline import Engine
from fvgui.evaluation.evaluate import evaluate_each
from fvgui.evaluation.methods import load_method
from fvgui.evaluation.options import Options, method_name
from fvgui.evaluation.result import Evaluation
from fvgui.evaluation.sweeps import Sweep
from fvgui.evaluation.training_set import halves


@dataclass(frozen=True)
class Trial:
    """One value of one sweep."""

    sweep: Sweep
    value: str
    evaluation: Evaluation
    is_default: bool


def run_study(
    engine: Engine,
    survey: Survey,
    sweeps: Sequence[Sweep],
    options: Options,
    progress: Progress = SILENT,
    processes: int | None = None,
    training: Survey | None = None,
) -> list[Trial]:
    """Measures each value of the sweeps on the same pairs. All else is as in `options`.

    If a trial's method can learn and there is no `training`, half of the people are kept for that.
    """
    usual = load_method(options.features, engine, options.settings).settings

    def departing(settings: Settings) -> Settings:
        """Without what is usual anyway, so that two sweeps share the trial that they have in common."""
        changes = {name: value for name, value in settings.given.items() if value != usual.get(name)}
        return replace(options.settings, **changes)

    wanted = [
        (sweep, value, departing(settings))
        for sweep in sweeps
        for value, settings in sweep.values.items()
        if set(settings.given) <= set(usual)
    ]
    if not wanted:
        raise FvguiError(f"{method_name(options.features)} has none of the settings that those sweeps vary.")
    distinct = list(dict.fromkeys(settings for _, _, settings in wanted))
    if training is None and any(load_method(options.features, engine, each).can_fit for each in distinct):
        training, survey = halves(survey, options.seed)
    choices = [replace(options, settings=settings, is_brief=True) for settings in distinct]
    found: dict[Settings, Evaluation] = {}

    def report(stage: str, done: int, total: int) -> None:
        progress.report(f"Trial {len(found) + 1} of {len(distinct)}. {stage}", done, total)

    counting = replace(progress, report=report)
    with closing(evaluate_each(engine, survey, choices, counting, processes, training)) as evaluations:
        for settings, evaluation in zip(distinct, evaluations, strict=True):
            if isinstance(evaluation, FvguiError):
                raise evaluation
            found[settings] = evaluation
    return [
        Trial(
            sweep, value, replace(found[settings], name=f"{sweep.name} {value}"), settings == options.settings
        )
        for sweep, value, settings in wanted
    ]
