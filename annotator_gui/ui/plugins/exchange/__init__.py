"""The File menu's ways for labels to come in and go out. Each dialog is imported when needed."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.choice import chosen_source
from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks.exchange import read_changes
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins.exchange.glance import offer_glance
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue


class ImportExportCommands(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        self._state = state
        self._changes = RemoteValue[Any](self, state.jobs, Lane.EXPLAIN, announce_failure=True)
        state.actions.bind("choose-labels", self._choose_labels)
        state.actions.bind("export", self._export)
        state.actions.bind("import", self._import)
        state.opener.failed.connect(self._offer_chooser)
        state.document.ready.connect(self._offer_glance)
        state.document.ready.connect(self._offer_inner_edits)

    def _choose_labels(self) -> None:
        state = self._state
        if state.document.is_open:
            self._show_chooser(state.document.dataset.root)
        elif state.opener.path and state.opener.path.is_dir():
            self._show_chooser(state.opener.path)
        elif folder := QFileDialog.getExistingDirectory(state.window, "The folder of images"):
            self._show_chooser(Path(folder))

    def _offer_chooser(self, failure: Failure) -> None:
        opener, notices = self._state.opener, self._state.notices
        if not (root := opener.path):
            return
        choices, asked = (
            [("Choose…", lambda: self._show_chooser(root))],
            opener.options.get("labels"),
        )
        if isinstance(failure.error, AmbiguousLabels):
            # The message that this replaces names options of the command line.
            text = f"The labels of {root.name} can be read in more than one way."
            notices.post(text, choices, topic=failure.message)
            self._show_chooser(root, asked)
        elif root.is_dir() and (asked or chosen_source(root.resolve())):
            text = f"{root.name} did not open with the labels that you chose. {failure.message}"
            notices.post(text, choices, topic=failure.message)

    def _offer_glance(self) -> None:
        state, dataset = self._state, self._state.document.dataset
        among, in_use = state.opener.options.get("labels"), dataset.imported
        offer_glance(state, lambda: self._show_chooser(dataset.root, among, in_use))

    def _show_chooser(
        self, root: Path, among: Path | LabelSource | None = None, in_use: Imported | None = None
    ) -> None:
        from annotator_gui.ui.plugins.exchange.chooser import LabelChooser

        LabelChooser(self._state, root.resolve(), among, in_use).open()

    def _export(self) -> None:
        from annotator_gui.ui.plugins.exchange.export_dialog import ExportDialog

        ExportDialog(self._state).open()

    def _import(self) -> None:
        state, dataset = self._state, self._state.document.dataset
        file, _ = QFileDialog.getOpenFileName(
            state.window, "Import changes", str(dataset.root.parent), "Changes (*.csv *.xlsx)"
        )
        if file:
            self._compare(Path(file))

    def _offer_inner_edits(self) -> None:
        dataset = self._state.document.dataset
        for folder in dataset.edited_folders:
            choice = "Take them in…", partial(self._compare, dataset.root / folder)
            self._state.notices.post(f"The folder {folder} has edits of its own.", [choice])

    def _compare(self, file: Path) -> None:
        from annotator_gui.ui.plugins.exchange.import_dialog import ImportDialog

        self._changes.request(
            read_changes, file, then=lambda p: ImportDialog(self._state, p).open()
        )
