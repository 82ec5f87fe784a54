"""One image's tags, each marked by how the model and the labels compare on it."""

from enum import Enum

import numpy as np

from annotator_gui.dataset.labels import ALL, CODE, IS_UNCONFIRMED, IS_YES, NO, STATE, YES, Labels
from annotator_gui.predictions import Predictions


class Verdict(Enum):
    CORRECT = "correct"
    MISSED = "missed"
    WRONG = "wrong"
    LABELLED = "labelled"  # no prediction to compare with yet
    UNCONFIRMED = "unconfirmed"  # accepted in bulk, and not yet seen by anyone
    SUGGESTED = "suggested"  # no label to compare with


def verdict_on(code: int, predicted: bool | None) -> Verdict:
    """For a tag that is true or predicted, from its label's `CODE`.

    `predicted` is None where there is no prediction.
    """
    if STATE[code] != YES:
        return Verdict.WRONG if STATE[code] == NO else Verdict.SUGGESTED
    if IS_UNCONFIRMED[code]:
        return Verdict.UNCONFIRMED
    if predicted is None:
        return Verdict.LABELLED
    return Verdict.CORRECT if predicted else Verdict.MISSED


def verdicts(
    labels: Labels, predictions: Predictions | None, row: int, top: int | None
) -> list[tuple[str, Verdict]]:
    """The true and the predicted tags. `top` is as for `Predictions.chosen`."""
    return verdicts_of_each(labels, predictions, np.array([row]), top)[0]


def verdicts_of_each(
    labels: Labels, predictions: Predictions | None, rows: np.ndarray, top: int | None
) -> list[list[tuple[str, Verdict]]]:
    """As `verdicts`, for a screenful of images in about the time of one."""
    predictions = predictions or Predictions.none("", labels.tags, labels.shape[0])
    codes, chosen = labels.block(rows, ALL, CODE), predictions.chosen(top, rows)
    places, columns = np.nonzero(IS_YES[codes] | chosen)
    best_first = np.argsort(-predictions.scores.at(rows[places], columns), kind="stable")
    marked: list[list[tuple[str, Verdict]]] = [[] for _ in rows]
    ready = predictions.ready[rows].tolist()
    for place, column in zip(
        places[best_first].tolist(), columns[best_first].tolist(), strict=True
    ):
        predicted = bool(chosen[place, column]) if ready[place] else None
        marked[place].append((labels.tags[column], verdict_on(codes[place, column], predicted)))
    rank = {verdict: place for place, verdict in enumerate(Verdict)}
    return [
        sorted(each, key=lambda pair: rank[pair[1]]) if is_ready else each
        for each, is_ready in zip(marked, ready, strict=True)
    ]
