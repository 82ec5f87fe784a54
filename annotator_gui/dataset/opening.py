"""From a folder to a dataset: list it, read its labels, and put the user's edits on top."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats import changes
from annotator_gui.dataset.formats.accounting import skipped_files
from annotator_gui.dataset.formats.detection import read_labels
from annotator_gui.dataset.formats.packed import check_not_packed
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.inner_projects import folders_with_edits, plan_taking_in, problem_of
from annotator_gui.dataset.labels import IS_ANSWERED, IS_YES
from annotator_gui.dataset.listing import list_files
from annotator_gui.dataset.masks import without_masks
from annotator_gui.dataset.project import project_file_for, replay
from annotator_gui.dataset.project.sources import version_before_reading
from annotator_gui.dataset.spelling import spelt_alike
from annotator_gui.dataset.user_groups import NO_GROUP, use_group
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress


def open_dataset(
    path: str | Path,
    *,
    labels: str | Path | LabelSource | None = None,
    tags: Sequence[str] | None = None,
    project: str | Path | None = None,
    learn_from: str | Path | None = None,
    group: str | None = None,
    inputs: Iterable[str | Path] = (),
    progress: Progress = SILENT,
) -> Dataset:
    """Open a folder of images. Nothing is written to it.

    `labels` is the label file or folder, where detection is not enough; `tags` is more
    vocabulary, for tags that no image has yet; `project` is the file that keeps the edits;
    `learn_from` is another dataset, whose tags are added and which models learn from instead;
    `group` is a field whose equal values hold images out together, or "none";
    `inputs` are other files in use, which no output may replace.
    """
    root = Path(path).expanduser().resolve()
    if not root.is_dir():
        cause = "is a file: give the folder of images" if root.exists() else "does not exist"
        raise UserError(f"{path} {cause}.")
    project_file = Path(project).resolve() if project else project_file_for(root)
    read_after, read_at = version_before_reading(project_file), time.time()
    listing = without_masks(list_files(root, progress, show_first=True))
    check_not_packed(listing)
    if not listing.images:
        skipped = "".join(f" {problem}." for problem in skipped_files(listing))
        raise UserError(f"There are no images in {path}.{skipped}")
    asked = Path(labels) if isinstance(labels, str) else labels
    imported = replace(read_labels(listing, asked, progress), read_at=read_at)
    teacher = None if learn_from is None else _open_teacher(learn_from, progress)
    dataset = Dataset(
        root=root,
        names=listing.images,
        imported=imported,
        labels=imported.labels.copy(),
        project_file=project_file,
        asked=asked,
        given_tags=[*(tags or ()), *(teacher.labels.tags if teacher else ())],
        problems=[*listing.problems, *imported.problems],
        fields=imported.fields,
        teacher=teacher,
        inputs={Path(file).expanduser().absolute() for file in inputs},
    )
    replay(dataset, progress, read_after)
    dataset.edited_folders = folders_with_edits(dataset)
    dataset.problems += [problem_of(dataset, folder) for folder in dataset.edited_folders]
    use_group(dataset, group, progress)
    if alike := [" and ".join(group) for group in spelt_alike(dataset.labels.tags)]:
        progress.note(f"Warning: these are separate tags until they are merged: {some_of(alike)}")
    return dataset


def plan_import(dataset: Dataset, file: str | Path) -> changes.ImportPlan:
    """`file` is an export of changes, or a sub-folder that was edited as a dataset of its own."""
    if Path(file).is_dir():
        return plan_taking_in(dataset, open_dataset(file, group=NO_GROUP))
    return changes.plan_import(dataset, Path(file))


def _open_teacher(path: str | Path, progress: Progress) -> Dataset:
    try:
        teacher = open_dataset(path, group=NO_GROUP, progress=progress)
    except UserError as error:
        raise UserError(f"Cannot learn from {path}: {error}") from error
    if not teacher.labels.has_any(IS_YES & IS_ANSWERED, teacher.labels.may_train()).any():
        raise UserError(f"{path} has no tagged training images to learn from.")
    if teacher.problems:
        progress.note(f"Warning: `annotator info {path}` lists what was skipped there.")
    return teacher
