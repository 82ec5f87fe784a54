import numpy as np

from annotator_gui import api
from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.tasks import scoring
from annotator_gui.progress import SILENT
from annotator_gui.taggers.settings import Recipe
from tests.taggers.ridge.worlds import World
from tests.writable import writable


def test_the_images_in_sight_are_refreshed_first(pristine_demo):
    context, recipe = WorkerContext(), Recipe(features="builtin")
    context.open(dataset := api.open_dataset(pristine_demo))
    in_sight = np.arange(5, 15)
    shown = scoring.predict(context, SILENT, recipe, in_sight).predictions
    before = shown.probability.copy()
    for row in np.flatnonzero(dataset.labels.may_train() & dataset.labels.complete)[:2, None]:
        part = dataset.labels.take(row)
        writable(part).states[:] ^= 1
        context.relabel(row, part)

    patch = scoring.update(context, SILENT, recipe, in_sight)
    shown = shown.patched(patch.rows, patch.predictions)
    assert np.flatnonzero((shown.probability != before).any(axis=1)).tolist() == in_sight.tolist()
    settled = scoring.score_all(context, SILENT, recipe).predictions
    np.testing.assert_allclose(
        shown.probability[in_sight], settled.probability[in_sight], atol=1e-6
    )
    assert (settled.probability != before).any(axis=1).all()
    assert not context.model(recipe, SILENT).refit_due
    assert np.array_equal(
        context.model(recipe, SILENT).tagger.answers_.given.block(row), part.states
    )


def test_steady_labelling_learns_a_common_tag_without_a_pause():
    world, recipe = World(200, 3, [1.0, 0.3, 0.3]), Recipe(features="builtin")
    writable(world.labels).states[1:], world.labels.complete[1:] = UNKNOWN, False
    context, rest = WorkerContext(), np.arange(50, 200)
    context.open(dataset := world.dataset())
    context.vectors = lambda *_: world.vectors
    scoring.score_all(context, SILENT, recipe)
    for row in np.arange(1, 14)[:, None]:
        part = dataset.labels.take(row)
        writable(part).states[:], part.complete[:] = world.truth[row], True
        context.relabel(row, part)
        patch = scoring.update(context, SILENT, recipe, rest)
    assert patch.predictions.probability[:, 0].mean() > 0.8
