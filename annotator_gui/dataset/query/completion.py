"""What could stand at the cursor. This reads unfinished text, which the parser would refuse."""

import re
from dataclasses import dataclass

from annotator_gui.dataset.query.evaluation import TermKind, TermKinds
from annotator_gui.dataset.query.syntax import (
    FIELD,
    OPERATORS,
    QUOTED,
    WORD,
    field_of,
    quote,
    quote_field,
    unquote,
)
from annotator_gui.dataset.query.terms import name_key

MOST = 50
_TERM = re.compile(rf"""-?(?P<field>{FIELD})?(?:(?P<value>{QUOTED}|{WORD})|(?P<open>["'].*))?""")


@dataclass(frozen=True)
class Completions:
    """Each option replaces `text[start:end]`."""

    start: int
    end: int
    options: dict[str, str]  # what to write -> what it means, if that needs saying


def complete(text: str, cursor: int, fields: TermKinds) -> Completions:
    match = next(found for found in _TERM.finditer(text) if found.end() >= cursor)
    start = match.start() + match[0].startswith("-")
    end = cursor if match["open"] else match.end()
    typed = text[start + len(match["field"] or "") : cursor]
    if typed.startswith(("'", '"')):
        typed = unquote(typed)
    name = field_of(match["field"] or "")
    options: dict[str, str] = {}
    if name in fields and name:
        written = quote_field(name)
        options = {f"{written}:{quote(value)}": "" for value in _likely(typed, fields[name])}
    elif not name and not text[:start].rstrip().endswith(("<", ">", "=")):
        key = name_key(typed)
        named = [n for n, kind in fields.items() if n and kind.offered and n.startswith(key)]
        options = {f"{quote_field(name)}:": fields[name].meaning for name in named[:MOST]}
        if typed and typed.upper() not in OPERATORS and "" in fields:
            options |= {quote(value): "" for value in _likely(typed, fields[""])}
    return Completions(start, end, options)


def _likely(typed: str, kind: TermKind) -> list[str]:
    """The values that contain the typed text: first itself, then those that start with it."""
    typed, values = typed.casefold(), kind.offers()
    found = [value for value in values if typed in value.casefold()]
    found.sort(key=lambda v: (v.casefold() != typed, not v.casefold().startswith(typed)))
    return found[:MOST]
