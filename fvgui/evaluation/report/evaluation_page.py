"""One result or several, as one HTML file. It holds no finger image, so it can be passed on."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from fvgui.baselines.settings import title_of
from fvgui.domain.wording import glass_words
from fvgui.engine.views import pattern_picture
from fvgui.evaluation.comparison import Comparison
from fvgui.evaluation.failures import Failures
from fvgui.evaluation.report.charts import charts_of
from fvgui.evaluation.report.markup import (
    grey_image,
    heatmap,
    paragraph,
    part_heading,
    section,
    table,
    write_page,
)
from fvgui.evaluation.report.measures import result_rows, setting_rows
from fvgui.evaluation.report.plots import inline_svg
from fvgui.evaluation.report.summary import (
    BREAKDOWNS,
    CHANCE_METHOD,
    PART_HEADER,
    describe,
    difference_lines,
    named_files,
    part_cells,
)
from fvgui.evaluation.report.tables import cause_words, error_words, result_table, score_text
from fvgui.evaluation.result import Evaluation, Result

_MAX_LISTED, _MAX_PARTS, _WORST_LISTED = 200, 40, 20


def write_report(comparison: Comparison, path: Path) -> None:
    first, *others = results = comparison.results
    if not others:
        write_page(path, f"Evaluation of {first.name}", describe(first), _sections(first))
        return
    sections = list(overview(comparison))
    for result in results:
        sections += [part_heading(f"{result.name}: {describe(result)}"), *_sections(result)]
    write_page(path, "Side by side", ", ".join(result.name for result in results), sections)


def overview(comparison: Comparison) -> Iterator[str]:
    """Yields the HTML sections with the figures and the plots."""
    first, *others = comparison.results
    if others:
        figures = result_table(comparison)
        yield section("Results", table(figures.rows, figures.header), wide=True)
        lines = map(paragraph, [*difference_lines(comparison), CHANCE_METHOD])
        yield section("More than chance?", *lines, wide=True)
    else:
        yield section("Results", table(result_rows(first)))
    for chart in charts_of(comparison.results).values():
        yield section(chart.title, inline_svg(chart))


def settings_section(evaluation: Evaluation, title: str = "Settings") -> str:
    """All that a result rests on, the method's defaults too."""
    usual = {title_of(name): str(value) for name, value in evaluation.settings.items()}
    rows = dict(setting_rows(evaluation)) | usual | {"Program": f"fvgui {version('fvgui')}"}
    return section(title, table(rows.items()))


def _sections(result: Result) -> Iterator[str]:
    figures, *plots = overview(Comparison((result,), ()))
    yield figures
    if isinstance(result, Evaluation):
        yield settings_section(result)
    yield from plots
    if isinstance(result, Evaluation):
        yield from _details(result)


def _details(evaluation: Evaluation) -> Iterator[str]:
    for kind, heat in zip(("genuine", "impostor"), evaluation.heatmaps or (), strict=False):
        title = f"Mean heatmap of {kind} pairs"
        yield section(title, heatmap(heat, title))
    if pattern := evaluation.pattern:
        words = f"{glass_words(pattern)}. This is what {pattern.imprints} fingers have in common."
        yield section("The sensor's pattern", grey_image(pattern_picture(pattern), "Marks"), paragraph(words))
    for kind, parts in evaluation.breakdown.items():
        title = BREAKDOWNS[kind]
        if len(parts) > _MAX_PARTS:
            title += f" (the first {_MAX_PARTS} of {len(parts):,})"
        yield section(title, table(map(part_cells, parts[:_MAX_PARTS]), PART_HEADER), wide=True)
    failures = Failures(evaluation)
    for kind, chosen in (("genuine", failures.table.is_genuine), ("impostor", ~failures.table.is_genuine)):
        pairs = map(failures.pair, failures.worst_first(chosen, _WORST_LISTED))
        rows = [
            (score_text(p.score), p.reference.name, p.probe.name, error_words(p), cause_words(p))
            for p in pairs
        ]
        header = "Score", "Reference", "Probe", "Outcome", "Cause"
        yield section(f"Worst {kind} pairs", table(rows, header), wide=True)
    for title, reasons in (named_files(evaluation) | {"Skipped": evaluation.survey.skipped}).items():
        if reasons:
            yield section(
                f"{title} ({len(reasons):,})", table(list(reasons.items())[:_MAX_LISTED]), wide=True
            )
