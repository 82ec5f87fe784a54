"""On a folder's first opening, a look at how its labels were read, if that is in any doubt."""

import hashlib
from collections.abc import Callable
from typing import Any

from annotator_gui.dataset.formats.choice import chosen_source
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.ui.state.app_state import AppState

GLANCED = "glanced"
REMEMBERED = 200  # readings


def offer_glance(state: AppState, show: Callable[[], None]) -> None:
    """Call `show` at once for a reading that looks wrong. A mere assumption gets a banner."""
    dataset = state.document.dataset
    imported = dataset.imported
    # A choice was made from a preview, which showed the same.
    if not (imported.doubts or imported.assumed) or chosen_source(dataset.root):
        return
    reading = ascii((dataset.root, imported.description, bool(imported.doubts)))
    key = hashlib.sha256(reading.encode()).hexdigest()[:16]
    seen: Any = state.preferences.value(GLANCED, [], list)
    if key in seen:
        return
    state.preferences.setValue(GLANCED, [key, *seen][:REMEMBERED])
    if imported.doubts:
        show()
    else:
        counts = f"{counted(len(dataset), 'image')} and {counted(len(imported.labels.tags), 'tag')}"
        text = f"Opened {counts}, assuming that {'; '.join(imported.assumed)}."
        state.notices.post(text, [("Check or change…", show)], topic=GLANCED)
