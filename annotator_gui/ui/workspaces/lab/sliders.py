"""A lesson's settings as sliders, which report every move."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from annotator_gui.taggers.settings import Setting, Value
from annotator_gui.ui.widgets.basics import STRETCH, across, down, label, tooltip

FINE = 40  # stops on the slider of a real number


def stops_of(setting: Setting) -> list[Value]:
    """The values along a slider: any words first, then the numbers."""
    words: list[Value] = list(setting.choices)
    if setting.type is bool:
        return [False, True]
    if setting.low is None or setting.high is None:
        return words
    low, high = setting.low, setting.high
    if setting.type is int:
        return words + list(range(int(low), int(high) + 1))
    shares = [stop / FINE for stop in range(FINE + 1)]
    exact = [
        low * (high / low) ** s if setting.logarithmic else low + (high - low) * s for s in shares
    ]
    return words + [float(f"{value:.2g}") for value in exact]


class SettingSlider(QWidget):
    moved = Signal(str, object)  # the setting's name and its value

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self._name, self._stops = setting.name, stops_of(setting)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(self._stops) - 1)
        self.slider.setPageStep(max(len(self._stops) // 10, 1))
        self.slider.setAccessibleName(setting.label)
        self.slider.valueChanged.connect(self._move)
        self._value = label(role="heading")
        self.setToolTip(tooltip(setting.help))
        heading = across(label(setting.label, "muted"), STRETCH, self._value)
        self.setLayout(down(heading, self.slider, spacing=0))

    def show_value(self, value: Value) -> None:
        def distance(place: int) -> float:
            stop = self._stops[place]
            if isinstance(stop, str) or isinstance(value, str):
                return 0 if stop == value else math.inf
            return abs(stop - value)

        with QSignalBlocker(self.slider):
            self.slider.setValue(min(range(len(self._stops)), key=distance))
        self._write(value)

    def _move(self, place: int) -> None:
        self._write(self._stops[place])
        self.moved.emit(self._name, self._stops[place])

    def _write(self, value: Value) -> None:
        text = f"{value:g}" if isinstance(value, float) else str(value)
        self._value.setText(("off", "on")[value] if isinstance(value, bool) else text)
        self.slider.setAccessibleDescription(self._value.text())


class Sliders(QWidget):
    changed = Signal()

    def __init__(self, settings: Sequence[Setting]) -> None:
        super().__init__()
        self.moved: dict[str, Value] = {}  # those that the user has touched
        self.by_name = {setting.name: SettingSlider(setting) for setting in settings}
        for slider in self.by_name.values():
            slider.moved.connect(self._remember)
        self.setLayout(down(*self.by_name.values(), spacing=5))

    def show_values(self, settings: Mapping[str, Value]) -> None:
        for name, slider in self.by_name.items():
            if name not in self.moved:
                slider.show_value(settings[name])

    def _remember(self, name: str, value: Value) -> None:
        self.moved = self.moved | {name: value}
        self.changed.emit()
