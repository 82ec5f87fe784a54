"""From a filter's text to its terms and operators."""

import re
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from annotator_gui.dataset.query.terms import COMPARISONS, QueryError, Term

LONGEST = 20_000
AND, OR, NOT = OPERATORS = "AND", "OR", "NOT"

WORD = r"""(?!['"])(?:[^\s()"<>=!]|!(?!=))+"""
QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
FIELD = r"[a-zA-Z]+:"
_ALONE = r"""(?![^\s("')])"""

# The lexer offers only the tokens that may come next, so `tag:not` and `tag:a:b` name tags.
GRAMMAR = rf"""
?start: any
?any: all | any _OR all -> either
?all: one | all _AND? one -> both
?one: term | "(" any ")" | _NOT one -> negated
term: FIELD (WORD | QUOTED) (COMPARISON NUMBER)? | FIELD COMPARISON NUMBER | WORD | QUOTED

_OR.2: /or{_ALONE}/i
_AND.2: /and{_ALONE}/i
_NOT.2: /not{_ALONE}|-(?=\S)/i
FIELD.1: /{FIELD}/
WORD: /{WORD}/
QUOTED: /{QUOTED}/s
COMPARISON: /{"|".join(COMPARISONS)}/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)(?![^\s()])/
%ignore /\s+/
"""

Steps = list[Term | str]


@dataclass(frozen=True)
class Query:
    """Terms and operators in postfix order, so that no depth of brackets needs recursion."""

    steps: Steps

    @property
    def terms(self) -> list[Term]:
        return [step for step in self.steps if isinstance(step, Term)]


@v_args(inline=True)
class _Postfix(Transformer):
    def either(self, left: Steps, right: Steps) -> Steps:
        return [*left, *right, OR]

    def both(self, left: Steps, right: Steps) -> Steps:
        return [*left, *right, AND]

    def negated(self, steps: Steps) -> Steps:
        return [*steps, NOT]

    def term(self, *tokens: Token) -> Steps:
        parts = {token.type: str(token) for token in tokens}
        text = unquote(parts["QUOTED"][:-1]) if "QUOTED" in parts else parts.get("WORD", "")
        field, number = parts.get("FIELD", "")[:-1].lower(), float(parts.get("NUMBER", 0))
        span = tokens[0].start_pos or 0, tokens[-1].end_pos or 0
        return [Term(field, text, parts.get("COMPARISON", ""), number, *span)]


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", transformer=_Postfix())


def parse(text: str) -> Query:
    """Raises `QueryError`. Blank text gives a query that matches everything."""
    if len(text) > LONGEST:
        raise QueryError(f"A filter can be {LONGEST:,} characters long at most.", 0, len(text))
    if not text.strip():
        return Query([])
    try:
        return Query(_parser().parse(text))  # type: ignore[arg-type]
    except UnexpectedCharacters as error:
        start = error.pos_in_stream or 0
        raise QueryError("This quote is never closed.", start, len(text)) from None
    except UnexpectedToken as error:
        raise _explain(error, text) from None


def _explain(error: UnexpectedToken, text: str) -> QueryError:
    token = error.token  # at the end of the text, it has the position of the last real token
    start, end = token.start_pos or 0, token.end_pos or 0
    if error.expected == {"NUMBER"}:
        message = "A number must follow the comparison, as in tags:<3."
    elif token.type == "COMPARISON":
        message = f"{token} needs a field before it, as in tags:<3. Quote a name that has it."
    elif token.type == "$END" and "RPAR" in error.expected:
        return QueryError("A bracket is never closed.", text.rfind("("), len(text))
    elif token.type == "$END":
        message = f"Something must follow {text[start:end]!r}."
    else:
        message = f"{text[start:end]!r} is out of place here."
    return QueryError(message, start, end)


def quote(name: str) -> str:
    """A name as it must be written in a filter."""
    if re.fullmatch(r"\w[\w./-]*", name) and name.upper() not in OPERATORS:
        return name
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def unquote(opened: str) -> str:
    """What follows an opening quote, without its escapes."""
    return re.sub(r"""\\(["'\\])""", r"\1", opened[1:])
