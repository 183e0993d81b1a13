"""A study as tables, and as one HTML file with a plot for each sweep."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from fvgui.evaluation.report.charts import ALONE, DOT, Axis, Chart, Line, Series, rate_axis
from fvgui.evaluation.report.evaluation_page import settings_section
from fvgui.evaluation.report.markup import paragraph, section, table, write_page
from fvgui.evaluation.report.measures import measures_of
from fvgui.evaluation.report.plots import inline_svg
from fvgui.evaluation.report.summary import describe
from fvgui.evaluation.report.tables import STRICT_FNMR, Table, figure_table
from fvgui.evaluation.study import Trial
from fvgui.evaluation.sweeps import Sweep

KEYS = "eer", STRICT_FNMR, "auc", "d_prime"


def by_sweep(trials: Sequence[Trial]) -> Iterator[tuple[Sweep, list[Trial]]]:
    return ((sweep, list(own)) for sweep, own in groupby(trials, lambda trial: trial.sweep))


def sweep_table(trials: Sequence[Trial]) -> Table:
    names = [f"{trial.value} (default)" if trial.is_default else trial.value for trial in trials]
    return figure_table([trial.evaluation for trial in trials], KEYS, names)


def write_study_report(trials: Sequence[Trial], path: Path) -> None:
    sections = []
    for sweep, own in by_sweep(trials):
        figures, finding = sweep_table(own), paragraph(f"The paper: {sweep.finding}")
        plot = inline_svg(_chart(sweep, own))
        sections.append(section(sweep.title, finding, plot, table(figures.rows, figures.header)))
    usual = next((trial for trial in trials if trial.is_default), trials[0]).evaluation
    sections.append(settings_section(usual, "Settings, where a sweep does not change them"))
    write_page(path, f"Study of {usual.survey.folder.name}", f"Tested on {describe(usual)}", sections)


def _chart(sweep: Sweep, trials: Sequence[Trial]) -> Chart:
    places, series = np.arange(len(trials)), []
    for key, line in (("eer", Line.SOLID), (STRICT_FNMR, Line.DASHED)):
        rates = [measures_of(trial.evaluation)[key] for trial in trials]
        if rates[0].value is not None:
            values = np.array([rate.value for rate in rates])
            series.append(Series(rates[0].label, places, values, ALONE, line, marker=DOT))
    x = Axis(sweep.axis, -0.4, len(trials) - 0.6, {n: trial.value for n, trial in enumerate(trials)})
    y = rate_axis("Error rate", 0, max(one.y.max() for one in series))
    usual = next((place for place, trial in enumerate(trials) if trial.is_default), None)
    return Chart(sweep.title, x, y, tuple(series), usual, "Default")
