"""The menu that chooses a field whose equal values hold images out together."""

from functools import partial

from PySide6.QtWidgets import QMenu

from annotator_gui.dataset.fields import Field
from annotator_gui.dataset.user_groups import NO_GROUP, remember_group
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import SCROLLING, literal, tooltip

ADVICE = "Images that share a value, such as a patient's, are never learnt from for each other."


class GroupMenu(QMenu):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__("Hold out together", state.window)
        self._state = state
        self.setStyleSheet(SCROLLING)
        self.menuAction().setToolTip(tooltip(ADVICE))
        self.setEnabled(False)
        self.aboutToShow.connect(self._fill)
        state.actions.menus["Model"].insertMenu(state.actions["learn-from"], self)
        state.document.opened.connect(self._show_choice)

    def _show_choice(self) -> None:
        group = self._state.document.dataset.group
        self.setEnabled(True)
        self.setTitle(literal("Hold out together" + f": {group}" * bool(group)))

    def _fill(self) -> None:
        fields, group = self._state.fields, self._state.document.dataset.group
        self.clear()
        self._offer("Only copies of a picture", NO_GROUP, not group)
        self.addSeparator()
        for source in fields.listed():
            if source.name == group or _divides(fields.catalog.at_hand(source)):
                self._offer(f"The same {source.name}", source.full_name, source.name == group)

    def _offer(self, text: str, name: str, is_on: bool) -> None:
        action = self.addAction(literal(text), partial(self._choose, name))
        action.setCheckable(True)
        action.setChecked(is_on)

    def _choose(self, name: str) -> None:
        remember_group(self._state.document.dataset, name)
        self._state.opener.reopen(group=None)  # which is the one that is remembered


def _divides(field: Field | None) -> bool:
    return field is not None and len(field.values) > 1
