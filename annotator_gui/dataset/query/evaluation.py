"""From a query and its kinds of term to a mask of images."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotator_gui.dataset.query.syntax import AND, NOT, Query
from annotator_gui.dataset.query.terms import QueryError, Term, did_you_mean, name_key


@dataclass(frozen=True)
class TermKind:
    example: str  # "score:tiger>0.8"
    meaning: str
    select: Callable[[Term], np.ndarray]  # (images,) bool
    values: Sequence[str] | Callable[[], Sequence[str]] = ()  # offered as completions
    compares: bool = False  # whether its terms may end in a comparison
    numeric: bool = True  # whether that must be with a number
    offered: bool = True  # false for a second name of the same thing

    def offers(self) -> Sequence[str]:
        return self.values() if callable(self.values) else self.values


TermKinds = Mapping[str, TermKind]  # by name; the one named "" takes bare words


def evaluate(query: Query, fields: TermKinds, images: int) -> np.ndarray:
    """(images,) bool. Raises `QueryError` for a term that makes no sense."""
    steps = [_checked(step, fields) if isinstance(step, Term) else step for step in query.steps]
    stack = [np.ones(images, bool)]
    for step in steps:
        if isinstance(step, Term):
            stack.append(_select(step, fields))
        elif step == NOT:
            stack.append(~stack.pop())
        else:
            stack.append(stack.pop() & stack.pop() if step == AND else stack.pop() | stack.pop())
    return stack.pop()


def _select(term: Term, fields: TermKinds) -> np.ndarray:
    try:
        return fields[term.field].select(term)
    except QueryError:
        if not (tag := _tag_with_colon(term, fields)):
            raise
        return fields[""].select(tag)


def _tag_with_colon(term: Term, fields: TermKinds) -> Term | None:
    """The term as a bare word, if a tag is spelt just so: `rating:general`, `re:zero`."""
    if term.comparison or not term.field or "" not in fields:
        return None
    written = name_key(f"{term.field}:{term.text}")
    tags = (tag for tag in fields[""].offers() if ":" in tag and name_key(tag) == written)
    return next((replace(term, field="", text=tag) for tag in tags), None)


def _checked(term: Term, fields: TermKinds) -> Term:
    """The term that is meant. All are checked before any is run, since some take long."""
    if term.field not in fields:
        if tag := _tag_with_colon(term, fields):
            return tag
        # Part of a tag or path needs no quotes, unless it could be taken for a mistyped field.
        word = replace(term, field="", text=f"{term.field}:{term.text}")
        is_wordlike = not (term.comparison or (term.field.isascii() and term.field.isalpha()))
        if is_wordlike and "" in fields and fields[""].select(word).any():
            return word
        hint = did_you_mean(term.field, fields) or " Put a name that has a colon in quotes."
        end = min(term.start + len(term.field) + 1, term.end)
        raise QueryError(f"There is no field {term.field!r}.{hint}", term.start, end)
    field = fields[term.field]
    if term.comparison and not field.compares:
        raise term.mistake(f"{term.field}: takes no comparison. Write it as in {field.example}.")
    if not term.text and not term.comparison:
        raise term.mistake("There is nothing between these quotes.")
    if term.comparison and field.numeric:
        term.compare(np.zeros(0))  # which refuses anything but a number
    return term
