"""Which columns of a table hold the tags."""

import re
from collections import Counter
from typing import NamedTuple

from annotator_gui.dataset.formats.names import is_file_name
from annotator_gui.dataset.formats.search import HoldsNoTags
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.tables.columns import Column
from annotator_gui.dataset.formats.tables.field_cells import looks_like_date
from annotator_gui.dataset.formats.tables.headings import (
    BOOKKEEPING,
    CAPTION,
    IMAGE,
    METADATA,
    SCORE,
    SEVERAL,
    TAGS,
    is_named,
    is_plainly,
    key_of,
)
from annotator_gui.dataset.formats.tables.json_cells import tags_in_object
from annotator_gui.dataset.formats.tables.table import Table
from annotator_gui.dataset.formats.tag_lists import split_tags
from annotator_gui.dataset.labels import Split

HOLDS_SCORES = "it holds a model's scores, which are given with --predictions"
_LIST_MARK = re.compile(r"\s*[|;]\s*")


class TagChoices(NamedTuple):
    choices: list[list[Column]]  # each a set of columns that may hold the tags
    guessed: bool = False  # nothing says that any of them does
    assumed: str = ""


def tag_choices(table: Table) -> TagChoices:
    """One answer, or several if only a person can tell. Raises `HoldsNoTags` if there is none."""
    rest = table.others(BOOKKEEPING)
    named = [column for column in rest if _promises_tags(column)]
    # In JSON, the only sign may be the key of a value within an object.
    named = named or [c for c in rest if is_named(c.heading.rpartition(".")[2], TAGS)]
    named = [c for c in named if not (c.holds_fractions or _only_splits(c) or _only_files(c))]
    answers = [c for c in rest if c.holds_answers and (c.values or not c.is_named(CAPTION))]
    if not any(column.values for column in answers):
        answers = []
    if lists := [column for column in named if not column.holds_answers]:
        return _among_lists(table, lists, answers)
    if sum(column.holds_fractions for column in rest) > max(1, len(answers)):
        raise HoldsNoTags(HOLDS_SCORES)
    texts = _texts(rest)
    plain = [[column] for column in texts if not column.is_named(CAPTION)]
    # One flag among other facts says little, however many empty columns stand beside it.
    if sum(bool(c.values) for c in answers) == 1 and not named and len(rest) > len(answers):
        return TagChoices([answers, *plain], guessed=True)
    if answers or named:
        return TagChoices([answers or named])
    if plain:
        return TagChoices(plain, guessed=True)
    if texts:
        advice = f"to use it all the same, give --tag-column {texts[0].heading}"
        raise HoldsNoTags(f"“{texts[0].heading}” holds captions, not tags ({advice})")
    raise HoldsNoTags("it has no column of tags")


def is_one_hot(table: Table, chosen: list[Column]) -> bool:
    """A lone `label` of 0s and 1s has two classes, and is not one tag called "label"."""
    if not all(column.holds_answers for column in chosen):
        return False
    if chosen == table.columns[-1:] and 2 * len(table.overflow) > len(table.lines):
        return False  # one heading stands over a whole vector
    if all(column.is_named(TAGS) for column in chosen):
        return len(chosen) > 1 and any(column.values for column in chosen)
    return True


def _among_lists(table: Table, lists: list[Column], answers: list[Column]) -> TagChoices:
    words = [column for column in lists if not column.holds_numbers] or lists
    words = _without_echoes(words)
    best = _families([column for column in words if _is_plainly_tags(column)] or words)
    first = best[0][0]
    # An image's `score` may be its rating, but a score for each of its tags is a prediction.
    numbers = [column for column in table.named(SCORE) if column.holds_numbers]
    scored = len(numbers) > 1 or any(column not in answers for column in numbers)
    if scored and (table.has_repeats or not first.is_named(SEVERAL)):
        raise HoldsNoTags(HOLDS_SCORES)
    taken = [column for family in best for column in family]
    if all(column.is_constant for column in taken):  # such as the name of the shop or the batch
        others = [[c] for c in _texts(table.others(BOOKKEEPING, CAPTION)) if not c.is_constant]
        others += filter(None, [answers])
        return TagChoices([*others, *best], guessed=bool(others))
    # Beside `tags` or `labels`, columns of 0 and 1 are flags. Beside `class` they may be tags.
    if sum(not column.is_constant for column in answers) > 1 and not _is_plainly_tags(first):
        return TagChoices([*best, answers])
    # A `label` may be one reviewer's verdict, with the tags under a heading of their own.
    if not (first.is_named(SEVERAL) or taken[1:] or table.has_repeats or _holds_lists(first)):
        texts = _texts(table.others(BOOKKEEPING, CAPTION))
        if rivals := [[column] for column in texts if _holds_lists(column)]:
            return TagChoices([*rivals, *best])
    loser = next((c for c in words if c not in taken and not c.is_constant), None)
    if loser and not best[1:]:
        return TagChoices(best, assumed=f"“{first.heading}” holds the tags, not “{loser.heading}”")
    return TagChoices(best)


def _promises_tags(column: Column) -> bool:
    return bool(
        column.is_named(TAGS) or column.class_names or any(map(tags_in_object, column.sample))
    )


def _is_plainly_tags(column: Column) -> bool:
    return is_plainly(column.heading, TAGS)


def _holds_lists(column: Column) -> bool:
    """Whether many of its cells join words that also come in other company."""
    joined = [cell for cell in column.sample if _LIST_MARK.search(cell)]
    uses = Counter(word for cell in set(column.sample) for word in _LIST_MARK.split(cell))
    words = [word for cell in joined for word in _LIST_MARK.split(cell)]
    return 10 * len(joined) > len(column.sample) and 2 * sum(uses[w] > 1 for w in words) > len(
        words
    )


def _only_files(column: Column) -> bool:
    """As the `label` of a dataset for segmentation has its masks."""
    return bool(column.values) and all(map(is_file_name, column.values))


def _only_splits(column: Column) -> bool:
    """Whether it says `train` here and `test` there and nothing else, under any heading."""
    splits: set[Split] = set()
    for cell in column.values:
        splits.update(map(split_named, split_tags(cell, "|")))
        if not all(splits):
            return False
    return len(splits) > 1


def _texts(columns: list[Column]) -> list[Column]:
    return [
        column
        for column in columns
        if not (column.holds_numbers or column.holds_answers or column.is_named(METADATA, IMAGE))
        and not all(looks_like_date(cell) or is_file_name(cell) for cell in column.values)
        and not _only_splits(column)
    ]


def _without_echoes(columns: list[Column]) -> list[Column]:
    """Of a list and the same words run together, as `tags` and `tag_string` are, the list."""

    def words(column: Column) -> tuple[frozenset[str], ...]:
        return tuple(frozenset(re.findall(r"\w+", cell)) for cell in column.sample)

    lists = [column for column in columns if any(cell[:1] == "[" for cell in column.sample)]
    listed = set(map(words, lists))
    return [column for column in columns if column in lists or words(column) not in listed]


def family_of(column: Column) -> str:
    return key_of(column.heading).rstrip("0123456789")


def _families(columns: list[Column]) -> list[list[Column]]:
    """`tag1` and `tag2` go together, and so do columns of which no row fills two."""
    families: dict[str, list[Column]] = {}
    for column in columns:
        families.setdefault(family_of(column), []).append(column)
    if len(families) > 1:
        filled = [[cell in column.values for cell in column.cells] for column in columns]
        if max(map(sum, zip(*filled, strict=True))) == 1:
            return [columns]
    return list(families.values())
