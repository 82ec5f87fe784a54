"""CSV, TSV and xlsx: tag lists, a column for each tag, or a row for each image and tag."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from annotator_gui.dataset.formats import partial_rows
from annotator_gui.dataset.formats.files import SMALL_FILE_BYTES, UnreadableFile
from annotator_gui.dataset.formats.names import is_file_name
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.search import DECOY, HoldsNoTags, Search
from annotator_gui.dataset.formats.spreadsheet import Spreadsheet
from annotator_gui.dataset.formats.tables.columns import PARTIAL
from annotator_gui.dataset.formats.tables.grid import Grid, grid_in
from annotator_gui.dataset.formats.tables.headings import LABELLED
from annotator_gui.dataset.formats.tables.image_ids import put_names_for_ids
from annotator_gui.dataset.formats.tables.readings import readings_of
from annotator_gui.dataset.formats.tables.reshaping import transposed, with_keys_parted
from annotator_gui.dataset.formats.tables.split_tables import apply_split_tables, split_table
from annotator_gui.dataset.formats.tables.table import NO_HEADING, UNKNOWN_HEADING, Table
from annotator_gui.dataset.formats.wording import counted

MOST_TEXTS_LOOKED_INTO = 50
_ABOUT_LABELS = re.compile(r"(label|tag|annot|attr|train|val|test)[^/]*$", re.IGNORECASE)


def read(search: Search) -> Iterator[Reading]:
    readings: list[Reading] = []
    splits: dict[str, Table] = {}
    for name in _table_files(search):
        with search.trying(name):
            sheet = search.sheet(name)
            search.take(name)
            if sheet.faults and len(sheet.rows) <= 1:
                line, fault = next(iter(sheet.faults.items()))
                raise UnreadableFile(f"it has no rows that can be used (line {line}: {fault})")
            grid, faults = _grid(sheet, name, search), sheet.faults
            del sheet  # a list for each row is most of the memory
            if table := split_table(grid, name, search):
                splits[name] = table
                continue
            for reading in readings_of(grid, name, search):
                for line, fault in faults.items():
                    reading.report(line, f"skipped: {fault}")
                if name.endswith(".txt") and not (grid.has_headings or _ABOUT_LABELS.search(name)):
                    reading.guessed = True  # it may as well list identities, sizes or landmarks
                _restore_noes(search, grid, reading)
                readings.append(reading)
    if splits and not apply_split_tables(search, splits, readings):
        for name in splits:
            with search.trying(name):
                raise HoldsNoTags("it has no column of tags")
    yield from readings


def _grid(sheet: Spreadsheet, name: str, search: Search) -> Grid:
    if turned := transposed(sheet):
        grid = grid_in(turned, search.index)
        grid.unwritable = "the images run along the top of the table"
        return replace(grid, lines=[f"{name}, column {number}" for number in grid.lines])
    assumed = put_names_for_ids(sheet, name, search)
    grid = replace(grid_in(sheet, search.index), assumed=assumed)
    if assumed and grid.storage:
        grid.storage.spells_names = False
    return with_keys_parted(grid)


def _table_files(search: Search) -> list[str]:
    names = [name for name in search.files(".csv", ".tsv", ".xlsx") if not DECOY.search(name)]
    texts = [n for n in search.files(".txt") if not (search.is_sidecar(n) or DECOY.search(n))]
    are_few = len(texts) <= MOST_TEXTS_LOOKED_INTO
    names += [n for n in texts if _ABOUT_LABELS.search(n) or (are_few and _lists_images(search, n))]
    # A file that the user gave, and that no other reader knows, can only be a table.
    return list(dict.fromkeys([*names, *filter(search.has, search.named)]))


def _lists_images(search: Search, name: str) -> bool:
    """Whether most of its first lines begin with an image's name."""
    with suppress(OSError), Path(search.path(name)).open("rb") as file:
        start = file.read(16 * SMALL_FILE_BYTES).replace(b"\0", b"").decode(errors="ignore")
        lines = [line for line in start.splitlines()[:100] if line.strip()]
        firsts = [re.split(r"[\s,;|]", line.strip())[0].strip('"') for line in lines]
        named = sum(is_file_name(first) or search.index.knows(first) for first in firsts)
        return named >= max(2, len(lines) / 2)
    return False


def _restore_noes(search: Search, grid: Grid, reading: Reading) -> None:
    """From the file that release 1's export of tag lists left beside the table."""
    labelled = next((column for column in grid.columns if column.is_named(LABELLED)), None)
    has_its_own = any(column.heading in (UNKNOWN_HEADING, NO_HEADING) for column in grid.columns)
    if not labelled or reading.vocabulary or has_its_own:
        return
    words = dict(zip(grid.lines, labelled.cells, strict=True))
    partial = {e.image for e in reading.entries if words[e.where].strip().lower() == PARTIAL}
    name = reading.place + partial_rows.SUFFIX
    if (search.root / name).is_file():
        with search.trying(name, "the noes of an export"):
            partial_rows.restore(search.json(name), reading.entries, partial)
    elif partial:
        reading.doubts.append(
            f"{name.rpartition('/')[2]} is missing, which would have the noes of "
            f"{counted(len(partial), 'partly labelled image')}: yeses alone score falsely well"
        )
