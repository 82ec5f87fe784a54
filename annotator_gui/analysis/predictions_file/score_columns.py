"""A column of a predictions file, and which of several is a model's where others hold the truth.

A key of JSON records and an array of an `.npz` file are columns too.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.tables.columns import as_number
from annotator_gui.dataset.formats.tables.headings import (
    PREDICTED,
    SCORE_WORDS,
    Says,
    preference,
    says,
)
from annotator_gui.dataset.formats.wording import some_of

_PUNCTUATION = re.compile(r"""[|;,:\n\[\]{}'"]""")

T = TypeVar("T")


@dataclass(eq=False)
class ScoreColumn:
    heading: str
    sample: Sequence[object]  # cells from all over it: text, or any JSON value

    @cached_property
    def says(self) -> Says:
        return says(self.heading)

    @cached_property
    def numbers(self) -> list[float]:
        """Those in the cells that hold a number or a list of numbers."""
        found = []
        for cell in self.sample:
            for pieces in ([cell], " ".join(_pieces(cell)).split()):
                with suppress(ValueError):
                    found += [each for each in list(map(as_number, pieces)) if not math.isnan(each)]
                    break
        return found

    @cached_property
    def is_graded(self) -> bool:
        """Whether it has numbers other than 1, 0 and -1, in which the truth is written."""
        return any(each not in (1, 0, -1) for each in self.numbers)

    @cached_property
    def has_fractions(self) -> bool:
        return any(each % 1 for each in self.numbers)

    def share_with_tags(self, is_tag: Callable[[str], bool]) -> float:
        """The share of its filled cells that name a tag, alone or among others."""

        def has_tag(cell: object) -> bool:
            pieces = _pieces(cell)
            return any(map(is_tag, [str(cell), *pieces, *" ".join(pieces).split()]))

        filled = [cell for cell in self.sample if cell not in (None, "", [], {})]
        return sum(map(has_tag, filled)) / max(len(filled), 1)


def best_of(rivals: Sequence[T], merit: Callable[[T], tuple], heading: Callable[[T], str]) -> T:
    """The one with the most merit. A tie is refused, and not guessed at."""
    most = max(map(merit, rivals))
    best = [rival for rival in rivals if merit(rival) == most]
    if len(best) > 1:
        raise UnreadableFile(
            f"it has two columns or more that may be the model's ({listed(map(heading, best))}); "
            "begin the model's headings with pred_ and the others with true_, or remove the others"
        )
    return best[0]


def score_merit(column: ScoreColumn) -> tuple:
    """Among columns of a model's numbers: scores before decisions, and probabilities first."""
    heading = column.heading
    return column.is_graded, preference(heading, SCORE_WORDS), bool(preference(heading, PREDICTED))


def only_truth(headings: Iterable[str]) -> UnreadableFile:
    return UnreadableFile(f"it holds the truth ({listed(headings)}), but no model's predictions")


def listed(headings: Iterable[str]) -> str:
    return some_of([repr(heading[:60]) for heading in headings])


def _pieces(cell: object) -> list[str]:
    return [piece for piece in map(str.strip, _PUNCTUATION.split(str(cell))) if piece]
