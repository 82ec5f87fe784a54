"""The one way to change labels: each step is on the disk before anyone sees it."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.journal_state import Played
from annotator_gui.dataset.project import identity, steps
from annotator_gui.dataset.project.database import WAIT_SECONDS, reading, version_of, writing
from annotator_gui.dataset.project.edits import Edit, ImageEdit, rows_of, union
from annotator_gui.dataset.project.home import make_writable, replaced
from annotator_gui.dataset.project.playback import play, replay
from annotator_gui.dataset.project.recording import record_images
from annotator_gui.dataset.project.reversible import Undo, in_reverse
from annotator_gui.dataset.project.spelling_out import spelt_out
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress

# A step on more images than this leaves reading their files to `record_images`.
FEW_IMAGES = 8


@dataclass(frozen=True)
class Change:
    rows: np.ndarray  # the images that were touched, ascending
    vocabulary: bool  # the columns are not what they were, so any row may look different
    name: str = ""  # of the step that was made, undone or redone

    def __bool__(self) -> bool:
        return bool(len(self.rows) or self.vocabulary or self.name)


class Editor:
    """Changes `dataset.labels` in place. A step that raises `UserError` has changed nothing.

    Any number of editors, in any processes, may share a project. They share one history, and each
    takes in the others' steps before it adds its own. It waits `wait` seconds for a locked file.

    With `hurried` it does not look at the files of a step on many images. Its owner must then call
    `record_images` after such a step and after the first, as the window does in the background.
    """

    def __init__(
        self, dataset: Dataset, wait: float = WAIT_SECONDS, hurried: bool = False, author: str = ""
    ) -> None:
        self.author = author  # recorded with each step
        self.dataset, self._wait, self._hurried = dataset, wait, hurried
        if len(dataset.journal.image_ids) != len(dataset):
            replay(dataset)
        # Older steps are absent until one of them is undone.
        self._played, dataset.journal.latest = dataset.journal.latest, {}
        self._unreported: list[Change] = []
        self._enrolled = False

    def apply(
        self, edits: Edit | Sequence[Edit], name: str = "Edit", progress: Progress = SILENT
    ) -> Change:
        """Make one step of any mix of edits. Edits of no images make none."""
        wanted = [
            edit.checked(len(self.dataset)) if isinstance(edit, ImageEdit) else edit
            for edit in ([edits] if isinstance(edits, Edit) else edits)
        ]
        wanted = [edit for edit in wanted if not isinstance(edit, ImageEdit) or len(edit.rows)]
        if not wanted:
            return self.report()
        dataset, journal, rows = self.dataset, self.dataset.journal, rows_of(wanted)
        make_writable(dataset)
        is_bulk, is_first = len(rows) > FEW_IMAGES, not self._enrolled
        described = [] if is_bulk else _describe_with_copies(dataset, rows)
        if not (is_bulk and self._hurried):
            _refuse_changed_files(dataset, rows)
        undos: list[Undo] = []
        stored: list[Edit] = []
        try:
            with writing(dataset.project_file, self._wait) as database:
                self._catch_up(database)
                tags = dataset.labels.tags
                ids = journal.image_ids if self._enrolled else identity.enrol(database, dataset)
                identity.store(database, ids, described)
                for edit in wanted:
                    for part in spelt_out(edit, dataset.labels):
                        undos.append(part.apply(dataset))
                        stored.append(part)
                step = steps.append(database, name, self.author, stored, ids)
                version = _next_revision(database)
        except BaseException:
            in_reverse(undos)()
            raise
        if not self._enrolled:
            journal.image_ids, self._enrolled = ids, True
            journal.last_image_id = int(ids.max(initial=journal.last_image_id))
        journal.project, journal.revision = version
        rows = rows_of(stored)
        journal.touched[rows] = True
        self._push(step, Played(in_reverse(undos), rows, dataset.labels.tags is not tags))
        journal.unverified = []  # the user has been told, and the record is about to be renewed
        if (is_bulk or is_first) and not self._hurried:
            # The step is made. If this fails, the next opening says what it could not check.
            with suppress(UserError):
                record_images(dataset, progress)
        return self.report(name)

    def undo(self, count: int = 1) -> Change:
        """Take back the latest steps, whoever made them. False if there are none."""
        return self._travel(-count)

    def redo(self, count: int = 1) -> Change:
        return self._travel(count)

    def withdraw(self, count: int) -> Change:
        """As `undo`, for steps that were never meant: they cannot be redone."""
        return self._travel(-count, steps.ABANDONED)

    def refresh(self) -> Change:
        """Take in what other windows and commands have done. Cheap, and false, if nothing."""
        with reading(self.dataset.project_file, self._wait) as database:
            self._catch_up(database)
        return self.report()

    def report(self, name: str = "") -> Change:
        """All that has changed since the last report. The methods above end with one."""
        changes, self._unreported = self._unreported, []
        rows = union([change.rows for change in changes])
        return Change(rows, any(change.vocabulary for change in changes), name)

    def history(self) -> list[steps.Step]:
        with reading(self.dataset.project_file, self._wait) as database:
            return steps.history(database)

    def redoable(self) -> int:
        """How many undone steps the next edit would leave behind."""
        with reading(self.dataset.project_file, self._wait) as database:
            return len(steps.ids(database, steps.UNDONE))

    def _travel(self, count: int, undone_as: str = steps.UNDONE) -> Change:
        dataset, journal = self.dataset, self.dataset.journal
        if count == 0 or not (journal.steps if count < 0 else self.redoable()):
            return self.report()
        make_writable(dataset)
        with writing(dataset.project_file, self._wait) as database:
            if version_of(database) != (journal.project, journal.revision):
                raise UserError(
                    "Another window or command has just edited this dataset: try again."
                )
            if count < 0:
                moved, state = journal.steps[count:], undone_as
            else:
                moved, state = steps.ids(database, steps.UNDONE)[:count], steps.DONE
            steps.set_state(database, moved, state)
            name = steps.name_of(database, moved[0]) if len(moved) == 1 else f"{len(moved)} steps"
            _next_revision(database)
        with reading(dataset.project_file, self._wait) as database:
            self._catch_up(database)
        return self.report(name)

    def _catch_up(self, database: sqlite3.Connection) -> None:
        """Bring the labels to the steps that the file says are in effect."""
        dataset, journal = self.dataset, self.dataset.journal
        project, revision = version_of(database)
        if (project, revision) == (journal.project, journal.revision):
            return
        if journal.revision and (project != journal.project or revision < journal.revision):
            raise replaced(dataset.project_file)
        identity.adopt(database, dataset)
        wanted = steps.ids(database, steps.DONE)
        shared = len(set(wanted).intersection(journal.steps))  # they can only share a beginning
        arriving = list(steps.load(database, wanted[shared:], journal.image_ids))
        if any(step not in self._played for step in journal.steps[shared:]):
            self._learn_to_undo(database)
        while len(journal.steps) > shared:
            played = self._played.pop(journal.steps.pop())
            played.undo()
            self._unreported.append(Change(played.rows, played.vocabulary))
        for step, edits in zip(wanted[shared:], arriving, strict=True):
            self._push(step, play(dataset, edits))
        journal.project, journal.revision = project, revision

    def _learn_to_undo(self, database: sqlite3.Connection) -> None:
        """Play every step again from the imported labels, which ends where it began."""
        dataset, journal = self.dataset, self.dataset.journal
        done, unreported = journal.steps, list(self._unreported)
        loaded = list(steps.load(database, done, journal.image_ids))
        ids = dataset.labels.vocabulary.ids
        vars(dataset.labels).update(vars(dataset.imported.labels.copy()))
        journal.steps, journal.renames, journal.marks = [], [], set()
        for step, edits in zip(done, loaded, strict=True):
            self._push(step, play(dataset, edits))
        renumbered = not np.array_equal(ids, dataset.labels.vocabulary.ids)
        self._unreported = [*unreported, Change(np.zeros(0, int), vocabulary=renumbered)]

    def _push(self, step: int, played: Played) -> None:
        self.dataset.journal.steps.append(step)
        self._played[step] = played
        self._unreported.append(Change(played.rows, played.vocabulary))


def _describe_with_copies(dataset: Dataset, rows: np.ndarray) -> list[identity.Description]:
    alike = np.flatnonzero(identity.possible_copies(dataset, rows))
    read = alike if len(alike) <= FEW_IMAGES else rows
    return identity.describe(dataset, read, np.isin(read, rows))


def _refuse_changed_files(dataset: Dataset, rows: np.ndarray) -> None:
    if changed := [dataset.names[row] for row in identity.changed_since_opening(dataset, rows)]:
        raise UserError(
            f"{some_of(changed)} changed on disk after the dataset was opened, so the edit might "
            "go to another picture. Nothing was changed: open the dataset again."
        )


def _next_revision(database: sqlite3.Connection) -> tuple[str, int]:
    database.execute("UPDATE project SET revision = revision + 1")
    return version_of(database)
