"""The default tagger's accuracy and speed, with the settings that it ships with.

python -m tests.benchmarks.suggestions [accuracy] [others] [landmarks] [yeses] [fit] [edits]
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.model_selection import KFold

from annotator_gui import api
from annotator_gui.arrays import unit
from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Split
from annotator_gui.dataset.project import Answer, SetTags
from annotator_gui.metrics.tagging import score_tags
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.settings import Recipe
from tests.benchmarks.logistic_peer import logistic_regression
from tests.writable import writable

SHARED_DATA = Path(__file__).parents[3] / "shared" / "data"
FOLDS = 9  # of Corel5k's training images, so that each is as large as its test split
WHOLE = Recipe(settings={"regions": False})
SCRATCH = tempfile.TemporaryDirectory()
ROWS = (  # features, how many training images keep their labels, and the target
    ("siglip", None, "F1 0.55, N+ 205, mAP 0.66"),
    ("siglip+dinov2", None, "F1 0.57"),
    ("dinov2", None, "F1 0.51"),
    ("builtin", None, "F1 0.33"),
    ("siglip", 0, "F1 0.40"),
    ("siglip", 30, ""),
    ("siglip", 100, "F1 0.43"),
    ("siglip", 300, "rising"),
    ("siglip", 1000, "rising"),
)


@cache
def opened(name, features):
    dataset = api.open_dataset(SHARED_DATA / name, project=Path(SCRATCH.name, name))
    return dataset, api.index(dataset, features)


def training_rows(dataset):
    return np.flatnonzero(dataset.labels.may_train() & dataset.labels.complete)


def calibration_error(truth, probability):
    """The mean gap between confidence and hit rate, over ten bins of equal width."""
    bins = np.minimum(probability * 10, 9).astype(int)
    return np.abs(np.bincount(bins, probability - truth)).sum() / len(truth)


def fitted_without(dataset, vectors, rows, labelled=None, seed=0, **settings):
    """A model with `rows` as a test split, and perhaps only a few random images labelled."""
    dataset = replace(dataset, labels=dataset.labels.copy())
    dataset.labels.splits[rows] = Split.TEST
    if labelled is not None:
        shuffled = np.random.default_rng(seed).permutation(training_rows(dataset))
        writable(dataset.labels).states[shuffled[labelled:]] = UNKNOWN
    return Model(Recipe(settings=settings), dataset, vectors)


def predicted_without(*arguments, **settings):
    """From whole pictures alone. `tests.benchmarks.regions` has the rest."""
    return fitted_without(*arguments, regions=False, **settings).predict()


def figures(dataset, predictions, rows):
    truth, probability = dataset.labels.states[rows], predictions.probability[rows]
    top = predictions.chosen(5, rows)
    five, suggested = (
        score_tags(truth, top, probability),
        score_tags(truth, predictions.chosen(None, rows)),
    )
    error = calibration_error(truth[top], probability[top])
    return five.precision, five.recall, five.f1, five.n_plus, five.map, suggested.f1, error


def corel_row(features, labelled, target, **settings):
    dataset, vectors = opened("corel5k", features)
    training = np.random.default_rng(0).permutation(training_rows(dataset))
    test = np.flatnonzero(dataset.labels.splits == Split.TEST)
    trials = {
        "cross-validated": [training[fold::FOLDS] for fold in range(FOLDS)],
        "test": [test] * (FOLDS if labelled else 1),  # the mean over draws of the labelled images
    }
    for name, parts in trials.items():
        found = [
            figures(
                dataset, predicted_without(dataset, vectors, rows, labelled, seed, **settings), rows
            )
            for seed, rows in enumerate(parts)
        ]
        line = "{:6.3f}{:6.3f}{:6.3f}{:5.0f}{:6.3f}{:8.3f}{:7.3f}".format(*np.mean(found, axis=0))
        count = "all" if labelled is None else labelled
        print(f"{features:14}{count:>8}  {name:16}{line}  {target * (name == 'test')}", flush=True)


def print_heading():
    print("Corel5k, top 5. 'set F1' is of the suggested set; 'error' is the calibration error.")
    print(f"{'features':14}labelled{'':18}     P     R    F1   N+   mAP  set F1  error  target")


def accuracy():
    print_heading()
    for row in ROWS:
        corel_row(*row)


def landmarks():
    print_heading()
    corel_row("siglip", None, "the exact form")
    corel_row("siglip", None, "2,000 landmarks: loses at most 0.02 F1", landmarks=2000)


def yeses():
    print("A tag that is given to some images and denied to none, scored on the training images.")
    print("dataset  names  yeses             precision  recall  suggested on  truly on")
    for name, by_frequency in (("scenes", [0, 2, 4]), ("corel5k", [1, 6, 12, 20, 30, 40, 55, 70])):
        dataset, vectors = opened(name, "siglip")
        rows = training_rows(dataset)
        tags = np.argsort(-dataset.labels.counts())[by_frequency]
        truth = dataset.labels.states[np.ix_(rows, tags)] == YES
        for names, count in product((True, False), (5, 25, None)):
            labels, random = dataset.labels.copy(), np.random.default_rng(0)
            writable(labels).states[:, tags] = UNKNOWN
            typed = replace(dataset, labels=labels, imported=Imported(labels.copy()))
            for tag, has in zip(tags, truth.T, strict=True):
                given = random.permutation(rows[has] if count else rows)[: count or 40]
                writable(labels).states[given, tag] = YES
            predictions = Model(
                Recipe(settings={"names": names, "regions": False}), typed, vectors
            ).predict()
            chosen = predictions.chosen(None, rows, tags)
            hits = (chosen & truth).sum(axis=0)
            print(
                f"{name:9}{names!s:7}{count or '40 at random':<14}"
                f"{np.mean(hits / chosen.sum(axis=0).clip(1)):13.2f}"
                f"{np.mean(hits / truth.sum(axis=0)):8.2f}"
                f"{chosen.mean():14.0%}{truth.mean():10.0%}",
                flush=True,
            )


def others():
    print("mAP on the same 5 folds; logistic regression gets its best C of 1, 30 and 1000.")
    print("dataset features   ridge  no names  logistic  (target: no less)  set F1  error")
    for name in ("scenes", "voc100"):
        for features in ("siglip", "dinov2", "builtin"):
            dataset, vectors = opened(name, features)
            rows = training_rows(dataset)
            truth, X = dataset.labels.states[rows], vectors.values[rows].astype(np.float32)
            ours, nameless, chosen = np.zeros((3, *truth.shape))
            for _, held in KFold(5, shuffle=True, random_state=0).split(rows):
                part = rows[held]
                predictions = predicted_without(dataset, vectors, part)
                ours[held], chosen[held] = (
                    predictions.probability[part],
                    predictions.chosen(None, part),
                )
                nameless[held] = predicted_without(dataset, vectors, part, names=False).probability[
                    part
                ]
            inputs = (unit(X), Model(WHOLE, dataset, vectors).tagger.sphere_(X))
            peers = [logistic_regression(x, truth, C) for x in inputs for C in (1, 30, 1000)]
            ours_map, nameless_map, *theirs = (
                score_tags(truth, chosen, scores).map for scores in (ours, nameless, *peers)
            )
            error = calibration_error(truth.ravel(), ours.ravel())
            print(
                f"{name:8}{features:9}{ours_map:7.4f}{nameless_map:10.4f}{max(theirs):10.4f}"
                f"{score_tags(truth, chosen).f1:27.3f}{error:7.3f}",
                flush=True,
            )


def timed(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def fit(every=1):
    dataset, vectors = opened("corel5k", "siglip")
    Model(WHOLE, dataset, vectors)  # like the pictures, the tags' names are encoded once
    ours = np.median([timed(lambda: Model(WHOLE, dataset, vectors).predict()) for _ in range(3)])
    print(f"Ridge, with settings, calibration and held-out scores: {ours:.2f} s", flush=True)
    rows = training_rows(dataset)
    truth = dataset.labels.states[rows]
    some = truth[:, np.argsort(truth.sum(axis=0))[every // 2 :: every]]
    theirs = timed(logistic_regression, unit(vectors.values[rows]), some) * every
    estimated = f", estimated from every {every}th tag" * (every > 1)
    print(f"5-fold one-vs-rest logistic regression{estimated}: {theirs:.1f} s")
    print(f"{theirs / ours:.0f}x faster (target: 30x)")


def edits(repeats=15):
    """In the real window and worker, from the edit to the repaint with fresh predictions."""
    from tests.ui.driving import click_tile, close_window, new_window, open_folder, wait_until

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["ANNOTATOR_DATA"] = SCRATCH.name  # the user's preferences are left alone
    window = new_window()
    open_folder(window, SHARED_DATA / "corel5k", "siglip2", project=Path(SCRATCH.name, "edits"))
    click_tile(window, 0)
    state, document = window.state, window.state.document
    rows = training_rows(document.dataset)[::50]

    def milliseconds(edit):
        wait_until(lambda: state.jobs.idle)
        shown = []
        document.predictions_changed.connect(note := lambda: shown.append(True))
        started = time.perf_counter()
        document.edit(edit, "Edit")
        wait_until(lambda: shown)
        window.repaint()
        document.predictions_changed.disconnect(note)
        return 1000 * (time.perf_counter() - started)

    kinds = {
        "a tag added": lambda at: Answer([rows[at]], "zebra", YES),
        "an answer withdrawn": lambda at: Answer([rows[at]], "water", UNKNOWN),
        "an image retagged": lambda at: SetTags([rows[at]], tags=["sky", "tree"]),
        "a new tag typed": lambda at: Answer([rows[at]], f"boat number {at}", YES),
        "a no to a new tag": lambda at: Answer([rows[-at - 1]], "boat number 0", NO),
    }
    for kind, edit in kinds.items():
        times = [milliseconds(edit(at)) for at in range(repeats)]
        print(f"{kind:20} median {np.median(times):4.0f} ms, worst {max(times):4.0f} (target: 100)")
    close_window(window)


def main():
    parts = {part.__name__: part for part in (accuracy, others, landmarks, yeses, fit, edits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument(
        "--quick", action="store_true", help="Time the peer on a tenth of the tags."
    )
    options = parser.parse_args()
    if options.quick:
        parts["fit"] = partial(fit, every=10)
    for name in options.parts or parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
