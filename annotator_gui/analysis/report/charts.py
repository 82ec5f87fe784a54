"""Where each mark of the report's charts goes, from 0 to 1. The template draws them."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.analysis.confusions import Confusions
from annotator_gui.analysis.evaluation import Evaluation

HEAT_MAP_TAGS = 18
MOST_MAP_POINTS = 5000


@dataclass(frozen=True)
class Scatter:
    points: list[tuple[float, float, int]]  # x, y, and a column or a shade
    ticks: list[tuple[float, int]]  # along x: the place and the value


@dataclass(frozen=True)
class HeatMap:
    missed: np.ndarray  # columns of the labels
    given: np.ndarray
    counts: np.ndarray  # (missed, given)
    shades: np.ndarray  # the same shape


def f1_by_frequency(evaluation: Evaluation) -> Scatter:
    columns = np.flatnonzero(evaluation.support)
    frequency = evaluation.frequency[columns]
    reach = np.log10(frequency.max(initial=2) * 1.3)
    f1 = evaluation.scores.per_tag.f1[columns]
    points = zip(np.log10(frequency) / reach, f1, columns.tolist(), strict=True)
    rounds = [lead * 10**power for power in range(8) for lead in (1, 3)]
    ticks = [(np.log10(value) / reach, value) for value in rounds if np.log10(value) <= reach]
    return Scatter(list(points), ticks)


def heat_map(confusions: Confusions) -> HeatMap:
    missed, given = confusions.axes(np.arange(len(confusions)), HEAT_MAP_TAGS, HEAT_MAP_TAGS)
    counts = confusions.counts[np.ix_(missed, given)]
    return HeatMap(missed, given, counts, np.sqrt(counts / counts.max(initial=1)))


def error_map(evaluation: Evaluation, places: np.ndarray) -> Scatter:
    """The shade is a grade of `Evaluation.grades`, or -1 for an image that was not scored."""
    shades = np.full(len(places), -1)
    shades[evaluation.rows] = evaluation.grades
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(places[:, 0])))
    if not len(rows):
        return Scatter([], [])
    # Scored images are the last to be dropped, and are drawn on top.
    rows = rows[np.argsort(shades[rows] >= 0, kind="stable")][-MOST_MAP_POINTS:]
    x, y = ((places[rows] - places[rows].min(axis=0)) / (np.ptp(places[rows], axis=0) + 1e-9)).T
    return Scatter(list(zip(x, y, shades[rows], strict=True)), [])
