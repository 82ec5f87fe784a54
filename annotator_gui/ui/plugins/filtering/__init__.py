"""The filter bar, the Sort menu and the sidebar of fields."""

from functools import partial

from annotator_gui.dataset.field_catalog import FieldSource
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins.filtering.arranger import RowArranger
from annotator_gui.ui.plugins.filtering.bar import FilterBar
from annotator_gui.ui.plugins.filtering.facets import FacetList
from annotator_gui.ui.plugins.filtering.sort_menu import SortButton
from annotator_gui.ui.state.app_state import AppState


def install_filter(state: AppState, places: PluginPlaces) -> FilterBar:
    arranger = RowArranger(state)
    bar = FilterBar(state, arranger)
    bar.finished.connect(places.focus_workspace)
    places.top_bar.addWidget(bar, 1)
    places.top_bar.addWidget(SortButton(state))
    places.sidebar.addTab(facets := FacetList(state, arranger), "Fields")
    facets.tree.clicked.connect(places.focus_workspace)  # so that typing tags the image
    state.actions.bind("facets", partial(_switch_sidebar, places, facets))
    places.inspector.fields.chosen.connect(partial(_show_alike, state, arranger))
    return bar


def _switch_sidebar(places: PluginPlaces, facets: FacetList) -> None:
    if places.sidebar.currentWidget() is facets:
        places.sidebar.setCurrentIndex(0)
        places.focus_workspace()
    else:
        places.sidebar.setCurrentWidget(facets)
        facets.setFocus()


def _show_alike(
    state: AppState, arranger: RowArranger, source: FieldSource, condition: str
) -> None:
    state.view.show_query(arranger.facts().field_terms.term(source, condition))
