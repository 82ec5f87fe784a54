"""The filter bar and the Sort menu."""

from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins.filtering.arranger import RowArranger
from annotator_gui.ui.plugins.filtering.bar import FilterBar
from annotator_gui.ui.plugins.filtering.sort_menu import SortButton
from annotator_gui.ui.state.app_state import AppState


def install_filter(state: AppState, places: PluginPlaces) -> FilterBar:
    bar = FilterBar(state, RowArranger(state))
    bar.finished.connect(places.focus_workspace)
    places.top_bar.addWidget(bar, 1)
    places.top_bar.addWidget(SortButton(state))
    return bar
