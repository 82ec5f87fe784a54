"""The filter bar and the Sort menu."""

from typing import TYPE_CHECKING

from annotator_gui.ui.plugins.filtering.arranger import Arranger
from annotator_gui.ui.plugins.filtering.bar import FilterBar
from annotator_gui.ui.plugins.filtering.sort_menu import SortButton

if TYPE_CHECKING:
    from annotator_gui.ui.window import Window


def install_filter(window: "Window") -> FilterBar:
    view, workspaces = window.state.view, window.desk.workspaces
    bar = FilterBar(window.state, Arranger(window.state))
    bar.finished.connect(lambda: workspaces.page(view.place.workspace).setFocus())
    window.top_bar.filter_slot.addWidget(bar, 1)
    window.top_bar.filter_slot.addWidget(SortButton(window.state))
    return bar
