"""Making the labels: the project's start, its steps, and whatever is new in the label files."""

import sqlite3
from dataclasses import replace

import numpy as np

from annotator_gui.dataset.boxes import Boxes
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.journal_state import JournalState
from annotator_gui.dataset.project import (
    former_tags,
    identity,
    matching,
    snapshots,
    sources,
    steps,
)
from annotator_gui.dataset.project.carrying_over import play, unplaced_edits
from annotator_gui.dataset.project.database import check_integrity, reading, version_of
from annotator_gui.dataset.project.differences import conflicts, pending_renames, spoken_for
from annotator_gui.dataset.project.edits import Edit
from annotator_gui.dataset.project.format_one import FormatOne, noted_tags
from annotator_gui.dataset.project.taking_in import present_reading, take_in
from annotator_gui.dataset.renames import followed
from annotator_gui.dataset.snapshot import Snapshot
from annotator_gui.errors import Problem
from annotator_gui.progress import SILENT, Progress

# So many steps can be undone at once after opening. To go further, the editor plays them all again.
READY_TO_UNDO = 200


def replay(dataset: Dataset, progress: Progress = SILENT, read_after: int | None = None) -> None:
    """Make `dataset.labels` anew. It writes nothing.

    `read_after` is the `sources.version_before_reading` of the dataset's label files.
    """
    journal = dataset.journal = JournalState()
    with reading(dataset.project_file) as database:
        check_integrity(database)
        journal.read_after = sources.version(database) if read_after is None else read_after
    matching.match(dataset, progress)
    with reading(dataset.project_file) as database:
        rebuild(database, dataset, progress)
        said = _said_of_renamed(database, dataset)
        unrecorded = identity.lacking(database, journal.image_ids, "ifnull(digest, imported)")
    follow_boxes(dataset)
    _report_unrecorded(dataset, np.flatnonzero(unrecorded & journal.touched).tolist())
    dataset.problems[:0] = [*matching.tags_left_behind(dataset, said), *unplaced_edits(dataset)]
    if journal.overruled:
        answers = counted(journal.overruled, "answer")
        cause = f"changed {answers} that you had saved; if that was a slip, undo and save again"
        dataset.problems.append(Problem(dataset.imported.place, cause))
    dataset.problems += [conflict.problem(dataset) for conflict in conflicts(dataset)]


def rebuild(database: sqlite3.Connection, dataset: Dataset, progress: Progress = SILENT) -> None:
    """The part of `replay` that follows the matching of images."""
    journal = dataset.journal
    identity.adopt(database, dataset)
    journal.project, journal.revision = version_of(database)
    in_effect = steps.in_effect(database)
    done = dict(zip(in_effect, steps.load(database, in_effect, journal.image_ids), strict=True))
    journal.touched = np.zeros(len(dataset), bool)
    if key := sources.start_key(database):
        stored = snapshots.load(database, key)
        if stored.labels.is_identical(dataset.imported.labels):  # so one copy will do
            stored = replace(stored, labels=dataset.imported.labels)
        row_of = snapshots.rows_by_id(database, journal.image_ids)
        journal.start, journal.is_start_stored = stored.renumbered(row_of), True
        former_tags.restore(sources.former_tags(database), journal, row_of)
        play_from_start(dataset, done, READY_TO_UNDO)
        follow_sources(database, dataset, {key: stored})
    else:
        journal.start = present_reading(dataset)
        journal.baseline, journal.is_baseline_stored = [journal.start], False
        journal.source_version = sources.version(database)
        earlier = FormatOne(database, dataset, done, progress) if steps.history(database) else None
        if earlier:
            earlier.find_start()
        play_from_start(dataset, done, READY_TO_UNDO)
        if earlier:
            earlier.note_disputes()


def play_from_start(dataset: Dataset, done: dict[int, list[Edit]], undoable: int) -> None:
    """The labels change in place, since views and models hold on to them."""
    journal = dataset.journal
    start, everything = (
        journal.start or Snapshot.of(dataset.imported.labels),
        np.arange(len(dataset)),
    )
    labels = spoken_for([start], everything, (), start.labels.vocabulary)
    labels.add_tags(dataset.given_tags)
    vars(dataset.labels).update(vars(labels))
    journal.steps, journal.renames, journal.marks = list(done), [], set()
    journal.played, journal.pending = {}, {}
    journal.vouched = np.zeros(len(dataset), bool)
    for step, edits in done.items():
        journal.played[step] = play(dataset, edits)
        if len(journal.played) > undoable:
            del journal.played[next(iter(journal.played))]


def follow_sources(
    database: sqlite3.Connection, dataset: Dataset, loaded: dict[int, Snapshot] | None = None
) -> None:
    """Take the project's baseline, and merge the dataset's reading unless that is the older."""
    journal, source = dataset.journal, sources.source_read(dataset.root, dataset.imported)
    journal.source_version, journal.is_baseline_stored = sources.version(database), True
    known, in_use = sources.baseline(database, dataset, source, loaded), None
    if not sources.is_same(source, other := sources.in_use(database)):
        in_use = sources.baseline(database, dataset, other, loaded)
    if journal.read_after == journal.source_version:
        take_in(dataset, known, in_use)
    else:
        journal.baseline = known or in_use or []


def follow_boxes(dataset: Dataset) -> None:
    """Give the boxes the ids that their tags have among the labels."""
    imported, start = dataset.imported, dataset.journal.start
    if not (len(boxes := imported.boxes) and start) or start.labels is imported.labels:
        return
    first, now, pending = (
        start.labels.vocabulary,
        dataset.labels.vocabulary,
        pending_renames(dataset),
    )

    def id_of(tag: str) -> int:
        if tag in first and not dataset.journal.baseline[-1].renames:
            return first.ids[first.column(tag)]
        name = followed(tag, pending)
        return now.ids[now.column(name)] if name and name in now else -1

    ids = np.array(list(map(id_of, imported.labels.tags)), np.int32)[boxes.tag_ids]
    imported.boxes = Boxes(boxes.rows[ids >= 0], ids[ids >= 0], boxes.sides[ids >= 0])


def _said_of_renamed(database: sqlite3.Connection, dataset: Dataset) -> dict[int, list[str]]:
    if not (renamed := dataset.journal.former_names):
        return {}
    said = noted_tags(database, dataset.journal.image_ids)
    for snapshot in sources.baseline(database, dataset, sources.in_use(database)):
        places = snapshot.places_of(rows := np.array(list(renamed))).tolist()
        pairs = zip(rows.tolist(), places, strict=True)
        said |= {row: sorted(snapshot.labels.tags_of(at)) for row, at in pairs if at >= 0}
    return {row: said[row] for row in sorted(renamed) if row in said}


def _report_unrecorded(dataset: Dataset, rows: list[int]) -> None:
    """These have edits, but the program ended before it had noted their content."""
    if rows:
        dataset.journal.unverified = sorted({*dataset.journal.unverified, *rows})
        cause = (
            f"the content of {counted(len(rows), 'edited image')} was never noted, so the edits go "
            f"by name: check them if files were renamed since {identity.UNTIL_SETTLED}"
        )
        dataset.problems.insert(0, Problem(some_of([dataset.names[row] for row in rows]), cause))
