"""From a filter's text to its terms and operators."""

import re
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from annotator_gui.dataset.query.terms import COMPARISONS, QueryError, Term, name_key

LONGEST = 20_000
AND, OR, NOT = OPERATORS = "AND", "OR", "NOT"

WORD = r"""(?!['"])(?:[^\s()"<>=!]|!(?!=))+"""
QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
PLAIN_FIELD = r"""(?!['-])[^\s()"<>=!:]+"""
FIELD = rf"(?:{PLAIN_FIELD}|{QUOTED}):"
_ALONE = r"""(?![^\s("')])"""

# The lexer offers only the tokens that may come next, so `tag:not` and `tag:a:b` name tags.
GRAMMAR = rf"""
?start: any
?any: all | any _OR all -> either
?all: one | all _AND? one -> both
?one: term | "(" any ")" | _NOT one -> negated
term: FIELD _value (COMPARISON _value)? | FIELD COMPARISON _value | _value
_value: WORD | QUOTED

_OR.2: /or{_ALONE}/i
_AND.2: /and{_ALONE}/i
_NOT.2: /not{_ALONE}|-(?=\S)/i
FIELD.1: /{FIELD}/s
WORD: /{WORD}/
QUOTED: /{QUOTED}/s
COMPARISON: /{"|".join(COMPARISONS)}/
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
        parts = {"FIELD": "", "text": "", "COMPARISON": "", "bound": ""}
        for token in tokens:
            value = "bound" if parts["COMPARISON"] else "text"
            parts[token.type if token.type in parts else value] = str(token)
        field, text, comparison, bound = parts.values()
        start, end = tokens[0].start_pos or 0, tokens[-1].end_pos or 0
        return [Term(field_of(field), _plain(text), comparison, _plain(bound), start, end)]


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
    if token.type == "COMPARISON":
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


def quote_field(key: str) -> str:
    """A field's name as it must be written before its colon."""
    return key if re.fullmatch(PLAIN_FIELD, key) else quote(key)


def field_of(written: str) -> str:
    """The `name_key` of a field as it is written in a filter, with its colon."""
    return name_key(_plain(written[:-1]))


def _plain(written: str) -> str:
    return unquote(written[:-1]) if written.startswith(("'", '"')) else written


def unquote(opened: str) -> str:
    """What follows an opening quote, without its escapes."""
    return re.sub(r"""\\(["'\\])""", r"\1", opened[1:])
