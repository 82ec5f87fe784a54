"""Saving into the user's label files, and reading those again when something else changes them."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.cache import stamps_of
from annotator_gui.dataset.dataset import Imported
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.progress import Progress


@dataclass(frozen=True)
class Saved:
    summary: str
    losses: list[str]
    left: int  # as in `SavePlan`
    reading: "NewReading | None"  # of the label files, if these are the first


@dataclass(frozen=True)
class NewReading:
    imported: Imported
    read_after: int  # as `Editor.take_in` wants it


def save(context: WorkerContext, progress: Progress, format_: str) -> Saved:
    from annotator_gui.dataset.saving.first_save import plan_any_save
    from annotator_gui.dataset.saving.plan import write_save

    write_save(plan := plan_any_save(context.own_copy(), format_, progress), progress)
    reading = read_again(context, progress) if format_ else None
    return Saved(plan.summary(is_done=True), plan.losses, plan.left, reading)


def read_again(context: WorkerContext, progress: Progress) -> NewReading | None:
    """None if more than the labels has changed, so that the folder must be opened again."""
    from annotator_gui.dataset.saving.rereading import Rereading

    dataset = context.dataset
    rereading = Rereading(dataset, progress)
    if not rereading.has_same_images:
        return None
    if not np.array_equal(stamps_of(dataset.files()), dataset.journal.stamps):
        return None
    imported = rereading.imported
    return (
        NewReading(imported, rereading.read_after)
        if _is_rest_alike(imported, dataset.imported)
        else None
    )


def _is_rest_alike(one: Imported, other: Imported) -> bool:
    (names, arrays), (other_names, other_arrays) = (
        each.fields.as_arrays() for each in (one, other)
    )
    return (
        names == other_names
        and all(np.array_equal(arrays[name], other_arrays[name]) for name in arrays)
        and np.array_equal(one.boxes.sides, other.boxes.sides)
    )
