"""Edits that were made with a sub-folder open, and that its parent can take in."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator_gui.dataset import project
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.changes import ImportPlan, plan_import
from annotator_gui.dataset.formats.writers import changes
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.project import steps
from annotator_gui.dataset.project.database import reading, version_of
from annotator_gui.dataset.project.home import PROJECT_FILE
from annotator_gui.errors import Problem, UserError
from annotator_gui.progress import SILENT


def folders_with_edits(dataset: Dataset) -> list[str]:
    """The sub-folders whose own projects have edits that this one has not been offered."""
    folders = {name.rpartition("/")[0] for name in dataset.names}
    folders |= {above.as_posix() for folder in folders for above in Path(folder).parents}
    found = []
    for folder in sorted(folders - {"", "."}):
        if (
            file := dataset.root / folder / PROJECT_FILE
        ).is_file() and file != dataset.project_file:
            with suppress(UserError):  # opening that folder will say what is wrong
                if (version := _version(file)) and version != project.kept(dataset, _key(folder)):
                    found.append(folder)
    return found


def problem_of(dataset: Dataset, folder: str) -> Problem:
    command = f"annotator import {dataset.root} {dataset.root / folder}"
    return Problem(f"{folder}/", f"it has edits of its own: take them in with `{command}`")


def plan_taking_in(dataset: Dataset, inner: Dataset) -> ImportPlan:
    """What the sub-folder's files lack of its edits. Those that were saved are read from them."""
    if inner.root == dataset.root or not inner.root.is_relative_to(dataset.root):
        raise UserError(f"{inner.root} is neither a file of changes nor a folder in the dataset.")
    folder = inner.root.relative_to(dataset.root).as_posix()
    named = replace(inner, names=[f"{folder}/{name}" for name in inner.names])
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "changes.csv")
        changes.write(
            draft := Draft(named, np.arange(len(inner)), inner.labels, file, None, SILENT)
        )
        file.write_bytes(draft.files[file])
        return replace(plan_import(dataset, file), file=inner.root)


def note_taken_in(dataset: Dataset, root: Path) -> None:
    folder = root.relative_to(dataset.root).as_posix()
    project.keep(dataset, _key(folder), _version(root / PROJECT_FILE))


def _key(folder: str) -> str:
    return f"taken in: {folder!a}"


def _version(file: Path) -> bytes:
    """Empty if it has no edits."""
    with reading(file) as database:
        return ascii(version_of(database)).encode() if steps.ids(database, steps.DONE) else b""
