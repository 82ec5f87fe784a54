"""What each figure is called and what it means, the same in the window, the shell and a report."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.metrics.bits import Bits
from annotator_gui.metrics.intervals import Interval
from annotator_gui.metrics.tagging import pairs_with


@dataclass(frozen=True)
class Figure:
    name: str  # the field of `TagScores`
    title: str
    meaning: str

    def text(self, value: float, signed: bool = False) -> str:
        digits = 0 if self.name == "n_plus" else 3
        return f"{value:{'+' if signed else ''}z.{digits}f}"

    def range(self, interval: Interval, signed: bool = False) -> str:
        return " to ".join(self.text(end, signed) for end in interval)

    def held_back_by(self, evaluation: Evaluation) -> tuple[np.ndarray, str]:
        """The images that lower this figure, the worst first, and what they have in common."""
        if self.name.endswith("precision"):
            return evaluation.rows_with("wrong"), "With a wrong tag"
        if self.name.endswith("recall"):
            return evaluation.rows_with("missed"), "With a missed tag"
        if self.name == "n_plus":
            never_found = Bits.of(evaluation.scores.per_tag.correct[None] == 0)
            having = (evaluation.outcomes.yes & never_found).any_per_row()
            return evaluation.rows[having], "With a tag that was never found"
        if self.name == "map":
            positions, columns = pairs_with(evaluation.outcomes, "missed")
            merit = np.ones(len(evaluation.rows), np.float32)
            np.minimum.at(merit, positions, evaluation.probability.at(positions, columns))
            title = "With a true tag that scored low"
        else:
            merit, title = evaluation.image_f1, "With an error"
        return evaluation.rows[np.argsort(merit, kind="stable")[: np.sum(merit < 1)]], title


HEADLINE = (
    Figure(
        "precision",
        "Precision",
        "Of the images given a tag, the share that have it, averaged over the tags that occur. "
        "A tag that is never given counts as 0.",
    ),
    Figure(
        "recall",
        "Recall",
        "Of the images that have a tag, the share given it, averaged over the tags that occur.",
    ),
    Figure(
        "f1",
        "F1",
        "The harmonic mean of the averaged precision and recall, as the annotation literature "
        "reports it. A rare tag counts as much as a common one.",
    ),
    Figure("n_plus", "N+", "How many tags were found in at least one image."),
    Figure(
        "map",
        "mAP",
        "Mean average precision: how well each tag's score puts its images before the rest. "
        "The top k and the threshold do not affect it.",
    ),
)
MICRO = (
    Figure("micro_precision", "Micro precision", "Of all the tags given, the share that is right."),
    Figure("micro_recall", "Micro recall", "Of all the true tags, the share that was given."),
    Figure("micro_f1", "Micro F1", "F1 over all image-tag pairs, so common tags count the most."),
)
PER_IMAGE = (
    Figure(
        "image_precision",
        "Precision per image",
        "The share of an image's given tags that is right (0 if given none), on average.",
    ),
    Figure(
        "image_recall",
        "Recall per image",
        "The share of an image's true tags that was given (0 if it has none), on average.",
    ),
    Figure("image_f1", "F1 per image", "Each image's own F1, averaged over images."),
)
FIGURES = HEADLINE + MICRO + PER_IMAGE

INTERVAL_MEANING = (
    "The range is a 95% bootstrap interval: how far the figure could move on another sample of "
    "images like these."
)
