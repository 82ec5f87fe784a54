"""Tables that know images by an id, which a list of the images beside them turns into a name.

CUB-200 and its like have `images.txt`, and Camtrap DP has `media.csv`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.names import ImageIndex, is_file_name
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.spreadsheet import Spreadsheet
from annotator_gui.dataset.formats.tables.columns import sampled
from annotator_gui.dataset.formats.tables.grid import Grid, grid_in
from annotator_gui.dataset.formats.tables.headings import IMAGE, is_plainly, key_of

_IMAGE_LIST = re.compile(r".*(images|media|files|photos|pictures)\.(csv|tsv|txt)", re.IGNORECASE)
# In the layout that has `images.txt`, this file answers "is it a training image?"
_IS_TRAINING_FILE, _IS_TRAINING = "train_test_split.txt", {"1": "train", "0": "test"}


def put_names_for_ids(sheet: Spreadsheet, name: str, search: Search) -> list[str]:
    """What was assumed, if the ids in the rows of the file `name` were replaced."""
    if sheet.is_squeezed or not sheet.rows or _names_images(sheet, search.index):
        return []
    for other in search.companions(name, _IMAGE_LIST):
        with suppress(UnreadableFile):  # whoever reads it for its own sake will say so
            images = grid_in(search.sheet(other), search.index)
            for place, names in _references(sheet, images, search.index):
                for row in sheet.rows:
                    row[place : place + 1] = [names.get(c, c) for c in row[place : place + 1]]
                search.take(other)
                assumed = [f"{other.rpartition('/')[2]} says which image has which id"]
                if name.endswith(_IS_TRAINING_FILE) and not images.has_headings:
                    for row in sheet.rows:
                        row[-1] = _IS_TRAINING.get(row[-1], row[-1])
                    assumed.append(f"in {_IS_TRAINING_FILE}, 1 is train and 0 is test")
                return assumed
    return []


def _names_images(sheet: Spreadsheet, index: ImageIndex) -> bool:
    """A number may be a class or a count, and so shows nothing."""
    rows = sampled(sheet.rows)
    named = (
        any(is_file_name(cell) or (not cell.isdigit() and index.knows(cell)) for cell in row)
        for row in rows
    )
    return 2 * sum(named) >= len(rows)


def _references(
    sheet: Spreadsheet, images: Grid, index: ImageIndex
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each place in the sheet's rows that holds the list's ids, with the name for each id."""
    having_files = [c for c in images.columns if any(map(is_file_name, c.sample))]
    if not having_files:
        return
    files = max(having_files, key=lambda column: sum(map(index.knows, column.sample)))
    for ids in images.columns if images.has_headings else images.columns[:1]:
        place = _place_of(ids.heading, sheet.rows[0]) if images.has_headings else 0
        if place is None or ids is files or len(ids.values) < len(ids.cells):
            continue
        names = dict(zip(ids.cells, files.cells, strict=True))
        used = {cell for row in sheet.rows for cell in row[place : place + 1] if cell}
        found = list(used & names.keys())
        # With no heading to go by, a numbered list of classes would pass for a few of the images.
        whole = len(used) if images.has_headings else max(len(used), len(names))
        if 2 * len(found) > whole and not all(map(index.knows, sampled(found))):
            yield place, names


def _place_of(heading: str, headings: list[str]) -> int | None:
    """Where another table has the ids. Beside `image_id`, its `id` counts its own rows."""
    keys, key = list(map(key_of, headings)), key_of(heading)
    if key == "id":
        key = next((other for other in keys if is_plainly(other, IMAGE)), key)
    return keys.index(key) if key.endswith("id") and key in keys else None
