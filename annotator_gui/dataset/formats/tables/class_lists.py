"""The names of class numbers, from a list beside the table with a number and a name to a line."""

import re
from collections import Counter
from contextlib import suppress

from annotator_gui.dataset.formats.files import MAX_SIDECAR_BYTES, UnreadableFile, read_lines
from annotator_gui.dataset.formats.names import is_file_name
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.tables.columns import Column, number_in
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.headings import TAGS

LEAST_NAMED = 0.9  # of the uses of numbers
LEAST_DISTINCT = 0.9  # of a list's names: ImageNet has two classes called crane
_CLASS_LIST = re.compile(r".*(class|label|categor|tags|words).*\.(txt|csv|tsv)", re.IGNORECASE)
_NUMBERED = re.compile(r'(\d{1,5})[\s,;:]++"?(.*?)"?')
_NUMBERS = re.compile(r"[-\d\s,;|\[\]]+")


def name_classes(grid: Grid, place: str, search: Search) -> None:
    """Give `class_names` to the columns of tags whose numbers one list explains."""
    asked = set(map(str.casefold, search.source.tag_columns))
    columns = [c for c in grid.columns if c.is_named(TAGS) or c.heading.casefold() in asked]
    if columns[1:] and all(column.holds_answers for column in columns):
        return  # a column for each tag
    lists: dict[str, dict[int, str]] | None = None
    for column in columns:
        if column.class_names or not (uses := _numbers_in(column)):
            continue
        if lists is None:
            lists = {n: _read(n, search) for n in search.companions(place, _CLASS_LIST)}
        fitting = [
            name
            for name, names in lists.items()
            if sum(uses[number] for number in names) >= LEAST_NAMED * uses.total()
        ]
        if name := _meant(fitting, f"{place.rpartition('/')[2]} {column.heading}"):
            column.class_names = [lists[name].get(n, "") for n in range(max(lists[name]) + 1)]
            search.take(name)
            grid.assumed.append(f"{name.rpartition('/')[2]} names the classes")


def numbered_names(lines: list[str]) -> dict[int, str]:
    """Empty unless each line, but for a pair of headings, has a number and a name of its own."""
    if lines and not lines[0][0].isdigit() and len(re.split(r"[,;\t]", lines[0])) <= 2:
        lines = lines[1:]
    names = {int(match[1]): match[2] for match in map(_NUMBERED.fullmatch, lines) if match}
    words = {n for n in names.values() if not (_NUMBERS.fullmatch(n) or is_file_name(n))}
    return (
        names if len(names) == len(lines) > 1 and len(words) >= LEAST_DISTINCT * len(lines) else {}
    )


def _numbers_in(column: Column) -> Counter[int]:
    """How often each class number is used, if that is all that the column has."""
    uses: Counter[int] = Counter()
    if all(map(_NUMBERS.fullmatch, column.values)):
        for cell, count in column.values.items():
            uses.update(dict.fromkeys(map(int, re.findall(r"(?<![-\d])\d{1,9}", cell)), count))
    are_vectors = uses.keys() <= {0, 1} and None in map(number_in, column.values)
    return Counter() if are_vectors else uses


def _read(name: str, search: Search) -> dict[int, str]:
    with suppress(UnreadableFile):
        return numbered_names(read_lines(search.path(name), MAX_SIDECAR_BYTES, search.decoder))
    return {}


def _meant(lists: list[str], by: str) -> str:
    """The only one, or the one that shares most words: `style_class.txt` with `style_val.csv`."""
    words = set(re.findall("[a-z]+", by.lower()))
    shared = {
        name: len(words.intersection(re.findall("[a-z]+", name.lower().rpartition("/")[2])[:-1]))
        for name in lists
    }
    best = [name for name in lists if shared[name] == max(shared.values())]
    return best[0] if len(best) == 1 else ""
