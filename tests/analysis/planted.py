"""A made-up dataset and a model whose errors are plain noise, in which to plant faults."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.labels import Labels, Split
from annotator_gui.features.extractor import Block, Vectors
from annotator_gui.predictions import Predictions, ScoreMatrix
from tests.writable import writable

HOSTILE = "<img src=x onerror=alert(1)>"
TOPICS = 12


@dataclass
class World:
    dataset: Dataset
    vectors: Vectors
    topics: np.ndarray


def make_world(images=900, tags=40, seed=0, root=Path("nowhere")):
    """Topics differ in looks, in their tags and in how many they have. Every third is a test."""
    random = np.random.default_rng(seed)
    topics = random.integers(TOPICS, size=images)
    labels = Labels.unlabelled(images, [HOSTILE, *(f"tag {n}" for n in range(1, tags))])
    own = random.random((TOPICS, tags)) < np.linspace(0.02, 0.15, TOPICS)[:, None]
    writable(labels).states[:] = random.random((images, tags)) < 0.6 * own[topics] + 0.01
    writable(labels).states[np.arange(images), topics % tags] = 1
    labels.complete[:] = True
    labels.splits[:] = np.where(np.arange(images) % 3, Split.TRAIN, Split.TEST)
    names = [f"images/{row:03}.png" for row in range(images)]
    dataset = Dataset(root, names, Imported(labels.copy()), labels, root / "project.sqlite")
    values = random.normal(size=(TOPICS, 24))[topics] + 0.6 * random.normal(size=(images, 24))
    readable, copies = np.ones(images, bool), np.arange(images)
    vectors = Vectors("made up", "key", values, (Block("vector", 24),), readable, copies)
    return World(dataset, vectors, topics)


def noisy_logits(labels, seed=0, skill=2.5):
    noise = np.random.default_rng(seed).normal(size=labels.states.shape)
    return (skill * (labels.states == 1) + noise - 2).astype(np.float32)


def predictions_from(logits, labels):
    thresholds, ready = np.full(len(labels.tags), 0.5), np.ones(len(logits), bool)
    probability = 1 / (1 + np.exp(-logits))
    return Predictions("noise", list(labels.tags), ScoreMatrix.of(probability), thresholds, ready)


def save_logits(file, dataset, logits):
    np.savez(file, images=dataset.names, tags=dataset.labels.tags, logits=logits)
    return file
