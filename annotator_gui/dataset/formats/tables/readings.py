"""Each way in which a table may be meant. Those that differ are put to the user."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.name_groups import NameGroups, groups_among
from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.own_results import are_result_headings
from annotator_gui.dataset.formats.reading import Entry, LabelSource, Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_of_file
from annotator_gui.dataset.formats.tables import label_studio_rows, layouts
from annotator_gui.dataset.formats.tables.class_lists import name_classes
from annotator_gui.dataset.formats.tables.class_names import class_names_near
from annotator_gui.dataset.formats.tables.columns import Column, column_called
from annotator_gui.dataset.formats.tables.describing import describe_columns, describe_lists
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.headings import ANSWER, SEVERAL
from annotator_gui.dataset.formats.tables.rows import add_fields, add_rows
from annotator_gui.dataset.formats.tables.table import (
    CHANGES_HEADINGS,
    FIELD_PREFIX,
    LIST_HEADINGS,
    ONE_HOT_HEADINGS,
    Table,
    tables_of,
)
from annotator_gui.dataset.formats.tables.tag_columns import (
    HOLDS_SCORES,
    TagChoices,
    is_one_hot,
    tag_choices,
)
from annotator_gui.dataset.formats.tag_lists import (
    SEPARATORS,
    WHOLE,
    likely_separators,
    separator_name,
)

HOLDS_CHANGES = "it holds a colleague's changes, which are taken in by an import"


def readings_of(grid: Grid, place: str, search: Search) -> Iterator[Reading]:
    """`place` is the file's name. Raises `HoldsNoTags` if there is no reading."""
    if not grid.lines:
        raise HoldsNoTags("it has headings, but no rows")
    grid = label_studio_rows.tidied(grid, search.index)
    for heading, names in class_names_near(search, place).items():
        for column in grid.columns:
            if column.heading == heading and not column.class_names:
                column.class_names = names
    name_classes(grid, place, search)
    tables = tables_of(grid, search.index, search.source)
    holds_facts = not tables[1:]  # and no tags, for all that is known so far
    try:
        for table in tables:
            for reading in _readings(table, place, search):
                if tables[1:]:
                    reading.how = replace(reading.how, image_column=table.image.heading)
                    reading.kind += f" (of the images under “{table.image.heading}”)"
                holds_facts &= reading.guessed
                yield reading
    except HoldsNoTags as error:
        if holds_facts and str(error) not in (HOLDS_SCORES, HOLDS_CHANGES):
            offer_fields(tables[0], place, search)
        raise
    if holds_facts:
        offer_fields(tables[0], place, search)


def offer_fields(table: Table, place: str, search: Search) -> None:
    """Keep the table's columns, as fields for labels that come from elsewhere."""
    reading = Reading("fields", place, split=split_of_file(place))
    groups = _groups(table, place, search)
    if table.has_headings and not (groups.is_loose and table.has_repeats):
        with suppress(UnreadableFile):  # it has no row that names an image
            entries = [Entry("") for _ in table.lines]
            rows = add_rows(reading, table, entries, groups, table.overflow)
            add_fields(reading, table, rows, ())
            search.fields_only.append(reading)


def _groups(table: Table, place: str, search: Search) -> NameGroups:
    names = [name for column in table.images for name in column.cells]
    return groups_among(names, search.index, folder_of(place), split_of_file(place))


def _readings(table: Table, place: str, search: Search) -> Iterator[Reading]:
    asked, split = search.source, split_of_file(place)
    choices, guessed, assumed = _choices(table, asked)
    groups = _groups(table, place, search)
    if guessed and groups.is_loose and not asked.image_column:
        raise HoldsNoTags(
            f"“{table.image.heading}” names groups of images, but no column is called tags: "
            "give one with --tag-column"
        )
    for chosen in choices:
        # Saying nothing where there is no doubt lets `train.csv` join `test.csv`.
        columns = tuple(column.heading for column in chosen) if choices[1:] else ()
        has_columns_of_tags = _is_our_one_hot(table) or is_one_hot(table, chosen)
        separators = [WHOLE] if has_columns_of_tags else _separators(table, chosen, asked)
        for separator in separators:
            how = LabelSource(
                tag_columns=columns, separator=separator_name(separator) if separators[1:] else ""
            )
            reading = Reading("tags", place, split=split, how=how, guessed=guessed)
            reading.columns = tuple(column.heading for column in table.others())
            reading.unwritable = table.unwritable
            reading.assumed = [*table.assumed, *filter(None, [assumed])]
            if guessed and not chosen[1:]:
                reading.assumed.append(f"“{chosen[0].heading}” holds the tags")
            if has_columns_of_tags:
                _read_one_hot(reading, table, chosen, groups)
            else:
                _name_the_kind(reading, chosen[0], separator, asked)
                _read_lists(reading, table, chosen, separator, groups)
                if reading.layout:
                    reading.layout.separator_is_guessed = not asked.separator
            yield reading


def _choices(table: Table, asked: LabelSource) -> TagChoices:
    headings = tuple(column.heading.lower() for column in table.columns)
    if set(CHANGES_HEADINGS) <= set(headings) and headings[:3] != ONE_HOT_HEADINGS:
        raise HoldsNoTags(HOLDS_CHANGES)
    if asked.tag_columns:
        found = TagChoices([[column_called(table.columns, name) for name in asked.tag_columns]])
    elif are_result_headings(headings):
        raise HoldsNoTags(HOLDS_SCORES)
    elif _is_our_one_hot(table):
        tags = (c for c in table.columns[3:] if not c.heading.startswith(FIELD_PREFIX))
        found = TagChoices([[column for column in tags if column.holds_answers]])
    elif table.labelled and table.begins_with(LIST_HEADINGS):
        found = TagChoices([table.columns[1:2]])
    else:
        found = TagChoices(table.tag_choices) if table.tag_choices else tag_choices(table)
    if not asked.separator:
        return found
    if not (lists := [chosen for chosen in found.choices if not is_one_hot(table, chosen)]):
        raise HoldsNoTags("it has a column for each tag, to which --tag-separator cannot apply")
    return found._replace(choices=lists)


def _is_our_one_hot(table: Table) -> bool:
    return table.begins_with(ONE_HOT_HEADINGS) and all(c.holds_answers for c in table.columns[3:4])


def _read_one_hot(reading: Reading, table: Table, chosen: list[Column], groups: NameGroups) -> None:
    reading.kind = "a column for each tag"
    entries = layouts.entries_of_one_hot(table, chosen, reading)
    rows = add_rows(reading, table, entries, groups, table.overflow)
    add_fields(reading, table, rows, {*chosen})
    describe_columns(reading, table, chosen, rows)


def _name_the_kind(reading: Reading, first: Column, separator: str, asked: LabelSource) -> None:
    if reading.guessed or reading.how.tag_columns:
        reading.kind = f"the column “{first.heading}”"
    if separator == " " or reading.how.separator:
        marks = {" ": "spaces", "/": "slashes"}.get(separator, separator)
        reading.kind += f" (split at {marks})" if separator else " (one to a cell)"
    if separator == " " and not asked.separator:
        reading.assumed.append("spaces separate the tags")


def _read_lists(
    reading: Reading, table: Table, chosen: list[Column], separator: str, groups: NameGroups
) -> None:
    """Tags as text. An image may have several rows, and a row several cells."""
    names = chosen[0].class_names
    lists = layouts.tag_lists(table, chosen, separator)
    named_so = [] if table.labelled else table.named(ANSWER)
    answers = next((c for c in named_so if c not in chosen and c.values and c.holds_answers), None)
    if not (table.labelled or chosen[1:]) and layouts.are_vectors(lists, names):
        entries = layouts.entries_of_vectors(table, lists, names, reading)
        reading.unwritable = "each cell is a vector of 0s and 1s"
    else:
        if any(column.class_names for column in chosen):
            named = [layouts.named_lists(table, column, separator, reading) for column in chosen]
            lists = list(map(layouts.joined, zip(*named, strict=True)))
        entries = layouts.entries_of_lists(table, lists, answers, reading)
    for column in chosen:
        for entry, boxes in zip(entries, column.boxes, strict=False):
            entry.boxes = [*entry.boxes, *boxes]
    too_long = () if chosen[-1] is table.columns[-1] else table.overflow
    rows = add_rows(reading, table, entries, groups, too_long)
    add_fields(reading, table, rows, [*chosen, *filter(None, [answers])])
    describe_lists(reading, table, chosen, rows, separator, answers)


def _separators(table: Table, chosen: list[Column], asked: LabelSource) -> list[str]:
    if asked.separator:
        return [SEPARATORS[asked.separator]]
    if table.labelled or table.separator is not None:
        return ["|" if table.separator is None else table.separator]
    if chosen[0].heading.startswith("tag_string"):  # the boorus' name for tags between spaces
        return [" "]
    plural = len(chosen) == 1 and chosen[0].is_named(SEVERAL)
    likely = likely_separators((cell for column in chosen for cell in column.values), plural)
    # Where an image has several rows or several cells, each of them is one tag.
    is_spread = not plural and (len(chosen) > 1 or table.has_repeats)
    return [WHOLE] if is_spread and likely[0] not in ("|", ";") else likely
