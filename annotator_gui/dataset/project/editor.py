"""The one way to change labels: each step is on the disk before anyone sees it."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.journal_state import Played
from annotator_gui.dataset.labels import CODE, PER_IMAGE, Labels
from annotator_gui.dataset.project import former_tags, identity, playback, sources, steps
from annotator_gui.dataset.project.carrying_over import play, played
from annotator_gui.dataset.project.database import WAIT_SECONDS, reading, version_of, writing
from annotator_gui.dataset.project.differences import settled_rows
from annotator_gui.dataset.project.edits import Edit, ImageEdit, Settle, rows_of, union
from annotator_gui.dataset.project.home import make_writable, replaced
from annotator_gui.dataset.project.recording import record_images
from annotator_gui.dataset.project.reversible import Undo, in_reverse
from annotator_gui.dataset.project.spelling_out import spelt_out
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT, Progress

# A step on more images than this leaves reading their files to `record_images`.
FEW_IMAGES = 8
_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Change:
    rows: np.ndarray  # the images that were touched, ascending
    vocabulary: bool  # the columns are not what they were, so any row may look different
    name: str = ""  # of the step that was made, undone or redone
    files: bool = False  # the label files say something else than they did

    def __bool__(self) -> bool:
        return self.has_edits or self.files

    @property
    def has_edits(self) -> bool:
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
            playback.replay(dataset)
        self._unreported: list[Change] = []
        self._enrolled = self._has_edited = False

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
        is_bulk, is_first = len(rows) > FEW_IMAGES, not self._has_edited
        make_writable(dataset)
        described = [] if is_bulk else _describe_with_copies(dataset, rows)
        if not (is_bulk and self._hurried):
            _refuse_changed_files(dataset, rows)
        undos: list[Undo] = []
        stored: list[Edit] = []

        def make(edit: Edit) -> None:
            for part in spelt_out(edit, dataset):
                undos.append(part.apply(dataset))
                stored.append(part)

        try:
            with self.transaction() as (database, ids):
                tags = dataset.labels.tags
                identity.store(database, ids, described)
                for edit in wanted:
                    make(edit)
                if len(agreed := settled_rows(dataset, rows)):
                    make(Settle(agreed))
                steps.set_state(database, steps.ids(database, steps.UNDONE), steps.ABANDONED)
                step = steps.append(database, name, self.author, stored, ids)
        except BaseException:
            in_reverse(undos)()
            raise
        self._has_edited = True
        self._push(step, played(dataset, stored, undos, tags))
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

    def take_in(self, imported: Imported, read_after: int) -> Change:
        """Merge a newer reading of the label files, for the same images. It writes nothing.

        `read_after` is its `sources.version_before_reading`.
        """
        dataset, journal = self.dataset, self.dataset.journal
        with reading(dataset.project_file, self._wait) as database:
            self._catch_up(database)
            dataset.imported, journal.read_after = imported, read_after
            if journal.is_start_stored:
                self._go_back_to(len(journal.steps) - len(journal.pending), database)
                self._follow_sources(database)
            else:
                self._rebuild(database)
        playback.follow_boxes(dataset)
        return self.report()

    def report(self, name: str = "") -> Change:
        """All that has changed since the last report. The methods above end with one."""
        changes, self._unreported = self._unreported, []
        rows, files = union([each.rows for each in changes]), any(each.files for each in changes)
        return Change(rows, any(change.vocabulary for change in changes), name, files)

    def history(self) -> list[steps.Step]:
        with reading(self.dataset.project_file, self._wait) as database:
            stored = steps.history(database)
        time = datetime.fromtimestamp(self.dataset.imported.read_at, UTC)
        pending = self.dataset.journal.pending.items()
        news = [steps.Step(n, s.name, time, True) for n, s in pending if s.state == steps.DONE]
        return sorted([*stored, *news], key=lambda step: not step.done)

    def redoable(self) -> int:
        """How many undone steps the next edit would leave behind."""
        with reading(self.dataset.project_file, self._wait) as database:
            return len(steps.ids(database, steps.UNDONE))

    @contextmanager
    def transaction(self) -> Iterator[tuple[sqlite3.Connection, np.ndarray]]:
        """A write to the project, and the images' ids. It first stores what the files have said."""
        dataset, journal = self.dataset, self.dataset.journal
        make_writable(dataset)
        with writing(dataset.project_file, self._wait) as database:
            self._catch_up(database)
            ids = journal.image_ids if self._enrolled else identity.enrol(database, dataset)
            stored = {
                step: steps.append(database, name, "", edits, ids, state)
                for step, (name, state, edits) in journal.pending.items()
            }
            if not journal.is_baseline_stored:
                self._store_baseline(database, ids)
            source_version = sources.version(database)
            yield database, ids
            database.execute("UPDATE project SET revision = revision + 1")
            version = version_of(database)
        if not self._enrolled:
            journal.image_ids, self._enrolled = ids, True
            journal.last_image_id = int(ids.max(initial=journal.last_image_id))
        journal.project, journal.revision = version
        if stored:
            journal.steps = [stored.get(step, step) for step in journal.steps]
            journal.played = {stored.get(step, step): p for step, p in journal.played.items()}
        if not journal.is_baseline_stored:
            journal.read_after = source_version
        journal.pending, journal.overruled, journal.source_version = {}, 0, source_version
        journal.is_start_stored = journal.is_baseline_stored = True

    def _store_baseline(self, database: sqlite3.Connection, ids: np.ndarray) -> None:
        dataset, journal = self.dataset, self.dataset.journal
        known = {}
        if journal.start and not journal.is_start_stored:
            former = former_tags.as_text(journal, ids)
            known[journal.start] = sources.store_start(database, journal.start, former, ids)
        said = [known.get(each) or each.renumbered(ids) for each in journal.baseline]
        source = sources.source_read(dataset.root, dataset.imported)
        sources.remember(database, dataset.root, source, said)

    def _travel(self, count: int, undone_as: str = steps.UNDONE) -> Change:
        journal = self.dataset.journal
        if count == 0 or not any(step.done == (count < 0) for step in self.history()):
            return self.report()
        seen = journal.project, journal.revision
        with self.transaction() as (database, _):
            if version_of(database) != seen:
                raise UserError(
                    "Another window or command has just edited this dataset: try again."
                )
            if count < 0:
                moved, state = steps.ids(database, steps.DONE)[count:], undone_as
            else:
                moved, state = steps.ids(database, steps.UNDONE)[:count], steps.DONE
            steps.set_state(database, moved, state)
            name = steps.name_of(database, moved[0]) if len(moved) == 1 else f"{len(moved)} steps"
        with reading(self.dataset.project_file, self._wait) as database:
            self._follow_steps(database)
        return self.report(name)

    def _catch_up(self, database: sqlite3.Connection) -> None:
        """Bring the labels to what the file says, and the baseline too."""
        dataset, journal = self.dataset, self.dataset.journal
        project, revision = version_of(database)
        has_news = sources.version(database) != journal.source_version
        if (project, revision) == (journal.project, journal.revision) and not has_news:
            return
        if journal.revision and (project != journal.project or revision < journal.revision):
            raise replaced(dataset.project_file)
        if not journal.is_start_stored:
            if revision != journal.revision:  # another editor's start takes the place of ours
                self._rebuild(database)
            journal.project = project
            return
        identity.adopt(database, dataset)
        self._follow_steps(database)
        if has_news or not journal.is_baseline_stored:
            self._follow_sources(database)
        journal.project, journal.revision = project, revision

    def _follow_steps(self, database: sqlite3.Connection) -> None:
        dataset, journal = self.dataset, self.dataset.journal
        wanted, shared = steps.in_effect(database), 0
        while (
            shared < min(len(wanted), len(journal.steps))
            and wanted[shared] == journal.steps[shared]
        ):
            shared += 1
        arriving = list(steps.load(database, wanted[shared:], journal.image_ids))
        staying = set(journal.steps[shared:]).intersection(wanted)
        self._go_back_to(shared, database, staying)
        for step, edits in zip(wanted[shared:], arriving, strict=True):
            self._push(step, play(dataset, edits), is_news=step not in staying)

    def _go_back_to(
        self, count: int, database: sqlite3.Connection, staying: Collection[int] = ()
    ) -> None:
        """Undo all but the first steps. Those that are `staying` will be played again."""
        journal = self.dataset.journal
        if any(step not in journal.played for step in journal.steps[count:]):
            self._learn_to_undo(database)
        while len(journal.steps) > count:
            (last := journal.played.pop(step := journal.steps.pop())).undo()
            self._unreported.append(
                Change(_NONE if step in staying else last.rows, last.vocabulary)
            )
        journal.pending, journal.overruled = {}, 0

    def _follow_sources(self, database: sqlite3.Connection) -> None:
        journal = self.dataset.journal
        playback.follow_sources(database, self.dataset)
        taken_in = (journal.played[step] for step in journal.pending)
        self._unreported += [Change(each.rows, each.vocabulary) for each in taken_in]
        self._unreported.append(Change(_NONE, False, files=True))

    def _rebuild(self, database: sqlite3.Connection) -> None:
        labels, before = self.dataset.labels, self.dataset.labels.copy()
        playback.rebuild(database, self.dataset)
        if same := _are_alike(labels.vocabulary, before.vocabulary):
            labels.use(before.vocabulary)
        self._unreported.append(
            Change(_differing(labels, before) if same else _NONE, not same, files=True)
        )

    def _learn_to_undo(self, database: sqlite3.Connection) -> None:
        """Play every step again from the start, which ends where it began."""
        dataset, journal = self.dataset, self.dataset.journal
        stored, vocabulary = [step for step in journal.steps if step > 0], dataset.labels.vocabulary
        done = dict(zip(stored, steps.load(database, stored, journal.image_ids), strict=True))
        done |= {step: pending.edits for step, pending in journal.pending.items()}
        playback.play_from_start(dataset, done, undoable=len(done))
        self._unreported.append(
            Change(_NONE, not _are_alike(vocabulary, dataset.labels.vocabulary))
        )

    def _push(self, step: int, done: Played, is_news: bool = True) -> None:
        self.dataset.journal.steps.append(step)
        self.dataset.journal.played[step] = done
        self._unreported.append(Change(done.rows if is_news else _NONE, done.vocabulary))


def _are_alike(one: Vocabulary, other: Vocabulary) -> bool:
    is_named_alike = (one.names, one.relations) == (other.names, other.relations)
    return is_named_alike and np.array_equal(one.ids, other.ids)


def _differing(one: Labels, other: Labels) -> np.ndarray:
    per_image = [getattr(one, name) != getattr(other, name) for name in PER_IMAGE]
    return np.flatnonzero(np.any([one.differs_from(other, CODE), *per_image], axis=0))


def _describe_with_copies(dataset: Dataset, rows: np.ndarray) -> list[identity.Description]:
    alike = np.flatnonzero(identity.possible_copies(dataset, rows))
    read = alike if len(alike) <= FEW_IMAGES else rows
    return identity.describe(dataset, read)


def _refuse_changed_files(dataset: Dataset, rows: np.ndarray) -> None:
    if changed := [dataset.names[row] for row in identity.changed_since_opening(dataset, rows)]:
        raise UserError(
            f"{some_of(changed)} changed on disk after the dataset was opened, so the edit might "
            "go to another picture. Nothing was changed: open the dataset again."
        )
