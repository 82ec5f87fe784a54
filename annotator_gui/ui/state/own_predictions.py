"""A predictions file of the user's, shown in place of one of our models."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from annotator_gui.dataset.project import Change
from annotator_gui.errors import Problem
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import errors
from annotator_gui.predictions import Predictions
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.notices import Notices
from annotator_gui.ui.state.qt_modelling import QtModelling
from annotator_gui.ui.state.remote import RemoteValue

READING = "own predictions"  # the topic of banners about the file
ReadPredictions = tuple[Predictions, list[Problem]]


class OwnPredictions(QObject):
    mismatched = Signal(object)  # list[Problem]: what a file just read did not match

    def __init__(
        self,
        parent: QObject,
        document: Document,
        modelling: QtModelling,
        jobs: Jobs,
        notices: Notices,
    ) -> None:
        super().__init__(parent)
        self._document, self._modelling = document, modelling
        self._notices = notices
        self._reading = RemoteValue[ReadPredictions](
            self, jobs, Lane.ANALYSIS, announce_failure=True
        )
        self._reading.changed.connect(self._give_up_if_failed)
        self.file: Path | None = None
        self._root: Path | None = None  # the dataset that the file is for; None: the next one
        document.opened.connect(self._follow_dataset)
        document.labels_changed.connect(self._follow_vocabulary)
        modelling.recipe_changed.connect(self._forget)

    def load(self, file: Path) -> None:
        """For the open dataset or, if there is none, for the first one to be opened."""
        if self._document.is_open:
            self._read(file)
        else:
            self.file = file

    def _read(self, file: Path, announce: bool = True) -> None:
        self._root = self._document.dataset.root
        self._document.dataset.inputs.add(file)
        show = partial(self._show, file, announce)
        self._reading.request(errors.read_file, file, then=show)

    def _show(self, file: Path, announce: bool, read: ReadPredictions) -> None:
        predictions, mismatches = read
        self.file = file
        if not announce:  # it is the same model, so no filter or queue should start again
            self._document.set_predictions(predictions)
            return
        self._modelling.show_own(predictions)
        self._notices.withdraw(READING)
        self._notices.say(f"Showing {predictions.source}")
        if mismatches:
            self.mismatched.emit(mismatches)

    def _give_up_if_failed(self) -> None:
        """A file that is already on show stays."""
        shown = self._document.predictions
        if self._reading.failure and (shown is None or shown.held_out):
            self._forget()

    def _follow_dataset(self) -> None:
        if self.file and self._root in (None, self._document.dataset.root):
            self._read(self.file)
        else:
            self._forget()

    def _follow_vocabulary(self, change: Change) -> None:
        """The file may have scores for a tag that was just added, renamed or brought back."""
        if self.file and change.vocabulary and not self._reading.pending:
            self._read(self.file, announce=False)

    def _forget(self) -> None:
        if self.file:
            self._notices.say("")  # the remark that it is showing
        self.file = None
        self._reading.reset()
        self._notices.withdraw(READING)
