"""How well planted label errors are found, beside cleanlab on the same vectors and labels.

python -m tests.benchmarks.label_errors [--only corel5k:drop-add]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from cleanlab.multilabel_classification.rank import get_label_quality_scores_per_class
from sklearn.metrics import average_precision_score

from annotator_gui import api
from annotator_gui.analysis.suspects.finding import find_suspects
from annotator_gui.dataset.labels import YES
from annotator_gui.features.sphere import Sphere
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.settings import Recipe
from tests.benchmarks.corruption import corrupt
from tests.benchmarks.logistic_peer import logistic_regression
from tests.conftest import SHARED_DATA
from tests.writable import writable

# Each case's target for our average precision, as a multiple of cleanlab's.
CASES = {"corel5k:drop-add": 2, "corel5k:swap": 1, "scenes:drop-add": 1, "scenes:swap": 1}
SPEED_TARGET = 20


def by_annotator(dataset, vectors, rows):
    """Timed from the vectors on, so fitting the tagger counts, as it does for cleanlab."""
    recipe = Recipe(features=vectors.features, settings={"regions": False})  # cleanlab has none
    predictions = Model(recipe, dataset, vectors).predict()
    suspects = find_suspects(dataset, predictions, vectors)
    scores = np.zeros(dataset.labels.states.shape)
    scores[suspects.rows, suspects.columns] = suspects.score
    return scores[rows]


def by_cleanlab(dataset, vectors, rows):
    """Its per-class scores, on 5-fold one-vs-rest logistic regression."""
    points = Sphere(vectors.values[rows], vectors.layout)(vectors.values[rows])
    yes = dataset.labels.states[rows] == YES
    probability = logistic_regression(points, yes)
    tag_lists = [np.flatnonzero(row).tolist() for row in yes]
    return 1 - get_label_quality_scores_per_class(tag_lists, probability)


def run(case, features, seed, scratch):
    name, kind = case.split(":")
    dataset = api.open_dataset(SHARED_DATA / name, project=scratch / "project.sqlite")
    vectors = api.index(dataset, features)
    Model(Recipe(features=features), dataset, vectors)  # encodes the tags' names, once for all
    labels, clean = dataset.labels, dataset.labels.states
    rows = np.flatnonzero(labels.may_train() & labels.complete)
    writable(labels).states[:] = corrupt(clean, rows, vectors.values.astype(np.float32), kind, seed)
    planted = (labels.states != clean)[rows].ravel()

    print(f"{case} on {features}, seed {seed}: {planted.sum()} wrong pairs")
    results = []
    for title, method in (("annotator", by_annotator), ("cleanlab", by_cleanlab)):
        started = time.perf_counter()
        scores = method(dataset, vectors, rows).ravel()
        seconds = time.perf_counter() - started
        precision = average_precision_score(planted, scores)
        found = planted[np.argsort(-scores)[: planted.sum()]].sum()
        print(
            f"  {title:10} AP {precision:.3f}, {found} in the first {planted.sum()}, "
            f"{seconds:.1f} s",
            flush=True,
        )
        results.append((precision, seconds))
    ratios = np.divide(*results)
    print(f"  AP {ratios[0]:.2f}x cleanlab's (target {CASES[case]}x)")
    if CASES[case] > 1:
        print(f"  speed {1 / ratios[1]:.0f}x cleanlab's (target {SPEED_TARGET}x)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES, action="append")
    parser.add_argument("--features", default="siglip")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for case in options.only or CASES:
            run(case, options.features, options.seed, Path(scratch))


if __name__ == "__main__":
    main()
