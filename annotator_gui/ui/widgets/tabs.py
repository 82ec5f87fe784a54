"""A tab bar and its pages, which may sit in different parts of the window."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import tooltip


@dataclass(frozen=True)
class Tab:
    """The description of a page. Its widget is made the first time that it is shown."""

    title: str
    make: Callable[[AppState], QWidget]
    tip: str = ""
    panels: tuple[str, ...] = ("tags", "inspector")  # those beside a workspace; also "why"


class Tabs(QStackedWidget):
    def __init__(self, state: AppState, name: str, tabs: Sequence[Tab]) -> None:
        super().__init__()
        self._state = state
        self.tabs = {tab.title: tab for tab in tabs}
        self._pages: dict[str, QWidget] = {}
        self.bar = QTabBar()
        self.bar.setAccessibleName(name)
        self.bar.setExpanding(False)
        self.bar.setUsesScrollButtons(False)
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for tab in tabs:
            self.bar.setTabToolTip(self.bar.addTab(tab.title), tooltip(tab.tip))

    def page(self, title: str) -> QWidget:
        if title not in self._pages:
            self._pages[title] = self.tabs[title].make(self._state)
            self.addWidget(self._pages[title])
        return self._pages[title]

    def show_page(self, title: str) -> None:
        self.setCurrentWidget(self.page(title))
        self.bar.setCurrentIndex(list(self.tabs).index(title))
