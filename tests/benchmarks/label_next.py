"""Whether labelling in the order of Label next teaches the model faster than a random order.

python -m tests.benchmarks.label_next [--features builtin] [--data scenes]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from annotator_gui import api
from annotator_gui.analysis.label_next import most_instructive
from annotator_gui.analysis.ordering import uncertainty
from annotator_gui.analysis.points import principal_points
from annotator_gui.dataset.labels import Labels, Split
from annotator_gui.metrics.tagging import score_tags
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.settings import Recipe
from tests.conftest import SHARED_DATA

FIRST, BATCH, BATCHES, SEEDS = 20, 50, 8, 3


def curve(dataset, truth, vectors, points, seed, guided):
    """The test split's F1 and mAP after each batch."""
    random = np.random.default_rng(seed)
    test = np.flatnonzero(truth.splits == Split.TEST)
    labels = dataset.labels = Labels.unlabelled(len(dataset), truth.tags)
    labels.splits, labels.excluded = truth.splits, ~truth.complete
    predictions, figures = None, []
    for batch in range(BATCHES + 1):
        if guided and batch:
            doubt = uncertainty(predictions)
            rows = most_instructive(labels, points, vectors.readable, doubt, BATCH)
        else:
            waiting = np.flatnonzero(labels.may_train() & ~labels.complete)
            rows = random.choice(waiting, BATCH if batch else FIRST, replace=False)
        labels.put(rows, truth.take(rows))
        recipe = Recipe(features=vectors.features, settings={"regions": False})
        predictions = Model(recipe, dataset, vectors).predict()
        top = 5 if len(truth.tags) > 20 else None  # a top 5 says nothing of a small vocabulary
        chosen = predictions.chosen(top, test)
        scores = score_tags(truth.states[test], chosen, predictions.probability[test])
        figures.append((scores.f1, scores.map))
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="corel5k")
    parser.add_argument("--features", default="siglip")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        dataset = api.open_dataset(SHARED_DATA / options.data, project=Path(scratch, "project"))
        vectors = api.index(dataset, options.features)
        points, truth = principal_points(vectors), dataset.labels.copy()
        if not (truth.splits == Split.TEST).any():
            truth.splits[np.random.default_rng(0).random(len(dataset)) < 0.3] = Split.TEST
        ours, random = (
            np.mean([curve(dataset, truth, vectors, points, s, guided) for s in range(SEEDS)], 0)
            for guided in (True, False)
        )
    print(f"{options.data} on {options.features}: test figures, mean of {SEEDS} random starts")
    print("labelled   F1 next  random   mAP next  random")
    for batch, (one, other) in enumerate(zip(ours, random, strict=True)):
        figures = f"{one[0]:10.3f}{other[0]:8.3f}{one[1]:11.3f}{other[1]:8.3f}"
        print(f"{FIRST + batch * BATCH:8}{figures}")
    gain = (ours - random)[1:].mean(axis=0)
    print(f"Mean gain over random order: F1 {gain[0]:+.3f}, mAP {gain[1]:+.3f} (target: above 0)")


if __name__ == "__main__":
    main()
