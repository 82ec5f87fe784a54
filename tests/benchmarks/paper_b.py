"""Two-level clustering and genetic selection on Corel5k, beside the figures of their paper.

python -m tests.benchmarks.paper_b                     a few minutes on two cores
python -m tests.benchmarks.paper_b --paper-selection   also the paper's own genetic algorithm
python -m tests.benchmarks.two_level_speed             the timings
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from annotator_gui import api
from annotator_gui.dataset.labels import UNKNOWN, Split
from annotator_gui.features.extractor import columns_of
from annotator_gui.metrics.intervals import Resampling, interval_around
from annotator_gui.metrics.tagging import score_tags
from annotator_gui.predictions.best import top_mask
from annotator_gui.taggers.two_level.settings import PAPER
from annotator_gui.taggers.two_level.tagger import TwoLevel
from tests.benchmarks.paper_a import COREL5K

EVERYWHERE = {"search_share": 1.0}
COUNTS = ("visual_clusters", "semantic_clusters")
IMPROVEMENTS = {
    "one cluster searched": ("search_share",),
    "5 x 3 clusters": COUNTS,
    "votes fused, k = 10": ("fusion", "k", "sharpness"),
    "equal descriptors": ("weigh_descriptors",),
    "no components": ("components",),
    "hubs not discounted": ("discount_hubs",),
    "k = 10, linear weights": ("k", "sharpness"),
}


class Protocol:
    """The training images and the test split of a dataset."""

    def __init__(self, dataset, features):
        vectors, answers = api.index(dataset, features), dataset.labels.answers()
        labelled = (answers != UNKNOWN).any(axis=1)
        train, test = labelled & dataset.labels.may_train(), dataset.labels.splits == Split.TEST
        self.layout, self.groups = vectors.layout, vectors.groups[train]
        self.X, self.Y = vectors.values[train], answers[train]
        self.test, self.truth = vectors.values[test], answers[test]

    def fit(self, **settings):
        return TwoLevel(**settings).fit(self.X, self.Y, groups=self.groups, layout=self.layout)

    def left_out_f1(self, tagger):
        return f1(self.Y, tagger.held_out_scores())


def f1(truth, scores, top=5):
    return score_tags(truth, top_mask(scores, top)).f1


def print_descriptors(protocol, selected):
    print("\nThe paper's form: F1 of each descriptor on the test split")
    print(f"{'':28} {'all dimensions':^25} {'selected':^25}")
    print(f"{'':28}" + f" {'size':>6} {'flat':>7} {'clustered':>10}" * 2)
    halves = []
    for mask in (None, selected):
        tagger = protocol.fit(**PAPER, selected=mask)
        flat, rows = tagger.varied(EVERYWHERE), []
        for channel, descriptor in zip(tagger.channels_, tagger.descriptors_, strict=True):
            asked = channel.index, tagger.Y_, channel.space(protocol.test), None
            votes = [each.voting.poll(*asked)[2] for each in (flat, tagger)]
            rows.append((len(descriptor.columns), *(f1(protocol.truth, part) for part in votes)))
        fused = [f1(protocol.truth, t.decision_function(protocol.test)) for t in (flat, tagger)]
        halves.append([*rows, (sum(row[0] for row in rows), *fused)])
    names = [*(block.name for block in protocol.layout), "Fused"]
    for name, *parts in zip(names, *halves, strict=True):
        print(f"{name:28}" + "".join(f" {n:6,} {a:7.3f} {b:10.3f}" for n, a, b in parts))


def print_forms(protocol, forms):
    print("\nF1 at top 5 with each training image left out (LOO), and on the test split.")
    print("Flat: all images searched. Varied: variable length. mAP+: over tags with recall.")
    print("Paper: F1 about 0.31, mAP 0.39, mAP+ 0.77. Target for ours: F1 0.31.")
    titles = ("LOO", "flat", "P", "R", "F1", "flat", "top 7", "varied", "mAP", "mAP+")
    print(f"{'':30}{''.join(f'{t:>7}' for t in titles)}   N+    ms  F1 against the group's first")
    for group in forms:
        base = None
        for name, settings in group.items():
            tagger = protocol.fit(**settings)
            flat, truth = tagger.varied(EVERYWHERE), protocol.truth
            started = time.process_time()
            scores = tagger.decision_function(protocol.test)
            milliseconds = 1000 * (time.process_time() - started) / len(scores)
            got = score_tags(truth, top_mask(scores), scores)
            draws = Resampling.of(len(truth)).figures(truth, top_mask(scores), scores)["f1"]
            change = ""
            if base:
                low, high = interval_around(got.f1 - base[0], draws - base[1])
                change = f"{got.f1 - base[0]:+.3f} [{low:+.3f}, {high:+.3f}]"
            base = base or (got.f1, draws)
            figures = (
                *(protocol.left_out_f1(each) for each in (tagger, flat)),
                *(got.precision, got.recall, got.f1),
                f1(truth, flat.decision_function(protocol.test)),
                f1(truth, scores, 7),
                score_tags(truth, tagger.annotate(scores)).f1,
                got.map,
                got.per_tag.average_precision[got.per_tag.recall > 0].mean(),
            )
            cells = "".join(f"{figure:7.3f}" for figure in figures)
            print(f"{name:30}{cells} {got.n_plus:4} {milliseconds:5.2f}  {change}", flush=True)


def print_improvements(protocol):
    print("\nOurs, with one improvement put back to the paper's form: LOO F1")
    ours = protocol.fit()
    counts = dict(zip(COUNTS, ours.channels_[0].counts, strict=True))
    print(f"{'none':30}{protocol.left_out_f1(ours):7.3f}  with {counts}")
    for name, undone in IMPROVEMENTS.items():
        tagger = protocol.fit(**counts | {setting: PAPER[setting] for setting in undone})
        print(f"{name:30}{protocol.left_out_f1(tagger):7.3f}", flush=True)


def shuffled_within(mask, spans):
    """As many dimensions in each span, at random."""
    random = np.random.default_rng(0)
    return np.concatenate([random.permutation(mask[span]) for span in spans])


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=COREL5K)
    parser.add_argument("--paper-selection", action="store_true")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        dataset = api.open_dataset(options.folder, project=Path(scratch, "project.sqlite"))
        protocol = Protocol(dataset, "descriptors")
        selection = api.select_dimensions(dataset)
        print(f"\nGenetic selection: {selection.summary}. Paper: 7,803 (79% fewer).")
        mask, start = selection.mask, api.select_dimensions(dataset, generations=1).mask
        papers = {"paper": PAPER, "paper, selected": PAPER | {"selected": mask}}
        if options.paper_selection:
            own = api.select_dimensions(dataset, paper=True)
            print(f"From a random start and with no limit: {own.summary}.")
            papers["paper, the paper's selection"] = PAPER | {"selected": own.mask}
    masks = {
        "ours": None,
        "ours, selected": mask,
        "ours, first generation": start,
        "ours, random, same quotas": shuffled_within(mask, columns_of(protocol.layout)),
        "ours, random, same total": shuffled_within(mask, [slice(None)]),
    }
    print_descriptors(protocol, mask)
    print_forms(protocol, [papers, {name: {"selected": each} for name, each in masks.items()}])
    print_improvements(protocol)


if __name__ == "__main__":
    main()
