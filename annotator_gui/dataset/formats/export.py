"""An export in two steps: a plan that says what will happen, and then the writing."""

import os
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np

from annotator_gui.dataset.arguments import row_numbers
from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.formats.own_exports import RECORD, record_export
from annotator_gui.dataset.formats.reading import NO_LABELS
from annotator_gui.dataset.formats.savers.corrections import Rewritten
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.formats.writers.catalog import WRITERS
from annotator_gui.dataset.formats.writers.code_pages import keep_code_page
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.outputs.protection import check_export_targets
from annotator_gui.dataset.outputs.writing import is_stream, real_path, staged
from annotator_gui.dataset.picture_files import IMAGE_SUFFIXES
from annotator_gui.dataset.project import Editor, conflicts, sources
from annotator_gui.dataset.project.home import may_write
from annotator_gui.dataset.saving.aftermath import said_by_export
from annotator_gui.dataset.saving.plan import plan_save
from annotator_gui.dataset.saving.rereading import Rereading
from annotator_gui.dataset.saving.rewriting import Rewriting
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress

ONE_HOT = "a column for each tag"


@dataclass
class ExportPlan:
    """Making it writes nothing."""

    format: str
    target: Path
    images: int
    losses: list[str]  # what the format cannot hold
    root: Path
    updates_source: bool  # it writes the files that the dataset's labels come from
    rewriting: Rewriting
    unchanged: int = 0

    @cached_property
    def files(self) -> dict[Path, bytes]:
        """The new and the changed."""
        return {file: each.new for file, each in self.rewriting.files.items()}

    @cached_property
    def overwritten(self) -> list[Path]:
        return [file for file, each in self.rewriting.files.items() if each.old is not None]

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
    imported = dataset.imported
    # More sidecars beside those that the labels came from are part of those labels.
    if path == imported.folder and imported.format in writer.extends:
        saving = plan_save(dataset, asked, progress)
        return ExportPlan(
            format, path, saving.images, saving.losses, dataset.root, True, saving.rewriting
        )
    if updates := path in imported.files:  # what others have changed in it must not be lost
        rereading = Rereading(dataset, progress)
        Editor(dataset).take_in(rereading.imported, rereading.read_after)
    rows = asked if writer.holds_exclusions else asked[~dataset.labels.excluded[asked]]
    if not len(rows):
        raise UserError("There are no images to export.")
    try:
        tags = np.array(dataset.labels.tags, object)
        lists = None if predicted is None else [tags[chosen].tolist() for chosen in predicted[rows]]
        draft = Draft(dataset, rows, dataset.labels.take(rows), path, lists, progress)
        writer.write(draft)
        draft.warn(len(asked) - len(rows), "excluded image", "will be left out")
        keep_code_page(draft, updates)
        rewriting = _rewriting(draft, format, updates)
        unchanged = len(draft.files) - len(rewriting.files)
        plan = ExportPlan(
            format, path, len(rows), draft.losses, dataset.root, updates, rewriting, unchanged
        )
        check_export_targets([file for file in plan.overwritten if file != path], dataset)
    except OSError as error:
        raise UserError(f"Cannot export to {target}: {error.strerror}.") from error
    if plan.overwritten and path in dataset.imported.files:
        plan.losses.insert(0, _replacing_the_source(dataset, plan))
    return plan


def own_format(imported: Imported) -> str:
    """The format for exports that is nearest to the label files'. Empty if none is."""
    if imported.format in ("csv", "parquet", "json", "json-sidecars"):
        return "one-hot" if imported.description.startswith(ONE_HOT) else "csv"
    near = {"caption": "txt", "embedded": "xmp"}.get(imported.format, imported.format)
    return near if near in WRITERS else ""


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


def _rewriting(draft: Draft, format: str, updates: bool) -> Rewriting:
    dataset, path, is_file = draft.dataset, draft.target, bool(WRITERS[format].suffix)
    source = sources.source_of(dataset.root, format, [path], None if is_file else path)
    rewriting = Rewriting(dataset, source)
    for file, content in draft.files.items():
        old = file.read_bytes() if file.exists() and not is_stream(file) else None
        if old != content:
            rows = draft.rows if is_file else draft.rows_by_file.get(file, ())
            rewriting.files[file] = Rewritten(old, content, list(map(int, rows)))
    if format != "changes" and not is_stream(path) and _is_worth_noting(dataset, updates):
        rewriting.after = [said_by_export(dataset, draft.rows, format)]
    if updates:
        rewriting.source = sources.source_read(dataset.root, dataset.imported)
        others = np.setdiff1d(_rows_in_other_files(dataset, path), draft.rows)
        rewriting.after = [each.without(others) for each in rewriting.after]
    return rewriting


def _is_worth_noting(dataset: Dataset, updates: bool) -> bool:
    """Whether to tell the project what an export says. With no edits, none could be applied twice.

    A mere copy is not worth adding a step to the history, or moving a read-only project.
    """
    if not dataset.journal.steps or updates or dataset.imported.format == NO_LABELS:
        return bool(dataset.journal.steps)
    file = dataset.project_file
    places = [file, file.parent, *[dataset.root] * file.is_relative_to(dataset.root)]
    return not dataset.journal.pending and all(map(may_write, places))


def _rows_in_other_files(dataset: Dataset, path: Path) -> np.ndarray:
    """Where `train.csv` is replaced, `test.csv` says what it said."""
    is_one_of_several = dataset.imported.files != [path]
    return np.arange(len(dataset) if is_one_of_several else 0)


def _replacing_the_source(dataset: Dataset, plan: ExportPlan) -> str:
    if plan.format == "changes":
        raise UserError(
            f"{plan.target} holds the labels that the changes are to: choose another name."
        )
    left_out = len(dataset) - plan.images + dataset.imported.unmatched
    lost = f", and {counted(left_out, 'image')} will no longer be in it" if left_out else ""
    said = f"{plan.target.name} is the file that this dataset's labels come from{lost}."
    if found := conflicts(dataset):
        said += f" In {counted(len(found), 'conflict')} with it, your answer will replace its own."
    return f"{said} Save would keep its shape, and change only the edited cells."


def write_export(plan: ExportPlan, progress: Progress = SILENT) -> Path | None:
    """Returns the backup, if any. No file is replaced until all of them have been written."""
    backup = plan.backup()
    try:
        if is_stream(plan.target):
            with staged(plan.target, plan.files.values()):
                return None
        _note_in_dataset(plan)
    except BrokenPipeError:
        raise  # the reader has seen enough, as `head` soon has
    except OSError as error:
        raise UserError(f"Cannot export to {plan.target}: {error.strerror}.") from error
    if plan.files or plan.updates_source:
        plan.rewriting.carry_out(lambda file: plan.copy_of(file, backup), progress)
    return backup if plan.overwritten else None


def _note_in_dataset(plan: ExportPlan) -> None:
    inside = [file for file in plan.files if file.is_relative_to(plan.root)]
    if inside and plan.target.is_relative_to(plan.root) and not plan.updates_source:
        key = f"{plan.format} {plan.target.relative_to(plan.root)}"
        record_export(plan.root, key, (file.relative_to(plan.root).as_posix() for file in inside))
