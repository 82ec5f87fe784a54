"""The filter language. It is handed its fields, so it knows nothing of what they mean."""

from annotator_gui.dataset.query.completion import Completions, complete
from annotator_gui.dataset.query.evaluation import TermKind, TermKinds, evaluate
from annotator_gui.dataset.query.narrowing import conditions, narrowed
from annotator_gui.dataset.query.syntax import Query, parse, quote, quote_field
from annotator_gui.dataset.query.terms import COMPARISONS, QueryError, Term, did_you_mean, name_key

__all__ = [
    "COMPARISONS",
    "Completions",
    "Query",
    "QueryError",
    "Term",
    "TermKind",
    "TermKinds",
    "complete",
    "conditions",
    "did_you_mean",
    "evaluate",
    "name_key",
    "narrowed",
    "parse",
    "quote",
    "quote_field",
]
