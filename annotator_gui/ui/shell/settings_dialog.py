"""A form for any method's settings, made from their descriptions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QWidget,
)

from annotator_gui.jobs.tasks.scoring import MethodSettings
from annotator_gui.taggers.catalog import METHODS
from annotator_gui.taggers.settings import Recipe, Setting, Value
from annotator_gui.ui.widgets.basics import STRETCH, across, button, down, framed, label, tooltip
from annotator_gui.ui.widgets.dialog import Dialog

NUMBER = "set to"


@dataclass(frozen=True)
class SettingField:
    widget: QWidget
    get: Callable[[], Value]
    set: Callable[[Any], None]


class SettingsDialog(Dialog):
    chosen = Signal(object)  # Recipe

    def __init__(self, parent: QWidget, recipe: Recipe, described: MethodSettings) -> None:
        method = METHODS[recipe.method]
        super().__init__(parent, f"{method.title} settings")
        self._recipe, self._defaults = recipe, described.defaults
        self.fields = {setting.name: _field(setting) for setting in described.settings}
        form = QFormLayout()
        for setting in described.settings:
            name, widget = label(setting.label), self.fields[setting.name].widget
            widget.setAccessibleName(setting.label)
            for each in (name, widget):
                each.setToolTip(tooltip(f"{setting.help}\n--set {setting.name}=…"))
            form.addRow(name, widget)
        presets = {"defaults": {}, **described.presets}
        self.presets = {
            name: button(name.capitalize(), lambda values=values: self._fill(values))  # type: ignore[misc]
            for name, values in presets.items()
        }
        self.apply = button("Apply", self._apply, "primary")
        self.apply.setDefault(True)
        self.setLayout(
            down(
                label(method.summary, "muted", wrap=True),
                across(label("Start from"), *self.presets.values(), STRETCH),
                form,
                across(STRETCH, button("Cancel", self.reject), self.apply),
                spacing=14,
                margins=18,
            )
        )
        self.setMinimumWidth(460)
        self._fill(described.values)

    def _fill(self, values: dict[str, Value]) -> None:
        for name, field in self.fields.items():
            field.set(values.get(name, self._defaults[name]))

    def _apply(self) -> None:
        values = {name: field.get() for name, field in self.fields.items()}
        changed = {name: value for name, value in values.items() if value != self._defaults[name]}
        self.chosen.emit(replace(self._recipe, settings=changed))
        self.accept()


class _NumberBox(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        text = self.locale().toString(value, "f", self.decimals())
        text = text.replace(self.locale().groupSeparator(), "")
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text


def _field(setting: Setting) -> SettingField:
    if setting.type is bool:
        tick = QCheckBox()
        return SettingField(tick, tick.isChecked, tick.setChecked)
    words = QComboBox()
    words.addItems(setting.choices)
    words.setAccessibleName(setting.label)
    if setting.type is str:
        return SettingField(words, words.currentText, words.setCurrentText)

    number = _NumberBox(decimals=0 if setting.type is int else 6)
    number.setRange(-1e9 if setting.low is None else setting.low, setting.high or 1e9)
    number.setAccessibleName(setting.label)
    number.setAlignment(Qt.AlignmentFlag.AlignLeft)
    if setting.type is float:
        number.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)
    words.addItem(NUMBER)
    words.currentTextChanged.connect(lambda word: number.setVisible(word == NUMBER))
    widget = framed(across(words, number))
    words.setVisible(bool(setting.choices))
    number.setVisible(not setting.choices)

    def get() -> Value:
        word = words.currentText()
        return setting.type(number.value()) if word == NUMBER else word

    def set_to(value: Value) -> None:
        words.setCurrentText(value if isinstance(value, str) else NUMBER)
        if not isinstance(value, str):
            number.setValue(value)

    return SettingField(widget, get, set_to)
