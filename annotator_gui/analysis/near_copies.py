"""Which images are the same picture, though perhaps resized, recompressed, trimmed or brightened.

A model's vectors cannot tell a copy from another picture of the same thing, so this uses pixels:
coarse outlines nominate pairs, and each pair is then laid one over the other and compared.
"""

import cv2
import numpy as np
from scipy.fft import dctn
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from annotator_gui.analysis.duplicates import Copies
from annotator_gui.analysis.neighbours import nearest_neighbours
from annotator_gui.arrays import chunks, unit
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.features.miniatures import SIDE
from annotator_gui.features.store import compute_vectors
from annotator_gui.progress import SILENT, Progress

FREQUENCIES = 8
NOMINEES = 4
LEAST_OUTLINE_COSINE = 0.6
MOST_COLOUR_SHIFT = 10  # mean difference in chroma, of 255
MOST_DISTORTION = 0.25
LEAST_AGREEMENT = 0.93
MARGIN = 4  # pixels of a miniature that trimming or a frame may have changed


def find_copies(dataset: Dataset, progress: Progress = SILENT) -> Copies:
    """Looks at the pictures alone, so the result holds whatever happens to the labels."""
    miniatures = compute_vectors(dataset, "miniatures", progress)
    rows = np.arange(len(dataset))
    keys = np.where(miniatures.readable, miniatures.groups, -1 - rows)
    _, distinct, files = np.unique(keys, return_index=True, return_inverse=True)
    pictures = miniatures.values[distinct, : SIDE**2].reshape(-1, SIDE, SIDE)
    colours = miniatures.values[distinct, SIDE**2 :].astype(np.float32)

    progress.stage("Looking for copies", len(distinct))
    outlines = np.vstack([_outlines(pictures[part]) for part in chunks(len(pictures))])
    nearest, cosines = nearest_neighbours(outlines, NOMINEES, progress=progress)
    nominated = cosines >= LEAST_OUTLINE_COSINE
    pairs = np.unique(np.sort(np.c_[np.nonzero(nominated)[0], nearest[nominated]]), axis=0)
    shifts = np.abs(colours[pairs[:, 0]] - colours[pairs[:, 1]]).mean(axis=1)
    pairs = pairs[shifts <= MOST_COLOUR_SHIFT]

    progress.stage("Comparing likely copies", len(pairs))
    same = np.zeros(len(pairs), bool)
    for position, (first, second) in enumerate(pairs):
        same[position] = _agreement(pictures[first], pictures[second]) >= LEAST_AGREEMENT
        progress.advance()
    links = coo_array((np.ones(same.sum()), tuple(pairs[same].T)), (len(distinct),) * 2)
    return Copies(connected_components(links, directed=False)[1][files], files)


def _outlines(pictures: np.ndarray) -> np.ndarray:
    """Unit vectors of low frequencies. The very lowest, which most pictures share, count less."""
    spectra = dctn(pictures[:, 2:-2, 2:-2].astype(np.float32), axes=(1, 2), norm="ortho")
    weights = np.hypot(*np.ogrid[:FREQUENCIES, :FREQUENCIES]).astype(np.float32) ** 0.7
    return unit((spectra[:, :FREQUENCIES, :FREQUENCIES] * weights).reshape(len(pictures), -1))


def _agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The correlation of two miniatures' fine detail, once they are aligned."""
    first, second = first.astype(np.float32), second.astype(np.float32)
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
