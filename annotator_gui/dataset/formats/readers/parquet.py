"""Parquet, as Hugging Face's `metadata.parquet` and data frames have it, read as a table."""

from collections.abc import Iterator

from annotator_gui.dataset.formats.layout import Storage
from annotator_gui.dataset.formats.packed import PACKED
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.search import DECOY, HoldsNoTags, Search
from annotator_gui.dataset.formats.tables.class_names import class_names_near
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.readings import readings_of


def read(search: Search) -> Iterator[Reading]:
    for name in search.files(".parquet"):
        if name in search.named or not DECOY.search(name):
            with search.trying(name, "Parquet"):
                search.take(name)
                yield from readings_of(_grid(name, search), name, search)


def _grid(name: str, search: Search) -> Grid:
    from annotator_gui.dataset.formats import parquet_files
    from annotator_gui.dataset.formats.tables.arrow_columns import columns_in

    tag_keys = [*search.source.tag_columns, *class_names_near(search, name)]
    with parquet_files.opened(search.path(name)) as file:
        columns = columns_in(file, tag_keys, search.progress)
        pictures = parquet_files.picture_columns(file.schema_arrow)
    # A class number may pass for the name of `7.jpg`.
    names = [cell for c in columns if not c.holds_numbers for cell in set(c.sample)]
    if pictures and not (search.source.image_column or any(map(search.index.knows, names))):
        raise HoldsNoTags(PACKED)
    rows = len(columns[0].cells) if columns else 0
    places = [f"{name}, row {number}" for number in range(1, rows + 1)]
    return Grid(columns, places, storage=Storage(range(rows), spells_names=not pictures))
