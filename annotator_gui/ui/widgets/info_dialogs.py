"""Dialogs that only inform: the dataset's problems, the keyboard shortcuts, and the credits."""

from collections.abc import Sequence
from importlib.metadata import version

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from annotator_gui.errors import Problem
from annotator_gui.ui.action_table import GROUPS
from annotator_gui.ui.actions import key_sequences
from annotator_gui.ui.theme import font
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    across,
    button,
    down,
    label,
    text_table,
    tooltip,
)
from annotator_gui.ui.widgets.dialog import Dialog
from annotator_gui.ui.wording import for_window

PROBLEMS_LISTED = 2000


class InfoDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, *content: QWidget) -> None:
        super().__init__(parent, title)
        closing = across(STRETCH, button("Close", self.accept))
        self.setLayout(down(*content, closing, spacing=10, margins=16))


def show_problems(parent: QWidget, problems: Sequence[Problem]) -> None:
    if not problems:
        InfoDialog(
            parent, "Problems", EmptyState("No problems", "Nothing has been skipped.")
        ).open()
        return
    table = text_table("Problems", ["Where", "Cause"])
    for problem in problems[:PROBLEMS_LISTED]:
        item = QTreeWidgetItem(table, [problem.where, for_window(problem.cause)])
        for column in range(2):
            item.setToolTip(column, tooltip(for_window(str(problem))))
    table.resizeColumnToContents(0)
    table.setColumnWidth(0, min(table.columnWidth(0) + 16, 320))
    text = "These were skipped. Everything else is open."
    if len(problems) > PROBLEMS_LISTED:
        text += f" The first {PROBLEMS_LISTED:,} are here; `annotator info --json` lists them all."
    sheet = InfoDialog(parent, "Problems", label(text, "muted", wrap=True), table)
    sheet.resize(820, 440)
    sheet.open()


def show_shortcuts(parent: QWidget) -> None:
    table = text_table("Keyboard shortcuts", ["Action", "Keys"])
    table.setHeaderHidden(True)
    table.setIndentation(12)
    table.setItemsExpandable(False)
    items = []
    for title, group in GROUPS.items():
        if not (actions := [action for action in group if action and (action.keys or action.hint)]):
            continue
        heading = QTreeWidgetItem(table, [title.replace("&", "")])
        heading.setFont(0, font(bold=True))
        for action in actions:
            keys = (
                [action.hint]
                if action.hint
                else [
                    k.toString(QKeySequence.SequenceFormat.NativeText)
                    for k in key_sequences(action)
                ]
            )
            items.append(QTreeWidgetItem(heading, [action.text.rstrip("…"), "  or  ".join(keys)]))
    table.expandAll()
    table.setColumnWidth(0, 400)

    def narrow(wanted: str) -> None:
        for item in items:
            item.setHidden(wanted.casefold() not in f"{item.text(0)} {item.text(1)}".casefold())

    search = QLineEdit(placeholderText="Find an action or a key")
    search.setAccessibleName("Find a shortcut")
    search.textChanged.connect(narrow)
    sheet = InfoDialog(parent, "Keyboard shortcuts", search, table)
    sheet.resize(640, 620)
    sheet.open()


def show_about(parent: QWidget) -> None:
    InfoDialog(
        parent,
        "About Annotator",
        label(f"Annotator {version('annotator-gui')}", "title"),
        label("Evaluate, explain and correct the tags of image datasets."),
        label("No image, tag or usage figure leaves this computer.", "muted"),
    ).open()
