"""The figures by which the image annotation literature compares taggers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import NO, YES
from annotator_gui.metrics.bits import Bits
from annotator_gui.metrics.ranking import Scores, average_precisions

Mask = TypeVar("Mask", np.ndarray, Bits)
Counts = tuple[np.ndarray, np.ndarray, np.ndarray]  # correct, wrong and missed


@dataclass(frozen=True)
class Outcomes(Generic[Mask]):
    """Masks (images, tags). A pair whose answer is unknown has no outcome."""

    yes: Mask
    no: Mask
    chosen: Mask

    @property
    def correct(self) -> Mask:
        return self.yes & self.chosen

    @property
    def wrong(self) -> Mask:
        return self.no & self.chosen

    @property
    def missed(self) -> Mask:
        return self.yes ^ self.correct

    @property
    def errors(self) -> Mask:
        return self.wrong | self.missed


@dataclass(frozen=True)
class PerTag:
    """Arrays (tags,). A ratio of nothing to nothing is 0, but AP without examples is NaN."""

    support: np.ndarray
    correct: np.ndarray
    wrong: np.ndarray
    missed: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    average_precision: np.ndarray


@dataclass(frozen=True)
class TagScores:
    precision: float  # the mean over tags that have an example
    recall: float
    f1: float  # the harmonic mean of those two means, not the mean of the tags' F1
    n_plus: int  # tags found at least once
    map: float  # NaN if no scores were given
    micro_precision: float  # over all pairs at once
    micro_recall: float
    micro_f1: float
    image_precision: float  # the mean over images that have an answer
    image_recall: float
    image_f1: float
    images: int  # how many images and tags those means are over
    tags: int
    per_tag: PerTag


def outcomes(truth: np.ndarray, chosen: np.ndarray) -> Outcomes[np.ndarray]:
    return Outcomes(truth == YES, truth == NO, np.asarray(chosen, bool))


def packed_outcomes(truth: np.ndarray, chosen: np.ndarray) -> Outcomes[Bits]:
    return Outcomes(Bits.of(truth == YES), Bits.of(truth == NO), Bits.of(np.asarray(chosen, bool)))


def on_images(found: Outcomes[Bits], rows: np.ndarray | slice) -> Outcomes[Bits]:
    return Outcomes(found.yes.take(rows), found.no.take(rows), found.chosen.take(rows))


def counts_per_image(found: Outcomes[Bits]) -> Counts:
    correct, wrong, missed = np.hstack(_counted(found, Bits.count_per_row))
    return correct, wrong, missed


def counts_per_tag(found: Outcomes[Bits]) -> Counts:
    correct, wrong, missed = np.sum(_counted(found, Bits.count_per_column), axis=0)
    return correct, wrong, missed


def pairs_with(found: Outcomes[Bits], outcome: str) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of a property of `Outcomes`, whose whole mask is never made."""
    parts = []
    for block in row_blocks(*found.yes.packed.shape):
        rows, columns = getattr(on_images(found, block), outcome).pairs()
        parts.append((rows + block.start, columns))
    rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return rows, columns


def _counted(found: Outcomes[Bits], count: Callable[[Bits], np.ndarray]) -> list[np.ndarray]:
    parts = (on_images(found, block) for block in row_blocks(*found.yes.packed.shape))
    return [
        np.array([count(part.correct), count(part.wrong), count(part.missed)]) for part in parts
    ]


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and 0 where `whole` is 0."""
    return part / np.where(whole == 0, 1, whole)


def rates(
    correct: np.ndarray, wrong: np.ndarray, missed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Precision, recall and F1 from counts of any shape."""
    return (
        ratio(correct, correct + wrong),
        ratio(correct, correct + missed),
        ratio(2 * correct, 2 * correct + wrong + missed),
    )


def figures_from_counts(
    correct: np.ndarray, wrong: np.ndarray, missed: np.ndarray
) -> dict[str, np.ndarray]:
    """The figures that follow from counts (..., tags), by their names in `TagScores`."""
    occurs = correct + missed > 0
    precisions, recalls, _ = rates(correct, wrong, missed)
    precision = ratio(precisions.sum(-1), occurs.sum(-1))  # a tag without examples adds 0
    recall = ratio(recalls.sum(-1), occurs.sum(-1))
    micro = rates(correct.sum(-1), wrong.sum(-1), missed.sum(-1))
    return {
        "precision": precision,
        "recall": recall,
        "f1": ratio(2 * precision * recall, precision + recall),
        "n_plus": np.count_nonzero(correct, axis=-1),
        **dict(zip(("micro_precision", "micro_recall", "micro_f1"), micro, strict=True)),
    }


def rates_by_image(counts: Counts) -> dict[str, np.ndarray]:
    """Each image's own precision, recall and F1, by the names of their means in `TagScores`."""
    return dict(zip(("image_precision", "image_recall", "image_f1"), rates(*counts), strict=True))


def score_tags(
    truth: np.ndarray, chosen: np.ndarray, scores: np.ndarray | None = None
) -> TagScores:
    """Score the tags `chosen` (images, tags; bool) against `truth` (1 yes, 0 no, -1 unknown).

    Unknown pairs are never scored. `scores` (images, tags) rank the images for mAP.
    """
    found = packed_outcomes(truth, chosen)
    if scores is None:
        return score_outcomes(found, None)
    every_tag = np.ones(truth.shape[1], bool)
    return score_outcomes(
        found, average_precisions(found.yes, found.no, Scores.of(scores), every_tag)
    )


def score_outcomes(found: Outcomes[Bits], precisions: np.ndarray | None) -> TagScores:
    """`precisions` are the tags' average precisions."""
    counts = correct, wrong, missed = counts_per_tag(found)
    support = correct + missed
    images = int(np.count_nonzero(found.yes.any_per_row() | found.no.any_per_row()))
    tags = int(np.count_nonzero(support))
    if precisions is None:
        precisions, mean_precision = np.full(len(support), np.nan), np.nan
    else:
        mean_precision = float(np.nansum(precisions)) / max(tags, 1)
    figures = figures_from_counts(*counts)
    for name, rate in rates_by_image(counts_per_image(found)).items():
        figures[name] = rate.sum() / max(images, 1)
    return TagScores(
        **{name: value.item() for name, value in figures.items()},
        map=mean_precision,
        images=images,
        tags=tags,
        per_tag=PerTag(support, correct, wrong, missed, *rates(*counts), precisions),
    )
