import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_gui.dataset.query import QueryError, TermKind, complete, evaluate, parse, quote

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)

# Eight images: one for each combination of three tags.
TAGS = ["ant", "bee", "polar bear"]
TABLE = (np.arange(8)[:, None] >> np.arange(3)) % 2 == 1
TAG = TermKind(
    "tag:ant", "has it", lambda term: TABLE[:, term.choose(TAGS, "tag")].any(axis=1), TAGS
)
COUNT = TermKind("tags:<3", "how many", lambda term: term.compare(TABLE.sum(axis=1)), compares=True)
FIELDS = {"": TAG, "tag": TAG, "tags": COUNT}


def run(text):
    return evaluate(parse(text), FIELDS, 8).tolist()


# Each is the same expression as a filter and in Python, whose precedence is the reference.
expressions = st.recursive(
    st.sampled_from(
        [("ant", "a"), ("TAG:Bee", "b"), ('tag:"polar bear"', "c"), ("tags:>=2", "(a+b+c>=2)")]
    ),
    lambda inner: st.one_of(
        inner.map(lambda e: (f"({e[0]})", f"({e[1]})")),
        st.tuples(st.sampled_from(["NOT ", "not ", "-"]), inner).map(
            lambda e: (e[0] + e[1][0], "not " + e[1][1])
        ),
        st.tuples(inner, st.sampled_from(["AND", "and", "", "OR", "or"]), inner).map(
            lambda e: (
                f"{e[0][0]} {e[1]} {e[2][0]}",
                f"{e[0][1]} {e[1].lower() or 'and'} {e[2][1]}",
            )
        ),
    ),
)


@quick
@given(expressions)
def test_operators_agree_with_python(expression):
    text, python = expression
    assert run(text) == [bool(eval(python, {"a": a, "b": b, "c": c})) for a, b, c in TABLE.tolist()]


@quick
@given(st.text(min_size=1) | st.text("\"'\\ :<(-*andor", min_size=1))
def test_any_name_survives_quoting(name):
    terms = parse(f"tag:{quote(name)} {quote(name)} score:{quote(name)}>.5").terms
    assert [term.text for term in terms] == [name] * 3


PIECES = [
    "tag:",
    "tags:",
    "ant",
    " ",
    "(",
    ")",
    '"',
    "'",
    "\\",
    "<",
    "!",
    "=",
    "3",
    "OR",
    "-",
    "\n",
]


@quick
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.data())
def test_any_text_is_answered_or_has_its_mistake_pointed_at(text, data):
    try:
        assert len(run(text)) == 8
    except QueryError as error:
        assert 0 <= error.start < error.end <= len(text)
        assert "\n" not in str(error)
    found = complete(text, data.draw(st.integers(0, len(text))), FIELDS)
    assert 0 <= found.start <= found.end <= len(text)


@pytest.mark.parametrize(
    ("text", "culprit", "words"),
    [
        ("ant AND", "AND", "must follow"),
        ("ant tag:", "tag:", "must follow"),
        ("ant OR (bee", "(bee", "never closed"),
        ("ant) bee", ")", "out of place"),
        ('ant "polar', '"polar', "never closed"),
        ("ant tagg:bee", "tagg:", "Did you mean 'tag'"),
        ("NOT tag:bea ant", "tag:bea", "Did you mean 'bee'"),
        ("tags:<few", "few", "number"),
        ("tag:ant>3", "tag:ant>3", "no comparison"),
        ("OR ant", "OR", "'OR'"),
    ],
)
def test_a_mistake_is_named_and_located(text, culprit, words):
    with pytest.raises(QueryError, match=words) as caught:
        run(text)
    assert text[caught.value.start : caught.value.end] == culprit


def test_wildcards():
    assert run("tag:*bear") == run("tag:'polar bear'")
    assert run("tag:???") == run("ant OR bee")
    assert run("tag:[ab]*") == [False] * 8


def test_deep_brackets_need_no_recursion():
    assert run("(-" * 3000 + "ant" + ")" * 3000) == run("ant")
    with pytest.raises(QueryError, match="at most"):
        run("ant " * 10_000)


@pytest.mark.parametrize(
    ("before", "after", "completed"),
    [
        ("ta", "", "tag:"),
        ("ant OR (tag:b", "", "ant OR (tag:bee"),
        ("-tag:po", "lar ant", '-tag:"polar bear" ant'),
        ('tag:"polar b', "", 'tag:"polar bear"'),
        ("NOT bea", "", 'NOT "polar bear"'),
    ],
)
def test_completion(before, after, completed):
    text = before + after
    found = complete(text, len(before), FIELDS)
    assert text[: found.start] + next(iter(found.options)) + text[found.end :] == completed
