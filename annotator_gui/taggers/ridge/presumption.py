"""The noes that the regression presumes, for a tag that has been given far more than denied.

From yeses alone, the best guess is that every image has the tag. So some unanswered images stand
in for noes. They are seen by the regression only: the labels still say unknown.

Arrays here are (tags, points), as in the regression.
"""

import numpy as np

from annotator_gui.dataset.blocks import count_per_row
from annotator_gui.dataset.labels import NO, UNKNOWN, YES

# Images drawn at random for each yes that no real no balances. Yeses with nothing in common then
# give low scores, while few of the draws fall among yeses that are alike. The larger the
# vocabulary, the rarer a tag tends to be, and the more are drawn: the root of its size.
FEWEST_DRAWS, MOST_DRAWS = 4, 16
# A tag that was put to this share of the answered images, and denied this often, is just common.
FAIR_SHARE, FAIR_NOES = 0.9, 5


class Presumption:
    def __init__(self, answers: np.ndarray, may_train: np.ndarray, listed: np.ndarray) -> None:
        """`listed` tags came in a label file: where it lists others only, it likely means no."""
        self._order = np.random.default_rng(0).permutation(np.flatnonzero(may_train))
        self._turn = np.full(len(may_train), len(may_train))
        self._turn[self._order] = np.arange(len(self._order))
        self._listed = listed
        self._per_yes = int(np.clip(len(answers) ** 0.5, FEWEST_DRAWS, MOST_DRAWS))
        self._yeses, self._noes = _counts(answers)
        self._highest = answers.max(axis=0, initial=UNKNOWN)  # (points,): YES if it has any tag
        self._decide()

    def __call__(self, answers: np.ndarray, points: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """The answers of some tags at some points, with the presumed noes written into them."""
        turn, tagged = self._turn[points], self._highest[points] == YES
        for row in np.flatnonzero(self.by_omission[tags] | self.drawing[tags]):
            presumed = (turn < self._draws[tags[row]]) | (tagged & self.by_omission[tags[row]])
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
        highest = after.max(axis=0, initial=UNKNOWN)
        retagged = np.count_nonzero((highest == YES) != (self._highest[points] == YES))
        self._highest[points] = highest
        draws, by_omission = self._draws, self.by_omission
        self._decide()
        sweeping = (np.abs(self._draws - draws) > most) | (by_omission != self.by_omission)
        sweeping |= self.by_omission & (retagged > 0) & (len(points) > most)
        ends = np.sort([draws, self._draws], axis=0).T[(draws != self._draws) & ~sweeping]
        return np.concatenate([points[:0], *(self._order[a:b] for a, b in ends)]), sweeping

    def add_tags(self, count: int) -> None:
        self._listed, self._yeses, self._noes, self._draws, self.by_omission = (
            np.pad(values, (0, count)) for values in self._per_tag()
        )

    def keep_tags(self, tags: np.ndarray) -> None:
        self._listed, self._yeses, self._noes, self._draws, self.by_omission = (
            values[tags] for values in self._per_tag()
        )

    def _per_tag(self) -> tuple[np.ndarray, ...]:
        return self._listed, self._yeses, self._noes, self._draws, self.by_omission

    def _decide(self) -> None:
        yeses, noes = self._yeses, self._noes
        asked = yeses + noes >= FAIR_SHARE * np.count_nonzero(self._highest != UNKNOWN)
        unanswered = yeses + noes < len(self._order)
        one_sided = (yeses > noes) & ~(asked & (noes >= FAIR_NOES)) & unanswered
        omitted = np.count_nonzero(self._highest == YES) - yeses - noes
        self.by_omission = one_sided & self._listed & (omitted > noes)
        draws = self._per_yes * (yeses - noes) * (one_sided & ~self.by_omission)
        self._draws = np.minimum(draws, len(self._order))


def _counts(answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    yeses, noes = (count_per_row(answers == state).astype(int) for state in (YES, NO))
    return yeses, noes
