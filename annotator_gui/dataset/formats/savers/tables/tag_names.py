"""How a table of lists writes a tag: by its name, or by its number in a list of the classes."""

from collections.abc import Sequence

import numpy as np

from annotator_gui.dataset.formats.layout import Key
from annotator_gui.dataset.formats.savers.tables.label_table import LabelTable
from annotator_gui.dataset.formats.savers.tables.records import Unwritable
from annotator_gui.dataset.formats.tables.columns import number_in
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.labels import IS_YES


class TagNames:
    """Where the list of all tags is in the same file, it is kept in step with the `rows`."""

    def __init__(self, table: LabelTable, rows: list[int]) -> None:
        self._old = new = table.layout.class_names
        if declared := table.layout.storage.vocabulary:
            names = _updated(declared, table, rows)
            table.records.vocabulary = None if names == declared else names
            new = dict.fromkeys(self._old, names)
        self._numbers = {
            key: {clean_tag(name): str(n) for n, name in reversed(list(enumerate(names)))}
            for key, names in new.items()
        }

    def known(self, key: Key, texts: list[str]) -> list[str]:
        """A cell's tags, or none if it has the negative number of a label that is withheld."""
        if key in self._old and any((number_in(text) or 0) < 0 for text in texts):
            if texts[1:]:
                raise Unwritable("a negative class number hides the labels")
            return []
        return texts

    def tag_of(self, key: Key, text: str) -> str:
        names, number = self._old.get(key, ()), number_in(text) if key in self._old else None
        return (number in range(len(names)) and names[int(number or 0)]) or text

    def text_of(self, key: Key, tag: str) -> str | None:
        if not self._numbers:
            return tag
        return self._numbers.get(key, next(iter(self._numbers.values()))).get(tag)


def _updated(declared: Sequence[str], table: LabelTable, rows: list[int]) -> list[str]:
    tags = list(map(clean_tag, declared))
    present = {tag for tag in tags if table.heir_of(tag) == tag}
    names = []
    for name, tag in zip(declared, tags, strict=True):
        heir = table.heir_of(tag)
        if heir and heir not in present:
            present.add(heir)
            names.append(heir)
        elif heir == tag or table.layout.class_names:  # the classes after it keep their numbers
            names.append(name)
    uses = table.wanted.count_per_tag(IS_YES, np.array(rows, int)).tolist()
    listed = present | table.inherited_tags
    return names + [
        t for t, n in zip(table.wanted.tags, uses, strict=True) if n and t not in listed
    ]
