"""Small datasets of vectors whose tags follow from them, with no pictures behind them."""

from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.labels import Labels
from annotator_gui.features.extractor import Block, Vectors
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.settings import Recipe
from tests.writable import writable

WIDTH = 160


def meaning(word):
    """A unit vector for each word."""
    vector = np.random.default_rng(list(word.encode())).normal(size=WIDTH)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def read_last_words(encoder, texts, progress):
    """Stands in for the text encoder."""
    return np.array([meaning(text.split()[-1]) for text in texts])


class World:
    """Each image is the sum of its tags' meanings, and noise."""

    def __init__(self, images=200, tags=6, rates=0.15, block="vector", seed=0):
        random = np.random.default_rng(seed)
        names = [f"tag{number}" for number in range(tags)]
        self.truth = (random.random((images, tags)) < rates).astype(np.int8)
        values = self.truth @ np.array([meaning(name) for name in names])
        values += random.normal(0, 0.2, values.shape).astype(np.float32)
        self.labels = Labels.unlabelled(images, names)
        writable(self.labels).states[:] = self.truth
        self.vectors = Vectors(
            block, "key", values, (Block(block, WIDTH),), np.ones(images, bool), np.arange(images)
        )

    def copy_image(self, source, target):
        self.vectors.values[target] = self.vectors.values[source]
        self.vectors.groups[target] = self.vectors.groups[source]
        writable(self.labels).states[target] = self.labels.states[source]

    def group(self, rows):
        """Make these near copies of the first: their vectors differ, but only a little."""
        values = self.vectors.values
        values[rows] += 0.8 * (values[rows[0]] - values[rows])
        self.vectors.groups[rows] = self.vectors.groups[rows[0]]

    def dataset(self):
        names = [f"{row}.jpg" for row in range(len(self.truth))]
        return Dataset(Path(), names, Imported(self.labels), self.labels, Path("unused"))

    def fit(self, method="ridge", **settings):
        return Model(Recipe(method, settings=settings), self.dataset(), self.vectors)
