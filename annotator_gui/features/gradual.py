"""Encoding a dataset in the order that helps most, and using the vectors that there are so far."""

from dataclasses import replace

import numpy as np

from annotator_gui.arrays import subsample
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.dataset.labels import IS_ANSWERED
from annotator_gui.dataset.user_groups import group_field
from annotator_gui.features.catalog import make_extractors, parts_of
from annotator_gui.features.encoders import weights
from annotator_gui.features.encoders.catalog import ENCODING, unprepared
from annotator_gui.features.extractor import TrainingImages, Vectors
from annotator_gui.features.grouping import check_group_sizes, grouped_vectors, joined_by
from annotator_gui.features.store import NotCached
from annotator_gui.progress import SILENT, Progress

# How many images are encoded when the model is fitted anew. More would make each fit a wait.
MILESTONES = (64, 256, 768, 2048, 4096)
SPARE_PROBES = 16


def comes_gradually(features: str) -> bool:
    """Whether a few images' vectors already give suggestions, and stay valid as the rest come."""
    names = set(parts_of(features))
    return names <= weights.CHECKPOINTS.keys() and not names.isdisjoint(weights.WITH_TEXT)


def check_mostly_cached(dataset: Dataset, features: str, at_most: int) -> None:
    """Raises `NotCached` if a sample has too many to compute, without reading every file first."""
    if not comes_gradually(features) or len(dataset) <= at_most + SPARE_PROBES:
        return
    if any(map(unprepared, parts_of(features))):
        raise NotCached(features)
    rows = subsample(np.arange(len(dataset)), at_most + SPARE_PROBES).tolist()
    keys = {digest.encode() for digest in fingerprints([dataset.file(row) for row in rows])}
    for extractor in make_extractors(features, TrainingImages([], []), SILENT):
        if len(keys - extractor.table("vectors").keys_among(keys)) > at_most:
            raise NotCached(features)


def encode_gradually(dataset: Dataset, features: str, progress: Progress) -> None:
    """Fill the cache, with the images that teach first. Partial results are the rows done so far.

    Within each kind they come at random, so that the first are a fair sample of the folder.
    """
    make_extractors(features, TrainingImages([], []), progress)  # any download
    labels, rows = dataset.labels, np.random.default_rng(0).permutation(len(dataset))
    worth = labels.may_train() * (1 + labels.has_any(IS_ANSWERED))
    rows = rows[np.argsort(-worth[rows], kind="stable")]
    encoding = _OneEncoding(progress, len(dataset))
    for count in MILESTONES:
        if count < len(dataset):
            grouped_vectors(dataset.of_rows(np.sort(rows[:count])), features, encoding)
            progress.partial(rows[:count])
    grouped_vectors(dataset, features, progress)


def vectors_so_far(
    dataset: Dataset, features: str, rows: np.ndarray, progress: Progress, at_most: int | None
) -> Vectors:
    """As `grouped_vectors`, but only these rows have any. No other file is read."""
    if field := group_field(dataset, progress):
        check_group_sizes(field, dataset.group)
    rows = np.unique(rows)
    some = grouped_vectors(dataset.of_rows(rows), features, _OneEncoding(progress), at_most)
    places = np.full(len(dataset), -1)
    places[rows] = np.arange(len(rows))
    # Pages of zeros that are never written take no memory.
    values = np.zeros((len(dataset), some.values.shape[1]), some.values.dtype)
    values[rows] = some.values
    groups = len(rows) + np.arange(len(dataset))
    groups[rows] = some.groups
    return replace(
        some,
        values=values,
        readable=np.append(some.readable, False)[places],
        groups=joined_by(groups, field),
        patches=some.patches and some.patches.take(places),
    )


class _OneEncoding(Progress):
    """Reports the encoding of ever more `images` as one stage. Without any, it reports nothing."""

    def __init__(self, whole: Progress, images: int = 0) -> None:
        self._whole, self._images = whole, images
        self._encoding, self._begun, self._done, self._reported = False, False, 0, 0

    def stage(self, title: str, total: int = 0) -> None:
        self._encoding, self._done = self._images > 0 and title.startswith(ENCODING), 0
        if self._encoding and not self._begun:
            self._begun = True
            self._whole.stage(title, self._images)

    def advance(self, steps: int = 1) -> None:
        self._done += steps * self._encoding
        gained = max(self._done - self._reported, 0)
        self._reported += gained
        self._whole.advance(gained)

    def note(self, message: str) -> None:
        self._whole.note(message)
