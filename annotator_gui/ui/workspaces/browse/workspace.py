"""The grid, under a bar that says what is on show and how tiles are marked."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QSlider, QStackedWidget

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.view import Place
from annotator_gui.ui.theme import theme
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    across,
    down,
    icon_button,
    label,
    tooltip,
)
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.widgets.painting import MEANINGS, SYMBOLS, verdict_colour
from annotator_gui.ui.workspaces.browse.grid import Grid

TILE_WIDTHS = (72, 96, 120, 144, 176, 220, 290, 400)
USUAL_SIZE = 4


class BrowseWorkspace(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.setProperty("role", "panel")
        self.grid = Grid(state)
        self.setFocusProxy(self.grid)
        state.tagging_keys_wanted.emit(self.grid)
        self.title = ElidedLabel(role="heading")
        self.show_all = icon_button("close", "Show all images again", self._leave_picked)
        self.tools = across()  # for plug-ins
        self._empty = EmptyState()
        self._empty.say(
            "No image matches",
            "Change the filter, or clear it.",
            ("Show all images", lambda: state.view.go(Place())),
        )
        self._legend = {v: label(f"{SYMBOLS[v]} {v.value}") for v in list(Verdict)[:3]}
        self.size_slider = self._size_slider()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.grid)
        self._stack.addWidget(self._empty)
        bar = across(
            self.title,
            self.show_all,
            STRETCH,
            *self._legend.values(),
            6,
            self.tools,
            self.size_slider,
            margins=(12, 6, 14, 0),
        )
        bar.addStrut(28)
        self.setLayout(down(bar, self._stack, spacing=0))
        self.follow(state.view.rows_changed, theme().changed)
        state.actions.bind("larger", lambda: self._zoom(1))
        state.actions.bind("smaller", lambda: self._zoom(-1))
        self.grid.zoomed.connect(self._zoom)

    def refresh(self) -> None:
        view = self.state.view
        count, picked = len(view.rows), view.place.picked is not None
        images = counted(count, "image")
        self.title.setText(f"{view.place.title} · {images}" if picked else images)
        self.show_all.setVisible(picked)
        self._stack.setCurrentIndex(0 if count else 1)
        for verdict, entry in self._legend.items():
            palette = entry.palette()
            palette.setColor(QPalette.ColorRole.WindowText, QColor(verdict_colour(verdict)))
            entry.setPalette(palette)
            entry.setToolTip(tooltip(MEANINGS[verdict]))

    def _size_slider(self) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setMaximum(len(TILE_WIDTHS) - 1)
        slider.setPageStep(1)
        slider.setFixedWidth(84)
        slider.setAccessibleName("Thumbnail size")
        slider.setToolTip("Thumbnail size")
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        size: Any = self.state.preferences.value("thumbnail-size", USUAL_SIZE, int)
        slider.setValue(size)
        slider.valueChanged.connect(self._resize_tiles)
        self._resize_tiles(slider.value())
        return slider

    def _resize_tiles(self, size: int) -> None:
        self.grid.set_tile_width(TILE_WIDTHS[size])
        self.state.preferences.setValue("thumbnail-size", size)

    def _zoom(self, steps: int) -> None:
        self.size_slider.setValue(self.size_slider.value() + steps)

    def _leave_picked(self) -> None:
        self.state.view.go(replace(self.state.view.place, picked=None, title=""))
