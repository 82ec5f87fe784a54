"""Predictions set against labels: what is scored, and the figures that come of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset.blocks import per_row
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import UNKNOWN, YES, Labels, Split
from annotator_gui.dataset.project import imported_labels
from annotator_gui.errors import UserError
from annotator_gui.metrics.intervals import Interval, Resampling, interval_around
from annotator_gui.metrics.tagging import (
    Outcomes,
    TagScores,
    count,
    outcomes,
    rates_by_image,
    score_tags,
)
from annotator_gui.taggers.predictions import TOP, Predictions

SPLITS: dict[str, Split | None] = {
    "test": Split.TEST,
    "validation": Split.VALIDATION,
    "train": Split.TRAIN,
    "all": None,
}
SPLIT_TITLES = {
    "test": "the test split",
    "validation": "the validation split",
    "train": "the training split",
    "all": "all labelled images",
}

GRADES = ("mostly wrong", "partly right", "mostly right")  # thirds of an image's F1

Outcome = Literal["correct", "wrong", "missed"]


class NothingToScore(UserError):
    """No image in the scope has both a label and a prediction."""


@dataclass(frozen=True, eq=False)
class Scope:
    """Which tags count as given, and which images and tags are scored."""

    top: int | None = TOP  # None: the suggested set
    threshold: float | None = None  # one probability for every tag, in place of `top`
    split: str | None = None  # a key of SPLITS; None: the test split where there is one
    rows: np.ndarray | None = None  # only these images, such as a filter's
    most_used: int | None = None  # only this many tags
    imported: bool = False  # against the labels as they were before any edit: see `labels_in`

    @property
    def fixed_count(self) -> int | None:
        """How many tags every image is given, or None where that varies."""
        return self.top if self.threshold is None else None

    @property
    def rule(self) -> str:
        if self.threshold is not None:
            return f"the tags at {self.threshold:g} or more"
        return "the suggested set" if self.top is None else f"the top {self.top}"


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A snapshot: later edits leave it as it is. Columns are those of the labels.

    A "row" is an image's place in the dataset, and a "position" its place in `rows`.
    """

    predictions: Predictions
    scope: Scope
    split: str  # the key of SPLITS that the scope came to
    rows: np.ndarray  # (images,): ascending
    truth: np.ndarray  # (images, tags) int8
    chosen: np.ndarray  # (images, tags) bool
    probability: np.ndarray  # (images, tags)
    frequency: np.ndarray  # (tags,): images in the whole dataset that have each tag
    examples: np.ndarray  # (tags,): the same among the training images
    unscored: int  # labelled images in the scope that have no prediction

    @property
    def tags(self) -> list[str]:
        return self.predictions.tags

    @cached_property
    def scores(self) -> TagScores:
        return score_tags(self.truth, self.chosen, self.probability)

    @cached_property
    def outcomes(self) -> Outcomes:
        return outcomes(self.truth, self.chosen)

    @cached_property
    def image_f1(self) -> np.ndarray:
        """(images,). An image that has no tags and was given none is right, so it counts 1 here."""
        f1 = rates_by_image(self.outcomes)["image_f1"]
        return np.where((self.outcomes.wrong | self.outcomes.missed).any(axis=1), f1, 1.0)

    @property
    def grades(self) -> np.ndarray:
        """(images,): places in GRADES."""
        return np.digitize(self.image_f1, [1 / 3, 2 / 3])

    @cached_property
    def draws(self) -> dict[str, np.ndarray]:
        """Each figure on resampled images. Evaluations of the same rows draw the same images."""
        return Resampling.of(len(self.rows)).figures(self.truth, self.chosen, self.probability)

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """The 95% interval of each figure, by its name in `scores`."""
        intervals = {}
        for name, draws in self.draws.items():
            low, high = interval_around(getattr(self.scores, name), draws)
            ceiling = self.scores.tags if name == "n_plus" else 1
            intervals[name] = Interval(max(low, 0.0), min(high, ceiling))
        return intervals

    def rows_with(self, outcome: Outcome, column: int | None = None) -> np.ndarray:
        """The images with this outcome for one tag or for any, the most striking first."""
        mask = getattr(self.outcomes, outcome)
        if column is None:
            counts = mask.sum(axis=1)
            return self.rows[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]]
        positions = np.flatnonzero(mask[:, column])
        scores = self.probability[positions, column]
        order = np.argsort(scores if outcome == "missed" else -scores, kind="stable")
        return self.rows[positions[order]]

    def position_of(self, row: int) -> int:
        return int(np.searchsorted(self.rows, row))

    def verdicts(self, row: int) -> list[tuple[str, Verdict]]:
        """One scored image's true and given tags."""
        position = self.position_of(row)
        return [
            (self.tags[column], verdict)
            for verdict in (Verdict.CORRECT, Verdict.MISSED, Verdict.WRONG)
            for column in np.flatnonzero(getattr(self.outcomes, verdict.value)[position])
        ]

    @property
    def description(self) -> str:
        """What was scored, such as "the top 5 on the test split (499 images, 260 tags)"."""
        images = SPLIT_TITLES[self.split]
        if self.scope.rows is not None:
            images += " within the filter"
        if self.split in ("all", "train") and self.predictions.held_out:
            images += ", each held out"
        kind = "most used tag" if self.scope.most_used else "tag"
        sizes = f"{counted(len(self.rows), 'image')}, {counted(self.scores.tags, kind)}"
        against = ", against the imported labels" if self.scope.imported else ""
        return f"{self.scope.rule} on {images} ({sizes}){against}"

    @property
    def support(self) -> np.ndarray:
        """(tags,): how many of the scored images have each tag."""
        return self.scores.per_tag.support

    @property
    def cautions(self) -> list[str]:
        """Reasons not to take the figures at face value."""
        cautions = []
        if self.split in ("all", "train") and not self.predictions.held_out:
            cautions.append("If the model was trained on these images, the figures flatter it.")
        if self.unscored:
            cautions.append(f"Labelled images left out for want of scores: {self.unscored:,}.")
        if (self.scope.fixed_count or 0) >= len(self.tags):
            cautions.append(f"With so few tags, {self.scope.rule} is all of them.")
        return cautions

    def as_dict(self) -> dict[str, Any]:
        """The figures and their intervals, with what was scored, fit for JSON."""
        figures = {name: value for name, value in vars(self.scores).items() if name != "per_tag"}
        return figures | {
            "model": self.predictions.source,
            "scored": self.description,
            "split": self.split,
            "held_out": self.predictions.held_out,
            "top": self.scope.fixed_count,
            "threshold": self.scope.threshold,
            "intervals": {name: list(interval) for name, interval in self.intervals.items()},
            "cautions": self.cautions,
        }


def labels_in(dataset: Dataset, scope: Scope) -> Labels:
    """The labels that a scope is scored against."""
    return imported_labels(dataset, np.arange(len(dataset))) if scope.imported else dataset.labels


def evaluate(labels: Labels, predictions: Predictions, scope: Scope | None = None) -> Evaluation:
    """Score the top 5 on the test split where there is one, else on all labelled images.

    `scope` chooses otherwise. Raises `NothingToScore` where that leaves no image.
    """
    scope = scope or Scope()
    if scope.split is not None and scope.split not in SPLITS:
        raise UserError(f"Unknown split '{scope.split}'. Choose from {', '.join(SPLITS)}.")
    predictions = predictions.for_tags(labels.tags)
    truth = labels.answers()
    answered = (truth != UNKNOWN).any(axis=1)
    split = scope.split or _default_split(labels, predictions, answered)
    frequency = count(truth == YES, axis=0)
    examples = frequency - count(truth[~labels.may_train()] == YES, axis=0)
    if scope.most_used:
        truth[:, np.argsort(-frequency, kind="stable")[scope.most_used :]] = UNKNOWN
        answered = (truth != UNKNOWN).any(axis=1)
    if SPLITS[split] is not None:
        answered &= labels.splits == SPLITS[split]
    if scope.rows is not None:
        answered &= np.isin(np.arange(len(truth)), scope.rows)
    rows = np.flatnonzero(answered & predictions.ready)
    if not len(rows):
        where = "" if split == "all" else f" in {SPLIT_TITLES[split]}"
        where += "" if scope.rows is None else " within the filter"
        lack = "labelled image has a prediction" if answered.any() else "image is labelled"
        raise NothingToScore(f"There is nothing to score: no {lack}{where}.")
    taken = slice(None) if len(rows) == len(truth) else rows  # a slice copies nothing
    truth, probability = truth[taken], predictions.probability[taken]

    def given(part: slice) -> np.ndarray:
        if scope.threshold is None:
            return predictions.chosen(scope.top, rows[part])
        return (probability[part] >= scope.threshold) & (predictions.ranking[rows[part]] > -np.inf)

    chosen, unscored = per_row(truth.shape, given), int(np.count_nonzero(answered)) - len(rows)
    return Evaluation(
        predictions, scope, split, rows, truth, chosen, probability, frequency, examples, unscored
    )


def _default_split(labels: Labels, predictions: Predictions, answered: np.ndarray) -> str:
    # Somebody else's model may have trained on everything but these two splits.
    unseen = ["test"] if predictions.held_out else ["test", "validation"]
    present = labels.splits[answered & predictions.ready]
    return next((split for split in unseen if (present == SPLITS[split]).any()), "all")
