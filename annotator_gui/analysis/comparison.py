"""Two models on the same images and labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annotator_gui.analysis.evaluation import Evaluation, Scope, evaluate, rescore
from annotator_gui.dataset.labels import Labels
from annotator_gui.metrics.intervals import Interval, interval_around
from annotator_gui.predictions import Predictions

# On fewer images the bootstrap's spread is itself too rough to call a difference real.
FEWEST_IMAGES = 30


@dataclass(frozen=True, eq=False)
class Comparison:
    before: Evaluation
    after: Evaluation

    def difference(self, figure: str) -> float:
        return getattr(self.after.scores, figure) - getattr(self.before.scores, figure)

    def interval(self, figure: str) -> Interval:
        """The difference's 95% interval, with both models scored on each draw of images."""
        draws = self.after.draws[figure] - self.before.draws[figure]
        return interval_around(self.difference(figure), draws)

    def verdict(self, figure: str) -> str:
        if len(self.after.rows) < FEWEST_IMAGES:
            return "too few images to say"
        if not self.interval(figure).excludes_zero:
            return "could be chance" if self.difference(figure) else "the same"
        return "really better" if self.difference(figure) > 0 else "really worse"

    @cached_property
    def f1_change(self) -> np.ndarray:
        """(tags,)"""
        return self.after.scores.per_tag.f1 - self.before.scores.per_tag.f1

    def fixed_and_broken(self, column: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The images with fewer errors than before and those with more, most changed first.

        With `column`, only that tag's errors count.
        """
        before, after = (
            np.add(*side.per_image[1:]) if column is None else side.outcomes_for(column).errors
            for side in (self.before, self.after)
        )
        gain = before.astype(int) - after
        order = np.argsort(-abs(gain), kind="stable")
        rows = self.after.rows[order]
        return rows[gain[order] > 0], rows[gain[order] < 0]


def compare(
    labels: Labels,
    before: Predictions,
    after: Predictions,
    scope: Scope | None = None,
    present: Evaluation | None = None,
) -> Comparison:
    """Score both on the images that both have predictions for.

    `present` is the evaluation of `after` in that scope, for a caller that has it already.
    """
    if (after.ready & ~before.ready).any() or after.held_out > before.held_out:
        # If either may have seen the training images, the default split must suit that one.
        held_out = before.held_out and after.held_out
        after = replace(after, ready=before.ready & after.ready, held_out=held_out)
        present = None
    present = present or evaluate(labels, after, scope)
    return Comparison(rescore(present, replace(before, held_out=after.held_out)), present)
