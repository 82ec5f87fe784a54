"""What a field means in a filter: `camera:roof`, `rating:>=4`, `date:2024-06`."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

import numpy as np

from annotator_gui.dataset.field_catalog import FieldCatalog, FieldSource
from annotator_gui.dataset.field_types import PLACEHOLDERS, typed
from annotator_gui.dataset.fields import Field, FieldType
from annotator_gui.dataset.query import COMPARISONS, Term, TermKind, name_key, quote, quote_field

ANY = "*"
MOST_FIELDS_OFFERED = 3
LONGEST_CELL = 40  # characters, in a message
MOST_NUMBERS_OFFERED = 12
_WHOLE_WORDS, _LAST_FOLDERS = r"(?<![^\W_]){}(?![^\W_])", "/{}$"
_FIGURES = re.compile(r"[-+]?[0-9][0-9.,:/T -]*")  # a number or a date, in any local form
_PERIOD = re.compile(r"[0-9]{4}(-[0-9]{2}(-[0-9]{2}([T ][0-9]{2}(:[0-9]{2}){0,2})?)?)?")


class FieldTerms:
    """A kind of term for each field, besides the filter's own, whose names are `taken`."""

    def __init__(
        self, catalog: FieldCatalog, taken: Collection[str], get: Callable[[FieldSource], Field]
    ) -> None:
        self._catalog, self._taken, self._get = catalog, taken, get

    def key(self, source: FieldSource) -> str:
        """The `Term.field` by which a field is offered."""
        key = name_key(source.name)
        return name_key(source.full_name) if key in self._taken else key

    def term(self, source: FieldSource, condition: str) -> str:
        """The text of a term, from what follows its colon."""
        return f"{quote_field(self.key(source))}:{condition}"

    def kinds(self) -> dict[str, TermKind]:
        offered = {}
        aliases: dict[str, TermKind] = {}
        for source in self._catalog:
            kind = partial(
                TermKind,
                self.term(source, ANY),
                source.meaning,
                partial(self._select, source),
                partial(self._offers, source),
                compares=True,
                numeric=False,
            )
            offered[self.key(source)] = kind()
            aliases.setdefault(name_key(source.full_name), kind(offered=False))
        return offered | {key: kind for key, kind in aliases.items() if key not in offered}

    def _select(self, source: FieldSource, term: Term) -> np.ndarray:
        if term.text and term.comparison:
            raise term.mistake(f"Give a value or a comparison, as in {self.term(source, '>3')}.")
        field = self._get(source)
        if term.text == ANY:
            return field.where(np.ones(len(field.values), bool))
        if not len(field.values):
            raise term.mistake(f"No image has the field {source.name!r}.{self._instead(term)}")
        if field.type is not FieldType.TEXT:
            return field.where(_in_range(term, field))
        return field.where(_texts(term, field.values.tolist(), source))

    def _instead(self, term: Term) -> str:
        """A sentence that names the fields which hold such values as the term asks for, or ""."""
        wanted = (term.text or term.bound).partition("..")[0]
        types = [FieldType.DATE] * bool(_PERIOD.fullmatch(wanted))
        types.append(FieldType.TEXT if typed([wanted]) is None else FieldType.NUMBER)
        fields = [(s, self._catalog.at_hand(s)) for s in self._catalog if s.is_column]
        for kind in types:
            if fitting := [s for s, f in fields if f and len(f.values) and f.type is kind]:
                terms = [
                    self.term(s, term.comparison + quote(term.text or term.bound)) for s in fitting
                ]
                return f" Did you mean {' or '.join(terms[:MOST_FIELDS_OFFERED])}?"
        return ""

    def _offers(self, source: FieldSource) -> Sequence[str]:
        if (field := self._catalog.at_hand(source)) is None:
            return ()
        if field.type is FieldType.DATE:
            return np.unique(field.values.astype("datetime64[M]")).astype(str).tolist()
        if field.type is FieldType.NUMBER:
            few = len(field.values) <= MOST_NUMBERS_OFFERED
            return [field.text(code) for code in range(len(field.values) * few)]
        texts = field.values.tolist()
        return _with_parents(texts) if source.is_folder else texts


def _in_range(term: Term, field: Field) -> np.ndarray:
    """Which of a field's numbers or dates fit a value, a range or a comparison."""
    values = field.values
    ends = partial(_period if field.type is FieldType.DATE else _point, term)
    if term.comparison not in ("", "=", "==", "!="):
        first, last = ends(term.bound)
        return COMPARISONS[term.comparison](
            values, last if term.comparison in ("<=", ">") else first
        )
    low, is_range, high = (term.text or term.bound).partition("..")
    inside = (values >= ends(low)[0]) & (values <= ends(high if is_range else low)[1])
    return ~inside if term.comparison == "!=" else inside


def _point(term: Term, text: str) -> tuple[float, float]:
    with suppress(ValueError):
        return float(text), float(text)
    raise term.mistake(f"{term.field}: takes a number, as in 4, >=4 or 2..4.")


def _period(term: Term, text: str) -> tuple[np.datetime64, np.datetime64]:
    """The first and the last second of a year, a month, a day and so on."""
    if _PERIOD.fullmatch(text):
        with suppress(ValueError):
            start = np.datetime64(text)
            return start.astype("datetime64[s]"), (start + 1).astype("datetime64[s]") - 1
    raise term.mistake(f"{term.field}: takes a date, as in 2024-06, <2024-06-15 or 2022..2024.")


def _texts(term: Term, texts: list[str], source: FieldSource) -> np.ndarray:
    """Which of a field's texts are meant. A value that no image has is a mistake, as a tag is."""
    if term.comparison not in ("", "=", "==", "!="):
        example = _odd_one_out(texts)[:LONGEST_CELL]
        raise term.mistake(
            f"{term.field}: holds text, such as {example!r}, which can only be = or != to a value."
        )
    wanted = term.text or term.bound
    wanted = wanted.strip("/") or wanted if source.is_folder else wanted
    as_tree = source.is_folder and not term.comparison
    names = _with_parents(texts) if as_tree else texts
    word = term.about(wanted)
    if not len(places := word.named_in(names)) and not (term.comparison or word.has_wildcard):
        around = _LAST_FOLDERS if as_tree else _WHOLE_WORDS
        part = re.compile(around.format(re.escape(wanted)), re.IGNORECASE)
        places = np.flatnonzero([bool(part.search(name)) for name in names])
    places = places if len(places) else word.choose(names, source.name)
    if as_tree:
        tops = tuple(f"{names[place]}/" for place in places)
        return np.array([f"{text}/".startswith(tops) for text in texts])
    return np.isin(np.arange(len(texts)), places, invert=term.comparison == "!=")


def _odd_one_out(texts: list[str]) -> str:
    """The text that is likeliest to have kept a column from being numbers or dates."""
    given = [text for text in texts if text.lower() not in PLACEHOLDERS] or texts
    wordy = (text for text in given if not _FIGURES.fullmatch(text))
    unread = (text for text in given if typed([text]) is None)
    return next(chain(wordy, unread, given))


def _with_parents(folders: list[str]) -> list[str]:
    found = level = set(folders)
    while level := {folder.rpartition("/")[0] for folder in level} - found - {""}:
        found = found | level
    return sorted(found)
