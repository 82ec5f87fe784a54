"""CSV, TSV and xlsx: tag lists, a column for each tag, or a row for each image and tag."""

import re
from collections.abc import Iterator

from annotator_gui.dataset.formats import partial_rows
from annotator_gui.dataset.formats.columns import (
    BOOKKEEPING,
    CAPTION,
    IMAGE,
    METADATA,
    PARTIAL,
    SCORE,
    TAGS,
    Column,
    Table,
    key_of,
    table_in,
)
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.own_results import are_result_headings
from annotator_gui.dataset.formats.reading import LabelSource, Reading
from annotator_gui.dataset.formats.search import DECOY, HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_of_file
from annotator_gui.dataset.formats.table_layouts import (
    CHANGES_HEADINGS,
    ONE_HOT_HEADINGS,
    read_lists,
    read_one_hot,
)
from annotator_gui.dataset.formats.tag_lists import SEPARATORS, WHOLE, likely_separators

_TABLE_AS_TEXT = re.compile(r"(label|tag|annot|train|val|test)[^/]*$", re.IGNORECASE)
_SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()}
_SCORES = "it holds a model's scores, which are given with --predictions"


def read(search: Search) -> Iterator[Reading]:
    names = [name for name in search.files(".csv", ".tsv", ".xlsx") if not DECOY.search(name)]
    names += [
        n for n in search.files(".txt") if _TABLE_AS_TEXT.search(n) and not search.is_sidecar(n)
    ]
    # A file that the user gave, and that no other reader knows, can only be a table.
    for name in dict.fromkeys([*names, *filter(search.has, search.named)]):
        with search.trying(name):
            sheet = search.sheet(name)
            search.take(name)
            if sheet.faults and len(sheet.rows) <= 1:
                line, fault = next(iter(sheet.faults.items()))
                raise UnreadableFile(f"it has no rows that can be used (line {line}: {fault})")
            table = table_in(sheet, search.index, search.source.image_column)
            for reading in readings_of(table, name, search.source):
                for line, fault in sheet.faults.items():
                    reading.report(line, f"skipped: {fault}")
                _restore_noes(search, table, reading)
                yield reading


def _restore_noes(search: Search, table: Table, reading: Reading) -> None:
    """From the file that our own export of tag lists leaves beside the table."""
    name = reading.place + partial_rows.SUFFIX
    if table.labelled and not reading.vocabulary and (search.root / name).is_file():
        rows = zip(table.image.cells, table.labelled.cells, strict=True)
        partial = {image for image, word in rows if word.strip().lower() == PARTIAL}
        with search.trying(name, "the noes of an export"):
            partial_rows.restore(search.json(name), reading.entries, partial)


def readings_of(table: Table, name: str, asked: LabelSource) -> Iterator[Reading]:
    """Each way in which the table may be meant. Those that differ are put to the user."""
    if not table.lines:
        raise HoldsNoTags("it has headings, but no rows")
    headings = tuple(column.heading.lower() for column in table.columns)
    if set(CHANGES_HEADINGS) <= set(headings) and headings[:3] != ONE_HOT_HEADINGS:
        raise HoldsNoTags("it holds a colleague's changes, which are taken in by an import")
    if are_result_headings(headings) and not asked.tag_columns:
        raise HoldsNoTags(_SCORES)
    is_ours = headings[:3] == ONE_HOT_HEADINGS and all(c.holds_answers for c in table.columns[3:4])
    if asked.tag_columns:
        choices, guessed = [list(map(table.find, asked.tag_columns))], False
    elif is_ours:
        choices, guessed = [[c for c in table.columns[3:] if c.holds_answers]], False
    else:
        choices, guessed = _tag_columns(table)
    split = split_of_file(name)
    for chosen in choices:
        # Saying nothing where there is no doubt lets `train.csv` join `test.csv`.
        columns = tuple(column.heading for column in chosen) if len(choices) > 1 else ()
        if is_ours or _is_one_hot(chosen):
            how = LabelSource(tag_columns=columns)
            reading = Reading("a column for each tag", name, split=split, how=how, guessed=guessed)
            read_one_hot(table, chosen, reading)
            yield reading
            continue
        separators = _separators(table, chosen, asked)
        for separator in separators:
            how = LabelSource(
                tag_columns=columns, separator=_SEPARATOR_NAMES[separator] if separators[1:] else ""
            )
            kind = f"the column “{chosen[0].heading}”" if guessed or columns else "tags"
            if separator == " " or how.separator:
                kind += " (split at spaces)" if separator else " (one to a cell)"
            reading = Reading(kind, name, split=split, how=how, guessed=guessed)
            read_lists(table, chosen, separator, reading)
            yield reading


def _is_one_hot(chosen: list[Column]) -> bool:
    """A lone `label` of 0s and 1s has two classes, and is not one tag called "label"."""
    if all(column.is_named(TAGS) for column in chosen):
        return (
            len(chosen) > 1
            and all(c.holds_answers for c in chosen)
            and any(c.values for c in chosen)
        )
    return all(column.holds_answers for column in chosen)


def _tag_columns(table: Table) -> tuple[list[list[Column]], bool]:
    """The sets of columns that may hold the tags, and whether that is a mere guess."""
    rest = table.others(BOOKKEEPING)
    named = [column for column in rest if column.is_named(TAGS)]
    lists = _best_lists([column for column in named if not column.holds_answers])
    answers = [column for column in rest if column.holds_answers]
    if not any(column.values for column in answers):
        answers = []
    if lists:
        # An image's `score` may be its rating, but a score for each of its tags is a prediction.
        numbers = [column for column in table.named(SCORE) if column.holds_numbers]
        scored = len(numbers) > 1 or any(column not in answers for column in numbers)
        if scored and (table.has_repeats or not key_of(lists[0][0].heading).endswith("s")):
            raise HoldsNoTags(_SCORES)
        # Beside `tags` or `labels`, columns of 0 and 1 are flags. Beside `class` they may be tags.
        is_sure = len(answers) < 2 or _is_plainly_tags(lists[0][0])
        return lists if is_sure else [*lists, answers], False
    if sum(column.holds_fractions for column in rest) > max(1, len(answers)):
        raise HoldsNoTags(_SCORES)
    if answers or named:
        return [answers or named], len(answers) == 1 and not named and len(rest) > 1
    texts = [c for c in rest if not (c.holds_numbers or c.is_named(METADATA, IMAGE))]
    if plain := [[column] for column in texts if not column.is_named(CAPTION)]:
        return plain, True
    if texts:
        advice = f"to use it all the same, give --tag-column {texts[0].heading}"
        raise HoldsNoTags(f"“{texts[0].heading}” holds captions, not tags ({advice})")
    raise HoldsNoTags("it has no column of tags")


def _is_plainly_tags(column: Column) -> bool:
    match = TAGS.fullmatch(key_of(column.heading))
    return bool(match and match["plainly"])


def _best_lists(columns: list[Column]) -> list[list[Column]]:
    """Words rather than ids, `tags` rather than `class`, and `tag1`, `tag2` together."""
    columns = [column for column in columns if not column.holds_numbers] or columns
    columns = [column for column in columns if _is_plainly_tags(column)] or columns
    families: dict[str, list[Column]] = {}
    for column in columns:
        families.setdefault(key_of(column.heading).rstrip("0123456789"), []).append(column)
    return list(families.values())


def _separators(table: Table, chosen: list[Column], asked: LabelSource) -> list[str]:
    if asked.separator:
        return [SEPARATORS[asked.separator]]
    if table.labelled:
        return ["|"]
    plural = len(chosen) == 1 and key_of(chosen[0].heading).rstrip("1").endswith("s")
    likely = likely_separators((cell for column in chosen for cell in column.values), plural)
    # Where an image has several rows or several cells, each of them is one tag.
    is_spread = not plural and (len(chosen) > 1 or table.has_repeats)
    return [WHOLE] if is_spread and likely[0] not in ("|", ";") else likely
