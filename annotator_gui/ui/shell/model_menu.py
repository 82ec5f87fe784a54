"""The Model menu, and the button in the top bar that names the model in use."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton

from annotator_gui.features.catalog import FEATURES
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import scoring
from annotator_gui.taggers.catalog import METHODS
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.shell.settings_dialog import SettingsDialog
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.basics import literal, tooltip

FEATURE_CHOICES: dict[str | None, str] = {
    None: "The method's usual ones",
    **{name: kind.title for name, kind in FEATURES.items() if name != "miniatures"},
    "siglip+dinov2": "SigLIP and DINOv2 together",
}
WIDEST = 210


class ModelButton(QPushButton):
    def __init__(self, state: AppState) -> None:
        super().__init__("Model")
        self._state = state
        self._settings = RemoteValue[scoring.MethodSettings](
            self, state.jobs, Lane.ANALYSIS, announce_failure=True
        )
        self.setProperty("role", "menu")
        self.setAccessibleName("Model")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        menu = state.actions.menus["Model"]
        menu.setToolTipsVisible(True)
        self.setMenu(menu)
        first = menu.actions()[0]
        self.methods = {
            name: self._choice(method.title, method.summary) for name, method in METHODS.items()
        }
        self.features = {name: self._choice(text) for name, text in FEATURE_CHOICES.items()}
        for name, action in self.methods.items():
            action.triggered.connect(partial(self._choose_method, name))
        for features, action in self.features.items():
            action.setData(features)
            action.triggered.connect(partial(self._choose_features, features))
        self.features_menu = QMenu("Features", menu)
        self.features_menu.addActions(list(self.features.values()))
        menu.insertActions(first, list(self.methods.values()))
        menu.insertSeparator(first)
        menu.insertMenu(first, self.features_menu)

        state.actions.bind("settings", self._ask_for_settings)
        for signal in (state.modelling.recipe_changed, state.modelling.replaced):
            signal.connect(self._show_choice)
        state.document.opened.connect(self._show_choice)
        state.document.predictions_changed.connect(self._follow_provisional)
        self._show_choice()

    def _choice(self, text: str, tip: str = "") -> QAction:
        action = QAction(text, self, checkable=True)
        action.setToolTip(tooltip(tip))
        return action

    def _choose_method(self, method: str) -> None:
        self._state.modelling.choose(self._state.modelling.recipe_for(method))

    def _choose_features(self, features: str | None) -> None:
        self._state.modelling.choose(replace(self._state.modelling.recipe, features=features))

    def _ask_for_settings(self) -> None:
        recipe = self._state.modelling.recipe
        self._settings.request(
            scoring.describe_method, recipe, then=partial(self._show_settings, recipe)
        )

    def _show_settings(self, recipe: Recipe, described: scoring.MethodSettings) -> None:
        dialog = SettingsDialog(self._state.window, recipe, described)
        dialog.chosen.connect(self._state.modelling.choose)
        dialog.open()

    def _follow_provisional(self) -> None:
        if self._state.modelling.provisional:
            self._show_choice()

    def _show_choice(self) -> None:
        recipe, predictions = self._state.modelling.recipe, self._state.document.predictions
        for method, action in self.methods.items():
            action.setChecked(method == recipe.method)
        for features, action in self.features.items():
            action.setChecked(features == recipe.features)
        # The button names what made the predictions on screen, not what is still being fitted.
        name = predictions.source if predictions else recipe.method
        if recipe.features:
            name = name.replace(recipe.features, Path(recipe.features).name)
        self.setText(
            literal(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, WIDEST))
        )
        self.setToolTip(tooltip(f"Predictions by {name}. Click to change the model."))
