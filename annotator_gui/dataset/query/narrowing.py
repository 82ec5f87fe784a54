"""Changing what a filter says of one field, and leaving the rest of it."""

from typing import NamedTuple

from annotator_gui.dataset.query.syntax import AND, NOT, parse
from annotator_gui.dataset.query.terms import Term


class Condition(NamedTuple):
    text: str
    field: str = ""  # if it is a single term, or the opposite of one


def conditions(text: str) -> list[Condition]:
    """The parts of a filter that must all hold. Raises `QueryError`."""
    stack: list[list[Condition]] = []
    for step in parse(text).steps:
        if isinstance(step, Term):
            stack.append([Condition(text[step.start : step.end], step.field)])
            continue
        right = stack.pop()
        if step == AND:
            stack[-1] += right
        elif step == NOT and len(right) == 1:
            stack.append([Condition(f"-{right[0].text}", right[0].field)])
        elif step == NOT:
            stack.append([Condition(f"-({_joined(right)})")])
        else:
            stack[-1] = [Condition(f"({_joined(stack[-1])} OR {_joined(right)})")]
    return stack[0] if stack else []


def narrowed(text: str, field: str, term: str) -> str:
    """The filter with `term`, which may be empty, in place of its conditions on `field`."""
    others = [condition for condition in conditions(text) if condition.field != field]
    return _joined([*others, Condition(term)]).strip()


def _joined(parts: list[Condition]) -> str:
    return " ".join(part.text for part in parts)
