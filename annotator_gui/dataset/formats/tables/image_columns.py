"""Which column of a table names the images."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator_gui.dataset.formats.name_groups import share_in_groups
from annotator_gui.dataset.formats.names import ImageIndex, is_file_name, parts_of
from annotator_gui.dataset.formats.tables.columns import Column, counts_rows
from annotator_gui.dataset.formats.tables.headings import (
    DERIVED_PICTURE,
    IMAGE,
    ROW_NUMBER,
    TAGS,
    is_plainly,
)

CLOSE = 0.75  # of the best column's merit: another with as much is a rival
LEAST_IN_GROUPS = 0.1  # of the images
COLUMNS_FOR_GROUPS = 20  # from the left
# How far a column is trusted when its cells fit images. Any number may fit one: 7 fits `7.jpg`.
FILE_NAMES, PLAIN_HEADING, VAGUE_HEADING, NO_SIGN, DATA_FRAME_INDEX = 8, 4, 2, 1, 0.5


class ImageChoice(NamedTuple):
    columns: list[Column]  # several where a row describes several images, such as two eyes
    assumed: str = ""


def image_choices(columns: Sequence[Column], index: ImageIndex) -> list[ImageChoice]:
    """One answer, several if only a person can tell, or none if no column names images."""
    found = {column: _names_found(column, index) for column in columns}
    merit = {column: len(names) * _trust(column) for column, names in found.items() if names}
    fitting = _distinct(sorted(filter(merit.get, merit), key=merit.__getitem__, reverse=True))
    if not fitting:
        return _without_a_fit(columns, index)
    best = fitting[0]
    close = [column for column in fitting if merit[column] >= CLOSE * merit[best]]
    if not close[1:]:
        other = next((c for c in fitting[1:] if len(found[c]) >= len(found[best])), None)
        if other is None or other.is_named(ROW_NUMBER):
            return [ImageChoice([best])]
        return [ImageChoice([best], f"“{best.heading}” names the images, not “{other.heading}”")]
    everywhere = [cell for column in close for cell in column.values]
    if _trust(best) == FILE_NAMES and len(set(everywhere)) == len(everywhere):
        close.sort(key=columns.index)
        both = " and ".join(f"“{column.heading}”" for column in close)
        return [ImageChoice(close, f"a row's tags are for its images under {both}")]
    return [ImageChoice([column]) for column in close]


def _names_found(column: Column, index: ImageIndex) -> set[str]:
    return set(filter(index.knows, set(column.sample)))


def _trust(column: Column) -> float:
    if any(map(is_file_name, column.sample)):
        return VAGUE_HEADING if column.is_named(DERIVED_PICTURE) else FILE_NAMES
    if is_plainly(column.heading, IMAGE):
        return PLAIN_HEADING
    if column.is_named(IMAGE):
        return NO_SIGN if counts_rows(column.cells) else VAGUE_HEADING
    if column.holds_answers:
        return 0
    is_index = column.is_named(ROW_NUMBER) and counts_rows(column.cells)
    return DATA_FRAME_INDEX if is_index or column.is_named(TAGS) else NO_SIGN


def _distinct(columns: list[Column]) -> list[Column]:
    """Between `7` and `photos/007.jpg` there is nothing to choose."""

    def is_implied(column: Column, by: Column) -> bool:
        pairs = zip(map(parts_of, column.sample), map(parts_of, by.sample), strict=True)
        return all(one.stem.lstrip("0") == other.stem.lstrip("0") for one, other in pairs)

    kept: list[Column] = []
    for column in columns[:COLUMNS_FOR_GROUPS]:
        if not any(is_implied(column, by) for by in kept):
            kept.append(column)
    return kept


def _without_a_fit(columns: Sequence[Column], index: ImageIndex) -> list[ImageChoice]:
    """A column whose names each stand for several images, or else one whose images are missing."""
    shares = {
        column: share_in_groups(column.values, index)
        for column in columns[:COLUMNS_FOR_GROUPS]
        # A list of the classes, or of the splits, names folders too.
        if not (column.is_named(TAGS, ROW_NUMBER) or column.holds_answers or column.holds_splits)
    }
    if (most := max(shares.values(), default=0)) >= LEAST_IN_GROUPS:
        return [ImageChoice([c]) for c in _distinct([c for c in shares if shares[c] == most])]
    meant = [c for c in columns if any(map(is_file_name, c.sample)) or c.is_named(IMAGE)]
    return [ImageChoice([max(meant, key=_trust)])] if meant else []
