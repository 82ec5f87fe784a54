"""Error analysis on Corel5k: the metrics' speed, clicks, the map, and planted faults.

python -m tests.benchmarks.errors [metrics] [window] [faults] [--features NAME]

Run `window` on a real display, or under `xvfb-run -a`. Features are computed first, untimed.
"""

import argparse
import os
import tempfile
import time
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from annotator_gui import api
from annotator_gui.analysis.confusions import find_confusions
from annotator_gui.analysis.weak_spots import find_weak_spots
from annotator_gui.metrics.tagging import score_tags
from annotator_gui.predictions import ScoreMatrix
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from tests.analysis.planted import noisy_logits, predictions_from
from tests.benchmarks.window import COREL5K

SPLITS = ("test", "all")
TRIALS = 20


def by_scikit_learn(truth, chosen, scores):
    from sklearn.metrics import average_precision_score, precision_recall_fscore_support

    rates = partial(precision_recall_fscore_support, truth, chosen, zero_division=0)
    precision, recall, _, support = rates()
    occurs = support > 0
    return {
        "precision": precision[occurs].mean(),
        "recall": recall[occurs].mean(),
        "n_plus": np.count_nonzero(recall),
        "map": average_precision_score(truth[:, occurs], scores[:, occurs]),
        "micro_f1": rates(average="micro")[2],
        "image_f1": rates(average="samples")[2],
    }


def metrics(dataset, features):
    predictions = api.predict(dataset, features=features)
    for split in SPLITS:
        scored = api.evaluate(dataset, predictions, api.Scope(split=split))
        rows = scored.rows
        arrays = (
            dataset.labels.answers(rows),
            scored.outcomes.chosen.unpack(),
            predictions.probability[rows],
        )
        gap = max(abs(getattr(scored.scores, n) - v) for n, v in by_scikit_learn(*arrays).items())
        ours, theirs = (
            min(timeit.repeat(partial(score, *arrays), number=1, repeat=3))
            for score in (score_tags, by_scikit_learn)
        )
        print(
            f"All metrics, {len(scored.rows):,} images: {1000 * ours:.1f} ms, scikit-learn "
            f"{1000 * theirs:.0f} ms, {theirs / ours:.0f}x (target 5x); they differ by {gap:.0e}"
        )


def faults(dataset, features):
    """Faults go into the real model's scores. The fault-free model is the truth plus noise,
    since a real model has real weak spots."""
    from sklearn.cluster import KMeans

    from annotator_gui.analysis.embedding import Embedding
    from annotator_gui.analysis.points import principal_points

    labels, model = dataset.labels, api.fit(dataset, features=features)
    real, points = model.predict(), principal_points(model.vectors)
    # Not among the groups that the search tries: other axes, another count and another seed.
    clusters = KMeans(30, random_state=1).fit_predict(points)
    appearance = Embedding(model.vectors).appearance(labels.may_train() & labels.complete)
    for split in SPLITS:
        random = np.random.default_rng(0)
        evaluate = partial(api.evaluate, dataset, scope=api.Scope(split=split))
        scored = evaluate(real)
        swaps, groups, false_spots = 0, np.zeros(2, int), 0
        for trial in range(TRIALS):
            pair = random.choice(np.flatnonzero(scored.support >= len(scored.rows) / 100), 2, False)
            swapped = real.probability.copy()
            swapped[:, pair] = swapped[:, pair[::-1]]
            confusions = find_confusions(evaluate(replace(real, scores=ScoreMatrix.of(swapped))))
            swaps += {confusions.missed[0], confusions.given[0]} == set(pair)

            nearest = np.argsort(-points @ points[random.integers(len(points))])[
                : len(points) // 20
            ]
            for kind, group in enumerate((np.flatnonzero(clusters == trial), nearest)):
                degraded = real.probability.copy()
                degraded[group] = random.random(degraded[group].shape)
                spots = find_weak_spots(
                    evaluate(replace(real, scores=ScoreMatrix.of(degraded))), appearance
                )
                groups[kind] += bool(spots) and np.isin(spots[0].rows, group).mean() >= 0.5

            noise = predictions_from(noisy_logits(labels, trial), labels)
            false_spots += bool(find_weak_spots(evaluate(noise), appearance))
        print(
            f"Of {TRIALS} trials on {len(scored.rows):,} images:\n"
            f"  the swapped tags came first in {swaps} (target: all)\n"
            f"  the first weak spot was mostly the degraded cluster in {groups[0]} (target: all)\n"
            f"  or mostly the degraded neighbours of an image in {groups[1]}\n"
            f"  noise alone gave a weak spot in {false_spots} (target: none)"
        )


class Clicker:
    """Times a click until its answer is painted. Intervals, and the model's own update after a
    fix, follow on and are not waited for."""

    def __init__(self, window):
        self.window, self.times, self.answered = window, {}, False
        window.state.findChild(ErrorAnalysis).evaluated.connect(
            lambda: setattr(self, "answered", True)
        )

    @property
    def errors(self):
        return self.window.work_area.workspaces.page("Errors")

    def time(self, name, widget, point=None):
        from tests.ui.driving import click

        self.time_action(name, partial(click, widget, point))

    def time_action(self, name, action):
        from tests.ui.driving import pause, settle, wait_until

        self.answered, started = False, time.perf_counter()
        action()
        pause(0)
        wait_until(lambda: self.answered or not self.errors.page.background.busy)
        self.window.repaint()
        self.times[name] = max(self.times.get(name, 0), time.perf_counter() - started)
        settle(self.window)
        pause(400)
        if self.window.state.view.place.workspace != "Errors":
            self.time_action("Back", self.window.state.view.back)

    def tab(self, title, tabs=None):
        tabs = tabs or self.errors.pages
        centre = tabs.bar.tabRect(list(tabs.tabs).index(title)).center()
        self.time(f"{title} tab", tabs.bar, centre.toPointF())
        return self.errors.page

    def spot(self, name, canvas, index):
        self.time(name, canvas, [spot for spot in canvas.spots if spot.action][index].area.center())

    def line(self, name, table, line):
        centre = table.visualRect(table.model().index(line, 0)).center()
        self.time(name, table.viewport(), centre.toPointF())

    def tour(self, split):
        self.time_action("another split", partial(self.errors.analysis.choose, split=split))
        self.spot("a figure", self.tab("Overview").board, 2)
        page = self.tab("Tags")
        self.time("sorting", page.list.horizontalHeader().viewport())
        self.line("a tag", page.list, 3)
        curve = page.sheet.charts.curve
        self.time("a threshold", curve.viewport(), curve.pixel_of(0.5, 0.5))
        self.time("ranking all images", page.sheet.rank_all)
        self.time("all tags", page.sheet.back)
        page = self.tab("Confusions")
        self.line("a pair", page.list, 2)
        self.spot("a cell", page.heat_map, 0)
        self.spot("a picture", page.gallery.cards, 0)
        page = self.tab("Causes")
        self.line("a cause", page.list, 1)
        self.spot("a fix", page.gallery.cards, 1)
        self.time("showing all", page.gallery.show_all)
        self.tab("Weak spots")
        self.time("the map", self.tab("Map").view)
        self.line("a tag's change", self.tab("Compare").list, 2)


def window(dataset, features):
    from tests.ui.driving import close_window, new_window, open_folder, settle, wait_until

    api.index(dataset, features)
    shown = open_folder(new_window(), dataset.root, features, project=dataset.project_file)
    settle(shown)
    shown.state.actions["rule"].trigger()
    clicker = Clicker(shown)
    started = time.perf_counter()  # from a cold start, behind the Overview's own jobs
    clicker.tab("Errors", shown.work_area.workspaces)
    clicker.errors.pages.show_page("Map")
    wait_until(lambda: clicker.errors.page.showing)
    print(f"The map of {len(dataset):,} images: {time.perf_counter() - started:.1f} s (target 15)")
    clicker.errors.analysis.baselines.keep_present()
    for split in SPLITS:
        clicker.tour(split)
        times = sorted(clicker.times.items(), key=lambda each: -each[1])
        print(
            f"{len(times)} kinds of click on {split}: the slowest {1000 * times[0][1]:.0f} ms "
            f"(target 100), the median {1000 * times[len(times) // 2][1]:.0f} ms\n  "
            + ", ".join(f"{name} {1000 * seconds:.0f}" for name, seconds in times[:8])
        )
        clicker.times.clear()
    close_window(shown)


def main():
    parts = {part.__name__: part for part in (metrics, window, faults)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--features", default="builtin")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ANNOTATOR_DATA"] = scratch  # the user's preferences are left alone
        for name in arguments.parts:
            dataset = api.open_dataset(COREL5K, project=Path(scratch, f"{name}.sqlite"))
            parts[name](dataset, arguments.features)


if __name__ == "__main__":
    main()
