"""The figures by which the image annotation literature compares taggers."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.metrics.ranking import average_precisions


@dataclass(frozen=True)
class Outcomes:
    """Masks (images, tags). A pair whose answer is unknown is in none of them."""

    correct: np.ndarray
    wrong: np.ndarray
    missed: np.ndarray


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


def outcomes(truth: np.ndarray, chosen: np.ndarray) -> Outcomes:
    chosen = np.asarray(chosen, bool)
    yes = truth == YES
    return Outcomes(yes & chosen, (truth == NO) & chosen, yes & ~chosen)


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


def rates_by_image(found: Outcomes) -> dict[str, np.ndarray]:
    """Each image's own precision, recall and F1, by the names of their means in `TagScores`."""
    counts = (count(mask, axis=1) for mask in (found.correct, found.wrong, found.missed))
    return dict(zip(("image_precision", "image_recall", "image_f1"), rates(*counts), strict=True))


def count(mask: np.ndarray, axis: int) -> np.ndarray:
    return mask.sum(axis, dtype=np.int32)  # twice as quick as the default 64 bits


def score_tags(
    truth: np.ndarray, chosen: np.ndarray, scores: np.ndarray | None = None
) -> TagScores:
    """Score the tags `chosen` (images, tags; bool) against `truth` (1 yes, 0 no, -1 unknown).

    Unknown pairs are never scored. `scores` (images, tags) rank the images for mAP.
    """
    found = outcomes(truth, chosen)
    counts = [count(mask, axis=0) for mask in (found.correct, found.wrong, found.missed)]
    correct, wrong, missed = counts
    support = correct + missed
    images = int(np.count_nonzero((truth != UNKNOWN).any(axis=1)))
    tags = int(np.count_nonzero(support))
    if scores is None:
        precisions, mean_precision = np.full(len(support), np.nan), np.nan
    else:
        precisions = average_precisions(truth, scores)
        mean_precision = float(np.nansum(precisions)) / max(tags, 1)
    figures = figures_from_counts(*counts)
    figures |= {name: rate.sum() / max(images, 1) for name, rate in rates_by_image(found).items()}
    return TagScores(
        **{name: value.item() for name, value in figures.items()},
        map=mean_precision,
        images=images,
        tags=tags,
        per_tag=PerTag(support, correct, wrong, missed, *rates(*counts), precisions),
    )
