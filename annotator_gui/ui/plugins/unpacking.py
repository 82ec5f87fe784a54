"""Unpacking the pictures in Parquet files: a menu item, and an offer where they are opened."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from annotator_gui.dataset.formats.packed import PACKED, PackedPictures
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.errors import Problem
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks.opening import unpack_pictures
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.state.app_state import AppState


class UnpackCommands(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state.window)
        self._state = state
        state.actions.bind("unpack", self._ask_for_source)
        state.opener.failed.connect(self._offer_if_only_packed)
        state.document.opened.connect(self._offer_if_also_packed)

    def _offer_if_only_packed(self, failure: Failure) -> None:
        if isinstance(failure.error, PackedPictures) and (root := self._state.opener.path):
            self._offer(root, replacing=failure.message)  # which names a command

    def _offer_if_also_packed(self) -> None:
        dataset = self._state.document.dataset
        if any(PACKED in problem.cause for problem in dataset.problems):
            self._offer(dataset.root)

    def _offer(self, root: Path, replacing: str = "") -> None:
        text = f"The pictures of {root.name} seem to be inside Parquet files."
        choices = [("Unpack to a new folder…", lambda: self._ask_for_target(root))]
        self._state.notices.post(text, choices, topic=replacing)

    def _ask_for_source(self) -> None:
        title = "A folder of Parquet files with pictures inside"
        if folder := QFileDialog.getExistingDirectory(self._state.window, title):
            self._ask_for_target(Path(folder))

    def _ask_for_target(self, source: Path) -> None:
        state = self._state
        proposed = source.parent / f"{source.name}-unpacked"
        title = "A new folder for the pictures"
        name, _ = QFileDialog.getSaveFileName(state.window, title, str(proposed))
        if name:
            state.jobs.submit(
                Lane.ANALYSIS,
                unpack_pictures,
                source,
                Path(name),
                on_result=lambda problems: self._open(Path(name), problems),
            )

    def _open(self, folder: Path, problems: list[Problem]) -> None:
        if problems:
            text = f"Not everything was unpacked: {some_of(list(map(str, problems)))}"
            self._state.notices.post(text, lasting=True)
        self._state.opener.open(folder)
