"""Inspect: why one pair matched or did not."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from fvgui.datasets.short_names import short_name
from fvgui.domain.person import Label
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Verdict
from fvgui.evaluation.failures import PairSeries
from fvgui.evaluation.inspection import (
    Choice,
    Inspection,
    inspect_pair,
    inspect_verdict,
    owners_in,
    write_patches,
)
from fvgui.evaluation.report.figure import write_figure
from fvgui.evaluation.report.stages import StagePictures, draw
from fvgui.ui.analyse.exports import export_button, when_permitted
from fvgui.ui.analyse.pair_bar import PairBar
from fvgui.ui.analyse.stage_grid import StageGrid
from fvgui.ui.analyse.step_bar import StepBar
from fvgui.ui.analyse.trial_panel import TrialPanel
from fvgui.ui.context import Context
from fvgui.ui.widgets.basics import boxed, button, column, row
from fvgui.ui.widgets.file_dialogs import choose_files
from fvgui.ui.widgets.messages import Banner, EmptyState
from fvgui.ui.wording import local_time

_JOB = "inspect"
_START = (
    "Choose two images, or drop them here.\n"
    "The reference can also be an enrolled finger, and Attempts has the latest from Verify."
)


class InspectTab(QWidget):
    """Shows every stage of one comparison, and lets other match settings be tried on it."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._reference: Choice | None = None
        self._probe: Choice | None = None
        self._attempt: Verdict | None = None
        self.stages: StagePictures | None = None
        self._is_busy = False
        exports = dict.fromkeys(("figure.png", "figure.svg", "figure.pdf"), self.export_figure)
        export = export_button(self, exports | {"patch-scores.csv": self.export_patches})
        self.bar = PairBar(context, export)
        self.notice = Banner(self)
        self.empty = EmptyState(
            "analyse", "", "", button("Open images…", self._ask_images, "image", "primary")
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._pair_row = row(spacing=10)
        self._stack.addWidget(boxed(self._pair_row))
        self.steps = StepBar()
        self.steps.stepped.connect(self.show_scored)
        self.setLayout(column(self.steps, self._stack))
        self.bar.reference_chosen.connect(lambda choice: self.show_pair(choice, self._probe))
        self.bar.probe_chosen.connect(lambda choice: self.show_pair(self._reference, choice))
        self.bar.attempt_chosen.connect(self.show_attempt)
        self.bar.failed.connect(self.notice.show_error)
        self.show_pair(None, None)

    # These two are built when first needed. With the rest of the page, they would hold up the window.
    @cached_property
    def grid(self) -> StageGrid:
        grid = StageGrid(self._pair_row.parentWidget())
        self._pair_row.insertWidget(0, grid)
        return grid

    @cached_property
    def trial(self) -> TrialPanel:
        trial = TrialPanel()
        trial.changed.connect(self._try_settings)
        self._pair_row.addWidget(trial)
        return trial

    def open_images(self, paths: list[Path]) -> None:
        """Opens two images as a pair. One alone is the probe, or the reference if there is none yet."""
        choices = [Choice.of_file(path) for path in paths]
        if len(choices) > 1:
            self.show_pair(*choices[:2])
        elif choices and self._reference:
            self.show_pair(self._reference, choices[0])
        elif choices:
            self.show_pair(choices[0], self._probe)
        if len(choices) > 2:
            self.notice.say(f"Inspect compares two images, so it took the first two of {len(choices)}.")

    def show_pair(self, reference: Choice | None, probe: Choice | None) -> None:
        """Compares two images or fingers. While one is missing, it asks for that one."""
        self._choose(reference, probe, None)
        if reference and probe:
            people = self._context.people
            self._load(lambda: inspect_pair(people, reference, probe))
        elif reference or probe:
            self._show_nothing(
                f"Now choose the {'probe' if reference else 'reference'}", "Or drop an image here."
            )
        else:
            self._show_nothing("See why two fingers matched, or did not", _START)

    def show_scored(self, pairs: PairSeries, place: int) -> None:
        """Shows one of an evaluation's pairs, with buttons that step to the others."""
        pair = pairs[place]
        focused = self.focusWidget()
        reference = Choice(pair.reference.name, pair.template or pair.reference, pair.reference.owners)
        self.show_pair(reference, Choice(pair.probe.name, pair.probe))
        self.steps.show_place(pairs, place)
        if focused and focused.isEnabled() and self.steps.isAncestorOf(focused):
            focused.setFocus()

    def show_attempt(self, verdict: Verdict) -> None:
        """Shows an attempt as it was decided, even if the template has learned since."""
        name = str(verdict.label or "Closest enrolled finger")
        probe_name = short_name(Path(verdict.origin.detail)) if verdict.origin.detail else "Attempt"
        probe_name += f", {local_time(verdict.time, seconds=True).split()[-1]}"
        source = verdict.label or verdict.reference
        owners = owners_in(verdict)
        probe = Choice(probe_name, verdict.probe, owners) if isinstance(verdict.probe, Sample) else None
        self.trial.restore_defaults()
        self._choose(Choice(name, source, owners) if source else None, probe, verdict)
        self._load(lambda: inspect_verdict(verdict, name, probe_name))

    def follow_vault(self) -> None:
        """Compares the pair again, so that a new threshold shows and what was erased leaves the screen."""
        if self._attempt is None:
            self.show_pair(*(_if_lasting(choice) for choice in (self._reference, self._probe)))

    def drop_erased_attempt(self) -> None:
        """Clears the attempt on show if its person has been erased."""
        if self._attempt and self._attempt.time not in {each.time for each in self._context.recent()}:
            self.show_pair(None, None)

    def export_figure(self, path: Path) -> None:
        self._export(path, write_figure)

    def export_patches(self, path: Path) -> None:
        self._export(path, lambda stages, path: write_patches(stages.inspection.match, path))

    def _choose(self, reference: Choice | None, probe: Choice | None, attempt: Verdict | None) -> None:
        self._reference, self._probe, self._attempt = reference, probe, attempt
        self._is_busy = False
        self._context.worker.drop(_JOB)
        self.steps.show_place(None)
        self.notice.clear()
        self.bar.show_names(reference.name if reference else "", probe.name if probe else "")

    def _load(self, inspect: Callable[[], Inspection], earlier: StagePictures | None = None) -> None:
        people, variant, self._is_busy = self._context.people, self.trial.variant, True
        self._context.worker.submit(
            lambda: draw(inspect().varied(people.engine, variant), earlier),
            self._show,
            self._failed,
            _JOB,
        )

    def _try_settings(self) -> None:
        # One at a time, then the newest: dropping the one under way would show nothing while a slider moves.
        stages = self.stages
        if stages and not self._is_busy and stages.inspection.variant != self.trial.variant:
            self._load(lambda: stages.inspection, stages)

    def _show(self, stages: StagePictures) -> None:
        self._is_busy, self.stages = False, stages
        self.grid.show_stages(stages)
        self.trial.show_scores(stages)
        self.bar.export.setEnabled(True)
        self._stack.setCurrentIndex(1)
        self._try_settings()

    def _failed(self, error: Exception) -> None:
        self._is_busy = False
        self._show_nothing("This pair cannot be shown", str(error))

    def _show_nothing(self, title: str, text: str) -> None:
        if self.stages:
            self.stages = None
            self.grid.show_stages(None)
            self.trial.finger.show_picture(None)
        self.empty.say(title, text)
        self.bar.export.setEnabled(False)
        self._stack.setCurrentIndex(0)

    def _ask_images(self) -> None:
        self.open_images(choose_files(self, "Open one or two images"))

    def _export(self, path: Path, write: Callable[[StagePictures, Path], None]) -> None:
        if (stages := self.stages) is None:
            return
        copies, owners = self._context.people.copies, stages.inspection.owners

        def save() -> None:
            self._context.worker.submit(
                lambda: copies.export_file(path, owners, partial(write, stages)),
                lambda _: self.notice.say(f"Saved {path}", "good"),
                self.notice.show_error,
            )

        when_permitted(self._context, self, owners, save)


def _if_lasting(choice: Choice | None) -> Choice | None:
    """Keeps a choice only if it can be read again: a file or an enrolled finger."""
    return choice if choice and isinstance(choice.source, Path | Label) else None
