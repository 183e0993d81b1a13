"""The Study page's commands on captures."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QSpinBox

from fvgui.datasets.study_survey import image_file
from fvgui.domain.person import Finger, Label
from fvgui.domain.study import MOST_VISITS, Capture, Participation
from fvgui.domain.wording import counted
from fvgui.evaluation.inspection import Choice
from fvgui.people.captures import VisitTaken
from fvgui.people.refiling import Refiled
from fvgui.people.review import Concern, Flag
from fvgui.ui.vault.actions import Actions
from fvgui.ui.widgets.dialogs import Dialog, confirm, form, name_chooser

_AS_THEY_ARE = "As they are"


class CaptureActions(Actions):
    """Inspects, approves, deletes and refiles captures, each after its dialog."""

    def inspect(self, participation: Participation, capture: Capture) -> None:
        """Opens a capture in Inspect, against its finger's template or else another of its captures."""
        people, name = self._context.people, participation.person.name

        def choice(each: Capture) -> Choice:
            title = f"{Label(name, each.finger)}, visit {each.visit}, {each.time.astimezone():%H:%M:%S}"
            return Choice(title, image_file(people, participation.person, each, title))

        def pair() -> tuple[Choice | None, Choice]:
            if capture.finger in self._context.contents.fingers_of(name):
                return Choice(str(label := Label(name, capture.finger)), label), choice(capture)
            others = (
                each for each in participation.captures if each.finger is capture.finger and each != capture
            )
            return next(map(choice, others), None), choice(capture)

        self._context.worker.submit(
            pair, lambda found: self._context.pair_requested.emit(*found), self._notice.show_error
        )

    def approve(self, captures: Sequence[Capture]) -> None:
        filing, ids = self._context.people.captures, [each.id for each in captures]
        self._run(lambda: filing.approve(ids), f"Approved {counted(len(ids), 'capture')}.")

    def delete(self, captures: Sequence[Capture]) -> None:
        filing = self._context.people.captures
        ids = [each.id for each in captures]
        some = counted(len(captures), "capture")
        confirm(
            self._page,
            f"Delete {some}?",
            "A template that was made from them is made again without them. This cannot be undone.",
            "Delete",
            lambda: self._with_passphrase(
                "delete", lambda: self._refile(lambda: filing.delete(ids), f"Deleted {some}.")
            ),
        )

    def move(self, participation: Participation, captures: Sequence[Capture], flag: Flag | None) -> None:
        """Asks where the captures belong, suggesting the finger that they match, and files them there."""
        people = self._context.people
        ids = [each.id for each in captures]
        some = counted(len(captures), "capture")
        likely = flag.resembles if flag else None
        finger, visit = QComboBox(), QSpinBox(maximum=MOST_VISITS)
        visit.setSpecialValueText(_AS_THEY_ARE)
        finger.addItems([_AS_THEY_ARE, *(each.words.capitalize() for each in Finger)])
        if likely or len({each.finger for each in captures}) == 1:
            finger.setCurrentIndex(1 + list(Finger).index(likely.finger if likely else captures[0].finger))
        if len({each.visit for each in captures}) == 1:
            visit.setValue(captures[0].visit)

        def ask(names: list[str]) -> None:
            person = name_chooser(names)
            person.setCurrentText(likely.person if likely else participation.person.name)
            text = f"{flag.words} Templates follow the move." if flag else "Templates follow the move."
            dialog = Dialog(
                self._page,
                f"Move {some}",
                text,
                "Move",
                form({"Person": person, "Finger": finger, "Visit": visit}),
            )
            if flag and flag.concern is Concern.VISIT:
                visit.setFocus()
            dialog.accepted.connect(lambda: move(person.currentText()))
            dialog.open()

        def move(name: str) -> None:
            # The first entry of each field is "As they are".
            to_finger = list(Finger)[finger.currentIndex() - 1] if finger.currentIndex() else None
            to_visit = visit.value() or None
            self._refile(lambda: people.captures.move(ids, name, to_finger, to_visit), f"Moved {some}.")

        self._context.worker.submit(people.register.names, ask, self._notice.show_error)

    def renumber(self, participation: Participation) -> None:
        """Asks for a visit and its new number. If that is taken, it offers to exchange the two."""
        filing = self._context.people.captures
        name = participation.person.name
        days = participation.visit_days()
        if not days:
            self._notice.say(f"{name} has had no visit yet.")
            return
        old, new = QComboBox(), QSpinBox(minimum=1, maximum=MOST_VISITS)
        for visit, day in days.items():
            old.addItem(f"Visit {visit}, of {day}", visit)
        old.setCurrentIndex(old.count() - 1)
        new.setValue(next(number for number in range(1, MOST_VISITS) if number != old.currentData()))

        def renumber(visit: int, number: int, exchange: bool = False) -> None:
            def offer_exchange(error: Exception) -> None:
                if isinstance(error, VisitTaken):
                    self._notice.clear()
                    text = (
                        f"{error} It would become visit {visit}. To join the two instead, move the captures."
                    )
                    confirm(
                        self._page,
                        "Exchange the two numbers?",
                        text,
                        "Exchange",
                        lambda: renumber(visit, number, True),
                    )

            success = f"Visit {visit} of {name} is now visit {number}."
            self._run(
                lambda: filing.renumber(name, visit, number, exchange=exchange),
                success,
                failed=offer_exchange,
            )

        fields = form({"Visit": old, "New number": new})
        dialog = Dialog(
            self._page, f"Renumber a visit of {name}", "All its captures go with it.", "Renumber", fields
        )
        dialog.accepted.connect(lambda: renumber(old.currentData(), new.value()))
        dialog.open()

    def _refile(self, work: Callable[[], Refiled], success: str) -> None:
        def done(refiled: Refiled) -> None:
            self._notice.say(" ".join([success, *refiled.remarks[:3]]), "good")
            self._context.vault_changed.emit()

        self._notice.say("Working…")
        self._context.worker.submit(work, done, self._notice.show_error)
