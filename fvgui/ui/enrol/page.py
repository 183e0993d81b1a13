"""Takes a finger's samples, from files or from placements on a sensor, and enrols it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from fvgui.capture.source import Recording
from fvgui.domain.errors import FvguiError
from fvgui.domain.wording import counted
from fvgui.engine.pictures import Picture, veins_picture
from fvgui.people.enrol import Enrolment
from fvgui.people.policy.enrolment import AlreadyEnrolled, DuplicateFinger, EnrolmentRefused
from fvgui.station.draft import PLACEMENTS, EnrolmentDraft, Remark
from fvgui.station.events import Enrolled, Event, Failed
from fvgui.station.guide.enrolling import EnrolState, Step
from fvgui.ui.context import Context
from fvgui.ui.enrol.form import EnrolForm
from fvgui.ui.enrol.sample_strip import SampleStrip
from fvgui.ui.enrol.slots import SampleSlot, left_out_text, read_slots, with_outcome
from fvgui.ui.guide.guide import Guide
from fvgui.ui.page import Page
from fvgui.ui.widgets.basics import Panel, Text, row
from fvgui.ui.widgets.dialogs import confirm
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.wording import sensor_trouble


class EnrolPage(Page):
    """Collects samples of one finger from files or a sensor, and saves them under the form's label."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = EnrolState()
        self.slots: list[SampleSlot] = []
        """The image files on show."""
        self._takes_more = False
        """Whether one more file joins those."""
        self._template: Picture | None = None
        self.form = EnrolForm()
        self.notice = self.form.notice
        self.guide = Guide()
        self.view = FingerView("Finger to enrol", "Open images of one finger, or drop them here")
        self.progress = Text(role="muted")
        self.strip = SampleStrip()
        self._files = Panel("Images")
        self._files.header.addWidget(self.progress)
        self._files.body.addWidget(self.view, 1)
        self._files.body.addWidget(self.strip)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._files)
        self._stack.addWidget(self.guide)
        self.setLayout(row(self.form, self._stack, spacing=12))
        self.form.submitted.connect(self._submit)
        self.form.undo.clicked.connect(self._undo)
        self.form.discard.clicked.connect(self._start_over)
        self.strip.remove_requested.connect(self._remove)
        context.live.event_arrived.connect(self._handle)
        context.live.view_changed.connect(self._show_guidance)
        context.source_changed.connect(self._start_over)
        context.contents_changed.connect(self._show_contents)
        self._show_contents()

    def entered(self) -> None:
        self.form.name.setFocus()
        self._show_contents()

    def left(self) -> None:
        if self.state.step is Step.DONE:
            self._start_over()

    def open_paths(self, paths: list[Path]) -> None:
        """Reads images as samples.

        Single files add up. Several start anew, or two fingers could be joined.
        """

        def add(slots: list[SampleSlot]) -> None:
            self.slots = self.slots + slots
            self._takes_more = is_one_file
            self.notice.say(left_out_text(slots), "warning")
            self._render()

        is_one_file = len(paths) == 1 and not paths[0].is_dir()
        people = self.context.people
        if not (is_one_file and self._takes_more):
            self._start_over()
        self.notice.say("Reading the images…")
        self.context.worker.submit(lambda: read_slots(people, paths), add, self.notice.show_error, "slots")

    def invite_guest(self) -> None:
        """Starts over, with the form filled in for the next guest."""
        self._start_over()
        self.form.name.setText(self.context.contents.free_guest_name())
        self.form.guest.setChecked(True)
        self.form.await_name()

    def _start_over(self) -> None:
        self.state = EnrolState()
        self.slots = []
        self._takes_more = False
        self._template = None
        self.context.worker.drop("slots")
        self.notice.clear()
        self._render()

    def _show_contents(self) -> None:
        if self.is_in_front:  # With many names it takes a while.
            self.form.show_contents(self.context.contents)
        self._render()

    def _render(self) -> None:
        context, form, step = self.context, self.form, self.state.step
        is_live = context.source is not None
        if self.is_in_front:
            context.live.set_task(self.state.task)
        form.lock(step in (Step.PLACING, Step.SAVING))
        form.advice.setText(_advice(step, is_live))
        verb, is_possible = _next_action(step, is_live, self._has_samples())
        form.submit.setText(verb)
        form.submit.setAccessibleName(verb)
        form.submit.setEnabled(is_possible and context.contents.engine is not None)
        form.undo.setVisible(is_live)
        form.undo.setEnabled(step is Step.PLACING and bool(self.state.gathered.samples))
        form.discard.setEnabled(step is Step.PLACING or (step is Step.PREPARING and bool(self.slots)))
        self._stack.setCurrentWidget(self.guide if is_live else self._files)
        usable = [slot for slot in self.slots if not slot.problem]
        # Whether they are of one finger is known only once they are compared.
        told = "enrolled" if step is Step.DONE else "show a finger"
        self.progress.setText(f"{len(usable)} of {len(self.slots)} {told}" if self.slots else "")
        self.strip.show_slots(self.slots, is_editable=step is Step.PREPARING)
        self.view.show_picture(self._template or ((usable or self.slots)[-1].picture if self.slots else None))
        self._show_guidance()

    def _show_guidance(self) -> None:
        if self.is_in_front:
            view = self.context.live.view
            self.context.guide(self.state.guidance(view, time.monotonic()), self.guide)
            trouble = sensor_trouble(view)
            if view.fault and self.state.task and self.state.gathered.samples:
                trouble += " The samples so far are kept."
            self.form.fault.say(trouble, "warning")

    def _has_samples(self) -> bool:
        """Whether there are enough samples to save. Of files or a recording, one is enough."""
        source = self.context.source
        needed = PLACEMENTS if source and not isinstance(source, Recording) else 1
        count = len(self.state.gathered.samples) + sum(bool(slot.sample) for slot in self.slots)
        return self.state.step is not Step.DONE and count >= needed

    def _submit(self) -> None:
        try:
            label = self.form.label()
        except FvguiError as error:
            self.notice.say(str(error), "warning")
            return
        self.notice.clear()
        if draft := self.state.task:
            self._save(draft)
        elif self._has_samples():
            samples = tuple(slot.sample for slot in self.slots if slot.sample)
            self._save(EnrolmentDraft(label, samples=samples))
        elif label.finger in self.context.contents.fingers_of(label.person, label.is_guest):
            # Asked now, and not after five placements that may then be for nothing.
            draft = EnrolmentDraft(label, replace=True, only_if_same=True)
            self._confirm_replacing(AlreadyEnrolled(label), partial(self._start_placing, draft))
        else:
            self._start_placing(EnrolmentDraft(label))

    def _start_placing(self, draft: EnrolmentDraft) -> None:
        self._start_over()
        self.context.replay()
        self.state = EnrolState(draft)
        self._render()

    def _handle(self, event: Event) -> None:
        if remark := self.state.handle(event):
            self.notice.say("" if remark in (Remark.KEPT, Remark.COMPLETE) else f"{remark}.", "warning")
            self._render()
        elif isinstance(event, Enrolled) and event.draft is self.state.draft:
            self._saved(event.draft, event.enrolment)
        elif isinstance(event, Failed) and self.state.draft and event.task is self.state.draft:
            self._not_saved(self.state.draft, event.error)

    def _undo(self) -> None:
        self.state.remove_newest()
        self._render()

    def _remove(self, index: int) -> None:
        self.slots = self.slots[:index] + self.slots[index + 1 :]
        self.notice.say(left_out_text(self.slots), "warning")
        self._render()

    def _save(self, draft: EnrolmentDraft) -> None:
        people = self.context.people
        self.state.step = Step.SAVING
        self.state.draft = draft
        self._takes_more = False
        self.notice.clear()
        self._render()
        self.context.worker.submit(
            lambda: draft.save(people), partial(self._saved, draft), partial(self._not_saved, draft)
        )

    def _saved(self, draft: EnrolmentDraft, enrolment: Enrolment) -> None:
        self.context.vault_changed.emit()
        if draft is not self.state.draft:
            return
        self.state.step = Step.DONE
        if self.slots:
            self.slots = with_outcome(self.slots, enrolment)
            self._template = veins_picture(enrolment.template.features)
        done = f"Enrolled {enrolment.summary.label} from {counted(len(enrolment.kept), 'sample')}."
        problems = left_out_text(self.slots)
        self.notice.say(f"{done}\n{problems}".strip(), "warning" if problems else "good")
        # The next person must not become a guest, or get this finger's label, by oversight.
        self.form.guest.setChecked(False)
        self.form.hand.choose(None)
        self._render()
        self.form.await_name()

    def _not_saved(self, draft: EnrolmentDraft, error: Exception) -> None:
        self.context.vault_changed.emit()
        if draft is self.state.draft:
            if self.context.source is None:
                self.state = EnrolState()
            elif isinstance(error, EnrolmentRefused):
                self._start_over()  # Or the next name that is typed would get this finger.
            else:
                self.state.step = Step.PLACING
            self._render()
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


def _advice(step: Step, is_live: bool) -> str:
    """The sentence above the form's buttons."""
    if is_live:
        return "" if step is Step.PLACING else "Type the name, pick the finger, and press Enter."
    if step is Step.DONE:
        return "For the next finger, open its images or drop them here."
    return "Open three or more images of one finger, each of a separate placement."


def _next_action(step: Step, is_live: bool, has_samples: bool) -> tuple[str, bool]:
    """The main button's text, and whether it can be pressed."""
    if step is Step.SAVING:
        return "Saving…", False
    if has_samples or not is_live:
        return "Enrol", has_samples
    return ("Placing…", False) if step is Step.PLACING else ("Start", True)
