"""Two models on the same images and labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annotator_gui.analysis.evaluation import Evaluation, Scope, evaluate
from annotator_gui.dataset.labels import Labels
from annotator_gui.metrics.intervals import Interval, interval_around
from annotator_gui.metrics.tagging import count
from annotator_gui.taggers.predictions import Predictions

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
        tags = slice(None) if column is None else slice(column, column + 1)
        before, after = (
            count(side.outcomes.wrong[:, tags] | side.outcomes.missed[:, tags], axis=1)
            for side in (self.before, self.after)
        )
        gain = before - after
        order = np.argsort(-abs(gain), kind="stable")
        rows = self.after.rows[order]
        return rows[gain[order] > 0], rows[gain[order] < 0]


def compare(
    labels: Labels, before: Predictions, after: Predictions, scope: Scope | None = None
) -> Comparison:
    """Score both on the images that both have predictions for."""
    ready = before.ready & after.ready
    held_out = before.held_out and after.held_out  # so that both come to the same split
    return Comparison(
        *(
            evaluate(labels, replace(side, ready=ready, held_out=held_out), scope)
            for side in (before, after)
        )
    )
