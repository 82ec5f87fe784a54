"""Which tag is given when which is missed."""

from dataclasses import dataclass, replace

import numpy as np

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.analysis.tag_pairs import TagPairs, meetings
from annotator_gui.metrics.tagging import pairs_with

RULE = (
    "Pairs are ranked by how far they outrun chance, both ways round together (a likelihood-ratio "
    "test), so two common tags do not come first for being common."
)


@dataclass(frozen=True)
class Confusions:
    counts: TagPairs  # (missed tag, given tag): images where the two errors meet
    misses: np.ndarray  # (tags,): all misses of each tag
    missed: np.ndarray  # (pairs,) columns, the most telling pair first
    given: np.ndarray  # (pairs,)
    strength: np.ndarray  # (pairs,): the log of the likelihood ratio against chance

    def __len__(self) -> int:
        return len(self.missed)

    def axes(self, pairs: np.ndarray, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
        """The missed and the given tags of as many of `pairs` as fit a heat map of that size.

        A map of every tag is unreadable, and nearly all of it is empty.
        """
        missed: dict[int, None] = {}
        given: dict[int, None] = {}
        for pair in pairs:
            row, column = int(self.missed[pair]), int(self.given[pair])
            if len(missed.keys() | {row}) > rows or len(given.keys() | {column}) > columns:
                break
            missed[row] = given[column] = None
        return np.array(list(missed), int), np.array(list(given), int)


def find_confusions(evaluation: Evaluation) -> Confusions:
    """The pairs of errors that share an image more often than they would by chance."""
    counts = _meetings(evaluation)
    misses, alarms = (
        errors.astype(np.int64)
        for errors in (evaluation.scores.per_tag.missed, evaluation.scores.per_tag.wrong)
    )
    images = len(evaluation.rows)
    (missed, given), both = counts.columns, counts.values
    strength = _likelihood_ratio(both, misses[missed], alarms[given], images)
    telling = np.flatnonzero(both * images >= misses[missed] * alarms[given])
    # Two tags that are swapped split their evidence between the two directions.
    one_way = TagPairs(counts.tags, counts.keys[telling], strength[telling].astype(np.float32))
    both_ways = (one_way[missed, given] + one_way[given, missed])[telling]
    once = (both + counts[given, missed])[telling] == 1  # however rare the tags, that is no pattern
    order = telling[np.lexsort((-strength[telling], -both_ways, once))]
    return Confusions(counts, misses, missed[order], given[order], strength[order])


def confused_rows(evaluation: Evaluation, missed: int, given: int) -> np.ndarray:
    """The images behind one pair, those on which the model was surest first."""
    both = evaluation.outcomes_for(missed).missed & evaluation.outcomes_for(given).wrong
    positions, scores = np.flatnonzero(both), evaluation.probability
    margin = scores.at(positions, given) - scores.at(positions, missed)
    return evaluation.rows[positions[np.argsort(-margin, kind="stable")]]


def _meetings(evaluation: Evaluation) -> TagPairs:
    """(missed tag, given tag): how many images have both errors. A guess confuses nothing."""
    width, at_chance = len(evaluation.tags), evaluation.predictions.at_chance
    errors = [pairs_with(evaluation.outcomes, outcome) for outcome in ("missed", "wrong")]
    errors = [(rows[~at_chance[tags]], tags[~at_chance[tags]]) for rows, tags in errors]
    (missed_on, missed), (given_on, given) = errors
    parts = [TagPairs.of(width, missed[a], given[b]) for a, b in meetings(missed_on, given_on)]
    keys, counts = (
        np.concatenate(each) for each in zip(*((p.keys, p.values) for p in parts), strict=True)
    )
    total = TagPairs.of(width, *np.divmod(keys, max(width, 1)), counts)
    return replace(total, values=total.values.astype(np.int64))


def _likelihood_ratio(
    both: np.ndarray, first: np.ndarray, second: np.ndarray, total: int
) -> np.ndarray:
    """The G statistic, halved, of each two-by-two table of two events."""

    def spread(*cells: np.ndarray | int) -> np.ndarray:
        return np.sum([cell * np.log(np.maximum(cell, 1)) for cell in cells], axis=0)

    table = spread(both, first - both, second - both, total - first - second + both)
    return table - spread(first, total - first) - spread(second, total - second) + spread(total)
