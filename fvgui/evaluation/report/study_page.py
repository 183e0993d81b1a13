"""A study as one HTML file, with a plot and a table for each sweep."""

from pathlib import Path

import numpy as np

from fvgui.domain.wording import percent
from fvgui.evaluation.report.charts import ALONE, DOT, Axis, Chart, Line, Series, rate_axis
from fvgui.evaluation.report.evaluation_page import matching_rows
from fvgui.evaluation.report.markup import section, table, write_page
from fvgui.evaluation.report.plots import inline_svg
from fvgui.evaluation.report.summary import describe_survey
from fvgui.evaluation.study import STUDY_RATE, Sweeps
from fvgui.evaluation.sweeps import Sweep, Trial

HEADER = ("Value", "EER", f"FNMR at FMR {percent(STUDY_RATE)}", "AUC")


def sweep_rows(study: Sweeps, sweep: Sweep) -> list[tuple[str, str, str, str]]:
    rows = []
    for label, trial in sweep.trials.items():
        outcome = study.outcomes[trial]
        fnmr = "too few pairs" if outcome.fnmr is None else percent(outcome.fnmr)
        rows.append(
            (
                f"{label} (default)" if trial == Trial() else label,
                percent(outcome.eer),
                fnmr,
                f"{outcome.auc:.5f}",
            )
        )
    return rows


def write_study_report(study: Sweeps, path: Path) -> None:
    sections = [
        section(sweep.title, inline_svg(_chart(study, sweep)), table(sweep_rows(study, sweep), HEADER))
        for sweep in study.sweeps
    ]
    settings = [
        ("Pairs", f"{study.genuine:,} genuine, {study.impostors:,} impostor"),
        ("Unusable images", f"{len(study.unusable):,}"),
        ("Seed", str(study.seed)),
        ("Model", study.model_hash),
    ]
    sections.append(
        section("Settings, where a sweep does not change them", table(settings + matching_rows()))
    )
    write_page(path, f"Study of {study.survey.folder.name}", describe_survey(study.survey), sections)


def _chart(study: Sweeps, sweep: Sweep) -> Chart:
    trials = list(sweep.trials.values())
    outcomes, places = [study.outcomes[trial] for trial in trials], np.arange(len(trials))
    series = [Series(HEADER[1], places, np.array([each.eer for each in outcomes]), ALONE, marker=DOT)]
    if outcomes[0].fnmr is not None:
        fnmrs = np.array([each.fnmr for each in outcomes])
        series.append(Series(HEADER[2], places, fnmrs, ALONE, Line.DASHED, marker=DOT))
    x = Axis(sweep.axis, -0.4, len(trials) - 0.6, dict(enumerate(sweep.trials)))
    y = rate_axis("Error rate", 0, max(one.y.max() for one in series))
    usual = trials.index(Trial()) if Trial() in trials else None
    return Chart(sweep.title, x, y, tuple(series), usual, "Default")
