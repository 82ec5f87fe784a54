"""Several tags in one piece of text."""

import ast
import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import repeat
from operator import contains

WHOLE = ""  # the separator of a column that holds one tag in each cell
SEPARATORS = {"|": "|", ";": ";", "line": "\n", ",": ",", "/": "/", "space": " ", "none": WHOLE}
# What data frames and spreadsheets write for a missing value.
MISSING_VALUES = frozenset({"nan", "NaN", "N/A", "n/a", "#N/A", "NULL", "null", "<NA>"})
ERROR_VALUES = frozenset({"#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"})
_SMALL_WORDS = frozenset({"a", "A", "an", "the", "The", "of", "on", "in", "with", "is", "are"})

_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_ITEM = re.compile(rf"{_QUOTED}|-?\d++(?:\.\d*+)?", re.DOTALL)
_LIST = re.compile(rf"[\[({{]\s*+(?:(?:{_ITEM.pattern})[\s,]*+)*+[\])}}]", re.DOTALL)
OBJECT = re.compile(r"""\[?\s*\{\s*(["']).*?\1\s*:""")  # how one begins, or a list of them
_BARE_LIST = re.compile(r"\[[^\[\]|;]*+]")  # [cat, dog], as Java and Spark print a list


def clean_tag(text: str) -> str:
    """The spelling under which a tag is kept."""
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\xa0", " ")).strip()


def split_tags(cell: str, separator: str) -> list[str]:
    """A JSON or Python list is read as one, whatever the separator."""
    cell = cell.strip()
    if is_list(cell):
        pieces = [_unquote(item) for item in _ITEM.findall(cell)]
    elif separator == "," and _BARE_LIST.fullmatch(cell):
        pieces = cell[1:-1].split(",")
    else:
        pieces = cell.split(separator) if separator else [cell]
    return list(filter(None, map(str.strip, pieces)))


def tag_spans(cell: str, separator: str) -> list[tuple[int, int, str]]:
    """The tags of a table's cell, each with where it starts and ends there."""
    if is_list(text := cell.strip()):
        items = ((*item.span(), _unquote(item[0]).strip()) for item in _ITEM.finditer(cell))
        return [item for item in items if item[2]]
    start, end = 0, len(cell)
    if separator == "," and _BARE_LIST.fullmatch(text):
        start, end = cell.index("[") + 1, cell.rindex("]")
    marks = re.escape(separator) + r"\r\n"
    tag = rf"[^\s{marks}](?:[^{marks}]*[^\s{marks}])?" if separator else r"(?s)\S(?:.*\S)?"
    return [(*found.span(), found[0]) for found in re.compile(tag).finditer(cell, start, end)]


def separator_name(separator: str) -> str:
    """As `--tag-separator` takes it."""
    return next(name for name, mark in SEPARATORS.items() if mark == separator)


def join_tags(tags: Sequence[str]) -> str:
    """Joined by `|`, or as a JSON list where that would not split back into the same tags."""
    joined = "|".join(tags)
    return joined if split_tags(joined, "|") == list(tags) else json.dumps(tags, ensure_ascii=False)


def likely_separators(cells: Iterable[str], plural: bool = True) -> list[str]:
    """What separates the tags in a column: one answer, or two if only a person can tell.

    `plural` is whether the column's heading promises several tags.
    """
    # Lists and objects have their own commas.
    texts = set(map(str.strip, cells))
    distinct = texts - {t for t in texts if t[:1] in "[({" and (not t or _is_structured(t))}
    if distinct and all(map(_BARE_LIST.fullmatch, distinct)):
        return [","]
    counts = {mark: sum(map(contains, distinct, repeat(mark))) for mark in "|;\n,"}
    if 0 < counts["\n"] < counts[","]:  # a long list is wrapped, unless its commas are in names
        lines = (line for cell in distinct for line in cell.splitlines() if "," in line)
        counts["\n"] *= all(map(is_one_name, lines))
    # One stray semicolon does not outvote a column of commas.
    mark = next((mark for mark, count in counts.items() if 10 * count > max(counts.values())), "")
    if mark == "," and _commas_are_in_names(distinct):
        return [WHOLE]
    if not mark and _slashes_join_tags(distinct):
        return ["/", WHOLE]  # `car/truck` may still be a class for those who could not tell
    return [mark] if mark else _judge_spaces(distinct, plural)


def is_one_name(text: str) -> bool:
    """Whether it has the shape of "Paris, France" or "Curie, Marie"."""
    pieces = text.split(", ")
    return len(pieces) == 2 and all(piece[:1].isupper() for piece in pieces)


def are_sentences(texts: Collection[str]) -> bool:
    """Whether most of them are prose, whose words recur as tags do."""

    def is_sentence(words: list[str]) -> bool:
        is_stopped = len(words) > 3 and words[0][0].isupper() and words[-1][-1] in ".!?"
        return is_stopped or (len(words) > 3 and not _SMALL_WORDS.isdisjoint(words))

    return 2 * sum(is_sentence(text.split()) for text in texts) > len(texts)


def _commas_are_in_names(cells: set[str]) -> bool:
    """Real tags turn up alone, or on either side of a comma. Parts of a name do not."""
    pairs = [cell for cell in cells if "," in cell]
    if len(pairs) == len(cells) or not all(map(is_one_name, pairs)):
        return False
    firsts, seconds = map(set, zip(*(pair.split(", ") for pair in pairs), strict=True))
    return not (firsts & seconds or (firsts | seconds) & cells)


def _slashes_join_tags(cells: set[str]) -> bool:
    """Whether several cells have slashes, mostly between words that are also cells alone."""
    joined = [cell for cell in cells if "/" in cell]
    words = [word.strip() for cell in joined for word in cell.split("/")]
    return len(joined) > 1 and 2 * sum(word in cells for word in words) > len(words)


def _judge_spaces(cells: set[str], plural: bool) -> list[str]:
    """Tags recur in many combinations. The words of "traffic light" seldom do."""
    spaced = [cell for cell in cells if " " in cell]
    words = [word for cell in spaced for word in cell.split()]
    if not words or are_sentences(cells):
        return [WHOLE]
    uses = Counter(word for cell in cells for word in set(cell.split()))
    recurring = sum(uses[word] > 1 for word in words) / len(words)
    coded = sum("_" in word or word.isdigit() for word in uses) / len(uses)
    # Those who write `blue_sky` keep the space for between tags.
    joined = 2 * sum("_" in cell for cell in spaced) > len(spaced) > 1
    if len(uses) < len(cells) or coded > 0.5 or joined or recurring == 1:
        return [" "]
    if recurring > 0.5:
        return [" "] if plural else [WHOLE, " "]
    has_single_words = any(" " not in cell for cell in cells)
    lengthy = sum(cell.count(" ") > 1 for cell in cells) > len(cells) / 2
    return [" ", WHOLE] if plural and (lengthy or not has_single_words) else [WHOLE]


def is_list(cell: str) -> bool:
    # "(1)" is more likely a tag than a tuple.
    return (
        cell[:1] in "[({"
        and bool(_LIST.fullmatch(cell))
        and (cell[0] == "[" or "'" in cell or '"' in cell)
    )


def _is_structured(cell: str) -> bool:
    return is_list(cell) or bool(OBJECT.match(cell))


def _unquote(item: str) -> str:
    if "\\" not in item:
        return item[1:-1] if item[0] in "'\"" else item
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(item) if item[0] == '"' else ast.literal_eval(item)
    except (ValueError, SyntaxError):
        return item[1:-1]
