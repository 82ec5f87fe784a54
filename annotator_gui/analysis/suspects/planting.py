"""Label errors made on purpose, in a copy of the labels, for the judge to learn from."""

import numpy as np

from annotator_gui.analysis.suspects.evidence import Evidence, Pairs, nonzero
from annotator_gui.analysis.suspects.judge import LONE, SWAPPED
from annotator_gui.arrays import unit
from annotator_gui.dataset.labels import NO, YES

LOOK_ALIKE_PULL = 8


class Planter:
    def __init__(
        self, evidence: Evidence, probability: np.ndarray, answers: np.ndarray, noes_weighed: int
    ) -> None:
        """For some images' scores and answers. Only an image's likeliest noes are ever weighed."""
        self._random = np.random.default_rng(0)
        self._yes, self._no = answers == YES, answers == NO
        self._columns, self._counts = nonzero(self._yes)[1], self._yes.sum(axis=1)
        self._probability = probability
        absent = np.sort(np.where(self._no, self._probability, -1), axis=1)
        self._least_weighed = absent[:, -min(noes_weighed, absent.shape[1])]
        # People swap a tag for one that looks like it, and add common tags by mistake most often.
        self._looks, frequency = unit(evidence.looks), evidence.frequency
        self._common = frequency + 0.3 * frequency.mean()

    def plant(self) -> tuple[np.ndarray, Pairs, np.ndarray]:
        """One error on each image: a tag dropped, added or swapped.

        Returns the tags that the images then have, the changed pairs that would be weighed, and
        the kind of error of each.
        """
        each, counts = np.arange(len(self._yes)), self._counts
        drop, add, swap = self._random.integers(3, size=len(each)) == np.arange(3)[:, None]
        dropped = np.zeros(len(each), int)
        places = counts.cumsum() - counts + self._random.integers(np.maximum(counts, 1))
        dropped[counts > 0] = self._columns[places[counts > 0]]
        losing = each[(drop | swap) & (counts > 0)]

        gaining = each[add | swap]
        pulls = np.exp(LOOK_ALIKE_PULL * self._looks[dropped[gaining]] @ self._looks.T)
        pulls[~swap[gaining]] = self._common
        totals = (pulls * self._no[gaining]).cumsum(1)
        added = (
            totals > totals[:, -1:] * self._random.random((len(totals), 1), np.float32)
        ).argmax(1)
        gaining, added = (part[self._no[gaining, added]] for part in (gaining, added))

        has = self._yes.copy()
        has[losing, dropped[losing]], has[gaining, added] = False, True
        losing = losing[self._probability[losing, dropped[losing]] >= self._least_weighed[losing]]
        images = np.r_[losing, gaining]
        return has, (images, np.r_[dropped[losing], added]), np.where(swap[images], SWAPPED, LONE)
