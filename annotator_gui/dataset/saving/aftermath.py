"""What label files will say once they have been written, which becomes their baseline."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Dataset, Holds
from annotator_gui.dataset.formats.savers.corrections import CannotHold, Corrections
from annotator_gui.dataset.labels import (
    ALL,
    IS_KNOWN,
    IS_UNCONFIRMED,
    IS_YES,
    NO,
    UNKNOWN,
    YES,
    Labels,
)
from annotator_gui.dataset.project.differences import differing_yeses, rewritten_rows, spoken_for
from annotator_gui.dataset.saving.rereading import Rereading
from annotator_gui.dataset.snapshot import Snapshot
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.errors import UserError


def said_afterwards(
    corrections: Corrections, untouched: np.ndarray, rereading: Rereading
) -> list[Snapshot]:
    """`untouched` rows should have changed but will not, and so keep their old names for tags."""
    dataset, wanted = corrections.dataset, corrections.wanted.copy()
    for row, tag in (pair for pairs in corrections.withheld.values() for pair in pairs):
        wanted.set_pairs(row, wanted.vocabulary.column(tag), UNKNOWN)
    written = np.setdiff1d(corrections.rows, untouched).astype(np.int64)
    if dataset.imported.files:
        after = _read_back(corrections, wanted, untouched, rereading)
    else:
        after = _foreseen(dataset, wanted, written)
    after.rewritten[np.r_[written, rewritten_rows(dataset)]] = True
    after = replace(after, renames=tuple(dataset.journal.renames))
    return [after.without(untouched)]


def said_by_export(dataset: Dataset, rows: np.ndarray, format_: str) -> Snapshot:
    written = dataset.labels.take(rows)
    if format_ not in ("csv", "jsonl"):
        written.fill(np.arange(len(rows)), ALL, IS_UNCONFIRMED, UNKNOWN)
    if format_ in ("txt", "xmp"):
        written = as_lists(written)
    labels = Labels.unlabelled(len(dataset)).in_vocabulary(written.vocabulary)
    labels.put(rows, written)
    if format_ not in ("one-hot", "jsonl"):
        labels = with_tags_in_use(labels)
    listed = np.isin(np.arange(len(dataset)), rows)
    return Snapshot(np.arange(len(dataset)), labels, listed, listed, tuple(dataset.journal.renames))


def as_lists(labels: Labels) -> Labels:
    """What a list of each image's tags reads as."""
    lists = Labels.unlabelled(len(labels.complete)).in_vocabulary(labels.vocabulary)
    lists.complete[:] = labels.has_any(IS_YES)
    lists.fill(np.flatnonzero(lists.complete), ALL, ~IS_KNOWN, NO)
    rows, columns = labels.ordered_yeses()
    lists.set_pairs(rows, columns, YES)
    return lists


def with_tags_in_use(labels: Labels) -> Labels:
    """A list names no tag that no image has, but for the branches above those that some have."""
    used = [labels.tags[column] for column in np.flatnonzero(labels.count_per_tag(IS_YES))]
    tags = Vocabulary.of([]).grafted(used, labels.vocabulary)
    return labels if len(tags) == len(labels.tags) else labels.in_vocabulary(tags)


def _foreseen(dataset: Dataset, wanted: Labels, written: np.ndarray) -> Snapshot:
    """Reading 100,000 sidecars back would take longer than the save."""
    # What needs no writing has the right names already.
    said = [replace(snapshot, renames=()) for snapshot in dataset.journal.baseline]
    after = Snapshot.of(labels := spoken_for(said, np.arange(len(dataset)), (), wanted.vocabulary))
    entries, holds = wanted.take(written), dataset.imported.holds
    new = entries if Holds.NOES in holds else as_lists(entries)
    new.splits[:] = entries.splits if Holds.SPLITS in holds else labels.splits[written]
    new.excluded[:] = False
    labels.put(written, new)
    for snapshot in dataset.journal.baseline:
        after.listed[snapshot.rows] = snapshot.listed
    after.listed[written] = True
    return after if Holds.NOES in holds else replace(after, labels=with_tags_in_use(labels))


def _read_back(
    corrections: Corrections, wanted: Labels, untouched: np.ndarray, rereading: Rereading
) -> Snapshot:
    """With the real reader, which also proves that the files will be understood."""
    dataset = corrections.dataset
    imported = dataset.imported
    with tempfile.TemporaryDirectory() as scratch:
        drafts = {f: Path(scratch, f"{n}{f.suffix}") for n, f in enumerate(corrections.files)}
        for file, draft in drafts.items():
            draft.write_bytes(corrections.files[file].new)
        try:
            imported = rereading.with_stand_ins(drafts).imported if drafts else imported
        except UserError as error:
            raise _misread(dataset, str(error)) from error
    wrong = differing_yeses(imported.labels, wanted)
    wrong[untouched] = False
    if wrong.any():
        row = int(wrong.argmax())
        tags = ", ".join(f"“{tag}”" for tag in imported.labels.tags_of(row)) or "no tags"
        raise _misread(dataset, f"{dataset.names[row]} would have {tags}.")
    if Holds.NOES in dataset.imported.holds and Holds.NOES not in imported.holds:
        corrections.remarks.append("No cell will say no any more, so a blank will look like one.")
    after = Snapshot.of(imported.labels)
    after.listed[imported.unlisted_rows] = False
    return after


def _misread(dataset: Dataset, how: str) -> CannotHold:
    return CannotHold(
        f"With the edits, {dataset.imported.place} would be misread, so nothing was "
        f"saved: {how} The edits are safe in the project. Export them to pass them on."
    )
