"""What was found in a folder, and what to measure on it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QProgressBar

from fvgui.baselines.settings import Settings
from fvgui.datasets.survey import Survey
from fvgui.domain.match import Fusion
from fvgui.domain.template import TemplateKind
from fvgui.domain.wording import counted
from fvgui.engine.pipeline import SHIPPED_MODEL
from fvgui.evaluation.methods import usual_settings
from fvgui.evaluation.options import (
    DEFAULT_IMPOSTORS,
    ENROLLING,
    EVERY,
    FUSING,
    LISTS,
    METHODS,
    PATCH_CNN,
    PUBLISHED,
    SAMPLING,
    Gate,
    Options,
    Protocol,
)
from fvgui.ui.analyse.settings_dialog import SettingsDialog
from fvgui.ui.widgets.basics import (
    FIELD_HEIGHT,
    STRETCH,
    ElidedText,
    Panel,
    Text,
    boxed,
    button,
    column,
    row,
    scrolling,
    set_tip,
)
from fvgui.ui.widgets.dialogs import Dialog
from fvgui.ui.widgets.file_dialogs import choose_file, choose_folder
from fvgui.ui.widgets.table import Table


def _words(name: str) -> str:
    if name == PATCH_CNN:
        return "Patch CNN"
    first, _, rest = name.replace("-", " ").partition(" ")
    if name in (*PUBLISHED, Protocol.FVC):
        return f"{first.upper()} {rest.capitalize()}".strip()
    return name.replace("-", " ").capitalize()


_PATTERN_TIP = (
    "For a layout that is not recognised, such as {person}/{finger}_{image}.\n"
    "Fields: person, hand, finger, visit, sensor, image. A * stands for any part of a name."
)
_PROTOCOLS = {
    Protocol.PAIRS: "Compares two single images.",
    Protocol.TEMPLATES: "Enrols each finger's first visit, and tests it on the second.",
    Protocol.IMPROVEMENT: "Learns from half of the second visit, and tests on the other half.",
    Protocol.ACROSS_VISITS: "Compares single images of the first visit with later ones.",
    Protocol.FVC: "Every genuine pair, and each finger's first image against the others'.",
    LISTS: "The pairs that bob's list files name.",
}
_OWN = "Your own class…"
_UNTRAINED, _A_FOLDER = "Nothing", "A folder…"
_GENERAL = {**{_words(protocol): protocol for protocol in Protocol}, "bob's lists…": LISTS}


class _Choices(QComboBox):
    def __init__(self, name: str, choices: Mapping[str, object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.offer(choices)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()]

    @property
    def choices(self) -> dict[str, object]:
        return {self.itemText(place): value for place, value in enumerate(self._values)}

    def offer(self, choices: Mapping[str, object]) -> None:
        """Lists these choices. The present one stays chosen if it is among them."""
        chosen, self._values = self.currentText(), list(choices.values())
        with QSignalBlocker(self):
            self.clear()
            self.addItems(list(choices))
            self.setCurrentText(chosen)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 32)
        self.currentIndexChanged.emit(self.currentIndex())


class SetupPanel(Panel):
    """Shows what a data set holds, takes the evaluation's options, and shows its progress."""

    method_file_chosen = Signal(Path)
    lists_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._survey: Survey | None = None
        self.lists: Path | None = None
        self.counts = {name: Text(role="heading") for name in ("People", "Fingers", "Visits", "Images")}
        self.layout_name = ElidedText(role="small")
        self.skipped = button("", self._list_skipped, "info", "flat", "Show them, with the reasons")
        self.pattern = QLineEdit(placeholderText="Automatic")
        self.pattern.setAccessibleName("Pattern")
        set_tip(self.pattern, _PATTERN_TIP)
        self.protocol = _Choices("Protocol", _GENERAL)
        self.protocol.activated.connect(self._ask_lists)
        self._protocol_note = Text(role="small", wrap=True)
        counts = {f"{count:,} pairs": count for count in (5000, DEFAULT_IMPOSTORS, 500_000)}
        self.impostors = _Choices("Impostors", counts | {"All pairs": EVERY})
        self.impostors.setCurrentIndex(1)
        self.features = _Choices("Method", {_words(name): name for name in METHODS} | {_OWN: None})
        self.features.activated.connect(self._ask_method)
        self._settings: dict[str, Settings] = {}
        """By method."""
        self.settings = _Choices("Settings", {})
        self.settings.activated.connect(self._ask_settings)
        self.training = _Choices("Train on", {_UNTRAINED: None, _A_FOLDER: None})
        self.training.activated.connect(self._ask_training)
        set_tip(self.training, "Other people's fingers, for a method that learns from them.")
        self.template = _Choices("Template", {kind.capitalize(): kind for kind in reversed(TemplateKind)})
        self.gate = _Choices("Learning", {"Real gate": Gate.REAL, "True labels": Gate.LABELS})
        self.model = QComboBox()
        self.model.setAccessibleName("Model")
        self.model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.model.addItem("This vault's")
        self.model.addItem("Shipped", SHIPPED_MODEL)
        self.model.addItem("A file…")
        self.model.activated.connect(self._ask_model)
        self.poor_sample = QCheckBox("Spoil one sample in six")
        self.keep_all = QCheckBox("Keep samples that do not match")
        self.start = button("Evaluate", icon="play", role="primary")
        self.cancel = button("Cancel", icon="cross")
        self.stage, self.progress = ElidedText(role="small"), QProgressBar()
        self.progress.setAccessibleName("Progress")
        self._lay_out()
        for choices in (self.protocol, self.features):
            choices.currentIndexChanged.connect(self._offer_what_applies)
        self._offer_what_applies()
        self.show_survey(None)
        self.show_running(False)

    @property
    def options(self) -> Options:
        """The options that are chosen. One that the protocol does not use keeps its default."""
        protocol = self.protocol.value
        enrols = protocol in ENROLLING
        return Options(
            protocol=protocol,
            impostors=self.impostors.value if protocol in SAMPLING else DEFAULT_IMPOSTORS,
            features=self.features.value,
            template=self.template.value if enrols else TemplateKind.WEIGHTED,
            gate=self.gate.value if protocol == Protocol.IMPROVEMENT else Gate.REAL,
            poor_sample=enrols and self.poor_sample.isChecked(),
            keep_all=enrols and self.keep_all.isChecked(),
            settings=self._chosen_settings,
        )

    @property
    def training_folder(self) -> Path | None:
        return self.training.value if self._form.isRowVisible(self.training) else None

    @property
    def _usual_settings(self) -> dict[str, Any]:
        """Those that the method has under this protocol."""
        usual = usual_settings(self.features.value) if self.features.value else {}
        return {
            name: value for name, value in usual.items() if name != "alpha" or self.protocol.value in FUSING
        }

    @property
    def _chosen_settings(self) -> Settings:
        return self._settings.get(self.features.value, Settings()).only(self._usual_settings)

    def show_survey(self, survey: Survey | None) -> None:
        self._survey = survey
        found = survey and (survey.people, len(survey.fingers), survey.visits, len(survey.entries))
        for label, count in zip(self.counts.values(), found or [None] * len(self.counts), strict=True):
            label.setText(f"{count:,}" if count else "–")
        self.layout_name.setText(f"Layout: {survey.layout}" if survey else "")
        self.skipped.setText(f" {counted(len(survey.skipped), 'file')} skipped" if survey else "")
        self.skipped.setAccessibleName(self.skipped.text().strip())
        self.skipped.setVisible(bool(survey and survey.skipped))
        self.start.setEnabled(survey is not None)
        if survey:
            own = (name for name in PUBLISHED if name.startswith(f"{survey.layout.lower()}-"))
            self.protocol.offer(_GENERAL | {_words(name): name for name in own})

    def offer_methods(self, file: Path, classes: list[str]) -> None:
        """Adds the classes of an analyst's file to the methods, and chooses the first."""
        known = {name: value for name, value in self.features.choices.items() if value}
        own = {f"{name} ({file.name})": f"{file}:{name}" for name in classes}
        self.features.offer(known | own | {_OWN: None})
        self.features.setCurrentText(next(iter(own)))

    def forget_lists(self) -> None:
        if self.lists:
            self.lists = None
            self.protocol.setCurrentIndex(0)

    def show_running(self, is_running: bool) -> None:
        had_focus = self.start.hasFocus() or self.cancel.hasFocus()
        self._fields.setEnabled(not is_running)
        self.start.setHidden(is_running)
        for part in (self.cancel, self.stage, self.progress):
            part.setVisible(is_running)
        if had_focus:
            (self.cancel if is_running else self.start).setFocus()

    def show_progress(self, stage: str, done: int, total: int) -> None:
        self.stage.setText(f"{stage}: {done:,} of {total:,}" if total else f"{stage}…")
        self.progress.setRange(0, total)
        self.progress.setValue(done)

    def _lay_out(self) -> None:
        self._form = QFormLayout()
        self._form.setContentsMargins(0, 6, 0, 0)
        self._form.setVerticalSpacing(6)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for field in (
            self.pattern,
            self.protocol,
            self.impostors,
            self.features,
            self.settings,
            self.training,
            self.model,
            self.template,
            self.gate,
        ):
            label = Text(field.accessibleName(), "muted")
            label.setMinimumHeight(FIELD_HEIGHT)  # Centres it on its field.
            self._form.addRow(label, field)
            if field is self.protocol:
                self._form.addRow("", self._protocol_note)
        for switch in (self.poor_sample, self.keep_all):
            self._form.addRow(switch)
        self._fields = boxed(self._form)
        counts = row(spacing=4)
        for name, count in self.counts.items():
            count.setAccessibleName(name)
            counts.addLayout(column(Text(name, "section"), count, spacing=0), 1)
        content = column(counts, self.layout_name, self.skipped, self._fields, STRETCH, spacing=4)
        content.setAlignment(self.skipped, Qt.AlignmentFlag.AlignLeft)
        self.body.addWidget(scrolling(content), 1)
        self.body.addLayout(column(self.stage, self.progress, self.start, self.cancel, spacing=6))
        self.setFixedWidth(286)

    def _ask_model(self, index: int) -> None:
        if index == self.model.count() - 1:
            if path := choose_file(self, "Choose a model", "ONNX models (*.onnx)"):
                self.model.insertItem(index, path.name, path)
            self.model.setCurrentIndex(index if path else 0)

    def _ask_method(self) -> None:
        if self.features.value is None:
            self.features.setCurrentIndex(0)
            if path := choose_file(
                self, "Choose a file with your class. It will be run", "Python files (*.py)"
            ):
                self.method_file_chosen.emit(path)

    def _ask_settings(self, index: int) -> None:
        def use(settings: Settings) -> None:
            self._settings[self.features.value] = settings
            self._offer_what_applies()

        if index:
            self.settings.setCurrentIndex(0)
            SettingsDialog(self, self._usual_settings, self._chosen_settings, use).open()

    def _ask_training(self, index: int) -> None:
        if index == self.training.count() - 1:
            folder = choose_folder(self, "Choose a folder of other people's labelled images")
            chosen = {f"{folder.name}/": folder} if folder else {}
            self.training.offer({_UNTRAINED: None, **chosen, _A_FOLDER: None})
            self.training.setCurrentIndex(len(chosen))

    def _ask_lists(self) -> None:
        lists = None
        if self.protocol.value == LISTS:
            lists = choose_folder(self, "Choose the folder that holds dev/") or self.lists
            if not lists:
                self.protocol.setCurrentIndex(0)
        if lists != self.lists:
            self.lists = lists
            self.lists_changed.emit()

    def _offer_what_applies(self) -> None:
        protocol = self.protocol.value
        self._protocol_note.setText(_PROTOCOLS.get(protocol, "As published for this set."))
        self._form.setRowVisible(self.impostors, protocol in SAMPLING)
        for field in (self.template, self.poor_sample, self.keep_all):
            self._form.setRowVisible(field, protocol in ENROLLING)
        self._form.setRowVisible(self.gate, self.protocol.value == Protocol.IMPROVEMENT)
        usual, chosen = self._usual_settings, self._chosen_settings
        self.settings.offer({", ".join(chosen.words) or "Default": None, "Change…": None})
        set_tip(self.settings, self.settings.itemText(0))
        self._form.setRowVisible(self.settings, bool(usual))
        self._form.setRowVisible(self.training, "steps" in usual or chosen.fusion == Fusion.FIXED_FAR)

    def _list_skipped(self) -> None:
        table = Table("Skipped files", {"File": 0, "Reason": 0}, lambda cells: cells)
        table.setFixedHeight(260)
        table.show_rows(list(self._survey.skipped.items()) if self._survey else ())
        Dialog(
            self, "Skipped files", "These take no part in the evaluation.", "Close", table, cancel=""
        ).open()
