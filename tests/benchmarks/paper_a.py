"""MBRM against the hyperplane tree on Corel5k, beside the figures of the tree's paper.

python -m tests.benchmarks.paper_a               about 6 minutes on one core
python -m tests.benchmarks.paper_a --test-only   without leave-one-out, about 1 minute
python -m tests.benchmarks.paper_a --timed       speed alone
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from annotator_gui.dataset.images import load_image
from annotator_gui.dataset.labels import Split
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.features.batches import CORES
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.features.regions import Regions
from annotator_gui.metrics.intervals import Resampling, interval_around
from annotator_gui.metrics.tagging import score_tags
from annotator_gui.predictions.best import top_mask
from annotator_gui.taggers.catalog import tagger_class
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.settings import Recipe

COREL5K = Path(__file__).parents[3] / "shared" / "data" / "corel5k"
TREE = "hyperplane-tree"


@dataclass(frozen=True)
class Run:
    name: str
    recipe: Recipe
    remark: str = ""


# In each group, the trees are compared with the MBRM that comes first.
GROUPS = [
    [
        Run("MBRM, paper", Recipe("mbrm", None, {"preset": "paper"}), "paper 0.174, 49 tags 0.395"),
        Run(
            "tree, paper (hard)",
            Recipe(TREE, None, {"preset": "paper"}),
            "paper 0.198 (+14%), 49 tags 0.422, 70 tags 0.395",
        ),
        Run(
            "tree, paper, logistic", Recipe(TREE, None, {"preset": "paper", "descent": "logistic"})
        ),
    ],
    [
        Run("MBRM, ours", Recipe("mbrm"), "target 0.22"),
        Run("tree, ours, hard", Recipe(TREE, None, {"descent": "hard"})),
        Run("tree, ours (logistic)", Recipe(TREE), "target 0.25"),
    ],
]


def print_accuracy(dataset, vectors, leave_one_out):
    answers = dataset.labels.answers()
    test = np.flatnonzero(dataset.labels.splits == Split.TEST)
    most_used = np.argsort(-dataset.labels.counts(), kind="stable")
    print(
        f"\nTop 5 on {'the training images, each left out' if leave_one_out else 'the test split'}"
    )
    print(f"{'':22} {'P':>5} {'R':>5} {'F1':>5} {'N+':>4} {'mAP':>5} {'F1@49':>5} {'F1@70':>5}"
          f" {'ms':>5}  gain in F1 [95% interval]")  # fmt: skip
    for group in GROUPS:
        for run in group:
            tagger = Model(run.recipe, dataset, vectors).tagger
            started = time.process_time()
            if leave_one_out:
                truth, scores = tagger.Y_.block(), tagger.held_out_scores()
            else:
                truth, scores = answers[test], tagger.decision_function(vectors.values[test])
            milliseconds = 1000 * (time.process_time() - started) / len(scores)
            chosen = top_mask(scores)
            got = score_tags(truth, chosen, scores)
            common = [
                score_tags(truth[:, most_used[:n]], chosen[:, most_used[:n]]).f1 for n in (49, 70)
            ]
            draws = Resampling.of(len(truth)).figures(truth, chosen, scores)["f1"]
            if run is group[0]:
                base, base_draws, gain = got.f1, draws, ""
            else:
                low, high = interval_around(got.f1 - base, draws - base_draws)
                gain = f"{got.f1 / base - 1:+.0%} [{low / base:+.0%}, {high / base:+.0%}]"
            print(
                f"{run.name:22} {got.precision:.3f} {got.recall:.3f} {got.f1:.3f} {got.n_plus:4} "
                f"{got.map:.3f} {common[0]:.3f} {common[1]:.3f} {milliseconds:5.1f}  {gain:19} "
                f"{'' if leave_one_out else run.remark}".rstrip(),
                flush=True,
            )


def print_speed(dataset, vectors):
    def describe(row):
        return Regions().extract([load_image(dataset.path(row), Regions.decode_size)])

    rows = range(0, len(dataset), 5)
    started = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(describe, rows))
    rate = len(rows) / (time.perf_counter() - started)
    print(f"\nRegions, with decoding: {rate:.0f} images/s on {CORES} cores (target 300 on 2)")

    took = {}
    for method in ("mbrm", TREE):
        tagger_class(method)  # or the fit would be timed with its imports
        started = time.perf_counter()
        model = Model(Recipe(method), dataset, vectors)
        fitted = time.perf_counter()
        model.tagger.decision_function(vectors.values[:200])
        took[method] = 1000 * (time.perf_counter() - fitted) / 200
        print(
            f"{method}: fit {1000 * (fitted - started):.0f} ms, then {took[method]:.1f} ms an image"
        )
    print(f"The tree takes {took[TREE] / took['mbrm']:.1f}x MBRM's time")
    started = time.perf_counter()
    for row in rows[:100]:
        model.explain(row)
    print(f"One explanation: {10 * (time.perf_counter() - started):.0f} ms (target 100)")


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=COREL5K)
    parser.add_argument("--test-only", action="store_true")
    parser.add_argument("--timed", action="store_true")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        dataset = open_dataset(options.folder, project=Path(scratch, "project.sqlite"))
        vectors = grouped_vectors(dataset, "regions")
        if options.timed:
            print_speed(dataset, vectors)
            return
        print_accuracy(dataset, vectors, leave_one_out=False)
        if not options.test_only:
            print_accuracy(dataset, vectors, leave_one_out=True)


if __name__ == "__main__":
    main()
