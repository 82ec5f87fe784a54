"""The panel under the grid, which explains the selected image by each method in turn."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget

from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    across,
    down,
    framed,
    icon_button,
    label,
)
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.widgets.tabs import Tab, Tabs


class WhyPanel(Page):
    def __init__(self, state: AppState, pages: Sequence[Tab]) -> None:
        super().__init__(state)
        self.setProperty("role", "panel")
        self.pages = Tabs(state, "Explanations", pages)
        self._stack = QStackedWidget()
        self._stack.addWidget(
            EmptyState("Select an image", "Its hyperplane tree and its clusters are drawn here.")
        )
        self._stack.addWidget(self.pages)
        enlarge = icon_button("enlarge", "Enlarge or shrink", state.actions["why-large"].trigger)
        close = icon_button("close", "Hide this panel", state.actions["why"].trigger)
        bar = across(
            label("Why", "heading"),
            8,
            self.pages.bar,
            STRETCH,
            enlarge,
            close,
            spacing=2,
            margins=(12, 0, 6, 0),
        )
        self.setLayout(down(framed(bar, "bar"), self._stack, spacing=0))
        self.follow(state.view.current_changed, self.pages.bar.currentChanged)

    def show_page(self, title: str) -> None:
        """Bring up an explanation, opening the panel if it is hidden."""
        self.state.actions["why"].setChecked(True)
        self.pages.show_page(title)

    def refresh(self) -> None:
        bar = self.pages.bar
        if bar.count():
            self.pages.show_page(bar.tabText(bar.currentIndex()))
        self._stack.setCurrentIndex(self.state.view.current is not None)
