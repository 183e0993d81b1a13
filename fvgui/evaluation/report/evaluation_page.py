"""An evaluation as one HTML file. It holds no finger image, so it can be passed on."""

from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from fvgui.domain.match import MatchSettings
from fvgui.domain.wording import glass_words
from fvgui.engine.views import pattern_picture
from fvgui.evaluation.report import charts
from fvgui.evaluation.report.markup import grey_image, heatmap, paragraph, plot, section, table, write_page
from fvgui.evaluation.report.summary import Rows, describe_survey, result_rows, setting_rows
from fvgui.evaluation.result import Evaluation

_MAX_LISTED = 200


def write_report(evaluation: Evaluation, path: Path) -> None:
    survey = evaluation.survey
    write_page(path, f"Evaluation of {survey.folder.name}", describe_survey(survey), _sections(evaluation))


def matching_rows() -> Rows:
    """The product's settings, which every result rests on."""
    rows = [
        (name.replace("_", " ").capitalize(), str(value)) for name, value in asdict(MatchSettings()).items()
    ]
    return [*rows, ("Program", f"fvgui {version('fvgui')}")]


def _sections(evaluation: Evaluation) -> Iterator[str]:
    yield section("Results", table(result_rows(evaluation)))
    yield section("Settings", table(setting_rows(evaluation) + matching_rows()))
    for make in charts.EVALUATION_CHARTS:
        if chart := make(evaluation):
            yield section(chart.title, plot(chart))
    for kind, heat in zip(("genuine", "impostor"), evaluation.heatmaps or (), strict=False):
        title = f"Mean heatmap of {kind} pairs"
        yield section(title, heatmap(heat, title))
    if pattern := evaluation.pattern:
        words = f"{glass_words(pattern)}. This is what {pattern.imprints} fingers have in common."
        yield section("The sensor's pattern", grey_image(pattern_picture(pattern), "Marks"), paragraph(words))
    for kind, pairs in (("genuine", evaluation.worst_genuine), ("impostor", evaluation.worst_impostor)):
        rows = [(f"{pair.score:.3f}", pair.reference_name, pair.probe.name) for pair in pairs]
        yield section(f"Worst {kind} pairs", table(rows, ("Score", "Reference", "Probe")), wide=True)
    for title, reasons in (
        ("Unusable images", evaluation.sides.unusable),
        ("Perhaps misfiled", evaluation.misfiled),
        ("Refused enrolments", evaluation.sides.refused),
        ("Skipped files", evaluation.survey.skipped),
    ):
        if reasons:
            yield section(
                f"{title} ({len(reasons):,})", table(list(reasons.items())[:_MAX_LISTED]), wide=True
            )
