"""The current image's fields: one line of them, which opens into a table."""

from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTreeWidgetItem

from annotator_gui.analysis.facets import equal_to
from annotator_gui.dataset.field_catalog import FieldSource
from annotator_gui.dataset.fields import NO_VALUE, Field
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, icon, theme
from annotator_gui.ui.widgets.basics import (
    ElidedLabel,
    across,
    down,
    icon_button,
    text_table,
    tooltip,
)
from annotator_gui.ui.widgets.page import Page

LINES = 5
LONGEST = 2000  # characters of a value


class FieldTable(Page):
    chosen = Signal(object, str)  # a `FieldSource`, and the condition for the image's value

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._values: list[tuple[FieldSource, str]] = []
        self.summary = ElidedLabel(role="caption")
        self.table = text_table("This image's fields", ["Field", "Value"])
        self.table.setHeaderHidden(True)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        line_height = self.fontMetrics().height() + 6
        self.table.setMinimumHeight(line_height)  # or on a small screen the window would grow
        self.table.setMaximumHeight(LINES * line_height)
        self.table.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.table.itemActivated.connect(self._choose)
        self._action = state.actions["image-fields"]
        self.toggle = icon_button("down", "Show or hide this image's fields", self._action.trigger)
        self.toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        line = across(self.summary, self.toggle, spacing=2)
        line.setStretch(0, 1)
        self.setLayout(down(line, self.table, spacing=0))
        is_open: Any = state.preferences.value("image-fields", False, bool)
        self._action.setChecked(is_open)
        self._action.toggled.connect(self._show_table)
        self._show_table(is_open)
        self.follow(state.view.current_changed, state.fields.changed, theme().changed)

    def refresh(self) -> None:
        self.table.clear()
        self._values, said = [], []
        if (row := self.state.view.current) is None:
            return
        for source, field in self._fields(row):
            if field and (code := int(field.codes[row])) != NO_VALUE:
                text = field.text(code)[:LONGEST] + " %" * bool(source.tag)
                item = QTreeWidgetItem(self.table, [source.name, " ".join(text.split())])
                item.setForeground(0, QColor(colours().muted))
                for column in (0, 1):
                    item.setToolTip(column, tooltip(f"{source.name}: {text}"))
                self._values.append((source, equal_to(field, code)))
                said.append(f"{source.name} {item.text(1)[:80]}")
        self.summary.setText("Fields" if self._action.isChecked() else " · ".join(said))

    def _fields(self, row: int) -> Iterator[tuple[FieldSource, Field | None]]:
        """Not the folder, which is in its name. Tags' sizes are measured on this image alone."""
        dataset, catalog = self.state.document.dataset, self.state.fields.catalog
        boxes, vocabulary = dataset.imported.boxes.of_image(row), dataset.labels.vocabulary
        boxed = boxes.tags_in_use()
        for source in catalog:
            if not (source.tag or source.is_folder or source.is_hidden):
                yield source, catalog.at_hand(source)
            elif source.tag and (id_ := vocabulary.ids[vocabulary.column(source.tag)]) in boxed:
                yield source, boxes.sizes(row + 1, id_)

    def _show_table(self, is_open: bool) -> None:
        self.state.preferences.setValue("image-fields", is_open)
        self.toggle.setIcon(icon("up" if is_open else "down"))
        self.table.setVisible(is_open)
        self.invalidate()

    def _choose(self, item: QTreeWidgetItem) -> None:
        self.chosen.emit(*self._values[self.table.indexOfTopLevelItem(item)])
