"""The annotation benchmarks' own layouts, in which a word list gives each tag a number.

Corel5k has rows of an image and its words' numbers. Its later versions, IAPR TC-12, ESP Game and
NUS-WIDE have a list of images and a matrix of 0s and 1s with a row for each.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

import numpy as np

from annotator_gui.dataset.formats.files import UnreadableFile, read_lines
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.splits import split_of_file
from annotator_gui.dataset.formats.tables.class_lists import numbered_names
from annotator_gui.dataset.formats.tables.layouts import entry_of

_WORDS = re.compile(r"(words|vocab|dictionary|concepts|classes)[^/]*$", re.IGNORECASE)
_LIST = re.compile(r"(list|images|files|names)[^/]*$", re.IGNORECASE)
_MATRIX_ROW = re.compile(r"[01](?:[\s,]++[01])++[\s,]*")
_INDEX_ROW = re.compile(r"\S+(?:\s++\d++)*")


def read(search: Search) -> Iterator[Reading]:
    wanted = [name for name in search.files(".txt", "") if not search.is_sidecar(name)]
    for member in {name.rpartition("/")[0]: name for name in wanted}.values():
        files = [name for name in search.beside(member) if _is_plain(name, search)]
        if not (words := [name for name in files if _WORDS.search(name)]):
            continue
        lists = [name for name in files if _LIST.search(name) and name not in words]
        # To give the word list is to give every file that uses it.
        everything = not search.named or not set(search.named).isdisjoint(words + lists)
        for name in files:
            if name not in words + lists and (everything or name in search.named):
                with search.trying(name):
                    if reading := _reading(search, name, _nearest(name, words), lists):
                        search.take(name, *words, *lists)
                        yield reading


def _is_plain(name: str, search: Search) -> bool:
    file = name.rpartition("/")[2]
    return (file.endswith(".txt") or "." not in file) and not search.is_sidecar(name)


def _nearest(name: str, others: list[str]) -> str:
    """The companion for the same split, with the most similar name."""
    return max(
        others,
        key=lambda other: (
            split_of_file(other) == split_of_file(name),
            SequenceMatcher(None, name, other).ratio(),
        ),
    )


def _reading(search: Search, name: str, words: str, lists: list[str]) -> Reading | None:
    def lines_of(file: str) -> list[str]:
        return read_lines(search.path(file), decoder=search.decoder)

    # Words that state their own numbers belong with a table.
    if not (lines := lines_of(name)) or numbered_names(lines_of(words)):
        return None
    if lists and _MATRIX_ROW.fullmatch(lines[0]):
        reading = Reading("a 0/1 matrix", name, [], lines_of(words))
        _add_matrix(reading, lines, lines_of(_nearest(name, lists)))
    elif all(map(_INDEX_ROW.fullmatch, lines[:20])) and any(len(x.split()) > 1 for x in lines[:20]):
        reading = Reading("numbered words", name, [], lines_of(words))
        _add_index_rows(reading, [line.split() for line in lines])
    else:
        return None
    reading.split = split_of_file(name)
    return reading


def _add_matrix(reading: Reading, lines: list[str], images: list[str]) -> None:
    if len(lines) != len(images):
        raise UnreadableFile(f"it has {len(lines):,} rows for a list of {len(images):,} images")
    tags = np.array(reading.vocabulary, object)
    for image, line in zip(images, lines, strict=True):
        digits = "".join(line.replace(",", " ").split())
        if _MATRIX_ROW.fullmatch(line) and len(digits) == len(tags):
            states = np.frombuffer(digits.encode(), np.int8) - ord("0")
            reading.entries.append(entry_of(image, states, tags))
        else:
            reading.report("", f"the row of {image} is not a 0 or 1 for each of {len(tags)} words")


def _add_index_rows(reading: Reading, rows: list[list[str]]) -> None:
    # Corel5k counts from 1. A list that counts from 0 shows it by using the 0.
    first = 0 if any("0" in row[1:] for row in rows) else 1
    words = {str(number): word for number, word in enumerate(reading.vocabulary, first)}
    for image, *numbers in rows:
        tags = [words[number] for number in numbers if number in words]
        if len(tags) < len(numbers):
            reading.report("", f"{image} has a number that is not in the list of words")
        reading.entries.append(Entry(image, tags, complete=len(tags) == len(numbers) > 0))
