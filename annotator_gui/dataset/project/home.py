"""Where a dataset's project file lives: inside its folder, unless that is read-only."""

import hashlib
import os
import sqlite3
import stat
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.dataset.project.database import reading
from annotator_gui.errors import UserError
from annotator_gui.locations import data_folder, replacing

SAMPLE = 20
PROJECT_FILE = Path(".annotator", "project.sqlite")  # from the dataset's folder


def project_file_for(root: Path) -> Path:
    """The file that holds the dataset's edits, or that the first edit will make."""
    inside, outside = _inside(root), _outside(root)
    if outside.exists():
        return outside
    if inside.exists():
        return inside
    return _left_behind(root) or (inside if may_write(root) else outside)


def make_writable(dataset: Dataset) -> None:
    """Call before a write. If a read-only folder came with a project, carry on in a copy."""
    root, file = dataset.root, dataset.project_file
    if dataset.journal.revision and not file.exists():
        raise replaced(file)
    # An unmounted drive leaves an empty folder behind.
    if not any(
        dataset.path(row).exists() for row in range(0, len(dataset), len(dataset) // SAMPLE + 1)
    ):
        raise UserError(f"The images in {root} are gone. Open the folder again where it now is.")
    if file != _inside(root):
        return
    if not file.exists() and not _takes_files(file.parent):
        dataset.project_file = _outside(root)
    elif file.exists() and not (may_write(root) and may_write(file) and _takes_files(file.parent)):
        outside = _outside(root)
        if not outside.exists():
            with (
                reading(file) as original,
                replacing(outside) as draft,
                closing(sqlite3.connect(draft)) as copy,
            ):
                original.backup(copy)
        dataset.project_file = outside


def replaced(file: Path) -> UserError:
    return UserError(
        f"The project file {file} has been moved or replaced. "
        "Put it back, or open the dataset again."
    )


def _inside(root: Path) -> Path:
    return root / PROJECT_FILE


def _outside(root: Path) -> Path:
    key = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    return data_folder("projects") / f"{root.name[:40]}-{key}.sqlite"


def _takes_files(folder: Path) -> bool:
    """Windows calls every folder writable, so only trying tells."""
    try:
        folder.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except PermissionError:
        return False
    except OSError:
        pass  # the write will name the cause
    return not folder.exists() or may_write(folder)


def may_write(path: Path) -> bool:
    # The system lets root write anywhere, but a folder without write bits was meant to be left be.
    write_bits = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & write_bits)


def _left_behind(root: Path) -> Path | None:
    """The project of a read-only dataset that has since been moved here."""
    for file in sorted(data_folder("projects").glob("[!.]*.sqlite")):
        with suppress(UserError), reading(file) as database:
            (was,) = database.execute("SELECT root FROM project").fetchone()
            if was == os.fsencode(root.resolve()):
                return file
            if was is None or Path(os.fsdecode(was)).exists():
                continue
            sample = database.execute(
                "SELECT name, digest FROM images WHERE digest != '' LIMIT ?", (SAMPLE,)
            ).fetchall()
            found = fingerprints([root / os.fsdecode(name) for name, _ in sample])
            same = sum(digest == now for (_, digest), now in zip(sample, found, strict=True))
            if same > len(sample) / 2:
                return file
    return None
