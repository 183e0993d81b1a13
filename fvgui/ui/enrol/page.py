"""Takes a finger's samples, from files or from placements on a sensor, and enrols it."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from PySide6.QtCore import Signal

from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.ui.enrol.draft import Entry, left_out_text, placed_entries, read_entries, with_outcome
from fvgui.ui.enrol.form import EnrolForm
from fvgui.ui.enrol.sample_strip import SampleStrip
from fvgui.ui.enrol.saving import Request, Saver, confirm_replacing
from fvgui.ui.enrol.steps import Step, advice, live_hint, next_action
from fvgui.ui.page import Page
from fvgui.ui.pictures import Picture
from fvgui.ui.station import Contents, Station
from fvgui.ui.widgets.basics import Panel, Text, column, row
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.messages import Notice
from fvgui.workflow.live.enrolment import PLACEMENTS, Outcome, Placements
from fvgui.workflow.live.view import LiveEvent, LiveView, Placed
from fvgui.workflow.people.enrol import Enrolment
from fvgui.workflow.wording import counted


class EnrolPage(Page):
    enrolled = Signal()

    def __init__(self, station: Station) -> None:
        super().__init__(station)
        self._station = station
        self._was_presenting = station.is_presenting
        self.step = Step.PREPARING
        self.entries: list[Entry] = []
        self._placements: Placements | None = None
        self._request: Request | None = None
        self._last_placement: int | None = None
        self._to_replace: Label | None = None
        self._draft = object()
        """Replaced on starting over, so that an answer about earlier samples can be told apart."""
        self._saver = Saver(station, self)
        self.form = EnrolForm()
        self.notice, self.fault = Notice(), Notice(closable=False)
        self.view = FingerView("Finger to enrol")
        self.progress = Text(role="heading")
        self.strip = SampleStrip()
        self.template = FingerView("Finished template", "Made from the samples", is_slot=True)
        self._lay_out()
        self.form.submitted.connect(self._submit)
        self.form.discard.clicked.connect(self._start_over)
        self.strip.remove_requested.connect(self._remove)
        self._saver.started.connect(self._saving)
        self._saver.saved.connect(self._saved)
        self._saver.refused.connect(self._refused)
        station.source_changed.connect(self._start_over)
        station.contents_changed.connect(self._show_contents)
        station.audience_changed.connect(self._fit_audience)
        self._show_contents()

    def entered(self) -> None:
        self._station.live.happened.connect(self._handle)
        self._station.live.viewed.connect(self._show_view)
        self.form.name.setFocus()
        self._show()

    def left(self) -> None:
        self._station.live.happened.disconnect(self._handle)
        self._station.live.viewed.disconnect(self._show_view)

    def open_paths(self, paths: list[Path]) -> None:
        if self.step is not Step.PREPARING:
            self._start_over()
        registry, draft, so_far = self._station.registry, self._draft, len(self.entries)

        def add(entries: list[Entry]) -> None:
            if draft is self._draft and self.step is Step.PREPARING:
                self.entries = self.entries + entries
                self.notice.say(left_out_text(entries), "warning")
                self._show()

        self.notice.say("Reading the images…")
        self._station.worker.submit(
            lambda: read_entries(registry, paths, so_far), add, self.notice.show_error
        )

    def invite_guest(self) -> None:
        self._start_over()
        names = (f"Guest {number}" for number in count(1))
        self.form.name.setText(next(name for name in names if not self._station.contents.fingers_of(name)))
        self.form.guest.setChecked(True)
        self.form.await_name()

    def _lay_out(self) -> None:
        stage, samples, template = Panel(), Panel("Samples"), Panel("Template")
        stage.body.setContentsMargins(8, 8, 8, 8)
        stage.body.addWidget(self.view)
        samples.header.addWidget(self.progress)
        samples.body.addWidget(self.strip)
        self.template.setFixedSize(176, 110)
        template.body.addWidget(self.template)
        template.setFixedWidth(206)
        right = column(self.fault, self.notice, stage, row(samples, template, spacing=12), spacing=12)
        right.setStretch(2, 1)
        self.setLayout(row(self.form, right, spacing=12))

    def _start_over(self) -> None:
        self.step, self.entries, self._draft = Step.PREPARING, [], object()
        self._placements = self._request = self._to_replace = None
        self.template.show_picture(None)
        self.notice.clear()
        self._show()

    def _show_contents(self) -> None:
        station = self._station
        self.form.show_contents(Contents() if station.is_presenting else station.contents)
        self._show()

    def _fit_audience(self) -> None:
        if self._was_presenting != self._station.is_presenting:
            self._was_presenting = self._station.is_presenting
            self.form.name.clear()
            self.form.guest.setChecked(False)
            self._start_over()
            self._show_contents()

    def _show(self) -> None:
        station, form, step = self._station, self.form, self.step
        usable = sum(not entry.problem for entry in self.entries)
        is_busy, is_open = step in (Step.PLACING, Step.SAVING), step in (Step.PREPARING, Step.PLACING)
        form.lock(is_busy)
        form.guest.setChecked(form.guest.isChecked() or station.is_presenting)
        form.guest.setDisabled(is_busy or station.is_presenting)
        form.advice.setText(advice(step, station.source is not None))
        verb, is_possible = next_action(step, station.source is not None, self._has_samples())
        form.submit.setText(verb)
        form.submit.setAccessibleName(verb)
        form.submit.setEnabled(is_possible and station.contents.engine is not None)
        form.discard.setEnabled(step is Step.PLACING or (is_open and bool(self.entries)))
        self.strip.show_entries(self.entries, 0 if step is Step.DONE else PLACEMENTS, is_open)
        if station.source:
            self.progress.setText(f"{len(self.entries)} of {PLACEMENTS}")
            self._show_view(station.live.view)
        else:
            self.progress.setText(f"{usable} of {len(self.entries)} usable" if self.entries else "")
            self.view.set_placeholder("Open images of one finger, or drop them here")
            kept = [entry for entry in self.entries if not entry.problem] or self.entries
            self.view.show_picture(kept[-1].picture if kept else None)
            self.view.show_hint("")
            self._show_fault(None)

    def _has_samples(self) -> bool:
        """Enough to save. Files and recordings cannot be asked for more than they hold."""
        source = self._station.source
        needed = PLACEMENTS if source and not source.path else 1
        return self.step is not Step.DONE and sum(bool(entry.sample) for entry in self.entries) >= needed

    def _show_view(self, view: LiveView) -> None:
        self.view.show_picture(view.drawing.frame if view.drawing else None)
        self.view.set_placeholder("No picture from the sensor")
        self._show_fault(view.fault)
        self.view.show_hint(live_hint(self.step, view, bool(self.entries), self._last_placement))

    def _show_fault(self, fault: str | None) -> None:
        is_under_way = self.entries and self.step is Step.PLACING
        self.fault.say(
            f"{fault} The samples so far are kept." if fault and is_under_way else fault or "", "warning"
        )

    def _submit(self) -> None:
        station = self._station
        try:
            label = self.form.label()
        except FvguiError as error:
            self.notice.say(str(error) if self.form.name.text() else "Type the person's name first.", "bad")
            self.form.await_name()
            return
        if self._has_samples():
            samples = [entry.sample for entry in self.entries if entry.sample]
            is_guest, replaces = self.form.guest.isChecked(), label == self._to_replace
            self._saver.save(Request(station.registry, label, samples, station.origin, is_guest, replaces))
        elif label.finger in station.contents.fingers_of(label.person) and not self.form.guest.isChecked():
            # Asked now, and not after five placements that may then be for nothing.
            confirm_replacing(self, label, lambda: self._start_placing(to_replace=label))
        else:
            self._start_placing()

    def _start_placing(self, to_replace: Label | None = None) -> None:
        if engine := self._station.contents.engine:
            if self.step is Step.DONE or self._placements is None:
                self._start_over()
                self._placements = Placements(engine)
            self._station.replay()
            self.step, self._to_replace = Step.PLACING, to_replace
            self.notice.clear()
            self._show()

    def _handle(self, event: LiveEvent) -> None:
        if isinstance(event, Placed) and self.step is Step.PLACING:
            self._last_placement = event.placement
            self._change_placements(lambda placements: placements.add(event.sample))

    def _remove(self, index: int) -> None:
        if self._placements:
            self._change_placements(lambda placements: placements.remove(index))
        else:
            self.entries = self.entries[:index] + self.entries[index + 1 :]
            self.notice.say(left_out_text(self.entries), "warning")
            self._show()

    def _change_placements(self, change: Callable[[Placements], Outcome | None]) -> None:
        def show(result: tuple[Outcome | None, list[Entry]]) -> None:
            if placements is self._placements and self.step in (Step.PLACING, Step.PREPARING):
                outcome, self.entries = result
                is_trouble = outcome not in (None, Outcome.KEPT, Outcome.COMPLETE)
                self.notice.say(f"{outcome}." if is_trouble else "", "warning")
                self._show()
                if outcome is Outcome.COMPLETE and self.step is Step.PLACING:
                    self._submit()

        if placements := self._placements:
            self._station.worker.submit(lambda: (change(placements), placed_entries(placements)), show)

    def _saving(self, request: Request) -> None:
        self.step, self._request = Step.SAVING, request
        self.notice.clear()
        self._show()

    def _saved(self, request: Request, enrolment: Enrolment, picture: Picture) -> None:
        if request is self._request:
            self.step, self.entries = Step.DONE, with_outcome(self.entries, enrolment)
            self.template.show_picture(picture)
            done = f"Enrolled {enrolment.card.label} from {counted(len(enrolment.kept), 'sample')}"
            done += " as a guest." if request.is_guest else "."
            problems = left_out_text(self.entries)
            self.notice.say(f"{done}\n{problems}".strip(), "warning" if problems else "good")
            # The next person must not become a guest by oversight, and be lost on closing.
            self.form.guest.setChecked(False)
            self._show()
            self.form.await_name()
            self.enrolled.emit()

    def _refused(self, request: Request, message: str) -> None:
        if request is self._request:
            self.step = Step.PREPARING
            self._show()
        self.notice.say(message, "bad")
