"""One condition of a filter, such as `score:tiger>0.8`, and the ways in which it can match."""

import difflib
import fnmatch
import operator
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from annotator_gui.errors import UserError

COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
MOST_COMPARED = 5000  # names, in search of the one that was meant


class QueryError(UserError):
    """A mistake in a filter, which lies in `text[start:end]`."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.start, self.end = start, end


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(islice(choices, MOST_COMPARED)), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def name_key(name: str) -> str:
    """Equal for names of fields that differ in case, in composed accents, or as ` ` from `_`."""
    return "_".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass(frozen=True)
class Term:
    field: str  # its `name_key`; empty for a bare word
    text: str  # without its quotes
    comparison: str  # a key of COMPARISONS, or empty
    bound: str  # what follows the comparison, without its quotes
    start: int
    end: int

    @property
    def has_wildcard(self) -> bool:
        return "*" in self.text or "?" in self.text

    @property
    def number(self) -> float:
        """The bound. Raises `QueryError` if that is no number."""
        if not re.fullmatch(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)", self.bound):
            message = "A number must follow the comparison, as in tags:<3."
            raise QueryError(message, self.end - max(len(self.bound), 1), self.end)
        return float(self.bound)

    def about(self, text: str) -> "Term":
        """A plain term in the same place."""
        return replace(self, text=text, comparison="", bound="")

    def mistake(self, message: str) -> QueryError:
        return QueryError(message, self.start, self.end)

    def compare(self, values: np.ndarray) -> np.ndarray:
        if not self.comparison:
            raise self.mistake("A comparison must follow, such as >0.5.")
        return COMPARISONS[self.comparison](values, self.number)

    def found_in(self, texts: Sequence[str]) -> np.ndarray:
        """Which texts contain this one or, if it has wildcards, fit it from end to end."""
        if self.has_wildcard:
            test = re.compile(fnmatch.translate(self.text.replace("[", "[[]")), re.I).match
        else:
            test = re.compile(re.escape(self.text), re.I).search
        return np.fromiter(map(bool, map(test, texts)), bool, len(texts))

    def named_in(self, names: Sequence[str]) -> np.ndarray:
        """The positions of the names that this one stands for. An exact spelling wins."""
        if self.text in names:
            return np.array([names.index(self.text)])
        if self.has_wildcard:
            return np.flatnonzero(self.found_in(names))
        return np.flatnonzero([name.casefold() == self.text.casefold() for name in names])

    def choose(self, names: Sequence[str], kind: str) -> np.ndarray:
        """As `named_in`, but an unknown name is a mistake: NOT of it would match everything."""
        positions = self.named_in(names)
        if not len(positions) and not self.has_wildcard:
            hint = did_you_mean(self.text, names)
            raise self.mistake(f"There is no {kind} {self.text!r}.{hint}")
        return positions
