"""Tables in an unusual shape, put into one that has a row's image in a cell of its own."""

import re
from dataclasses import replace
from itertools import count, zip_longest

from annotator_gui.dataset.formats.names import is_file_name
from annotator_gui.dataset.formats.spreadsheet import Spreadsheet
from annotator_gui.dataset.formats.tables.columns import Column
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.wide_rows import spread
from annotator_gui.dataset.formats.tag_lists import WHOLE

_IMAGE_AND_TAG = re.compile(r"(.+?\.[A-Za-z]{3,4})_(.+)")


def transposed(sheet: Spreadsheet) -> Spreadsheet | None:
    """With a row for each column, if the images run along the top. Its `lines` count columns."""
    top, *below = list(map(spread, sheet.rows[:5])) or [[]]
    if len(top) < 3 or not below or not all(map(is_file_name, top[1:])) or is_file_name(top[0]):
        return None
    if any(is_file_name(cell) for row in below for cell in row):
        return None
    rows = [["image", *top[1:]], *map(spread, sheet.rows[1:])]
    return Spreadsheet.of(list(map(list, zip_longest(*rows, fillvalue=""))), count(1))


def with_keys_parted(grid: Grid) -> Grid:
    """Segmentation contests have a row for each `photo.jpg_cloud`, with its mask or a blank."""
    if len(grid.columns) != 2 or not all(map(_is_image_and_tag, grid.columns[0].sample)):
        return grid
    keys, values = grid.columns
    if values.holds_fractions:  # a model's
        return grid
    pairs = [
        match.groups() if (match := _IMAGE_AND_TAG.fullmatch(key)) else (key, "")
        for key in keys.cells
    ]
    image, tags = Column("image", [i for i, _ in pairs]), Column("tag", [t for _, t in pairs])
    columns, assumed = [image, tags], [f"“{keys.heading}” is an image and a tag"]
    if values.says_yes and values.holds_answers:
        columns.append(Column("present", values.cells))
    else:
        rows = zip(tags.cells, values.cells, strict=True)
        tags.cells = [tag if value in values.values else "[]" for tag, value in rows]
        assumed.append(f"a blank under “{values.heading}” means no")
    grid.unwritable = "an image and a tag share a cell"
    return replace(grid, columns=columns, images=[image], separator=WHOLE, assumed=assumed)


def _is_image_and_tag(cell: str) -> bool:
    match = _IMAGE_AND_TAG.fullmatch(cell)
    return bool(match and is_file_name(match[1]) and not is_file_name(cell))
