"""A grid whose images are known, and the columns with a part to play beside them."""

import re
from dataclasses import dataclass
from functools import cached_property

from annotator_gui.dataset.formats.names import ImageIndex
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.formats.search import HoldsNoTags
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.tables.columns import (
    FULL,
    NONE,
    PARTIAL,
    Column,
    column_called,
)
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.headings import LABELLED, SPLIT, key_of
from annotator_gui.dataset.formats.tables.image_columns import ImageChoice, image_choices
from annotator_gui.dataset.labels import Split

# The headings of our own exports, in which nothing needs to be guessed.
LIST_HEADINGS = ("image", "tags", "split", "labelled")
# After those come up to four more lists of tags. An export with a partial row has `unknown` or
# `no`, even if it is blank, which tells it from one that kept its noes in a file beside it.
UNKNOWN_HEADING = "unknown"  # of a partial row that is labelled as a whole: all else is no
NO_HEADING = "no"  # of any other partial row
UNCONFIRMED_HEADING = "unconfirmed"  # yeses accepted in bulk, which are not under `tags`
UNCONFIRMED_NO_HEADING = "unconfirmed_no"
EXTRA_LIST_HEADINGS = (UNKNOWN_HEADING, NO_HEADING, UNCONFIRMED_HEADING, UNCONFIRMED_NO_HEADING)
# Before a field's name, if it is one of our headings or the column `holds_answers`.
FIELD_PREFIX = "field:"
ONE_HOT_HEADINGS = ("image", "split", "labelled")
CHANGES_HEADINGS = ("image", "change", "tags", "before", "after", "origin")
SPLIT_NUMBERS = {"0": Split.TRAIN, "1": Split.VALIDATION, "2": Split.TEST}  # as CelebA has them


@dataclass
class Table(Grid):
    @property
    def image(self) -> Column:
        return self.images[0]

    def named(self, pattern: re.Pattern[str]) -> list[Column]:
        return [c for c in self.columns if c not in self.images and c.is_named(pattern)]

    def others(self, *except_named: re.Pattern[str]) -> list[Column]:
        """The columns that have no other part to play."""
        apart = (*self.images, self.split, self.labelled, *self.extra_lists.values())
        return [c for c in self.columns if c not in apart and not c.is_named(*except_named)]

    @cached_property
    def split(self) -> Column | None:
        named = self.named(SPLIT)
        return next((c for c in named if c.holds_splits or numbers_splits(c)), None)

    @cached_property
    def split_meanings(self) -> dict[str, Split]:
        """For each cell of `split` that is not blank."""
        if self.split and numbers_splits(self.split):
            return {cell: SPLIT_NUMBERS[cell.strip()] for cell in self.split.values}
        return {cell: split_named(cell) for cell in self.split.values} if self.split else {}

    @cached_property
    def labelled(self) -> Column | None:
        """Only our own exports have it."""
        words = {FULL, PARTIAL, NONE}
        known = (
            c for c in self.named(LABELLED) if words & {v.strip().lower() for v in set(c.cells)}
        )
        return next(known, None)

    @cached_property
    def extra_lists(self) -> dict[str, Column]:
        """By heading. Where each tag has a column, `no` may be a tag."""
        if not self.labelled or self.begins_with(ONE_HOT_HEADINGS):
            return {}
        return {c.heading: c for c in self.columns[::-1] if c.heading in EXTRA_LIST_HEADINGS}

    @cached_property
    def has_repeats(self) -> bool:
        """Whether images have several rows as a rule, and not by a slip."""
        return len(set(self.image.cells)) < 0.9 * len(self.lines)


def numbers_splits(column: Column) -> bool:
    """Whether it has 0, 1 and 2, and 0 for at least half. Folds would be of equal size."""
    return (
        key_of(column.heading) in ("split", "partition")
        and {cell.strip() for cell in column.values} == SPLIT_NUMBERS.keys()
        and 2 * column.values["0"] >= column.values.total()
    )


def tables_of(grid: Grid, index: ImageIndex, asked: LabelSource) -> list[Table]:
    """One for each column that may name the images. Raises `HoldsNoTags` if there is none."""
    if asked.image_column:
        choices = [ImageChoice([column_called(grid.columns, asked.image_column)])]
    elif grid.images:
        choices = [ImageChoice(grid.images)]
    elif grid.begins_with(LIST_HEADINGS) or grid.begins_with(ONE_HOT_HEADINGS):
        choices = [ImageChoice(grid.columns[:1])]
    else:
        for_tags = set(map(str.casefold, asked.tag_columns))
        rest = [column for column in grid.columns if column.heading.casefold() not in for_tags]
        choices = image_choices(rest, index)
    if not choices:
        raise HoldsNoTags("none of its columns names images: give one with --image-column")
    tables = [Table(**vars(grid)) for _ in choices]
    for table, (images, why) in zip(tables, choices, strict=True):
        table.images, table.assumed = images, [*grid.assumed, *filter(None, [why])]
    return tables
