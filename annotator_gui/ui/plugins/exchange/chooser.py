"""Choosing a folder's labels from previews of each way to read them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QListWidget, QListWidgetItem, QStackedWidget

from annotator_gui.dataset.formats.choice import choose_source, chosen_source
from annotator_gui.dataset.formats.reading import NO_LABELS, LabelSource
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.errors import Problem
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.exchange import LabelPreview, preview_labels
from annotator_gui.ui.plugins.exchange.pictures_table import PicturesTable
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    across,
    button,
    down,
    framed,
    label,
    tooltip,
)
from annotator_gui.ui.widgets.dialog import Dialog

SEPARATORS = {
    "Detect": "",
    "Bars |": "|",
    "Semicolons": ";",
    "Commas": ",",
    "Spaces": "space",
    "Line ends": "line",
    "Nothing: one tag": "none",
}


class LabelChooser(Dialog):
    def __init__(self, state: AppState, root: Path, among: Path | LabelSource | None) -> None:
        super().__init__(state.window, f"Labels for {root.name}")
        self._state, self._root = state, root
        self._previews: list[LabelPreview] = []
        self._reading = RemoteValue[tuple[list[LabelPreview], list[Problem]]](
            self, state.jobs, Lane.ANALYSIS, interrupt=True
        )
        self._reading.changed.connect(self._show_failure)
        self.choices = QListWidget()
        self.choices.setWordWrap(True)
        self.choices.setSpacing(1)
        self.choices.setObjectName("choices")
        self.choices.setAccessibleName("Labels that were found")
        self.choices.setFixedWidth(290)
        self.choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.choices.currentRowChanged.connect(self._show_preview)
        self.table = PicturesTable("Preview", ["Image", "Tags"], root, state.thumbnails)
        self.message = EmptyState()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(self.table)

        self.column, self.separator = QComboBox(), QComboBox()
        for text, name in SEPARATORS.items():
            self.separator.addItem(text, name)
        for box, name in ((self.column, "Column of tags"), (self.separator, "Separator of tags")):
            box.setAccessibleName(name)
            box.setMinimumWidth(150)
            box.activated.connect(self._read_otherwise)
        self._options = framed(
            across(label("Column"), self.column, 8, label("Separator"), self.separator, STRETCH)
        )

        self.confirm = button("Open with these labels", self._open, "primary")
        self.confirm.setDefault(True)
        forget = button("Forget my choice", lambda: self._reopen(None), "quiet")
        others = (
            button("Another file…", self._ask_for_file),
            button("Another folder…", self._ask_for_folder),
        )
        closing = across(*others, forget, STRETCH, button("Cancel", self.reject), self.confirm)
        heading = label("Which labels should these images have?", "title")
        advice = label(
            "Your choice is remembered. No file is changed, and your edits stay on top.", "muted"
        )
        body = across(self.choices, down(self._pages, self._options), spacing=12)
        self.setLayout(down(heading, advice, 4, body, 4, closing, margins=18))
        forget.setVisible(chosen_source(root) is not None)
        self._options.hide()
        self.resize(920, 580)
        self._look(LabelSource.of(among), self._list)

    def _look(self, source: LabelSource, use: Callable[[list[LabelPreview]], None]) -> None:
        def arrived(result: tuple[list[LabelPreview], list[Problem]]) -> None:
            previews, problems = result
            use(previews)
            if not previews:
                causes = "\n".join(map(str, problems[:4]))
                self._say("No labels there", causes or "Choose another file or folder.")
                self.confirm.setEnabled(source == LabelSource())

        self._say("Reading labels…")
        self.confirm.setEnabled(False)
        self._reading.request(preview_labels, self._root, source, then=arrived)

    def _show_failure(self) -> None:
        if failure := self._reading.failure:
            self._say("The labels cannot be read", failure.message)

    def _say(self, title: str, advice: str = "") -> None:
        self.message.say(title, advice)
        self._pages.setCurrentWidget(self.message)

    def _list(self, previews: list[LabelPreview], current: int = 0) -> None:
        self._previews = previews
        self.choices.clear()
        for text in [*map(_caption, previews), "No labels\nStart from nothing"]:
            QListWidgetItem(text, self.choices).setToolTip(tooltip(text))
        self.choices.setCurrentRow(current)

    def _show_preview(self, row: int) -> None:
        self._reading.reset()
        self.confirm.setEnabled(row >= 0)
        if not 0 <= row < len(self._previews):
            self._options.hide()
            self._say("No labels", "Every image opens unlabelled, ready for you to tag.")
            return
        preview, source = self._previews[row], self._previews[row].source
        self.table.rows.fill([(name, _tags_text(tags)) for name, tags in preview.samples])
        self._pages.setCurrentWidget(self.table)
        self._options.setVisible(bool(preview.columns))
        self.column.clear()
        self.column.addItem("Detect", [])
        several = [source.tag_columns] if source.tag_columns[1:] else []
        for columns in [*several, *((heading,) for heading in preview.columns)]:
            self.column.addItem(
                counted(len(columns), "column") if columns[1:] else columns[0], list(columns)
            )
        self.column.setCurrentIndex(max(0, self.column.findData(list(source.tag_columns))))
        self.separator.setCurrentIndex(self.separator.findData(source.separator))

    def _read_otherwise(self) -> None:
        def use(previews: list[LabelPreview]) -> None:
            if previews:
                self._list([*self._previews[:row], *previews, *self._previews[row + 1 :]], row)

        row = self.choices.currentRow()
        columns, separator = tuple(self.column.currentData()), self.separator.currentData()
        self._look(
            replace(self._previews[row].source, tag_columns=columns, separator=separator), use
        )

    def _ask_for_file(self) -> None:
        self._add(QFileDialog.getOpenFileName(self, "A label file", str(self._root))[0])

    def _ask_for_folder(self) -> None:
        self._add(QFileDialog.getExistingDirectory(self, "A folder of labels", str(self._root)))

    def _add(self, path: str) -> None:
        if path:
            self._look(LabelSource.of(Path(path)), lambda found: self._list(found + self._previews))

    def _open(self) -> None:
        sources = [*(preview.source for preview in self._previews), LabelSource(format=NO_LABELS)]
        self._reopen(sources[self.choices.currentRow()])

    def _reopen(self, source: LabelSource | None) -> None:
        state, opener = self._state, self._state.opener
        try:
            choose_source(self._root, source)
        except OSError as error:
            state.notices.say(f"The choice could not be remembered: {error.strerror}")
        self.accept()
        if opener.path and opener.path.resolve() == self._root:
            opener.open(self._root, **(opener.options | {"labels": source}))
        elif state.document.is_open and state.document.dataset.root == self._root:
            opener.reopen(labels=source)
        else:
            opener.open(self._root, labels=source)


def _caption(preview: LabelPreview) -> str:
    facts = [
        f"{preview.labelled:,} of {counted(preview.images, 'image')}",
        counted(preview.tags, "tag"),
    ]
    if preview.problems:
        facts.append(counted(preview.problems, "problem"))
    return f"{preview.description[:1].upper()}{preview.description[1:]}\n{' · '.join(facts)}"


def _tags_text(tags: list[str] | None) -> str:
    return "(unlabelled)" if tags is None else "  ·  ".join(tags) or "(no tags)"
