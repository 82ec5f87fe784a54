"""Choosing a folder's labels from previews of each way to read them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QStackedWidget

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.choice import choose_source, chosen_source
from annotator_gui.dataset.formats.reading import NO_LABELS, LabelSource
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.errors import Problem
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.exchange import LabelPreview, preview_labels
from annotator_gui.ui.plugins.exchange.glance import accept_reading
from annotator_gui.ui.plugins.exchange.pictures_table import PicturesTable
from annotator_gui.ui.plugins.exchange.reading_options import ReadingOptions
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    EmptyState,
    across,
    button,
    down,
    label,
    tooltip,
)
from annotator_gui.ui.widgets.dialog import Dialog
from annotator_gui.ui.widgets.info_dialogs import show_problems
from annotator_gui.ui.wording import for_window

OPEN, KEEP = "Open with these labels", "Keep these labels"


class LabelChooser(Dialog):
    """With `in_use`, the labels that are open, it starts on those and asks if they are right."""

    def __init__(
        self,
        state: AppState,
        root: Path,
        among: Path | LabelSource | None,
        in_use: Imported | None = None,
    ) -> None:
        super().__init__(state.window, f"Labels for {root.name}")
        self._state, self._root, self._in_use = state, root, in_use
        self._kept: LabelPreview | None = None  # that of the labels in use
        self._unread: list[Problem] = []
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

        self.doubts, self.assumed = label(role="warning", wrap=True), label(wrap=True)
        self.options = ReadingOptions()
        self.options.changed.connect(self._read_otherwise)

        self.confirm = button(OPEN, self._open, "primary")
        self.confirm.setDefault(True)
        self.unread = button(
            "Files that were not used…", lambda: show_problems(self, self._unread), "quiet"
        )
        forget = button("Forget my choice", lambda: self._reopen(None), "quiet")
        others = (
            button("Another file…", self._ask_for_file),
            button("Another folder…", self._ask_for_folder),
        )
        closing = across(*others, forget, STRETCH, button("Cancel", self.reject), self.confirm)
        question = "Which labels should these images have?"
        heading = label("Were these labels read correctly?" if in_use else question, "title")
        advice = label(
            "Your choice is remembered. No file is changed, and your edits stay on top.", "muted"
        )
        preview = down(self.doubts, self.assumed, self._pages, self.options)
        preview.setStretchFactor(self._pages, 1)
        body = across(down(self.choices, self.unread), preview, spacing=12)
        self.setLayout(down(heading, advice, 4, body, 4, closing, margins=18))
        forget.setVisible(chosen_source(root) is not None)
        for widget in (self.options, self.unread):
            widget.hide()
        self.resize(940, 600)
        self._look(LabelSource.of(among), self._list_first)

    def _look(self, source: LabelSource, use: Callable[[list[LabelPreview]], None]) -> None:
        def arrived(result: tuple[list[LabelPreview], list[Problem]]) -> None:
            previews, problems = result
            if not self.choices.count():
                self._unread = problems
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
        self.message.say(title, for_window(advice))
        self._pages.setCurrentWidget(self.message)
        self._note([], [])

    def _note(self, doubts: list[str], assumed: list[str]) -> None:
        self.doubts.setText(
            "\n".join(f"⚠ Probably misread: {for_window(doubt)}" for doubt in doubts)
        )
        self.assumed.setText(f"Assumed: {'; '.join(assumed)}." if assumed else "")
        for note in (self.doubts, self.assumed):
            note.setVisible(bool(note.text()))

    def _list_first(self, previews: list[LabelPreview]) -> None:
        self.unread.setVisible(bool(self._unread))
        described = [preview.description for preview in previews]
        if not (self._in_use and self._in_use.description in described):
            self._list(previews)
            return
        # Choosing among the candidates gives doubts and assumptions of its own.
        row = described.index(self._in_use.description)
        doubts = [str(doubt).removeprefix(f"{described[row]}: ") for doubt in self._in_use.doubts]
        previews[row] = self._kept = replace(
            previews[row], doubts=doubts, assumed=self._in_use.assumed
        )
        self._list(previews, row)

    def _list(self, previews: list[LabelPreview], current: int = 0) -> None:
        self._previews = previews
        self.choices.clear()
        for text in [*map(_caption, previews), "No labels\nStart from nothing"]:
            QListWidgetItem(text, self.choices).setToolTip(tooltip(text))
        self.choices.setCurrentRow(current)

    def _show_preview(self, row: int) -> None:
        self._reading.reset()
        self.confirm.setEnabled(row >= 0)
        self.confirm.setText(KEEP if self._is_kept(row) else OPEN)
        if not 0 <= row < len(self._previews):
            self.options.hide()
            self._say("No labels", "Every image opens unlabelled, ready for you to tag.")
            return
        preview = self._previews[row]
        self.table.rows.fill(_compared(preview, self._previews))
        self._pages.setCurrentWidget(self.table)
        self._note(preview.doubts, preview.assumed)
        self.options.show_those_of(preview)

    def _is_kept(self, row: int) -> bool:
        return 0 <= row < len(self._previews) and self._previews[row] is self._kept

    def _read_otherwise(self) -> None:
        def use(previews: list[LabelPreview]) -> None:
            if previews:
                self._list([*self._previews[:row], *previews, *self._previews[row + 1 :]], row)

        row = self.choices.currentRow()
        self._look(self.options.applied_to(self._previews[row].source), use)

    def _ask_for_file(self) -> None:
        self._add(QFileDialog.getOpenFileName(self, "A label file", str(self._root))[0])

    def _ask_for_folder(self) -> None:
        self._add(QFileDialog.getExistingDirectory(self, "A folder of labels", str(self._root)))

    def _add(self, path: str) -> None:
        if path:
            self._look(LabelSource.of(Path(path)), lambda found: self._list(found + self._previews))

    def _open(self) -> None:
        sources = [*(preview.source for preview in self._previews), LabelSource(format=NO_LABELS)]
        if self._is_kept(row := self.choices.currentRow()):
            accept_reading(self._state)
            self.accept()
        else:
            self._reopen(sources[row])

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
    return f"{'⚠ ' * bool(preview.doubts)}{_capitalised(preview.description)}\n{' · '.join(facts)}"


def _compared(preview: LabelPreview, previews: list[LabelPreview]) -> list[tuple[str, str]]:
    """Each sample's name and tags, above what the first reading that differs there gives it."""
    rivals = [(each, dict(each.samples)) for each in previews if each is not preview]
    rows = []
    for name, tags in preview.samples:
        others = (
            f"\n≠ {rival.description}: {_tags_text(given[name])}"
            for rival, given in rivals
            if given.get(name) is not None and set(given[name] or ()) != set(tags or ())
        )
        rows.append((name, _tags_text(tags) + next(others, "")))
    return rows


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _tags_text(tags: list[str] | None) -> str:
    return "(unlabelled)" if tags is None else "  ·  ".join(tags) or "(no tags)"
