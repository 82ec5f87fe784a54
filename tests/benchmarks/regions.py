"""What regions gain, how well they point, and what they cost.

python -m tests.benchmarks.regions [validation] [test] [crops] [cost] [fit] [scale]

`validation` uses the training images alone, and is what the constants were chosen by.
"""

import resource
import sys
import time
from dataclasses import replace

import numpy as np
from PIL import Image

from annotator_gui.analysis.locating import Crop, CropSearch
from annotator_gui.analysis.search import Likeness
from annotator_gui.dataset.labels import YES, Split
from annotator_gui.metrics.tagging import score_tags
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.settings import Recipe
from tests.benchmarks.suggestions import calibration_error, fitted_without, opened, training_rows

FEATURES = "siglip2"
DATASETS = ("coco2100", "corel5k", "scenes", "voc100")
FOLDS = 3
TOLERANCE = 15 / 640  # of a picture's longer side: a point so near a box is in it


def measured_tags(dataset):
    """All but one that every image has, as `person` in `coco2100`."""
    return np.flatnonzero((dataset.labels.states == YES).mean(axis=0) < 0.99)


def figures(dataset, predictions, rows):
    """mAP, the F1 of the top 5, and its calibration error."""
    tags = measured_tags(dataset)
    truth, probability = dataset.labels.states[rows], predictions.probability[rows]
    top = predictions.chosen(5, rows)
    ranking = score_tags(truth[:, tags], top[:, tags], probability[:, tags]).map
    return ranking, score_tags(truth, top).f1, calibration_error(truth[top], probability[top])


def boxes_of(dataset, rows):
    """Their rows, columns and sides."""
    boxes = dataset.imported.boxes
    columns = dataset.labels.vocabulary.column_of_id[boxes.tag_ids]
    wanted = np.isin(boxes.rows, rows) & np.isin(columns, measured_tags(dataset))
    return boxes.rows[wanted], columns[wanted], boxes.sides[wanted]


def pointing(dataset, model, rows):
    """The share of true tags whose place is in one of their boxes, averaged over tags."""
    rows, columns, sides = boxes_of(dataset, rows)
    if not len(rows) or model.why_no_heatmaps:
        return np.nan
    points = np.array([each.point for each in model.locate(rows, columns)])
    sizes = np.array([Image.open(dataset.path(row)).size for row in rows])
    gaps = np.maximum(sides[:, :2] - points, points - sides[:, 2:]).clip(0)
    near = np.hypot(*(gaps * sizes / sizes.max(axis=1, keepdims=True)).T) <= TOLERANCE
    hit, present = np.zeros((2, *dataset.labels.shape), bool)
    hit[rows[near], columns[near]] = present[rows, columns] = True
    used = present.any(axis=0)
    return np.mean(hit.sum(axis=0)[used] / present.sum(axis=0)[used])


def accuracy(parts_of, features=FEATURES, ways=({"regions": False}, {})):
    print(f"{'':9}labelled    without regions: mAP, F1, error     with them: the same, pointing")
    for name in DATASETS:
        dataset, vectors = opened(name, features)
        for labelled in (0, 100, None):
            parts = parts_of(dataset, labelled)
            if not parts or (labelled or 0) >= len(training_rows(dataset)):
                continue
            line = f"{name:9}{'all' if labelled is None else labelled:>8}"
            for settings in ways:
                found = []
                for seed, rows in enumerate(parts):
                    model = fitted_without(dataset, vectors, rows, labelled, seed, **settings)
                    scores = figures(dataset, model.predict(), rows)
                    found.append([*scores, pointing(dataset, model, rows)])
                line += "    {:.3f} {:.3f} {:.3f} {:.3f}".format(*np.mean(found, axis=0))
            print(line.replace(" nan", ""), flush=True)


def folds(dataset, labelled):
    training = np.random.default_rng(0).permutation(training_rows(dataset))
    return [training[at::FOLDS] for at in range(FOLDS)]


def draws_on_the_test_split(dataset, labelled):
    rows = np.flatnonzero(dataset.labels.splits == Split.TEST)
    return [rows] * (5 if labelled else 1) * bool(len(rows))


def validation():
    accuracy(folds)


def test():
    accuracy(draws_on_the_test_split)


def crops():
    print("coco2100: the share of the 10 best results that have the tag of a box that is sought")
    dataset, vectors = opened("coco2100", FEATURES)
    likeness, yes = Likeness(vectors), dataset.labels.states == YES
    rows, columns, sides = boxes_of(dataset, training_rows(dataset))
    drawable = np.flatnonzero((sides[:, 2:] - sides[:, :2]).min(axis=1) > 0.05)
    shares = []
    for box in np.random.default_rng(0).choice(drawable, 100, replace=False):
        crop = Crop(rows[box], tuple(sides[box].clip(0, 1).tolist()))
        results = CropSearch(vectors, crop).matches(), likeness.to([rows[box]])
        shares.append([yes[each.rows[1:11], columns[box]].mean() for each in results])
    print("by the box {:.2f}; by its whole picture {:.2f}".format(*np.mean(shares, axis=0)))


def cost():
    from annotator_gui.dataset.images import load_image
    from annotator_gui.features.encoders import catalog, weights
    from annotator_gui.features.encoders.image_tower import ImageEncoder
    from annotator_gui.features.encoders.siglip import Siglip2Images

    class WithoutPatches(Siglip2Images):
        name, patch_format = "siglip-images-without-patches", None

        def build(self, graph):
            self._each_patch = lambda *_: ""
            return super().build(graph)[:1]

    dataset, _ = opened("coco2100", FEATURES)
    images = [load_image(dataset.path(row), 224) for row in range(8)]
    towers = [kind(catalog.fetch(weights.SIGLIP2)) for kind in (WithoutPatches, Siglip2Images)]
    encoders = [ImageEncoder(tower, towers[1].best_precision()) for tower in towers]
    times = np.zeros((12, 2))
    for turn, which in np.ndindex(times.shape):
        started = time.perf_counter()
        size = len(encoders[which].extract_with_patches(images)[0].patches)
        times[turn, which] = time.perf_counter() - started
    without, using = np.median(times, axis=0)
    print(f"Encoding takes {using / without - 1:+.1%}; a grid is {size:,} bytes")


def fit():
    dataset, vectors = opened("corel5k", FEATURES)
    for regions in (False, True) * 2:
        started = time.perf_counter()
        Model(Recipe(settings={"regions": regions}), dataset, vectors).predict()
        print(f"Corel5k, regions {regions}: {time.perf_counter() - started:.1f} s")


def scale(images=100_000, tags=1000):
    """The photos of Corel5k over and over, under other digests, with more tags."""
    import psutil

    from annotator_gui.dataset.labels import Labels

    dataset, vectors = opened("corel5k", FEATURES)
    rows, random = np.arange(images) % len(dataset), np.random.default_rng(0)
    shades = ("", "old ", "small ", "distant ")
    names = [shade + tag for shade in shades for tag in dataset.labels.tags][:tags]
    yeses, columns = dataset.labels.take(rows).pairs()
    columns = (columns + len(dataset.labels.tags) * random.integers(0, 4, len(columns))) % tags
    states = np.zeros((images, tags), np.int8)
    states[yeses, columns] = YES
    labels = Labels.from_states(states, names)
    many, digests = vectors.take(rows), [f"benchmark {row}" for row in range(images)]
    many.values += random.standard_normal(many.values.shape, np.float32) / 200
    table = many.patches.extractor.table("patches")
    if len(many.patches.held(digests)) < images:
        grids = dict(table.read(map(str.encode, vectors.patches.digests)))
        for some in np.array_split(np.arange(images), 200):
            many.patches.keep({digests[r]: grids[many.patches.digests[r].encode()] for r in some})
        del grids
    many = replace(many, groups=np.arange(images), patches=replace(many.patches, digests=digests))
    large = replace(dataset.of_rows(rows), labels=labels)
    del states
    for regions in (False, True):
        started = time.perf_counter()
        model = Model(Recipe(settings={"regions": regions}), large, many)
        fit = time.perf_counter() - started
        model.predict()
        seconds, edits = time.perf_counter() - started, []
        for row in range(10):
            labels.set_pairs(np.array([row]), np.array([row]), YES)
            started = time.perf_counter()
            model.follow(labels, np.array([row]))
            model.predict_rows(np.arange(330))
            edits.append(time.perf_counter() - started)
        memory = psutil.Process().memory_info()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"regions {regions}: fitted in {fit:.0f} s, all scored by {seconds:.0f} s; "
            f"an edit {1000 * np.median(edits):.0f} ms; "
            f"{(memory.rss - memory.shared) / 2**30:.1f} GB private, peak {peak:.1f} GB in all",
            flush=True,
        )
        del model


if __name__ == "__main__":
    for part in (validation, test, crops, cost, fit, scale):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
