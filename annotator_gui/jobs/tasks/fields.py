"""The fields that need the pictures."""

from annotator_gui.dataset.fields import Field
from annotator_gui.dataset.picture_fields import Survey, surveyed_fields
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.progress import Progress


def survey_pictures(context: WorkerContext, progress: Progress, survey: Survey) -> dict[str, Field]:
    return surveyed_fields(context.dataset, survey, progress)
