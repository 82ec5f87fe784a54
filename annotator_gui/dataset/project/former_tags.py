"""Which of today's tags stand for a name in the journal that the label files no longer give.

Release 1 read some files otherwise, and its projects do not say what it read. The answer is stored
with the start that such a project gains.
"""

import json
import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.captions import COMMA, parse_tags
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.journal_state import JournalState, Succession, Successors
from annotator_gui.dataset.project.edits import AddTag, Complete, Edit, RenameTag
from annotator_gui.dataset.project.identity import imported_tags
from annotator_gui.dataset.vocabulary import LEVEL_MARK

# Around a tag: a weight with its brackets, as in `(fern:1.2)`, or what is left of a JSON list.
_WRAPPED = re.compile(
    r"""[\s\[{("']*+(?:\w+"\s*:[\s\["]*+)?(.+?)(?::\s*-?\d*\.\d+)?[\s\]})"']*""", re.DOTALL
)
LONGEST_WRAPPED = 200  # characters


def as_text(journal: JournalState, image_ids: np.ndarray) -> str:
    successors = {name: (kind.name, tags) for name, (kind, tags) in journal.successors.items()}
    return json.dumps(
        [successors, [(int(image_ids[r]), t) for r, t in journal.said_before.items()]]
    )


def restore(text: str, journal: JournalState, row_of: np.ndarray) -> None:
    """The reverse of `as_text`."""
    successors, said = json.loads(text)
    journal.successors = {
        name: Successors(Succession[kind], tuple(tags)) for name, (kind, tags) in successors.items()
    }
    journal.said_before = {int(row_of[image]): tags for image, tags in said}


def trace_former_tags(
    dataset: Dataset, steps: Iterable[list[Edit]], file_said: dict[int, list[str]]
) -> None:
    """Fill in the journal's `successors` and `said_before`.

    Where they explain all that a label file seems to have changed, the row leaves `file_said`.
    """
    journal, vocabulary = dataset.journal, dataset.imported.labels.vocabulary
    rows = list(file_said)
    says = dict(zip(rows, map(set, imported_tags(dataset, rows)), strict=True))
    names = _named_in(steps).union(*file_said.values())
    tracer = _Tracer(dataset, file_said, says)
    traced = {name: tracer.successors(name) for name in names}
    journal.successors = {name: found for name, found in traced.items() if found}
    for row, now in says.items():
        said = file_said[row]
        expected, above = set(), {up for tag in now for up in vocabulary.ancestors(tag)}
        for name in said:
            found = journal.successors.get(name)
            if found and found.kind is Succession.NAMESAKES:
                expected |= (now | above).intersection(found.tags) or {name}
            else:
                expected.update(found.tags if found and found.kind.is_sure else [name])
        if not journal.successors.keys().isdisjoint(said):
            journal.said_before[row] = said
        # The levels above a keyword were once tags of its image.
        if now <= expected <= now | above:
            del file_said[row]


def _named_in(steps: Iterable[list[Edit]]) -> set[str]:
    """The tags that the steps name, but for those which the user added before any other use."""
    names: set[str] = set()
    own, vocabularies = set(), set()
    for edit in (edit for edits in steps for edit in edits):
        if isinstance(edit, AddTag) and edit.tag not in names:
            own.add(edit.tag)
        elif isinstance(edit, Complete) and id(edit.vocabulary) not in vocabularies:
            vocabularies.add(id(edit.vocabulary))  # many steps share one
            names.update(edit.vocabulary or ())
        elif tag := getattr(edit, "tag", ""):
            names.update([tag, edit.to] if isinstance(edit, RenameTag) else [tag])
    return names - own


def _words(name: str) -> tuple[str, ...]:
    """What a list that was taken for one tag falls into."""
    pieces = re.split("[;|,]", name)
    return tuple(filter(None, map(str.strip, pieces if pieces[1:] else name.split())))


class _Tracer:
    """`says` has the tags that the label files now give each row of `file_said`."""

    def __init__(
        self, dataset: Dataset, file_said: dict[int, list[str]], says: dict[int, set[str]]
    ) -> None:
        self._imported, self._vocabulary = dataset.imported, dataset.imported.labels.vocabulary
        self._bookkeeping = set(dataset.imported.bookkeeping)
        # One tag may have several words too, so only an image can show that they were parted.
        self._seen_split = {
            name
            for row, said in file_said.items()
            for name in said
            if says[row].issuperset(_words(name)) and not set(said).issuperset(_words(name))
        }

    def successors(self, name: str) -> Successors | None:
        if len(namesakes := self._in_tree.get(name, [])) > 1:
            return Successors(Succession.NAMESAKES, tuple(namesakes))
        if name in self._vocabulary:
            return None
        if namesakes:
            return Successors(Succession.RESPELT, tuple(namesakes))
        if (tag := clean_tag(self._imported.class_numbers.get(name, ""))) in self._vocabulary:
            return Successors(Succession.RESPELT, (tag,))
        if not name.isascii() and name in self._once_garbled:
            return Successors(Succession.RESPELT, (self._once_garbled[name],))
        if name in self._bookkeeping:
            return Successors(Succession.PARTS, ())
        parts = tuple(map(self._unwrapped, [name] if COMMA in name else parse_tags(name)))
        if parts and all(map(self._vocabulary.__contains__, parts)):
            return Successors(Succession.PARTS, parts)
        if (words := _words(name)) and all(map(self._vocabulary.__contains__, words)):
            kind = Succession.PARTS if name in self._seen_split else Succession.PERHAPS_PARTS
            return Successors(kind, words)
        return None

    def _unwrapped(self, text: str) -> str:
        if text in self._vocabulary or len(text) > LONGEST_WRAPPED:
            return text
        match = _WRAPPED.fullmatch(text)
        return match[1] if match else text

    @cached_property
    def _in_tree(self) -> dict[str, list[str]]:
        """The tags of a tree, by their last level and by their whole path."""
        found: dict[str, list[str]] = {}
        for tag in self._vocabulary.names if self._vocabulary.relations else ():
            path = self._vocabulary.path(tag)
            for name in {path[-1], LEVEL_MARK.join(path)}:
                found.setdefault(name, []).append(tag)
        return found

    @cached_property
    def _once_garbled(self) -> dict[str, str]:
        """Each tag by how it looks in Windows-1252, which all legacy text was once taken for."""
        if not (code_page := self._imported.encoding):
            return {}
        return {
            clean_tag(tag.encode(code_page, "replace").decode("cp1252", "replace")): tag
            for tag in self._vocabulary.names
        }
