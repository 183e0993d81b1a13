"""What was found in a folder, and what to measure on it."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QProgressBar, QScrollArea

from fvgui.datasets.survey import Survey
from fvgui.domain.template import TemplateKind
from fvgui.domain.wording import counted
from fvgui.engine.pipeline import SHIPPED_MODEL
from fvgui.evaluation.options import DEFAULT_IMPOSTORS, EVERY, FeatureKind, Gate, Options, Protocol
from fvgui.ui.widgets.basics import STRETCH, ElidedText, Panel, Text, boxed, button, column, row, set_tip
from fvgui.ui.widgets.dialogs import Dialog
from fvgui.ui.widgets.file_dialogs import choose_file
from fvgui.ui.widgets.table import Table

_PATTERN_TIP = (
    "For a layout that is not recognised, such as {person}/{finger}_{image}.\n"
    "Fields: person, hand, finger, visit, sensor, image. A * stands for any part of a name."
)
_PROTOCOLS = {
    Protocol.PAIRS: "Compares two single images.",
    Protocol.TEMPLATES: "Enrols each finger's first visit, and tests it on the second.",
    Protocol.IMPROVEMENT: "Learns from half of the second visit, and tests on the other half.",
}


class _Choices(QComboBox):
    def __init__(self, name: str, choices: Mapping[str, object]) -> None:
        super().__init__()
        self._values = list(choices.values())
        self.addItems(list(choices))
        self.setAccessibleName(name)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()]


class SetupPanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self._survey: Survey | None = None
        self.counts = {name: Text(role="heading") for name in ("People", "Fingers", "Visits", "Images")}
        self.layout_name = ElidedText(role="small")
        self.skipped = button("", self._list_skipped, "info", "flat", "Show them, with the reasons")
        self.pattern = QLineEdit(placeholderText="Automatic")
        self.pattern.setAccessibleName("Pattern")
        set_tip(self.pattern, _PATTERN_TIP)
        self.protocol = _Choices("Protocol", {p.capitalize(): p for p in Protocol})
        self._protocol_note = Text(role="small", wrap=True)
        counts = {f"{count:,} pairs": count for count in (5000, DEFAULT_IMPOSTORS, 500_000)}
        self.impostors = _Choices("Impostors", counts | {"All pairs": EVERY})
        self.impostors.setCurrentIndex(1)
        self.features = _Choices(
            "Features", {"Descriptors": FeatureKind.DESCRIPTORS, "Vein maps": FeatureKind.VEIN_MAPS}
        )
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
        self.protocol.currentIndexChanged.connect(self._offer_what_applies)
        self._offer_what_applies()
        self.show_survey(None)
        self.show_running(False)

    @property
    def options(self) -> Options:
        protocol = self.protocol.value
        enrols = protocol != Protocol.PAIRS
        return Options(
            protocol=protocol,
            impostors=self.impostors.value,
            features=self.features.value,
            template=self.template.value if enrols else TemplateKind.WEIGHTED,
            gate=self.gate.value if protocol == Protocol.IMPROVEMENT else Gate.REAL,
            poor_sample=enrols and self.poor_sample.isChecked(),
            keep_all=enrols and self.keep_all.isChecked(),
        )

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
            self.model,
            self.features,
            self.template,
            self.gate,
        ):
            label = Text(field.accessibleName(), "muted")
            label.setMinimumHeight(32)  # A field's height, which centres the label on it.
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
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(boxed(content))
        self.body.addWidget(scroll, 1)
        self.body.addLayout(column(self.stage, self.progress, self.start, self.cancel, spacing=6))
        self.setFixedWidth(286)

    def _ask_model(self, index: int) -> None:
        if index == self.model.count() - 1:
            if path := choose_file(self, "Choose a model", "ONNX models (*.onnx)"):
                self.model.insertItem(index, path.name, path)
            self.model.setCurrentIndex(index if path else 0)

    def _offer_what_applies(self) -> None:
        self._protocol_note.setText(_PROTOCOLS[self.protocol.value])
        for field in (self.template, self.poor_sample, self.keep_all):
            self._form.setRowVisible(field, self.protocol.value != Protocol.PAIRS)
        self._form.setRowVisible(self.gate, self.protocol.value == Protocol.IMPROVEMENT)

    def _list_skipped(self) -> None:
        table = Table("Skipped files", {"File": 0, "Reason": 0}, lambda cells: cells)
        table.setFixedHeight(260)
        table.show_rows(list(self._survey.skipped.items()) if self._survey else ())
        Dialog(
            self, "Skipped files", "These take no part in the evaluation.", "Close", table, cancel=""
        ).open()
