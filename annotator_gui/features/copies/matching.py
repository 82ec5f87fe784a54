"""Which pictures share keypoints, as a crop and its original do, and how they then overlap."""

from collections.abc import Iterator

import cv2
import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.features.copies.keypoints import KEYPOINTS, NO_CODE, PLACES
from annotator_gui.features.copies.sketches import SIDE
from annotator_gui.progress import Progress

HASHINGS = 96
STEADY_BITS = 42
SPARE_BITS = 1  # hashed beyond those needed to number the keypoints, so that few meet by chance
MOST_FOUND_BITS, MOST_MATCHED_BITS = 12, 16  # that differ: among all pictures, and between two
LEAST_SHARED, LEAST_MATCHES = 2, 4
MOST_MISPLACEMENT = 1.5  # in a sketch's pixels
TRIALS = 200
BLOCK = 2**16  # keypoints at a time
NO_PARTNER = -1

_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_LOW_HALF = np.uint64(2**32 - 1)


def sharing_keypoints(codes: np.ndarray, progress: Progress) -> np.ndarray:
    """Pairs (pairs, 2) of the pictures whose `codes` have some in common, those with most first."""
    partners, found = _partners(codes, progress), []
    for part in chunks(len(codes)):
        pictures, keypoints = np.nonzero(partners[part] != NO_PARTNER)
        votes = (pictures + part.start) * len(codes) + partners[part][pictures, keypoints]
        pairs, shared = np.unique(votes, return_counts=True)
        found.append(np.c_[pairs, shared][shared >= LEAST_SHARED])
    pairs, shared = np.concatenate(found).T
    return np.column_stack(np.divmod(pairs[np.argsort(-shared, kind="stable")], len(codes)))


def _partners(codes: np.ndarray, progress: Progress) -> np.ndarray:
    """(pictures, KEYPOINTS): the later picture in which each keypoint's likest was found.

    Only a later one, so that two sets of copies are linked where one of them runs out.
    """
    progress.stage("Looking for cropped copies", HASHINGS)
    random, flat = np.random.default_rng(0), codes.ravel()
    hashed_bits = min(len(flat).bit_length() + SPARE_BITS, STEADY_BITS)
    partners = np.full(len(flat), NO_PARTNER, np.int32)
    to_beat = np.full(len(flat), MOST_FOUND_BITS + 1, np.uint8)
    for _ in range(HASHINGS):
        bits = random.choice(STEADY_BITS, hashed_bits, replace=False)
        for one, other in _meetings(flat, np.uint64(sum(1 << bit for bit in bits.tolist()))):
            differences = _differing_bits(flat[one], flat[other])
            close = np.flatnonzero(differences <= MOST_FOUND_BITS)
            one, picture, differences = one[close], other[close] // KEYPOINTS, differences[close]
            better = (differences < to_beat[one]) & (one // KEYPOINTS != picture)
            partners[one[better]], to_beat[one[better]] = picture[better], differences[better]
        progress.advance()
    return partners.reshape(codes.shape)


def _meetings(codes: np.ndarray, mask: np.uint64) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The positions of codes, and of the next that has the same bits under `mask`, in blocks.

    Only the next, so the work is in proportion to the pictures however many have the same logo.
    """
    # With the hash in a key's high half and the position in its low, a plain sort is enough.
    keys = np.arange(len(codes), dtype=np.uint64)
    for part in chunks(len(codes), BLOCK):
        keys[part] |= (codes[part] & mask) * _SCRAMBLER & ~_LOW_HALF
    keys.sort()
    for part in chunks(len(codes), BLOCK):
        run = keys[part.start : part.stop + 1]
        met = np.flatnonzero(run[1:] ^ run[:-1] <= _LOW_HALF)
        yield (run[met] & _LOW_HALF).view(np.int64), (run[met + 1] & _LOW_HALF).view(np.int64)


def _differing_bits(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How many bits of the codes differ: all of them, where either is missing."""
    return np.where((first == NO_CODE) | (second == NO_CODE), 64, np.bitwise_count(first ^ second))


def keypoint_warp(first: np.void, second: np.void) -> np.ndarray | None:
    """The affine map (2, 3) from one sketch's pixels to the other's, if keypoints agree on it."""
    differences = _differing_bits(first["codes"][:, None], second["codes"])
    matched = np.flatnonzero(differences.min(axis=1) <= MOST_MATCHED_BITS)
    if len(matched) < LEAST_MATCHES:
        return None
    places = first["places"][matched], second["places"][differences[matched].argmin(axis=1)]
    here, there = ((place + np.float32(0.5)) * (SIDE / PLACES) - 0.5 for place in places)
    warp, agreeing = cv2.estimateAffine2D(here, there, None, cv2.RANSAC, MOST_MISPLACEMENT, TRIALS)
    return warp if warp is not None and agreeing.sum() >= LEAST_MATCHES else None
