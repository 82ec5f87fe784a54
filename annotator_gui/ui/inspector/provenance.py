"""Whether tags given to several images count as typed by the user or as accepted in bulk."""

import numpy as np

from annotator_gui.analysis.filtering import chosen_by_model
from annotator_gui.dataset.labels import Origin
from annotator_gui.ui.state.view import View


def origin_for(view: View, rows: np.ndarray) -> Origin:
    """`BULK` if a model picked `rows` out, and they are more than the screen shows."""
    wholesale = len(rows) > max(len(view.on_screen), 1)
    places = [view.place, *view.selected_by]  # a selection outlasts the filter that chose it
    if wholesale and any(p.picked is not None or chosen_by_model(p.query) for p in places):
        return Origin.BULK
    return Origin.TYPED
