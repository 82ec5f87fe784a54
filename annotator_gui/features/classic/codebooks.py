"""Vocabularies of patches, learnt from a sample of the training images and then kept."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator_gui.cache import CachedFile
from annotator_gui.dataset.images import UnreadableImage, load_image
from annotator_gui.errors import UserError
from annotator_gui.features.classic.patches import (
    grid_points,
    harris_points,
    hue_patches,
    sift_patches,
)
from annotator_gui.features.classic.picture import SHORT_SIDE, Picture
from annotator_gui.features.extractor import TrainingImages
from annotator_gui.features.kmeans import cluster_means, kmeans_rounds
from annotator_gui.progress import Progress

FOLDER = "codebooks-1"
SAMPLE_IMAGES = 250
PATCHES_PER_WORD = 50
ROUNDS = 10
REUSE_SHARE = 0.75  # a codebook serves for as long as its images make up this much of the sample

WORDS = {"Hue words, grid": 100, "Hue words, Harris": 100}
WORDS |= {"SIFT words, grid": 1000, "SIFT words, Harris": 1000}


def all_patches(picture: Picture) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each of `WORDS`, its points (points, 2) and their patches (points, scales, size)."""
    grid, corners = grid_points(picture), harris_points(picture)
    found = []
    for describe in (hue_patches, sift_patches):
        patches = describe(picture, np.concatenate([grid, corners]))
        found += [(grid, patches[: len(grid)]), (corners, patches[len(grid) :])]
    return found


@dataclass(frozen=True)
class Codebooks:
    words: list[np.ndarray]  # for each of `WORDS`: (words, patch size)

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(book.tobytes() for book in self.words)).hexdigest()[:16]


# The last answer, by its training images. Were the cache cleared, codebooks learnt anew could
# differ from those of the vectors in use, and a new photo would be described in other words.
_in_use: dict[tuple[str, ...], Codebooks] = {}


def codebooks_for(training: TrainingImages, progress: Progress) -> Codebooks:
    """Codebooks that no image outside `training` has shaped."""
    images = tuple(training.fingerprints)
    codebooks = _in_use.get(images) or _cached_or_learnt(training, progress)
    _in_use.clear()
    _in_use[images] = codebooks
    return codebooks


def _cached_or_learnt(training: TrainingImages, progress: Progress) -> Codebooks:
    """Earlier codebooks if any will serve, and otherwise new ones.

    New codebooks mean describing every image again. So the sample is the images with the lowest
    fingerprints, which a few more images hardly change, and a near enough earlier sample will do.
    """
    paths = dict(zip(training.fingerprints, training.paths, strict=True))
    sample = sorted(paths)[:SAMPLE_IMAGES]
    for file in CachedFile.matching(FOLDER, "*.npz"):
        if kept := file.read_arrays(mark_used=False):
            sources = set(kept["sources"].tolist())
            in_sample = len(sources.intersection(sample))
            if sources <= paths.keys() and in_sample >= REUSE_SHARE * len(sample):
                file.mark_used()
                return Codebooks([kept[name] for name in WORDS])
    codebooks = _learn([Path(paths[digest]) for digest in sample], progress)
    arrays = dict(zip(WORDS, codebooks.words, strict=True))
    CachedFile(FOLDER, f"{codebooks.digest}.npz").write_arrays({"sources": sample, **arrays})
    return codebooks


def _learn(paths: list[Path], progress: Progress) -> Codebooks:
    progress.stage("Learning visual words", len(paths) + len(WORDS) * ROUNDS)
    random = np.random.default_rng(0)
    pools: list[list[np.ndarray]] = [[] for _ in WORDS]
    for path in paths:
        with suppress(UnreadableImage):  # reported when the image itself is described
            found = all_patches(Picture(load_image(path, SHORT_SIDE)))
            for pool, words, (_, patches) in zip(pools, WORDS.values(), found, strict=True):
                patches = random.permutation(patches.reshape(-1, patches.shape[-1]))
                pool.append(patches[: words * PATCHES_PER_WORD // len(paths)].copy())
        progress.advance()
    if not pools[0]:
        raise UserError("Visual words are learnt from training images, and none can be read.")
    books = zip(pools, WORDS.values(), strict=True)
    return Codebooks([_words(np.concatenate(pool), n, random, progress) for pool, n in books])


def _words(
    patches: np.ndarray, count: int, random: np.random.Generator, progress: Progress
) -> np.ndarray:
    if len(patches) <= count:  # the spare words stay at zero
        return np.pad(patches, ((0, count - len(patches)), (0, 0)))
    for clusters in kmeans_rounds(patches, random.choice(patches, count, replace=False), ROUNDS):  # noqa: B007
        progress.advance()
    return cluster_means(patches, clusters, count)
