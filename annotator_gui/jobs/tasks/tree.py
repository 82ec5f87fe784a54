"""The hyperplane tree of one image, for the Why panel and the Lab."""

from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.tasks.lab import Explained, Question, explain_image, own_model
from annotator_gui.progress import Progress

METHOD = "hyperplane-tree"


def grow(
    context: WorkerContext,
    progress: Progress,
    question: Question,
    forced: dict[int, int] | None = None,
) -> Explained:
    assert question.image is not None
    options = {"settings": question.settings, "forced": forced}
    model = own_model(context, progress, question)
    return explain_image(context, progress, model, question.image, **options)


def gain(context: WorkerContext, progress: Progress, question: Question) -> int:
    """How many more true tags the tree's top 5 has than MBRM's."""
    grown = grow(context, progress, question)
    return grown.hits(grown.explanation.after.top()) - grown.hits(grown.explanation.before.top())
