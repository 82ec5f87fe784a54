"""One image as the curator sees it: numbered suggestions, the ticked set, and what keys do."""

from collections.abc import Collection

import numpy as np

from annotator_gui.dataset.labels import NO, ORIGIN, UNKNOWN, YES, Labels, Origin
from annotator_gui.dataset.project import Answer, Edit, SetTags
from annotator_gui.dataset.spelling import completions
from annotator_gui.dataset.vocabulary import LEVEL_MARK
from annotator_gui.predictions import Predictions

NUMBERED = 9
# Unticking costs one key, as does ticking, so a tick pays only where it is likelier right than not.
TICKED_FROM = 0.5


class Checklist:
    """Keeps the scores that it was made with, so that a number key means what the curator read.

    Everything else comes from the labels as they are now. A suggestion that is ticked in advance
    is only a proposal: nothing is written until a key is pressed. The tags in `unoffered`
    are never suggested.
    """

    def __init__(
        self,
        labels: Labels,
        predictions: Predictions | None,
        row: int,
        unoffered: Collection[str] = (),
    ) -> None:
        self.labels, self.row, self._unoffered = labels, row, unoffered
        self._scores: Predictions | None = None
        if predictions is not None and predictions.ready[row]:
            self._scores = predictions.of_image(row)

    @property
    def scores(self) -> Predictions | None:
        """This image's alone, as row 0."""
        return self._scores and self._scores.for_tags(self.labels.tags)

    def ranked(self) -> np.ndarray:
        """The columns that have a score, best first."""
        ranked = scores.ranked(0) if (scores := self.scores) else np.zeros(0, int)
        return ranked[self._offered()[ranked]]

    def numbered(self) -> list[int]:
        return self.ranked()[:NUMBERED].tolist()

    def ticked(self) -> list[int]:
        """The image's tags, and the likely ones that nobody has answered. Best first."""
        states = self.labels.row(self.row)
        ticked = states == YES
        if scores := self.scores:
            likely = scores.chosen(None)[0] & (scores.scores.row(0) >= TICKED_FROM)
            ticked |= likely & (states == UNKNOWN) & self._offered()
        columns = np.flatnonzero(ticked)
        if scores:
            columns = columns[np.argsort(-scores.scores.at(0, columns), kind="stable")]
        return columns.tolist()

    def matches(self, typed: str, counts: np.ndarray, most: int) -> list[int]:
        """Completions: the likeliest for this image first or, failing a model, the commonest."""
        weights = counts / (counts.max(initial=0) + 1) * 1e-6
        if scores := self.scores:
            weights = weights + scores.scores.row(0)
        weights[self.ticked()] = -1
        spellings = self.labels.vocabulary.paths if LEVEL_MARK in typed else self.labels.tags
        return completions(typed, spellings, weights, most)

    def toggle(self, column: int) -> Answer:
        tag = self.labels.tags[column]
        if column in self.ticked():
            return Answer([self.row], tag, NO, Origin.TYPED)
        return Answer([self.row], tag, YES, Origin.ACCEPTED)

    def confirm(self) -> list[Edit]:
        """The edits that make the ticked set the image's whole truth. None if it already is."""
        labels, row = self.labels, self.row
        open_to_doubt = (labels.row(row) == UNKNOWN) | (labels.row(row, ORIGIN) == Origin.BULK)
        if labels.complete[row] and not open_to_doubt.any():
            return []
        ticked = self.ticked()
        accepted = [labels.tags[column] for column in ticked if open_to_doubt[column]]
        return [
            *(Answer([row], tag, YES, Origin.ACCEPTED) for tag in accepted),
            SetTags([row], tags=[labels.tags[column] for column in ticked]),
        ]

    def _offered(self) -> np.ndarray:
        columns = self.labels.vocabulary.columns(self._unoffered)
        offered = np.ones(len(self.labels.tags), bool)
        offered[columns[columns >= 0]] = False
        return offered
