"""The filter language. It is handed its fields, so it knows nothing of what they mean."""

from annotator_gui.dataset.query.completion import Completions, complete
from annotator_gui.dataset.query.evaluation import TermKind, TermKinds, evaluate
from annotator_gui.dataset.query.syntax import Query, parse, quote
from annotator_gui.dataset.query.terms import QueryError, Term

__all__ = [
    "Completions",
    "Query",
    "QueryError",
    "Term",
    "TermKind",
    "TermKinds",
    "complete",
    "evaluate",
    "parse",
    "quote",
]
