"""The hyperplane tree of one image, for the Why panel and the Lab."""

from annotator_gui.jobs.tasks.lab import Explained, Question, explain_image, own_model
from annotator_gui.jobs.workbench import Workbench
from annotator_gui.progress import Progress

METHOD = "hyperplane-tree"


def grow(
    workbench: Workbench,
    progress: Progress,
    question: Question,
    forced: dict[int, int] | None = None,
) -> Explained:
    assert question.image is not None
    options = {"settings": question.settings, "forced": forced}
    model = own_model(workbench, progress, question)
    return explain_image(workbench, progress, model, question.image, **options)


def gain(workbench: Workbench, progress: Progress, question: Question) -> int:
    """How many more true tags the tree's top 5 has than MBRM's."""
    grown = grow(workbench, progress, question)
    return grown.hits(grown.explanation.after.top()) - grown.hits(grown.explanation.before.top())
