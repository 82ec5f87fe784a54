"""Which images are the same picture, though resized, trimmed, brightened, mirrored or turned.

A model's vectors cannot tell a copy from another picture of the same thing, so this uses pixels:
coarse outlines nominate pairs, and each pair is then laid one over the other and compared.
"""

import hashlib
import os
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from scipy.fft import dctn
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from annotator_gui.arrays import chunks, unit
from annotator_gui.cache import CachedFile
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.features.batches import Runner, on_this_machine
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.miniatures import COLOUR_SIDE, SIDE
from annotator_gui.features.neighbours import nearest_neighbours
from annotator_gui.features.store import compute_vectors
from annotator_gui.progress import SILENT, Progress

VERSION = "1"  # of what is cached: raise it whenever the search would find other pairs
FREQUENCIES = 8
NOMINEES, ROUNDS = 4, 3
TURNS = 8
LEAST_OUTLINE_COSINE = 0.6
LEAST_TURNED_COSINE = 0.8  # with seven more ways to match, chance does better
NEUTRAL, MOST_GREY_TINT = 128, 1  # in chroma
MOST_COLOUR_SHIFT = 10  # mean difference in chroma, of 255
MOST_DISTORTION = 0.25
# From the first, two pictures show one moment, as a burst's frames do. From the second, one is
# surely made from the other.
LEAST_AGREEMENT, SURE_AGREEMENT = 0.75, 0.93
MOST_DIFFERENCE, LEAST_CONTRAST = 1.5, 8  # in brightness, of 255: for pictures without detail
MARGIN = 4  # pixels of a miniature that trimming or a frame may have changed


@dataclass(frozen=True)
class CopyLinks:
    files: np.ndarray  # (images,) int: exact copies share a number
    pairs: np.ndarray  # (links, 2): rows that show the same picture, or all but the same
    sure: np.ndarray  # (links,) bool: those of which a user may safely drop one

    def groups(self, surely: bool = False) -> np.ndarray:
        """(images,) int: images that are joined by any chain of links share a number."""
        return components(len(self.files), self.pairs[self.sure] if surely else self.pairs)


def components(count: int, pairs: np.ndarray) -> np.ndarray:
    """A number for each of `count` items, shared by those that a chain of `pairs` joins."""
    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (count, count))
    return connected_components(links, directed=False)[1]


def find_copies(
    dataset: Dataset, progress: Progress = SILENT, run: Runner = on_this_machine
) -> CopyLinks:
    """Looks at the pictures alone, so the result holds whatever happens to the labels."""
    digests = fingerprints(dataset.files(), progress)
    name = hashlib.sha256(os.fsencode(dataset.root) + str(len(digests)).encode()).hexdigest()[:24]
    contents = hashlib.sha256(" ".join([VERSION, *digests]).encode()).hexdigest()
    file = CachedFile("copies", f"{name}.npz", contents)
    if kept := file.read_arrays():
        return CopyLinks(**kept)
    links = _links(compute_vectors(dataset, "miniatures", progress, run=run), progress)
    file.write_arrays(vars(links))
    return links


def _links(miniatures: Vectors, progress: Progress) -> CopyLinks:
    _, first, files = np.unique(miniatures.groups, return_index=True, return_inverse=True)
    repeated = np.flatnonzero(first[files] != np.arange(len(files)))
    distinct = first[miniatures.readable[first]]
    near, agreements = _near_pairs(miniatures.values[distinct], progress)
    pairs = np.r_[np.c_[first[files[repeated]], repeated], distinct[near]]
    return CopyLinks(
        files, pairs, np.r_[miniatures.readable[repeated], agreements >= SURE_AGREEMENT]
    )


def _near_pairs(miniatures: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (links, 2) of positions that join all copies of each picture, and their agreements."""
    found, found_agreements = np.zeros((0, 2), np.intp), np.zeros(0)
    if len(miniatures) < 2:
        return found, found_agreements
    pictures = miniatures[:, : SIDE**2].reshape(-1, SIDE, SIDE)
    colours = miniatures[:, SIDE**2 :].reshape(-1, COLOUR_SIDE, COLOUR_SIDE, 2).astype(np.float32)
    outlines = np.concatenate([_outlines(pictures[part]) for part in chunks(len(pictures))])
    groups = asking = np.arange(len(pictures))
    for _ in range(ROUNDS):
        pairs, turns = _nominated(outlines, asking, groups, progress)
        progress.stage("Comparing likely copies", len(pairs))
        agreements, alike = np.zeros(len(pairs)), _coloured_alike(colours, pairs, turns)
        progress.advance(len(pairs) - int(alike.sum()))
        for place in np.flatnonzero(alike):
            first, second = pictures[pairs[place]]
            agreements[place] = _agreement(first, _turned(second, turns[place]))
            progress.advance()
        same = agreements >= LEAST_AGREEMENT
        found, found_agreements = (
            np.r_[found, pairs[same]],
            np.r_[found_agreements, agreements[same]],
        )
        groups = components(len(pictures), found)
        # Where a picture has many copies, those already found have crowded out the others.
        asking = np.flatnonzero(np.bincount(groups)[groups] > NOMINEES)
        if not (same.any() and len(asking)):
            break
    return found, found_agreements


def _nominated(
    outlines: np.ndarray, asking: np.ndarray, groups: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (pairs, 2) of the `asking` with like outlines, and how to turn the second of each."""
    progress.stage("Looking for copies", 2 * len(asking))
    flat = outlines.reshape(len(outlines), -1)
    # Turning a picture only changes its frequencies' signs, and swaps down for across.
    sizes = np.abs(outlines[asking])
    upper = np.triu(np.ones((FREQUENCIES, FREQUENCIES), bool))
    unturned = np.where(upper, sizes + sizes.mT, np.abs(sizes - sizes.mT)).reshape(len(asking), -1)
    candidates = []
    for points in (flat[asking], unit(unturned - unturned.mean(axis=0))):
        nearest, cosines = nearest_neighbours(points, NOMINEES, None, groups[asking], progress)
        nominated = cosines >= LEAST_OUTLINE_COSINE
        candidates.append(asking[np.c_[np.nonzero(nominated)[0], nearest[nominated]]])
    pairs = np.unique(np.sort(np.concatenate(candidates)), axis=0)
    cosines = np.zeros((len(pairs), TURNS), np.float32)
    for part, turn in product(chunks(len(pairs)), range(TURNS)):
        first, second = outlines[pairs[part, 0]], _turned_outlines(outlines[pairs[part, 1]], turn)
        cosines[part, turn] = np.einsum("pij,pij->p", first, second)
    cosines[:, 1:][cosines[:, 1:] < LEAST_TURNED_COSINE] = 0
    places, turns = np.nonzero(
        (cosines >= LEAST_OUTLINE_COSINE)
        & ((np.arange(TURNS) == 0) | (cosines == cosines.max(axis=1, keepdims=True, initial=0)))
    )
    return pairs[places], turns


def _turned(picture: np.ndarray, turn: int) -> np.ndarray:
    """Its first two axes in one of the eight ways to mirror and rotate a square; 0 is as it is."""
    picture = picture[:: -1 if turn & 1 else 1, :: -1 if turn & 2 else 1]
    return picture.swapaxes(0, 1) if turn & 4 else picture


def _turned_outlines(outlines: np.ndarray, turn: int) -> np.ndarray:
    """The outlines that `_turned` pictures would have."""
    signs = (-1.0) ** np.arange(FREQUENCIES, dtype=np.float32)
    outlines = outlines * np.outer(signs ** (turn & 1), signs ** (turn >> 1 & 1))
    return outlines.mT if turn & 4 else outlines


def _coloured_alike(colours: np.ndarray, pairs: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """(pairs,) bool. A picture in black and white may be a copy of one in any colours."""
    grey = np.abs(colours - NEUTRAL).max(axis=(1, 2, 3)) <= MOST_GREY_TINT
    alike = grey[pairs].any(axis=1)
    for turn in range(TURNS):
        first, second = np.moveaxis(colours[pairs[turns == turn]], (1, 0), (0, -1))
        shifts = np.abs(first - _turned(second, turn)).mean(axis=(0, 1, 2))
        alike[turns == turn] |= shifts <= MOST_COLOUR_SHIFT
    return alike


def _outlines(pictures: np.ndarray) -> np.ndarray:
    """Low frequencies, of length 1 in all. The lowest, which most pictures share, count less."""
    spectra = dctn(pictures[:, 2:-2, 2:-2].astype(np.float32), axes=(1, 2), norm="ortho")
    weights = np.hypot(*np.ogrid[:FREQUENCIES, :FREQUENCIES]).astype(np.float32) ** 0.7
    outlines = spectra[:, :FREQUENCIES, :FREQUENCIES] * weights
    return unit(outlines.reshape(len(pictures), -1)).reshape(outlines.shape)


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """How surely two miniatures show the same picture, up to 1."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    # In a smooth picture, the fine detail is only the noise of its compression.
    equal = np.std(first - second) <= MOST_DIFFERENCE and first.std() >= LEAST_CONTRAST
    return max(_detail_agreement(first, second), LEAST_AGREEMENT * bool(equal))


def _detail_agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The correlation of two miniatures' fine detail, once they are aligned."""
    first, second = (image - cv2.GaussianBlur(image, (0, 0), 2.5) for image in (first, second))
    middle = first[MARGIN:-MARGIN, MARGIN:-MARGIN].copy()
    warp = np.array([[1, 0, MARGIN], [0, 1, MARGIN]], np.float32)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4)
    try:
        cv2.findTransformECC(
            middle, second, warp, cv2.MOTION_AFFINE, until, np.ones_like(second, np.uint8), 1
        )
    except cv2.error:  # its way of saying that the two cannot be aligned
        return 0
    if not np.abs(warp[:, :2] - np.eye(2)).max() <= MOST_DISTORTION:
        return 0
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    aligned = cv2.warpAffine(second, warp, middle.shape, None, flags, cv2.BORDER_REPLICATE)
    both = np.array([cv2.GaussianBlur(image, (3, 3), 0.7) for image in (middle, aligned)])
    # Down and across must each agree: a shared horizon is not enough.
    details = [unit(np.diff(both, 2, axis).reshape(2, -1)) for axis in (1, 2)]
    return min(float(one @ other) for one, other in details)
