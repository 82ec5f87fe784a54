"""What could stand at the cursor. This reads unfinished text, which the parser would refuse."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from annotator_gui.dataset.query.evaluation import TermKinds
from annotator_gui.dataset.query.syntax import FIELD, OPERATORS, QUOTED, WORD, quote, unquote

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
    name = (match["field"] or "")[:-1].lower()
    options: dict[str, str] = {}
    if name in fields and name:
        options = {f"{name}:{quote(value)}": "" for value in _likely(typed, fields[name].values)}
    elif not name and not text[:start].rstrip().endswith(("<", ">", "=")):
        named = [name for name in fields if name and name.startswith(typed.lower())]
        options = {f"{name}:": fields[name].meaning for name in named}
        if typed and typed.upper() not in OPERATORS and "" in fields:
            options |= {quote(value): "" for value in _likely(typed, fields[""].values)}
    return Completions(start, end, options)


def _likely(typed: str, values: Sequence[str]) -> list[str]:
    """Those that contain the typed text: first itself, then those that start with it."""
    typed = typed.casefold()
    found = [value for value in values if typed in value.casefold()]
    found.sort(key=lambda v: (v.casefold() != typed, not v.casefold().startswith(typed)))
    return found[:MOST]
