"""The bar across the top: open, back, the workspaces, the filter, and what is being compared."""

from PySide6.QtWidgets import QFrame, QTabBar

from annotator_gui.predictions import TOP
from annotator_gui.ui.shell.model_menu import ModelButton
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import Switch, across, icon_button

RULES = {
    "Suggested": "Compare the labels with the suggested set: the tags that the model is sure "
    "enough of, however many there are",
    f"Top {TOP}": f"Compare the labels with each image's {TOP} best tags, as the benchmarks do",
}


class TopBar(QFrame):
    def __init__(self, state: AppState, workspaces: QTabBar) -> None:
        super().__init__()
        self._state = state
        self.setProperty("role", "bar")
        self.back = icon_button("back", "Back", state.view.back)
        self.tools = across(spacing=6)  # for plug-ins
        self.rule = Switch("What counts as predicted", list(RULES), list(RULES.values()))
        self.model = ModelButton(state)
        line = across(
            across(
                icon_button("folder", "Open folder", state.actions["open"].trigger),
                self.back,
                spacing=0,
            ),
            workspaces,
            self.tools,
            self.rule,
            self.model,
            spacing=10,
            margins=(8, 5, 10, 5),
        )
        line.setStretchFactor(self.tools, 1)
        self.setLayout(line)
        rule = state.actions["rule"]
        self.rule.chosen.connect(rule.setChecked)
        rule.toggled.connect(self._use_rule)
        state.document.rule_changed.connect(self._show_rule)
        state.view.place_changed.connect(self._enable_back)

    def order_tab_stops(self) -> None:
        """Put `tools` in their place for the Tab key, which visits late additions last."""
        for item in map(self.tools.itemAt, range(self.tools.count())):
            if item and (control := item.widget()) and (before := self.rule.previousInFocusChain()):
                self.setTabOrder(before, control)

    def _use_rule(self, top: bool) -> None:
        if top != (self._state.document.top is not None):
            self._state.document.set_top(TOP if top else None)

    def _show_rule(self) -> None:
        top = self._state.document.top
        self._state.actions["rule"].setChecked(top is not None)
        self.rule.set_index(top is not None)
        self.rule.buttons[1].setText(f"Top {top or TOP}")

    def _enable_back(self) -> None:
        self.back.setEnabled(self._state.view.can_go_back)
