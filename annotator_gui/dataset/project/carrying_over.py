"""Playing stored edits. Those of format 1 may name former tags, for which others now stand."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.journal_state import Played, Succession, Successors
from annotator_gui.dataset.labels import IS_YES, ORIGIN, UNKNOWN, YES, Origin
from annotator_gui.dataset.project.edits import (
    AddTag,
    Answer,
    Complete,
    DeleteTag,
    Edit,
    ImageEdit,
    Mark,
    RenameTag,
    SetParent,
    SetTags,
    rows_of,
)
from annotator_gui.dataset.project.reversible import Undo, in_reverse
from annotator_gui.dataset.renames import followed
from annotator_gui.dataset.snapshot import Snapshot
from annotator_gui.errors import Problem


def play(dataset: Dataset, edits: list[Edit]) -> Played:
    tags = dataset.labels.tags
    return played(
        dataset, edits, [each.apply(dataset) for each in carried_over(edits, dataset)], tags
    )


def played(dataset: Dataset, edits: list[Edit], undos: list[Undo], tags: list[str]) -> Played:
    """For a step whose edits have been applied. `tags` are those from before it."""
    own = [edit for edit in edits if isinstance(edit, ImageEdit) and edit.is_the_users]
    dataset.journal.touched[rows_of(own)] = True
    is_moved = any(isinstance(edit, SetParent) for edit in edits)
    return Played(in_reverse(undos), rows_of(edits), dataset.labels.tags is not tags or is_moved)


def carried_over(step: list[Edit], dataset: Dataset) -> Iterator[Edit]:
    """The edits that do to the labels as they now stand what a step did when it was made.

    Apply each before taking the next, whose meaning may depend on it.
    """
    # A step that adds a tag means that very one: see `spelt_out`.
    added = {edit.tag for edit in step if isinstance(edit, AddTag)}
    for edit in step:
        is_plain = not dataset.journal.successors or getattr(edit, "tag", None) in added
        yield from [edit] if is_plain else _carried_over(edit, dataset)


def _carried_over(edit: Edit, dataset: Dataset) -> list[Edit]:
    if isinstance(edit, Complete):
        return _completion(edit, dataset)
    if isinstance(edit, RenameTag):
        target = _successors(edit.to, dataset)
        # The new name may be one that the user has typed since, unless it is garbled.
        is_old = edit.tag in dataset.journal.successors or not edit.to.isascii()
        if is_old and target and target.kind is Succession.RESPELT:
            edit = replace(edit, to=target.tags[0])
    if not isinstance(edit, Answer | Mark | RenameTag | DeleteTag):
        return [edit]
    if not ((found := _successors(edit.tag, dataset)) and found.kind.is_sure):
        return [edit]
    if isinstance(edit, Answer) and edit.state == YES:
        return _yes(edit, found, dataset)
    if found.kind is Succession.PARTS and not isinstance(edit, Mark):
        # The parts are on other images too, and nothing says which of those had the whole.
        return _withdrawal(edit, found, dataset) if isinstance(edit, Answer) else [edit]
    return [replace(edit, tag=tag) for tag in _all_of(edit.tag, found, dataset)]


def unplaced_edits(dataset: Dataset) -> list[Problem]:
    """What could not be carried over, once every step has been played."""
    journal, labels = dataset.journal, dataset.labels
    problems = []
    for name, found in sorted(journal.successors.items()):
        if (tag := _undecided(name)) not in labels.vocabulary:
            continue
        if rows := np.flatnonzero(labels.column(labels.vocabulary.column(tag), IS_YES)).tolist():
            cause = (
                f"you gave “{name}” to {counted(len(rows), 'image')}, and it may now mean "
                f"{' or '.join(found.tags[:3])}; it is kept as “{tag}” until you replace it"
            )
            problems.append(Problem(some_of([dataset.names[row] for row in rows]), cause))
    if (journal.successors or not journal.is_start_stored) and (lost := _renamed_in_vain(dataset)):
        cause = "the label files no longer give this tag, so renaming or deleting it has no effect"
        problems.append(Problem(some_of([f"“{name}”" for name in lost]), cause))
    return problems


def _renamed_in_vain(dataset: Dataset) -> list[str]:
    journal, lost = dataset.journal, []
    fate: dict[str | None, str | None] = {}  # what the later renames make of a name
    for old, new, _ in reversed(journal.renames):
        last = fate[old] = fate.get(new, new)
        found = journal.successors.get(old)
        if found and found.kind is Succession.PARTS and found.tags:
            is_lost = new not in found.tags
        else:
            is_lost = last is not None and last not in dataset.labels.vocabulary
        if is_lost:
            lost.append(old)
    return lost[::-1]


def _successors(name: str, dataset: Dataset) -> Successors | None:
    """None unless the name is a former tag's, and the user has not made a tag of it since."""
    vocabulary, journal = dataset.labels.vocabulary, dataset.journal
    if not (found := journal.successors.get(name)) or (
        name in vocabulary and name not in found.tags
    ):
        return None
    if found.kind in (Succession.PARTS, Succession.PERHAPS_PARTS):
        heirs = (followed(tag, journal.renames) for tag in found.tags)
        return found._replace(tags=tuple(filter(None, heirs)))
    living = tuple(tag for tag in found.tags if tag in vocabulary)
    return found._replace(tags=living) if living else None


def _undecided(name: str) -> str:
    """The tag that holds a yes for which there is no telling which namesake was meant."""
    return f"{name} (which?)"


def _all_of(name: str, found: Successors, dataset: Dataset) -> list[str]:
    return [*found.tags, *[_undecided(name)] * (_undecided(name) in dataset.labels.vocabulary)]


def _meant(name: str, found: Successors, row: int, dataset: Dataset) -> tuple[str, ...]:
    """The tags that a yes to a former tag gives one image."""
    if found.kind is not Succession.NAMESAKES:
        return found.tags
    start = dataset.journal.start or Snapshot.of(dataset.imported.labels)
    (place,), first = start.places_of(np.array([row])), start.labels
    had = first.tags_of(place) if place >= 0 else []
    own = {up for tag in had for up in (tag, *first.vocabulary.ancestors(tag))}
    return tuple(tag for tag in found.tags if tag in own) or (_undecided(name),)


def _yes(edit: Answer, found: Successors, dataset: Dataset) -> list[Edit]:
    if not found.tags:
        return [edit]  # a word of some program's own, which the user chose to give
    rows_of = defaultdict(list)
    for row in edit.index.tolist():
        for tag in _meant(edit.tag, found, row, dataset):
            rows_of[tag].append(row)
    edits: list[Edit] = [replace(edit, rows=rows, tag=tag) for tag, rows in rows_of.items()]
    if rows := rows_of.get(_undecided(edit.tag)):
        edits += [Answer(rows, tag, UNKNOWN) for tag in found.tags]
    return edits


def _withdrawal(edit: Answer, found: Successors, dataset: Dataset) -> list[Edit]:
    """A no to `moss ||| fern` takes what came of it, but no `moss` that was given otherwise."""
    labels, said = dataset.labels, dataset.journal.said_before
    having = [row for row in edit.index.tolist() if edit.tag in said.get(row, ())]
    edits: list[Edit] = []
    for tag in filter(labels.vocabulary.__contains__, found.tags):
        rows = np.array([row for row in having if tag not in said[row]], np.int64)
        origins = labels.at(rows, labels.vocabulary.column(tag), ORIGIN)
        edits.append(replace(edit, rows=rows[origins == Origin.IMPORTED], tag=tag))
    return edits


def _completion(edit: Complete, dataset: Dataset) -> list[Edit]:
    asked, given = edit.vocabulary or [], edit.tags if isinstance(edit, SetTags) else ()
    former = {
        name: found
        for name in dataset.journal.successors.keys() & asked
        if (found := _successors(name, dataset)) and (found.kind.is_sure or name not in given)
        if not (name in found.tags and set(found.tags).issubset(asked))  # it knew its namesakes
    }
    if not former:
        return [edit]
    each = (_all_of(n, former[n], dataset) if n in former else [n] for n in asked)
    vocabulary = list(dict.fromkeys(tag for tags in each for tag in tags))
    if not isinstance(edit, SetTags):
        return [replace(edit, vocabulary=vocabulary)]
    rows_with = defaultdict(list)
    for row in edit.index.tolist():
        meant = (_meant(n, former[n], row, dataset) if n in former else [n] for n in given)
        rows_with[tuple(tag for tags in meant for tag in tags)].append(row)
    edits: list[Edit] = []
    for tags, rows in rows_with.items():
        whole = list(dict.fromkeys([*vocabulary, *tags]))
        edits.append(replace(edit, rows=rows, tags=list(tags), vocabulary=whole))
        for name in (name for name in former if _undecided(name) in tags):
            edits += [Answer(rows, tag, UNKNOWN) for tag in former[name].tags]
    return edits
