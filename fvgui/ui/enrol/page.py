"""Takes a finger's samples, from files or from placements on a sensor, and enrols it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from fvgui.capture.source import Recording
from fvgui.domain.errors import FvguiError
from fvgui.domain.wording import counted
from fvgui.engine.pictures import veins_picture
from fvgui.people.enrol import Enrolment
from fvgui.people.policy.enrolment import AlreadyEnrolled, DuplicateFinger, EnrolmentRefused
from fvgui.station.draft import PLACEMENTS, EnrolmentDraft, Remark
from fvgui.station.events import DraftChanged, Enrolled, Event, Failed, LiveView
from fvgui.ui.context import Context, VaultContents
from fvgui.ui.enrol.form import EnrolForm
from fvgui.ui.enrol.sample_strip import SampleStrip
from fvgui.ui.enrol.slots import SampleSlot, left_out_text, placed_slots, read_slots, with_outcome
from fvgui.ui.enrol.steps import Step, advice, guest_name, live_hint, next_action
from fvgui.ui.page import Page
from fvgui.ui.widgets.basics import Panel, Text, column, row, split_row
from fvgui.ui.widgets.dialogs import confirm
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.messages import Notice


class EnrolPage(Page):
    """Collects samples of one finger from files or a sensor, and saves them under the form's label."""

    enrolled = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._was_presenting = context.is_presenting
        self.step = Step.PREPARING
        self.slots: list[SampleSlot] = []
        self._draft: EnrolmentDraft | None = None
        """While placements are taken or samples are saved. The form is then locked to its label."""
        self._takes_more = False
        """Whether one more file joins the images on show."""
        self._last_placement: int | None = None
        self.form = EnrolForm()
        self.notice, self.fault = Notice(), Notice(closable=False)
        self.view = FingerView("Finger to enrol")
        self.progress = Text(role="heading")
        self.strip = SampleStrip()
        self.template = FingerView("Finished template")
        self._lay_out()
        self.form.submitted.connect(self._submit)
        self.form.discard.clicked.connect(self._start_over)
        self.strip.remove_requested.connect(self._remove)
        context.live.event_arrived.connect(self._handle)
        context.live.view_changed.connect(self._show_view)
        context.source_changed.connect(self._start_over)
        context.contents_changed.connect(self._show_contents)
        context.audience_changed.connect(self._fit_audience)
        self._show_contents()

    def entered(self) -> None:
        self.form.name.setFocus()
        self._show()

    def left(self) -> None:
        self.context.live.set_task(None, is_paused=True)

    def open_paths(self, paths: list[Path]) -> None:
        """Reads images as samples.

        Single files add up. Several start anew, or two fingers could be joined.
        """

        def add(slots: list[SampleSlot]) -> None:
            self.slots, self._takes_more = self.slots + slots, is_one_file
            self.notice.say(left_out_text(slots), "warning")
            self._show()

        is_one_file = len(paths) == 1 and not paths[0].is_dir()
        people = self.context.people
        if not (is_one_file and self._takes_more):
            self._start_over()
        self.notice.say("Reading the images…")
        self.context.worker.submit(lambda: read_slots(people, paths), add, self.notice.show_error, "slots")

    def invite_guest(self) -> None:
        """Starts over, with the form filled in for the next guest."""
        self._start_over()
        self.form.name.setText(guest_name(self.context.contents))
        self.form.guest.setChecked(True)
        self.form.await_name()

    def _lay_out(self) -> None:
        stage, samples = Panel(), Panel("Samples")
        self._template_panel = Panel("Template")
        stage.body.setContentsMargins(8, 8, 8, 8)
        stage.body.addWidget(self.view)
        samples.header.addWidget(self.progress)
        samples.body.addWidget(self.strip)
        self._template_panel.body.addWidget(self.template)
        pictures = split_row({stage: 3, self._template_panel: 2})
        right = column(self.fault, self.notice, pictures, samples, spacing=12)
        right.setStretch(2, 1)
        self.setLayout(row(self.form, right, spacing=12))

    def _start_over(self) -> None:
        self.step = Step.PREPARING
        self.slots = []
        self._draft = None
        self._takes_more = False
        self.context.worker.drop("slots")
        self.template.show_picture(None)
        self.notice.clear()
        self._show()

    def _show_contents(self) -> None:
        context = self.context
        self.form.show_contents(VaultContents() if context.is_presenting else context.contents)
        self._show()

    def _fit_audience(self) -> None:
        if self._was_presenting != self.context.is_presenting:
            self._was_presenting = self.context.is_presenting
            self.form.name.clear()
            self.form.guest.setChecked(False)
            self._start_over()
            self._show_contents()

    def _show(self) -> None:
        context, form, step = self.context, self.form, self.step
        usable = sum(not slot.problem for slot in self.slots)
        is_busy = step in (Step.PLACING, Step.SAVING)
        is_open = step in (Step.PREPARING, Step.PLACING)
        if self.is_in_front:
            context.live.set_task(self._draft if step is Step.PLACING else None)
        form.lock(is_busy)
        form.guest.setChecked(form.guest.isChecked() or context.is_presenting)
        form.guest.setDisabled(is_busy or context.is_presenting)
        form.advice.setText(advice(step, context.source is not None))
        verb, is_possible = next_action(step, context.source is not None, self._has_samples())
        form.submit.setText(verb)
        form.submit.setAccessibleName(verb)
        form.submit.setEnabled(is_possible and context.contents.engine is not None)
        form.discard.setEnabled(step is Step.PLACING or (is_open and bool(self.slots)))
        self._template_panel.setVisible(step is Step.DONE)
        self.strip.show_slots(self.slots, 0 if step is Step.DONE else PLACEMENTS, is_open)
        if context.source:
            self.progress.setText(f"{len(self.slots)} of {PLACEMENTS}")
            self._show_view(context.live.view)
        else:
            # Whether they are of one finger is known only once they are compared.
            told = "enrolled" if step is Step.DONE else "show a finger"
            self.progress.setText(f"{usable} of {len(self.slots)} {told}" if self.slots else "")
            self.view.set_placeholder("Open images of one finger, or drop them here")
            kept = [slot for slot in self.slots if not slot.problem] or self.slots
            self.view.show_picture(kept[-1].picture if kept else None)
            self.view.show_hint("")
            self._show_fault(None)

    def _has_samples(self) -> bool:
        """Whether there are enough samples to save. Of files or a recording, one is enough."""
        source = self.context.source
        needed = PLACEMENTS if source and not isinstance(source, Recording) else 1
        return self.step is not Step.DONE and sum(bool(slot.sample) for slot in self.slots) >= needed

    def _show_view(self, view: LiveView) -> None:
        if not self.is_in_front:
            return
        self.view.show_picture(view.drawing.frame if view.drawing else None)
        self.view.set_placeholder("No picture from the sensor")
        self._show_fault(view.fault)
        self.view.show_hint(live_hint(self.step, view, bool(self.slots), self._last_placement))

    def _show_fault(self, fault: str | None) -> None:
        is_under_way = self.slots and self.step is Step.PLACING
        if fault and is_under_way:
            fault += " The samples so far are kept."
        self.fault.say(fault or "", "warning")

    def _submit(self) -> None:
        context = self.context
        try:
            label = self.form.label()
        except FvguiError as error:
            self.notice.say(str(error) if self.form.name.text() else "Type the person's name first.", "bad")
            self.form.await_name()
            return
        if self._draft:
            self._save(self._draft)
        elif self._has_samples():
            self._save(
                EnrolmentDraft(label, samples=tuple(slot.sample for slot in self.slots if slot.sample))
            )
        elif label.finger in context.contents.fingers_of(label.person, label.is_guest):
            # Asked now, and not after five placements that may then be for nothing.
            draft = EnrolmentDraft(label, replace=True, only_if_same=True)
            self._confirm_replacing(AlreadyEnrolled(label), lambda: self._start_placing(draft))
        else:
            self._start_placing(EnrolmentDraft(label))

    def _start_placing(self, draft: EnrolmentDraft) -> None:
        self._start_over()
        self.context.replay()
        self.step, self._draft = Step.PLACING, draft
        self._show()

    def _handle(self, event: Event) -> None:
        if isinstance(event, DraftChanged) and event.draft is self._draft:
            self.slots, self._last_placement = placed_slots(event.draft), event.number
            if event.remark is Remark.COMPLETE:
                self.step = Step.SAVING
            self.notice.say(
                "" if event.remark in (Remark.KEPT, Remark.COMPLETE) else f"{event.remark}.", "warning"
            )
            self._show()
        elif isinstance(event, Enrolled):
            self._saved(event.draft, event.enrolment)
        elif isinstance(event, Failed) and isinstance(event.task, EnrolmentDraft):
            self._not_saved(event.task, event.error)

    def _remove(self, index: int) -> None:
        if self._draft:
            self._draft.remove(index)
        self.slots = self.slots[:index] + self.slots[index + 1 :]
        self.notice.say(left_out_text(self.slots), "warning")
        self._show()

    def _save(self, draft: EnrolmentDraft) -> None:
        people = self.context.people
        self.step, self._draft, self._takes_more = Step.SAVING, draft, False
        self.slots = self.slots or placed_slots(draft)
        self.notice.clear()
        self._show()
        self.context.worker.submit(
            lambda: draft.save(people), partial(self._saved, draft), partial(self._not_saved, draft)
        )

    def _saved(self, draft: EnrolmentDraft, enrolment: Enrolment) -> None:
        self.context.vault_changed.emit()
        if draft is self._draft:
            self.step = Step.DONE
            self.slots = with_outcome(self.slots, enrolment)
            self._draft = None
            self.template.show_picture(veins_picture(enrolment.template.features))
            done = f"Enrolled {enrolment.summary.label} from {counted(len(enrolment.kept), 'sample')}."
            problems = left_out_text(self.slots)
            self.notice.say(f"{done}\n{problems}".strip(), "warning" if problems else "good")
            # The next person must not become a guest by oversight, and be lost on closing.
            self.form.guest.setChecked(False)
            self._show()
            self.form.await_name()
            self.enrolled.emit()

    def _not_saved(self, draft: EnrolmentDraft, error: Exception) -> None:
        context = self.context
        context.vault_changed.emit()
        if draft is self._draft:
            if context.source is None:
                self.step, self._draft = Step.PREPARING, None
            elif isinstance(error, EnrolmentRefused):
                self._start_over()  # Or the next name that is typed would get this finger.
            else:
                self.step = Step.PLACING
            self._show()
        if context.is_presenting and isinstance(error, DuplicateFinger):
            # The audience is not told whose it is, and a guest must not take over a member's finger.
            self.notice.say("This finger is already enrolled. Try it on Verify, or use another.", "bad")
            return
        self.notice.say(f"Not enrolled. {error}", "bad")
        if isinstance(error, AlreadyEnrolled):
            self._confirm_replacing(
                error, lambda: self._save(replace(draft, replace=True, only_if_same=False))
            )
        elif isinstance(error, DuplicateFinger):
            confirm(
                self,
                "Enrol the same finger twice?",
                f"{error} If you also enrol it as {draft.label}, a search may give either name.",
                "Enrol anyway",
                lambda: self._save(replace(draft, allow_duplicate=True)),
            )

    def _confirm_replacing(self, taken: AlreadyEnrolled, then: Callable[[], object]) -> None:
        text = f"{taken} Replacing it erases its images and all that it has learned."
        title = "Replace it by other veins?" if taken.veins_differ else "Replace the enrolled finger?"
        confirm(self, title, text, "Replace", then)
