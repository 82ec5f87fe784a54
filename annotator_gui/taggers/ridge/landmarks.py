"""Which images stand in for the rest, where the exact regression would be too large."""

import numpy as np

LARGEST_EXACT = 10_000  # training images; the exact cost is cubic
MOST_LANDMARKS = 4096
FEWEST_LANDMARKS = 512
# Either form keeps, for each image, its vector and a number for each landmark or example.
AFFORDABLE_FLOATS = 365_000_000
WIDEST_COUNTED = 1800  # fewer landmarks could not make up for wider vectors than this


def affordable_landmarks(images: int, trained: int, width: int) -> int:
    """How many landmarks to use, or `trained` if the exact form will do."""
    affordable = max(AFFORDABLE_FLOATS // images - min(width, WIDEST_COUNTED), FEWEST_LANDMARKS)
    return trained if trained <= min(LARGEST_EXACT, affordable) else min(MOST_LANDMARKS, affordable)


def choose_landmarks(yes: np.ndarray, trained: np.ndarray, count: int) -> np.ndarray:
    """Points that cover every tag, from `yes` (tags, points) and a mask of the training points.

    Each tag offers its examples in a random order, and all first offers are taken before any
    second one. A random sample would miss the rare tags, which only their own examples describe.
    """
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(trained))
    turn = np.full(len(shuffled), np.inf)
    for examples in yes:
        places = np.flatnonzero(examples[shuffled])
        turn[places] = np.minimum(turn[places], np.arange(len(places)))
    # Images without any tag take turns like one more tag: they say where the others end.
    turn[np.isinf(turn)] = np.arange(np.isinf(turn).sum())
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:count]])
