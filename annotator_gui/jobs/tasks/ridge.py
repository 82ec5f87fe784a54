"""The training images behind one tag of one image, for the Why panel."""

from dataclasses import replace

from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.tasks.lab import Explained, Question, explain_image
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for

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
