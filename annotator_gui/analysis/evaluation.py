"""Predictions set against labels: what is scored, and the figures that come of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset.arguments import check_count, row_numbers, rows_array
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.splits import split_typed
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import IS_ANSWERED, IS_NO, IS_YES, NO, UNKNOWN, YES, Labels, Split
from annotator_gui.dataset.project import unedited_labels
from annotator_gui.errors import UserError
from annotator_gui.metrics.bits import Bits
from annotator_gui.metrics.intervals import Interval, Resampling, interval_around
from annotator_gui.metrics.ranking import Scores, average_precisions
from annotator_gui.metrics.tagging import (
    Counts,
    Outcomes,
    TagScores,
    counts_per_image,
    rates,
    score_outcomes,
)
from annotator_gui.predictions import TOP, Predictions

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

UNSEEN_SPLITS = ("test", "validation")
CROWDING_SHARE = 0.5  # of the training images: holding out so large a group leaves too few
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
    rows: np.ndarray | None = None  # only these images, such as a filter's: numbers or a mask
    most_used: int | None = None  # only this many tags
    imported: bool = False  # against the labels as they were before any edit: see `labels_in`

    def __post_init__(self) -> None:
        check_count("top", self.top)
        check_count("most_used", self.most_used)
        threshold = self.threshold
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise UserError(f"`threshold` must be a number from 0 to 1, not {threshold!r}.")
        if self.split is not None:
            object.__setattr__(self, "split", split_typed(self.split, "all").word or "all")
        if self.rows is not None:
            object.__setattr__(self, "rows", rows_array(self.rows))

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
class Leak:
    """The scored test or validation images that have a copy among the training images."""

    rows: np.ndarray
    scores: TagScores | None  # of the other scored images, if there are any


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A snapshot: later edits leave it as it is. Columns are those of the labels.

    A "row" is an image's place in the dataset, and a "position" its place in `rows`. It holds
    four bits for each image and tag, and reads the predictions' scores where they lie.
    """

    predictions: Predictions
    scope: Scope
    split: str  # the key of SPLITS that the scope came to
    rows: np.ndarray  # (images,): ascending
    outcomes: Outcomes[Bits]  # by position
    scores: TagScores
    tagged: Bits  # by row: the true tags of the whole dataset
    frequency: np.ndarray  # (tags,): images in the whole dataset that have each tag
    examples: np.ndarray  # (tags,): the same among the training images
    unscored: int  # labelled images in the scope that have no prediction
    training: np.ndarray  # (dataset's images,) bool: those with answers to learn from
    # Gives each of the dataset's images a number that its copies share. It may take long.
    copies: Callable[[], np.ndarray] | None = None

    @property
    def tags(self) -> list[str]:
        return self.predictions.tags

    @property
    def probability(self) -> Scores:
        """By position."""
        return Scores(self.predictions.scores, self.rows)

    @cached_property
    def per_image(self) -> Counts:
        return counts_per_image(self.outcomes)

    @cached_property
    def image_f1(self) -> np.ndarray:
        """(images,). An image that has no tags and was given none is right, so it counts 1 here."""
        _, wrong, missed = self.per_image
        return np.where(wrong + missed, rates(*self.per_image)[2], 1.0)

    @property
    def grades(self) -> np.ndarray:
        """(images,): places in GRADES."""
        return np.digitize(self.image_f1, [1 / 3, 2 / 3])

    @cached_property
    def draws(self) -> dict[str, np.ndarray]:
        """Each figure on resampled images. Evaluations of the same rows draw the same images."""
        return Resampling.of(len(self.rows)).figures_of(self.outcomes, self.probability)

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """The 95% interval of each figure, by its name in `scores`."""
        intervals = {}
        for name, draws in self.draws.items():
            low, high = interval_around(getattr(self.scores, name), draws)
            ceiling = self.scores.tags if name == "n_plus" else 1
            intervals[name] = Interval(max(low, 0.0), min(high, ceiling))
        return intervals

    def answers_for(self, column: int) -> np.ndarray:
        """(images,): YES, NO or UNKNOWN."""
        sides = [self.outcomes.yes.column(column), self.outcomes.no.column(column)]
        return np.select(sides, [YES, NO], UNKNOWN)

    def outcomes_for(self, column: int) -> Outcomes[np.ndarray]:
        """Masks (images,) for one tag."""
        return Outcomes(*(mask.column(column) for mask in vars(self.outcomes).values()))

    def outcomes_on(self, row: int) -> Outcomes[np.ndarray]:
        """Masks (tags,) for one scored image."""
        position = int(np.searchsorted(self.rows, row))
        return Outcomes(*(mask.unpack(position) for mask in vars(self.outcomes).values()))

    def rows_with(self, outcome: Outcome, column: int | None = None) -> np.ndarray:
        """The images with this outcome for one tag or for any, the most striking first."""
        if column is None:
            counts = self.per_image[get_args(Outcome).index(outcome)]
            return self.rows[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]]
        positions = np.flatnonzero(getattr(self.outcomes_for(column), outcome))
        scores = self.probability.at(positions, column)
        order = np.argsort(scores if outcome == "missed" else -scores, kind="stable")
        return self.rows[positions[order]]

    def verdicts(self, row: int) -> list[tuple[str, Verdict]]:
        """One scored image's true and given tags."""
        found = self.outcomes_on(row)
        return [
            (self.tags[column], verdict)
            for verdict in (Verdict.CORRECT, Verdict.MISSED, Verdict.WRONG)
            for column in np.flatnonzero(getattr(found, verdict.value))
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

    @cached_property
    def leak(self) -> Leak | None:
        """None where no copy crosses from the training images into the split that is scored."""
        if self.copies is None or self.split not in UNSEEN_SPLITS or not self.training.any():
            return None
        groups = self.copies()
        leaked = np.isin(groups[self.rows], groups[self.training])
        if leaked.all():
            return Leak(self.rows, None)
        if not leaked.any():
            return None
        yes, no = self.outcomes.yes.take(~leaked), self.outcomes.no.take(~leaked)
        scores = _score(self.predictions, self.scope, self.rows[~leaked], yes, no)[1]
        return Leak(self.rows[leaked], scores)

    @cached_property
    def crowding_copies(self) -> int:
        """The training images in a scored image's group of copies, where that is most of them."""
        if self.copies is None or not self.predictions.held_out or not len(self.rows):
            return 0
        groups = self.copies()
        sizes = np.bincount(groups[self.training], minlength=len(groups))
        largest = int(sizes[groups[self.rows]].max())
        return largest if largest >= max(CROWDING_SHARE * self.training.sum(), 2) else 0

    @property
    def cautions(self) -> list[str]:
        """Reasons not to take the figures at face value."""
        cautions = list(filter(None, [self.predictions.caution]))
        if leak := self.leak:
            caution = (
                f"{len(leak.rows):,} of the {counted(len(self.rows), f'{self.split} image')} "
                f"{'has' if len(leak.rows) == 1 else 'have'} a copy among the training images"
            )
            if self.predictions.held_out:
                caution += ", which this model did not learn from to score them"
            if leak.scores:
                caution += (
                    f". Without them, F1 is {leak.scores.f1:.3f} and mAP {leak.scores.map:.3f}"
                )
            cautions.append(f"{caution}.")
        if self.crowding_copies:
            cautions.append(
                f"{self.crowding_copies:,} of the {self.training.sum():,} training images are "
                "copies or frames of one picture. Holding the alike ones out together leaves "
                "little to learn from, so the figures say little about the model."
            )
        if self.split in ("all", "train") and not self.predictions.held_out:
            cautions.append("If the model was trained on these images, the figures flatter it.")
        if self.unscored:
            cautions.append(f"Labelled images left out for want of scores: {self.unscored:,}.")
        if (self.scope.fixed_count or 0) >= len(self.tags):
            cautions.append(f"With so few tags, {self.scope.rule} is all of them.")
        return cautions

    def as_dict(self) -> dict[str, Any]:
        """The figures and their intervals, with what was scored, fit for JSON."""
        leak = self.leak
        return _figures(self.scores) | {
            "model": self.predictions.source,
            "scored": self.description,
            "split": self.split,
            "held_out": self.predictions.held_out,
            "top": self.scope.fixed_count,
            "threshold": self.scope.threshold,
            "intervals": {name: list(interval) for name, interval in self.intervals.items()},
            "leaked_images": len(leak.rows) if leak else 0,
            "without_leaks": _figures(leak.scores) if leak and leak.scores else None,
            "cautions": self.cautions,
        }


def _figures(scores: TagScores) -> dict[str, Any]:
    return {name: value for name, value in vars(scores).items() if name != "per_tag"}


def labels_in(dataset: Dataset, scope: Scope) -> Labels:
    """The labels that a scope is scored against."""
    if not scope.imported:
        return dataset.labels
    return unedited_labels(dataset)


def evaluate(
    labels: Labels,
    predictions: Predictions,
    scope: Scope | None = None,
    earlier: Evaluation | None = None,
    copies: Callable[[], np.ndarray] | None = None,
    teacher: Labels | None = None,
) -> Evaluation:
    """Score the top 5 on the test split where there is one, else on all labelled images.

    `scope` chooses otherwise. Raises `NothingToScore` where that leaves no image. Whatever still
    holds of an `earlier` evaluation is not worked out again, which after an edit is nearly all.
    `teacher` has the labels of another dataset, if the model learns from that.
    """
    scope = scope or Scope()
    predictions = predictions.for_tags(labels.tags)
    yes, no = answer_bits(labels)
    labelled = yes.any_per_row() | no.any_per_row()
    split = scope.split or _default_split(labels, predictions, labelled)
    frequency = yes.count_per_column()
    examples = frequency - yes.take(~labels.may_train()).count_per_column()
    if teacher and predictions.held_out:
        counts = teacher.count_per_tag(IS_YES & IS_ANSWERED, teacher.may_train())
        examples = np.append(counts, 0)[teacher.vocabulary.columns(labels.tags)]
    if scope.most_used:
        ranks = np.argsort(np.argsort(-frequency, kind="stable"))
        used = Bits.of(ranks[None] < scope.most_used)
        yes, no = yes & used, no & used
    answered = yes.any_per_row() | no.any_per_row()
    if SPLITS[split] is not None:
        answered &= labels.splits == SPLITS[split]
    if scope.rows is not None:
        answered &= np.isin(np.arange(len(answered)), row_numbers(scope.rows, len(answered)))
    rows = np.flatnonzero(answered & predictions.ready)
    if not len(rows):
        where = "" if split == "all" else f" in {SPLIT_TITLES[split]}"
        where += "" if scope.rows is None else " within the filter"
        lack = "labelled image has a prediction" if answered.any() else "image is labelled"
        raise NothingToScore(f"There is nothing to score: no {lack}{where}.")
    no = no.take(rows)
    found, scores = _score(predictions, scope, rows, yes.take(rows), no, earlier)
    unscored = int(np.count_nonzero(answered)) - len(rows)
    training = labelled & labels.may_train()
    return Evaluation(
        predictions,
        scope,
        split,
        rows,
        found,
        scores,
        yes,
        frequency,
        examples,
        unscored,
        training,
        copies,
    )


def rescore(evaluation: Evaluation, predictions: Predictions) -> Evaluation:
    """The same images and labels with another model's predictions, which must cover them."""
    predictions, truth = predictions.for_tags(evaluation.tags), evaluation.outcomes
    found, scores = _score(predictions, evaluation.scope, evaluation.rows, truth.yes, truth.no)
    return replace(evaluation, predictions=predictions, outcomes=found, scores=scores)


def answer_bits(labels: Labels) -> tuple[Bits, Bits]:
    """The yeses and the noes of `Labels.answers`."""
    included = np.where(labels.excluded, 0, 255).astype(np.uint8)[:, None]
    yes, no = (labels.packed(kind & IS_ANSWERED) & included for kind in (IS_YES, IS_NO))
    return Bits(yes, len(labels.tags)), Bits(no, len(labels.tags))


def _score(
    predictions: Predictions,
    scope: Scope,
    rows: np.ndarray,
    yes: Bits,
    no: Bits,
    earlier: Evaluation | None = None,
) -> tuple[Outcomes[Bits], TagScores]:
    chosen, stale, known = None, np.ones(yes.width, bool), np.zeros(yes.width)
    if earlier and earlier.predictions is predictions and np.array_equal(earlier.rows, rows):
        before, known = earlier.outcomes, earlier.scores.per_tag.average_precision
        stale = yes.differing_columns(before.yes) | no.differing_columns(before.no)
        if (earlier.scope.top, earlier.scope.threshold) == (scope.top, scope.threshold):
            chosen = before.chosen
    if chosen is None:
        if scope.threshold is None:
            given = predictions.given(scope.top, rows)
        else:
            given = predictions.scores.at_least(scope.threshold, rows)
        chosen = Bits.at_pairs((len(rows), yes.width), given.rows, given.columns)
    found = Outcomes(yes, no, chosen)
    precisions = average_precisions(yes, no, Scores(predictions.scores, rows), stale)
    return found, score_outcomes(found, np.where(stale, precisions, known))


def _default_split(labels: Labels, predictions: Predictions, answered: np.ndarray) -> str:
    # Somebody else's model may have trained on everything but these two splits.
    unseen = ["test"] if predictions.held_out else ["test", "validation"]
    present = labels.splits[answered & predictions.ready]
    return next((split for split in unseen if (present == SPLITS[split]).any()), "all")
