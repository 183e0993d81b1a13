"""How it works: one attempt, step by step, on the visitor's own finger."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget

from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Liveness, Verdict
from fvgui.engine.pictures import PROBE_COLOUR, Drawing, close_up, frame_picture, match_drawing, veins_picture
from fvgui.station.events import LiveView
from fvgui.ui.verify.verdict_card import SIGNS_AND_TONES, ScoreBar, verdict_detail
from fvgui.ui.widgets.basics import (
    STRETCH,
    IconView,
    Panel,
    Text,
    announce,
    boxed,
    button,
    column,
    row,
    set_size,
    set_style,
    split_row,
)
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.widgets.pulse_view import PulseView
from fvgui.ui.wording import score_meaning

STEPS = {
    "Light": "Infrared light shines through your finger. Blood soaks it up, so the veins show dark.",
    "Veins": "The finger is rolled out flat, and a neural network traces its veins.",
    "Alignment": "Yours, in blue, are turned and slid over the closest enrolled finger's, in orange. "
    "White is where they agree.",
    "Patches": "Small patches are compared one by one. Yellow ones are alike, and purple ones differ.",
    "Pulse": "",
    "Decision": "",
}
_NOT_SHOWN = {
    "Alignment": "Yours are turned and slid over the enrolled fingers' veins. Those are not shown here.",
    "Patches": "Small patches are compared one by one. This attempt has no score, so none is shown.",
}
_PULSES = {
    Liveness.PULSE: "Each heartbeat dims the light a little. A printed copy would draw a flat line.",
    Liveness.NO_PULSE: "Each heartbeat dims the light a little. None was seen here, so nobody is accepted.",
    Liveness.UNCHECKED: "Each heartbeat dims the light a little. It was not checked this time.",
}
_STEP_MILLISECONDS = 6000


class Tour(Panel):
    """Explains one verdict in six steps. It moves on by itself, and forgets the finger after the last."""

    ended = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self.step = 0
        self._drawing = Drawing()
        self._hides_names = False
        self.view = FingerView("This step's picture")
        self.pulse = PulseView(200, 2.5)
        self._sign, self.bar = IconView("check"), ScoreBar()
        self.title, self.text = Text(), Text(wrap=True)
        self.buttons = [
            button(f"{n + 1}  {name}", partial(self.go_to, n), role="choice") for n, name in enumerate(STEPS)
        ]
        group = QButtonGroup(self)
        for each in self.buttons:
            each.setCheckable(True)
            group.addButton(each)
        self._stage = QStackedWidget()
        self._stage.addWidget(self.view)
        decision = column(row(STRETCH, self._sign, STRETCH), self.bar, spacing=24)
        decision.setContentsMargins(24, 0, 24, 0)
        self._pulse_box = boxed(column(STRETCH, self.pulse, STRETCH))
        self._decision_box = boxed(column(STRETCH, boxed(decision), STRETCH))
        self._stage.addWidget(self._pulse_box)
        self._stage.addWidget(self._decision_box)
        words = boxed(column(STRETCH, self.title, self.text, STRETCH))
        body = split_row({self._stage: 3, words: 2}, spacing=32)
        self.body.addLayout(row(*self.buttons))
        self.body.addLayout(body, 1)
        self._timer = QTimer(self, singleShot=True, interval=_STEP_MILLISECONDS)
        self._timer.timeout.connect(lambda: self.move_on(1))

    def start(self, verdict: Verdict, view: LiveView, hides_names: bool, shows_others: bool) -> None:
        """Without `shows_others`, only an accept shows the enrolled veins, which are then the visitor's."""
        self.verdict = verdict
        self._hides_names = hides_names
        self._drawing = Drawing()
        if isinstance(verdict.probe, Sample) and verdict.reference and verdict.match:
            self._drawing = match_drawing(verdict.probe, verdict.reference, verdict.match)
        if not (verdict.accepted or shows_others):
            self._drawing = replace(self._drawing, frame=None)
        self.pulse.show_view(replace(view, liveness=verdict.liveness))
        self.go_to(0)

    def stop(self) -> None:
        self._timer.stop()
        self.verdict, self._drawing = None, Drawing()
        self.view.show_picture(None)
        self.pulse.show_view(LiveView())
        self.text.clear()
        self.ended.emit()

    def move_on(self, steps: int) -> None:
        """Goes forward or back by so many steps. Past the last one, the tour ends."""
        if self.step + steps < len(STEPS):
            self.go_to(max(0, self.step + steps))
        else:
            self.stop()

    def go_to(self, step: int) -> None:
        verdict = self.verdict
        if verdict is None or not isinstance(probe := verdict.probe, Sample):
            return
        self.step = step
        name, text = list(STEPS.items())[step]
        tone = ""
        pictures = {
            "Light": lambda: frame_picture(probe.image, probe.outline),
            "Veins": lambda: veins_picture(probe.features, PROBE_COLOUR),
            "Alignment": lambda: self._drawing.frame,
            "Patches": lambda: self._drawing.heatmap,
        }
        if name in pictures:
            picture = pictures[name]()
            if picture is None:
                picture, text = pictures["Veins"](), _NOT_SHOWN[name]
            elif name != "Veins":
                picture = close_up(picture, probe)
            self.view.show_picture(picture)
            self._stage.setCurrentWidget(self.view)
        elif name == "Pulse":
            text = _PULSES[verdict.liveness]
            self._stage.setCurrentWidget(self._pulse_box)
        else:
            sign, tone = SIGNS_AND_TONES[verdict.decision]
            self._sign.show_icon(sign, tone)
            name = verdict.decision.upper()
            self.bar.show_score(verdict.score, verdict.threshold, tone)
            self.bar.setHidden(verdict.score is None)
            text = f"{verdict_detail(verdict, self._hides_names)}\n\n{_in_a_visitors_words(verdict)}"
            self._stage.setCurrentWidget(self._decision_box)
        self.buttons[step].setChecked(True)
        self.title.setText(name)
        set_style(self.title, "tone", tone)
        self.text.setText(text)
        announce(self, f"{name}. {text}")
        self._timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        unit = min(self.width() / 1300, self.height() / 620)
        set_size(self.title, 64 * unit, bold=True)
        set_size(self.text, 32 * unit)
        for each in self.buttons:
            set_size(each, 22 * unit)
        self._sign.setFixedSize(round(150 * unit), round(150 * unit))
        set_size(self.bar, 30 * unit)
        self.pulse.setFixedHeight(round(260 * unit))


def _in_a_visitors_words(verdict: Verdict) -> str:
    if verdict.score is None:
        return score_meaning(verdict)
    side = "past" if verdict.accepted else "short of"
    scored = f"The better the veins agree, the longer the bar. Yours is {side} the line that lets you in."
    return f"{scored} {score_meaning(verdict)}" if verdict.accepted else scored
