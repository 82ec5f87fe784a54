"""Which images are the same picture, though resized, cropped, padded, mirrored or turned.

A model's vectors cannot tell a copy from another picture of the same thing, so this uses pixels.
Like `outlines` and `matching` keypoints nominate pairs for the `search`, and `comparison` lays the
two `sketches` of each one over the other.
"""

import hashlib
import os
from dataclasses import dataclass

import numpy as np

from annotator_gui.cache import CachedFile
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fingerprints import UNREADABLE, image_fingerprints
from annotator_gui.features.batches import Runner, on_this_machine
from annotator_gui.features.copies.search import components, near_pairs
from annotator_gui.features.copies.sketches import Pictures
from annotator_gui.progress import SILENT, Progress

VERSION = "2"  # of what is cached: raise it whenever the search would find other pairs


@dataclass(frozen=True)
class CopyLinks:
    files: np.ndarray  # (images,) int: exact copies share a number
    pairs: np.ndarray  # (links, 2): rows that show the same picture, or all but the same
    sure: np.ndarray  # (links,) bool: those of which a user may safely drop one

    def groups(self, surely: bool = False) -> np.ndarray:
        """(images,) int: images that are joined by any chain of links share a number."""
        return components(len(self.files), self.pairs[self.sure] if surely else self.pairs)


def find_copies(
    dataset: Dataset, progress: Progress = SILENT, run: Runner = on_this_machine
) -> CopyLinks:
    """Looks at the pictures alone, so the result holds whatever happens to the labels."""
    digests = image_fingerprints(dataset, progress)
    name = hashlib.sha256(os.fsencode(dataset.root) + str(len(digests)).encode()).hexdigest()[:24]
    contents = hashlib.sha256(" ".join([VERSION, *digests]).encode()).hexdigest()
    file = CachedFile("copies", f"{name}.npz", contents)
    if kept := file.read_arrays():
        return CopyLinks(**kept)
    links = _links(dataset, digests, progress, run)
    file.write_arrays(vars(links))
    return links


def _links(dataset: Dataset, digests: list[str], progress: Progress, run: Runner) -> CopyLinks:
    _, first, files = np.unique(np.array(digests, bytes), return_index=True, return_inverse=True)
    repeated = np.flatnonzero(first[files] != np.arange(len(files)))
    distinct = np.array([row for row in np.sort(first) if digests[row] != UNREADABLE], np.intp)
    pictures = Pictures([digests[row] for row in distinct], [dataset.file(row) for row in distinct])
    near, sure, readable = near_pairs(pictures, progress, run)
    originals = first[files[repeated]]
    pairs = np.r_[np.c_[originals, repeated], distinct[near]]
    return CopyLinks(files, pairs, np.r_[np.isin(originals, distinct[readable]), sure])
