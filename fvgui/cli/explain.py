"""The figure and the patch scores that `compare` writes on request."""

import argparse

from fvgui.cli.options import check_destinations
from fvgui.cli.output import tell
from fvgui.domain.errors import FvguiError
from fvgui.domain.sample import Sample, Unusable
from fvgui.domain.verdict import Verdict
from fvgui.engine.pipeline import Engine
from fvgui.workflow.inspection import Choice, inspect_verdict, write_patches


def write_explanation(
    args: argparse.Namespace, engine: Engine, reference: Sample | Unusable, verdict: Verdict
) -> None:
    check_destinations(args.figure, args.patches)
    for output in filter(None, (args.figure, args.patches)):
        if output.exists() and any(output.samefile(image) for image in (args.reference, args.probe)):
            raise FvguiError(f"Cannot write {output}: it is one of the two images.")
    if verdict.match is None or isinstance(reference, Unusable):
        tell("Nothing was compared, so nothing was written.")
        return
    if args.figure:
        from fvgui.ui.system_libraries import check_qt_can_load

        check_qt_can_load()
        from fvgui.ui.analyse.figure import start_without_display, write_figure
        from fvgui.ui.analyse.stages import draw

        start_without_display()
        names = Choice.of_file(args.reference).name, Choice.of_file(args.probe).name
        write_figure(draw(inspect_verdict(engine, verdict, *names, reference)), args.figure)
    if args.patches:
        write_patches(verdict.match, args.patches)
