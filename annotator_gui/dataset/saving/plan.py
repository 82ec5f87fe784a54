"""A save in two steps: a plan that says what will happen, and then the writing."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np

from annotator_gui.cache import stamps_of
from annotator_gui.cache.stamps import COARSEST_CLOCK
from annotator_gui.dataset import findings
from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.formats.savers.catalog import SAVERS
from annotator_gui.dataset.formats.savers.corrections import CannotHold, Corrections, NoLabelFiles
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.outputs.protection import check_label_files
from annotator_gui.dataset.project import Editor, pending_renames, sources, unsaved
from annotator_gui.dataset.project.differences import list_changes, wanted_labels
from annotator_gui.dataset.project.results import earlier_contents
from annotator_gui.dataset.renames import followed
from annotator_gui.dataset.saving.aftermath import said_afterwards
from annotator_gui.dataset.saving.remarks import in_use_elsewhere, left_out, not_held
from annotator_gui.dataset.saving.rereading import Rereading
from annotator_gui.dataset.saving.rewriting import Rewriting
from annotator_gui.errors import UserError
from annotator_gui.locations import data_folder
from annotator_gui.progress import SILENT, Progress


@dataclass
class SavePlan:
    """Making it writes nothing."""

    rewriting: Rewriting
    images: int = 0  # those whose labels it changes
    left: int = 0  # those with an edit that it cannot write
    losses: list[str] = field(default_factory=list)  # what stays in the project alone, and why

    @property
    def files(self) -> dict[Path, bytes]:
        return {file: each.new for file, each in self.rewriting.files.items()}

    def summary(self, is_done: bool = False) -> str:
        if not (files := self.rewriting.files):
            return (
                "Nothing to save." if self.losses else "Nothing to save: your files are up to date."
            )
        where = some_of([f.name for f in files]) if len(files) < 4 else counted(len(files), "file")
        what = counted(self.images, "image") if self.images else "the tags' names"
        return f"{'Saved' if is_done else 'Saves'} {what} to {where}."


def plan_save(
    dataset: Dataset, rows: np.ndarray | None = None, progress: Progress = SILENT
) -> SavePlan:
    """What others have changed in the files is first merged into `dataset.labels`.

    With `rows`, which are numbers, only those images are saved.
    """
    (editor := Editor(dataset)).refresh()
    rereading = Rereading(dataset, progress)
    stamps = stamps_of(files := dataset.imported.files)
    plan = _plan(dataset, rows, rereading, progress) if _may_skip_reading(dataset) else None
    if not (plan and _were_read_as_they_are(plan)):
        editor.take_in(rereading.imported, rereading.read_after)
        if dataset.journal.read_after != dataset.journal.source_version:
            raise UserError("Another window or command is saving this dataset: try again.")
        if pending_renames(dataset) and not rereading.has_same_images:
            raise UserError("Images have come or gone, so open the folder again and then save.")
        plan = _plan(dataset, rows, rereading, progress)
    if not np.array_equal(stamps, stamps_of(files)):
        raise UserError("The label files are changing, so nothing was saved: try again.")
    return plan


def write_save(plan: SavePlan, progress: Progress = SILENT) -> None:
    """Each file is kept as it was before the day's first save, in `backups_of` the dataset."""
    dataset = plan.rewriting.dataset

    def copy_of(file: Path) -> Path | None:
        name = file.relative_to(dataset.root if file.is_relative_to(dataset.root) else file.anchor)
        copy = backups_of(dataset) / date.today().isoformat() / name
        return None if copy.exists() else copy

    if plan.rewriting.after:
        plan.rewriting.carry_out(copy_of, progress)


def backups_of(dataset: Dataset) -> Path:
    if dataset.project_file.parent == dataset.root / ".annotator":
        return dataset.project_file.parent / "backups"
    key = hashlib.sha256(os.fsencode(dataset.root)).hexdigest()[:16]
    return data_folder("backups") / f"{dataset.root.name[:40]}-{key}"


def _may_skip_reading(dataset: Dataset) -> bool:
    """Of many sidecars only the edited matter, unless a rename concerns them all."""
    is_many = len(dataset) >= findings.LARGE and dataset.imported.folder is not None
    return is_many and not pending_renames(dataset)


def _were_read_as_they_are(plan: SavePlan) -> bool:
    dataset, files = plan.rewriting.dataset, plan.rewriting.files
    photos = [dataset.file(row) for each in files.values() for row in each.rows]
    changed_at = stamps_of([*files, *photos])[:, 1:].max(initial=0)
    return changed_at < dataset.imported.read_at - COARSEST_CLOCK


def _plan(
    dataset: Dataset, among: np.ndarray | None, rereading: Rereading, progress: Progress
) -> SavePlan:
    imported, renames = dataset.imported, pending_renames(dataset)
    source = sources.source_read(dataset.root, imported)
    plan = SavePlan(Rewriting(dataset, source, source_version=dataset.journal.source_version))
    differing = np.flatnonzero(unsaved(dataset))
    rows = differing if among is None else np.intersect1d(differing, among)
    if len(rows) and not source:
        raise NoLabelFiles("This folder has no label files yet. Choose a format with --format.")
    if len(rows) or (renames and imported.format in SAVERS):
        wanted = wanted_labels(dataset, np.arange(len(dataset)))
        heirs = {tag: followed(tag, renames) for tag in dataset.journal.baseline[-1].labels.tags}
        new_names = {
            t: new if new and new in wanted.vocabulary else None for t, new in heirs.items()
        }
        corrections = Corrections(
            dataset,
            rows.tolist(),
            wanted,
            {tag: new for tag, new in new_names.items() if new != tag},
            list_changes(dataset, wanted),
            lambda: rereading.candidate,
            progress,
            earlier_contents(dataset),
        )
        _work_out(corrections)
        plan.rewriting.worth_keeping = corrections.worth_keeping
        check_label_files(corrections.files, dataset)
        skipped = [row for some in corrections.skipped.values() for row in some]
        untouched = np.union1d(skipped, np.setdiff1d(differing, rows)).astype(np.int64)
        plan.rewriting.files = corrections.files
        plan.rewriting.after = said_afterwards(corrections, untouched, rereading)
        plan.images = len(rows := np.setdiff1d(rows, untouched))
        plan.left, plan.losses = left_out(corrections)
    more, remarks = not_held(dataset, rows)
    remarks += in_use_elsewhere(plan.rewriting.files if imported.files else ())
    return replace(plan, left=plan.left + more, losses=plan.losses + remarks)


def _why_not(imported: Imported) -> str:
    if imported.format == "folders":
        return "the tags are the names of folders, and Save never moves an image"
    if len(imported.boxes):
        return "the tags come from boxes, which a tag alone cannot stand for"
    return f"Save does not write the format {imported.format}"


def _work_out(corrections: Corrections) -> None:
    imported = corrections.dataset.imported
    try:
        if imported.format not in SAVERS:
            raise CannotHold(_why_not(imported))
        SAVERS[imported.format](corrections)
    except CannotHold as cause:
        raise CannotHold(
            f"The edits cannot be saved into {imported.place}: {cause}. "
            "They are safe in the project. Export them to pass them on."
        ) from None
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from error
