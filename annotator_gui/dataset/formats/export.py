"""An export in two steps: a plan that says what will happen, and then the writing."""

import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np

from annotator_gui.dataset.arguments import row_numbers
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.own_exports import RECORD, record_export, recorded_exports
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.formats.writers.catalog import WRITERS
from annotator_gui.dataset.formats.writers.code_pages import keep_code_page
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.outputs.protection import check_export_targets
from annotator_gui.dataset.outputs.writing import is_stream, real_path, staged
from annotator_gui.dataset.picture_files import IMAGE_SUFFIXES
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress

MOST_COLUMNS_NAMED = 8


@dataclass
class ExportPlan:
    """Making it writes nothing."""

    format: str
    target: Path
    images: int
    losses: list[str]  # what the format cannot hold
    root: Path
    updates_source: bool  # it writes the files that the dataset's labels come from
    files: dict[Path, bytes] = field(default_factory=dict)  # the new and the changed
    overwritten: list[Path] = field(default_factory=list)
    unchanged: int = 0

    def summary(self) -> str:
        if not self.files:
            return f"Nothing to write: {self.target} is up to date."
        files = "" if WRITERS[self.format].suffix else f"{counted(len(self.files), 'file')} in "
        same = f" {counted(self.unchanged, 'file')} will stay untouched." if self.unchanged else ""
        return (
            f"Writes the labels of {counted(self.images, 'image')} to {files}{self.target}.{same}"
        )

    def overwrites(self) -> str:
        """Empty where nothing will be."""
        if not self.overwritten:
            return ""
        if WRITERS[self.format].suffix:
            first = self.overwritten[0]
            return (
                f"Overwrites {first.name}, keeping it as {self.copy_of(first, self.backup()).name}."
            )
        names = some_of([path.relative_to(self.target).as_posix() for path in self.overwritten[:4]])
        copies = self.backup().parent.relative_to(self.target)
        files = counted(len(self.overwritten), "file")
        return f"Overwrites {files} ({names}), keeping copies in {copies}."

    def backup(self) -> Path:
        """The file or folder for what is overwritten. No earlier backup is ever replaced."""
        if WRITERS[self.format].suffix:
            start, end = self.target, ".bak"
        else:
            start, end = self.target / RECORD.parent / "backups" / f"{datetime.now():%Y-%m-%d}", ""
        choices = (Path(f"{start}{f'.{n}' if n > 1 else ''}{end}") for n in count(1))
        beside = self.files if WRITERS[self.format].suffix else ()
        return next(
            path
            for path in choices
            if not any(map(os.path.lexists, [path, *(self.copy_of(f, path) for f in beside)]))
        )

    def copy_of(self, file: Path, backup: Path) -> Path:
        """Where the backup keeps a file, whose path always begins with the target's."""
        return Path(f"{backup}{str(file).removeprefix(str(self.target))}")


def plan_export(
    dataset: Dataset,
    format: str,
    target: str | Path,
    rows: np.ndarray | None = None,
    predicted: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> ExportPlan:
    """`rows` are numbers or a mask.

    `predicted`, (images, tags) bool for the whole dataset, goes in a field of its own.
    """
    path, writer = export_target(dataset, format, target), WRITERS[format]
    if predicted is not None and not writer.holds_predictions:
        able = " or ".join(name for name, other in WRITERS.items() if other.holds_predictions)
        raise UserError(f"The format {format} cannot mark predictions as such: use {able}.")
    if predicted is not None and predicted.shape != dataset.labels.shape:
        raise UserError("`predicted` must have a row for each image and a column for each tag.")
    asked = np.unique(row_numbers(slice(None) if rows is None else rows, len(dataset)))
    rows = asked if writer.holds_exclusions else asked[~dataset.labels.excluded[asked]]
    if not len(rows):
        raise UserError("There are no images to export.")
    try:
        tags = np.array(dataset.labels.tags, object)
        lists = None if predicted is None else [tags[chosen].tolist() for chosen in predicted[rows]]
        draft = Draft(dataset, rows, dataset.labels.take(rows), path, lists, progress)
        writer.write(draft)
        draft.warn(len(asked) - len(rows), "excluded image", "will be left out")
        imported = dataset.imported
        # More sidecars beside those that the labels came from are part of those labels.
        updates = path in imported.files or (
            path == imported.folder and imported.format in writer.extends
        )
        keep_code_page(draft, updates)
        plan = ExportPlan(format, path, len(rows), draft.losses, dataset.root, updates)
        for file, content in draft.files.items():
            _add(plan, file, content)
        check_export_targets([file for file in plan.overwritten if file != path], dataset)
    except OSError as error:
        raise UserError(f"Cannot export to {target}: {error.strerror}.") from error
    if plan.overwritten and path in dataset.imported.files:
        plan.losses.insert(0, _replacing_the_source(dataset, plan))
    return plan


def export_target(dataset: Dataset, format: str, target: str | Path) -> Path:
    """The path that an export would write. Raises `UserError` where it may not."""
    if format not in WRITERS:
        raise UserError(f"There is no format “{format}”: choose from {', '.join(WRITERS)}.")
    path, is_file = Path(target).expanduser(), bool(WRITERS[format].suffix)
    check_export_targets([path], dataset)
    if is_stream(path):
        if not is_file:
            raise UserError(f"{path} is not a folder, as this format needs.")
        return path
    path = real_path(path)
    if is_file and path.name.lower().endswith(IMAGE_SUFFIXES):
        raise UserError(f"{path} is the name of an image, which an export never writes.")
    if is_file and path.suffix.lower() == ".parquet":
        raise UserError(f"An export is text, not Parquet: call it {path.stem}.csv.")
    if is_file and path.suffix.lower() == ".xlsx":
        raise UserError(f"An export is text, not a workbook: call it {path.stem}.csv.")
    if os.path.exists(path) and path.is_dir() == is_file:  # noqa: PTH110 (it never raises)
        raise UserError(f"{path} is not a {'file' if is_file else 'folder'}, as this format needs.")
    # A label file that is a link goes by the link's name, beside which its noes are looked for.
    return next((file for file in dataset.imported.files if real_path(file) == path), path)


def _holds_content(file: Path) -> bool:
    return file.exists() and not is_stream(file)


def _add(plan: ExportPlan, file: Path, content: bytes) -> None:
    if _holds_content(file):
        if file.stat().st_size == len(content) and file.read_bytes() == content:
            plan.unchanged += 1
            return
        plan.overwritten.append(file)
    plan.files[file] = content


def _replacing_the_source(dataset: Dataset, plan: ExportPlan) -> str:
    if plan.format == "changes":
        raise UserError(
            f"{plan.target} holds the labels that the changes are to: choose another name."
        )
    left_out = len(dataset) - plan.images + dataset.imported.unmatched
    lost = f", and {counted(left_out, 'image')} will no longer be in it" if left_out else ""
    said = f"{plan.target.name} is the file that this dataset's labels come from{lost}."
    if columns := some_of(list(dataset.imported.fields), MOST_COLUMNS_NAMED):
        said += f" Its other columns will be gone from it: {columns}."
    return said


def write_export(plan: ExportPlan, progress: Progress = SILENT) -> Path | None:
    """Returns the backup, if any. No file is replaced until all of them have been written."""
    backup = plan.backup()
    progress.stage("Writing files", len(plan.files))
    try:
        old = {file for file in plan.files if _holds_content(file)}
        with ExitStack() as pending:
            for file, content in plan.files.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                pending.enter_context(staged(file, [content]))
                progress.advance()
            for file in old:
                copy = plan.copy_of(file, backup)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)
            _note_in_dataset(plan)
    except BrokenPipeError:
        raise  # the reader has seen enough, as `head` soon has
    except OSError as error:
        raise UserError(f"Cannot export to {plan.target}: {error.strerror}.") from error
    return backup if old else None


def _note_in_dataset(plan: ExportPlan) -> None:
    inside = [file for file in plan.files if file.is_relative_to(plan.root) and not is_stream(file)]
    key = f"{plan.format} {os.path.relpath(plan.target, plan.root)}" if inside else ""
    if inside and (not plan.updates_source or key in recorded_exports(plan.root)):
        record_export(plan.root, key, (file.relative_to(plan.root).as_posix() for file in inside))
