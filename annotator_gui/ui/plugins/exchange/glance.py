"""On a folder's first opening, a look at how its labels were read, if that is in any doubt."""

import hashlib
from collections.abc import Callable
from typing import Any

from annotator_gui.dataset.formats.choice import chosen_source
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.ui.state.app_state import AppState

GLANCED, ACCEPTED = "glanced", "accepted-readings"
REMEMBERED = 200  # readings


def offer_glance(state: AppState, show: Callable[[], None]) -> None:
    """Call `show` at once for a reading that looks wrong. A mere assumption gets a banner."""
    dataset = state.document.dataset
    imported = dataset.imported
    if _has(state, ACCEPTED):
        state.document.settle(imported.doubts)
        return
    # A choice was made from a preview, which showed the same.
    if not (imported.doubts or imported.assumed) or chosen_source(dataset.root):
        return
    if _has(state, GLANCED):
        return
    _add(state, GLANCED)
    if imported.doubts:
        show()
    else:
        counts = f"{counted(len(dataset), 'image')} and {counted(len(imported.labels.tags), 'tag')}"
        text = f"Opened {counts}, assuming that {'; '.join(imported.assumed)}."
        state.notices.post(text, [("Check or change…", show)], topic=GLANCED)


def accept_reading(state: AppState) -> None:
    """The open labels are right as they are, so their doubts are no longer problems."""
    _add(state, ACCEPTED)
    state.document.settle(state.document.dataset.imported.doubts)


def _has(state: AppState, record: str) -> bool:
    keys: Any = state.preferences.value(record, [], list)
    return _key(state, record) in keys


def _add(state: AppState, record: str) -> None:
    keys: Any = state.preferences.value(record, [], list)
    state.preferences.setValue(record, [_key(state, record), *keys][:REMEMBERED])


def _key(state: AppState, record: str) -> str:
    """An acceptance covers only the doubts that were shown."""
    dataset = state.document.dataset
    imported = dataset.imported
    doubts = list(map(str, imported.doubts)) if record == ACCEPTED else bool(imported.doubts)
    reading = ascii((dataset.root, imported.description, doubts))
    return hashlib.sha256(reading.encode()).hexdigest()[:16]
