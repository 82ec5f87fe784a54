"""How many clusters to make at each level, read from the curves of squared error and F1."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from annotator_gui.progress import Progress
from annotator_gui.taggers.two_level.clusters import Clusters, partition, squared_error
from annotator_gui.taggers.two_level.explanation import ClusterCountCurve

MOST_VISUAL, MOST_SEMANTIC = 12, 6
IMAGES_PER_VISUAL, IMAGES_PER_SEMANTIC = 15, 6  # the least, on average
CLEAR_GAIN = 0.005  # in F1: less than this is noise

Judge = Callable[[Clusters], float]  # the held-out F1 of tagging through these clusters


def visual_curve(
    points: np.ndarray, yes: csr_array, judge: Judge, progress: Progress
) -> ClusterCountCurve:
    errors, scores = [], []
    for count in _candidates(len(points) // IMAGES_PER_VISUAL, MOST_VISUAL):
        visual = partition(points, count)
        errors.append(squared_error(points, visual))
        scores.append(judge(Clusters.split(points, visual, yes, 1)))
        progress.advance(0)
    return _curve(errors, scores)


def semantic_curve(
    points: np.ndarray, yes: csr_array, visual_count: int, judge: Judge, progress: Progress
) -> ClusterCountCurve:
    """Here the squared error is that of the tag vectors, which are what is being clustered."""
    visual, dense = partition(points, visual_count), yes.toarray()
    errors, scores = [], []
    for count in _candidates(len(points) // visual_count // IMAGES_PER_SEMANTIC, MOST_SEMANTIC):
        clusters = Clusters.split(points, visual, yes, count)
        errors.append(squared_error(dense, clusters.leaves))
        scores.append(judge(clusters))
        progress.advance(0)
    return _curve(errors, scores)


def _candidates(room: int, most: int) -> range:
    return range(1, min(max(room, 1), most) + 1)


def _curve(errors: list[float], scores: list[float]) -> ClusterCountCurve:
    """Choose the elbow of the error, or go on from there while F1 is clearly short of its best."""
    below_chord = np.linspace(errors[0], errors[-1], len(errors)) - errors
    elbow = int(below_chord.argmax()) if len(errors) > 2 else len(errors) - 1
    good_enough = np.array(scores[elbow:]) >= max(scores[elbow:]) - CLEAR_GAIN
    return ClusterCountCurve(
        np.array(errors), np.array(scores), chosen=elbow + 1 + int(good_enough.argmax())
    )
