"""How fast the classic features, genetic selection and the search inside clusters are.

python -m tests.benchmarks.two_level_speed [features] [selection] [search] [lesson]
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from annotator_gui import api
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.tasks import two_level
from annotator_gui.jobs.tasks.lab import Question
from annotator_gui.progress import SILENT
from annotator_gui.taggers.settings import Recipe
from annotator_gui.taggers.two_level.tagger import TwoLevel
from tests.benchmarks.paper_a import COREL5K
from tests.benchmarks.paper_b import Protocol, f1

LARGE = 50_000


def seconds(work, repeats=1):
    taken = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return float(np.median(taken))


def features(dataset):
    for name, target in (("builtin", 200), ("descriptors", 50)):
        with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, ANNOTATOR_CACHE=empty):
            rate = len(dataset) / seconds(lambda name=name: api.index(dataset, name))
        print(f"{name}, from an empty cache: {rate:.0f} images/s (target {target})")


def selection(dataset):
    api.index(dataset, "descriptors")
    taken = seconds(lambda: api.select_dimensions(dataset))
    print(f"Genetic selection for all 15 descriptors: {taken:.0f} s (target 600)")


def search(dataset):
    """Each of the images is a training image's vector blended with another's, with its tags."""
    protocol, random = Protocol(dataset, "builtin"), np.random.default_rng(0)
    own, other = random.integers(len(protocol.X), size=(2, LARGE))
    X = protocol.X[own] * np.float16(0.7) + protocol.X[other] * np.float16(0.3)
    tagger = TwoLevel().fit(X, protocol.Y[own], layout=protocol.layout)
    flat = tagger.varied({"visual_clusters": 1, "semantic_clusters": 1})
    points = tagger.channels_[0].space(protocol.test)
    print(f"Search of {LARGE:,} images in {tagger.channels_[0].counts} clusters (target 3x):")
    base = None
    for name, each in (
        ("all images", flat),
        ("ours", tagger),
        ("one cluster", tagger.varied({"search_share": 0.0})),
    ):
        index, voting = each.channels_[0].index, each.voting
        times = np.array(
            [
                seconds(lambda i=index, v=voting: i.search(points, None, v.k, v.share), 7),
                seconds(lambda each=each: each.decision_function(protocol.test), 7),
            ]
        )
        base = times if base is None else base
        (searching, tagging), gains = 1000 * times / len(points), base / times
        print(
            f"  {name:12} search {searching:.3f} ms an image ({gains[0]:.1f}x), "
            f"from vector to tags {tagging:.3f} ms ({gains[1]:.1f}x), "
            f"F1 {f1(protocol.truth, each.decision_function(protocol.test)):.3f}"
        )


def lesson(dataset):
    """The worker's share of what the Clusters workspace and the Lab wait for."""
    context = WorkerContext()
    context.open(dataset)
    api.index(dataset, "builtin")
    recipe = Recipe(two_level.METHOD, "builtin")
    taken = seconds(lambda: two_level.overview(context, SILENT, recipe, False))
    print(f"The Clusters workspace, from cached features: {taken:.1f} s")

    def move(**settings):
        question = Question(Recipe(two_level.METHOD), 0, settings)
        return 1000 * seconds(lambda: two_level.walk_through(context, SILENT, question, None, ""))

    move()
    print(f"Slider for k: {move(k=20):.0f} ms (target 200)")
    print(f"Slider for visual clusters: {move(visual_clusters=6):.0f} ms (200, or shows progress)")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (features, selection, search, lesson)}
    with tempfile.TemporaryDirectory() as scratch:
        corel5k = api.open_dataset(COREL5K, project=Path(scratch, "project.sqlite"))
        for chosen in sys.argv[1:] or parts:
            parts[chosen](corel5k)
