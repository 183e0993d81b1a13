"""The fused scores of a pair, and the settings to try on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QHBoxLayout, QPushButton, QSizePolicy, QSlider, QWidget

from fvgui.baselines.settings import MOST_OVERLAP, SMALLEST_PATCH, Settings
from fvgui.domain.match import Fusion, MatchSettings, Registration
from fvgui.domain.sample import GRID_SHAPE
from fvgui.domain.verdict import Decision
from fvgui.evaluation.methods import usual_settings
from fvgui.evaluation.options import WITH_LOCAL_SCORES, Variant, method_name
from fvgui.evaluation.report.causes import causes, quality_words, score_sum, score_words
from fvgui.evaluation.report.stages import FUSION_NAMES, Stage, StagePictures
from fvgui.ui.widgets.basics import Panel, Text, button, column, row, scrolling, set_style, set_tip
from fvgui.ui.widgets.finger_view import FingerView
from fvgui.ui.wording import score_meaning

_FUSIONS = {
    Fusion.MEAN: "The weighted mean of the patch scores",
    Fusion.VOTE: "The share of patches above one common threshold",
    Fusion.FIXED_FAR: "The share of patches above the threshold of their own place",
}
_REGISTRATIONS = {
    Registration.ICP: ("ICP only", "Align by the outlines alone"),
    Registration.GLOBAL: ("Global", "Then move the whole finger to its best score"),
    Registration.LOCAL: ("Local", "Then let each patch move a little"),
}
_SLIDERS = {
    "Patch height": "Around the finger. A cell is 2×2 pixels of the unwrapped strip, which is 32 cells high.",
    "Patch width": "Along the finger. The strip is 64 cells long.",
    "Overlap": "How much of a patch its neighbour covers too.",
}
_CONTROLLED = {"patch", "overlap", "fusion", "registration"}
_WORDS = {
    Decision.ACCEPT: ("✓ Accept", "good"),
    Decision.REJECT: ("✗ Reject", "bad"),
    Decision.RETRY: ("↻ Retry", "warning"),
}
_LEAST_PICTURE_HEIGHT = 96
_OVERLAP_STEP = 0.05


class TrialPanel(QWidget):
    """Shows a pair's verdict and scores, with controls to try other match settings on it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.word, self.meaning = Text(role="title"), Text(role="small", wrap=True)
        self.numbers, self.causes = Text(wrap=True), Text(wrap=True)
        self.qualities = Text(role="small", wrap=True)
        self.sum_names, self.sum_values = Text(role="small"), Text(role="small")
        self.sum_values.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        set_tip(
            self.sum_names, "What could also make patches agree is taken off, so that a score means one risk."
        )
        set_tip(self.numbers, "A pair is accepted when its score, from 0 to 1, reaches the threshold.")
        set_tip(
            self.qualities,
            "From 0 to 1: how clearly an image shows its veins, and over how much of the finger.",
        )
        self.finger = FingerView(Stage.HEAT_ON_FINGER)
        self.finger.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.fusions = {rule: button(FUSION_NAMES[rule], tip=tip) for rule, tip in _FUSIONS.items()}
        self.registrations = {level: button(name, tip=tip) for level, (name, tip) in _REGISTRATIONS.items()}
        self.reset = button(
            "Reset", self.restore_defaults, "undo", "flat", "Return to the settings that Verify uses"
        )
        self._variants = [Variant(name) for name in WITH_LOCAL_SCORES]
        """Those of `methods`. The controls change the chosen one's settings."""
        self._is_setting = False
        self.methods = QComboBox()
        self.methods.setAccessibleName("Method")
        self.methods.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.methods.activated.connect(lambda index: self.show_variant(self._variants[index]))
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in _SLIDERS}
        self._values = {name: Text() for name in self.sliders}

        scores, settings = Panel(), Panel("Try other settings")
        scores.body.setSpacing(4)
        self.finger.setMinimumHeight(_LEAST_PICTURE_HEIGHT)
        words = column(self.word, self.numbers, self.meaning, self.causes, self.qualities, spacing=4)
        words.insertWidget(2, self.finger, 100)  # High up, so that it stays in view where the words scroll.
        words.addStretch(1)
        words.addLayout(row(self.sum_names, self.sum_values))
        scores.body.addWidget(scrolling(words), 1)
        scores.body.addLayout(self._one_of(self.fusions))
        settings.header.addWidget(self.reset)
        settings.body.setSpacing(6)
        label = Text("Method", "muted")
        label.setFixedWidth(88)
        settings.body.addLayout(row(label, self.methods, spacing=4))
        highest = (*GRID_SHAPE, round(MOST_OVERLAP / _OVERLAP_STEP))
        for (name, slider), top in zip(self.sliders.items(), highest, strict=True):
            slider.setRange(0 if name == "Overlap" else SMALLEST_PATCH, top)
            slider.setPageStep(4)
            slider.setAccessibleName(name)
            slider.valueChanged.connect(self._announce)
            label = Text(name, "muted")
            label.setFixedWidth(88)
            self._values[name].setFixedWidth(52)
            self._values[name].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            set_tip(label, _SLIDERS[name])
            set_tip(slider, _SLIDERS[name])
            settings.body.addLayout(row(label, slider, self._values[name], spacing=4))
        settings.body.addLayout(self._one_of(self.registrations))
        set_tip(settings.title, "Trials never change how Verify decides.")
        layout = column(scores, settings, spacing=10)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFixedWidth(304)
        self.restore_defaults()

    @property
    def settings(self) -> MatchSettings:
        height, width, overlap = (slider.value() for slider in self.sliders.values())
        return replace(
            MatchSettings(),
            patch_height=height,
            patch_width=width,
            overlap=round(overlap * _OVERLAP_STEP, 2),
            fusion=next(rule for rule, choice in self.fusions.items() if choice.isChecked()),
            registration=next(level for level, choice in self.registrations.items() if choice.isChecked()),
        )

    @property
    def variant(self) -> Variant:
        """The chosen method, with those of its settings that are not its defaults."""
        chosen = self._variants[self.methods.currentIndex()]
        usual = _usual_of(chosen)
        shown = Settings.of(self.settings).only(set(usual) & _CONTROLLED).given
        changes = {name: None if value == usual[name] else value for name, value in shown.items()}
        return replace(chosen, settings=replace(chosen.settings, **changes))

    def show_variant(self, variant: Variant) -> None:
        """Chooses a method, and sets the controls to its settings."""
        self._is_setting = True
        self._variants = [Variant(name) for name in WITH_LOCAL_SCORES]
        is_known = variant.features in WITH_LOCAL_SCORES
        place = WITH_LOCAL_SCORES.index(variant.features) if is_known else len(self._variants)
        self._variants[place : place + 1] = [variant]
        self.methods.clear()
        self.methods.addItems([method_name(each.features) for each in self._variants])
        self.methods.setCurrentIndex(place)
        usual = _usual_of(variant)
        shown = Settings(**usual | variant.settings.given).applied_to(MatchSettings())
        self.fusions[shown.fusion].setChecked(True)
        self.registrations[shown.registration].setChecked(True)
        values = shown.patch_height, shown.patch_width, round(shown.overlap / _OVERLAP_STEP)
        for slider, value in zip(self.sliders.values(), values, strict=True):
            slider.setValue(value)
        for control in (*self.sliders.values(), *self.fusions.values(), *self.registrations.values()):
            control.setEnabled("patch" in usual)
        self._is_setting = False
        self._announce()

    def show_scores(self, stages: StagePictures) -> None:
        inspection = stages.inspection
        self.finger.show_picture(stages.pictures[Stage.HEAT_ON_FINGER])
        for rule, choice in self.fusions.items():
            score = f"{inspection.match.fused[rule]:.3f}" if rule in inspection.match.fused else "–"
            choice.setText(f"{FUSION_NAMES[rule]}\n{score}")
            choice.setAccessibleDescription(score)
        names, values = zip(*score_sum(inspection), strict=True)
        self.sum_names.setText("\n".join(names))
        self.sum_values.setText("\n".join(values))
        self.causes.setText(causes(inspection))
        reference, probe = map(quality_words, (inspection.reference.sample, inspection.probe))
        if inspection.reference.sample:
            self.qualities.setText(f"Quality: reference {reference}, probe {probe}")
        else:  # A template has no single quality.
            self.qualities.setText(f"Quality: probe {probe}")
        word, tone = "No verdict", ""
        meaning = "This template is not in the vault."
        if inspection.is_trial:
            word = "Trial"
            meaning = "No verdict: the threshold was set for other settings. Verify is not changed."
        elif verdict := inspection.verdict:
            (word, tone), meaning = _WORDS[verdict.decision], score_meaning(verdict)
            if verdict.score is not None and abs(verdict.score - inspection.match.score) > 5e-4:
                meaning += " The score is tied to the original enrolment's, so it differs from the one below."
        if inspection.method != method_name(inspection.variant.features):
            meaning = f"This is the shipped method. Another needs two images. {meaning}"
        self.word.setText(word)
        set_style(self.word, "tone", tone)
        self.numbers.setText(score_words(inspection))
        self.meaning.setText(meaning)

    def _one_of(
        self, choices: Mapping[Fusion, QPushButton] | Mapping[Registration, QPushButton]
    ) -> QHBoxLayout:
        group, layout = QButtonGroup(self), row(spacing=4)
        for choice in choices.values():
            choice.setCheckable(True)
            choice.setProperty("role", "choice")
            group.addButton(choice)
            layout.addWidget(choice, 1)
        group.buttonToggled.connect(lambda _choice, is_on: self._announce() if is_on else None)
        return layout

    def restore_defaults(self) -> None:
        self.show_variant(Variant())

    def _announce(self) -> None:
        if self._is_setting:
            return
        settings = self.settings
        texts = f"{settings.patch_height} cells", f"{settings.patch_width} cells", f"{settings.overlap:.0%}"
        for label, slider, text in zip(self._values.values(), self.sliders.values(), texts, strict=True):
            label.setText(text if slider.isEnabled() else "–")
        self.reset.setEnabled(self.variant != Variant())
        self.changed.emit()


def _usual_of(variant: Variant) -> dict[str, Any]:
    """An analyst's class, or a trained method, is shown as it was evaluated."""
    return usual_settings(variant.features) if variant.features in WITH_LOCAL_SCORES else {}
