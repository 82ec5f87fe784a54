"""The parts of the window that a plug-in may add to or use."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QBoxLayout, QMenu, QTabWidget

from annotator_gui.ui.inspector.panel import Inspector


@dataclass(frozen=True)
class PluginPlaces:
    """What a plug-in is handed in place of the window, whose layout is then free to change."""

    top_bar: QBoxLayout  # between the workspaces' tabs and the model's controls
    above_grid: QBoxLayout
    above_tag_list: QBoxLayout
    sidebar: QTabWidget  # its first page is the tag list
    status_bar: QBoxLayout
    features_menu: QMenu  # each entry's `data` is the name of its features
    inspector: Inspector
    workspace_titles: tuple[str, ...]
    focus_workspace: Callable[[], None]
