"""The pairs of pictures worth comparing, and those of them that prove alike."""

from collections.abc import Iterable

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from annotator_gui.arrays import chunks
from annotator_gui.features.batches import Runner
from annotator_gui.features.copies.comparison import Sameness, compare
from annotator_gui.features.copies.keypoints import KEYPOINTS, NO_CODE
from annotator_gui.features.copies.matching import keypoint_warp, sharing_keypoints
from annotator_gui.features.copies.outlines import (
    FREQUENCIES,
    NOMINEES,
    like_outlines,
    outline_of,
    turning_warp,
)
from annotator_gui.features.copies.sketches import Pictures
from annotator_gui.progress import Progress

ROUNDS = 3
BY_KEYPOINTS = -1  # in place of a turn: the pair's keypoints must say how the two overlap


def components(count: int, pairs: np.ndarray) -> np.ndarray:
    """A number for each of `count` items, shared by those that a chain of `pairs` joins."""
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (count, count))
    return connected_components(links, directed=False)[1]


def near_pairs(
    pictures: Pictures, progress: Progress, run: Runner
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs (links, 2) that join each picture's copies, which are sure, and which were readable."""
    count = len(pictures)
    outlines, codes, readable = _summaries(
        count, pictures.sketches(np.arange(count), progress, run)
    )
    found, sure = np.zeros((0, 2), np.intp), np.zeros(0, bool)
    groups, asking = np.arange(count), np.flatnonzero(readable)
    if len(asking) < 2:
        return found, sure, readable
    sharing = sharing_keypoints(codes, progress)
    surely_joined = DisjointSet()
    for _ in range(ROUNDS):
        sharing = sharing[groups[sharing[:, 0]] != groups[sharing[:, 1]]]
        best = _among_first(sharing, NOMINEES)
        pairs, turns = sharing[best], np.full(best.sum(), BY_KEYPOINTS)
        sharing = sharing[~best]
        if len(asking):
            outlined, their_turns = like_outlines(outlines, asking, groups, progress)
            pairs, turns = np.r_[outlined, pairs], np.r_[their_turns, turns]
        likeness = _compared(pictures, pairs, turns, surely_joined, progress)
        alike = likeness > Sameness.DIFFERENT
        if not alike.any():
            break
        found = np.r_[found, pairs[alike]]
        sure = np.r_[sure, likeness[alike] == Sameness.SAME_PICTURE]
        groups = components(count, found)
        # Where a picture has many copies, those already found have crowded out the others.
        asking = np.flatnonzero(np.bincount(groups)[groups] > NOMINEES)
    return found, sure, readable


def _summaries(
    count: int, sketches: Iterable[tuple[int, np.void]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each picture's outline and keypoints' codes, and whether it has a sketch at all."""
    outlines = np.zeros((count, FREQUENCIES, FREQUENCIES), np.float32)
    codes, readable = np.full((count, KEYPOINTS), NO_CODE, np.uint64), np.zeros(count, bool)
    for position, sketch in sketches:
        outlines[position] = outline_of(sketch["brightness"])
        codes[position], readable[position] = sketch["codes"], True
    return outlines, codes, readable


def _among_first(pairs: np.ndarray, count: int) -> np.ndarray:
    """(pairs,) bool: those among the first `count` pairs of either of their pictures."""
    order = np.argsort(pairs, None, kind="stable")
    pictures = pairs.ravel()[order]
    early = np.zeros(pairs.size, bool)
    early[order] = np.arange(pairs.size) - np.searchsorted(pictures, pictures) < count
    return early[::2] | early[1::2]


def _compared(
    pictures: Pictures,
    pairs: np.ndarray,
    turns: np.ndarray,
    surely_joined: DisjointSet,
    progress: Progress,
) -> np.ndarray:
    """(pairs,): a `Sameness` for each. It adds the sure ones to `surely_joined`."""
    progress.stage("Comparing likely copies", len(pairs))
    likeness = np.zeros(len(pairs), np.uint8)
    order = np.lexsort(pairs.T[::-1])  # so that a picture is read for many of its pairs at once
    for part in chunks(len(pairs), 1024):
        sketches = dict(pictures.sketches(np.unique(pairs[order[part]])))
        for place in order[part].tolist():
            one, other = pairs[place].tolist()
            if (
                one in surely_joined
                and other in surely_joined
                and surely_joined.connected(one, other)
            ):
                likeness[place] = Sameness.SAME_PICTURE
            elif one in sketches and other in sketches:  # a file may have gone since
                likeness[place] = _likeness(sketches[one], sketches[other], turns[place])
                if likeness[place] == Sameness.SAME_PICTURE:
                    surely_joined.add(one)
                    surely_joined.add(other)
                    surely_joined.merge(one, other)
            progress.advance()
    return likeness


def _likeness(first: np.void, second: np.void, turn: int) -> Sameness:
    warp = keypoint_warp(first, second) if turn == BY_KEYPOINTS else turning_warp(turn)
    return Sameness.DIFFERENT if warp is None else compare(first, second, warp)
