"""The filter language. It is handed its fields, so it knows nothing of what they mean."""

from annotator_gui.dataset.query.completion import Completions, complete
from annotator_gui.dataset.query.evaluation import Field, Fields, evaluate
from annotator_gui.dataset.query.syntax import Query, parse, quote
from annotator_gui.dataset.query.terms import QueryError, Term

__all__ = [
    "Completions",
    "Field",
    "Fields",
    "Query",
    "QueryError",
    "Term",
    "complete",
    "evaluate",
    "parse",
    "quote",
]
