"""Running genetic selection from the window, and putting its result to use."""

from collections.abc import Callable

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import selection, two_level
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.two_level.selection import Lineage, Selection, SelectionPlan
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.state.app_state import AppState

SLOT = "genetic selection"


def install(state: AppState, places: PluginPlaces) -> None:
    def start() -> None:
        select_dimensions(
            state, features_for(state.modelling.recipe_for(two_level.METHOD)), SelectionPlan()
        )

    state.actions.bind("select-dimensions", start)


def select_dimensions(
    state: AppState,
    features: str,
    plan: SelectionPlan,
    watch: Callable[[Lineage], None] | None = None,
) -> None:
    def offer_to_resume() -> None:
        resume = ("Resume", lambda: select_dimensions(state, features, plan, watch))
        state.notices.post("Genetic selection was stopped. Its work is kept.", [resume], SLOT)

    state.notices.withdraw(SLOT)
    state.jobs.submit(
        Lane.LONG,
        selection.select,
        features,
        plan,
        on_partial=watch,
        on_result=lambda result: _adopt(state, result),
        on_cancel=offer_to_resume,
        slot=SLOT,
        interrupt=True,
    )


def _adopt(state: AppState, result: Selection) -> None:
    for lane in (Lane.SCORES, Lane.CLUSTERS):
        state.jobs.submit(lane, selection.forget_models)
    state.clustering.reset()
    if state.modelling.recipe.method == two_level.METHOD:
        state.modelling.choose(state.modelling.recipe)
    user = (
        "This dataset's own clustering"
        if state.document.dataset.teacher
        else "Two-level clustering"
    )
    text = f"Genetic selection: {result.summary}. {user} now uses these."
    state.notices.post(text, topic=SLOT)
