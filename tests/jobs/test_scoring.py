import numpy as np

from annotator_gui import api
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.tasks import scoring
from annotator_gui.progress import SILENT
from annotator_gui.taggers.settings import Recipe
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
