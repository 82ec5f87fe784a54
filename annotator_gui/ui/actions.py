"""The action table, made into Qt actions and menus."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from annotator_gui.ui.action_table import GROUPS, Action


def key_sequences(action: Action) -> list[QKeySequence]:
    return [QKeySequence(keys) for keys in action.keys.split(" | ") if keys]


class Actions(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._actions: dict[str, QAction] = {}
        self._waiting_for_dataset: list[QAction] = []
        self.menus: dict[str, QMenu] = {}
        for declared in (each for group in GROUPS.values() for each in group if each):
            action = self._actions[declared.name] = QAction(declared.text, self)
            action.setShortcuts(key_sequences(declared))
            action.setCheckable(declared.checkable)
            action.setMenuRole(QAction.MenuRole.NoRole)
            if declared.local:
                action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            else:
                window.addAction(action)
            if declared.needs_dataset:
                action.setEnabled(False)
                self._waiting_for_dataset.append(action)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind(self, name: str, handler: Callable[[], object]) -> None:
        self[name].triggered.connect(lambda: handler())

    def attach(self, widget: QWidget, *names: str) -> None:
        """Let local actions' keys work while the focus is within a widget."""
        widget.addActions([self[name] for name in names])

    def fill(self, bar: QMenuBar) -> None:
        for title, group in GROUPS.items():
            if "&" in title:
                menu = self.menus[title.replace("&", "")] = bar.addMenu(title)
                for declared in group:
                    if declared:
                        menu.addAction(self[declared.name])
                    else:
                        menu.addSeparator()

    def enable_for_dataset(self) -> None:
        while self._waiting_for_dataset:
            self._waiting_for_dataset.pop().setEnabled(True)
