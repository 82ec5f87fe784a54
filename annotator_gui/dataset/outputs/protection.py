"""The files that no output may replace. They are known by what they are, not by their paths."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats import partial_rows
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.names import MISSING, ImageIndex, stem_of
from annotator_gui.dataset.formats.own_results import is_own_result
from annotator_gui.dataset.formats.search import HoldsNoTags
from annotator_gui.dataset.formats.spreadsheet import read_sheet
from annotator_gui.dataset.formats.tables.grid import grid_in
from annotator_gui.dataset.formats.tables.image_columns import image_choices
from annotator_gui.dataset.listing import IMAGE_SUFFIXES, list_files
from annotator_gui.dataset.outputs.writing import STANDARD_OUTPUT, is_stream, real_path
from annotator_gui.dataset.project import project_file_for
from annotator_gui.dataset.project.home import may_write
from annotator_gui.errors import UserError

SIDECAR_SUFFIXES = (".txt", ".caption", ".xmp")
TABLE_SUFFIXES = (".csv", ".tsv")
SQLITE_SUFFIXES = ("-journal", "-wal", "-shm")
# Labels, class lists and split lists. The benchmarks' word lists have no suffix.
LABEL_SUFFIXES = frozenset({
    *SIDECAR_SUFFIXES, *TABLE_SUFFIXES, ".xlsx", ".json", ".jsonl", ".ndjson", ".xml",
    ".parquet",
    ".yaml", ".yml", ".names", ".data", ".labels", "",
})  # fmt: skip

Files = Iterable[str | Path]


def check_result_target(target: Path, dataset: Dataset) -> None:
    """Raise `UserError` unless something other than labels may be written there."""
    if target == STANDARD_OUTPUT:
        return
    file = real_path(target)
    if target.is_dir():
        raise UserError(f"{target} is a folder. Give a file's name.")
    if not (is_stream(target) or file.parent.is_dir()):
        raise UserError(f"The folder {file.parent} does not exist.")
    if not target.exists() and _would_be_sidecar(file, dataset):
        raise UserError(f"{target} would be read as an image's tags. Choose another name.")
    _check([target], dataset, may_replace_labels=False)


def check_export_targets(targets: Iterable[Path], dataset: Dataset) -> None:
    """Raise `UserError` unless an export may write these, as it may the dataset's label files."""
    _check([each for each in targets if each != STANDARD_OUTPUT], dataset, may_replace_labels=True)


def check_label_files(files: Collection[Path], dataset: Dataset) -> None:
    """Raise `UserError` unless Save may replace these, which the labels were read from."""
    for file in files:
        if file.exists() and not may_write(file):
            raise UserError(f"{file} is read-only, so nothing was saved.")
    if links := [file for file in files if file.is_symlink()]:
        check_export_targets(links, dataset)


def could_be_read(name: str) -> bool:
    """Whether opening a dataset might take a file of this name for an image or for labels."""
    suffix = os.path.splitext(name)[1].lower()  # noqa: PTH122 (paths are slow in bulk)
    return suffix in LABEL_SUFFIXES or suffix in IMAGE_SUFFIXES


def _check(targets: list[Path], dataset: Dataset, may_replace_labels: bool) -> None:
    def refusal(target: Path, role: str) -> UserError:
        return UserError(f"{target} is {role}, and is not replaced. Choose another name.")

    owners = [dataset, dataset.teacher] if dataset.teacher else [dataset]
    # By path, since the first edit may be yet to make them.
    project_parts = {part for owner in owners for part in _project_parts(owner)}
    names = {part.name for part in project_parts}
    for target in targets:
        if (target.name in names or target.is_symlink()) and real_path(target) in project_parts:
            raise refusal(target, "the project file, or a part of it")
    existing = {key: target for target in targets if (key := _identity(target))}

    def among(files: Files) -> Iterator[tuple[Path, Path]]:
        """Each target that is one of `files`, with that file."""
        for file in files if existing else ():
            if target := existing.get(_identity(file)):
                yield target, Path(file)

    for target, _ in among(dataset.inputs):
        raise refusal(target, "an input of this run")
    for owner in owners:
        whose = "the dataset" if owner is dataset else "the dataset to learn from"
        for target, _ in among([owner.project_file, project_file_for(owner.root)]):
            raise refusal(target, f"the project file of {whose}")
        for target, file in among(map(owner.file, range(len(owner)))):
            if not is_own_result(owner.root, file):
                raise refusal(target, f"an image of {whose}")
        if may_replace_labels and owner is dataset:
            continue
        for target, _ in among(_files_read(owner)):
            raise refusal(target, f"a label file of {whose}")
        for target, file in among(_files_searched(owner)):
            if _may_hold_labels(file, owner):
                raise UserError(
                    f"{target} may hold labels of {whose}, and is not replaced. "
                    "Choose another name, or delete it first."
                )


def _project_parts(dataset: Dataset) -> Iterator[Path]:
    """The project file in use and the folder's own, and what SQLite keeps beside each."""
    for file in map(real_path, (dataset.project_file, project_file_for(dataset.root))):
        yield from (file.with_name(file.name + suffix) for suffix in ("", *SQLITE_SUFFIXES))


def _identity(path: str | Path) -> tuple[int, ...]:
    """The same for every name of one ordinary file, and empty for anything else."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path takes longer than this call
    except OSError:
        return ()
    # Some disks give every file the number 0, so the size and time are compared too.
    identity = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
    return identity if stat.S_ISREG(status.st_mode) else ()


def _files_read(dataset: Dataset) -> Iterator[str | Path]:
    for file in dataset.imported.files:
        yield from (file, f"{file}{partial_rows.SUFFIX}")
    yield from dataset.imported.outside


def _files_searched(dataset: Dataset) -> Iterator[str]:
    """Wherever labels are looked for. Those that were not chosen this time are labels still."""
    for folder in [dataset.root, *map(Path, dataset.imported.outside)]:
        if folder.is_dir():
            yield from (f"{folder}{os.sep}{name}" for name in list_files(folder).others)


def _may_hold_labels(file: Path, dataset: Dataset) -> bool:
    if not could_be_read(file.name) or is_own_result(dataset.root, file):
        return False
    if file.suffix.lower() not in TABLE_SUFFIXES or "class" in file.name.lower():
        return True
    index = ImageIndex(dataset.root, dataset.names)
    try:
        grid = grid_in(read_sheet(file, index.knows, squeeze=True), index)
    except UnreadableFile as error:
        return not isinstance(error, HoldsNoTags)  # a damaged table may yet be mended
    return bool(image_choices(grid.columns, index))


def _would_be_sidecar(file: Path, dataset: Dataset) -> bool:
    if file.suffix.lower() not in SIDECAR_SUFFIXES or not file.is_relative_to(dataset.root):
        return False
    name = file.relative_to(dataset.root).as_posix()
    return ImageIndex(dataset.root, dataset.names).exactly(stem_of(name)) != MISSING
