"""Replacing label files, so that the project knows what they say wherever that is cut short.

Every new file is first written beside its target. The project then notes what is about to happen,
and each draft takes its target's place. A draft that is gone shows that its file was replaced.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import Timeout

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.savers.corrections import Rewritten
from annotator_gui.dataset.outputs.writing import real_path, write_draft
from annotator_gui.dataset.project import Editor, sources
from annotator_gui.dataset.project.results import keep_contents
from annotator_gui.dataset.snapshot import Snapshot
from annotator_gui.errors import UserError
from annotator_gui.progress import Progress

LOCK_WAIT = 60  # seconds
_SIDECAR_DRAFT = re.compile(r"\.[0-9a-f]{32}\.(txt|caption|xmp|json)")


@dataclass
class Rewriting:
    dataset: Dataset
    source: list[str]  # as `sources.source_of` gives it
    files: dict[Path, Rewritten] = field(default_factory=dict)
    # What the source will say, by row. With none, the project is not told.
    after: list[Snapshot] = field(default_factory=list)
    worth_keeping: list[Path] = field(default_factory=list)  # as in `Corrections`
    source_version: int | None = None  # the project's, if `files` are right only for that

    def carry_out(self, copy_of: Callable[[Path], Path | None], progress: Progress) -> None:
        """`copy_of` says where to keep what a file held, if anywhere."""
        self._drafts = {file: _draft_for(file) for file in self.files}
        self._replaced, self._is_noted = 0, False
        try:
            with self._alone():
                self._write(copy_of, progress)
        except OSError as error:
            name = Path(error.filename2 or error.filename or "the files")
            name = next((file for file, draft in self._drafts.items() if draft == name), name)
            raise UserError(f"Cannot write {name}: {error.strerror}. {self._stop}") from error
        except UserError:
            raise
        except BaseException as interruption:
            interruption.add_note(self._stop)
            raise

    @property
    def _stop(self) -> str:
        if not self._replaced:
            return "No file was changed."
        done = f"{self._replaced:,} of {len(self.files):,} files"
        return f"It stopped after {done}. Do it again to finish."

    def _write(self, copy_of: Callable[[Path], Path | None], progress: Progress) -> None:
        self._close_earlier_write()
        try:
            self._stage(copy_of, progress)
            self._note_what_is_coming()
            progress.stage("Replacing files", len(self.files))
            self._replace(progress)
        finally:
            if self._is_noted:  # first, since until then the drafts are the evidence
                with (editor := Editor(self.dataset)).transaction() as (database, _):
                    is_whole = self._replaced == len(self.files)
                    sources.finish_writing(database, self.dataset.root, is_whole)
                editor.refresh()
            for draft in list(self._drafts.values())[self._replaced :]:
                draft.unlink(missing_ok=True)

    def _replace(self, progress: Progress) -> None:
        for file, draft in self._drafts.items():
            try:
                draft.replace(real_path(file))
            finally:  # an interruption may come just after it
                self._replaced += not draft.exists()
            progress.advance()

    def _close_earlier_write(self) -> None:
        """One that was killed has left drafts, and perhaps a note."""
        if self.after:
            with Editor(self.dataset).transaction() as (database, _):
                if self.source_version not in (None, self.dataset.journal.source_version):
                    raise UserError("Another window or command has just saved: try again.")
                left = sources.finish_writing(database, self.dataset.root)
            for draft in left:
                draft.unlink(missing_ok=True)
        if any("/*." in name for name in self.source):
            for folder in {draft.parent for draft in self._drafts.values()}:
                with suppress(FileNotFoundError):
                    for name in filter(_SIDECAR_DRAFT.fullmatch, os.listdir(folder)):  # noqa: PTH208
                        (folder / name).unlink(missing_ok=True)

    def _stage(self, copy_of: Callable[[Path], Path | None], progress: Progress) -> None:
        progress.stage("Writing files", len(self.files))
        for file, (_, content, _) in self.files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_draft(self._drafts[file], real_path(file), [content])
            progress.advance()
        for file, (old, _, _) in self.files.items():
            if (file.read_bytes() if file.exists() else None) != old:
                raise UserError(f"{file} has just changed, so nothing was written: try again.")
            if old is not None and (copy := copy_of(file)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)

    def _note_what_is_coming(self) -> None:
        if not self.after:
            return
        root = self.dataset.root
        with Editor(self.dataset).transaction() as (database, ids):
            replacements = [
                sources.Replacement(
                    sources.name_in(root, file),
                    sources.name_in(root, self._drafts[file]),
                    sources.digest_of(old),
                    ids[rows].tolist(),
                )
                for file, (old, _, rows) in self.files.items()
            ]
            after = [snapshot.renumbered(ids) for snapshot in self.after]
            keep_contents(
                database,
                (
                    (self.files[f].old or b"", self.files[f].new)
                    for f in self.worth_keeping
                    if f in self.files
                ),
            )
            sources.begin_writing(database, self.source, after, replacements)
        self._is_noted = True

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            lock = self.after and sources.write_lock(self.dataset.project_file).acquire(LOCK_WAIT)
        except Timeout:
            raise UserError("Another window or command is still saving this dataset.") from None
        with lock or nullcontext():
            yield


def _draft_for(file: Path) -> Path:
    """Always the same hidden name, so that the next run uses up what a killed one has left."""
    file = real_path(file)
    return file.with_name(
        f".{hashlib.sha256(os.fsencode(file.name)).hexdigest()[:32]}{file.suffix}"
    )
