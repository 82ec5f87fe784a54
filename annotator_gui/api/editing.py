"""Changing labels, and handing them on."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from annotator_gui.analysis.filtering import chosen_by_model
from annotator_gui.api.finding import facts_about
from annotator_gui.dataset import bulk
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.changes import ImportPlan
from annotator_gui.dataset.formats.export import ExportPlan, plan_export, write_export
from annotator_gui.dataset.formats.packed import Unpacked
from annotator_gui.dataset.formats.splits import split_typed
from annotator_gui.dataset.inner_projects import note_taken_in
from annotator_gui.dataset.labels import IS_UNCONFIRMED, Labels, Origin
from annotator_gui.dataset.opening import plan_import
from annotator_gui.dataset.project import Conflict, Editor, conflicts
from annotator_gui.dataset.project.steps import Step
from annotator_gui.dataset.query import parse
from annotator_gui.dataset.saving.first_save import plan_any_save as plan_save
from annotator_gui.dataset.saving.plan import SavePlan, write_save
from annotator_gui.errors import UserError
from annotator_gui.predictions import Predictions
from annotator_gui.progress import SILENT, Progress


def tag(
    dataset: Dataset,
    where: str,
    add: Sequence[str] = (),
    remove: Sequence[str] = (),
    *,
    split: str | None = None,
    exclude: bool | None = None,
    confirm: bool = False,
    finish: bool = False,
    dry_run: bool = False,
    predictions: Predictions | Callable[[], Predictions] | None = None,
    features: str | None = None,
    progress: Progress = SILENT,
) -> bulk.Plan:
    """Edit the images that a filter matches, as one step. The plan's `rows` are those changed.

    Where a model has a say in the filter, the tags are unconfirmed unless `confirm` is set,
    and no person's answer is changed: the plan's `spared` counts those that would have been.
    `finish` says that the images have no other tags than those they have now.
    """
    if finish and (add or remove):
        raise UserError("Add or remove tags first, and then finish in a step of its own.")
    to_split = None if split is None else split_typed(split)
    editor, labels = Editor(dataset), dataset.labels
    editor.refresh()
    facts = facts_about(dataset, predictions, features, progress=progress)
    rows = np.flatnonzero(facts.matching(where))
    progress.note(f"The filter matches {bulk.images(len(rows))}.")
    plans = [bulk.confirm(labels, rows)] if confirm and not finish else []
    if confirm:
        plans.append(bulk.keep_edits(dataset, rows))
    if add or remove:
        origin = Origin.BULK if chosen_by_model(where) and not confirm else Origin.TYPED
        add, remove = ([tags] if isinstance(tags, str) else list(tags) for tags in (add, remove))
        plans.append(bulk.retag(labels, rows, add, remove, origin))
        if origin == Origin.BULK:
            progress.note("A model chose them, so the change is unconfirmed: see is:unconfirmed.")
        elif not confirm and (unseen := _chosen_by_unconfirmed(labels, plans[-1].rows, where)):
            progress.note(
                f"Warning: on {bulk.images(unseen)}, a tag in the filter is unconfirmed, but the "
                "change counts as your own. AND NOT is:unconfirmed leaves such images out."
            )
    if finish:
        plans.append(bulk.finish(labels, rows))
    if to_split is not None:
        plans.append(bulk.assign_splits(labels, rows, to_split))
    if exclude is not None:
        plans.append(bulk.exclude(labels, rows, exclude))
    plan = bulk.together(plans)
    for remark in plan.remarks("look at the images and give --confirm"):
        progress.note(remark)
    if not dry_run:
        editor.apply(plan.edits, plan.name, progress)
    return plan


def _chosen_by_unconfirmed(labels: Labels, rows: np.ndarray, where: str) -> int:
    """How many of `rows` have an unconfirmed answer for a tag that the filter names."""
    terms = [term for term in parse(where).terms if term.field in ("tag", "")]
    columns = np.array([column for term in terms for column in term.named_in(labels.tags)], int)
    return int(labels.block(rows, np.unique(columns), IS_UNCONFIRMED).any(axis=1).sum())


def undo(dataset: Dataset, steps: int = 1) -> str:
    """Returns the name of what was undone, which is empty if nothing was."""
    (editor := Editor(dataset)).refresh()
    return editor.undo(steps).name


def redo(dataset: Dataset, steps: int = 1) -> str:
    (editor := Editor(dataset)).refresh()
    return editor.redo(steps).name


def history(dataset: Dataset) -> list[Step]:
    return Editor(dataset).history()


def save(dataset: Dataset, format: str = "", progress: Progress = SILENT) -> SavePlan:
    """Write the edits to the files that the labels came from. Its `losses` say what did not fit.

    `format` is for a folder that has no label files yet. `plan_save` only says what would happen.
    """
    write_save(plan := plan_save(dataset, format, progress), progress)
    return plan


def settle(dataset: Dataset, take_theirs: bool = False) -> list[Conflict]:
    """End all conflicts with the label files, as one step. Returns those that there were."""
    (editor := Editor(dataset)).refresh()
    plan = bulk.settle(found := conflicts(dataset), take_theirs)
    editor.apply(plan.edits, plan.name)
    return found


def export(
    dataset: Dataset, format: str, target: str | Path, rows: np.ndarray | None = None
) -> ExportPlan:
    """Write the labels, or some rows of them. The plan's `losses` say what did not fit.

    To see those first, call `plan_export` and then `write_export`.
    """
    write_export(plan := plan_export(dataset, format, target, rows))
    return plan


def import_changes(dataset: Dataset, file: str | Path, take_theirs: bool = False) -> ImportPlan:
    """Take in an export of changes as one undoable step. The plan lists the `conflicts`."""
    plan = plan_import(dataset, Path(file))
    Editor(dataset).apply(plan.edits(plan.conflicts if take_theirs else ()), plan.step_name)
    if plan.file.is_dir():
        note_taken_in(dataset, plan.file)
    return plan


def unpack(
    path: str | Path, out: str | Path, *, image_column: str = "", progress: Progress = SILENT
) -> Unpacked:
    """Take the pictures out of a Parquet file, or a folder of them, with their labels.

    `out` must be new or empty, and then opens as a dataset. Nothing else is written.
    """
    from annotator_gui.dataset.formats import unpacking  # pyarrow is slow to import

    return unpacking.unpack(Path(path).expanduser(), Path(out).expanduser(), image_column, progress)
