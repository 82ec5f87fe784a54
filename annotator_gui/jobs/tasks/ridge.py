"""The training images behind one tag of one image, and where in the image that tag is."""

from dataclasses import replace

import numpy as np

from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.tasks.lab import Explained, Question, explain_image
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.regions.heatmap import Heatmap
from annotator_gui.taggers.settings import Recipe

METHOD = "ridge"


def why(
    context: WorkerContext, progress: Progress, question: Question, tag: str | None
) -> Explained:
    """Without a tag, or for one that has gone meanwhile, the image's best tag is explained."""
    assert question.image is not None
    recipe = replace(question.recipe, features=features_for(question.recipe))  # as it was fitted
    tags = context.dataset.labels.tags
    column = tags.index(tag) if tag in tags else None
    model = context.model(recipe, progress)
    return explain_image(context, progress, model, question.image, tag=column)


def locate(
    context: WorkerContext, progress: Progress, recipe: Recipe, pairs: list[tuple[int, str]]
) -> dict[tuple[int, str], Heatmap | None]:
    """For pairs of row and tag. None where the image has no features, or the tag has gone."""
    model, found = context.model(recipe, progress), dict.fromkeys(pairs)
    rows = np.array([row for row, _ in pairs])
    columns = context.dataset.labels.vocabulary.columns([tag for _, tag in pairs])
    known = np.flatnonzero(model.vectors.readable[rows] & (columns >= 0))
    if len(known) and not model.why_no_heatmaps:
        heatmaps = model.locate(rows[known], columns[known])
        found.update(zip((pairs[at] for at in known), heatmaps, strict=True))
    return found
