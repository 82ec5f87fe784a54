"""Giving label files to a folder that has none, after which Save goes on with those."""

from itertools import count

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.detection import source_for
from annotator_gui.dataset.formats.export import plan_export
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.formats.savers.corrections import NoLabelFiles
from annotator_gui.dataset.formats.writers.catalog import WRITERS
from annotator_gui.dataset.project import unsaved
from annotator_gui.dataset.saving.plan import SavePlan, plan_save
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress

FIRST_FORMATS = tuple(name for name in WRITERS if name != "changes")


def plan_any_save(dataset: Dataset, format: str = "", progress: Progress = SILENT) -> SavePlan:
    """`format` is for a folder with no label files, and must not be given for another."""
    if format and format not in FIRST_FORMATS:
        raise UserError(f"There is no format “{format}”: choose from {', '.join(FIRST_FORMATS)}.")
    try:
        plan = plan_save(dataset, progress=progress)
    except NoLabelFiles:
        if source_for(dataset.root, dataset.asked) != LabelSource():
            raise UserError(
                "The folder was opened without its labels, so there is nothing to save into. "
                "Export the edits instead."
            ) from None
        if not format:
            raise
        return _plan_first(dataset, format, progress)
    if format and dataset.imported.format != "none":
        raise UserError(f"Save writes to {dataset.imported.place}. For another format, export.")
    return plan


def _plan_first(dataset: Dataset, format: str, progress: Progress) -> SavePlan:
    target = dataset.root
    if suffix := WRITERS[format].suffix:
        names = (f"labels{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
        target = next(target / name for name in names if not (target / name).exists())
    export = plan_export(dataset, format, target, progress=progress)
    return SavePlan(export.rewriting, int(unsaved(dataset).sum()), losses=export.losses)
