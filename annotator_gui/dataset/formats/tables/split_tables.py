"""A table that holds only the splits, beside the one that holds the tags."""

import re
from collections.abc import Sequence

from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.reading import LabelSource, Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_of_file
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.headings import BOOKKEEPING
from annotator_gui.dataset.formats.tables.rows import splits_of
from annotator_gui.dataset.formats.tables.table import SPLIT_NUMBERS, Table, tables_of
from annotator_gui.dataset.labels import Split

_ABOUT_SPLITS = re.compile(r"(split|partition)[^/]*$", re.IGNORECASE)


def split_table(grid: Grid, name: str, search: Search) -> Table | None:
    """The grid as a table of splits, or as the list of one split's images, if it is either."""
    if len(grid.columns) > 3 or not grid.lines:
        return None
    if not grid.has_headings and len(grid.columns) == 2:
        second = grid.columns[1]
        # `train_split.txt` has the classes of one split.
        is_meant = _ABOUT_SPLITS.search(name) and not split_of_file(name.rpartition("/")[2])
        if (is_meant and len(second.values) <= len(SPLIT_NUMBERS)) or (
            second.holds_splits and len(second.values) > 1
        ):
            second.heading = "split"
    try:
        table = tables_of(grid, search.index, LabelSource())[0]
    except HoldsNoTags:
        return None
    rest = table.others(BOOKKEEPING)
    if [column.heading for column in rest] == ["split"]:
        raise HoldsNoTags("it gives splits as 0 and 1, without saying which is for training")
    return table if not rest and (table.split or split_of_file(name)) else None


def apply_split_tables(
    search: Search, tables: dict[str, Table], readings: Sequence[Reading]
) -> bool:
    """Whether the tables, by their files' names, gave splits to entries that had none."""
    said = Reading("splits", "")
    splits: dict[int, Split] = {}
    for name, table in tables.items():
        said.place, own = name, split_of_file(name)
        said.assumed += table.assumed
        cells = table.image.cells
        rows = search.index.match(cells, folder_of(name), [own] * len(cells))
        for row, split in zip(rows, splits_of(table, said), strict=True):
            if row >= 0 and (split := split if table.split else own):
                # `trainval.txt` lists the validation images too, so the held-out split wins.
                splits[row] = max(split, splits.get(row, split))
    if len(set(splits.values())) < 2:  # one list divides nothing
        return False
    for reading in readings:
        reading.assumed += said.assumed
        reading.problems += said.problems
        names = [entry.image for entry in reading.entries]
        rows = search.index.match(names, folder_of(reading.place), [reading.split] * len(names))
        for entry, row in zip(reading.entries, rows, strict=True):
            if entry.split is None:
                entry.split = splits.get(row)
    return bool(readings)
