"""Reading an open dataset's label files again."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.formats.candidates import Candidate
from annotator_gui.dataset.formats.detection import read_afresh, read_labels, source_for
from annotator_gui.dataset.listing import Listing, list_files
from annotator_gui.dataset.masks import without_masks
from annotator_gui.dataset.project import sources
from annotator_gui.errors import UserError
from annotator_gui.progress import Progress


class Rereading:
    """The folder as it is now, read for the images that the dataset has."""

    def __init__(self, dataset: Dataset, progress: Progress) -> None:
        self._dataset, self._progress = dataset, progress
        self.read_after = sources.version_before_reading(dataset.project_file)
        self._read_at = time.time()

    @property
    def has_same_images(self) -> bool:
        return self._found.images == self._dataset.names

    @cached_property
    def imported(self) -> Imported:
        """Raises `UserError` if the files that gave the labels no longer do."""
        dataset = self._dataset
        is_cached = not dataset.imported.files  # a saver needs the places in whole files
        imported = (
            read_labels(self._listing, dataset.asked, self._progress)
            if is_cached
            else self.candidate.imported
        )
        before, now = (sources.source_read(dataset.root, i) for i in (dataset.imported, imported))
        if before and not sources.is_same(before, now):
            cause = f" {imported.problems[0]}." if imported.problems else ""
            raise UserError(
                f"The labels no longer come from {dataset.imported.place}.{cause} "
                "Put the files right, or open the folder again."
            )
        return replace(imported, read_at=self._read_at)

    @cached_property
    def candidate(self) -> Candidate:
        return self.with_stand_ins({})

    def with_stand_ins(self, files: Mapping[Path, Path]) -> Candidate:
        source = source_for(self._dataset.root, self._dataset.asked)
        return read_afresh(self._listing, source, self._progress, files)

    @cached_property
    def _found(self) -> Listing:
        return without_masks(list_files(self._dataset.root, self._progress))

    @cached_property
    def _listing(self) -> Listing:
        return replace(self._found, images=self._dataset.names)
