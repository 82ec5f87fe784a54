"""The current workspace with its panels: the sidebar, the inspector and Why."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QTabWidget, QWidget

from annotator_gui.ui.inspector.panel import Inspector
from annotator_gui.ui.shell.tag_list import TagList
from annotator_gui.ui.shell.why import WhyPanel
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.view import BROWSE
from annotator_gui.ui.widgets.basics import down
from annotator_gui.ui.widgets.tabs import Tab, Tabs
from annotator_gui.ui.workspaces.browse.workspace import BrowseWorkspace


class WorkArea(QWidget):
    def __init__(
        self, state: AppState, workspaces: Sequence[Tab], explanations: Sequence[Tab]
    ) -> None:
        super().__init__()
        self._state = state
        self.inspector = Inspector(state)  # first, as the workspaces ask for its keys
        self.browse = BrowseWorkspace(state)
        browse = Tab(BROWSE, lambda _: self.browse, "Every image", ("tags", "inspector", "why"))
        self.workspaces: Tabs = Tabs(state, "Workspaces", [browse, *workspaces])
        # Or the roomiest workspace would set the window's least size even while it is hidden.
        self.workspaces.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.workspaces.setMinimumSize(360, 160)
        self.tag_list, self.why = TagList(state), WhyPanel(state, explanations)
        self.sidebar = QTabWidget(documentMode=True, usesScrollButtons=False)
        self.sidebar.addTab(self.tag_list, "Tags")
        self.sidebar.tabBar().setAccessibleName("Sidebar")
        self.sidebar.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sidebar.tabBar().setExpanding(True)
        self.sidebar.setMinimumWidth(140)
        self.inspector.setMinimumSize(290, 400)  # or what it shows could make the window grow
        self.why.setMinimumHeight(180)

        sideways, upright = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._upper = _splitter(sideways, (self.sidebar, 180, False), (self.workspaces, 770, True))
        left = _splitter(upright, (self._upper, 350, True), (self.why, 280, True))
        whole = _splitter(sideways, (left, 950, True), (self.inspector, 330, True))
        self._splitters = {"tags": self._upper, "why": left, "inspector": whole}
        self.setLayout(down(whole))
        for name, splitter in self._splitters.items():
            if saved := state.preferences.value(f"splitters/{name}"):
                splitter.restoreState(saved)

        actions = state.actions
        shown: Any = state.preferences.value("why", True, bool)
        actions["why"].setChecked(shown)
        for name in ("why", "why-large"):
            actions[name].toggled.connect(self._arrange)
        for title in self.workspaces.tabs:
            actions.bind(f"workspace-{title}", partial(state.view.show_workspace, title))
        self.workspaces.bar.currentChanged.connect(self._follow_tab)
        # Or what is typed next would search the list, and not tag the image.
        self.tag_list.list.clicked.connect(self.focus_workspace)
        state.view.place_changed.connect(self._arrange)
        state.view.rows_changed.connect(self._make_room_for_rows)

    def save_layout(self) -> None:
        for name, splitter in self._splitters.items():
            self._state.preferences.setValue(f"splitters/{name}", splitter.saveState())
        self._state.preferences.setValue("why", self._state.actions["why"].isChecked())

    def focus_workspace(self) -> None:
        self.workspaces.page(self._state.view.place.workspace).setFocus()

    def _follow_tab(self, index: int) -> None:
        self._state.view.show_workspace(self.workspaces.bar.tabText(index))

    def _make_room_for_rows(self) -> None:
        """The images behind a click cannot be seen under an enlarged Why panel."""
        self._state.actions["why-large"].setChecked(False)

    def _arrange(self) -> None:
        title, actions = self._state.view.place.workspace, self._state.actions
        arrived = self.workspaces.currentWidget() is not self.workspaces.page(title)
        self.workspaces.show_page(title)
        panels = self.workspaces.tabs[title].panels
        why = "why" in panels and actions["why"].isChecked()
        self.sidebar.setVisible("tags" in panels)
        self.inspector.setVisible("inspector" in panels)
        self.why.setVisible(why)
        self._upper.setVisible(not (why and actions["why-large"].isChecked()))
        if arrived:
            self.focus_workspace()


def _splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int, bool]) -> QSplitter:
    """Each part is a widget, its size in a 1280×720 window, and whether it grows with it."""
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    for index, (widget, _, grows) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, grows)
    splitter.setSizes([size for _, size, _ in parts])
    return splitter
