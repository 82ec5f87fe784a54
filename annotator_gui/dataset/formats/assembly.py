"""From readings to labels: the one place where names meet images and the data rules apply."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter, itemgetter

import numpy as np

from annotator_gui.dataset.boxes import Box, Boxes
from annotator_gui.dataset.fields import Field, Fields
from annotator_gui.dataset.formats.names import ImageIndex, folder_of
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.splits import split_of_folder
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.labels import (
    ALL,
    IS_KNOWN,
    IS_NO,
    IS_YES,
    NO,
    UNKNOWN,
    YES,
    Labels,
    Origin,
    Split,
)
from annotator_gui.dataset.listing import natural_order
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.errors import Problem, UserError

MAX_IMAGES = 10_000_000
MAX_TAGS = 1_000_000


@dataclass
class Matched:
    """A reading, cut down to the entries whose image was found."""

    reading: Reading
    entries: list[Entry]
    rows: np.ndarray  # (entries,)
    places: np.ndarray  # (entries,): where each stands among the reading's own
    strays: list[Problem]  # one for each name that led to no image, or to several


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UserError(f"The dataset has {count:,} {what}, which is over the limit of {limit:,}.")


def match(reading: Reading, index: ImageIndex) -> Matched:
    rows = index.match(
        [entry.image for entry in reading.entries],
        "" if reading.per_image else folder_of(reading.place),
        [entry.split or reading.split for entry in reading.entries],
    )
    entries = []
    strays: dict[str, Problem] = {}
    for entry, row in zip(reading.entries, rows, strict=True):
        if row >= 0:
            entries.append(entry)
        elif entry.image not in strays:
            cause = index.why_not(entry.image, row)
            strays[entry.image] = Problem(reading.locate(entry.where), cause)
    found = np.array(rows, np.intp)
    return Matched(
        reading, entries, found[found >= 0], np.flatnonzero(found >= 0), list(strays.values())
    )


def assemble(parts: Sequence[Matched], images: Sequence[str]) -> tuple[Labels, list[Problem]]:
    """With no parts, the images are unlabelled, in the splits that their folders name."""
    tags, columns = _vocabulary(parts)
    labels = Labels.unlabelled(len(images), tags)
    if parents := {tag: up for part in parts for tag, up in part.reading.parents.items()}:
        labels.use(Vocabulary.of(tags, [columns.get(parents.get(tag, ""), -1) for tag in tags]))
    for part in parts:
        _fill_complete(labels, part, columns)
    denied = _pairs(parts, "no", columns)
    stated = _pairs(parts, "yes", columns)
    labels.set_pairs(*_pairs(parts, "unknown", columns), UNKNOWN)
    labels.set_pairs(*denied, NO)
    both = np.isin(*(rows * len(tags) + tag_columns for rows, tag_columns in (stated, denied)))
    labels.set_pairs(*stated, np.where(both, UNKNOWN, YES))
    problems = []
    for row, column in dict.fromkeys(zip(stated[0][both], stated[1][both], strict=True)):
        cause = f"the labels say both yes and no to “{tags[column]}”, so it is left unknown"
        problems.append(Problem(images[row], cause))
    for part in parts:
        _fill_provenance(labels, part, columns)
    return labels, problems + _fill_splits(labels, parts, images)


def assemble_fields(parts: Sequence[Matched], images: int) -> Fields:
    """Files that share a heading, such as `train.csv` and `test.csv`, fill one field."""
    fields = {}
    for name in dict.fromkeys(name for part in parts for name in part.reading.fields):
        having = [
            (part, part.reading.fields[name]) for part in parts if name in part.reading.fields
        ]
        cells = [column[place] for part, column in having for place in part.places.tolist()]
        field = Field.of_cells(images, np.concatenate([part.rows for part, _ in having]), cells)
        if len(field.values):
            fields[name] = field
    return Fields(fields)


def assemble_boxes(parts: Sequence[Matched], vocabulary: Vocabulary) -> Boxes:
    boxes = [box for part in parts for entry in part.entries for box in entry.boxes]
    if not boxes:
        return Boxes()
    rows = np.concatenate([p.rows.repeat([len(e.boxes) for e in p.entries]) for p in parts])
    tags, *sides_by_box = (list(map(itemgetter(n), boxes)) for n in range(len(Box._fields)))
    distinct = list(set(tags))
    column_of = dict(
        zip(distinct, vocabulary.columns(map(clean_tag, distinct)).tolist(), strict=True)
    )
    columns = np.fromiter(map(column_of.__getitem__, tags), np.intp)
    order = np.argsort(rows, stable=True)
    order = order[columns[order] >= 0]
    sides = np.array(sides_by_box, np.float32).T.clip(0, 1)
    tag_ids = vocabulary.ids[columns[order]]
    return Boxes(rows[order].astype(np.int32), tag_ids.astype(np.int32), sides[order])


def _vocabulary(parts: Sequence[Matched]) -> tuple[list[str], dict[str, int]]:
    """The tags, declared ones first, and the column for each spelling in the files."""
    declared = list(chain.from_iterable(part.reading.vocabulary for part in parts))
    used: set[str] = set()
    for part in parts:
        used.update(part.reading.parents.values())
        for entry in part.entries:
            used.update(entry.yes)
            if entry.no or entry.unknown or entry.origins:
                used.update(entry.no, entry.unknown, entry.origins or ())
    check_count(len(used.union(declared)), MAX_TAGS, "tags")
    spellings = {text: clean_tag(text) for text in (*declared, *sorted(used, key=natural_order))}
    tags = list(filter(None, dict.fromkeys(spellings.values())))
    column = {tag: number for number, tag in enumerate(tags)}
    return tags, {text: column.get(tag, -1) for text, tag in spellings.items()}


def _pairs(
    parts: Sequence[Matched], answer: str, columns: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns at which the entries give one answer."""
    lists = [tags for part in parts for tags in map(attrgetter(answer), part.entries)]
    if not any(lists):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    rows = np.concatenate([np.empty(0, np.intp), *(part.rows for part in parts)])
    rows = rows.repeat(np.fromiter(map(len, lists), np.intp))
    found = np.fromiter(map(columns.__getitem__, chain.from_iterable(lists)), np.intp)
    return rows[found >= 0], found[found >= 0]


def _fill_complete(labels: Labels, part: Matched, columns: dict[str, int]) -> None:
    complete = np.fromiter(map(attrgetter("complete"), part.entries), bool)
    labels.complete[part.rows[complete]] = True
    rows = part.rows[complete | np.fromiter(map(attrgetter("denies_the_rest"), part.entries), bool)]
    # A file that declares its tags says nothing about those that only another file has.
    asked = {columns[tag] for tag in part.reading.vocabulary} - {-1}
    partly = 0 < len(asked) < len(labels.tags)
    labels.fill(rows, np.array(list(asked)) if partly else ALL, ~IS_KNOWN, NO)


def _fill_provenance(labels: Labels, part: Matched, columns: dict[str, int]) -> None:
    labels.excluded[part.rows[np.fromiter(map(attrgetter("excluded"), part.entries), bool)]] = True
    usual = np.fromiter(map(attrgetter("origin"), part.entries), np.uint8)
    for origin in np.unique(usual[usual != Origin.IMPORTED]).tolist():
        rows = part.rows[usual == origin]
        labels.fill(rows, ALL, IS_NO, NO, origin)
        places, tagged = labels.pairs(IS_YES, rows)
        labels.set_pairs(rows[places], tagged, YES, origin)
    exceptions = [
        (row, columns[tag], origin)
        for row, entry in zip(part.rows.tolist(), part.entries, strict=True)
        if entry.origins
        for tag, origin in entry.origins.items()
        if columns[tag] >= 0
    ]
    rows, tagged, origins = np.array(exceptions, np.intp).reshape(-1, 3).T
    labels.set_pairs(rows, tagged, labels.at(rows, tagged), origins)


def _fill_splits(labels: Labels, parts: Sequence[Matched], images: Sequence[str]) -> list[Problem]:
    """A stated split comes first, then the label file's name, then the image's folder."""
    splits = np.fromiter(map(split_of_folder, map(folder_of, images)), np.uint8)
    # One `val2017` on its own divides nothing, and would leave nothing to learn from.
    if len({part.reading.split for part in parts}) > 1:
        for part in parts:
            # `train.csv` may well cover `valid/` too: of two hints, the held-out one counts.
            splits[part.rows] = np.maximum(splits[part.rows], part.reading.split)
    if (splits != splits[:1]).any():
        labels.splits[:] = splits
    stated = defaultdict(set)
    for part in parts:
        for row, entry in zip(part.rows.tolist(), part.entries, strict=True):
            if entry.split is not None:
                stated[row].add(entry.split)
    labels.splits[list(stated)] = [max(said) for said in stated.values()]
    return [
        Problem(images[row], f"it is in several splits, and is counted as {max(said).word}")
        for row, said in stated.items()
        if len(said) > 1 and Split.NONE not in said
    ]
