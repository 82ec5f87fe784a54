"""Opening datasets in the background, and remembering the recent ones."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, Signal

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import opening
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs

OPENING = "opening"
RECENT = 8
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")


class Opener(QObject):
    first_images_found = Signal(
        object
    )  # FirstImages of a large folder, or None if it is not to open after all
    failed = Signal(object)  # Failure; `path` and `options` say what was tried

    def __init__(
        self, parent: QObject, document: Document, jobs: Jobs, preferences: QSettings
    ) -> None:
        super().__init__(parent)
        self._document, self._jobs, self._preferences = document, jobs, preferences
        self.path: Path | None = None
        self.options: dict[str, Any] = {}
        self._opened_with: dict[str, Any] = {}

    def open(self, path: Path, **options: Any) -> None:
        """The options are those of `open_dataset`. A label file stands for its folder."""
        if path.is_file():
            is_table = path.suffix.lower() in TABLE_SUFFIXES
            path, options = path.parent, ({"labels": path} if is_table else {}) | options
        self.path, self.options = path, options
        self._submit(opening.open_folder, path, options)

    def open_demo(self, **options: Any) -> None:
        self.path, self.options = None, options
        self._submit(opening.open_demo, options)

    def reopen(self, **changes: Any) -> None:
        """Read the open dataset's folder again."""
        self.open(self._document.dataset.root, **(self._opened_with | changes))

    def recent(self) -> list[Path]:
        stored: Any = self._preferences.value("recent", [], list)
        return [Path(each) for each in stored]

    def _submit(self, task: Callable[..., Dataset], *arguments: object) -> None:
        self._document.leaving.emit()
        # Not behind the old dataset's features or fit, which may take minutes.
        self._jobs.submit(
            Lane.ANALYSIS,
            task,
            *arguments,
            on_result=self._opened,
            on_partial=self.first_images_found.emit,
            on_failure=self._failed,
            on_cancel=lambda: self.first_images_found.emit(None),
            slot=OPENING,
            interrupt=True,
        )

    def _opened(self, dataset: Dataset) -> None:
        same_model, self._opened_with = self._opened_with == self.options, self.options
        recent = dict.fromkeys([dataset.root, *self.recent()])
        self._preferences.setValue("recent", [str(path) for path in recent][:RECENT])
        self._document.open(dataset, same_model)

    def _failed(self, failure: Failure) -> None:
        self.first_images_found.emit(None)
        self._jobs.report(failure)
        self.failed.emit(failure)
