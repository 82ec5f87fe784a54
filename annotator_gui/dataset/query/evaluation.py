"""From a query and its kinds of term to a mask of images."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.query.syntax import AND, NOT, Query
from annotator_gui.dataset.query.terms import QueryError, Term, did_you_mean


@dataclass(frozen=True)
class TermKind:
    example: str  # "score:tiger>0.8"
    meaning: str
    select: Callable[[Term], np.ndarray]  # (images,) bool
    values: Sequence[str] = ()  # offered as completions
    compares: bool = False  # whether its terms may end in a comparison


TermKinds = Mapping[str, TermKind]  # by name; the one named "" takes bare words


def evaluate(query: Query, fields: TermKinds, images: int) -> np.ndarray:
    """(images,) bool. Raises `QueryError` for a term that makes no sense."""
    for term in query.terms:  # first, since some fields take long to compute
        _check(term, fields)
    stack = [np.ones(images, bool)]
    for step in query.steps:
        if isinstance(step, Term):
            stack.append(fields[step.field].select(step))
        elif step == NOT:
            stack.append(~stack.pop())
        else:
            stack.append(stack.pop() & stack.pop() if step == AND else stack.pop() | stack.pop())
    return stack.pop()


def _check(term: Term, fields: TermKinds) -> None:
    if term.field not in fields:
        hint = did_you_mean(term.field, fields) or " Put a name that has a colon in quotes."
        end = term.start + len(term.field) + 1
        raise QueryError(f"There is no field {term.field!r}.{hint}", term.start, end)
    field = fields[term.field]
    if term.comparison and not field.compares:
        raise term.mistake(f"{term.field}: takes no comparison. Write it as in {field.example}.")
    if not term.text and not term.comparison:
        raise term.mistake("There is nothing between these quotes.")
