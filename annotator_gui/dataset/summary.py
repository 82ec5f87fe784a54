"""A dataset in a few figures."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.images import UnreadableImage, load_image
from annotator_gui.dataset.labels import (
    IS_KNOWN,
    IS_UNCONFIRMED,
    IS_YES,
    Split,
)
from annotator_gui.errors import Problem
from annotator_gui.progress import SILENT, Progress


@dataclass(frozen=True)
class Summary:
    images: int
    labelled: int
    partly_labelled: int
    excluded: int
    tags: int
    pairs: int  # image-tag pairs that are a yes
    unconfirmed: int  # those of them that were accepted in bulk
    format: str
    description: str
    splits: dict[str, int]
    fields: list[str]  # the label files' other columns and keys
    synthetic: bool
    problems: list[Problem]
    assumed: list[str]
    doubts: list[Problem]  # those of the problems which suggest that the labels were misread
    unused: list[Problem]  # files that were not needed, and why


def summarise(dataset: Dataset, progress: Progress = SILENT) -> Summary:
    """Tries each picture too, since only decoding shows that half of one is missing."""
    labels = dataset.labels
    in_split = np.bincount(labels.splits, minlength=len(Split))
    return Summary(
        images=len(dataset),
        labelled=int(labels.complete.sum()),
        partly_labelled=int((labels.has_any(IS_KNOWN) & ~labels.complete).sum()),
        excluded=int(labels.excluded.sum()),
        tags=len(labels.tags),
        pairs=int(labels.count_per_image(IS_YES).sum()),
        unconfirmed=int(labels.count_per_image(IS_YES & IS_UNCONFIRMED).sum()),
        format=dataset.imported.format,
        description=dataset.imported.description,
        splits={split.word: int(in_split[split]) for split in Split if split and in_split[split]},
        fields=list(dataset.imported.fields),
        synthetic=dataset.synthetic,
        problems=list(dict.fromkeys([*dataset.problems, *_damaged_images(dataset, progress)])),
        assumed=dataset.imported.assumed,
        doubts=dataset.imported.doubts,
        unused=dataset.imported.unused,
    )


def _damaged_images(dataset: Dataset, progress: Progress) -> list[Problem]:
    progress.stage("Checking images", len(dataset))
    problems = []
    for row, name in enumerate(dataset.names):
        try:
            load_image(dataset.path(row), at_least=1)
        except UnreadableImage as error:
            problems.append(Problem(name, str(error)))
        progress.advance()
    return problems
