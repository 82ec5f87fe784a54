"""The noes that a tagger presumes, for a tag that has been given far more than denied.

From yeses alone, the best guess is that every image has the tag. So some unanswered images stand
in for noes. They are seen by the tagger only: the labels still say unknown.

Arrays here are (tags, points), as in the ridge's regression.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annotator_gui.dataset.blocks import count_per_row, per_row
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels

# Images drawn at random for each yes that no real no balances. Yeses with nothing in common then
# give low scores, while few of the draws fall among yeses that are alike. The larger the
# vocabulary, the rarer a tag tends to be, and the more are drawn: the root of its size.
FEWEST_DRAWS, MOST_DRAWS = 4, 16
# A tag that was put to this share of the answered images, and denied this often, is just common.
FAIR_SHARE, FAIR_NOES = 0.9, 5


@dataclass(frozen=True)
class Listing:
    """Where a label file gave yeses only. A tag of its own that it left out likely means no."""

    tags: np.ndarray  # (tags,) bool: those that the file gives to any image
    images: np.ndarray  # (images,) bool: those that it gives a yes, and no no

    @classmethod
    def of(cls, imported: Labels, tags: list[str], images: int) -> Self:
        """For a vocabulary, and for so many images, of which the imported ones are the last."""

        def yeses_only(rows: slice) -> np.ndarray:
            return (states[rows] == YES).any(axis=1) & (states[rows] != NO).all(axis=1)

        states = imported.states
        listed = np.pad(per_row(states.shape, yeses_only), (images - len(states), 0))
        return cls(np.isin(tags, np.array(imported.tags)[imported.counts() > 0]), listed)

    def at(self, rows: np.ndarray) -> Self:
        return replace(self, images=self.images[rows])


class Presumption:
    def __init__(
        self, answers: np.ndarray, may_train: np.ndarray, listing: Listing | None = None
    ) -> None:
        self._order = np.random.default_rng(0).permutation(np.flatnonzero(may_train))
        self._turn = np.full(len(may_train), len(may_train))
        self._turn[self._order] = np.arange(len(self._order))
        listing = listing or Listing(np.zeros(len(answers), bool), np.zeros_like(may_train))
        self._listed, self._listed_points = listing.tags, listing.images
        self._per_yes = int(np.clip(len(answers) ** 0.5, FEWEST_DRAWS, MOST_DRAWS))
        self._yeses, self._noes = _counts(answers)
        self._answered = _answered(answers)
        self._decide()

    def __call__(self, answers: np.ndarray, points: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """The answers of some tags at some points, with the presumed noes written into them."""
        turn, listed = self._turn[points], (self._listed_points & self._answered)[points]
        for row in np.flatnonzero((self._listed[tags] & listed.any()) | self.drawing[tags]):
            presumed = (turn < self._draws[tags[row]]) | (listed & self._listed[tags[row]])
            answers[row, presumed & (answers[row] == UNKNOWN)] = NO
        return answers

    @property
    def drawing(self) -> np.ndarray:
        """A mask of the tags with noes drawn at random, which cannot tell how good a score is."""
        return self._draws > 0

    def revise(
        self, points: np.ndarray, before: np.ndarray, after: np.ndarray, most: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Follow an edit. Returns the other points whose presumed noes have changed, and a mask
        of the tags left out of that, since more than the `most` points are affected."""
        gained, lost = _counts(after), _counts(before)
        self._yeses, self._noes = (
            self._yeses + gained[0] - lost[0],
            self._noes + gained[1] - lost[1],
        )
        relisted = (self._listed_points[points] & (self._answered[points] ^ _answered(after))).any()
        self._answered[points], draws = _answered(after), self._draws
        self._decide()
        sweeping = np.abs(self._draws - draws) > most
        sweeping |= self._listed & relisted & (len(points) > most)
        ends = np.sort([draws, self._draws], axis=0).T[(draws != self._draws) & ~sweeping]
        return np.concatenate([points[:0], *(self._order[a:b] for a, b in ends)]), sweeping

    def add_tags(self, count: int) -> None:
        self._listed, self._yeses, self._noes, self._draws = (
            np.pad(values, (0, count)) for values in self._per_tag()
        )

    def keep_tags(self, tags: np.ndarray) -> None:
        self._listed, self._yeses, self._noes, self._draws = (
            values[tags] for values in self._per_tag()
        )

    def _per_tag(self) -> tuple[np.ndarray, ...]:
        return self._listed, self._yeses, self._noes, self._draws

    def _decide(self) -> None:
        yeses = self._yeses
        omitted = np.count_nonzero(self._listed_points & self._answered) - yeses
        noes = self._noes + self._listed * omitted.clip(0)
        asked = yeses + noes >= FAIR_SHARE * np.count_nonzero(self._answered)
        fair = (asked & (noes >= FAIR_NOES)) | (yeses + noes >= len(self._order))
        self._draws = (self._per_yes * (yeses - noes) * ~fair).clip(0, len(self._order))


def _answered(answers: np.ndarray) -> np.ndarray:
    return answers.max(axis=0, initial=UNKNOWN) != UNKNOWN


def _counts(answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    yeses, noes = (count_per_row(answers == state).astype(int) for state in (YES, NO))
    return yeses, noes
