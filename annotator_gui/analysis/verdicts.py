"""One image's tags, each marked by how the model and the labels compare on it."""

from enum import Enum

import numpy as np

from annotator_gui.dataset.labels import NO, ORIGIN, YES, Labels, Origin
from annotator_gui.predictions import Predictions


class Verdict(Enum):
    CORRECT = "correct"
    MISSED = "missed"
    WRONG = "wrong"
    LABELLED = "labelled"  # no prediction to compare with yet
    UNCONFIRMED = "unconfirmed"  # accepted in bulk, and not yet seen by anyone
    SUGGESTED = "suggested"  # no label to compare with


def verdict_on(labels: Labels, row: int, column: int, predicted: bool | None) -> Verdict:
    """For a tag that is true or predicted. `predicted` is None where there is no prediction."""
    state = labels.at(row, column)
    if state != YES:
        return Verdict.WRONG if state == NO else Verdict.SUGGESTED
    if labels.at(row, column, ORIGIN) == Origin.BULK:
        return Verdict.UNCONFIRMED
    if predicted is None:
        return Verdict.LABELLED
    return Verdict.CORRECT if predicted else Verdict.MISSED


def verdicts(
    labels: Labels, predictions: Predictions | None, row: int, top: int | None
) -> list[tuple[str, Verdict]]:
    """The true and the predicted tags. `top` is as for `Predictions.chosen`."""
    true = labels.row(row) == YES
    if predictions is None or not predictions.ready[row]:
        tagged = np.flatnonzero(true).tolist()
        return [(labels.tags[c], verdict_on(labels, row, c, None)) for c in tagged]
    chosen = predictions.chosen(top, slice(row, row + 1))[0]
    columns = np.flatnonzero(true | chosen)
    best_first = columns[np.argsort(-predictions.scores.at(row, columns), kind="stable")].tolist()
    marked = [(labels.tags[c], verdict_on(labels, row, c, bool(chosen[c]))) for c in best_first]
    return sorted(marked, key=lambda pair: list(Verdict).index(pair[1]))
